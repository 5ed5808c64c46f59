//! The fields at any place on the surface at rest, one place at a time. Grids are filled faster by vector kernels.

use std::cell::RefCell;

use glam::{DMat2, DVec2, DVec3, Vec2, Vec3, Vec4};

use super::Needs;
use crate::evaluator::batch::Field;
use crate::evaluator::simd::Registers;
use crate::geometry::control::{
    Bilinear, FaceId, FaceSurface, Handle, LimitFace, Sample, geometric_normal,
};
use crate::geometry::{ControlMesh, Diced};

/// A point of a control face, with the size of a micropolygon there.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub face: u32,
    /// In the face's own square. It may lie a little outside.
    pub uv: DVec2,
    /// How `uv` changes to the next lane in a row, and to the next row.
    pub steps: [DVec2; 2],
}

/// Evaluates places, fastest if each is on the face of the one before.
pub struct SurfaceSampler<'a> {
    mesh: &'a ControlMesh,
    face: Option<FaceData<'a>>,
}

struct FaceData<'a> {
    id: FaceId,
    /// Nothing for a polygon.
    curved: Option<FaceSurface<'a>>,
    shape: Bilinear,
    normals: Bilinear,
    st: Bilinear,
    smooth_st: Option<LimitFace>,
    /// Each with its index among the mesh's attributes.
    smooth_attributes: Vec<(usize, RefCell<LimitFace>)>,
}

/// The surface at one place.
pub struct SurfacePoint<'a> {
    mesh: &'a ControlMesh,
    face: &'a FaceData<'a>,
    place: &'a Place,
    /// Nothing on a polygon.
    sample: Option<Sample>,
    smooth_st: Option<DVec2>,
}

impl<'a> SurfaceSampler<'a> {
    pub fn new(mesh: &'a ControlMesh) -> Self {
        Self { mesh, face: None }
    }

    pub fn at<'b>(&'b mut self, place: &'b Place) -> SurfacePoint<'b> {
        let mesh = self.mesh;
        let id = FaceId::new(place.face as usize);
        self.face.take_if(|face| face.id != id);
        let face = self.face.get_or_insert_with(|| FaceData {
            id,
            curved: mesh.is_face_curved(id).then(|| mesh.face_surface(id)),
            shape: mesh.shape(id),
            smooth_st: mesh.smooth_coordinates(id),
            smooth_attributes: (0..mesh.attributes().len())
                .filter_map(|index| Some((index, mesh.smooth_attribute(id, index)?.into())))
                .collect(),
            normals: mesh.face(id).blend(|wedge| mesh.wedge(wedge).normal),
            st: mesh
                .face(id)
                .blend(|wedge| mesh.wedge(wedge).st.extend(0.0)),
        });
        SurfacePoint {
            sample: face.curved.as_mut().map(|surface| surface.sample(place.uv)),
            smooth_st: (face.smooth_st.as_mut()).map(|st| st.sample(place.uv).position.truncate()),
            mesh,
            face,
            place,
        }
    }
}

impl SurfacePoint<'_> {
    /// In the first of the four floats.
    #[inline]
    pub fn field(&self, field: Field) -> Vec4 {
        let pair = |pair: DVec2| pair.as_vec2().extend(0.0).extend(0.0);
        let window = || self.mesh.window(self.face.id);
        let by_lane =
            || window().matrix2 * DMat2::from_cols(self.place.steps[0], self.place.steps[1]);
        match field {
            Field::P => self.position().as_vec3().extend(0.0),
            Field::N => self.normal().extend(0.0),
            Field::Ng => self.facet().extend(0.0),
            Field::DPdu => self.tangents()[0].as_vec3().extend(0.0),
            Field::DPdv => self.tangents()[1].as_vec3().extend(0.0),
            Field::St => pair(self.st()),
            Field::Uv => pair(window().transform_point2(self.place.uv)),
            Field::Steps => pair(uv_steps(by_lane())),
            Field::Jacobian => {
                Vec4::from_array(inverse_or_zero(by_lane()).as_mat2().to_cols_array())
            }
            Field::Real => Vec4::ONE,
            Field::StChanges => Vec4::ZERO,
            Field::Fade => Vec4::splat(self.fade()),
            Field::Object => Vec4::splat(self.mesh.number() as f32),
        }
    }

    /// One float of one of the mesh's attributes.
    pub fn attribute(&self, index: usize, component: usize) -> f32 {
        let mut smooth = self.face.smooth_attributes.iter();
        if let Some((_, values)) = smooth.find(|smooth| smooth.0 == index) {
            return values.borrow_mut().sample(self.place.uv).position[component] as f32;
        }
        let attribute = &self.mesh.attributes()[index];
        let width = attribute.kind.width();
        let corners = self.mesh.face(self.face.id);
        let values =
            corners.blend(|wedge| Vec3::splat(attribute.values[wedge.index() * width + component]));
        values.at(self.place.uv).x as f32
    }

    /// How far the position moves in one step along a row (axis 0) or across the rows.
    pub fn step(&self, axis: usize) -> Vec3 {
        let step = self.mesh.window(self.face.id).matrix2 * self.place.steps[axis];
        let [by_u, by_v] = self.tangents();
        (by_u * step.x + by_v * step.y).as_vec3()
    }

    fn position(&self) -> DVec3 {
        match &self.sample {
            Some(sample) => sample.position,
            None => self.face.shape.at(self.place.uv),
        }
    }

    fn normal(&self) -> Vec3 {
        if let Some(sample) = &self.sample {
            return sample.normal.as_vec3();
        }
        let blended = self.face.normals.at(self.place.uv).as_vec3();
        // A wedge's own normal is kept to the bit.
        if (blended.length_squared() - 1.0).abs() < 4.0 * f32::EPSILON {
            blended
        } else {
            blended.normalize_or_zero()
        }
    }

    fn facet(&self) -> Vec3 {
        if let Some(sample) = self.sample.filter(|_| self.mesh.has_bent_normals()) {
            return geometric_normal(sample.tangents, sample.normal).as_vec3();
        }
        if self.sample.is_some() || self.mesh.is_flat() {
            return self.normal();
        }
        let [along, across] = self.face.shape.tangents(self.place.uv);
        let facet = along.cross(across).try_normalize();
        facet.map_or_else(|| self.normal(), |facet| facet.as_vec3())
    }

    /// By the `u` and `v` that a shader sees.
    fn tangents(&self) -> [DVec3; 2] {
        if let Some(sample) = &self.sample {
            return sample.tangents;
        }
        let [along, across] = self.face.shape.tangents(self.place.uv);
        let directions = self.mesh.window(self.face.id).matrix2.inverse();
        [directions.x_axis, directions.y_axis].map(|to| along * to.x + across * to.y)
    }

    fn st(&self) -> DVec2 {
        let Some(projector) = &self.mesh.projector else {
            let linear = || self.face.st.at(self.place.uv).truncate();
            return self.smooth_st.unwrap_or_else(linear);
        };
        let (inside, facet) = chart_anchor(&self.face.shape);
        let st = projector.st(self.position(), &projector.chart(inside, facet));
        st.as_dvec2()
    }

    fn fade(&self) -> f32 {
        if self.mesh.is_held(self.face.id) {
            return 0.0;
        }
        let fade = self.mesh.choice().and_then(|choice| choice.fade());
        fade.map_or(1.0, |fade| fade.weight(self.position().as_vec3()))
    }
}

