//! Takes results from lanes to vertices.
//!
//! An inner vertex belongs to one job, which writes it in place. A shared vertex is shaded once by each patch that has
//! it, and a shader may give each something else. So jobs only list those results, and the lists are then taken in
//! the order of the jobs into a mean at each vertex. That closes every crack, and threads cannot change a bit of it.

use smallvec::SmallVec;

use super::jobs::GridJob;
use super::tile::{LaneSpan, Routes};
use crate::evaluator::simd::{Operand, Registers};
use crate::geometry::shade::channel::{Channel, Sharing, running_mean, twins};
use crate::geometry::{Diced, VertexId};
use crate::support::bulk::Bulk;

/// Where one job puts its results.
pub struct Collector<'a> {
    channels: &'a [Channel],
    first_inner: usize,
    /// The job's own part of each channel.
    inner: Vec<&'a mut [f32]>,
    shared: SharedResults,
}

/// A job's results at shared vertices, each as often as it was shaded.
pub struct SharedResults {
    vertices: Vec<VertexId>,
    /// For each channel, a value for each of `vertices`.
    values: Vec<Vec<f32>>,
}

impl<'a> Collector<'a> {
    /// Takes the job's inner vertices off the front of what is `left` of each channel.
    pub fn new<'b: 'a>(channels: &'a [Channel], left: &mut [&'b mut [f32]], job: &GridJob) -> Self {
        let take = |(channel, left): (&Channel, &mut &'b mut [f32])| {
            let floats = job.inner.len() * channel.width();
            left.split_off_mut(..floats).unwrap_or_default()
        };
        Self {
            channels,
            first_inner: job.inner.start,
            inner: channels.iter().zip(left).map(take).collect(),
            shared: SharedResults {
                vertices: Vec::new(),
                values: vec![Vec::new(); channels.len()],
            },
        }
    }

    pub fn gather(&mut self, registers: &Registers, routes: &Routes) {
        let shared = routes.shared.iter().map(|&(_, vertex)| vertex);
        self.shared.vertices.extend(shared);
        for (index, channel) in self.channels.iter().enumerate() {
            let spread = |&operand: &Operand| match operand {
                Operand::Register(_) => Vec::new(),
                Operand::Constant(_) => vec![registers.get(operand, 0); registers.window().len()],
            };
            let constants: SmallVec<[Vec<f32>; 3]> = channel.operands.iter().map(spread).collect();
            let column = |k: usize| match channel.operands[k] {
                Operand::Register(register) => registers.lanes(register),
                Operand::Constant(_) => &constants[k][..],
            };
            match channel.width() {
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
        // The channel that marks vertices as not finite is nearly always all zeros, as its targets already are. Leaving
        // them unwritten spares the system from supplying their pages.
        let is_zero = |run: &[f32]| run.iter().fold(0, |bits, one| bits | one.to_bits()) == 0;
        let is_blank = WIDTH == 1 && columns[0].chunks(64).all(is_zero);
        for LaneSpan {
            lane,
            vertices,
            backwards,
        } in routes.inner.iter().filter(|_| !is_blank)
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
        let listed = &mut self.shared.values[channel];
        listed.reserve(routes.shared.len() * WIDTH);
        for &(lane, _) in &routes.shared {
            listed.extend_from_slice(&columns.map(|column| column[lane]));
        }
    }

    pub fn into_shared(self) -> SharedResults {
        self.shared
    }
}

/// The running means at the shared vertices. Twins that share a value keep its mean at their owner.
pub struct Weld<'a> {
    diced: &'a Diced,
    channels: &'a [Channel],
    /// The shared vertices' part of each channel.
    means: Vec<&'a mut [f32]>,
    /// For each kind of sharing, how many results each owner has had. Without twins the kinds are alike, so the first
    /// stands for all.
    counts: Vec<(Sharing, Vec<u32>)>,
    /// For each of a job's results, its owner and its weight.
    shares: Vec<(usize, f32)>,
}

impl<'a> Weld<'a> {
    /// Also returns the inner vertices' part of each channel.
    pub fn new(
        diced: &'a Diced,
        channels: &'a [Channel],
        values: &'a mut [Bulk<f32>],
    ) -> (Self, Vec<&'a mut [f32]>) {
        let shared_count = diced.layout.shared_count();
        let halves = values.iter_mut().zip(channels);
        let (means, inner) = halves
            .map(|(values, channel)| values.split_at_mut(shared_count * channel.width()))
            .unzip();
        let kinds: &[Sharing] = match twins(diced).next() {
            Some(_) => &[Sharing::None, Sharing::Smooth, Sharing::All],
            None => &[Sharing::None],
        };
        let counts = kinds.iter().map(|&kind| (kind, vec![0; shared_count]));
        let weld = Self {
            diced,
            channels,
            means,
            counts: counts.collect(),
            shares: Vec::new(),
        };
        (weld, inner)
    }

    /// Returns how many vertices had their first result.
    pub fn add(&mut self, results: &SharedResults) -> usize {
        let all_alike = self.counts.len() == 1;
        let mut firsts = 0;
        for &mut (sharing, ref mut counts) in &mut self.counts {
            self.shares.clear();
            self.shares.extend(results.vertices.iter().map(|&vertex| {
                let owner = sharing.owner(self.diced, vertex);
                counts[owner] += 1;
                firsts += usize::from(sharing == Sharing::None && counts[owner] == 1);
                (owner, 1.0 / counts[owner] as f32)
            }));
            for (index, channel) in self.channels.iter().enumerate() {
                if !all_alike && channel.sharing != sharing {
                    continue;
                }
                let blend = match channel.width() {
                    1 => blend::<1>,
                    2 => blend::<2>,
                    _ => blend::<3>,
                };
                blend(self.means[index], &results.values[index], &self.shares);
            }
        }
        firsts
    }

    /// Gives each twin the values that its owners hold for it.
    pub fn finish(self) {
        let twins: Vec<_> = twins(self.diced).collect();
        for (channel, means) in self.channels.iter().zip(self.means) {
            let width = channel.width();
            for &twin in &twins {
                let owner = channel.sharing.owner(self.diced, twin);
                means.copy_within(owner * width..(owner + 1) * width, twin as usize * width);
            }
        }
    }
}

fn blend<const WIDTH: usize>(means: &mut [f32], results: &[f32], shares: &[(usize, f32)]) {
    let (means, _) = means.as_chunks_mut::<WIDTH>();
    for (result, &(owner, weight)) in results.as_chunks::<WIDTH>().0.iter().zip(shares) {
        for (mean, &value) in means[owner].iter_mut().zip(result) {
            *mean = running_mean(*mean, value, weight);
        }
    }
}
