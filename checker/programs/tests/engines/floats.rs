//! Verdicts that rest on how floats round.

use vouch_program_engines::Engine;

use super::never_fails;
use crate::harness::{is_safe, twins};

#[test]
fn each_program_is_safe_and_its_twin_is_not() {
    for body in [
        "float x = any_float(); if (x > 0 && x < «1e7¦1e8» && x + 1 == x) fail();",
        "float x = any_float(); if («x == x¦1» && !(x < 0 || x >= 0)) fail();",
        "int n = any(); if ((«double¦float»)n == 16777216 && n != 16777216) fail();",
        "double sum = 0; for (int i = 0; i < 8; i++) sum += «0.125¦0.1»; if (sum != 1 && sum != 0.8) fail();",
        "float x = any_float(); if (x >= 0 && «floorf¦roundf»(x) > x) fail();",
    ] {
        let text = format!(
            "#include <math.h>\nfloat __VERIFIER_nondet_float(void);
            #define any_float __VERIFIER_nondet_float\nint main() {{ {body} }}"
        );
        let verdicts = twins(&text).map(|text| is_safe(&never_fails(&text), Engine::Portfolio));
        assert_eq!(verdicts, [Ok(true), Ok(false)], "{body}");
    }
}
