//! Takes results from lanes to vertices. A vertex that patches share gets the mean of theirs, in a fixed order.

use std::ops::Range;

use crate::batch::Field;
use crate::geometry::{Diced, VertexId};
use crate::simd::{Operand, Registers};

/// Which twins share a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    None,
    /// Those across a texture seam, but not those across a hard edge.
    Smooth,
    All,
}

impl Sharing {
    fn owner(self, diced: &Diced, vertex: VertexId) -> usize {
        (match self {
            Self::None => vertex,
            Self::Smooth => diced.layout.smooth_leaders[vertex as usize],
            Self::All => diced.topology.leaders[vertex as usize],
        }) as usize
    }
}

/// One to three results that are stored side by side.
pub struct Channel {
    pub operands: Vec<Operand>,
    pub sharing: Sharing,
}

/// Consecutive lanes that are consecutive inner vertices.
pub struct Span {
    pub lane: usize,
    pub vertices: Range<usize>,
    /// Whether the first lane is the last vertex.
    pub backwards: bool,
}

/// Where the real lanes of a batch go.
#[derive(Default)]
pub struct Routes {
    pub inner: Vec<Span>,
    pub shared: Vec<(usize, VertexId)>,
}

impl Routes {
    pub fn clear(&mut self) {
        self.inner.clear();
        self.shared.clear();
    }

    pub fn mark_real(&self, registers: &mut Registers) {
        let real = registers.lanes_mut(Field::Real.register(0));
        real.fill(0.0);
        self.inner
            .iter()
            .for_each(|span| real[span.lane..][..span.vertices.len()].fill(1.0));
        self.shared.iter().for_each(|&(lane, _)| real[lane] = 1.0);
    }
}

/// Where one job puts its results.
pub struct Harvest<'a> {
    first_inner: usize,
    /// The job's own part of each channel.
    inner: Vec<&'a mut [f32]>,
    shared: Votes,
}

/// A job's results at shared vertices.
pub struct Votes {
    vertices: Vec<VertexId>,
    /// For each channel, a value for each of `vertices`.
    values: Vec<Vec<f32>>,
}

impl<'a> Harvest<'a> {
    /// Takes the job's inner vertices off the front of each channel's `rest`.
    pub fn new(channels: &[Channel], rest: &mut [&'a mut [f32]], inner: &Range<usize>) -> Self {
        let take = |(channel, rest): (&Channel, &mut &'a mut [f32])| {
            rest.split_off_mut(..inner.len() * channel.operands.len())
                .unwrap_or_default()
        };
        let shared = Votes {
            vertices: Vec::new(),
            values: vec![Vec::new(); channels.len()],
        };
        Self {
            first_inner: inner.start,
            inner: channels.iter().zip(rest).map(take).collect(),
            shared,
        }
    }

    pub fn gather(&mut self, channels: &[Channel], registers: &Registers, routes: &Routes) {
        self.shared
            .vertices
            .extend(routes.shared.iter().map(|&(_, vertex)| vertex));
        for (index, channel) in channels.iter().enumerate() {
            let constants: Vec<_> = channel
                .operands
                .iter()
                .map(|&operand| match operand {
                    Operand::Register(_) => Vec::new(),
                    Operand::Constant(_) => {
                        vec![registers.get(operand, 0); registers.window().len()]
                    }
                })
                .collect();
            let column = |k: usize| match channel.operands[k] {
                Operand::Register(register) => registers.lanes(register),
                Operand::Constant(_) => &constants[k][..],
            };
            match channel.operands.len() {
                1 => self.interleave(index, [0].map(column), routes),
                2 => self.interleave(index, [0, 1].map(column), routes),
                _ => self.interleave(index, [0, 1, 2].map(column), routes),
            }
        }
    }

    fn interleave<const WIDTH: usize>(
        &mut self,
        channel: usize,
        columns: [&[f32]; WIDTH],
        routes: &Routes,
    ) {
        let (targets, _) = self.inner[channel].as_chunks_mut::<WIDTH>();
        for Span {
            lane,
            vertices,
            backwards,
        } in &routes.inner
        {
            let targets = &mut targets[vertices.start - self.first_inner..][..vertices.len()];
            let sources = columns.map(|column| &column[*lane..][..targets.len()]);
            for (k, target) in targets.iter_mut().enumerate() {
                *target = std::array::from_fn(|component| sources[component][k]);
            }
            if *backwards {
                targets.reverse();
            }
        }
        let votes = &mut self.shared.values[channel];
        votes.reserve(routes.shared.len() * WIDTH);
        routes
            .shared
            .iter()
            .for_each(|&(lane, _)| votes.extend_from_slice(&columns.map(|column| column[lane])));
    }

    pub fn into_votes(self) -> Votes {
        self.shared
    }
}

/// The running means at the shared vertices.
pub struct Means<'a> {
    diced: &'a Diced,
    channels: &'a [Channel],
    /// The shared vertices' part of each channel.
    values: Vec<&'a mut [f32]>,
    /// For each kind of sharing, how many votes each owner has had. Without twins the kinds are alike, so the first
    /// stands for all.
    counts: Vec<(Sharing, Vec<u32>)>,
    /// For each of a job's votes, its owner and its weight.
    shares: Vec<(usize, f32)>,
}

