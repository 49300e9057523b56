//! What a statement does to a state.

use vouch_programs::{Origin, Statement, VariableId};

use super::memory::Write;

#[derive(Clone, Copy)]
pub struct Allocation<V> {
    pub size: V,
    pub on_heap: bool,
    pub zeroed: bool,
}

/// The variables and the memory of some runs, as an engine keeps them.
pub trait State {
    type Value: Copy;

    fn assign(&mut self, variable: VariableId, value: Self::Value);

    /// Any value for the variable, which a counterexample will have to give.
    fn arbitrary(&mut self, variable: VariableId, origin: &Origin) -> Self::Value;

    /// Returns a pointer to the new object.
    fn allocate(&mut self, allocation: Allocation<Self::Value>) -> Self::Value;

    fn release(&mut self, pointer: Self::Value);

    fn write(&mut self, pointer: Self::Value, write: Write<Self::Value>);
}

/// `operands` are the values of [`Statement::terms`]. Branches and calls decide where a run goes, so
/// they are left to the engine.
#[inline]
pub fn execute<S: State>(statement: &Statement, operands: &[S::Value], state: &mut S) {
    match (statement, operands) {
        (Statement::Skip, []) => {}
        (&Statement::Assign(variable, _), &[value]) => state.assign(variable, value),
        (Statement::Havoc(variable, origin), []) => {
            let value = state.arbitrary(*variable, origin);
            state.assign(*variable, value);
        }
        (
            &Statement::Allocate {
                pointer,
                on_heap,
                zeroed,
                ..
            },
            &[size],
        ) => {
            let start = state.allocate(Allocation {
                size,
                on_heap,
                zeroed,
            });
            state.assign(pointer, start);
        }
        (Statement::Release(_), &[pointer]) => state.release(pointer),
        (Statement::Store { .. }, &[pointer, value]) => state.write(pointer, Write::Store(value)),
        (Statement::Fill { .. }, &[pointer, byte, length]) => {
            state.write(pointer, Write::Fill { byte, length });
        }
        (Statement::Copy { .. }, &[to, from, length]) => {
            state.write(to, Write::Copy { from, length });
        }
        _ => unreachable!("{statement:?} is the engine's to take"),
    }
}
