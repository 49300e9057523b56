//! Re-checks a model checker's invariants and counterexamples.
