//! One execution of a cut outline, and the binders in it.

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_acsl::cut::{Cut, OUTSIDE_RANGES, Phase, Place};
use vouch_programs::{LocationId, Operator, Origin, Program, Sort, Statement, Target, TermId};

use super::export::Names;
use super::matching::Patterns;
use crate::search::Search;
use crate::symbolic::{Algebra, Calls, Prover, State};

/// A cut outline, as the machine executes it.
pub struct Prepared {
    pub cut: Cut,
    /// Where that assigns a term with binders, this has a havoc.
    program: Program,
    /// Those locations, each with its term.
    sites: FxHashMap<LocationId, TermId>,
    places: FxHashMap<LocationId, Place>,
    watched: FxHashSet<LocationId>,
    /// Whether it only serves to see where the loops write.
    is_trial: bool,
}

impl Prepared {
    /// The execution also notes its state where it is `watched`.
    pub fn new(cut: Cut, watched: impl IntoIterator<Item = LocationId>) -> Prepared {
        let (mut program, mut sites) = (cut.program.clone(), FxHashMap::default());
        let mut watched = FxHashSet::from_iter(watched);
        for (at, location) in (0..).map(LocationId).zip(&mut program.locations) {
            for edge in &mut location.edges {
                if let Statement::Assign(variable, term) = edge.statement
                    && program.terms.sort(term) == Sort::Bool
                    && !program.terms.binders([term]).is_empty()
                {
                    edge.statement = Statement::Havoc(variable, Origin::PassedOver);
                    sites.insert(at, term);
                } else if let Statement::Havoc(_, Origin::Input(_) | Origin::Uninitialised) =
                    edge.statement
                {
                    watched.insert(edge.to);
                }
            }
        }
        let heads = cut
            .loops
            .iter()
            .flat_map(|it| [Phase::Entering, Phase::Assuming].map(|phase| (it.head, phase)));
        watched.extend(
            heads
                .filter_map(|place| cut.location(place))
                .chain(sites.keys().copied()),
        );
        let places = cut.copies.iter().map(|(&place, &at)| (at, place)).collect();
        Prepared {
            cut,
            program,
            sites,
            places,
            watched,
            is_trial: false,
        }
    }

    /// Lets the execution go on past a write outside its loop's ranges.
    pub fn make_trial(&mut self) {
        self.is_trial = true;
        let outside = Some(Target::Unmodelled(OUTSIDE_RANGES.to_owned()));
        for location in &mut self.program.locations {
            if location
                .edges
                .first()
                .is_some_and(|it| self.cut.program.location(it.to).target == outside)
            {
                location.edges.remove(0);
                location.edges[0].statement = Statement::Skip;
            }
        }
    }

    pub fn place(&self, at: LocationId) -> Place {
        self.places.get(&at).copied().unwrap_or((at, Phase::Plain))
    }
}

/// A binder of the program, with values for the variables of those around it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Binder {
    pub site: LocationId,
    pub term: TermId,
    pub around: Vec<(TermId, TermId)>,
    /// Of a recursive function.
    pub argument: Option<TermId>,
}

pub struct Execution<'a> {
    pub prover: Prover<'a>,
    pub prepared: &'a Prepared,
    /// The targets, each with a guard.
    pub failures: Vec<(LocationId, TermId)>,
    pub states: FxHashMap<LocationId, State>,
    pub names: Names,
    /// By the unknown of a site, the value of its term.
    pub definitions: FxHashMap<TermId, TermId>,
    /// By the unknown that stands for it, which is its *atom*.
    pub binders: FxHashMap<TermId, Binder>,
    atoms: FxHashMap<Binder, TermId>,
    /// By atom, the body at a value.
    bodies: FxHashMap<(TermId, TermId), TermId>,
    pub patterns: FxHashMap<TermId, Patterns>,
    /// By bound variable, an unknown that no query has.
    pub probes: FxHashMap<TermId, TermId>,
    /// By atom, the unknown for a value at which the quantifier is false.
    pub witnesses: FxHashMap<TermId, TermId>,
}

