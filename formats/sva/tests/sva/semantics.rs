//! Annex F of IEEE 1800-2017, evaluated as it is written. It shares only the syntax with the monitors.
//!
//! Derived forms (F.3.4) and clocks (F.5.1) are rewritten away. What is left is judged on words
//! that end in a loop, with matches sought up to a length that the small cases here cannot exceed.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_sva::syntax::{Property, PropertyOperator, Range, Sequence, SequenceOperator};

use crate::{Atom, Case, Lasso, STARTS, STEPS};

/// The values of the local variables.
type Context = [u8; 2];
/// For each context that a match can leave, a bit for each length that it can have.
type Matches = Rc<Vec<(Context, u128)>>;

#[derive(Clone, Copy, PartialEq)]
enum Letter {
    Real(u8),
    Top,
    Bottom,
}

/// Whether a clock ticks or does not, and an atom holds or does not.
#[derive(Clone, Copy)]
struct Test {
    clock: (usize, bool),
    atom: (Atom, bool),
}

enum Basic {
    Test(Test),
    Assign(Seq, usize, Atom),
    Concat(Seq, Seq),
    Fuse(Seq, Seq),
    Or(Seq, Seq),
    /// With the variables that flow out of the left operand.
    Intersect(Seq, Seq, [bool; 2]),
    FirstMatch(Seq),
    Null,
    OneOrMore(Seq),
}

enum Core {
    True,
    Strong(Seq),
    Weak(Seq),
    Not(Prop),
    Or(Prop, Prop),
    And(Prop, Prop),
    Implies(Seq, Prop),
    Next(Prop),
    Until(Prop, Prop),
    Accept(Test, Prop),
}

type Seq = Rc<Basic>;
type Prop = Rc<Core>;

const ONE: (Atom, bool) = (Atom::Constant(true), true);

fn value(atom: Atom, letter: u8, context: Context) -> u8 {
    let data = letter >> 5 & 3;
    match atom {
        Atom::Constant(value) => value.into(),
        Atom::Signal(signal, value) => (letter >> signal & 1 == u8::from(value)).into(),
        Atom::Both(a, b) => letter >> a & letter >> b & 1,
        Atom::Data => data,
        Atom::IsData(local) => (context[local] == data).into(),
        Atom::IsOdd(local) => context[local] & 1,
        Atom::Successor(local) => (context[local] + 1) % 4,
    }
}

fn ticks(clock: usize, letter: u8) -> bool {
    clock == 0 || letter >> (2 + clock) & 1 == 1
}

impl Test {
    fn holds(self, letter: Letter, context: Context) -> bool {
        let Letter::Real(letter) = letter else {
            return letter == Letter::Top;
        };
        ticks(self.clock.0, letter) == self.clock.1
            && (value(self.atom.0, letter, context) != 0) == self.atom.1
    }
}

fn concat(a: &Seq, b: &Seq) -> Seq {
    Basic::Concat(a.clone(), b.clone()).into()
}

fn repeat(body: &Seq, range: Range) -> Seq {
    let null = Seq::new(Basic::Null);
    let least = (0..range.min).fold(null.clone(), |all, _| concat(&all, body));
    let more = match range.max {
        None => Basic::Or(null, Basic::OneOrMore(body.clone()).into()).into(),
        Some(max) => (range.min..max).fold(null.clone(), |rest, _| {
            Basic::Or(null.clone(), concat(body, &rest)).into()
        }),
    };
    concat(&least, &more)
}

fn tick(clock: usize, comes: bool, atom: (Atom, bool)) -> Seq {
    Basic::Test(Test {
        clock: (clock, comes),
        atom,
    })
    .into()
}

/// `!c[*0:$] ##1 c && b`.
fn clocked(atom: (Atom, bool), clock: usize) -> Seq {
    concat(
        &repeat(&tick(clock, false, ONE), Range::ANY),
        &tick(clock, true, atom),
    )
}

fn intersect(a: Seq, b: Seq) -> Seq {
    let flows = [0, 1].map(|local| assigns(&a, local));
    Basic::Intersect(a, b, flows).into()
}

