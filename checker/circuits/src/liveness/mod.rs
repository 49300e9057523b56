//! Justice and fairness.
