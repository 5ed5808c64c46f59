//! Makes the triangles of a patch: the cells of its lattice, and seams that join them to sides of other rates.

use std::ops::Range;

use glam::DVec2;
use rayon::prelude::*;

use super::Dicing;
use super::layout::{Layout, Patch};
use super::lens::Lens;
use super::piece::to_uv;
use super::shape::Shape;
use crate::geometry::VertexId;
use crate::geometry::control::Bilinear;

/// About how many triangles one thread makes at a time, and how many such jobs wait in memory to be joined.
const JOB_TRIANGLES: usize = 1 << 14;
const JOBS_IN_A_WAVE: usize = 32;

pub fn triangles(layout: &Layout, leaders: &[VertexId], dicing: Dicing) -> Vec<[VertexId; 3]> {
    let (lens, patches) = (Lens::of(dicing, &layout.mesh), layout.patch_count());
    // Euler's formula for a disc.
    let rims: usize = layout.all_patches().map(|patch| patch.rim.len() - 2).sum();
    let mut out = Vec::with_capacity(if layout.mesh.is_points() {
        0
    } else {
        rims + 2 * layout.inner_count
    });
    let each = JOB_TRIANGLES * patches / out.capacity().max(1);
    if each == 0 {
        stitch_patches(layout, 0..patches, leaders, lens.as_ref(), &mut out);
        return out;
    }
    let mut jobs = vec![Vec::new(); JOBS_IN_A_WAVE];
    for wave in (0..patches).step_by(each * JOBS_IN_A_WAVE) {
        jobs.par_iter_mut().enumerate().for_each(|(job, slot)| {
            // On the stack, its length shares no cache line with another thread's.
            let (first, mut made) = (wave + job * each, std::mem::take(slot));
            stitch_patches(
                layout,
                first..patches.min(first + each),
                leaders,
                lens.as_ref(),
                &mut made,
            );
            *slot = made;
        });
        jobs.iter_mut().for_each(|made| out.append(made));
    }
    out
}

fn stitch_patches(
    layout: &Layout,
    patches: Range<usize>,
    leaders: &[VertexId],
    lens: Option<&Lens>,
    out: &mut Vec<[VertexId; 3]>,
) {
    let leader = |vertex: VertexId| leaders.get(vertex as usize).copied().unwrap_or(vertex);
    for Patch {
        face,
        shape,
        rim,
        inner,
    } in layout.patches(patches)
    {
        let (start, first_inner) = (out.len(), layout.shared_count() as VertexId + inner);
        match rim {
            &[a, b, c] => out.push([a, b, c]),
            _ => Stitcher {
                shape,
                rim,
                first_inner,
                face: layout.mesh.shape(face),
                lens,
                out,
            }
            .stitch(),
        }
        // At a pole, half of each cell is a line.
        if rim
            .iter()
            .zip(rim.iter().cycle().skip(1))
            .any(|(&from, &to)| leader(from) == leader(to))
        {
            let is_line = |triangle: &mut [VertexId; 3]| {
                (0..3).any(|k| leader(triangle[k]) == leader(triangle[(k + 1) % 3]))
            };
            out.extract_if(start.., is_line).for_each(drop);
        }
    }
}

#[derive(Clone, Copy)]
struct Pin {
    vertex: VertexId,
    uv: DVec2,
}

struct Stitcher<'a> {
    shape: &'a Shape,
    rim: &'a [VertexId],
    first_inner: VertexId,
    /// Stands in for the surface when lengths are compared.
    face: Bilinear,
    /// With a camera, cells are cut by the diagonal that looks shorter.
    lens: Option<&'a Lens>,
    out: &'a mut Vec<[VertexId; 3]>,
}

