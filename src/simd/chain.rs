//! Runs a row of cheap kernels with their running value in the processor's own registers.
//!
//! A kernel alone loads its inputs and stores its result, and for an addition the store is most of the cost. A chain
//! is a small accumulator machine instead. It *holds* a group of blocks, as many as fit in the processor's vector
//! registers. Each *link* applies one kernel to what is held and to its other inputs, and holds the result, which is
//! stored only if something but the next link reads it. The group is large enough to hide the choice of the next link.
//!
//! A link calls the very function that its kernel does, so the bits are the same.

use fearless_simd::prelude::*;

use super::arithmetic::*;
use super::level::native_width;
use super::registers::{Groups, LARGEST_GROUP, Slot};
use super::{F, Kernel, LANES, Operand, Register, Registers, dispatch};

/// The most inputs that the kernel of a link has.
const MOST_INPUTS: usize = 3;

/// Declares the actions. `SubFrom = SUB[1]` is the kernel `SUB`, with what is held as its input number 1.
macro_rules! actions {
    ($($action:ident = $kernel:ident[$held:literal],)*) => {
        #[derive(Clone, Copy)]
        enum Action {
            $($action,)*
        }

        static ACTIONS: &[(Action, &Kernel, usize)] = &[$((Action::$action, &$kernel, $held),)*];

        impl<S: Simd, const N: usize> Held<S, N> {
            #[inline(always)]
            fn act(&mut self, link: &Link, groups: &Groups) {
                // Were this choice made within an arm, the compiler would merge its two ends and copy the constant
                // into a register for each block.
                match (link.action, link.has_constants_only) {
                    $(
                        (Action::$action, true) => self.with_constants::<$held, _>(link, groups, #[inline(always)] |inputs| $kernel::block(inputs)),
                        (Action::$action, false) => self.with_registers::<$held, _>(link, groups, #[inline(always)] |inputs| $kernel::block(inputs)),
                    )*
                }
            }
        }
    };
}

actions! {
    Add = ADD[0],
    Sub = SUB[0],
    SubFrom = SUB[1],
    Mul = MUL[0],
    Square = SQUARE[0],
    Div = DIV[0],
    DivInto = DIV[1],
    Neg = NEG[0],
    Abs = ABS[0],
    Floor = FLOOR[0],
    Sqrt = SQRT[0],
    Min = MIN[0],
    MinAsSecond = MIN[1],
    Max = MAX[0],
    MaxAsSecond = MAX[1],
    Less = LESS[0],
    Greater = LESS[1],
    AtMost = LESS_OR_EQUAL[0],
    AtLeast = LESS_OR_EQUAL[1],
    Equal = EQUAL[0],
    Unequal = UNEQUAL[0],
    Choose = SELECT[0],
    KeepIf = SELECT[1],
    KeepUnless = SELECT[2],
    Clamp = CLAMP[0],
    Mix = MIX[2],
    Smoothstep = FIXED_SMOOTHSTEP[2],
}

/// Kernels whose two inputs can change places.
static SYMMETRIC: [&Kernel; 4] = [&ADD, &MUL, &EQUAL, &UNEQUAL];

/// One step of a chain, as its kernel would run alone.
#[derive(Clone, Copy)]
pub struct ChainedOp<'a> {
    pub kernel: &'static Kernel,
    pub inputs: &'a [Operand],
    pub output: Register,
    /// Nothing but the next step reads the output.
    pub is_for_next_only: bool,
}

struct Link {
    /// What to hold first, if that is not the last link's result.
    load: Option<Slot>,
    action: Action,
    inputs: [Slot; MOST_INPUTS],
    /// All the inputs that are not held are constants.
    has_constants_only: bool,
    store: Option<Slot>,
}

pub struct Chain {
    links: Vec<Link>,
}

impl Chain {
    pub fn accepts(kernel: &Kernel) -> bool {
        ACTIONS.iter().any(|action| action.1 == kernel)
    }

    /// From steps whose kernels it [accepts](Self::accepts).
    pub fn new<'a>(ops: impl IntoIterator<Item = ChainedOp<'a>>) -> Self {
        let mut links: Vec<Link> = Vec::new();
        let mut last: Option<ChainedOp> = None;
        for op in ops {
            let held = last.map(|last| Operand::Register(last.output));
            let link = Link::new(op, held);
            let readings = op.inputs.iter().filter(|&&input| Some(input) == held);
            let takes_it_from_memory = link.load.is_some() || readings.count() > 1;
            if let Some((last, last_link)) = last.zip(links.last_mut())
                && last.is_for_next_only
                && !takes_it_from_memory
            {
                last_link.store = None;
            }
            links.push(link);
            last = Some(op);
        }
        Self { links }
    }

    /// For each step, whether its result goes to its register.
    pub fn stores(&self) -> impl Iterator<Item = bool> {
        self.links.iter().map(|link| link.store.is_some())
    }

    /// Runs on the window. It may also write the outputs in the lanes just after the window.
    pub fn run(&self, registers: &mut Registers) {
        dispatch!(registers.level(), simd => self.run_with(simd, registers));
    }

    #[inline(always)]
    fn run_with<S: Simd>(&self, simd: S, registers: &mut Registers) {
        // Half the processor's vector registers hold the group.
        if const { native_width::<S>() == 16 } {
            self.run_in_groups::<S, LARGEST_GROUP>(simd, registers);
        } else if const { native_width::<S>() == 8 || cfg!(target_arch = "aarch64") } {
            self.run_in_groups::<S, 4>(simd, registers);
        } else {
            self.run_in_groups::<S, 2>(simd, registers);
        }
    }

    #[inline(always)]
    fn run_in_groups<S: Simd, const N: usize>(&self, simd: S, registers: &mut Registers) {
        let count = registers.window().len().div_ceil(N * LANES);
        let mut groups = registers.groups();
        let mut held = Held([F::splat(simd, 0.0); N]);
        for _ in 0..count {
            for link in &self.links {
                if let Some(slot) = link.load {
                    held.load(slot, &groups);
                }
                held.act(link, &groups);
                if let Some(slot) = link.store {
                    held.store(slot, &mut groups);
                }
            }
            groups.advance(N);
        }
    }
}

