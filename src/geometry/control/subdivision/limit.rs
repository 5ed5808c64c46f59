//! The Catmull-Clark limit surface over one quad.
//!
//! Where a corner is irregular, each step of subdivision leaves three quarters of its square as plain B-splines. A
//! sample takes as many steps as it needs to fall in one of those.

use glam::{DVec2, DVec3, DVec4};

use super::ring::Ring;
use crate::geometry::control::surface::{Sample, normal_near, normal_of};

/// Steps past which a sample counts as the corner itself.
const DEPTH: usize = 24;
/// Where each corner is in the face's square, and the direction of the edge that leaves it.
pub const FRAMES: [(DVec2, DVec2); 4] = [
    (DVec2::ZERO, DVec2::X),
    (DVec2::X, DVec2::Y),
    (DVec2::ONE, DVec2::NEG_X),
    (DVec2::Y, DVec2::NEG_Y),
];

/// Control points by rows. The first four by four are a B-spline patch; the rest make the three next to it.
type Net = [[DVec3; 5]; 5];

pub struct LimitFace {
    /// One net if all corners are regular; otherwise each corner has a quarter of the face.
    whole: Option<Net>,
    quarters: Vec<Quarter>,
    /// For each corner, whether no other face meets this one smoothly there.
    is_lone_corner: [bool; 4],
}

struct Quarter {
    /// As fine as the last net.
    ring: Ring,
    /// In the corner's frame. The first spans the face, and each spans half of the one before.
    nets: Vec<Net>,
    corner: Option<(DVec3, DVec3)>,
}

impl LimitFace {
    pub fn new(mut rings: [Ring; 4]) -> Self {
        let is_lone_corner = rings.each_ref().map(|ring| ring.diagonals.len() == 1);
        if rings.iter().all(Ring::is_regular) {
            return Self {
                whole: Some(assemble(&rings.each_ref().map(Ring::block), 0, 1)),
                quarters: Vec::new(),
                is_lone_corner,
            };
        }
        rings.iter_mut().for_each(Ring::subdivide);
        let blocks = rings.each_ref().map(Ring::block);
        let quarter = |(ring, first)| Quarter {
            ring,
            nets: vec![assemble(&blocks, first, 2)],
            corner: None,
        };
        Self {
            whole: None,
            quarters: rings.into_iter().zip(0..).map(quarter).collect(),
            is_lone_corner,
        }
    }

    pub fn sample(&mut self, uv: DVec2) -> Sample {
        let mut sample = self.sample_anywhere(uv);
        // The two edges at a corner of the boundary may lie in one line.
        let is_at_corner = (uv - 0.5).abs().abs_diff_eq(DVec2::splat(0.5), 1e-9);
        if is_at_corner
            && self.is_lone_corner[corner_nearest(uv)]
            && normal_of(sample.tangents).is_none()
        {
            sample.normal = normal_near(uv, |uv| self.sample_anywhere(uv).tangents);
        }
        sample
    }

    fn sample_anywhere(&mut self, uv: DVec2) -> Sample {
        if let Some(net) = &self.whole {
            return spline(net, [0, 0], uv);
        }
        let inside = uv.clamp(DVec2::ZERO, DVec2::ONE);
        let edge = self.sample_inside(inside);
        if inside == uv {
            return edge;
        }
        // There is no one polynomial to extend, so the surface is reflected through its edge.
        let reach = (uv - inside).abs().max_element().max(1.0);
        let mirror =
            self.sample_inside((inside - (uv - inside) / reach).clamp(DVec2::ZERO, DVec2::ONE));
        let reflect = |edge: DVec3, mirror: DVec3| edge + (edge - mirror) * reach;
        Sample {
            position: reflect(edge.position, mirror.position),
            normal: reflect(edge.normal, mirror.normal).normalize_or(edge.normal),
            tangents: [0, 1].map(|axis| reflect(edge.tangents[axis], mirror.tangents[axis])),
        }
    }

    fn sample_inside(&mut self, uv: DVec2) -> Sample {
        let corner = corner_nearest(uv);
        let (origin, x) = FRAMES[corner];
        let mut sample = self.quarters[corner].sample(DVec2::new(
            (uv - origin).dot(x),
            (uv - origin).dot(x.perp()),
        ));
        let [along, across] = sample.tangents;
        sample.tangents = [along * x.x - across * x.y, along * x.y + across * x.x];
        sample
    }
}

fn corner_nearest(uv: DVec2) -> usize {
    [[0, 1], [3, 2]][usize::from(uv.y > 0.5)][usize::from(uv.x > 0.5)]
}

