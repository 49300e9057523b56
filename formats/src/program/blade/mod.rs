//! Blade's text format for control-flow automata.
