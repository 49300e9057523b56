//! What an AIGER file's comments say about its properties.

use std::collections::{HashMap, HashSet};

use vouch_circuits::Circuit;

/// By position, such as `b3` or `c0`.
#[derive(Default)]
pub struct Annotations<'a> {
    pub sources: HashMap<&'a str, &'a str>,
    pub covers: HashSet<&'a str>,
}

impl<'a> Annotations<'a> {
    pub fn of(circuit: &'a Circuit) -> Self {
        let mut annotations = Annotations::default();
        for comment in &circuit.comments {
            match comment.trim().split_once(' ') {
                Some(("vouch-source", rest)) => annotations.sources.extend(rest.split_once(' ')),
                Some(("vouch-cover", id)) => _ = annotations.covers.insert(id),
                _ => {}
            }
        }
        annotations
    }
}
