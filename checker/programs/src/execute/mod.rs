//! Running a program on concrete values.
