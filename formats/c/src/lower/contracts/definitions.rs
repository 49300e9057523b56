//! Logic functions and predicates. A use is expanded in place, unless the definition is recursive.

use std::{mem, ptr};

use vouch_acsl::clauses::Definition;
use vouch_acsl::syntax::{Expression, Syntax};
use vouch_acsl::{Binary, Cell, Formula, Function, Node, Time};

use super::Lowered;
use super::meaning::{Meaning, Reader, Scope, cell};
use crate::types::Type;

impl<'a> Reader<'_, 'a> {
    pub fn apply(
        &mut self,
        name: &'a str,
        definitions: &'a [Definition],
        times: &[Time],
        arguments: &'a [Expression],
    ) -> Lowered<Meaning> {
        let given = arguments.iter().map(|argument| self.value(argument));
        let given = given.collect::<Lowered<Vec<_>>>()?;
        let definition = self.overload(name, definitions, arguments, &given)?;
        let labels = definition.labels.len().max(1);
        if times.len() != labels || definition.is_recursive && labels > 1 {
            return self.refuse(format!(
                "{name} has {labels} labels, which this use does not support"
            ));
        }
        let mut values = Vec::new();
        for (value, parameter) in given.into_iter().zip(&definition.parameters) {
            let pointee =
                (self.type_named(&parameter.ty)?).and_then(|ty| self.lowering.types.pointee(ty));
            values.push(match (value, pointee) {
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
        let is_own = |it: &&Definition| ptr::eq(*it, definition);
        let calls_itself = definition.is_recursive && self.scope.open.last().is_some_and(is_own);
        if self.scope.open.iter().any(is_own) && !calls_itself {
            return self.refuse(format!(
                "{name} is defined by mutual recursion, which is not supported"
            ));
        } else if !definition.is_recursive {
            return self.expand(definition, times, values);
        } else if definition.result.stars > 0 {
            return self.refuse(format!("{name} is recursive, so it cannot give a pointer"));
        }
        let function = self.function(name, definition, &values)?;
        let arguments = values.iter().map(Meaning::formula).cloned().collect();
        let call = Formula::new(Node::Call(function, arguments, times[0]));
        Ok(match definition.is_predicate {
            true => Meaning::Truth(call),
            false => Meaning::Number(call),
        })
    }

    /// Of the definitions that take these arguments, the one with the most parameters of C's types.
    fn overload(
        &mut self,
        name: &str,
        all: &'a [Definition],
        arguments: &[Expression],
        values: &[Meaning],
    ) -> Lowered<&'a Definition> {
        let mut all = Vec::from_iter(all.iter().filter(|it| it.parameters.len() == values.len()));
        if let [only] = all[..] {
            return Ok(only);
        }
        let mut fitting = Vec::new();
        'next: for definition in all.drain(..) {
            let mut typed = 0;
            for ((parameter, argument), value) in
                definition.parameters.iter().zip(arguments).zip(values)
            {
                let ty = self.type_named(&parameter.ty)?;
                let fits = match (ty.and_then(|it| self.lowering.types.pointee(it)), value) {
                    (Some(pointee), &Meaning::Pointer(_, ty)) => {
                        self.lowering.types.agree(ty, pointee)
                    }
                    (Some(_), _) | (_, Meaning::Pointer(..)) => false,
                    _ => match ty.and_then(cell) {
                        Some(wanted) => {
                            typed += 1;
                            (self.declared_cell(argument, value)?)
                                .is_some_and(|it| wanted.covers(it))
                        }
                        None => true,
                    },
                };
                if !fits {
                    continue 'next;
                }
            }
            fitting.push((typed, definition));
        }
        fitting.sort_by_key(|it| it.0);
        match fitting[..] {
            [.., (second, _), (first, _)] if first == second => {
                self.refuse(format!("these arguments fit several definitions of {name}"))
            }
            [.., (_, best)] => Ok(best),
            [] => self.refuse(format!("no definition of {name} takes these arguments")),
        }
    }

    /// The C type of a term that has this value, unless it is an `integer`.
    pub fn declared_cell(&mut self, term: &Expression, value: &Meaning) -> Lowered<Option<Cell>> {
        let definitions = self
            .lowering
            .text
            .annotations
            .as_ref()
            .map(|it| &it.definitions);
        let own = match *value.formula().node() {
            Node::Integer(_, cell) | Node::Load(_, cell, _) | Node::Wrap(_, cell) => Some(cell),
            _ => None,
        };
        Ok(match &term.syntax {
            Syntax::Name(name) => {
                (self.scope.variables.iter().rfind(|it| it.0 == name)).map_or(own, |it| it.2)
            }
            Syntax::Call(name, _, all) => match definitions.and_then(|it| it.get(name)) {
                Some(all) => self.type_named(&all[0].result)?.and_then(cell),
                None if matches!(&name[..], "\\old" | "\\at") => {
                    self.declared_cell(&all[0], value)?
                }
                None => None,
            },
            Syntax::Cast(ty, _) => self.type_named(ty)?.and_then(cell),
            Syntax::Binary("[", ..) | Syntax::Unary("*", _) | Syntax::Member(..) => own,
            _ => None,
        })
    }

    fn expand(
        &mut self,
        definition: &'a Definition,
        times: &[Time],
        values: Vec<Meaning>,
    ) -> Lowered<Meaning> {
        let mut variables = Vec::new();
        for (parameter, value) in definition.parameters.iter().zip(values) {
            let cell = self.type_named(&parameter.ty)?.and_then(cell);
            variables.push((&parameter.name[..], value, cell));
        }
        let labels = definition.labels.iter().map(String::as_str);
        let scope = Scope {
            variables,
            labels: labels.zip(times.iter().copied()).collect(),
            time: times[0],
            open: [&self.scope.open[..], &[definition]].concat(),
        };
        let outer = mem::replace(&mut self.scope, scope);
        let body = match self.value(&definition.body)? {
            value if definition.is_predicate => Meaning::Truth(self.as_truth(value)),
            pointer @ Meaning::Pointer(..) if definition.result.stars > 0 => pointer,
            value => Meaning::Number(self.as_number(value)?),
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
        let index = *(state.function_indices.entry(definition.at)).or_insert(state.functions.len());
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
        let body = self
            .expand(definition, &[Time::Now], values)?
            .formula()
            .clone();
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