impl<'a> Stitcher<'a> {
    fn stitch(&mut self) {
        let ([a, b], [first, second, third, fourth]) =
            (self.shape.lattice.steps, self.shape.on_lattice);
        let column = |i: u32| (1..b).map(move |j| (i, j));
        let row = |j: u32, end: u32| (1..=end).map(move |i| (i, j));
        if first && second && third && (fourth || self.shape.is_triangle()) {
            self.cells(0, |j| self.shape.row_end(j), b);
        } else if self.shape.is_triangle() && first && third {
            self.cells(0, self.staircase(0), b - 1);
            let steps = self.pins(self.steps(0, b - 1).into_iter());
            self.seam(&self.side(1), &steps);
        } else if self.shape.is_triangle() {
            let top = (1..b)
                .take_while(|&j| self.shape.inner_in_row(j) > 0)
                .count() as u32;
            self.cells(1, self.staircase(1), top);
            let (bottom, left) = (
                row(1, self.shape.inner_in_row(1)),
                column(1).take(top as usize),
            );
            let mut inner = [
                self.pins(bottom),
                self.pins(self.steps(1, top).into_iter()),
                self.pins(left),
            ];
            inner[2].reverse();
            self.ring(&inner);
        } else if a == 1 || b == 1 {
            let (near, mut far) = (
                self.side(usize::from(b > 1)),
                self.side(usize::from(b > 1) + 2),
            );
            far.reverse();
            self.seam(&near, &far);
        } else {
            self.cells(1, |_| a - 1, b - 1);
            let (top, left) = (row(b - 1, a - 1).rev(), column(1).rev());
            self.ring(&[
                self.pins(row(1, a - 1)),
                self.pins(column(a - 1)),
                self.pins(top),
                self.pins(left),
            ]);
        }
    }

    fn vertex(&self, i: u32, j: u32) -> VertexId {
        match self.shape.rim_slot(i, j) {
            Some(slot) => self.rim[slot as usize],
            None => self.first_inner + self.shape.inner_before(j) + i - 1,
        }
    }

    fn pins(&self, points: impl Iterator<Item = (u32, u32)>) -> Vec<Pin> {
        points
            .map(|(i, j)| Pin {
                vertex: self.vertex(i, j),
                uv: self.shape.lattice.uv(i.into(), j.into()),
            })
            .collect()
    }

    /// The vertices of one side, with both corners.
    fn side(&self, side: usize) -> Vec<Pin> {
        let stretches = &self.shape.pattern.stretches;
        let mut places = Vec::new();
        for (k, stretch) in stretches
            .iter()
            .enumerate()
            .filter(|(_, stretch)| usize::from(stretch.side) == side)
        {
            let (from, to) = (
                to_uv(stretch.start),
                to_uv(stretches[(k + 1) % stretches.len()].start),
            );
            places.pop();
            places.extend(
                (0..=stretch.rate)
                    .map(|step| from.lerp(to, f64::from(step) / f64::from(stretch.rate))),
            );
        }
        let slots = self.shape.side_starts[side] as usize..;
        places
            .into_iter()
            .zip(slots)
            .map(|(uv, slot)| Pin {
                vertex: self.rim[slot % self.rim.len()],
                uv,
            })
            .collect()
    }

