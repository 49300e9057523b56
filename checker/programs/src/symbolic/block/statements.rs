//! What a statement does to a path.

use vouch_programs::{LocationId, Origin, Sort, Statement, TermId, Value, VariableId};
use vouch_smt::terms::FIRST_NEW_OBJECT;

use super::{Call, Event, Path, Run};
use crate::symbolic::State;
use crate::symbolic::memory::Write;

impl Run<'_, '_> {
    pub(super) fn execute(&mut self, at: LocationId, statement: &Statement, path: &mut Path) {
        let (guard, state) = (self.guard(path), &mut path.state);
        let terms = self.machine.evaluate_all(state, &statement.terms());
        match *statement {
            Statement::Skip | Statement::Assume(_) => {}
            Statement::Call { .. } => self.call(at, path),
            Statement::External { .. } => unreachable!("external calls are not verified"),
            Statement::Assign(variable, _) => self.assign(state, variable, terms[0]),
            Statement::Havoc(variable, Origin::PassedOver) => {
                let value = self.unknown(at, 0, self.machine.program.variable(variable).sort);
                self.assign(state, variable, value);
            }
            Statement::Havoc(variable, ref origin) => {
                let value = self.arbitrary(at, self.machine.program.variable(variable).sort);
                let event = match origin {
                    Origin::Input(_) => Event::Input(value),
                    _ => Event::Uninitialised(variable, value),
                };
                self.block.events.push((guard, event));
                self.assign(state, variable, value);
            }
            Statement::Allocate {
                pointer: variable,
                on_heap,
                zeroed,
                ..
            } => {
                let pointer = self.new_object(at);
                let event = Event::Allocation { pointer, zeroed };
                self.block.events.push((guard, event));
                self.assign(state, variable, pointer);
                let allocation = Write::Allocate {
                    size: terms[0],
                    on_heap,
                    zeroed,
                };
                self.write(state, pointer, allocation);
            }
            Statement::Release(_) => self.write(state, terms[0], Write::Release),
            Statement::Store { .. } => {
                self.block.stores.push((terms[0], terms[1]));
                self.write(state, terms[0], Write::Store(terms[1]));
            }
            Statement::Fill { .. } => {
                let (byte, length) = (terms[1], terms[2]);
                self.write(state, terms[0], Write::Fill { byte, length });
            }
            Statement::Copy { .. } => {
                let (from, length) = (terms[1], terms[2]);
                self.write(state, terms[0], Write::Copy { from, length });
            }
        }
    }

    fn assign(&mut self, state: &mut State, variable: VariableId, value: TermId) {
        state.values.insert(self.machine.symbol(variable), value);
    }

    fn write(&mut self, state: &mut State, pointer: TermId, write: Write) {
        state.memory = self.machine.memories.write(state.memory, pointer, write);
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
