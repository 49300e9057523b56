//! What code may read and write, judged from the tree alone.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cbmc_contracts::WRAPPER;
use crate::tree::{
    Call, Declaration, Expression, Id, Initialiser, Key, Kind, Statement, StatementKind, Tree,
    Variable,
};
use crate::types::Type;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Spot {
    Local(Id),
    Global(Key),
    /// What a pointer leads to.
    Anywhere,
}

#[derive(Clone, Default, PartialEq)]
pub struct Footprint {
    pub reads: BTreeSet<Spot>,
    pub writes: BTreeSet<Spot>,
    /// Whether it may end the run without a failure.
    pub exits: bool,
    pub allocates: bool,
    /// Whether it has a call or a statement, whose steps are not mixed with those beside it.
    pub calls: bool,
    /// Whether its code cannot be made twice.
    pub has_label: bool,
}

pub struct Effects<'t> {
    tree: &'t Tree,
    /// The variables that a pointer may lead to.
    escaped: FxHashSet<Spot>,
    statics: FxHashSet<Id>,
    /// The pointers that only ever hold a block that their own call has allocated.
    fresh: FxHashSet<Id>,
    pointed_to: BTreeSet<Key>,
    functions: FxHashMap<Key, Footprint>,
}

/// A part of a function.
#[derive(Clone, Copy)]
pub enum Node<'t> {
    Statement(&'t Statement),
    Expression(&'t Expression),
    Variable(&'t Variable),
}

impl<'t> Node<'t> {
    /// Visits it and all within it.
    pub fn walk(self, visit: &mut impl FnMut(Node<'t>)) {
        visit(self);
        let (expressions, statements) = match self {
            Node::Variable(variable) => (variable.expressions(), Vec::new()),
            Node::Expression(Expression {
                kind: Kind::Block(block),
                ..
            }) => (Vec::new(), vec![&**block]),
            Node::Expression(Expression {
                kind: Kind::Literal(literal),
                ..
            }) => return Node::Variable(literal).walk(visit),
            Node::Expression(expression) => (expression.operands(), Vec::new()),
            Node::Statement(Statement {
                kind: StatementKind::Declarations(all),
                ..
            }) => {
                for declaration in all {
                    match declaration {
                        Declaration::Automatic(it) | Declaration::Static(it) => {
                            Node::Variable(it).walk(visit)
                        }
                        Declaration::Lengths(lengths) => lengths
                            .iter()
                            .for_each(|it| Node::Expression(&it.1).walk(visit)),
                        Declaration::Name(..) | Declaration::Unmodelled(_) => {}
                    }
                }
                return;
            }
            Node::Statement(statement) => statement.parts(),
        };
        (expressions.into_iter()).for_each(|it| Node::Expression(it).walk(visit));
        (statements.into_iter()).for_each(|it| Node::Statement(it).walk(visit));
    }
}

impl Footprint {
    pub fn add(&mut self, other: &Footprint) {
        self.reads.extend(other.reads.iter().cloned());
        self.writes.extend(other.writes.iter().cloned());
        self.exits |= other.exits;
        self.allocates |= other.allocates;
        self.calls |= other.calls;
        self.has_label |= other.has_label;
    }
}

/// The variable that an lvalue is a part of, or else the pointer that leads to it.
fn root(place: &Expression) -> &Expression {
    match &place.kind {
        Kind::Member(inner, ..) | Kind::Dereference(inner, _) if inner.is_lvalue() => root(inner),
        Kind::Index(both, _) if both[0].is_lvalue() => root(&both[0]),
        Kind::Index(both, _) => &both[0],
        Kind::Dereference(pointer, _) => pointer,
        _ => place,
    }
}

impl<'t> Effects<'t> {
    pub fn of(tree: &'t Tree) -> Effects<'t> {
        let mut effects = Effects {
            tree,
            escaped: FxHashSet::default(),
            statics: FxHashSet::default(),
            fresh: FxHashSet::default(),
            pointed_to: BTreeSet::new(),
            functions: FxHashMap::default(),
        };
        let bodies = Vec::from_iter(
            tree.functions
                .iter()
                .filter_map(|(key, it)| Some((key, it.body.as_ref()?))),
        );
        let (mut spoiled, mut callers) =
            (FxHashSet::default(), FxHashMap::<_, Vec<usize>>::default());
        for global in tree.globals.values() {
            Node::Variable(&global.variable).walk(&mut |node| effects.survey(node, &mut spoiled));
        }
        for (index, (_, body)) in bodies.iter().enumerate() {
            spoiled.extend(body.parameters.iter().map(|it| it.id));
            Node::Statement(&body.block).walk(&mut |node| {
                effects.survey(node, &mut spoiled);
                if let Node::Expression(Expression {
                    kind: Kind::Call(call),
                    ..
                }) = node
                {
                    callers.entry(call.function()).or_default().push(index);
                }
            });
        }
        let is_fresh = |id: &Id| {
            !spoiled.contains(id)
                && !effects.statics.contains(id)
                && !effects.escaped.contains(&Spot::Local(*id))
        };
        effects.fresh = effects.fresh.iter().copied().filter(is_fresh).collect();
        let mut pending = BTreeSet::from_iter(0..bodies.len());
        while let Some(index) = pending.pop_last() {
            let (key, body) = bodies[index];
            let mut footprint = effects.of_node(Node::Statement(&body.block));
            for spots in [&mut footprint.reads, &mut footprint.writes] {
                spots.retain(|it| !matches!(it, Spot::Local(id) if !effects.statics.contains(id)));
            }
            footprint.has_label = false;
            if effects.functions.insert(key.clone(), footprint.clone()) != Some(footprint) {
                let ways = [Some(key)]
                    .into_iter()
                    .chain(effects.pointed_to.contains(key).then_some(None));
                pending.extend(ways.filter_map(|way| callers.get(&way)).flatten());
            }
        }
        effects
    }

    fn survey(&mut self, node: Node, spoiled: &mut FxHashSet<Id>) {
        let (id, value) = match node {
            Node::Statement(Statement {
                kind: StatementKind::Declarations(all),
                ..
            }) => {
                return self.statics.extend(all.iter().filter_map(|it| match it {
                    Declaration::Static(variable) => Some(variable.id),
                    _ => None,
                }));
            }
            Node::Variable(Variable {
                id,
                initialiser: Some(Initialiser::Value(value)),
                ..
            }) => (id, value),
            Node::Expression(expression) => match &expression.kind {
                Kind::Read(place) if !matches!(place.ty, Type::Array(_) | Type::Function(_)) => {
                    return;
                }
                Kind::Read(place) | Kind::Address(place) => {
                    match &root(place).kind {
                        Kind::Local(id, _) => self.escaped.insert(Spot::Local(*id)),
                        Kind::Global(key, _) => self.escaped.insert(Spot::Global(key.clone())),
                        Kind::Function(key) => self.pointed_to.insert(key.clone()),
                        _ => false,
                    };
                    return;
                }
                Kind::Assign(None, both) => match &both[0].kind {
                    Kind::Local(id, _) => (id, &both[1]),
                    _ => return,
                },
                _ => return,
            },
            _ => return,
        };
        match &value.unconverted().kind {
            Kind::Call(call)
                if matches!(self.intrinsic(call), Some("malloc" | "calloc" | "alloca")) =>
            {
                self.fresh.insert(*id)
            }
            Kind::Integer(0) => false,
            _ => spoiled.insert(*id),
        };
    }

    /// The name of the function, if nothing defines it.
    fn intrinsic(&self, call: &Call) -> Option<&'t str> {
        let function = self
            .tree
            .functions
            .get(call.function()?)
            .filter(|it| it.body.is_none())?;
        Some(
            function
                .name
                .strip_prefix("__builtin_")
                .unwrap_or(&function.name),
        )
    }

    /// `None` if no other part of an expression can see it.
    pub fn spot(&self, place: &Expression) -> Option<Spot> {
        let root = root(place);
        match &root.kind {
            Kind::Local(id, _) => Some(Spot::Local(*id)),
            Kind::Global(key, _) => Some(Spot::Global(key.clone())),
            Kind::String(_) | Kind::Function(_) | Kind::Literal(_) | Kind::Member(..) => None,
            _ => Some(Spot::Anywhere),
        }
    }

    fn is_in_fresh_block(&self, place: &Expression) -> bool {
        let pointer = Some(root(place)).filter(|it| !it.is_lvalue());
        matches!(pointer.and_then(Expression::source), Some(Expression { kind: Kind::Local(id, _), ty, .. })
            if ty.is_pointer() && self.fresh.contains(id))
    }

    pub fn overlap(&self, a: &Spot, b: &Spot) -> bool {
        a == b
            || *a == Spot::Anywhere && self.escaped.contains(b)
            || *b == Spot::Anywhere && self.escaped.contains(a)
    }

    /// Whether it can matter which of the two comes first.
    pub fn conflict(&self, a: &Footprint, b: &Footprint) -> bool {
        let disturbs = |a: &Footprint, b: &Footprint| {
            let touched = || b.reads.iter().chain(&b.writes);
            let may_fail = b.calls || touched().any(|it| *it == Spot::Anywhere);
            a.exits && may_fail
                || a.writes
                    .iter()
                    .any(|written| touched().any(|it| self.overlap(written, it)))
        };
        disturbs(a, b) || disturbs(b, a)
    }

    pub fn of_function(&self, key: &str) -> Option<&Footprint> {
        self.functions.get(key)
    }

    /// Of a function's body or a loop. What it does to its own new blocks is left out.
    pub fn of_node(&self, node: Node) -> Footprint {
        self.gather(node, true)
    }

    /// Of an operand, whose neighbours may see the same blocks.
    pub fn of_operand(&self, expression: &Expression) -> Footprint {
        self.gather(Node::Expression(expression), false)
    }

    fn gather(&self, node: Node, hides_fresh: bool) -> Footprint {
        let mut all = Footprint::default();
        node.walk(&mut |node| match node {
            Node::Expression(expression) => match &expression.kind {
                Kind::Read(place) | Kind::Step(.., place)
                    if hides_fresh && self.is_in_fresh_block(place) => {}
                Kind::Assign(_, both) if hides_fresh && self.is_in_fresh_block(&both[0]) => {}
                _ => self.add_own(expression, &mut all),
            },
            Node::Statement(statement) => {
                all.calls = true;
                all.has_label |= matches!(statement.kind, StatementKind::Label(..));
            }
            Node::Variable(_) => {}
        });
        all
    }

    /// What the expression itself does, once its operands have their values.
    pub fn add_own(&self, expression: &Expression, into: &mut Footprint) {
        match &expression.kind {
            Kind::Read(place) if !matches!(place.ty, Type::Array(_)) => {
                into.reads.extend(self.spot(place))
            }
            Kind::Assign(_, both) => into.writes.extend(self.spot(&both[0])),
            Kind::Step(.., place) => into.writes.extend(self.spot(place)),
            Kind::NextArgument(_) => {
                into.calls = true;
                into.writes.insert(Spot::Anywhere);
            }
            Kind::Call(call) => {
                into.calls = true;
                let all = self.pointed_to.iter().filter(|_| call.function().is_none());
                all.chain(call.function())
                    .for_each(|key| self.add_call(key, into));
            }
            _ => {}
        }
    }

    fn add_call(&self, key: &Key, into: &mut Footprint) {
        let Some(function) = self.tree.functions.get(key).filter(|it| it.body.is_none()) else {
            return self
                .functions
                .get(key)
                .into_iter()
                .for_each(|it| into.add(it));
        };
        let name = function
            .name
            .strip_prefix("__builtin_")
            .unwrap_or(&function.name);
        into.allocates |= matches!(name, "malloc" | "calloc" | "realloc" | "aligned_alloc");
        into.exits |= matches!(name, "exit" | "_exit" | "_Exit" | "quick_exit");
        if self.has_contract(key, name) {
            let spots = self
                .tree
                .globals
                .keys()
                .cloned()
                .map(Spot::Global)
                .chain([Spot::Anywhere]);
            into.reads.extend(spots.clone());
            into.writes.extend(spots);
        }
        let writers = [
            "memcpy", "memmove", "memset", "free", "realloc", "va_start", "va_copy",
        ];
        if writers.contains(&name)
            || name.ends_with("_overflow")
            || name.starts_with("__CPROVER_havoc")
        {
            into.writes.insert(Spot::Anywhere);
        }
    }

    /// Whether one may stand in for a function that has no definition.
    fn has_contract(&self, key: &Key, name: &str) -> bool {
        let (units, mut functions) = (&self.tree.units, self.tree.functions.values());
        let mut prototypes = units.iter().flat_map(|it| &it.prototypes);
        units.iter().any(|it| it.text.annotations.is_some())
            && (prototypes.any(|it| it.function == *key)
                || functions.any(|it| it.name.strip_prefix(WRAPPER) == Some(name)))
    }
}