    /// The last `i` of each row of a triangle that is clear of its long side.
    fn staircase(&self, inset: u32) -> impl Fn(u32) -> u32 + use<'a> {
        let shape = self.shape;
        move |j| {
            if j == 0 && inset == 0 {
                shape.lattice.steps[0] - 1
            } else {
                shape.inner_in_row(j)
            }
        }
    }

    /// The outline of the staircase's cells, from the end of its first row to the start of row `top`.
    fn steps(&self, inset: u32, top: u32) -> Vec<(u32, u32)> {
        let end = self.staircase(inset);
        let (mut i, mut j) = (end(inset), inset);
        let mut steps = vec![(i, j)];
        while (i, j) != (inset, top) {
            (i, j) = match (j < top).then(|| end(j + 1)) {
                Some(above) if i <= above + 1 => (i.min(above), j + 1),
                _ => (i - 1, j),
            };
            steps.push((i, j));
        }
        steps
    }

    /// Fills the lattice from `(inset, inset)` up to row `top`, each row as far as `end` says.
    fn cells(&mut self, inset: u32, end: impl Fn(u32) -> u32, top: u32) {
        let (lattice, similar) = (
            self.shape.lattice,
            self.shape.is_triangle() && self.shape.on_lattice[1],
        );
        for j in inset..top {
            // How far the cells at the ends of the row lean; the shorter diagonal goes against the lean.
            let [near, far] = [0.5, f64::from(lattice.steps[0]) - 0.5].map(|i| {
                if similar {
                    return 1.0;
                }
                let uv = lattice.uv(i, f64::from(j) + 0.5);
                let [by_u, by_v] = self.face.tangents(uv);
                let steps = [0, 1]
                    .map(|axis| lattice.step(axis))
                    .map(|step| by_u * step.x + by_v * step.y);
                let [along, across] = self.lens.map_or(steps, |lens| {
                    steps.map(|step| lens.seen(self.face.at(uv), step))
                });
                along.dot(across) - 1e-4 * (along.length_squared() * across.length_squared()).sqrt()
            });
            let slope = (far - near) / f64::from(lattice.steps[0].max(2) - 1);
            let (mut a, mut d, last) =
                (self.vertex(inset, j), self.vertex(inset, j + 1), end(j + 1));
            let inner = self
                .shape
                .inner_in_row(j)
                .min(self.shape.inner_in_row(j + 1));
            for i in inset..last {
                let (b, c) = if (1..inner).contains(&i) {
                    (a + 1, d + 1)
                } else {
                    (self.vertex(i + 1, j), self.vertex(i + 1, j + 1))
                };
                self.out.extend(if near + slope * f64::from(i) > 0.0 {
                    [[a, b, d], [b, c, d]]
                } else {
                    [[a, b, c], [a, c, d]]
                });
                (a, d) = (b, c);
            }
            if end(j) > last {
                self.out.push([a, self.vertex(last + 1, j), d]);
            }
        }
    }

    /// Joins each side to a chain of inner vertices.
    fn ring(&mut self, inner: &[Vec<Pin>]) {
        let mut sides: Vec<_> = (0..inner.len()).map(|side| self.side(side)).collect();
        for side in 0..inner.len() {
            let before = (side + inner.len() - 1) % inner.len();
            let ([.., _, previous, _], [corner, next, _, ..]) =
                (&sides[before][..], &sides[side][..])
            else {
                continue;
            };
            let (previous, corner, next, within) = (*previous, *corner, *next, inner[side][0]);
            // A sharp corner is cut off, where the line from it to the inside would be the longer diagonal.
            let apart = self.length(previous, next);
            if apart > 0.0
                && apart < 0.8 * self.length(corner, within)
                && turns_left(previous, next, within)
            {
                self.emit([previous, corner, next]);
                self.emit([previous, next, within]);
                sides[before].pop();
                sides[side].remove(0);
            }
        }
        sides
            .iter()
            .zip(inner)
            .for_each(|(side, inner)| self.seam(side, inner));
    }

    /// Fills the gap between a straight chain and one that runs the same way on its left, by the shorter diagonals.
    fn seam(&mut self, mut outer: &[Pin], mut inner: &[Pin]) {
        loop {
            let outer_next = match (outer, inner) {
                (&[from, to, ..], &[near, far, ..]) => {
                    !turns_left(from, far, near)
                        || (turns_left(to, far, near)
                            && self.length(to, near) <= self.length(from, far))
                }
                ([_, _, ..], _) => true,
                (_, [_, _, ..]) => false,
                _ => return,
            };
            self.emit([
                outer[0],
                if outer_next { outer[1] } else { inner[1] },
                inner[0],
            ]);
            if outer_next {
                outer = &outer[1..];
            } else {
                inner = &inner[1..];
            }
        }
    }

    fn length(&self, from: Pin, to: Pin) -> f64 {
        let (from, to) = (self.face.at(from.uv), self.face.at(to.uv));
        // A measure as skewed as perspective could lead a seam across a triangle's staircase.
        let lens = self.lens.filter(|_| !self.shape.is_triangle());
        lens.map_or(to - from, |lens| lens.seen(from.midpoint(to), to - from))
            .length()
    }

    fn emit(&mut self, pins: [Pin; 3]) {
        self.out.push(pins.map(|pin| pin.vertex));
    }
}

fn turns_left(a: Pin, b: Pin, c: Pin) -> bool {
    let (first, second) = (b.uv - a.uv, c.uv - a.uv);
    let (gain, loss) = (first.x * second.y, first.y * second.x);
    gain - loss > 1e-6 * (gain.abs() + loss.abs())
}
