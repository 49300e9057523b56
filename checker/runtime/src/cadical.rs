//! The general SAT solver, with its search charged to an engine.
//!
//! CaDiCaL does not tell its work, so that is estimated from its conflicts and its polls for
//! termination. The prices are fitted to its time on competition circuits, mostly within a factor
//! of two.

const WORK_PER_POLL: u64 = 7_000;
const WORK_PER_CONFLICT: u64 = 18_000;

struct Meter<'a, Halt> {
    spend: Box<dyn Fn(u64) -> Result<(), Halt> + 'a>,
    surcharge: u64,
    conflicts: u64,
    conflicts_paid: u64,
    halt: Option<Halt>,
}

impl<Halt> cadical::Callbacks for Meter<'_, Halt> {
    fn terminate(&mut self) -> bool {
        let unpaid = self.conflicts - std::mem::replace(&mut self.conflicts_paid, self.conflicts);
        let work = WORK_PER_POLL + unpaid * (WORK_PER_CONFLICT + self.surcharge);
        self.halt = self.halt.take().or((self.spend)(work).err());
        self.halt.is_some()
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _: &[i32]) {
        self.conflicts += 1;
    }
}

/// An incremental solver. Literals are non-zero integers, and `-lit` is the negation of `lit`.
pub struct Cadical<'a, Halt> {
    solver: cadical::Solver<Meter<'a, Halt>>,
    vars: i32,
}

impl Cadical<'_, ()> {
    /// A literal that always holds.
    pub const TRUE: i32 = 1;
    /// What the caller should charge for encoding and adding a clause.
    pub const WORK_PER_CLAUSE: u64 = 500;
}

impl<'a, Halt> Cadical<'a, Halt> {
    /// `spend` is told of the work during a query. It may block, and its error ends the query.
    pub fn new(spend: impl Fn(u64) -> Result<(), Halt> + 'a) -> Self {
        let mut solver = cadical::Solver::new();
        solver.add_clause([Cadical::TRUE]);
        solver.set_callbacks(Some(Meter {
            spend: Box::new(spend),
            surcharge: 0,
            conflicts: 0,
            conflicts_paid: 0,
            halt: None,
        }));
        Cadical {
            solver,
            vars: Cadical::TRUE,
        }
    }

    /// The positive literal of a new variable.
    pub fn new_var(&mut self) -> i32 {
        self.vars += 1;
        self.vars
    }

    /// How many variables there are, with that of [`Cadical::TRUE`].
    pub fn var_count(&self) -> u64 {
        self.vars as u64
    }

    /// Adds a clause for good.
    pub fn add_clause(&mut self, clause: impl IntoIterator<Item = i32>) {
        self.solver.add_clause(clause);
    }

    /// Charges this much more for each conflict from now on.
    pub fn set_conflict_surcharge(&mut self, work: u64) {
        self.meter().surcharge = work;
    }

    /// The conflicts of all queries so far.
    pub fn conflicts(&mut self) -> u64 {
        self.meter().conflicts
    }

    /// Whether the clauses and the assumed literals can hold together.
    pub fn solve(&mut self, assumed: &[i32]) -> Result<bool, Halt> {
        let answer = self.solve_within(assumed, None)?;
        Ok(answer.expect("only the meter ends a query without a limit"))
    }

    /// The same, or `None` if that takes more than this many conflicts.
    pub fn solve_within(
        &mut self,
        assumed: &[i32],
        conflicts: Option<u32>,
    ) -> Result<Option<bool>, Halt> {
        if let Some(limit) = conflicts {
            let limit = i32::try_from(limit).unwrap_or(i32::MAX);
            (self.solver.set_limit("conflicts", limit)).expect("CaDiCaL has this limit");
        }
        let answer = self.solver.solve_with(assumed.iter().copied());
        match (answer, self.meter().halt.take()) {
            (None, Some(halt)) => Err(halt),
            _ => Ok(answer),
        }
    }

    /// Whether the literal holds in what the last query found. A variable in no clause is false.
    pub fn holds(&self, lit: i32) -> bool {
        (self.solver.value(lit.abs()) == Some(true)) == (lit > 0)
    }

    /// Whether the last query's refutation used this assumption.
    pub fn used(&self, assumed: i32) -> bool {
        self.solver.failed(assumed)
    }

    fn meter(&mut self) -> &mut Meter<'a, Halt> {
        self.solver.get_callbacks().expect("it was given a meter")
    }
}
