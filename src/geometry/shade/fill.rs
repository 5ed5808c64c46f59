//! Writes the fields of a tile. What is bilinear over it is written by vector kernels.

use glam::{DMat2, DVec2, DVec3, Vec3};

use super::Needs;
use super::tile::{LaneMap, Tile};
use crate::batch::Field;
use crate::geometry::ControlMesh;
use crate::geometry::control::{Bilinear, FaceId, FaceSurface, Sample};
use crate::simd::{Operand, Register, Registers, arithmetic};

pub struct Filler<'a> {
    mesh: &'a ControlMesh,
    needs: &'a Needs,
    /// Hold each lane's place in its grid, from 0 to 1.
    place: [Register; 2],
    /// 1 in the part of a folded triangle that is turned round.
    turned: Register,
    /// Each field's first register.
    fields: [Register; Field::ALL.len()],
    /// The curved face that was filled last.
    surface: Option<(FaceId, FaceSurface<'a>)>,
    samples: Vec<Sample>,
}

impl<'a> Filler<'a> {
    pub fn new(mesh: &'a ControlMesh, needs: &'a Needs, scratch: [Register; 4]) -> Self {
        let fields = Field::ALL.map(|field| field.register(0));
        Self {
            mesh,
            needs,
            place: [scratch[0], scratch[1]],
            turned: scratch[2],
            fields,
            surface: None,
            samples: Vec::new(),
        }
    }

    /// Fills all but `Real`, in a window that is the tile's lanes.
    pub fn fill(&mut self, registers: &mut Registers, tile: &Tile) {
        let (mesh, grid, face) = (
            self.mesh,
            tile.grid(),
            &self.mesh.faces[tile.patch.face as usize],
        );
        let LaneMap {
            start,
            size,
            steps,
            folded,
        } = tile.map;
        registers.grid_places(
            [self.place[0], self.place[1], self.turned],
            start,
            size,
            steps,
            folded,
        );
        let [along, across] = grid.axes;
        let corners = [
            grid.origin,
            grid.origin + along,
            grid.origin + across,
            grid.origin + along + across,
        ];
        let over = |values: Bilinear| corners.map(|uv| values.at(uv));

        if mesh.is_curved() {
            self.curved(registers, tile);
        } else {
            self.polygon(registers, tile.patch.face, corners);
        }
        if mesh.projector.is_some() {
            self.project(registers, tile.patch.face);
        } else {
            self.blend(
                registers,
                Field::St,
                over(face.blend(|wedge| mesh.wedges[wedge as usize].st.extend(0.0))),
            );
        }
        self.parameters(registers, tile, corners);

        let mut component = 0;
        for attribute in self
            .needs
            .attributes
            .iter()
            .map(|&index| &mesh.attributes()[index])
        {
            let width = attribute.kind.width();
            let value = |wedge: u32| {
                Vec3::from_array(
                    [0, 1, 2].map(|k| attribute.values[wedge as usize * width + k % width]),
                )
            };
            let values = over(face.blend(value));
            for axis in 0..width {
                registers.bilinear(
                    Field::attribute_register(component),
                    self.place,
                    values.map(|v| v[axis] as f32),
                );
                component += 1;
            }
        }
    }

    fn wants(&self, field: Field) -> bool {
        self.needs.fields.contains(field)
    }

    fn register(&self, field: Field, component: usize) -> Register {
        Register(self.fields[field as usize].0 + component as u32)
    }

    fn blend(&self, registers: &mut Registers, field: Field, corners: [DVec3; 4]) {
        for axis in 0..field.width() {
            registers.bilinear(
                self.register(field, axis),
                self.place,
                corners.map(|corner| corner[axis] as f32),
            );
        }
    }

    fn blend_direction(&self, registers: &mut Registers, field: Field, corners: [DVec3; 4]) {
        self.blend(registers, field, corners);
        if corners != [corners[0]; 4] {
            let targets = [0, 1, 2].map(|axis| self.register(field, axis));
            (arithmetic::NORMALIZE.run)(registers, &targets.map(Operand::Register), &targets);
        }
    }