fn assigns(of: &Seq, local: usize) -> bool {
    match &**of {
        Basic::Test(_) | Basic::Null => false,
        Basic::Assign(body, own, _) => *own == local || assigns(body, local),
        Basic::FirstMatch(body) | Basic::OneOrMore(body) => assigns(body, local),
        Basic::Concat(a, b) | Basic::Fuse(a, b) | Basic::Or(a, b) | Basic::Intersect(a, b, _) => {
            assigns(a, local) || assigns(b, local)
        }
    }
}

/// That of its first Boolean, or of its last.
pub fn clock_of(of: &Sequence, is_last: bool) -> usize {
    match of {
        Sequence::Delay { after, .. } if is_last => clock_of(after, true),
        Sequence::Delay {
            before: Some(body), ..
        }
        | Sequence::Binary { left: body, .. }
        | Sequence::Repeat { body, .. }
        | Sequence::Throughout { body, .. }
        | Sequence::FirstMatch { body }
        | Sequence::Assign { body, .. }
        | Sequence::Declare { body, .. } => clock_of(body, is_last),
        Sequence::Boolean { clock, .. }
        | Sequence::Delay { clock, .. }
        | Sequence::Goto { clock, .. }
        | Sequence::Nonconsecutive { clock, .. } => *clock,
    }
}

/// The cases here have only one.
pub fn leading_clock(of: &Property) -> usize {
    match of {
        Property::True => 0,
        Property::Sequence { sequence, .. }
        | Property::Implication {
            antecedent: sequence,
            ..
        }
        | Property::FollowedBy {
            antecedent: sequence,
            ..
        } => clock_of(sequence, false),
        Property::Not { body }
        | Property::Binary { left: body, .. }
        | Property::Abort {
            clock: None, body, ..
        }
        | Property::Declare { body, .. } => leading_clock(body),
        Property::If { clock, .. }
        | Property::Always { clock, .. }
        | Property::Eventually { clock, .. }
        | Property::Until { clock, .. }
        | Property::Abort {
            clock: Some(clock), ..
        } => *clock,
    }
}

fn sequence(of: &Sequence, atoms: &[Atom]) -> Seq {
    let one = || clocked(ONE, clock_of(of, false));
    let waiting = |value: usize, clock| repeat(&clocked((atoms[value], false), clock), Range::ANY);
    let goto = |value: usize, clock, range| {
        repeat(
            &concat(
                &waiting(value, clock),
                &clocked((atoms[value], true), clock),
            ),
            range,
        )
    };
    match *of {
        Sequence::Boolean { value, clock } => clocked((atoms[value], true), clock),
        Sequence::Delay {
            before: None,
            range,
            ref after,
            ..
        } => concat(&repeat(&one(), range), &sequence(after, atoms)),
        Sequence::Delay {
            before: Some(ref first),
            range,
            ref after,
            ..
        } => {
            let (before, after) = (sequence(first, atoms), sequence(after, atoms));
            let fused = Seq::new(Basic::Fuse(before.clone(), after.clone()));
            if range.max == Some(0) {
                return fused;
            }
            let gap = Range {
                min: range.min.max(1) - 1,
                max: range.max.map(|it| it - 1),
            };
            let apart = concat(
                &concat(&before, &repeat(&clocked(ONE, clock_of(first, true)), gap)),
                &after,
            );
            if range.min == 0 {
                Basic::Or(fused, apart).into()
            } else {
                apart
            }
        }
        Sequence::Repeat { ref body, range } => repeat(&sequence(body, atoms), range),
        Sequence::Goto {
            value,
            clock,
            range,
        } => goto(value, clock, range),
        Sequence::Nonconsecutive {
            value,
            clock,
            range,
        } => concat(&goto(value, clock, range), &waiting(value, clock)),
        Sequence::Binary {
            op,
            ref left,
            ref right,
        } => {
            let (a, b, any) = (
                sequence(left, atoms),
                sequence(right, atoms),
                repeat(&one(), Range::ANY),
            );
            match op {
                SequenceOperator::Or => Basic::Or(a, b).into(),
                SequenceOperator::Intersect => intersect(a, b),
                SequenceOperator::Within => intersect(concat(&concat(&any, &a), &any), b),
                SequenceOperator::And => Basic::Or(
                    intersect(concat(&a, &any), b.clone()),
                    intersect(a, concat(&b, &any)),
                )
                .into(),
            }
        }
        Sequence::Throughout { value, ref body } => {
            let holding = clocked((atoms[value], true), clock_of(body, false));
            intersect(repeat(&holding, Range::ANY), sequence(body, atoms))
        }
        Sequence::FirstMatch { ref body } => Basic::FirstMatch(sequence(body, atoms)).into(),
        Sequence::Assign {
            ref body,
            local,
            value,
        } => Basic::Assign(sequence(body, atoms), local, atoms[value]).into(),
        Sequence::Declare {
            local,
            value,
            ref body,
        } => {
            let (first, body) = (
                Basic::Assign(one(), local, atoms[value]).into(),
                sequence(body, atoms),
            );
            Basic::Or(
                Basic::Fuse(first, body.clone()).into(),
                intersect(body, Basic::Null.into()),
            )
            .into()
        }
    }
}

