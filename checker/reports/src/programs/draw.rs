//! A program's automaton, or the abstraction that refinement made of it, as Graphviz text.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use vouch_evidence::programs::{Evidence, Invariants};
use vouch_program_engines::Graph;
use vouch_programs::{Edge, LocationId, Program, Role, Target};
use vouch_source::text::for_dot;
use vouch_task::Task;

/// Graphviz refuses very long strings.
const LONGEST_LINE: usize = 200;
const MOST_LINES: usize = 12;
const STYLE: &str = "  graph [pad=0.3, fontname=Helvetica];\n  \
    node [style=filled, fillcolor=white, fontname=Helvetica, fontsize=11];\n  \
    edge [fontname=Helvetica, fontsize=10];\n";

/// Graphviz text.
pub struct Drawing {
    pub text: String,
    pub nodes: usize,
}

pub fn automaton(task: &Task) -> Drawing {
    let program = &task.program;
    let (mut text, mut nodes) = (format!("digraph automaton {{\n{STYLE}"), 0);
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for (location, id) in program.locations.iter().zip((0..).map(LocationId)) {
        if task.c.is_none() && location.name.is_some() {
            named
                .entry(location.procedure.index())
                .or_default()
                .push(id);
        }
    }
    for (index, procedure) in program.procedures.iter().enumerate() {
        let entry = settle(program, procedure.entry);
        let mut pending = named.remove(&index).unwrap_or_default();
        pending.push(entry);
        let (mut drawn, mut body, mut is_in_source) = (BTreeSet::new(), String::new(), false);
        while let Some(id) = pending.pop() {
            if !drawn.insert(id) {
                continue;
            }
            body += &format!("    n{} [{}];\n", id.0, node(task, id, &[]));
            is_in_source |= program.location(id).position.line > 0;
            for edge in &program.location(id).edges {
                let (edge, to) = follow(program, edge);
                body += &format!("    n{} -> n{} [{}];\n", id.0, to.0, arrow(edge));
                pending.push(to);
            }
        }
        // The others are the C library's.
        if is_in_source {
            let name = task
                .c
                .as_ref()
                .map_or(String::new(), |_| escape(&procedure.name));
            text += &format!(
                "  subgraph cluster{index} {{\n    label=\"{name}\";\n    color=gray;\n    \
                 entry{index} [shape=point];\n    entry{index} -> n{};\n{body}  }}\n",
                entry.0
            );
            nodes += drawn.len();
        }
    }
    Drawing {
        text: text + "}\n",
        nodes,
    }
}

/// The only edge of a location that the front end added.
fn passage(program: &Program, id: LocationId) -> Option<&Edge> {
    let location = program.location(id);
    match &location.edges[..] {
        [edge] if location.name.is_none() => Some(edge),
        _ => None,
    }
}

/// The first location from `id` on that has something to show.
fn settle(program: &Program, id: LocationId) -> LocationId {
    let next = |&id: &LocationId| {
        let hidden =
            passage(program, id).filter(|edge| matches!(edge.role, Role::Hidden | Role::Lap));
        hidden.map(|edge| edge.to)
    };
    let chain = std::iter::successors(Some(id), next);
    chain.take(program.locations.len()).last().unwrap_or(id)
}

/// The edge to draw in place of this one and of the hidden ones around it, and its end.
fn follow<'p>(program: &'p Program, edge: &'p Edge) -> (&'p Edge, LocationId) {
    let to = settle(program, edge.to);
    match passage(program, to) {
        Some(next) if matches!(edge.role, Role::Hidden | Role::Lap) => {
            (next, settle(program, next.to))
        }
        _ => (edge, to),
    }
}

fn arrow(edge: &Edge) -> String {
    let text = match &edge.role {
        Role::Hidden | Role::Lap => return "style=dotted".to_owned(),
        Role::Step(text) => text.clone(),
        Role::Branch(text, true) => format!("[{text}]"),
        Role::Branch(text, false) => format!("[!({text})]"),
        Role::Enter(function) => format!("call {function}"),
        Role::Leave(function) => format!("back from {function}"),
    };
    format!("label=\" {}\"", escape(&text))
}

/// The attributes of a location, with `lines` below its name.
fn node(task: &Task, id: LocationId, lines: &[&str]) -> String {
    let location = task.program.location(id);
    let name = match (&location.name, location.position.line) {
        (Some(name), _) => name.clone(),
        _ if id == task.program.procedure(task.program.start).entry => "start".to_owned(),
        (None, line @ 1..) if task.c.is_some() => format!("line {line}"),
        (None, _) => String::new(),
    };
    let (style, target) = match &location.target {
        Some(Target::Violation(violation)) => (
            "shape=doubleoctagon, color=red, fillcolor=mistyrose",
            task.c.as_ref().map(|_| task.property_name(*violation)),
        ),
        Some(Target::Unmodelled(reason)) => ("shape=octagon, fillcolor=gray88", Some(&**reason)),
        None if lines.is_empty() => ("shape=oval", None),
        None => ("shape=box", None),
    };
    let cut = (lines.len() > MOST_LINES).then_some("...");
    let lines = lines.iter().copied().take(MOST_LINES).chain(cut);
    let label: Vec<String> = [&*name]
        .into_iter()
        .chain(target)
        .chain(lines)
        .map(escape)
        .collect();
    format!("{style}, label=\"{}\"", label.join("\\n"))
}

/// The graph that refinement left, with the verdict as its caption.
pub fn reachability(task: &Task, graph: &Graph, verdict: &str) -> io::Result<Drawing> {
    let mut text = format!(
        "digraph reachability {{\n{STYLE}  label=\"{}\";\n",
        escape(verdict)
    );
    // Formulas read as they do in evidence.
    let mut evidence = Evidence::Invariants(Invariants::new(graph.terms.clone(), BTreeMap::new()));
    for (index, state) in graph.nodes.iter().enumerate() {
        if let Evidence::Invariants(invariants) = &mut evidence {
            invariants.facts = BTreeMap::from([(state.location, state.formula.clone())]);
        }
        let mut written = Vec::new();
        evidence.write(&task.program, &mut written)?;
        let written = String::from_utf8_lossy(&written);
        let facts: Vec<&str> = (written.lines())
            .filter_map(|line| {
                line.strip_prefix("  fact ")
                    .or(line.strip_prefix("define "))
            })
            .collect();
        text += &format!("  n{index} [{}];\n", node(task, state.location, &facts));
    }
    text += "  entry [shape=point];\n  entry -> n0;\n";
    for (from, to) in &graph.edges {
        text += &format!("  n{from} -> n{to};\n");
    }
    Ok(Drawing {
        text: text + "}\n",
        nodes: graph.nodes.len(),
    })
}

fn escape(text: &str) -> String {
    for_dot(text, LONGEST_LINE)
}