impl Quarter {
    fn sample(&mut self, at: DVec2) -> Sample {
        let scaled = |sample: Sample, scale: f64| Sample {
            tangents: sample.tangents.map(|t| t * scale),
            ..sample
        };
        if self.ring.is_regular() {
            return scaled(spline(&self.nets[0], [0, 0], at * 2.0), 2.0);
        }
        let mut scale = 4.0;
        if at.max_element() * f64::from(1 << DEPTH) >= 1.0 {
            let mut level = 1;
            while at.max_element() * scale < 1.0 {
                level += 1;
                scale *= 2.0;
            }
            while self.nets.len() <= level {
                self.refine();
            }
            let cell = (at * scale)
                .to_array()
                .map(|coordinate| usize::from(coordinate >= 1.0));
            let in_cell = at * scale - DVec2::from(cell.map(|k| k as f64));
            return scaled(spline(&self.nets[level], cell, in_cell), scale);
        }
        // The true derivatives are zero or infinite here, so the edges of the net stand in for them.
        let (position, normal) = *self.corner.get_or_insert_with(|| self.ring.limit());
        let net = &self.nets[0];
        let edges = [net[1][2] - net[1][1], net[2][1] - net[1][1]];
        let normal = normal
            .try_normalize()
            .unwrap_or_else(|| edges[0].cross(edges[1]).normalize_or(DVec3::Y));
        Sample {
            position,
            normal,
            tangents: edges.map(|edge| (edge - normal * edge.dot(normal)) * 2.0),
        }
    }

    /// Adds the next finer net. The ring gives its nine points round the corner, and B-spline halving the rest.
    fn refine(&mut self) {
        let halve = |[a, b, c, d]: [DVec3; 4]| {
            [
                (a + b) / 2.0,
                (a + b * 6.0 + c) / 8.0,
                (b + c) / 2.0,
                (b + c * 6.0 + d) / 8.0,
                (c + d) / 2.0,
            ]
        };
        let coarse = &self.nets[self.nets.len() - 1];
        let columns = [0, 1, 2, 3].map(|x| halve([0, 1, 2, 3].map(|y| coarse[y][x])));
        let mut net = [0, 1, 2, 3, 4].map(|y| halve([0, 1, 2, 3].map(|x| columns[x][y])));
        // The limit is taken before the ring has shrunk by an amount that depends on which samples came first.
        self.corner.get_or_insert_with(|| self.ring.limit());
        self.ring.subdivide();
        for (row, block_row) in net.iter_mut().zip(self.ring.block()) {
            row[..3].copy_from_slice(&block_row);
        }
        self.nets.push(net);
    }
}

/// Lays the corners' blocks, `span` points apart, into the frame of the corner `first`.
fn assemble(blocks: &[[[DVec3; 3]; 3]; 4], first: usize, span: usize) -> Net {
    let mut net = [[DVec3::ZERO; 5]; 5];
    for turns in (0..4).rev() {
        for (y, row) in blocks[(first + turns) % 4].iter().enumerate() {
            for (x, &point) in row.iter().enumerate() {
                let (x, y) = (0..turns).fold((x, y), |(x, y), _| (span + 2 - y, x));
                net[y][x] = point;
            }
        }
    }
    net
}

/// The bicubic B-spline of the four by four points that start at `[x, y]`.
fn spline(net: &Net, [x, y]: [usize; 2], at: DVec2) -> Sample {
    let (weights_u, slopes_u) = basis(at.x);
    let (weights_v, slopes_v) = basis(at.y);
    let [mut position, mut along, mut across] = [DVec3::ZERO; 3];
    for (j, row) in net[y..y + 4].iter().enumerate() {
        let [mut value, mut change] = [DVec3::ZERO; 2];
        for (k, &point) in row[x..x + 4].iter().enumerate() {
            value += point * weights_u[k];
            change += point * slopes_u[k];
        }
        position += value * weights_v[j];
        along += change * weights_v[j];
        across += value * slopes_v[j];
    }
    Sample {
        position,
        normal: along.cross(across).normalize_or(DVec3::Y),
        tangents: [along, across],
    }
}

/// The uniform cubic B-splines and their derivatives.
fn basis(t: f64) -> (DVec4, DVec4) {
    let s = 1.0 - t;
    let weights = [
        s * s * s,
        4.0 + t * t * (3.0 * t - 6.0),
        4.0 + s * s * (3.0 * s - 6.0),
        t * t * t,
    ];
    let slopes = [-s * s, t * (3.0 * t - 4.0), s * (4.0 - 3.0 * s), t * t];
    (
        DVec4::from(weights) * (1.0 / 6.0),
        DVec4::from(slopes) * 0.5,
    )
}