impl<'a> Means<'a> {
    pub fn new(diced: &'a Diced, channels: &'a [Channel], values: Vec<&'a mut [f32]>) -> Self {
        let kinds = [Sharing::None, Sharing::Smooth, Sharing::All];
        let kinds = if twins(diced).next().is_some() {
            &kinds[..]
        } else {
            &kinds[..1]
        };
        let counts = kinds
            .iter()
            .map(|&sharing| (sharing, vec![0; diced.layout.shared_count()]))
            .collect();
        Self {
            diced,
            channels,
            values,
            counts,
            shares: Vec::new(),
        }
    }

    /// Returns how many vertices had their first vote.
    pub fn add(&mut self, votes: &Votes) -> usize {
        let (mut first_votes, all_alike) = (0, self.counts.len() == 1);
        for &mut (sharing, ref mut counts) in &mut self.counts {
            self.shares.clear();
            self.shares.extend(votes.vertices.iter().map(|&vertex| {
                let owner = sharing.owner(self.diced, vertex);
                counts[owner] += 1;
                first_votes += usize::from(sharing == Sharing::None && counts[owner] == 1);
                (owner, 1.0 / counts[owner] as f32)
            }));
            let channels = self
                .channels
                .iter()
                .zip(&mut self.values)
                .zip(&votes.values);
            for ((channel, means), votes) in
                channels.filter(|((channel, _), _)| all_alike || channel.sharing == sharing)
            {
                match channel.operands.len() {
                    1 => blend::<1>(means, votes, &self.shares),
                    2 => blend::<2>(means, votes, &self.shares),
                    _ => blend::<3>(means, votes, &self.shares),
                }
            }
        }
        first_votes
    }

    /// Gives each twin the values that its owners hold for it.
    pub fn finish(self) {
        let twins: Vec<_> = twins(self.diced).collect();
        for (channel, values) in self.channels.iter().zip(self.values) {
            let width = channel.operands.len();
            for &twin in &twins {
                let owner = channel.sharing.owner(self.diced, twin);
                values.copy_within(owner * width..(owner + 1) * width, twin as usize * width);
            }
        }
    }
}

fn twins(diced: &Diced) -> impl Iterator<Item = VertexId> {
    diced
        .topology
        .leaders
        .iter()
        .zip(0..)
        .filter(|&(&leader, vertex)| leader != vertex)
        .map(|(_, vertex)| vertex)
}

/// Unlike a sum and a division, a running mean of equal values is exactly that value.
fn blend<const WIDTH: usize>(means: &mut [f32], votes: &[f32], shares: &[(usize, f32)]) {
    let (means, _) = means.as_chunks_mut::<WIDTH>();
    for (vote, &(owner, weight)) in votes.as_chunks::<WIDTH>().0.iter().zip(shares) {
        for (mean, &value) in means[owner].iter_mut().zip(vote) {
            let moved = *mean + (value - *mean) * weight;
            *mean = if moved.is_finite() {
                moved
            } else {
                *mean * (1.0 - weight) + value * weight
            };
        }
    }
}
