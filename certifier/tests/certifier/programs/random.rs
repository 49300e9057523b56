//! Small random programs, which have few states and no target yet.

use fastrand::Rng;
use vouch_programs::Operator::*;
use vouch_programs::Sign::{Signed, Unsigned};
use vouch_programs::*;

use super::build::{Builder, POINTER};
use super::explicit::REACH;

const NARROW: Sort = Sort::Bits(3);

pub const ON_BITS: [Operator; 13] = [
    Add,
    Subtract,
    Multiply,
    Divide(Signed),
    Divide(Unsigned),
    Remainder(Signed),
    Remainder(Unsigned),
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight(Signed),
    ShiftRight(Unsigned),
];
pub const COMPARISONS: [Operator; 5] = [
    Equal,
    Less(Signed),
    LessOrEqual(Signed),
    Less(Unsigned),
    LessOrEqual(Unsigned),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bits,
    Integers,
    /// One static object, and no calls.
    Array,
    Heap,
}

pub struct Generator {
    /// It stands at the end of the first procedure.
    pub builder: Builder,
    pub random: Rng,
    kind: Kind,
    number: Sort,
    /// Where a jump may lead.
    labels: Vec<LocationId>,
}

impl Generator {
    pub fn new(seed: u64, kind: Kind) -> Generator {
        let number = if kind == Kind::Integers {
            Sort::Integer
        } else {
            NARROW
        };
        let mut it = Generator {
            builder: Builder::new(),
            random: Rng::with_seed(seed),
            kind,
            number,
            labels: Vec::new(),
        };
        it.builder.program.statics.push(StaticObject {
            name: "array".into(),
            size: 8,
            zeroed: true,
        });
        let (main, helpers) = (ProcedureId(0), [(); 2].map(|()| it.builder.procedure()));
        for owner in [None, Some(main), Some(helpers[0]), Some(helpers[1])] {
            let first = it.builder.variable(number, owner);
            let mut parameters = vec![first];
            if kind == Kind::Heap {
                parameters.push(it.builder.variable(POINTER, owner));
            }
            if let Some(helper) = owner.filter(|&owner| owner != main) {
                let result = Some(it.builder.variable(number, owner));
                let helper = &mut it.builder.program.procedures[helper.index()];
                (helper.parameters, helper.result) = (parameters, result);
            }
        }
        for helper in helpers {
            let Procedure { entry, exit, .. } = *it.builder.program.procedure(helper);
            (it.builder.at, it.labels) = (entry, vec![exit]);
            it.block(3, 1);
            it.builder.edge(Statement::Skip, exit);
        }
        (it.builder.at, it.labels) = (it.builder.program.procedure(main).entry, Vec::new());
        if kind == Kind::Heap {
            // The search knows no arbitrary bytes, and object 0 starts with such.
            let values = [
                Value::zero(POINTER),
                Value::bits(8, 0),
                Value::bits(32, 256),
            ];
            let [pointer, byte, length] = values.map(|value| it.builder.constant(value));
            it.builder.then(Statement::Fill {
                pointer,
                byte,
                length,
            });
        }
        let input = it.variable(number);
        it.builder.input(input, REACH);
        for pointer in it.in_scope(POINTER) {
            it.allocate(pointer);
        }
        it.block(if kind == Kind::Heap { 8 } else { 5 }, 2);
        it
    }

    /// What can be seen of a state at a location. For all but the heap, that is everything.
    pub fn observables(&mut self, at: LocationId) -> Vec<TermId> {
        let here = std::mem::replace(&mut self.builder.at, at);
        let (numbers, pointers) = (self.in_scope(self.number), self.in_scope(POINTER));
        let array = self.builder.constant(Value::pointer(32, 1, 0));
        let builder = &mut self.builder;
        builder.at = here;
        let mut terms: Vec<TermId> = numbers.iter().map(|&id| builder.read(id)).collect();
        let own = builder.program.location(at).procedure;
        if own != builder.program.start {
            // The global and the parameter.
            terms.extend(
                numbers[..2]
                    .iter()
                    .map(|&id| builder.program.terms.old(id, self.number)),
            );
        }
        if matches!(self.kind, Kind::Array | Kind::Heap) {
            terms.push(builder.apply(Load(Sort::Bits(128)), &[array]));
        }
        for &id in &pointers {
            let (pointer, global) = (builder.read(id), builder.read(pointers[0]));
            let next = builder.apply(Load(POINTER), &[pointer]);
            let seen = [
                Offset,
                Size,
                IsLive,
                IsOnHeap,
                HoldsPointer(3),
                Load(Sort::Bits(16)),
            ];
            terms.extend(seen.map(|operator| builder.apply(operator, &[pointer])));
            terms.extend(
                [array, global, next].map(|other| builder.apply(SameObject, &[pointer, other])),
            );
        }
        terms
    }

