//! BTOR2 models and counterexamples.
