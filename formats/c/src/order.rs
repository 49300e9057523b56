//! The parts of expressions whose order of evaluation is open, and can matter.
//!
//! A *region* is an expression as far as nothing sequences it: it ends at the operands of `&&`,
//! `||`, `!`, `?:` and the comma, and at statements. Its *steps* are its reads, writes and calls,
//! and those operators as wholes. Two steps that conflict are tried in both orders if one has a
//! call. Otherwise they are a *race*, which is undefined if they do touch the same bytes.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::effects::{Effects, Footprint, Node, Spot};
use crate::tree::{Expression, Id, Initialiser, Kind, Tree};
use crate::types::Type;

/// The most pairs in one region that are checked.
const MOST_RACES: usize = 1024;

#[derive(Default)]
pub struct Orders<'t> {
    /// By the id of a region's expression or list.
    pub regions: FxHashMap<Id, Region<'t>>,
    /// For each read or write in a race, the others.
    pub rivals: FxHashMap<Id, Vec<&'t Expression>>,
}

#[derive(Default)]
pub struct Region<'t> {
    /// Those that conflict with another. Each comes after those within it.
    pub steps: Vec<Step<'t>>,
    /// The reads and writes of its races.
    pub racers: BTreeSet<Id>,
    pub has_unchecked_races: bool,
}

pub struct Step<'t> {
    pub expression: &'t Expression,
    /// The steps from this index up to its own are within it.
    pub first_within: usize,
    /// Whether it only reads.
    pub is_pure: bool,
    pub has_label: bool,
    pub conflicts: Vec<usize>,
}

/// A read or a write that is not within a call.
#[derive(Clone)]
struct Touch<'t> {
    expression: &'t Expression,
    spot: Spot,
    writes: bool,
    /// Whether no sequence point follows it within the operand.
    is_pending: bool,
}

/// One region as it is searched.
#[derive(Default)]
struct Search<'t> {
    steps: Vec<(Step<'t>, Footprint)>,
    racers: BTreeSet<Id>,
    races: usize,
}

struct Finder<'e, 't> {
    effects: &'e Effects<'t>,
    orders: Orders<'t>,
    /// The expressions and lists that are part of a region that has been searched.
    seen: FxHashSet<Id>,
    /// How many operators with several operands are around what is being searched.
    open_operators: usize,
}

pub fn find<'t>(tree: &'t Tree, effects: &Effects<'t>) -> Orders<'t> {
    let mut finder = Finder {
        effects,
        orders: Orders::default(),
        seen: FxHashSet::default(),
        open_operators: 0,
    };
    for body in tree.functions.values().filter_map(|it| it.body.as_ref()) {
        Node::Statement(&body.block).walk(&mut |node| match node {
            Node::Expression(it) if !finder.seen.contains(&it.id) => drop(finder.region(it)),
            Node::Variable(it) => match &it.initialiser {
                Some(Initialiser::List(list)) if finder.seen.insert(list.id) => {
                    let mut search = Search::default();
                    finder.operands(list.values().collect(), false, &mut search);
                    finder.finish(list.id, search);
                }
                _ => {}
            },
            _ => {}
        });
    }
    finder.orders
}

