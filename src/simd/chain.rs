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
                // Were the second choice made within an arm, the compiler would merge its ends, and copy a constant
                // into a register for each block.
                match (link.action, link.varying) {$(
                    (Action::$action, [false, false]) => self.apply::<$held, false, false, _>(link, groups, #[inline(always)] |inputs| $kernel::block(inputs)),
                    (Action::$action, [true, false]) => self.apply::<$held, true, false, _>(link, groups, #[inline(always)] |inputs| $kernel::block(inputs)),
                    (Action::$action, [false, true]) => self.apply::<$held, false, true, _>(link, groups, #[inline(always)] |inputs| $kernel::block(inputs)),
                    (Action::$action, [true, true]) => self.apply::<$held, true, true, _>(link, groups, #[inline(always)] |inputs| $kernel::block(inputs)),
                )*}
            }
        }
    };
}

// Only kernels that need few registers of their own belong here. One that makes the compiler spill a held block to
// memory slows every link.
actions! {
    Add = ADD[0],
    Sub = SUB[0],
    SubFrom = SUB[1],
    Mul = MUL[0],
    ScaleAndAdd = MUL_ADD[0],
    AddProduct = MUL_ADD[2],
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
}

/// Kernels whose first two inputs can change places.
static SYMMETRIC: [&Kernel; 5] = [&ADD, &MUL, &MUL_ADD, &EQUAL, &UNEQUAL];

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
    /// The inputs that are not held, from the one after it and round to the one before.
    others: [Slot; 2],
    /// Which of them are registers.
    varying: [bool; 2],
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
        // The group takes eight of the processor's vector registers, or sixteen of ARM's. More would be spilled.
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
        let count = op.inputs.len();
        let other = |later: usize| match later < count {
            true => Slot::new(inputs[(place + later) % count]),
            false => Slot::new(Operand::Constant(0)),
        };
        let others = [other(1), other(2)];
        Self {
            load: Some(inputs[place])
                .filter(|&wanted| Some(wanted) != held)
                .map(Slot::new),
            action,
            others,
            varying: others.map(|slot| !slot.is_constant()),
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
        each_block!($block < $count, $body, 0 1 2 3 4 5 6 7)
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
        if slot.is_constant() {
            let constant = F::load_array_ref(simd, &groups.get::<N, false>(slot)[0].0);
            each_block!(block < N, self.0[block] = constant);
        } else {
            let blocks = groups.get::<N, true>(slot);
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

    /// Replaces what is held by `function` of the link's `I` inputs, among which it is number `HELD`. `A` and `B` say
    /// which of the link's other inputs vary.
    #[inline(always)]
    fn apply<const HELD: usize, const A: bool, const B: bool, const I: usize>(
        &mut self,
        link: &Link,
        groups: &Groups,
        function: impl Fn([F<S>; I]) -> [F<S>; 1],
    ) {
        // An input that the kernel lacks never varies, so those arms need no code.
        if const { (!A || I > 1) && (!B || I > 2) } {
            let simd = self.0[0].simd;
            let [a, b] = const { [(HELD + 1) % I, (HELD + 2) % I] };
            let of_a = if const { I > 1 } {
                groups.get::<N, A>(link.others[0])
            } else {
                &[]
            };
            let of_b = if const { I > 2 } {
                groups.get::<N, B>(link.others[1])
            } else {
                &[]
            };
            each_block!(block < N, {
                let mut inputs = [self.0[block]; I];
                if const { I > 1 } {
                    inputs[a] = F::load_array_ref(simd, &of_a[if A { block } else { 0 }].0);
                }
                if const { I > 2 } {
                    inputs[b] = F::load_array_ref(simd, &of_b[if B { block } else { 0 }].0);
                }
                [self.0[block]] = function(inputs);
            });
        }
    }
}
