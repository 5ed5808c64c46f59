//! Reads a GLB back with the `gltf` crate.

use glam::{Vec2, Vec3, Vec4};

use crate::sandbox::Sandbox;

pub struct Glb(pub gltf::Gltf);

/// The one primitive of a mesh.
pub struct Part {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec4>,
    pub uv: Vec<Vec2>,
    pub triangles: Vec<[usize; 3]>,
    pub material: Option<usize>,
}

impl Glb {
    pub fn read(sandbox: &Sandbox, name: &str) -> Self {
        Self(gltf::Gltf::from_slice(&sandbox.read(name)).unwrap())
    }

    pub fn data(&self) -> Option<&[u8]> {
        self.0.blob.as_deref()
    }

    /// That of the first node with a mesh whose name ends so.
    pub fn part(&self, ending: &str) -> Part {
        let mut named = self
            .0
            .nodes()
            .filter(|node| node.name().unwrap_or_default().ends_with(ending));
        let primitive = named
            .find_map(|node| node.mesh())
            .unwrap()
            .primitives()
            .next()
            .unwrap();
        let reader = primitive.reader(|_| self.data());
        let indices: Vec<_> = reader
            .read_indices()
            .unwrap()
            .into_u32()
            .map(|index| index as usize)
            .collect();
        Part {
            positions: reader.read_positions().unwrap().map(Vec3::from).collect(),
            normals: reader.read_normals().unwrap().map(Vec3::from).collect(),
            tangents: reader
                .read_tangents()
                .into_iter()
                .flatten()
                .map(Vec4::from)
                .collect(),
            uv: reader
                .read_tex_coords(0)
                .unwrap()
                .into_f32()
                .map(Vec2::from)
                .collect(),
            triangles: indices.as_chunks().0.to_vec(),
            material: primitive.material().index(),
        }
    }

    pub fn picture(&self, texture: gltf::Texture) -> image::RgbImage {
        let gltf::image::Source::View { view, .. } = texture.source().source() else {
            panic!("the picture is not embedded");
        };
        let bytes = &self.data().unwrap()[view.offset()..][..view.length()];
        image::load_from_memory(bytes).unwrap().into_rgb8()
    }
}

impl Part {
    /// A value at the centre of each triangle.
    pub fn at_centres<T>(&self, values: &[T]) -> Vec<T>
    where
        T: Copy + std::iter::Sum + std::ops::Div<f32, Output = T>,
    {
        let centre =
            |triangle: &[usize; 3]| triangle.iter().map(|&vertex| values[vertex]).sum::<T>() / 3.0;
        self.triangles.iter().map(centre).collect()
    }
}
