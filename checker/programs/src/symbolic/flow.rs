//! What the shape of a program says: its cut points, its live variables, and the effects of calls.

use std::collections::BTreeSet;

use vouch_programs::{Component, LocationId, Node, ProcedureId, Program, Statement, VariableId};

/// What a call of a procedure may change.
#[derive(Clone, Default, PartialEq)]
pub struct Effects {
    pub globals: BTreeSet<VariableId>,
    pub memory: bool,
}

pub struct Flow {
    /// By location. Only an edge to a loop head leads to a lower rank.
    pub ranks: Vec<u32>,
    /// The entries, loop heads and exits that matter, by rank.
    pub points: Vec<LocationId>,
    pub is_head: Vec<bool>,
    /// By location, whether it leads to a target, a call or a return.
    pub matters: Vec<bool>,
    /// By location, sorted.
    pub live: Vec<Vec<VariableId>>,
    /// By variable, whether it is live at some loop head. Invariants may speak of it after that.
    pub is_kept: Vec<bool>,
    /// By procedure.
    pub effects: Vec<Effects>,
    pub uses_heap: bool,
    pub stores_pointers: bool,
}

impl Flow {
    pub fn of(program: &Program) -> Flow {
        Flow::new(program, false)
    }

    /// As if every location mattered.
    pub fn of_all_steps(program: &Program) -> Flow {
        Flow::new(program, true)
    }

    fn new(program: &Program, all_matter: bool) -> Flow {
        let count = program.locations.len();
        let mut flow = Flow {
            ranks: vec![u32::MAX; count],
            points: Vec::new(),
            is_head: vec![false; count],
            matters: vec![all_matter; count],
            live: vec![Vec::new(); count],
            is_kept: vec![false; program.variables.len()],
            effects: effects(program),
            uses_heap: program.uses_heap(),
            stores_pointers: program.stores_pointers(),
        };
        let order = flow.rank(program);
        let mut sources: Vec<Vec<LocationId>> = vec![Vec::new(); count];
        for &from in &order {
            for edge in &program.location(from).edges {
                sources[edge.to.index()].push(from);
            }
        }
        flow.find_what_matters(program, &order, &sources);
        flow.find_live_variables(program, &order, &sources);
        for &at in &order {
            let procedure = program.procedure(program.location(at).procedure);
            let is_point =
                flow.is_head[at.index()] || [procedure.entry, procedure.exit].contains(&at);
            if is_point && flow.matters[at.index()] {
                flow.points.push(at);
            }
            if flow.is_head[at.index()] {
                (flow.live[at.index()].iter()).for_each(|live| flow.is_kept[live.index()] = true);
            }
        }
        flow
    }

    /// Returns the locations in order, those of the start procedure first.
    fn rank(&mut self, program: &Program) -> Vec<LocationId> {
        let others = (0..program.procedures.len() as u32).map(ProcedureId);
        let mut order = Vec::new();
        for procedure in [program.start]
            .into_iter()
            .chain(others.filter(|&id| id != program.start))
        {
            let mut pending = program.components(procedure);
            pending.reverse();
            pending.insert(0, Component::Location(program.procedure(procedure).exit));
            while let Some(component) = pending.pop() {
                let at = match component {
                    Component::Location(at) => at,
                    Component::Loop { head, body } => {
                        pending.extend(body.into_iter().rev());
                        self.is_head[head.index()] = true;
                        head
                    }
                };
                if self.ranks[at.index()] == u32::MAX {
                    self.ranks[at.index()] = order.len() as u32;
                    order.push(at);
                }
            }
        }
        order
    }

