//! The checker's state, and its walk over a file.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::uniformity;
use super::unused::{self, Needs};
use crate::lang::ast::{self, Item};
use crate::lang::tree::{Function, FunctionId, Program, Storage, Variable, VariableId};
use crate::lang::{Global, Library, Problem, ShaderKind, Signature, Sources, Span, Type};

#[derive(Default)]
pub(super) struct Scope {
    pub variables: FxHashMap<Rc<str>, VariableId>,
    pub functions: FxHashMap<Rc<str>, Vec<FunctionId>>,
}

/// The function or shader being checked.
#[derive(Default)]
pub(super) struct Body {
    pub name: Option<Rc<str>>,
    /// The depth of its parameters.
    pub depth: usize,
    /// `None` in a shader.
    pub result: Option<VariableId>,
    pub loops: usize,
    /// Every assignment so far.
    pub writes: Vec<(VariableId, Span)>,
    /// Its `extern` variables that only its callers can see. They become hidden parameters.
    pub borrowed: Vec<VariableId>,
    pub directional: bool,
    pub in_builtin: bool,
    pub needs: Needs,
}

/// What calls need to know of a function that has been checked.
pub(super) struct Defined {
    pub signature: Signature,
    pub span: Span,
    pub directional: bool,
    pub needs: Needs,
}

pub(super) struct Checker<'a> {
    pub library: &'a dyn Library,
    pub sources: &'a mut Sources,
    pub problems: &'a mut Vec<Problem>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// One for each of `functions`.
    pub defined: Vec<Defined>,
    /// The file's own scope comes first. Globals are in none, so anything hides them.
    pub scopes: Vec<Scope>,
    pub body: Body,
    /// The names of the functions that enclose or led to `body`.
    pub unfinished: Vec<Rc<str>>,
    /// Functions of the file that have not been reached, by name, in order.
    pub later: FxHashMap<Rc<str>, Vec<Rc<ast::Function>>>,
    /// Built-ins in the language that have been checked, by their signatures.
    pub checked_builtins: FxHashMap<&'static Signature, FunctionId>,
    /// Variables that hold `Ng`.
    pub facet_normals: FxHashSet<VariableId>,
    pub corrects_facets: bool,
}

/// Checks everything, and gives the first shader, with no sources yet.
pub fn check(
    items: &[Item],
    library: &dyn Library,
    sources: &mut Sources,
    problems: &mut Vec<Problem>,
) -> Option<Program> {
    let global = |global: &Global| Variable {
        name: global.name().into(),
        ty: Type::of(global.base()),
        storage: if global.is_varying() {
            Storage::Varying
        } else {
            Storage::Inferred
        },
        span: Span::default(),
        depth: 0,
    };
    let mut checker = Checker {
        library,
        sources,
        problems,
        variables: Global::ALL.iter().map(global).collect(),
        functions: Vec::new(),
        defined: Vec::new(),
        scopes: vec![Scope::default()],
        body: Body::default(),
        unfinished: Vec::new(),
        later: FxHashMap::default(),
        checked_builtins: FxHashMap::default(),
        facet_normals: [Global::Ng.into()].into_iter().collect(),
        corrects_facets: false,
    };
    for item in items {
        if let Item::Function(function) = item
            && function.body.is_some()
        {
            checker
                .later
                .entry(function.name.text.clone())
                .or_default()
                .push(function.clone());
        }
    }
    let (mut preamble, mut shaders) = (Vec::new(), Vec::new());
    for item in items {
        match item {
            Item::Variables(declarations) => checker.declarations(declarations, &mut preamble),
            Item::Shader(kind, shader) => shaders.push(checker.shader(*kind, shader)),
            Item::Function(function) => checker.file_function(function),
        }
    }
    let Checker {
        variables,
        functions,
        corrects_facets,
        body,
        defined,
        ..
    } = checker;
    if !shaders.is_empty() {
        unused::excuse(&body.needs, &defined, problems);
    }
    uniformity::check(&variables, &functions, &preamble, &shaders, problems);
    let chosen = shaders
        .iter()
        .position(|shader| shader.kind == ShaderKind::Displacement)
        .unwrap_or(0);
    for (_, other) in shaders
        .iter()
        .enumerate()
        .filter(|(index, _)| *index != chosen)
    {
        problems.push(Problem::warning(
            other.span,
            format!(
                "a file runs one shader, and this file's is `{}`",
                shaders[chosen].name
            ),
        ));
    }
    let shader = shaders.into_iter().nth(chosen)?;
    Some(Program {
        sources: Sources::default(),
        variables,
        functions,
        preamble,
        shader,
        corrects_facets,
    })
}

impl Checker<'_> {
    pub fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// Suggestions take time in proportion to the program, so a flood of errors goes without.
    pub fn worth_suggesting(&self) -> bool {
        self.problems.len() < 50
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }

    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let checked = check(self);
        self.scopes.pop();
        checked
    }

    pub fn innermost(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// A variable that no name leads to yet.
    pub fn new_variable(
        &mut self,
        name: &ast::Name,
        ty: Type,
        storage: Storage,
        depth: usize,
    ) -> VariableId {
        self.variables.push(Variable {
            name: name.text.to_string(),
            ty,
            storage,
            span: name.span,
            depth,
        });
        VariableId(self.variables.len() as u32 - 1)
    }

    pub fn find_variable(&self, name: &str) -> Option<VariableId> {
        let declared = self
            .scopes
            .iter()
            .rev()
            .find_map(|scope| scope.variables.get(name).copied());
        declared.or_else(|| {
            Global::ALL
                .iter()
                .find(|global| global.name() == name)
                .map(|&global| global.into())
        })
    }

    /// The variables of `depth` or less that were assigned since there were `count` assignments.
    pub fn written_since(&self, count: usize, depth: usize) -> Vec<VariableId> {
        let mut written: Vec<_> = self.body.writes[count..]
            .iter()
            .map(|write| write.0)
            .collect();
        written.retain(|&id| self.variable(id).depth <= depth);
        written.sort_unstable();
        written.dedup();
        written
    }
}