fn not(p: Prop) -> Prop {
    Core::Not(p).into()
}

fn and(p: Prop, q: Prop) -> Prop {
    Core::And(p, q).into()
}

fn or(p: Prop, q: Prop) -> Prop {
    Core::Or(p, q).into()
}

fn at_tick(clock: usize, comes: bool) -> Prop {
    Core::Weak(tick(clock, comes, ONE)).into()
}

/// `!c until (c and p)`.
fn aligned(p: Prop, clock: usize) -> Prop {
    Core::Until(at_tick(clock, false), and(at_tick(clock, true), p)).into()
}

/// `nexttime [count] p`.
fn next(count: u32, p: Prop, clock: usize) -> Prop {
    let now = Core::Implies(clocked(ONE, clock), p).into();
    (0..count).fold(now, |p, _| {
        aligned(Core::Next(aligned(p, clock)).into(), clock)
    })
}

fn until(p: Prop, q: Prop, clock: usize) -> Prop {
    Core::Until(
        not(and(at_tick(clock, true), not(p))),
        and(at_tick(clock, true), q),
    )
    .into()
}

/// `always [range] p` with `and`, and the weak `eventually [range] p` with `or`.
fn over(range: Range, join: fn(Prop, Prop) -> Prop, p: Prop, clock: usize) -> Prop {
    let zero = Core::Weak(clocked((Atom::Constant(false), true), clock)).into();
    match range.max {
        None => next(range.min, until(p, zero, clock), clock),
        Some(max) => (range.min..=max)
            .map(|it| next(it, p.clone(), clock))
            .reduce(join)
            .unwrap(),
    }
}

fn antecedent(of: &Sequence, is_overlapped: bool, consequent: &Property, atoms: &[Atom]) -> Seq {
    let clock = Some(clock_of(of, true)).filter(|&it| it == leading_clock(consequent));
    match is_overlapped {
        true => sequence(of, atoms),
        false => concat(&sequence(of, atoms), &clocked(ONE, clock.unwrap_or(0))),
    }
}

