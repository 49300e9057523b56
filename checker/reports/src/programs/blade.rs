//! The answer in the layout of the Blade model checker, whose users count lines from both ends.

use std::iter;

use vouch_program_engines::Graph;
use vouch_programs::{LocationId, Node, Program, Sort, TermId, Terms};

use super::path::ErrorPath;

pub struct Counts {
    pub queries: u64,
    pub reused_queries: u64,
    pub largest_formula: u64,
    pub predicates: u64,
    pub nodes: u64,
}

/// The first line of a SAFE answer.
pub const SAFE: &str = "no counter example found";

/// The first line of an UNSAFE answer: the nodes of the run, backwards.
pub fn counterexample(program: &Program, path: &ErrorPath) -> String {
    let name = |&node: &LocationId| program.location(node).name.as_deref();
    Vec::from_iter(path.nodes.iter().rev().filter_map(name)).join(" ")
}

/// What follows the first line.
pub fn statistics(program: Option<&Program>, graph: Option<&Graph>, counts: Counts) -> String {
    let name = |location| program?.location(location).name.as_deref();
    // A location that Vouch added, such as the start, stands for the node that it leads to.
    let next = |&location: &LocationId| Some(program?.location(location).edges.first()?.to);
    let mut tree = String::new();
    if let Some(graph) = graph {
        for node in &graph.nodes {
            let predicates = predicates(&graph.terms, &node.formula);
            let id = iter::successors(Some(node.location), next).find_map(name);
            let id = id.unwrap_or("-");
            tree += &format!("[ Node ID:{id} # Pred:{predicates} ]\n");
        }
    }
    let Counts {
        queries,
        reused_queries: reused,
        largest_formula,
        predicates,
        nodes,
    } = counts;
    let all = queries + reused;
    let [per_node, no_slices, reuse] =
        [(predicates, nodes), (0, nodes), (reused, all)].map(|(above, below)| ratio(above, below));
    format!(
        "Statistics:\n\
         {tree}\
         # Predicates:{predicates} # Nodes:{nodes} Ratio:{per_node}\n\
         # At Slices:0 # Nodes:{nodes} Ratio:{no_slices}\n\
         # All Query:{all} # Reuse Query:{reused} Ratio:{reuse}\n\
         \n\
         Number of Query: {queries}\n\
         Max Complexity of Formulae: {largest_formula}\n"
    )
}

/// The distinct comparisons. An automaton has no Boolean variables.
fn predicates(terms: &Terms, formula: &[TermId]) -> usize {
    let compares = |&term: &TermId| match terms.node(term) {
        Node::Apply(_, operands) => {
            terms.sort(term) == Sort::Bool && terms.sort(operands[0]) != Sort::Bool
        }
        _ => false,
    };
    let cone = terms.cone(formula.iter().copied());
    cone.into_iter().filter(compares).count()
}

/// To six significant digits, as C++ prints it.
fn ratio(above: u64, below: u64) -> String {
    match format!("{:.5e}", above as f64 / below as f64).parse::<f64>() {
        Ok(rounded) if rounded.is_finite() => rounded.to_string(),
        _ => "nan".to_owned(),
    }
}