impl Link {
    /// `held` is the operand whose value the link before leaves held.
    fn new(op: ChainedOp, held: Option<Operand>) -> Self {
        let mut inputs = [Operand::Constant(0); MOST_INPUTS];
        inputs[..op.inputs.len()].copy_from_slice(op.inputs);
        // Best is to hold what is held already, and worst to load a constant.
        let cost = |operand: Operand| match operand {
            _ if Some(operand) == held => 0,
            Operand::Register(_) => 1,
            Operand::Constant(_) => 2,
        };
        if SYMMETRIC.contains(&op.kernel) && cost(inputs[1]) < cost(inputs[0]) {
            inputs.swap(0, 1);
        }
        let &(action, _, place) = ACTIONS
            .iter()
            .filter(|action| action.1 == op.kernel)
            .min_by_key(|action| cost(inputs[action.2]))
            .expect("a chain is made of kernels that it accepts");
        let is_constant = |input: usize| matches!(inputs[input], Operand::Constant(_));
        Self {
            load: Some(inputs[place])
                .filter(|&wanted| Some(wanted) != held)
                .map(Slot::new),
            action,
            inputs: inputs.map(Slot::new),
            has_constants_only: (0..MOST_INPUTS).all(|input| input == place || is_constant(input)),
            store: Some(Slot::new(Operand::Register(op.output))),
        }
    }
}

/// `N` successive blocks of the running value.
struct Held<S: Simd, const N: usize>([F<S>; N]);

/// Repeats a statement with `block` from 0 up to `count`. A loop would do, but unless every index is a constant from the
/// start, the compiler keeps what is held in memory.
macro_rules! each_block {
    ($block:ident < $count:ident, $body:expr) => {
        each_block!($block < $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($block:ident < $count:ident, $body:expr, $($number:literal)*) => {{
        $(if const { $number < $count } {
            let $block: usize = const { $number % $count };
            $body;
        })*
    }};
}

impl<S: Simd, const N: usize> Held<S, N> {
    #[inline(always)]
    fn load(&mut self, slot: Slot, groups: &Groups) {
        let simd = self.0[0].simd;
        let blocks = groups.get::<N>(slot);
        if slot.is_constant() {
            let constant = F::load_array_ref(simd, &blocks[0].0);
            each_block!(block < N, self.0[block] = constant);
        } else {
            each_block!(
                block < N,
                self.0[block] = F::load_array_ref(simd, &blocks[block].0)
            );
        }
    }

    #[inline(always)]
    fn store(&self, slot: Slot, groups: &mut Groups) {
        let blocks = groups.get_mut::<N>(slot);
        each_block!(block < N, self.0[block].store_array(&mut blocks[block].0));
    }

    /// Replaces what is held by `function` of the link's `I` inputs. It is number `HELD`, and the others are constants.
    #[inline(always)]
    fn with_constants<const HELD: usize, const I: usize>(
        &mut self,
        link: &Link,
        groups: &Groups,
        function: impl Fn([F<S>; I]) -> [F<S>; 1],
    ) {
        let simd = self.0[0].simd;
        let mut inputs = [self.0[0]; I];
        for (place, input) in inputs.iter_mut().enumerate() {
            if place != HELD {
                *input = F::load_array_ref(simd, &groups.get::<1>(link.inputs[place])[0].0);
            }
        }
        each_block!(block < N, {
            inputs[HELD] = self.0[block];
            [self.0[block]] = function(inputs);
        });
    }

    /// The same, where at least one of the others is a register.
    #[inline(always)]
    fn with_registers<const HELD: usize, const I: usize>(
        &mut self,
        link: &Link,
        groups: &Groups,
        function: impl Fn([F<S>; I]) -> [F<S>; 1],
    ) {
        let simd = self.0[0].simd;
        let mut inputs = [self.0[0]; I];
        let [a, b] = const { [(HELD + 1) % I, (HELD + 2) % I] };
        if const { I == 2 } {
            let of_a = groups.get::<N>(link.inputs[a]);
            each_block!(block < N, {
                inputs[HELD] = self.0[block];
                inputs[a] = F::load_array_ref(simd, &of_a[block].0);
                [self.0[block]] = function(inputs);
            });
        } else if const { I == 3 } {
            let of_a = groups.get::<N>(link.inputs[a]);
            let of_b = groups.get::<N>(link.inputs[b]);
            // Every block of a constant is its first.
            let step_a = usize::from(!link.inputs[a].is_constant());
            let step_b = usize::from(!link.inputs[b].is_constant());
            each_block!(block < N, {
                inputs[HELD] = self.0[block];
                inputs[a] = F::load_array_ref(simd, &of_a[block * step_a].0);
                inputs[b] = F::load_array_ref(simd, &of_b[block * step_b].0);
                [self.0[block]] = function(inputs);
            });
        }
    }
}
