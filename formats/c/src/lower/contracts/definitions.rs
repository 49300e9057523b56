//! Logic functions and predicates. A use is expanded in place, unless the definition is recursive.

use std::mem;

use vouch_acsl::clauses::Definition;
use vouch_acsl::syntax::Expression;
use vouch_acsl::{Binary, Formula, Function, Node, Time};

use super::Lowered;
use super::meaning::{Meaning, Reader, Scope};
use crate::types::Type;

impl<'a> Reader<'_, 'a> {
    pub fn apply(
        &mut self,
        name: &'a str,
        definition: &'a Definition,
        times: &[Time],
        arguments: &'a [Expression],
    ) -> Lowered<Meaning> {
        let (parameters, labels) = (definition.parameters.len(), definition.labels.len().max(1));
        if arguments.len() != parameters {
            return self.refuse(format!("{name} takes {parameters} arguments"));
        } else if times.len() != labels || definition.is_recursive && labels > 1 {
            return self.refuse(format!(
                "{name} has {labels} labels, which this use does not support"
            ));
        }
        let mut values = Vec::new();
        for (argument, parameter) in arguments.iter().zip(&definition.parameters) {
            let pointee =
                (self.type_named(&parameter.ty)?).and_then(|ty| self.lowering.types.pointee(ty));
            values.push(match (self.value(argument)?, pointee) {
                (Meaning::Pointer(pointer, ty), Some(pointee))
                    if self.lowering.types.agree(ty, pointee) || ty == Type::Void =>
                {
                    Meaning::Pointer(pointer, pointee)
                }
                (_, Some(_)) => {
                    return self.refuse(format!("{} is given another type", parameter.name));
                }
                (value, None) => Meaning::Number(self.as_number(value)?),
            });
        }
        let calls_itself = definition.is_recursive && self.scope.open.last() == Some(&name);
        if self.scope.open.contains(&name) && !calls_itself {
            return self.refuse(format!(
                "{name} is defined by mutual recursion, which is not supported"
            ));
        }
        let formula = match definition.is_recursive {
            false => self.expand(name, definition, times, values)?,
            true => {
                let function = self.function(name, definition, &values)?;
                let arguments = values.iter().map(Meaning::formula).cloned().collect();
                Formula::new(Node::Call(function, arguments, times[0]))
            }
        };
        Ok(match definition.is_predicate {
            true => Meaning::Truth(formula),
            false => Meaning::Number(formula),
        })
    }

    fn expand(
        &mut self,
        name: &'a str,
        definition: &'a Definition,
        times: &[Time],
        values: Vec<Meaning>,
    ) -> Lowered<Formula> {
        let names = definition.parameters.iter().map(|it| &it.name[..]);
        let labels = definition.labels.iter().map(String::as_str);
        let scope = Scope {
            variables: names.zip(values).collect(),
            labels: labels.zip(times.iter().copied()).collect(),
            time: times[0],
            open: [&self.scope.open[..], &[name]].concat(),
        };
        let outer = mem::replace(&mut self.scope, scope);
        let body = match definition.is_predicate {
            true => self.truth(&definition.body)?,
            false => self.number(&definition.body)?,
        };
        self.scope = outer;
        Ok(body)
    }

    /// The index of a recursive function, which is read at its first use.
    fn function(
        &mut self,
        name: &'a str,
        definition: &'a Definition,
        like: &[Meaning],
    ) -> Lowered<usize> {
        let state = &mut self.lowering.contracts;
        let index = *(state.function_indices.entry(name)).or_insert(state.functions.len());
        if index < state.functions.len() {
            return Ok(index);
        }
        let (mut parameters, mut values) = (Vec::new(), Vec::new());
        for value in like {
            let (variable, bound) = self.new_variable();
            let (pointee, value) = match *value {
                Meaning::Pointer(_, ty) => (Some(self.cell(ty)?), Meaning::Pointer(bound, ty)),
                _ => (None, Meaning::Number(bound)),
            };
            parameters.push((variable, pointee));
            values.push(value);
        }
        self.lowering.contracts.functions.push(Function {
            name: name.to_owned(),
            position: definition.at,
            parameters,
            is_predicate: definition.is_predicate,
            body: Formula::truth(true),
        });
        let body = self.expand(name, definition, &[Time::Now], values)?;
        let looks_outside = &mut |node: &Node| {
            use {self::Binary::*, Node::*};
            matches!(
                node,
                Integer(..) | Pointer(_) | Valid { .. } | Binary(SameObject | Distance, ..)
            )
        };
        if body.any(looks_outside) {
            return self.refuse(format!(
                "{name} is recursive, so it can use only its parameters and the numbers that they point at"
            ));
        }
        self.lowering.contracts.functions[index].body = body;
        Ok(index)
    }
}