impl<'t> Finder<'_, 't> {
    fn region(&mut self, root: &'t Expression) -> Vec<Touch<'t>> {
        let mut search = Search::default();
        let outer = std::mem::take(&mut self.open_operators);
        let touches = self.search(root, &mut search);
        self.open_operators = outer;
        self.finish(root.id, search);
        touches
    }

    /// Keeps the steps that conflict.
    fn finish(
        &mut self,
        id: Id,
        Search {
            steps,
            racers,
            races,
        }: Search<'t>,
    ) {
        let mut kept_before = vec![0];
        for (step, _) in &steps {
            kept_before
                .push(kept_before[kept_before.len() - 1] + usize::from(!step.conflicts.is_empty()));
        }
        let steps = steps
            .into_iter()
            .map(|it| it.0)
            .filter(|it| !it.conflicts.is_empty());
        let steps = Vec::from_iter(steps.map(|step| Step {
            first_within: kept_before[step.first_within],
            conflicts: step.conflicts.iter().map(|&it| kept_before[it]).collect(),
            ..step
        }));
        if !steps.is_empty() || !racers.is_empty() {
            self.orders.regions.insert(
                id,
                Region {
                    steps,
                    racers,
                    has_unchecked_races: races > MOST_RACES,
                },
            );
        }
    }

    fn search(&mut self, expression: &'t Expression, search: &mut Search<'t>) -> Vec<Touch<'t>> {
        self.seen.insert(expression.id);
        let (first_within, mut footprint) = (search.steps.len(), Footprint::default());
        let mut touches = Vec::new();
        match &expression.kind {
            Kind::Not(_)
            | Kind::And(_)
            | Kind::Or(_)
            | Kind::Choice(_)
            | Kind::Otherwise(_)
            | Kind::Comma(_) => {
                let operands = expression.operands();
                for (index, &operand) in operands.iter().enumerate() {
                    let own = self.region(operand);
                    if index == 0 && operands.len() > 1 {
                        touches = own;
                        touches.iter_mut().for_each(|it| it.is_pending = false);
                    } else {
                        touches.extend(own);
                    }
                }
                // Only a neighbour could conflict with it.
                if self.open_operators > 0 {
                    footprint = self.effects.of_operand(expression);
                }
            }
            Kind::Block(_) => footprint = self.effects.of_operand(expression),
            kind => {
                if let Kind::Literal(literal) = kind
                    && let Some(Initialiser::List(list)) = &literal.initialiser
                {
                    self.seen.insert(list.id);
                }
                let can_race = !matches!(kind, Kind::Literal(_));
                touches = self.operands(expression.operands(), can_race, search);
                self.effects.add_own(expression, &mut footprint);
                self.touch(expression, &mut touches, search);
            }
        }
        if footprint != Footprint::default() {
            let step = Step {
                expression,
                first_within,
                is_pure: footprint.writes.is_empty() && !footprint.exits && !footprint.calls,
                has_label: footprint.has_label,
                conflicts: Vec::new(),
            };
            search.steps.push((step, footprint));
        }
        touches
    }

    /// Adds what the expression itself touches.
    fn touch(
        &mut self,
        expression: &'t Expression,
        touches: &mut Vec<Touch<'t>>,
        search: &mut Search<'t>,
    ) {
        let (place, writes) = match &expression.kind {
            Kind::Call(_) => return touches.iter_mut().for_each(|it| it.is_pending = false),
            Kind::Read(place) if !matches!(place.ty, Type::Array(_)) => (&**place, false),
            Kind::Assign(_, both) => (&both[0], true),
            Kind::Step(.., place) => (&**place, true),
            _ => return,
        };
        let Some(spot) = self.effects.spot(place) else {
            return;
        };
        let own = Touch {
            expression,
            spot,
            writes,
            is_pending: true,
        };
        // It follows the values of its operands, but not their effects. `+=` reads beside them.
        let reads_too = matches!(expression.kind, Kind::Assign(Some(_), _));
        for other in touches
            .iter()
            .filter(|it| writes && it.writes && (it.is_pending || reads_too))
        {
            self.race(&own, other, search);
        }
        touches.push(own);
    }

    fn operands(
        &mut self,
        operands: Vec<&'t Expression>,
        can_race: bool,
        search: &mut Search<'t>,
    ) -> Vec<Touch<'t>> {
        let (start, mut touches) = (search.steps.len(), Vec::<Touch>::new());
        let (are_several, mut has_effect, mut has_write) = (operands.len() > 1, false, false);
        self.open_operators += usize::from(are_several);
        for operand in operands {
            let middle = search.steps.len();
            let own = self.search(operand, search);
            if !are_several {
                return own;
            }
            // Long sums and lists of reads take no time.
            let (end, writes) = (search.steps.len(), own.iter().any(|it| it.writes));
            has_effect |= search.steps[middle..]
                .iter()
                .any(|it| it.1.calls && (it.1.exits || !it.1.writes.is_empty()));
            has_write |= writes;
            let later = (middle..end).filter(|_| has_effect || has_write);
            for (a, b) in later.flat_map(|b| (start..middle).map(move |a| (a, b))) {
                let (first, second) = (&search.steps[a].1, &search.steps[b].1);
                if (first.calls || second.calls || !can_race)
                    && self.effects.conflict(first, second)
                {
                    search.steps[a].0.conflicts.push(b);
                    search.steps[b].0.conflicts.push(a);
                }
            }
            for new in own.iter().filter(|_| can_race && has_write) {
                for old in touches.iter().filter(|old| old.writes || new.writes) {
                    self.race(old, new, search);
                }
            }
            match touches.is_empty() {
                true => touches = own,
                false => touches.extend(own),
            }
        }
        self.open_operators -= usize::from(are_several);
        touches
    }

    fn race(&mut self, a: &Touch<'t>, b: &Touch<'t>, search: &mut Search<'t>) {
        let may_clash = self.effects.overlap(&a.spot, &b.spot);
        search.races += usize::from(may_clash);
        if may_clash && search.races <= MOST_RACES {
            for (own, other) in [(a, b), (b, a)] {
                search.racers.insert(own.expression.id);
                let rivals = self.orders.rivals.entry(own.expression.id);
                rivals.or_default().push(other.expression);
            }
        }
    }
}