impl<'a> Execution<'a> {
    pub fn new(search: Search<'a>, prepared: &'a Prepared) -> Execution<'a> {
        let program = &prepared.program;
        let mut prover =
            Prover::new(Search { program, ..search }).expect("there was a solver before");
        // What only a binder reads would seem dead.
        prover.machine.flow.is_kept.fill(true);
        // So would a write that no target follows.
        prover.machine.flow.matters.fill(true);
        // In a trial, a pointer must be the same term in a loop as before it.
        prover.machine.settles_flags = !prepared.is_trial;
        prover.machine.watched.clone_from(&prepared.watched);
        let start = prover.machine.start();
        let state = prover.machine.state_at(start);
        let block = prover.machine.run(start, state, Calls::Cut, 0);
        let terms = &prepared.cut.program.terms;
        let variables = terms
            .binders(prepared.sites.values().copied())
            .into_iter()
            .map(|it| terms.operands(it)[0]);
        let probes = variables
            .map(|it| (it, prover.algebra().unknown(terms.sort(it))))
            .collect();
        let mut execution = Execution {
            names: Names::new(prepared, &prover.machine.algebra, &block.visits),
            prover,
            prepared,
            failures: block.failures,
            states: block.visits.iter().cloned().collect(),
            definitions: FxHashMap::default(),
            binders: FxHashMap::default(),
            atoms: FxHashMap::default(),
            bodies: FxHashMap::default(),
            patterns: FxHashMap::default(),
            probes,
            witnesses: FxHashMap::default(),
        };
        for &(site, _) in &block.visits {
            if let Some((&term, unknown)) = prepared
                .sites
                .get(&site)
                .zip(execution.prover.machine.choice(site))
            {
                let value = execution.evaluate(site, term, &[], None);
                execution.definitions.insert(unknown, value);
                execution.probe(site, term, &[]);
            }
        }
        execution
    }

    pub fn algebra(&mut self) -> &mut Algebra {
        self.prover.algebra()
    }

    pub fn kind(&self, atom: TermId) -> Option<Operator> {
        self.prepared
            .cut
            .program
            .terms
            .operator(self.binders.get(&atom)?.term)
    }

    pub fn is_over_sums(&self, atom: TermId) -> bool {
        let terms = &self.prepared.cut.program.terms;
        (terms.binders([self.binders[&atom].term]).iter())
            .any(|&it| terms.operator(it) == Some(Operator::Sum))
    }

    /// The program's term for the variable of an atom's binder.
    pub fn variable(&self, atom: TermId) -> TermId {
        self.prepared
            .cut
            .program
            .terms
            .operands(self.binders[&atom].term)[0]
    }

    /// Among those of its site's statement.
    pub fn index(&self, binder: &Binder) -> usize {
        let all = self
            .prepared
            .cut
            .program
            .terms
            .binders([self.prepared.sites[&binder.site]]);
        all.binary_search(&binder.term).expect("it is one of them")
    }

    /// The body of an atom's binder, at a value of its variable.
    pub fn body(&mut self, atom: TermId, value: TermId) -> TermId {
        if let Some(&known) = self.bodies.get(&(atom, value)) {
            return known;
        }
        let (binder, terms) = (
            self.binders[&atom].clone(),
            &self.prepared.cut.program.terms,
        );
        let around = [&binder.around[..], &[(self.variable(atom), value)]].concat();
        let own = binder.argument.and(Some(&binder));
        let body = self.evaluate(binder.site, terms.operands(binder.term)[1], &around, own);
        self.bodies.insert((atom, value), body);
        body
    }

    /// With atoms for its binders. `own` is the recursive function whose body it is.
    fn evaluate(
        &mut self,
        site: LocationId,
        root: TermId,
        around: &[(TermId, TermId)],
        own: Option<&Binder>,
    ) -> TermId {
        let (terms, mut done) = (
            &self.prepared.cut.program.terms,
            FxHashMap::from_iter(around.iter().copied()),
        );
        let (mut pending, mut seen, mut outermost) = (vec![root], FxHashSet::default(), Vec::new());
        while let Some(term) = pending.pop() {
            match (terms.operator(term), terms.operands(term)) {
                _ if !seen.insert(term) => {}
                (Some(Operator::ForAll | Operator::Sum), _) => outermost.push((term, None)),
                (Some(Operator::Recursion | Operator::Recur(_)), &[.., argument]) => {
                    outermost.push((term, Some(argument)));
                    pending.push(argument);
                }
                (_, operands) => pending.extend(operands),
            }
        }
        outermost.sort_unstable();
        for (term, argument) in outermost {
            let argument = argument.map(|it| {
                self.prover
                    .machine
                    .evaluate_with(&self.states[&site], it, &mut done)
            });
            let binder = match (terms.operator(term), own) {
                (Some(Operator::Recur(_)), Some(own)) => Some(Binder {
                    argument,
                    ..own.clone()
                }),
                // Evidence has no name for a call within a quantifier within the function's body.
                (Some(Operator::Recur(_)), None) => None,
                _ => {
                    let mentioned = terms.cone([terms.operands(term)[1]]);
                    let around = around
                        .iter()
                        .copied()
                        .filter(|it| mentioned.binary_search(&it.0).is_ok());
                    Some(Binder {
                        site,
                        term,
                        around: around.collect(),
                        argument,
                    })
                }
            };
            let known = binder.as_ref().and_then(|it| self.atoms.get(it).copied());
            let atom = known.unwrap_or_else(|| self.algebra().unknown(terms.sort(term)));
            if let Some(binder) = binder {
                self.atoms.insert(binder.clone(), atom);
                self.binders.insert(atom, binder);
            }
            done.insert(term, atom);
        }
        self.prover
            .machine
            .evaluate_with(&self.states[&site], root, &mut done)
    }

    /// The value of a term with its binders left in it, and with probes for all other bound variables.
    /// What it reads at a fixed place gets a name.
    pub fn probe(&mut self, site: LocationId, root: TermId, around: &[(TermId, TermId)]) -> TermId {
        let (terms, mut done) = (&self.prepared.cut.program.terms, self.probes.clone());
        done.extend(around.iter().copied());
        let value = self
            .prover
            .machine
            .evaluate_with(&self.states[&site], root, &mut done);
        for term in terms.cone([root]).into_iter().filter(|_| around.is_empty()) {
            let is_read = matches!(terms.operator(term), Some(Operator::Load(Sort::Bits(_))));
            if is_read
                && !terms
                    .cone([term])
                    .iter()
                    .any(|it| self.probes.contains_key(it))
            {
                self.names.add(done[&term], self.prepared.place(site), term);
            }
        }
        value
    }
}
