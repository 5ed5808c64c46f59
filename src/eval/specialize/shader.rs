//! Whole shaders: their globals, parameters and results.

use super::branch::Destination;
use super::memory::Memory;
use super::reference::Reference;
use super::walker::{Frame, Walker};
use crate::batch::Field;
use crate::builtins::{Argument, Messages};
use crate::eval::{Conditions, Instance, Look, Setting};
use crate::graph::{Bounds, Graph, Purpose, Value, Values};
use crate::lang::tree::Storage;
use crate::lang::{Base, Global};
use crate::simd::arithmetic::{SETTLE, SUB};

/// An `output` parameter, or one element of it: a float or a triple.
#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    pub base: Base,
}

/// What is left to do at each vertex.
pub struct Residue {
    pub graph: Graph,
    pub results: Vec<Value>,
    /// `P` and `N` as the displacement shader left them.
    pub unsettled: Values,
    pub outputs: Vec<Output>,
}

/// The results are those of [`SETTLE`], then the components of the outputs.
pub fn displace(shader: &Instance, conditions: &Conditions) -> Residue {
    let mut walker = Walker::new(shader, conditions);
    walker.run_shader();
    let unsettled = [walker.global(Global::P), walker.global(Global::N)]
        .concat()
        .into();
    let mut results = walker.settle().to_vec();
    let (outputs, components) = walker.outputs();
    results.extend(components.into_iter().map(|cell| walker.memory.get(cell)));
    Residue {
        graph: walker.graph,
        results,
        unsettled,
        outputs,
    }
}

/// The results are `Ci`. If the displacement is `stored`, the fields hold its `P` and `N`, and the attribute registers
/// after those of `conditions` hold its outputs; otherwise it runs again.
pub fn shade(
    displacement: &Instance,
    look: &Look,
    conditions: &Conditions,
    stored: bool,
) -> Residue {
    let mut walker = Walker::new(displacement, conditions);
    let at_rest = walker.surface_at_rest();
    walker.graph.muted = true;
    walker.run_shader();
    walker.graph.muted = false;
    let mut surface = walker.settle();
    if stored {
        surface = at_rest;
        for (number, cell) in walker.outputs().1.into_iter().enumerate() {
            let value = walker.graph.input(Field::attribute_register(
                conditions.attribute_components + number,
            ));
            if walker.memory.get(cell).uniform().is_none() {
                walker.memory.set(cell, value);
            }
        }
        // Its other parameters may hold values that were computed from the surface at rest.
        walker.graph.take_steps();
        walker.publish_parameters();
        let inputs = &walker.graph.inputs;
        let is_known = |value: &Value| {
            value
                .node()
                .is_none_or(|node| inputs.iter().any(|input| input.0 == node))
        };
        walker
            .messages
            .retain(|_, message| message.values.iter().all(is_known));
    }
    let (position, normal) = (&surface[..3], &surface[3..6]);
    walker
        .graph
        .assume_unit_length([normal[0], normal[1], normal[2]]);
    walker.shadowed = surface[..6].into();
    let globals = globals(
        &mut walker.graph,
        &look.surface,
        conditions,
        position,
        [normal, normal],
    );
    walker.enter(&look.surface, 1, &globals);
    walker.frame.lights = (2..).zip(&look.lights).collect();
    walker.run_shader();
    walker.warn_of_lost_results(position);
    Residue {
        results: walker.global(Global::Ci).to_vec(),
        graph: walker.graph,
        unsettled: Values::new(),
        outputs: Vec::new(),
    }
}

fn given(graph: &mut Graph, setting: &Setting) -> Values {
    match setting {
        Setting::Numbers(numbers) => numbers.iter().copied().map(Value::from).collect(),
        Setting::Texts(texts) => texts
            .iter()
            .map(|text| graph.strings.intern(text))
            .collect(),
        Setting::Attribute(numbers) => numbers
            .iter()
            .map(|&number| graph.input(Field::attribute_register(number)))
            .collect(),
    }
}

/// The components of all the globals, in order.
fn globals(
    graph: &mut Graph,
    shader: &Instance,
    conditions: &Conditions,
    p: &[Value],
    [n, ng]: [&[Value]; 2],
) -> Values {
    let eye = shader
        .surroundings
        .viewpoint
        .eye()
        .to_array()
        .map(Value::from);
    let [st, uv, steps] = [Field::St, Field::Uv, Field::Steps].map(|field| graph.field::<2>(field));
    let unit = uv
        .iter()
        .chain(&steps)
        .chain(st.iter().filter(|_| conditions.st_in_unit_square));
    unit.for_each(|&value| graph.assume(value, Bounds::UNIT));
    let of_global = |&global: &Global| {
        let all = |value: Value| Values::from_elem(value, global.base().width());
        match global {
            Global::P | Global::Ps => p.into(),
            Global::N | Global::Ns => n.into(),
            Global::Ng => ng.into(),
            Global::DPdu => graph.field::<3>(Field::DPdu)[..].into(),
            Global::DPdv => graph.field::<3>(Field::DPdv)[..].into(),
            Global::S => all(st[0]),
            Global::T => all(st[1]),
            Global::U => all(uv[0]),
            Global::V => all(uv[1]),
            Global::Du => all(steps[0]),
            Global::Dv => all(steps[1]),
            Global::E => eye[..].into(),
            Global::I => graph.each(&SUB, &[p, &eye]),
            Global::Time => all(shader.surroundings.time.into()),
            Global::Dtime => all(shader.surroundings.frame_time.into()),
            Global::Ncomps => all(3.0.into()),
            Global::Cs => given(graph, &conditions.color),
            Global::Os | Global::Oi | Global::Ol | Global::Alpha => all(Value::ONE),
            Global::DPdtime | Global::Ci | Global::L | Global::Cl => all(Value::ZERO),
        }
    };
    Global::ALL.iter().flat_map(of_global).collect()
}

