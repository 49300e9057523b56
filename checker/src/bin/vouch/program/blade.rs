//! The answer in the layout of the Blade model checker, whose users count lines from both ends.

use std::iter;

use vouch_program_engines::{Monitor, Statistics};
use vouch_programs::{LocationId, Node, Program, Sort, TermId, Terms};
use vouch_source::printable;

use super::Conclusion;
use crate::exit::Status;

pub fn text(conclusion: &Conclusion, program: Option<&Program>, monitor: &Monitor) -> String {
    let name = |location| program?.location(location).name.as_deref();
    let first = match (conclusion.status, &conclusion.path) {
        (Status::Safe, _) => "no counter example found".to_owned(),
        (_, Some(path)) => {
            let nodes = path.nodes.iter().rev().filter_map(|&node| name(node));
            nodes.collect::<Vec<_>>().join(" ")
        }
        (status, None) => printable(&status.headline(conclusion.reason.as_deref().unwrap_or(""))),
    };
    // A location that Vouch added, such as the start, stands for the node that it leads to.
    let next = |&location: &LocationId| Some(program?.location(location).edges.first()?.to);
    let mut tree = String::new();
    if let Some(graph) = monitor.graph() {
        for node in &graph.nodes {
            let predicates = predicates(&graph.terms, &node.formula);
            let id = iter::successors(Some(node.location), next).find_map(name);
            let id = id.unwrap_or("-");
            tree += &format!("[ Node ID:{id} # Pred:{predicates} ]\n");
        }
    }
    let Statistics {
        queries,
        reused_queries: reused,
        largest_formula,
        predicates,
        nodes,
        ..
    } = monitor.statistics();
    let all = queries + reused;
    let [per_node, no_slices, reuse] =
        [(predicates, nodes), (0, nodes), (reused, all)].map(|(above, below)| ratio(above, below));
    format!(
        "{first}\n\
         Statistics:\n\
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