    fn find_what_matters(
        &mut self,
        program: &Program,
        order: &[LocationId],
        sources: &[Vec<LocationId>],
    ) {
        let ends = |&at: &LocationId| {
            program.location(at).target.is_some()
                || returns(program, at)
                || callee(program, at).is_some()
        };
        let mut pending: Vec<LocationId> = order.iter().copied().filter(ends).collect();
        pending.extend(program.procedures.iter().map(|procedure| procedure.entry));
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut self.matters[at.index()], true) {
                pending.extend(&sources[at.index()]);
            }
        }
    }

    fn find_live_variables(
        &mut self,
        program: &Program,
        order: &[LocationId],
        sources: &[Vec<LocationId>],
    ) {
        let uses = self.uses(program, order);
        for (mut pending, variable) in uses.into_iter().zip((0..).map(VariableId)) {
            // Of several edges none assigns, so the first speaks for all.
            let keeps = |from: &&LocationId| {
                program.location(**from).edges[0].statement.assigned() != Some(variable)
            };
            while let Some(at) = pending.pop() {
                if self.live[at.index()].last() != Some(&variable) {
                    self.live[at.index()].push(variable);
                    pending.extend(sources[at.index()].iter().filter(keeps));
                }
            }
        }
    }

    /// By variable, the locations that read it.
    fn uses(&self, program: &Program, order: &[LocationId]) -> Vec<Vec<LocationId>> {
        let mut uses = vec![Vec::new(); program.variables.len()];
        // Calls and returns use every global that a called procedure mentions.
        let (mut shared, mut boundaries) = (BTreeSet::new(), Vec::new());
        for &at in order {
            let location = program.location(at);
            let statements = || location.edges.iter().map(|edge| &edge.statement);
            let cone = program.terms.cone(statements().flat_map(Statement::terms));
            let read = cone
                .iter()
                .filter_map(|&term| match *program.terms.node(term) {
                    Node::Variable(variable, _) => Some(variable),
                    _ => None,
                });
            if location.procedure != program.start {
                let mentioned = read
                    .clone()
                    .chain(statements().filter_map(Statement::assigned));
                shared.extend(mentioned.filter(|&id| program.variable(id).procedure.is_none()));
            }
            if self.matters[at.index()] {
                let result = program.procedure(location.procedure).result;
                let result = result.filter(|_| returns(program, at));
                read.chain(result)
                    .for_each(|variable| uses[variable.index()].push(at));
            }
            if returns(program, at) || callee(program, at).is_some() {
                boundaries.push(at);
            }
        }
        for global in shared {
            uses[global.index()].extend(&boundaries);
        }
        uses
    }

    /// Whether anything may read the value that a variable has at a location.
    pub fn tracks(&self, at: LocationId, variable: VariableId) -> bool {
        self.is_kept[variable.index()] || self.live[at.index()].binary_search(&variable).is_ok()
    }
}

/// The procedure that is called from a location.
pub fn callee(program: &Program, at: LocationId) -> Option<ProcedureId> {
    match program.location(at).edges.first()?.statement {
        Statement::Call { procedure, .. } => Some(procedure),
        _ => None,
    }
}

pub fn returns(program: &Program, at: LocationId) -> bool {
    let procedure = program.location(at).procedure;
    procedure != program.start && program.procedure(procedure).exit == at
}

fn effects(program: &Program) -> Vec<Effects> {
    use Statement::*;
    let mut effects = vec![Effects::default(); program.procedures.len()];
    let mut calls = BTreeSet::new();
    for location in &program.locations {
        let own = &mut effects[location.procedure.index()];
        for statement in location.edges.iter().map(|edge| &edge.statement) {
            let assigned = statement.assigned();
            (own.globals).extend(assigned.filter(|&id| program.variable(id).procedure.is_none()));
            match statement {
                Allocate { .. } | Release(_) | Store { .. } | Fill { .. } | Copy { .. } => {
                    own.memory = true
                }
                Call { procedure, .. } => drop(calls.insert((location.procedure, *procedure))),
                Skip | Assume(_) | Assign(..) | Havoc(..) | External { .. } => {}
            }
        }
    }
    loop {
        let before = effects.clone();
        for (caller, callee) in &calls {
            let Effects { globals, memory } = effects[callee.index()].clone();
            effects[caller.index()].globals.extend(globals);
            effects[caller.index()].memory |= memory;
        }
        if effects == before {
            return effects;
        }
    }
}
