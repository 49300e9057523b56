//! A path as a state that statements act on.

use vouch_programs::{LocationId, Origin, Sort, Statement, TermId, Value, VariableId};
use vouch_smt::terms::FIRST_NEW_OBJECT;

use super::{Call, Event, Path, Run};
use crate::semantics::memory::Write;
use crate::semantics::{self, Allocation};
use crate::symbolic::State;

/// A path that is about to leave a location.
struct Leaving<'a, 'm, 'p> {
    run: &'a mut Run<'m, 'p>,
    at: LocationId,
    guard: TermId,
    state: &'a mut State,
}

impl semantics::State for Leaving<'_, '_, '_> {
    type Value = TermId;

    fn assign(&mut self, variable: VariableId, value: TermId) {
        let symbol = self.run.machine.symbol(variable);
        self.state.values.insert(symbol, value);
    }

    fn arbitrary(&mut self, variable: VariableId, origin: &Origin) -> TermId {
        let sort = self.run.machine.program.variable(variable).sort;
        if *origin == Origin::PassedOver {
            return self.run.unknown(self.at, 0, sort);
        }
        let value = self.run.arbitrary(self.at, sort);
        let event = match origin {
            Origin::Input(_) => Event::Input(value),
            _ => Event::Uninitialised(variable, value),
        };
        self.run.block.events.push((self.guard, event));
        value
    }

    fn allocate(&mut self, allocation: Allocation<TermId>) -> TermId {
        let (pointer, zeroed) = (self.run.new_object(self.at), allocation.zeroed);
        let event = Event::Allocation { pointer, zeroed };
        self.run.block.events.push((self.guard, event));
        let memories = &mut self.run.machine.memories;
        self.state.memory = memories.allocate(self.state.memory, pointer, allocation);
        pointer
    }

    fn release(&mut self, pointer: TermId) {
        let memories = &mut self.run.machine.memories;
        self.state.memory = memories.release(self.state.memory, pointer);
    }

    fn write(&mut self, pointer: TermId, write: Write<TermId>) {
        let (Write::Store(value)
        | Write::Fill { byte: value, .. }
        | Write::Copy { from: value, .. }) = write;
        self.run.block.stores.push((pointer, value));
        let memories = &mut self.run.machine.memories;
        self.state.memory = memories.write(self.state.memory, pointer, write);
    }
}

impl Run<'_, '_> {
    pub(super) fn execute(&mut self, at: LocationId, statement: &Statement, path: &mut Path) {
        if let Statement::Call { .. } = statement {
            return self.call(at, path);
        }
        let operands = self.machine.evaluate_all(&path.state, &statement.terms());
        let mut leaving = Leaving {
            guard: self.guard(path),
            run: self,
            at,
            state: &mut path.state,
        };
        semantics::execute(statement, &operands, &mut leaving);
    }

    fn new_object(&mut self, at: LocationId) -> TermId {
        let machine = &mut *self.machine;
        let object = FIRST_NEW_OBJECT + machine.choices.len() as u32;
        let pointer = Value::pointer(machine.program.pointer_bits, object, 0);
        let known = machine.choices.entry((self.number, at, 0));
        *known.or_insert_with(|| machine.algebra.terms.constant(pointer))
    }

    fn arbitrary(&mut self, at: LocationId, sort: Sort) -> TermId {
        let Sort::Pointer(width) = sort else {
            return self.unknown(at, 0, sort);
        };
        let offset = self.unknown(at, 0, Sort::Bits(width));
        let null = self.machine.algebra.terms.constant(Value::zero(sort));
        self.machine.algebra.advance(null, offset)
    }

    fn call(&mut self, site: LocationId, path: &mut Path) {
        let callee = self.machine.callee(site).expect("the location is a call");
        let callee = self.machine.program.procedure(callee);
        let entry = self.machine.enter(site, &path.state);
        let call = Call {
            guard: self.guard(path),
            exit: callee.exit,
            state: self.machine.skip_body(site, &entry),
        };
        let caller = std::mem::replace(&mut path.state, entry);
        self.arrive(callee.entry, path.clone());
        path.state = self.machine.resume(site, caller, &call.state);
        self.block.calls.push(call);
    }
}
