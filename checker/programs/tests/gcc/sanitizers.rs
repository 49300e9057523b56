//! Seeded programs that may have undefined behaviour, against the sanitizers of clang and gcc. What
//! one of them reports is never safe, and a counterexample fails under one of them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use fastrand::Rng;
use vouch_c::{Check, Options};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::Engine;
use vouch_program_engines::execute::{self, End};
use vouch_programs::{Value, Violation};
use vouch_test_kit::{cases, scratch, seed};

use super::WORK;
use crate::harness::{decide, read_with};

const CASES_PER_FILE: u64 = 40;
const BUILDS: [(&str, &str); 3] = [
    ("clang", "-fsanitize=address,undefined"),
    ("gcc", "-fsanitize=address,undefined,bounds-strict"),
    ("clang", "-fsanitize=memory"),
];
/// What a safe case is run on, in every pair.
const INPUTS: [i32; 9] = [0, 1, -1, 2, 5, 31, 46341, i32::MAX, i32::MIN];

const HEAD: &str = "#include <stdlib.h>\n#include <string.h>\n#include <limits.h>\n\
    struct record { int n; short row[3]; unsigned char text[4]; long tail; };\n\
    unsigned sink;\nstatic void use(long long value) { if (value) sink++; }\n";

/// Runs a case on each pair of inputs.
const DRIVER: &str = "\
    int main(int count, char **words) {\n\
        for (int i = 2; i < count; i += 2) cases[atoi(words[1])](atoi(words[i]), atoi(words[i + 1]));\n}\n";

struct Generator(Rng);

impl Generator {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.0.usize(..choices.len())].to_owned()
    }

    /// Mostly within `length`, and never so far beyond that it skips a sanitizer's guard.
    fn index(&mut self, length: u32) -> String {
        let modulus = length + u32::from(self.0.u8(..10) == 0);
        format!("(unsigned){} % {modulus}", self.pick(&["a", "b", "x", "u"]))
    }

    fn number(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.0.u8(..14) {
                0 => format!("r.row[{}]", self.index(3)),
                1 => format!("grid[{}][{}]", self.index(2), self.index(3)),
                2 => format!("block[{}]", self.index(4)),
                3 => format!("(a & {})", self.pick(&["7", "31", "255", "65535"])),
                _ => self.pick(&[
                    "(short)a",
                    "(signed char)b",
                    "x",
                    "u",
                    "r.n",
                    "3",
                    "1u",
                    "-2",
                    "7L",
                    "(b % 9)",
                ]),
            };
        }
        let [left, right] = [(); 2].map(|()| self.number(depth - 1));
        match self.0.u8(..9) {
            0 => format!(
                "({left} << ({right} & {}))",
                self.pick(&["3", "15", "31", "32"])
            ),
            1 => format!(
                "({left} {} ({right} | {}))",
                self.pick(&["/", "%"]),
                self.pick(&["1", "1", "2", "0"])
            ),
            2 => format!("({left} ? {right} : {})", self.number(depth - 1)),
            3 => format!("({left} * {})", self.pick(&["2", "-3", "1000", "65537"])),
            _ => format!(
                "({left} {} {right})",
                self.pick(&["+", "-", "&", "^", "<", "&&", "||"])
            ),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let value = self.0.u32(..3);
        let value = self.number(value);
        match self.0.u8(..18) {
            0 | 1 if depth > 0 => format!(
                "if ({value}) {{ {} }} else {{ {} }}",
                self.statement(depth - 1),
                self.statement(depth - 1)
            ),
            2 if depth > 0 => format!(
                "for (int i = 0; i < 3; i++) {{ {} }}",
                self.statement(depth - 1)
            ),
            3 => format!("r.text[{}] = {value};", self.index(4)),
            4 => format!("block[{}] = {value};", self.index(4)),
            5 => format!(
                "{{ int late; if ({value} {}) late = 1; if (late) sink++; }}",
                self.pick(&["|| 1", "|| 1", ""])
            ),
            6 => format!(
                "{{ short part[2]; part[0] = 1; part[{}] = 1; if (part[{}]) sink++; }}",
                self.index(2),
                self.pick(&["0", "0", "1"])
            ),
            7 => format!(
                "use(*(int *)(bytes + ({}) * {}));",
                self.index(2),
                self.pick(&["4", "4", "2"])
            ),
            8 => format!(
                "if ({value} == {}) {{ free(block); {} }}",
                self.0.u8(..4),
                self.pick(&["return;", "return;", ""])
            ),
            9 => format!(
                "{}(bytes + {}, bytes, 3);",
                self.pick(&["memcpy", "memmove"]),
                self.pick(&["4", "5", "5", "2", "10"])
            ),
            10 => format!(
                "if ({value} == 77) {}",
                self.pick(&["return;", "{ free(block); return; }"])
            ),
            11..14 => format!(
                "{} {} {value};",
                self.pick(&["x", "u", "r.n", "r.tail"]),
                self.pick(&["=", "=", "+=", "^="])
            ),
            _ => format!("use({value});"),
        }
    }

    fn case(&mut self, number: u64) -> String {
        let statements = Vec::from_iter((0..self.0.u8(1..5)).map(|_| self.statement(2)));
        format!(
            "void case{number}(int a, int b) {{\n  int x = b % 100, grid[2][3] = {{{{1, 2}}, {{3}}}}; unsigned u = a;\n  \
             struct record r = {{1}}; _Alignas(4) char bytes[12] = {{0}};\n  int *block = calloc(4, sizeof(int));\n  {}\n  free(block);\n}}\n",
            statements.join("\n  ")
        )
    }
}

