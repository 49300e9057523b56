//! A run for each value of the inputs. The certifier checks all its evidence.

use vouch_c::{DataModel, Specification};
use vouch_program_engines::Engine;
use vouch_runtime::Reason;
use vouch_test_kit::rngs;

use crate::harness::{c_program, is_safe};

fn verdict(body: &str) -> Result<bool, Reason> {
    let text = format!("char __VERIFIER_nondet_char(void); int main(void) {{ {body} }}");
    is_safe(
        &c_program(&text, &Specification::Default, DataModel::Ilp32),
        Engine::Cases,
    )
}

#[test]
fn each_combination_is_run_and_no_other() {
    for mut random in rngs(12) {
        let [a, b] = [(); 2].map(|()| random.i32(-4..4));
        let [x, y] = [a, b].map(|least| least + random.choice([-1, 0, 1, 3, 4]).unwrap());
        let body = format!(
            "int x = any(), y = any(); if (x < {a} || x > {a} + 3 || y < {b} || y > {b} + 3) return 0;
             for (int i = 0; i < 3; i++) assert(i < 2 || x != {x} || y != {y});"
        );
        let is_reached = (a..a + 4).contains(&x) && (b..b + 4).contains(&y);
        assert_eq!(verdict(&body), Ok(!is_reached), "{body}");
    }
}

#[test]
fn a_narrow_input_may_have_all_its_values() {
    let body = "unsigned char n = __VERIFIER_nondet_char(); int sum = 0;
        for (int i = 0; i < n % 4; i++) sum += n;";
    assert_eq!(
        verdict(&format!("{body} assert(sum == n % 4 * n);")),
        Ok(true)
    );
    assert_eq!(verdict(&format!("{body} assert(sum < 765);")), Ok(false));
}

#[test]
fn nothing_else_may_be_arbitrary() {
    for fault in [
        "int unset; assert(unset != 77);",
        "int unset[2]; assert(unset[n] != 77);",
        "assert(any() != 77777777);",
    ] {
        let body = format!(
            "int n = any(); if (n < 0 || n > 1) return 0; for (int i = 0; i <= n; i++) {{ {fault} }}"
        );
        assert!(matches!(verdict(&body), Err(Reason::GaveUp(_))), "{fault}");
    }
}