    fn polygon(&self, registers: &mut Registers, face: FaceId, corners: [DVec2; 4]) {
        let (mesh, shape) = (self.mesh, self.mesh.shape(face));
        self.blend(registers, Field::P, corners.map(|uv| shape.at(uv)));
        let normals = mesh.faces[face as usize].blend(|wedge| mesh.wedges[wedge as usize].normal);
        let normals = if mesh.is_flat() {
            [normals.0[0]; 4]
        } else {
            corners.map(|uv| normals.at(uv))
        };
        self.blend_direction(registers, Field::N, normals);
        if self.wants(Field::Ng) {
            // The cross product of a bilinear face's tangents is linear.
            let facets = corners
                .map(|uv| shape.tangents(uv))
                .map(|[along, across]| along.cross(across));
            let scale = 1.0
                / facets
                    .iter()
                    .fold(0.0, |longest, facet| facet.length().max(longest));
            let facets = if mesh.is_flat() || !scale.is_finite() {
                normals
            } else {
                facets.map(|facet| facet * scale)
            };
            self.blend_direction(registers, Field::Ng, facets);
        }
        for (axis, field) in [Field::DPdu, Field::DPdv]
            .into_iter()
            .enumerate()
            .filter(|&(_, field)| self.wants(field))
        {
            let direction = mesh.window(face).matrix2.inverse().col(axis);
            let tangents = corners.map(|uv| shape.tangents(uv));
            self.blend(
                registers,
                field,
                tangents.map(|[along, across]| along * direction.x + across * direction.y),
            );
        }
    }

    fn curved(&mut self, registers: &mut Registers, tile: &Tile) {
        let (face, grid) = (tile.patch.face, tile.grid());
        self.surface.take_if(|(known, _)| *known != face);
        let (_, surface) = self
            .surface
            .get_or_insert_with(|| (face, self.mesh.face_surface(face)));
        let uv = |i: usize, j: usize| {
            grid.uv(
                f64::from(tile.map.start[0]) + i as f64,
                f64::from(tile.map.start[1]) + j as f64,
            )
        };
        surface.sample_grid(tile.map.size, uv, &mut self.samples);
        self.samples
            .resize(tile.lanes(), self.samples[self.samples.len() - 1]);

        self.spread(registers, Field::P, |sample| sample.position);
        self.spread(registers, Field::N, |sample| sample.normal);
        if self.wants(Field::Ng) {
            self.spread(registers, Field::Ng, |sample| sample.normal);
        }
        for (axis, field) in [Field::DPdu, Field::DPdv]
            .into_iter()
            .enumerate()
            .filter(|&(_, field)| self.wants(field))
        {
            self.spread(registers, field, |sample| sample.tangents[axis]);
        }
    }

    fn spread(&self, registers: &mut Registers, field: Field, value: impl Fn(&Sample) -> DVec3) {
        for axis in 0..3 {
            let lanes = registers.lanes_mut(self.register(field, axis));
            lanes
                .iter_mut()
                .zip(&self.samples)
                .for_each(|(lane, sample)| *lane = value(sample)[axis] as f32);
        }
    }

    fn project(&self, registers: &mut Registers, face: FaceId) {
        let Some(projector) = &self.mesh.projector else {
            return;
        };
        let (shape, inside) = (self.mesh.shape(face), DVec2::splat(0.4));
        let [along, across] = shape.tangents(inside);
        let chart = projector.chart(shape.at(inside), along.cross(across));
        for lane in 0..registers.window().len() {
            let position = [0, 1, 2]
                .map(|axis| f64::from(registers.lanes(self.register(Field::P, axis))[lane]));
            let st = projector.st(position.into(), &chart);
            (0..2).for_each(|axis| {
                registers.lanes_mut(self.register(Field::St, axis))[lane] = st[axis]
            });
        }
    }

    fn parameters(&self, registers: &mut Registers, tile: &Tile, corners: [DVec2; 4]) {
        let window = || self.mesh.window(tile.patch.face);
        let mut set = |field: Field, values: &[f64], when_turned: f64| {
            for (component, &value) in values.iter().enumerate() {
                let ends = [1.0, when_turned, 1.0, when_turned].map(|sign| (value * sign) as f32);
                registers.bilinear(self.register(field, component), [self.turned; 2], ends);
            }
        };
        if self.wants(Field::Steps) {
            let [along, across] =
                [0, 1].map(|axis| (window().matrix2 * tile.patch.shape.lattice.step(axis)).abs());
            set(Field::Steps, &along.max(across).to_array(), 1.0);
        }
        if self.wants(Field::Jacobian) {
            let by_lane =
                window().matrix2 * DMat2::from_cols(tile.grid().step(0), tile.grid().step(1));
            let by_uv = if by_lane.determinant() == 0.0 {
                DMat2::ZERO
            } else {
                by_lane.inverse()
            };
            set(
                Field::Jacobian,
                &by_uv.to_cols_array(),
                if tile.map.folded { -1.0 } else { 1.0 },
            );
        }
        if self.wants(Field::Uv) {
            self.blend(
                registers,
                Field::Uv,
                corners.map(|uv| window().transform_point2(uv).extend(0.0)),
            );
        }
    }
}
