//! Automata and C programs, from the command line to the compiled counterexample.

mod benchmark;
mod blade;
mod claims;
mod empty_passes;
mod outputs;
mod svcomp;
mod verdicts;

use vouch_test_kit::Sandbox;

const UNREACH: &str = "--spec examples/programs/unreach-call.prp";

/// To decide it is to invert a hash, which no engine does while a test waits.
const HARD: &str = "\
void reach_error(void);
unsigned __VERIFIER_nondet_uint(void);
int main(void) {
    unsigned long long a = __VERIFIER_nondet_uint(), b = __VERIFIER_nondet_uint();
    for (int round = 0; round < 64; round++)
        a = (a ^ a >> 29) * 0xbf58476d1ce4e5b9ull + b;
    if (a == 0x0123456789abcdefull) reach_error();
}
";

fn with_file(name: &str, text: &str) -> Sandbox {
    Sandbox::with(&[(name, text)])
}