fn property(of: &Property, atoms: &[Atom], is_cover: bool) -> Prop {
    let inner = |it: &Property| property(it, atoms, is_cover);
    match *of {
        Property::True => Core::True.into(),
        Property::Sequence {
            sequence: ref own,
            is_strong,
        } => match is_strong.unwrap_or(is_cover) {
            true => Core::Strong(sequence(own, atoms)).into(),
            false => Core::Weak(sequence(own, atoms)).into(),
        },
        Property::Not { ref body } => not(inner(body)),
        Property::Binary {
            op,
            ref left,
            ref right,
        } => match (op, inner(left), inner(right)) {
            (PropertyOperator::And, p, q) => and(p, q),
            (PropertyOperator::Or, p, q) => or(p, q),
            (PropertyOperator::Implies, p, q) => or(not(p), q),
            (PropertyOperator::Iff, p, q) => and(or(not(p.clone()), q.clone()), or(not(q), p)),
        },
        Property::Implication {
            antecedent: ref own,
            is_overlapped,
            ref consequent,
        } => Core::Implies(
            antecedent(own, is_overlapped, consequent, atoms),
            inner(consequent),
        )
        .into(),
        Property::FollowedBy {
            antecedent: ref own,
            is_overlapped,
            ref consequent,
        } => not(Core::Implies(
            antecedent(own, is_overlapped, consequent, atoms),
            not(inner(consequent)),
        )
        .into()),
        Property::If {
            value,
            clock,
            ref then,
            ref otherwise,
        } => {
            let branch =
                |holds, p| Core::Implies(clocked((atoms[value], holds), clock), inner(p)).into();
            (otherwise.iter()).fold(branch(true, then), |first, other| {
                and(first, branch(false, other))
            })
        }
        Property::Always {
            range,
            is_strong: false,
            clock,
            ref body,
        } => over(range, and, inner(body), clock),
        Property::Always {
            range,
            clock,
            ref body,
            ..
        } => not(over(range, or, not(inner(body)), clock)),
        Property::Eventually {
            range,
            is_strong: false,
            clock,
            ref body,
        } => over(range, or, inner(body), clock),
        Property::Eventually {
            range,
            clock,
            ref body,
            ..
        } => not(over(range, and, not(inner(body)), clock)),
        Property::Until {
            ref left,
            ref right,
            is_strong,
            is_inclusive,
            clock,
        } => {
            let (p, q) = (inner(left), inner(right));
            let q = if is_inclusive { and(p.clone(), q) } else { q };
            let weak = until(p, q.clone(), clock);
            if is_strong {
                and(weak, not(over(Range::ANY, and, not(q), clock)))
            } else {
                weak
            }
        }
        Property::Abort {
            accepts,
            value,
            clock,
            ref body,
        } => {
            let test = Test {
                clock: (clock.unwrap_or(0), true),
                atom: (atoms[value], true),
            };
            match accepts {
                true => Core::Accept(test, inner(body)).into(),
                false => not(Core::Accept(test, not(inner(body))).into()),
            }
        }
        Property::Declare {
            local,
            value,
            ref body,
        } => {
            let first = Basic::Assign(clocked(ONE, leading_clock(body)), local, atoms[value]);
            Core::Implies(first.into(), inner(body)).into()
        }
    }
}

/// That an attempt gets past its antecedents (16.14.8), unless it has none.
fn engaged(of: &Property, atoms: &[Atom]) -> Option<Prop> {
    let after = |sequence, p: Option<Prop>| {
        not(Core::Implies(sequence, not(p.unwrap_or(Core::True.into()))).into())
    };
    match *of {
        Property::Implication {
            antecedent: ref own,
            is_overlapped,
            ref consequent,
        } => {
            let rest = engaged(consequent, atoms);
            let next = if rest.is_some() { consequent } else { of };
            let clock = if rest.is_some() {
                leading_clock(next)
            } else {
                clock_of(own, true)
            };
            let stand_in = Property::Sequence {
                sequence: Sequence::Boolean { value: 0, clock },
                is_strong: None,
            };
            Some(after(
                antecedent(own, is_overlapped, &stand_in, atoms),
                rest,
            ))
        }
        Property::Binary {
            op: PropertyOperator::Implies,
            ref left,
            ..
        } => Some(property(left, atoms, true)),
        Property::Binary {
            op: PropertyOperator::And | PropertyOperator::Or,
            ref left,
            ref right,
        } => Some(or(engaged(left, atoms)?, engaged(right, atoms)?)),
        Property::If {
            value,
            clock,
            ref then,
            ref otherwise,
        } => {
            let branch = |holds, p| after(clocked((atoms[value], holds), clock), engaged(p, atoms));
            Some((otherwise.iter()).fold(branch(true, then), |first, other| {
                or(first, branch(false, other))
            }))
        }
        Property::Declare {
            local,
            value,
            ref body,
        } => {
            let first = Basic::Assign(clocked(ONE, leading_clock(body)), local, atoms[value]);
            Some(after(first.into(), Some(engaged(body, atoms)?)))
        }
        _ => None,
    }
}

struct Word {
    letters: Vec<Letter>,
    loop_start: usize,
    /// The most Booleans in one sequence.
    size: usize,
    matches: RefCell<FxHashMap<(*const Basic, Place), Matches>>,
    verdicts: RefCell<FxHashMap<(*const Core, Place), bool>>,
}

