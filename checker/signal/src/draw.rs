//! The dependency graph as Graphviz text.

use std::collections::BTreeSet;

use vouch_source::text::for_dot;

use crate::{Edge, Fact, Graph, Node, Program, Role};

/// The text, and how many nodes it has.
pub fn draw(program: &Program) -> (String, usize) {
    let graph = Graph::of(program);
    let named = (0..program.signals.len()).filter(|&id| program.signals[id].is_named());
    let named = named.flat_map(|id| [Node::Clock(id), Node::Value(id)]);
    // The clock of an expression is left out if it waits for nothing.
    let waiting = graph.edges.iter().map(|edge| edge.to);
    let nodes: BTreeSet<usize> = named.chain(waiting).map(Node::index).collect();

    let mut text = "digraph dependencies {\n  graph [pad=0.3];\n  \
        node [style=filled, fillcolor=white, fontname=Helvetica, fontsize=11];\n  \
        edge [fontname=Helvetica, fontsize=10];\n"
        .to_owned();
    for &index in &nodes {
        let node = Node::at(index);
        let style = match (node, program.signals[node.signal()].role) {
            (Node::Clock(_), _) => "shape=oval, style=dashed",
            (_, Role::Input | Role::Output) => "shape=box, fillcolor=lightblue",
            (_, Role::Local) => "shape=box",
            (_, Role::Expression) => "shape=box, color=gray, fillcolor=gray95",
        };
        let label = escape(&node.name(program));
        text += &format!("  n{index} [{style}, label=\"{label}\"];\n");
    }
    for (edge, is_cyclic) in graph.edges.iter().zip(graph.cyclic_edges()) {
        let (from, to) = (edge.from.index(), edge.to.index());
        if nodes.contains(&from) {
            let label = escape(&condition(program, &graph, edge));
            let style = if is_cyclic { ", color=red" } else { "" };
            text += &format!("  n{from} -> n{to} [label=\" {label}\"{style}];\n");
        }
    }
    (text + "}\n", nodes.len())
}

fn condition(program: &Program, graph: &Graph, edge: &Edge) -> String {
    let clock = |id: usize| {
        let is_named = program.signals[id].is_named();
        Node::Clock(if is_named { id } else { graph.clocks.class[id] }).name(program)
    };
    let describe = |fact: &Fact| match *fact {
        Fact::Present(id) => clock(id),
        Fact::Absent(id) => format!("not {}", clock(id)),
        Fact::True(id) => format!("[{}]", program.signals[id].name),
    };
    let mut facts: Vec<String> = edge.condition.iter().map(describe).collect();
    facts.dedup();
    facts.join(" and ")
}

fn escape(text: &str) -> String {
    for_dot(text, usize::MAX)
}