/// A point inside a face and the direction that it faces, by which a projection chooses one chart for all of it.
pub fn chart_anchor(shape: &Bilinear) -> (DVec3, DVec3) {
    let inside = DVec2::splat(0.4);
    let [along, across] = shape.tangents(inside);
    (shape.at(inside), along.cross(across))
}

/// `du` and `dv`: how far each can change alone before it is a micropolygon away. `by_lane` is how they change to the
/// next lane in a row, and to the next row. On a sliver, one short step can change both by much.
pub fn uv_steps(by_lane: DMat2) -> DVec2 {
    let by_uv = inverse_or_zero(by_lane);
    let lanes = DVec2::new(
        by_uv.x_axis.abs().max_element(),
        by_uv.y_axis.abs().max_element(),
    );
    lanes.map(|lanes| if lanes > 0.0 { 1.0 / lanes } else { 0.0 })
}

pub fn inverse_or_zero(matrix: DMat2) -> DMat2 {
    if matrix.determinant() == 0.0 {
        DMat2::ZERO
    } else {
        matrix.inverse()
    }
}

/// The mesh's attribute, and the float of it, that goes in each attribute register.
pub fn attribute_components(mesh: &ControlMesh, needs: &Needs) -> Vec<(usize, usize)> {
    let components = |&index: &usize| {
        let width = mesh.attributes()[index].kind.width();
        (0..width).map(move |component| (index, component))
    };
    needs.attributes.iter().flat_map(components).collect()
}

impl Diced {
    /// For each triangle, its control face and where its corners are in that face's square.
    pub fn triangle_places(&self) -> Vec<(u32, [Vec2; 3])> {
        let mut places = Vec::with_capacity(self.topology.triangles.len());
        // Each patch writes over what the patches before it left at the vertices that they share.
        let mut uv_of = vec![Vec2::ZERO; self.vertex_count()];
        self.for_each_patch(|patch, triangles| {
            let rim = patch.rim.iter().map(|&vertex| vertex as usize);
            let inner = self.layout.inner_vertices(patch);
            let on_rim = rim.zip(patch.shape.rim_places());
            for (vertex, uv) in on_rim.chain(inner.zip(patch.shape.inner_places())) {
                uv_of[vertex] = uv.as_vec2();
            }
            let corners = triangles
                .iter()
                .map(|corners| corners.map(|vertex| uv_of[vertex as usize]));
            places.extend(corners.map(|corners| (patch.face.number(), corners)));
        });
        places
    }

    /// Makes a grid with a lane for each place: sets the window and the length of a row, and writes what a shader
    /// needs, all but `Real`. Lanes of padding repeat the last place.
    pub fn fill_places(
        &self,
        needs: &Needs,
        places: &[Place],
        row_length: usize,
        registers: &mut Registers,
    ) {
        let mesh = &*self.layout.mesh;
        registers.set_window(0..places.len());
        registers.set_row_length(row_length);
        let is_needed = |&field: &Field| field != Field::Real && needs.includes(field);
        let with_registers = |field: Field| {
            let targets = (0..field.width()).map(|component| field.register(component));
            (field, Vec::from_iter(targets))
        };
        let needed = Field::ALL.into_iter().filter(is_needed);
        let fields: Vec<_> = needed.map(with_registers).collect();
        let attributes = attribute_components(mesh, needs);
        let mut sampler = SurfaceSampler::new(mesh);
        for lane in 0..registers.window().len() {
            let spot = sampler.at(&places[lane.min(places.len() - 1)]);
            for (field, targets) in &fields {
                for (&target, value) in targets.iter().zip(spot.field(*field).to_array()) {
                    registers.lanes_mut(target)[lane] = value;
                }
            }
            for (number, &(index, component)) in attributes.iter().enumerate() {
                registers.lanes_mut(Field::attribute_register(number))[lane] =
                    spot.attribute(index, component);
            }
        }
    }
}
