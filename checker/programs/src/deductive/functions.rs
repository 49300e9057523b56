//! Recursive logic functions.
//!
//! A definition that does not end may contradict itself, and then everything would follow. So a
//! call within it is only unfolded where a measure decreases towards zero. Elsewhere nothing is
//! known of its value. That holds of every function that satisfies the definition, whichever
//! measure is guessed.

use std::mem;

use num_traits::Signed;
use vouch_acsl::{Formula, Function, Node, Time};

use super::Modelled;
use super::formulas::{Place, Translator};
use super::memory::index;
use super::script::ARRAY;

impl Translator<'_, '_> {
    pub fn call(&mut self, id: usize, arguments: &[Formula], time: Time) -> Modelled<String> {
        let function = &self.deduction.contracts.functions[id];
        let (mut numbers, mut all) = (Vec::new(), String::new());
        for (argument, (_, pointee)) in arguments.iter().zip(&function.parameters) {
            if let Some(cell) = pointee {
                let Place {
                    array,
                    start,
                    distance,
                } = self.place(argument, *cell, time)?;
                all += &format!(" {array}");
                numbers.push(if distance == "0" {
                    start
                } else {
                    index(&start, &distance)
                });
            } else {
                numbers.push(self.text(argument)?);
            }
            all += &format!(" {}", numbers[numbers.len() - 1]);
        }
        let Some((_, name)) = self.within.as_ref().filter(|it| it.0 == id) else {
            return Ok(format!("({}{all})", self.define(id, function)?));
        };
        let parameters: Vec<String> = function
            .parameters
            .iter()
            .map(|it| self.name(it.0))
            .collect();
        let [before, after] = [&parameters, &numbers].map(|values| measure(function, values));
        Ok(format!(
            "(ite (and (<= 0 {before}) (< {after} {before})) ({name}{all}) ({name}.any{all}))"
        ))
    }

    fn define(&mut self, id: usize, function: &Function) -> Modelled<String> {
        const NAME: &str = "NAME";
        let bound = mem::replace(
            &mut self.bound,
            function.parameters.iter().map(|it| it.0).collect(),
        );
        let within = self.within.replace((id, NAME.to_owned()));
        let (body, mut variables, mut sorts) =
            (self.text(&function.body)?, String::new(), String::new());
        let mut names = String::new();
        for &(parameter, pointee) in &function.parameters {
            let name = self.name(parameter);
            if pointee.is_some() {
                variables += &format!("({name}.cells {ARRAY})");
                sorts += ARRAY;
                names += &format!(" {name}.cells");
            }
            variables += &format!("({name} Int)");
            sorts += " Int ";
            names += &format!(" {name}");
        }
        (self.bound, self.within) = (bound, within);
        let result = if function.is_predicate { "Bool" } else { "Int" };
        Ok(self.deduction.script.once(&format!("function {id}"), |name| {
            let body = body.replace(NAME, name);
            format!(
                "(declare-fun {name}.any ({sorts}) {result})\n(declare-fun {name} ({sorts}) {result})\n\
                 (assert (forall ({variables}) (! (= ({name}{names}) {body}) :pattern (({name}{names})))))"
            )
        }))
    }
}

/// The last number that the first recursive call changes. If that grows, its distance from the
/// next number.
fn measure(function: &Function, values: &[String]) -> String {
    let (parameters, mut measure) = (&function.parameters, "0".to_owned());
    function.body.any(&mut |node| {
        let Node::Call(_, arguments, _) = node else {
            return false;
        };
        let numbers =
            || (0..parameters.len().min(arguments.len())).filter(|&it| parameters[it].1.is_none());
        let Some(changed) =
            numbers().rfind(|&it| *arguments[it].node() != Node::Bound(parameters[it].0))
        else {
            return false;
        };
        let limit = numbers()
            .find(|&it| it > changed)
            .or(numbers().rfind(|&it| it < changed));
        measure = match limit.filter(|_| arguments[changed].split().1.is_positive()) {
            Some(limit) => format!("(- {} {})", values[limit], values[changed]),
            None => values[changed].clone(),
        };
        true
    });
    measure
}