/// A suffix of a word or of its dual, in which ⊤ and ⊥ have changed places, with a context.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    position: usize,
    is_dual: bool,
    context: Context,
}

impl Place {
    fn at(position: usize) -> Place {
        Place {
            position,
            is_dual: false,
            context: [0; 2],
        }
    }

    fn dual(self) -> Place {
        Place {
            is_dual: !self.is_dual,
            ..self
        }
    }
}

fn each_match(all: &Matches) -> impl Iterator<Item = (Context, usize)> {
    all.iter().flat_map(|&(context, lengths)| {
        let rests = std::iter::successors(Some(lengths), |rest| Some(rest & rest.wrapping_sub(1)));
        rests
            .take_while(|&rest| rest != 0)
            .map(move |rest| (context, rest.trailing_zeros() as usize))
    })
}

impl Word {
    fn new(letters: Vec<Letter>, loop_start: usize, size: usize) -> Word {
        Word {
            letters,
            loop_start,
            size,
            matches: Default::default(),
            verdicts: Default::default(),
        }
    }

    /// No shortest match is longer, and by then a sequence that can no longer match has shown that.
    fn horizon(&self) -> usize {
        let period = self.letters.len() - self.loop_start;
        self.letters.len() + (self.size + 2) * period
    }

    fn on(&self, from: Place, steps: usize, context: Context) -> Place {
        let (far, period) = (from.position + steps, self.letters.len() - self.loop_start);
        let position = far
            .checked_sub(self.loop_start)
            .map_or(far, |it| self.loop_start + it % period);
        Place {
            position,
            context,
            ..from
        }
    }

    fn letter(&self, from: Place, steps: usize) -> Letter {
        match self.letters[self.on(from, steps, from.context).position] {
            Letter::Top if from.is_dual => Letter::Bottom,
            Letter::Bottom if from.is_dual => Letter::Top,
            letter => letter,
        }
    }

    /// So many letters, and then `rest` for ever.
    fn cut(&self, from: Place, length: usize, rest: Letter) -> Word {
        let letters = (0..length).map(|steps| self.letter(from, steps));
        Word::new(letters.chain([rest]).collect(), length, self.size)
    }

    /// Tight satisfaction (F.5.2, F.5.5).
    fn matches(&self, of: &Seq, at: Place) -> Matches {
        let key = (Rc::as_ptr(of), at);
        if let Some(known) = self.matches.borrow().get(&key) {
            return known.clone();
        }
        let (mut found, mask) = (Vec::<(Context, u128)>::new(), (2 << self.horizon()) - 1);
        let add = |found: &mut Vec<(Context, u128)>, context, lengths: u128| match found
            .iter_mut()
            .find(|it| it.0 == context)
        {
            Some(known) => known.1 |= lengths & mask,
            None => found.push((context, lengths & mask)),
        };
        match &**of {
            Basic::Test(test) => add(
                &mut found,
                at.context,
                u128::from(test.holds(self.letter(at, 0), at.context)) << 1,
            ),
            Basic::Null => add(&mut found, at.context, 1),
            Basic::Assign(body, local, atom) => {
                for (mut context, length) in
                    each_match(&self.matches(body, at)).filter(|it| it.1 > 0)
                {
                    if let Letter::Real(letter) = self.letter(at, length - 1) {
                        context[*local] = value(*atom, letter, context);
                    }
                    add(&mut found, context, 1 << length);
                }
            }
            Basic::Concat(a, b) => {
                for (context, length) in each_match(&self.matches(a, at)) {
                    for &(context, more) in self.matches(b, self.on(at, length, context)).iter() {
                        add(&mut found, context, more << length);
                    }
                }
            }
            Basic::Fuse(a, b) => {
                for (context, length) in each_match(&self.matches(a, at)).filter(|it| it.1 > 0) {
                    for &(context, more) in self.matches(b, self.on(at, length - 1, context)).iter()
                    {
                        add(&mut found, context, (more & !1) << (length - 1));
                    }
                }
            }
            Basic::Or(a, b) => {
                for &(context, lengths) in
                    self.matches(a, at).iter().chain(self.matches(b, at).iter())
                {
                    add(&mut found, context, lengths);
                }
            }
            Basic::Intersect(a, b, flows) => {
                for &(left, lengths) in self.matches(a, at).iter() {
                    for &(right, others) in self.matches(b, at).iter() {
                        add(
                            &mut found,
                            [0, 1].map(|it| if flows[it] { left[it] } else { right[it] }),
                            lengths & others,
                        );
                    }
                }
            }
            // No shorter prefix may match in the dual word.
            Basic::FirstMatch(body) => {
                let first = each_match(&self.matches(body, at.dual()))
                    .map(|it| it.1)
                    .min();
                for &(context, lengths) in self.matches(body, at).iter() {
                    add(
                        &mut found,
                        context,
                        lengths & first.map_or(mask, |it| (2 << it) - 1),
                    );
                }
            }
            Basic::OneOrMore(body) => {
                found = self.matches(body, at).to_vec();
                for length in 1..self.horizon() {
                    for index in 0..found.len() {
                        let (context, lengths) = found[index];
                        if lengths >> length & 1 == 1 {
                            for &(context, more) in
                                self.matches(body, self.on(at, length, context)).iter()
                            {
                                add(&mut found, context, more << length);
                            }
                        }
                    }
                }
            }
        }
        let found = Rc::new(found);
        self.matches.borrow_mut().insert(key, found.clone());
        found
    }

