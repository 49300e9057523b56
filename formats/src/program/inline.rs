//! Expanding calls in place, and setting aside what the engines do not model.
