//! What the names in a clause stand for.

use vouch_acsl::syntax::{Expression, Syntax, TypeName};
use vouch_acsl::{Cell, Formula, Kind, Node, Time};
use vouch_programs::TermId;

use super::meaning::{Meaning, Reader};
use super::{Formal, Lowered};
use crate::lower::Typed;
use crate::lower::names::Binding;
use crate::lower::places::{Place, Site};
use crate::types::{Rank, Type};

impl<'a> Reader<'_, 'a> {
    /// Reads something in which a name has this meaning.
    pub fn with<T>(
        &mut self,
        variable: (&'a str, Meaning, Option<Cell>),
        read: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.scope.variables.push(variable);
        let result = read(self)?;
        self.scope.variables.pop();
        Ok(result)
    }

    pub fn name(&mut self, name: &'a str) -> Lowered<Meaning> {
        if let Some((_, meaning, _)) = self.scope.variables.iter().rfind(|it| it.0 == name) {
            return Ok(meaning.clone());
        } else if let Some(formal) = self.formal(name) {
            // In a contract, a parameter is what the caller passed.
            let is_at_start = self.formals.is_some() && self.kind != Kind::Postcondition;
            return self.variable(formal, if is_at_start { Time::Now } else { Time::Entry });
        }
        match (name, self.binding(name)) {
            ("\\true" | "\\false", _) => Ok(Meaning::Truth(Formula::truth(name == "\\true"))),
            ("\\null", _) => Ok(Meaning::Pointer(self.null(), Type::Void)),
            ("\\result", _) => self.result(),
            (_, Some(Binding::Local(_))) if self.scope.time == Time::Entry => {
                self.refuse(format!("{name} has no value when the function is called"))
            }
            (_, Some(Binding::Local(place))) => self.place(name, &place),
            (_, Some(Binding::Global(key))) => {
                let place = self.lowering.global_place(&key)?;
                self.place(name, &place)
            }
            (_, Some(Binding::Enumerator(ty, value))) => {
                let value = self.lowering.integer_constant(ty, value);
                self.argument(value)
            }
            (_, Some(_)) => self.refuse(format!("{name} is no variable")),
            (_, None) => self.call(name, &[], &[]),
        }
    }

    pub fn formal(&self, name: &str) -> Option<Formal> {
        let lowering = &*self.lowering;
        match self.formals {
            _ if !self.scope.open.is_empty() => None,
            Some(formals) => Some(formals.iter().find(|it| it.0 == name)?.1),
            None if self.scope.time == Time::Entry && lowering.names.is_parameter(name) => {
                let source_name = |it: &Formal| &lowering.program.variable(it.variable).source_name;
                (lowering.formals().into_iter()).find(|it| source_name(it).as_deref() == Some(name))
            }
            None => None,
        }
    }

    /// A definition does not see the locals of the place where it is used.
    pub fn binding(&self, name: &str) -> Option<Binding> {
        let lowering = &*self.lowering;
        let local = lowering
            .names
            .get(name)
            .filter(|_| self.scope.open.is_empty());
        local.cloned().or_else(|| {
            lowering.tree.units[lowering.unit]
                .scope
                .get(name)
                .map(Binding::from)
        })
    }

    fn result(&mut self) -> Lowered<Meaning> {
        if self.kind != Kind::Postcondition
            || self.scope.time == Time::Entry
            || !self.scope.open.is_empty()
        {
            return self.refuse("\\result belongs in a postcondition, outside \\old");
        }
        let (frame, program) = (&self.lowering.frame, &mut self.lowering.program);
        let (ty, procedure) = (frame.result, program.procedure(frame.procedure));
        let variable = match (ty, procedure.result, procedure.parameters.last()) {
            (Type::Void, ..) => return self.refuse("the function has no result"),
            (Type::Record(_), _, Some(&variable)) => variable,
            (_, Some(variable), _) => variable,
            // This walk has taken main for the start, and the next will not.
            _ => return Ok(Meaning::Number(Formula::number(0))),
        };
        program.variables[variable.index()].source_name = Some("\\result".to_owned());
        self.variable(Formal { variable, ty }, Time::Now)
    }

    fn variable(&mut self, Formal { variable, ty }: Formal, time: Time) -> Lowered<Meaning> {
        let term = match (self.lowering.constants.get(&variable), time) {
            (Some(&constant), _) => Some(constant),
            (None, Time::Now) => Some(self.lowering.read_variable(variable)),
            (None, Time::Entry) => self.lowering.old_value(variable),
        };
        match (term, ty) {
            (None, _) => self.refuse("there is no earlier state here"),
            (Some(term), Type::Record(_)) => Ok(Meaning::Object(self.pointer(term), ty, time)),
            (Some(term), _) => self.argument(Typed::new(ty, term)),
        }
    }

    fn place(&mut self, name: &str, place: &Place) -> Lowered<Meaning> {
        let (ty, time) = (place.ty, self.scope.time);
        match place.site {
            Site::Variable(variable) => self.variable(Formal { variable, ty }, time),
            Site::Memory(_) => {
                let address = self.lowering.address_of(place)?;
                Ok(Meaning::Object(self.pointer(address), ty, time))
            }
            Site::Unmodelled(_) => self.refuse(format!("the value of {name} is not modelled")),
        }
    }

    pub fn address(&mut self, operand: &'a Expression) -> Lowered<Meaning> {
        if let Syntax::Name(name) = &operand.syntax
            && self.formal(name).is_none()
            && self.scope.variables.iter().all(|it| it.0 != name)
        {
            let place = match self.binding(name) {
                Some(Binding::Local(place)) => Some(place),
                Some(Binding::Global(key)) => Some(self.lowering.global_place(&key)?),
                _ => None,
            };
            if let Some(place) = place {
                let address = self.lowering.address_of(&place)?;
                return Ok(Meaning::Pointer(self.pointer(address), place.ty));
            }
        }
        match self.meaning(operand)? {
            Meaning::Object(address, ty, _) => Ok(Meaning::Pointer(address, ty)),
            _ => self.refuse("the operand has no address"),
        }
    }

    fn argument(&mut self, value: Typed) -> Lowered<Meaning> {
        if let Some(pointee) = self.lowering.types.pointee(value.ty) {
            return Ok(Meaning::Pointer(self.pointer(value.term), pointee));
        } else if let Some(constant) = self.lowering.as_integer(value) {
            return Ok(Meaning::Number(Formula::number(constant)));
        }
        let (cell, term) = (self.cell(value.ty)?, self.lowering.bits(value));
        let index = self.index_of(&[term]);
        Ok(Meaning::Number(Formula::new(Node::Integer(index, cell))))
    }

    fn pointer(&mut self, term: TermId) -> Formula {
        let is_writable = self.lowering.is_writable(term);
        Formula::new(Node::Pointer(self.index_of(&[term, is_writable])))
    }

    pub fn null(&mut self) -> Formula {
        let null = self.lowering.null();
        self.pointer(null)
    }

    fn index_of(&mut self, terms: &[TermId]) -> usize {
        let known = self.arguments.iter().position(|&it| it == terms[0]);
        known.unwrap_or_else(|| {
            self.arguments.extend(terms);
            self.arguments.len() - terms.len()
        })
    }

    /// `None` for `integer`.
    pub fn type_named(&mut self, name: &TypeName) -> Lowered<Option<Type>> {
        let words: Vec<&str> = name.words.iter().map(String::as_str).collect();
        let count = |word| words.iter().filter(|&&it| it == word).count();
        let is_plain =
            |word: &&str| ["signed", "unsigned", "char", "short", "int", "long"].contains(word);
        let bound = match words[..] {
            ["struct" | "union" | "enum", tag] => self.binding(&format!(" {tag}")),
            [word] => self.binding(word),
            _ => None,
        };
        let mut ty = match (&words[..], bound) {
            (_, Some(Binding::Type(ty))) => ty,
            (["integer"], _) if name.stars == 0 => return Ok(None),
            (["void"], _) => Type::Void,
            (["_Bool" | "boolean"], _) => Type::Bool,
            (["char"], _) => {
                let types = &self.lowering.types;
                Type::Integer(types.integer(Rank::PlainChar, types.char_is_signed))
            }
            ([_, ..], _) if words.iter().all(is_plain) => {
                let rank = match (count("char"), count("short"), count("long")) {
                    (1.., ..) => Rank::Char,
                    (_, 1.., _) => Rank::Short,
                    (.., 0) => Rank::Int,
                    (.., 1) => Rank::Long,
                    _ => Rank::LongLong,
                };
                Type::Integer(self.lowering.types.integer(rank, count("unsigned") == 0))
            }
            _ => return self.refuse(format!("the type {} is not supported", words.join(" "))),
        };
        for _ in 0..name.stars {
            ty = self.lowering.types.pointer_to(ty);
        }
        Ok(Some(ty))
    }
}