fn build(name: &str, cases: &[String]) -> Vec<PathBuf> {
    let table = String::from_iter((0..cases.len()).map(|it| format!("case{it}, ")));
    let source = scratch().join(format!("{name}.c"));
    fs::write(
        &source,
        format!(
            "{HEAD}{}void (*cases[])(int, int) = {{ {table} }};\n{DRIVER}",
            cases.concat()
        ),
    )
    .unwrap();
    let built = BUILDS.iter().enumerate().map(|(index, (compiler, flag))| {
        let binary = scratch().join(format!("{name}-{index}"));
        let mut command = Command::new(compiler);
        command
            .args([
                flag,
                "-w",
                "-fno-builtin",
                "-fno-sanitize-recover=all",
                "-o",
            ])
            .arg(&binary)
            .arg(&source);
        assert!(
            command.status().expect("it is installed").success(),
            "{compiler} {flag}"
        );
        binary
    });
    built.collect()
}

/// The first complaint of a sanitizer.
fn complaint(binaries: &[PathBuf], case: usize, inputs: &[i32]) -> Option<String> {
    binaries.iter().find_map(|binary| {
        // Some sanitizers cannot start in the address space that a new kernel lays out at random.
        let mut command = Command::new("setarch");
        command
            .arg("-R")
            .arg(binary)
            .arg(case.to_string())
            .args(inputs.iter().map(i32::to_string));
        let options = "symbolize=0:detect_stack_use_after_return=0";
        let output = command
            .envs([
                ("ASAN_OPTIONS", options),
                ("MSAN_OPTIONS", options),
                ("LSAN_OPTIONS", "use_stacks=0:use_registers=0"),
            ])
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(
            output.status.success() || text.contains("Sanitizer") || text.contains("runtime error"),
            "{text}"
        );
        (!output.status.success()).then_some(text)
    })
}

#[test]
#[ignore = "needs clang with its sanitizers"]
fn verdicts_agree_with_the_sanitizers() {
    let pairs = Vec::from_iter(
        INPUTS
            .into_iter()
            .flat_map(|a| INPUTS.map(|b| [a, b]))
            .flatten(),
    );
    let (mut safe, mut kinds) = (0, std::collections::BTreeMap::<Violation, u32>::new());
    for file in 0..cases(CASES_PER_FILE).div_ceil(CASES_PER_FILE) {
        let mut generator = Generator(Rng::with_seed(seed() << 32 | file));
        let cases = Vec::from_iter((0..CASES_PER_FILE).map(|number| generator.case(number)));
        let binaries = build("sanitized", &cases);
        for (number, case) in cases.iter().enumerate() {
            let options = Options {
                function: Some(format!("case{number}")),
                skip: [Check::AllocationFailure].into(),
                ..Options::default()
            };
            let program = read_with(&format!("{HEAD}{case}"), &options).for_verification();
            let evidence =
                decide(&program, Engine::Bounded).unwrap_or_else(|reason| panic!("{case}{reason}"));
            let Evidence::Counterexample(choices) = evidence else {
                assert_eq!(
                    complaint(&binaries, number, &pairs),
                    None,
                    "this is called safe:\n{case}"
                );
                safe += 1;
                continue;
            };
            let End::Violation(violation) = execute::run(&program, &choices, WORK).end else {
                panic!("the counterexample does not fail:\n{case}");
            };
            let inputs = choices
                .inputs
                .iter()
                .filter_map(Value::as_signed)
                .map(|it| it as i32);
            let inputs = Vec::from_iter(inputs.chain([0; 2]).take(2));
            let is_reported = complaint(&binaries, number, &inputs).is_some();
            assert!(
                is_reported,
                "no sanitizer reports {violation:?} for {inputs:?}:\n{case}"
            );
            *kinds.entry(violation).or_default() += 1;
        }
    }
    println!("{safe} safe, and {kinds:?}");
    assert!(safe >= 5 && kinds.len() >= 4, "{safe} safe, and {kinds:?}");
}
