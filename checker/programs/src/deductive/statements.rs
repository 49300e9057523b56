//! What an edge makes of a state.

use vouch_acsl::Cell;
use vouch_programs::{Edge, Position, ProcedureId, Sort, Statement, TermId, VariableId};

use super::paths::Activation;
use super::state::{Contents, LOST, Pointer, State, Value};
use super::terms::Values;
use super::words::Int;
use super::{Deduction, Modelled};

/// Each open call is a recursion of ours.
const MAX_CALLS: usize = 64;

impl Deduction<'_> {
    /// `None` if no path goes on.
    pub(super) fn take(
        &mut self,
        edge: &Edge,
        mut state: State,
        activation: Activation,
    ) -> Modelled<Option<State>> {
        use Statement::*;
        if let External {
            function,
            arguments,
            ..
        } = &edge.statement
        {
            let clause = self.contracts.clause(function);
            let clause = clause.ok_or("a function that the file does not define")?;
            let claim = (!clause.is_assumed).then_some("holds");
            self.meet(clause, arguments, &mut state, activation, claim)?;
            return Ok(Some(state));
        }
        let values = self.evaluate(&state, edge.statement.terms())?;
        match edge.statement {
            Assume(condition) => match &values[&condition] {
                Value::Truth(holds) if holds != "false" => state.facts.push(holds.as_str().into()),
                _ => return Ok(None),
            },
            Assign(variable, term) => self.assign(&mut state, variable, values[&term].clone()),
            Havoc(variable, _) => drop(state.variables.insert(variable, self.any_value(variable)?)),
            Call {
                procedure,
                ref arguments,
                result,
            } => {
                let arguments = arguments.iter().map(|it| values[it].clone());
                return self.call(state, procedure, arguments, result);
            }
            _ => self.change_memory(&mut state, edge, &values)?,
        }
        Ok(Some(state))
    }

    fn call(
        &mut self,
        mut state: State,
        id: ProcedureId,
        arguments: impl Iterator<Item = Value>,
        result: Option<VariableId>,
    ) -> Modelled<Option<State>> {
        if self.calls.contains(&id) || self.calls.len() > MAX_CALLS {
            return Err("recursion");
        }
        let callee = self.program.procedure(id);
        for (&parameter, argument) in callee.parameters.iter().zip(arguments) {
            self.assign(&mut state, parameter, argument);
        }
        let Some(mut state) = self.run(id, state) else {
            return Ok(None);
        };
        if let Some((result, returned)) = result.zip(callee.result) {
            let value = state.variables.get(&returned).ok_or(LOST)?.clone();
            self.assign(&mut state, result, value);
        }
        (state.variables).retain(|&it, _| self.program.variable(it).procedure != Some(id));
        Ok(Some(state))
    }

    fn change_memory(&mut self, state: &mut State, edge: &Edge, values: &Values) -> Modelled<()> {
        use Statement::*;
        let size_cell = Cell {
            signed: false,
            ..self.offset_cell()
        };
        let address = |term| match &values[&term] {
            Value::Pointer(pointer) => pointer,
            _ => unreachable!("it is a pointer"),
        };
        let number = |term| match &values[&term] {
            Value::Word(word) => word.read(size_cell),
            _ => unreachable!("it is a number"),
        };
        match edge.statement {
            Allocate { on_heap: true, .. } => Err("the heap"),
            Allocate {
                pointer,
                size,
                zeroed,
                ..
            } => {
                self.oblige_modest(state, &number(size), edge.position);
                let object = self.allocate(state, number(size), zeroed);
                state.variables.insert(pointer, Value::Pointer(object));
                Ok(())
            }
            Release(pointer) => self.release(state, address(pointer)),
            Store { pointer, value } => (self.store(state, values, pointer, value))
                .or_else(|_| self.forget(state, address(pointer), false)),
            Fill {
                pointer,
                byte,
                length,
            } => {
                let (start, length) = (address(pointer), number(length));
                let is_whole = length.value().is_some()
                    && length == self.size(start).read(size_cell)
                    && start.offset.unit.is_zero();
                self.forget(state, start, is_whole && number(byte).is_zero())
            }
            Copy { to, .. } => self.forget(state, address(to), false),
            Skip | Assume(_) | Assign(..) | Havoc(..) | Call { .. } | External { .. } => Ok(()),
        }
    }

    /// Offsets are signed.
    fn oblige_modest(&mut self, state: &State, size: &Int, at: Position) {
        if !size.fits(self.offset_cell()) {
            let is_modest = format!("(<= {} {})", size.text, self.offset_cell().limits()[1]);
            let failure = "cannot prove that the object is less than half of the address space";
            self.oblige(state, is_modest, at, failure.to_owned());
        }
    }

    fn release(&mut self, state: &mut State, pointer: &Pointer) -> Modelled<()> {
        let statics = self.program.statics.len();
        self.update(state, pointer, |this, object, old| {
            match object <= statics {
                true => old.clone(),
                false => Contents {
                    cells: this.script.any_cells(object, false),
                    is_live: "false".to_owned(),
                },
            }
        })
    }

    fn store(
        &mut self,
        state: &mut State,
        values: &Values,
        address: TermId,
        value: TermId,
    ) -> Modelled<()> {
        let (Value::Word(word), Sort::Bits(bits)) =
            (&values[&value], self.program.terms.sort(value))
        else {
            return Err("pointers in memory");
        };
        let (pointer, index) = self.access(values, address, bits)?;
        self.cells(&state.memory, &pointer, bits)?;
        let value = word.read(Cell { bits, signed: true }).text;
        self.update(state, &pointer, |_, _, old| Contents {
            cells: format!("(store {} {index} {value})", old.cells),
            is_live: old.is_live.clone(),
        })
    }
}