    fn has_match(&self, of: &Seq, at: Place) -> bool {
        self.matches(of, at).iter().any(|(_, lengths)| *lengths > 1)
    }

    /// Neutral satisfaction (F.5.3, F.5.6).
    fn holds(&self, of: &Prop, at: Place) -> bool {
        let key = (Rc::as_ptr(of), at);
        if let Some(&known) = self.verdicts.borrow().get(&key) {
            return known;
        }
        let (start, steps) = (
            Place {
                context: at.context,
                ..Place::at(0)
            },
            0..self.letters.len(),
        );
        let later = |steps| self.on(at, steps, at.context);
        let holds = match &**of {
            Core::True => true,
            Core::Strong(sequence) => self.has_match(sequence, at),
            // Each prefix must match if ⊤ follows. A longer prefix can only make that harder.
            Core::Weak(sequence) => {
                let lengths = [2, self.letters.len(), self.horizon().min(MOST_LETTERS)];
                self.has_match(sequence, at)
                    || lengths
                        .iter()
                        .all(|&it| self.cut(at, it, Letter::Top).has_match(sequence, start))
            }
            Core::Not(p) => !self.holds(p, at.dual()),
            Core::Or(p, q) => self.holds(p, at) || self.holds(q, at),
            Core::And(p, q) => self.holds(p, at) && self.holds(q, at),
            Core::Implies(sequence, p) => {
                each_match(&self.matches(sequence, at.dual())).all(|(context, length)| {
                    length == 0 || self.holds(p, self.on(at, length - 1, context))
                })
            }
            Core::Next(p) => self.holds(p, later(1)),
            Core::Until(p, q) => {
                let end = steps
                    .map(later)
                    .find(|&it| self.holds(q, it) || !self.holds(p, it));
                end.is_none_or(|it| self.holds(q, it))
            }
            Core::Accept(test, p) => {
                let mut aborts = steps.filter(|&it| test.holds(self.letter(at, it), at.context));
                self.holds(p, at)
                    || aborts
                        .next()
                        .is_some_and(|it| self.cut(at, it, Letter::Top).holds(p, start))
            }
        };
        self.verdicts.borrow_mut().insert(key, holds);
        holds
    }
}

/// So that the lengths of matches fit their bits.
const MOST_LETTERS: usize = 100;
/// The most Booleans in one sequence of a case.
pub const MAX_SIZE: usize = 14;

/// How many Booleans it has, once its repetitions are written out.
pub fn size(of: &Sequence) -> usize {
    let most = |range: &Range| range.max.unwrap_or(range.min + 1) as usize;
    match of {
        Sequence::Boolean { .. } => 1,
        Sequence::Delay {
            before,
            range,
            after,
            ..
        } => before.as_deref().map_or(0, size) + most(range) + size(after),
        Sequence::Repeat { body, range } => size(body) * most(range).max(1),
        Sequence::Goto { range, .. } | Sequence::Nonconsecutive { range, .. } => most(range) + 1,
        Sequence::Binary { left, right, .. } => size(left) + size(right),
        Sequence::Throughout { body, .. }
        | Sequence::FirstMatch { body }
        | Sequence::Assign { body, .. }
        | Sequence::Declare { body, .. } => size(body),
    }
}

