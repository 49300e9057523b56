//! A model checker that writes evidence for every verdict.
