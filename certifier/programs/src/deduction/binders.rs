//! Putting a value in the place of a bound variable.

use rustc_hash::FxHashMap;
use vouch_programs::Operator;

use super::invalid;
use crate::formula::{Linear, Node, Word};
use crate::progress::Result;
use crate::symbolic::Paths;

/// The value has no free bound variable, so none is caught. If the variable is that of a recursive
/// function, that has this `definition`, and its calls within the root become binders.
pub fn substitute(
    paths: &mut Paths,
    root: Word,
    [variable, value]: [Word; 2],
    definition: Option<Word>,
) -> Result<Word> {
    if paths.words.sort(variable) != paths.words.sort(value) {
        return invalid("a step's term has another width than its variable");
    }
    let (mut done, mut pending) = (FxHashMap::from_iter([(variable, value)]), vec![root]);
    while let Some(&word) = pending.last() {
        paths.tick()?;
        let node = paths
            .words
            .node(word)
            .filter(|_| !done.contains_key(&word))
            .cloned();
        // So many operands stay as they are, since the variable there is not this one's value.
        let (old, kept) = match node.as_deref() {
            Some(Node::Function(_, arguments)) => (arguments.to_vec(), 0),
            Some(Node::Sum(sum)) => (sum.terms.iter().map(|term| term.0).collect(), 0),
            Some(Node::Apply(Operator::Recur(_), operands)) => (operands.to_vec(), 1),
            Some(Node::Apply(operator, operands)) if operator.binds() => {
                (operands.to_vec(), 1 + usize::from(operands[0] == variable))
            }
            Some(Node::Apply(_, operands)) => (operands.to_vec(), 0),
            _ => (Vec::new(), 0),
        };
        if let Some(&open) = old[kept..].iter().find(|it| !done.contains_key(it)) {
            pending.push(open);
            continue;
        }
        let new = Vec::from_iter(
            old[..kept]
                .iter()
                .chain(old[kept..].iter().map(|it| &done[it]))
                .copied(),
        );
        let (sort, words) = (paths.words.sort(word), &mut paths.words);
        let result = match (node.as_deref(), definition) {
            (Some(Node::Apply(Operator::Recur(_), _)), Some(body)) if old[0] == variable => {
                words.apply(Operator::Recursion, &[variable, body, new[1]])
            }
            _ if new == old => word,
            (Some(&Node::Function(function, _)), _) => {
                words.function(function, [new[0], new[1]], sort)
            }
            (Some(Node::Sum(sum)), _) => {
                let start = Linear::default().shifted(sum.constant.clone());
                let terms = sum.terms.iter().zip(new);
                words.sum(
                    terms.fold(start, |all, (term, new)| {
                        all.plus(term.1.clone(), &words.linear(new))
                    }),
                    sort,
                )
            }
            (Some(&Node::Apply(Operator::IfThenElse, _)), _) => {
                words.choose(new[0], new[1], new[2])
            }
            (Some(&Node::Apply(operator, _)), _) => words.apply(operator, &new),
            _ => word,
        };
        done.entry(word).or_insert(result);
        pending.pop();
    }
    Ok(done[&root])
}