/// Whether it admits an empty match, and whether it admits another (16.12.22).
pub fn admits(of: &Sequence, atoms: &[Atom]) -> (bool, bool) {
    let (word, sequence) = (
        Word::new(vec![Letter::Top], 0, MAX_SIZE),
        sequence(of, atoms),
    );
    let lengths = word
        .matches(&sequence, Place::at(0))
        .iter()
        .fold(0, |all, it| all | it.1);
    (lengths & 1 == 1, lengths > 1)
}

/// For each of the first steps, whether a match ends in it that started at a tick (F.6.1).
pub fn end_points(of: &Sequence, atoms: &[Atom], lasso: &Lasso) -> Vec<bool> {
    let (word, whole, mut ends) = (Judge::word(lasso), sequence(of, atoms), vec![false; STEPS]);
    for start in 0..STEPS {
        let at = word.on(Place::at(0), start, [0; 2]);
        for (_, length) in each_match(&word.matches(&whole, at)) {
            if ticks(clock_of(of, false), lasso.letters[at.position])
                && (1..=STEPS - start).contains(&length)
            {
                ends[start + length - 1] = true;
            }
        }
    }
    ends
}

/// Assertion statements (F.5.3.1).
pub struct Judge {
    asserted: Prop,
    covered: Prop,
    clock: usize,
    disable: Option<Atom>,
}

impl Judge {
    pub fn new(
        Case {
            assertion, atoms, ..
        }: &Case,
    ) -> Judge {
        let own = &assertion.property;
        Judge {
            asserted: property(own, atoms, false),
            covered: engaged(own, atoms)
                .into_iter()
                .fold(property(own, atoms, true), and),
            clock: leading_clock(own),
            disable: assertion.disable.map(|it| atoms[it]),
        }
    }

    fn word(lasso: &Lasso) -> Word {
        Word::new(
            lasso.letters.iter().map(|&it| Letter::Real(it)).collect(),
            lasso.loop_start,
            MAX_SIZE,
        )
    }

    fn starts(&self, letter: Letter) -> bool {
        matches!(letter, Letter::Real(it) if ticks(self.clock, it) && it & STARTS != 0)
    }

    fn disables(&self, letter: Letter) -> bool {
        matches!((letter, self.disable), (Letter::Real(it), Some(atom)) if value(atom, it, [0; 2]) != 0)
    }

    /// The first step after which an attempt that is not disabled has this verdict if `rest` follows.
    fn first(&self, lasso: &Lasso, of: &Prop, rest: Letter, verdict: bool) -> Option<usize> {
        let word = Judge::word(lasso);
        (0..STEPS).find(|&last| {
            let cut = word.cut(Place::at(0), last + 1, rest);
            let mut enabled = (0..=last)
                .rev()
                .take_while(|&it| !self.disables(cut.letters[it]));
            enabled
                .any(|it| self.starts(cut.letters[it]) && cut.holds(of, Place::at(it)) == verdict)
        })
    }

    pub fn first_failure(&self, lasso: &Lasso) -> Option<usize> {
        self.first(lasso, &self.asserted, Letter::Top, false)
    }

    pub fn first_pass(&self, lasso: &Lasso) -> Option<usize> {
        self.first(lasso, &self.covered, Letter::Bottom, true)
    }

    pub fn holds(&self, lasso: &Lasso) -> bool {
        let (word, steps) = (Judge::word(lasso), 0..lasso.letters.len());
        let mut attempts = steps
            .clone()
            .filter(|&it| self.starts(word.letters[it]))
            .map(Place::at);
        attempts.all(
            |at| match steps.clone().find(|&it| self.disables(word.letter(at, it))) {
                Some(length) => word
                    .cut(at, length, Letter::Top)
                    .holds(&self.asserted, Place::at(0)),
                None => word.holds(&self.asserted, at),
            },
        )
    }
}
