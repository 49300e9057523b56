//! Copying variables, terms and statements.

use arrayvec::ArrayVec;

use super::Copier;
use crate::{Node, Operator, Sort, Statement, TermId, Value, VariableId};

impl Copier<'_> {
    pub(super) fn variable(&mut self, instance: usize, id: VariableId) -> VariableId {
        let (source, (host, copied_host)) =
            (self.source.variable(id), self.instances[instance].host);
        let procedure = source.procedure.and(Some(copied_host));
        let sort = self.sort(source.sort);
        *self.variables.entry((procedure, id)).or_insert_with(|| {
            let mut copy = source.clone();
            if source.procedure.is_some_and(|owner| owner != host) {
                copy.name = format!("{}@{}", source.name, self.source.procedure(host).name);
            }
            (copy.procedure, copy.sort) = (procedure, sort);
            copy.holds_float |= sort != source.sort;
            self.output.variables.push(copy);
            VariableId(self.output.variables.len() as u32 - 1)
        })
    }

    fn term(&mut self, instance: usize, root: TermId) -> TermId {
        let (host, terms) = (self.instances[instance].host.1, &self.source.terms);
        let key = |this: &Self, term: TermId| (this.is_local[term.index()].then_some(host), term);
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let copy_of = |term: &TermId| self.terms.get(&key(self, *term)).copied();
            if let Some(&operand) = terms.operands(term).iter().find(|it| copy_of(it).is_none()) {
                pending.push(operand);
                continue;
            }
            let copy = match *terms.node(term) {
                Node::Constant(Value::Float { width, bits })
                    if self.sort(Sort::Float(width)) == Sort::Bits(width) =>
                {
                    self.output.terms.constant(Value::bits(width, bits.into()))
                }
                Node::Constant(ref value) => self.output.terms.constant(value.clone()),
                Node::Variable(variable, sort) | Node::Old(variable, sort) => {
                    let variable = self.variable(instance, variable);
                    self.output.terms.variable(variable, self.sort(sort))
                }
                Node::Apply(operator, ref originals) => {
                    let operands: ArrayVec<TermId, 3> =
                        originals.iter().filter_map(copy_of).collect();
                    let first = originals.first().map_or(Sort::Bool, |&it| terms.sort(it));
                    let has_floats = [first, terms.sort(term)].map(|it| self.sort(it) != it);
                    match operator {
                        Operator::Load(sort) => {
                            let load = Operator::Load(self.sort(sort));
                            self.output.terms.apply(load, &operands)
                        }
                        _ if has_floats.contains(&true) && operator != Operator::IfThenElse => {
                            (self.output.terms).apply_to_float_bits(operator, first, &operands)
                        }
                        _ => self.output.terms.apply(operator, &operands),
                    }
                }
            };
            self.terms.insert(key(self, term), copy);
            pending.pop();
        }
        self.terms[&key(self, root)]
    }

    pub(super) fn statement(&mut self, instance: usize, statement: &Statement) -> Statement {
        use Statement::*;
        if statement
            .assigned()
            .is_some_and(|variable| self.is_set_aside(variable))
        {
            return Skip;
        } else if let (&Store { pointer, value }, Some(_)) = (statement, &self.floats)
            && let Some(&Value::Float { width, bits }) = self.source.terms.as_constant(value)
        {
            let (pointer, value) = (
                self.term(instance, pointer),
                self.output.terms.constant(Value::bits(width, bits.into())),
            );
            return Store { pointer, value };
        }
        let mut copy = statement.clone();
        let (variable, terms): (Option<&mut VariableId>, Vec<&mut TermId>) = match &mut copy {
            Skip => (None, Vec::new()),
            Assume(term) | Release(term) => (None, vec![term]),
            Assign(variable, term)
            | Allocate {
                pointer: variable,
                size: term,
                ..
            } => (Some(variable), vec![term]),
            Havoc(variable, _) => (Some(variable), Vec::new()),
            Store { pointer, value } => (None, vec![pointer, value]),
            Fill {
                pointer,
                byte,
                length,
            } => (None, vec![pointer, byte, length]),
            Copy { to, from, length } => (None, vec![to, from, length]),
            Call {
                procedure,
                arguments,
                result,
            } => {
                *procedure = self.procedure(*procedure);
                (result.as_mut(), arguments.iter_mut().collect())
            }
            External {
                arguments, result, ..
            } => (result.as_mut(), arguments.iter_mut().collect()),
        };
        for term in terms {
            *term = self.term(instance, *term);
        }
        if let Some(variable) = variable {
            *variable = self.variable(instance, *variable);
        }
        if let (&Store { value, .. }, &Store { value: bits, .. }) = (statement, &copy)
            && self.source.terms.sort(value) != self.output.terms.sort(bits)
        {
            self.output.stored_floats.insert(bits);
        }
        copy
    }
}