    fn in_scope(&self, sort: Sort) -> Vec<VariableId> {
        let program = &self.builder.program;
        let own = program.location(self.builder.at).procedure;
        let fits = |it: &Variable| it.sort == sort && it.procedure.is_none_or(|owner| owner == own);
        let ids = (0..program.variables.len() as u32).map(VariableId);
        ids.filter(|&id| fits(program.variable(id))).collect()
    }

    fn variable(&mut self, sort: Sort) -> VariableId {
        let candidates = self.in_scope(sort);
        self.pick(&candidates)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn block(&mut self, most: usize, depth: u32) {
        for _ in 0..self.random.usize(most / 2..=most) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: u32) {
        let variable = self.variable(self.number);
        let has_memory = matches!(self.kind, Kind::Array | Kind::Heap);
        let statement = match self.random.u32(..if has_memory { 24 } else { 12 }) {
            0 => {
                self.builder.input(variable, REACH);
                return;
            }
            1..=3 if depth > 0 => return self.branch(depth - 1),
            4 if depth > 0 => return self.repeat(depth - 1),
            5 | 6 if self.kind != Kind::Array && self.random.u32(..2) <= depth => {
                let mut arguments = vec![self.number(1)];
                arguments.extend((self.kind == Kind::Heap).then(|| self.pointer(1)));
                Statement::Call {
                    procedure: ProcedureId(self.random.u32(1..=2)),
                    arguments,
                    result: Some(variable),
                }
            }
            12..=14 => {
                let (number, width) = (self.number(1), self.pick(&[8, 16, 32]));
                Statement::Store {
                    pointer: self.pointer(1),
                    value: self.builder.apply(Extend(Signed, width), &[number]),
                }
            }
            15 => {
                let number = self.number(0);
                let byte = self.builder.apply(Extend(Signed, 8), &[number]);
                Statement::Fill {
                    pointer: self.pointer(1),
                    byte,
                    length: self.distance(),
                }
            }
            16 => Statement::Copy {
                to: self.pointer(1),
                from: self.pointer(1),
                length: self.distance(),
            },
            17..=19 if self.kind == Kind::Heap => Statement::Store {
                pointer: self.pointer(1),
                value: self.pointer(1),
            },
            20 | 21 if self.kind == Kind::Heap => {
                Statement::Assign(self.variable(POINTER), self.pointer(2))
            }
            22 if self.kind == Kind::Heap => Statement::Release(self.pointer(1)),
            23 if self.kind == Kind::Heap => {
                let pointer = self.variable(POINTER);
                return self.allocate(pointer);
            }
            _ => Statement::Assign(variable, self.number(2)),
        };
        self.builder.then(statement);
    }

    fn allocate(&mut self, pointer: VariableId) {
        let (size, on_heap) = (self.distance(), self.random.u32(..4) > 0);
        (self.builder).then(Statement::Allocate {
            pointer,
            size,
            on_heap,
            zeroed: true,
        });
    }

    /// The conditions may overlap or leave a gap, and a way may jump elsewhere.
    fn branch(&mut self, depth: u32) {
        let (fork, join, condition) = (self.builder.at, self.builder.location(), self.condition(1));
        let mut conditions = vec![condition, self.builder.apply(Not, &[condition])];
        match self.random.u32(..6) {
            0 => conditions.push(self.condition(1)),
            1 => conditions[1] = self.condition(1),
            _ => {}
        }
        for condition in conditions {
            self.builder.at = fork;
            self.builder.then(Statement::Assume(condition));
            self.block(2, depth);
            let jump = self.random.choice(&self.labels).copied();
            let to = jump.filter(|_| self.random.u32(..8) == 0).unwrap_or(join);
            self.builder.edge(Statement::Skip, to);
        }
        self.builder.at = join;
        self.labels.push(join);
    }

    fn repeat(&mut self, depth: u32) {
        self.builder.then(Statement::Skip);
        let (head, condition) = (self.builder.at, self.condition(1));
        self.builder.then(Statement::Assume(condition));
        self.block(3, depth);
        self.builder.edge(Statement::Skip, head);
        self.builder.at = head;
        let ends = self.builder.apply(Not, &[condition]);
        self.builder.then(Statement::Assume(ends));
    }

    fn constant(&mut self) -> TermId {
        match self.number {
            Sort::Integer => self.builder.integer(self.random.i32(-3..=3)),
            _ => self.builder.constant(Value::bits(3, self.random.u128(..))),
        }
    }

    fn number(&mut self, depth: u32) -> TermId {
        let has_memory = matches!(self.kind, Kind::Array | Kind::Heap);
        let (operator, operands) = match self.random.u32(..if depth == 0 { 3 } else { 12 }) {
            0 => return self.constant(),
            1 | 2 => {
                let variable = self.variable(self.number);
                return self.builder.read(variable);
            }
            3 => (
                IfThenElse,
                vec![
                    self.condition(depth - 1),
                    self.number(depth - 1),
                    self.number(depth - 1),
                ],
            ),
            4..=6 if has_memory => {
                let (pointer, width) = (self.pointer(depth - 1), self.pick(&[8, 16, 24, 32]));
                let loaded = self.builder.apply(Load(Sort::Bits(width)), &[pointer]);
                (
                    Extract {
                        low: self.random.u32(..=width - 3),
                        width: 3,
                    },
                    vec![loaded],
                )
            }
            7 | 8 => (
                self.pick(&[Multiply, Divide(Signed), Remainder(Signed)]),
                vec![self.number(depth - 1), self.constant()],
            ),
            4..=6 | 9 if self.number == NARROW => (
                self.pick(&ON_BITS),
                vec![self.number(depth - 1), self.number(depth - 1)],
            ),
            _ => (
                self.pick(&[Add, Subtract]),
                vec![self.number(depth - 1), self.number(depth - 1)],
            ),
        };
        self.builder.apply(operator, &operands)
    }

    fn condition(&mut self, depth: u32) -> TermId {
        let (operator, operands) = match self.random.u32(..8) {
            0 | 1 if depth > 0 => (
                self.pick(&[And, Or, Equal]),
                vec![self.condition(0), self.condition(0)],
            ),
            2 if self.kind == Kind::Heap => (
                self.pick(&[SameObject, Equal]),
                vec![self.pointer(depth), self.pointer(depth)],
            ),
            3 if self.kind == Kind::Heap => (
                self.pick(&[IsLive, IsOnHeap, HoldsPointer(2)]),
                vec![self.pointer(depth)],
            ),
            _ => {
                let operator = self.pick(&COMPARISONS[..if self.number == NARROW { 5 } else { 3 }]);
                (operator, vec![self.number(depth), self.number(0)])
            }
        };
        self.builder.apply(operator, &operands)
    }

    /// From 0 to 8, and often aligned.
    fn distance(&mut self) -> TermId {
        if self.random.bool() {
            let distance = self.pick(&[0, 1, 4, 4, 8, 8]);
            return self.builder.constant(Value::bits(32, distance));
        }
        let (number, (width, scale)) = (self.number(0), self.pick(&[(3, 1), (2, 2), (1, 4)]));
        let number = self.builder.apply(Extract { low: 0, width }, &[number]);
        let number = self.builder.apply(Extend(Unsigned, 32), &[number]);
        let scale = self.builder.constant(Value::bits(32, scale));
        self.builder.apply(Multiply, &[number, scale])
    }

    fn pointer(&mut self, depth: u32) -> TermId {
        let array = self.builder.constant(Value::pointer(32, 1, 0));
        let (operator, operands) = match self.random.u32(..if depth == 0 { 4 } else { 8 }) {
            _ if self.kind == Kind::Array => (Advance, vec![array, self.distance()]),
            0 => return array,
            1..=4 => {
                let variable = self.variable(POINTER);
                return self.builder.read(variable);
            }
            5 => (Advance, vec![self.pointer(depth - 1), self.distance()]),
            6 => {
                // Bytes that are no pointer could lead far into object 0.
                let at = self.pointer(depth - 1);
                let loaded = self.builder.apply(Load(POINTER), &[at]);
                let null = self.builder.constant(Value::zero(POINTER));
                (
                    IfThenElse,
                    vec![
                        self.builder.apply(SameObject, &[loaded, null]),
                        null,
                        loaded,
                    ],
                )
            }
            _ => (
                IfThenElse,
                vec![
                    self.condition(0),
                    self.pointer(depth - 1),
                    self.pointer(depth - 1),
                ],
            ),
        };
        self.builder.apply(operator, &operands)
    }
}
