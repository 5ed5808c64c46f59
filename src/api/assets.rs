use crate::geometry::Mesh;
use crate::pipeline::{AssetMap, Product};

/// One object of a [`Displaced`](super::Displaced) frame.
#[derive(Clone, Copy)]
pub struct DisplacedObject<'a> {
    pub(super) product: &'a Product,
    pub(super) index: usize,
}

/// One mesh of an object. At a texture seam or a hard edge, several vertices have exactly the same position.
#[derive(Clone, Copy)]
pub struct DetailLevel<'a> {
    pub(super) mesh: &'a Mesh,
    tangents: Option<&'a [glam::Vec4]>,
    error: Option<f32>,
}

/// One picture that was baked for an object.
#[derive(Clone, Copy)]
pub struct BakedMap<'a>(&'a AssetMap);

impl<'a> DisplacedObject<'a> {
    /// The one object of a plain job has none.
    pub fn name(self) -> Option<&'a str> {
        self.product.prepared.objects[self.index].name()
    }

    /// One for each value of `simplify` or `simplify_error`, the finest first, or else the one mesh as it was diced.
    pub fn levels(self) -> Vec<DetailLevel<'a>> {
        let fine = &self.product.frame.objects[self.index].displaced.mesh;
        let levels = self.product.assets[self.index].levels.iter();
        let levels = levels.map(|level| DetailLevel {
            mesh: level.mesh.as_ref().unwrap_or(fine),
            tangents: level.tangents.as_deref(),
            error: level.error,
        });
        levels.collect()
    }

    /// Those that `bake` asks for.
    pub fn maps(self) -> Vec<BakedMap<'a>> {
        let maps = &self.product.assets[self.index].maps;
        maps.iter().map(BakedMap).collect()
    }

    /// Where each of the `bones` is in this frame.
    pub fn bones(self) -> &'a [[f32; 3]] {
        bytemuck::cast_slice(&self.product.assets[self.index].bones)
    }
}

impl<'a> DetailLevel<'a> {
    /// In world space. A vertex whose result was not finite stays where it was, and there is a warning.
    pub fn positions(self) -> &'a [[f32; 3]] {
        bytemuck::cast_slice(&self.mesh.positions)
    }

    /// At unit length.
    pub fn normals(self) -> &'a [[f32; 3]] {
        bytemuck::cast_slice(&self.mesh.normals)
    }

    /// `s` and `t`.
    pub fn texture_coordinates(self) -> &'a [[f32; 2]] {
        bytemuck::cast_slice(&self.mesh.st)
    }

    /// Counter-clockwise seen from outside. Loose points have none.
    pub fn triangles(self) -> &'a [[u32; 3]] {
        &self.mesh.topology.triangles
    }

    /// Each `output` parameter by its name, with one number for each vertex, or three.
    pub fn outputs(self) -> impl Iterator<Item = (&'a str, &'a [f32])> {
        let outputs = self.mesh.attributes.iter();
        outputs.map(|output| (&*output.name, &*output.values))
    }

    /// If a normal map was baked, its tangent at each vertex, and the sign of the bitangent.
    pub fn tangents(self) -> Option<&'a [[f32; 4]]> {
        self.tangents.map(bytemuck::cast_slice)
    }

    /// If it was simplified, the greatest distance of a diced vertex from it.
    pub fn error(self) -> Option<f32> {
        self.error
    }
}

impl<'a> BakedMap<'a> {
    /// As it was asked for, and then what tells it from others of that request: `normal for level 1`.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// The width and the height, in texels.
    pub fn size(self) -> [usize; 2] {
        let size = self.0.picture.size;
        [size.width, size.height]
    }

    /// The channels of each texel, top row first, as an EXR file holds them: only normals are brought within 0 to 1.
    pub fn to_floats(self) -> Vec<f32> {
        self.0.picture.values(true)
    }
}