impl<'a> Frame<'a> {
    fn new(instance: &'a Instance, number: usize, globals_start: usize) -> Self {
        let shifted = |global: &Global| {
            globals_start + global.components().start..globals_start + global.components().end
        };
        let mut variables: Vec<_> = Global::ALL.iter().map(shifted).map(Reference::to).collect();
        variables.resize(instance.program.variables.len(), Reference::to(0..0));
        Self {
            instance,
            shaders: vec![&instance.program.shader],
            number,
            variables,
            lights: Vec::new(),
            in_builtin: false,
        }
    }
}

impl<'a> Walker<'a> {
    fn new(shader: &'a Instance, conditions: &'a Conditions) -> Self {
        let (mut graph, mut memory) = (Graph::new(conditions.flat_faces), Memory::default());
        let [p, n, ng] = [Field::P, Field::N, Field::Ng].map(|field| graph.field::<3>(field));
        graph.assume_unit_length(n);
        graph.assume_unit_length(ng);
        // `calculatenormal` makes the correction for facets, so a shader that makes it too must find none to make.
        let ng = if shader.program.corrects_facets {
            n
        } else {
            ng
        };
        memory.allocate(&globals(&mut graph, shader, conditions, &p, [&n, &ng]));
        Self {
            graph,
            memory,
            conditions,
            frame: Frame::new(shader, 0, 0),
            messages: Messages::default(),
            shadowed: Values::new(),
            within: Vec::new(),
            targets: Vec::new(),
            exits: Vec::new(),
            leaving: None,
            assigned: Vec::new(),
            wants_uniform: false,
            round: Value::ZERO,
            calls: 0,
            depth: 0,
            work: 0,
        }
    }

    /// Goes into another shader, and gives the frame to come back to.
    pub fn enter(&mut self, instance: &'a Instance, number: usize, globals: &[Value]) -> Frame<'a> {
        self.work += instance.program.variables.len() / 8;
        let start = self.memory.allocate(globals).start;
        let mut frame = Frame::new(instance, number, start);
        frame.shaders.extend(&self.frame.shaders);
        std::mem::replace(&mut self.frame, frame)
    }

    pub fn run_shader(&mut self) {
        let (program, settings) = (self.program(), &self.frame.instance.settings);
        self.statements(&program.preamble);
        for (parameter, setting) in program.shader.parameters.iter().zip(settings) {
            let given = setting
                .as_ref()
                .map(|setting| given(&mut self.graph, setting));
            self.wants_uniform =
                program.variable(parameter.declaration.variable).storage != Storage::Varying;
            self.declare(&parameter.declaration, given);
            self.wants_uniform = false;
        }
        self.catching(Destination::Return, |walker| {
            walker.block(&program.shader.body)
        });
        self.at(program.shader.span);
        self.publish_parameters();
    }

    /// Lets other shaders ask for this one's parameters.
    pub fn publish_parameters(&mut self) {
        let (program, kind) = (self.program(), self.program().shader.kind);
        self.messages.retain(|key, _| key.0 != kind);
        for id in program
            .shader
            .parameters
            .iter()
            .map(|parameter| parameter.declaration.variable)
        {
            let (variable, values) = (program.variable(id), self.memory.read(self.place(id)));
            self.work += 1 + values.len() / 8;
            self.messages.insert(
                (kind, variable.name.clone()),
                Argument {
                    ty: variable.ty,
                    values,
                },
            );
        }
    }

    fn surface_at_rest(&mut self) -> Values {
        [Field::P, Field::N]
            .into_iter()
            .flat_map(|field| self.graph.field::<3>(field))
            .collect()
    }

    fn settle(&mut self) -> Values {
        let inputs = [
            self.global(Global::P),
            self.global(Global::N),
            self.surface_at_rest(),
        ]
        .concat();
        self.graph.ops(&SETTLE, &inputs)
    }

    /// The outputs that are numbers, and the cells of their components.
    fn outputs(&self) -> (Vec<Output>, Vec<usize>) {
        let (mut outputs, mut cells) = (Vec::new(), Vec::new());
        for parameter in self
            .program()
            .shader
            .parameters
            .iter()
            .filter(|parameter| parameter.output)
        {
            let id = parameter.declaration.variable;
            let (variable, place) = (self.program().variable(id), self.place(id));
            let base = match variable.ty.base {
                Base::String => continue,
                Base::Matrix => Base::Float,
                base => base,
            };
            let is_list = variable.ty.array || base != variable.ty.base;
            outputs.extend((0..place.len() / base.width()).map(|number| Output {
                name: if is_list {
                    format!("{}_{number}", variable.name)
                } else {
                    variable.name.clone()
                },
                base,
            }));
            cells.extend(place);
        }
        (outputs, cells)
    }

    fn warn_of_lost_results(&mut self, position: &[Value]) {
        if *self.global(Global::P) != *position {
            let message = "a surface shader that moves `P` changes the shading, but not the shape";
            self.graph.remark(Purpose::Warning, message.into());
        }
        let translucent = self
            .global(Global::Oi)
            .into_iter()
            .fold(Value::ZERO, |any, opacity| {
                let here = self.graph.less(opacity, 0.999);
                self.graph.or(any, here)
            });
        self.reporter()
            .report(Purpose::Warning, translucent, &[], |_| {
                "this shader sets `Oi` below 1, but surfaces are opaque: nothing shows through"
                    .into()
            });
    }
}
