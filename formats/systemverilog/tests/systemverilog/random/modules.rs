//! Random modules: wires, functions, combinational and clocked processes, and memories.

use fastrand::Rng;

use super::PORTS;
use super::expressions::{Scope, Variable, pick};

pub const INPUT_BITS: usize = 128;

pub struct Module {
    pub text: String,
    /// What its output is made of, from the highest bits down, with their widths.
    shown: Vec<(String, i32)>,
}

/// What the statements of one process may do.
struct Process<'a> {
    scope: Scope,
    targets: &'a [Variable],
    operator: &'a str,
    is_in_loop: bool,
}

impl Module {
    pub fn new(
        rng: &mut Rng,
        index: usize,
        has_two_clocks: bool,
        is_for_verilator: bool,
    ) -> Module {
        let mut scope = Scope {
            is_for_verilator,
            ..Scope::default()
        };
        let mut body = String::new();
        for name in ["a", "b", "c"] {
            let input = Variable::new(rng, name.into());
            let lowest = rng.i32(0..INPUT_BITS as i32 - input.width);
            body += &format!(
                "  wire {} = in[{lowest} +: {}];\n",
                input.declaration(),
                input.width
            );
            scope.variables.push(input);
        }
        body += &function(rng, "f", is_for_verilator);
        scope.functions.push("f".into());
        let mut registers = ["q", "r", "ram"].map(|name| Variable::new(rng, name.into()));
        let (lower, count) = (rng.i32(0..3), rng.i32(2..13));
        registers[2].words = Some((lower, count));
        let [q, r, ram] = registers.each_ref().map(Variable::declaration);
        let (last, start) = (lower + count - 1, rng.u32(..));
        let words = if rng.bool() {
            format!("{lower}:{last}")
        } else {
            format!("{last}:{lower}")
        };
        body +=
            &format!("  logic {q} = 32'd{start};\n  logic {r} = 1;\n  logic {ram} [{words}];\n");
        body += &format!("  initial for (int k = {lower}; k <= {last}; k++) ram[k] = k * 5;\n");
        scope.variables.extend(registers.clone());
        for number in 0..4 {
            let new = Variable::new(rng, format!("w{number}"));
            body += &combinational(rng, &scope, &new);
            scope.variables.push(new);
        }
        for register in &registers {
            body += &clocked(rng, &scope, register, has_two_clocks);
        }

        let words = scope.variables[3..].iter().filter(|it| it.words.is_none());
        let mut shown = Vec::from_iter(words.map(|it| (it.name.clone(), it.width)));
        for of in [&registers[2], &scope.variables[0], &scope.variables[6]] {
            shown.push(scope.part(rng, of, false));
        }
        let width: i32 = shown.iter().map(|(_, width)| width).sum();
        let parts = Vec::from_iter(shown.iter().map(|(part, _)| &part[..])).join(", ");
        let text = format!(
            "module m{index} ({PORTS}, output logic [{}:0] out);\n{body}  always_comb out = {{{parts}}};\nendmodule\n",
            width - 1
        );
        Module { text, shown }
    }

    /// What each bit of the output belongs to.
    pub fn output_bits(&self) -> impl Iterator<Item = &str> {
        (self.shown.iter()).flat_map(|(part, width)| (0..*width).map(|_| &part[..]))
    }
}

fn function(rng: &mut Rng, name: &str, is_for_verilator: bool) -> String {
    let [result, x, y, t] = [name, "x", "y", "t"].map(|name| Variable::new(rng, name.into()));
    let [result, first, second, local] = [&result, &x, &y, &t].map(Variable::declaration);
    let mut scope = Scope {
        variables: vec![x, y],
        functions: Vec::new(),
        is_for_verilator,
    };
    let start = scope.expression(rng, 1);
    scope.variables.push(t.clone());
    let [condition, early, late] = [1, 1, 2].map(|depth| scope.expression(rng, depth));
    let body = Process {
        scope,
        targets: &[t],
        operator: "=",
        is_in_loop: false,
    }
    .statement(rng, 1);
    format!(
        "  function automatic {result}(input {first}, input {second});\n    logic {local};\n    \
         t = {start};\n    if ({condition}) return {early};\n    {body}\n    return {late};\n  endfunction\n"
    )
}

fn combinational(rng: &mut Rng, scope: &Scope, new: &Variable) -> String {
    let (declaration, value) = (new.declaration(), scope.expression(rng, 3));
    let mut process = Process {
        scope: scope.clone(),
        targets: std::slice::from_ref(new),
        operator: "=",
        is_in_loop: false,
    };
    process.scope.variables.push(new.clone());
    let body = if rng.bool() {
        process.statement(rng, 3)
    } else {
        String::new()
    };
    format!(
        "  logic {declaration};\n  always_comb begin {} = {value}; {body} end\n",
        new.name
    )
}

fn clocked(rng: &mut Rng, scope: &Scope, register: &Variable, has_two_clocks: bool) -> String {
    let process = Process {
        scope: scope.clone(),
        targets: std::slice::from_ref(register),
        operator: "<=",
        is_in_loop: false,
    };
    let body = process.statement(rng, 3);
    let clock = match has_two_clocks {
        true => format!(
            "{} {}",
            pick(rng, "posedge negedge"),
            pick(rng, "clk other_clk")
        ),
        false => "posedge clk".into(),
    };
    if register.words.is_some() || rng.bool() {
        return format!("  always @({clock}) if (go) {body}\n");
    }
    let reset = format!("{} <= {}", register.name, rng.u8(..));
    format!("  always @({clock} or posedge rst) if (rst) {reset}; else if (go) {body}\n")
}

impl Process<'_> {
    fn statement(&self, rng: &mut Rng, depth: u32) -> String {
        let inner = |rng: &mut Rng| self.statement(rng, depth - 1);
        let value = self.scope.expression(rng, 2);
        match if depth == 0 { 0 } else { rng.u8(..9) } {
            0 | 1 => {
                let target = rng.choice(self.targets).unwrap();
                let (part, _) = self.scope.part(rng, target, false);
                let is_compound = self.operator == "=" && part == target.name;
                let operator = if is_compound {
                    pick(rng, "= = += -= ^= |=")
                } else {
                    self.operator
                };
                format!("{part} {operator} {value};")
            }
            2 | 3 => format!("begin {}\n    {} end", inner(rng), inner(rng)),
            4 => format!("begin if ({value}) {} end", inner(rng)),
            5 => format!("if ({value}) {}\n    else {}", inner(rng), inner(rng)),
            6 => {
                let (keyword, digits) = *rng
                    .choice(&[("case", "0 1"), ("casez", "0 1 ?"), ("casex", "0 1 x z")])
                    .unwrap();
                let mut text = format!("{keyword} (2'({value}))");
                for _ in 0..rng.u8(1..5) {
                    text += &format!(
                        "\n      2'b{}{}: {}",
                        pick(rng, digits),
                        pick(rng, digits),
                        inner(rng)
                    );
                }
                let otherwise = if rng.bool() {
                    format!("default: {}", inner(rng))
                } else {
                    String::new()
                };
                format!("{text} {otherwise} endcase")
            }
            7 if self.is_in_loop => {
                format!("begin if ({value}) {}; end", pick(rng, "break continue"))
            }
            _ => {
                let name = format!("i{depth}");
                let mut body = Process {
                    scope: self.scope.clone(),
                    is_in_loop: true,
                    ..*self
                };
                body.scope.variables.push(Variable {
                    name: name.clone(),
                    width: 32,
                    lower: 0,
                    is_ascending: false,
                    is_signed: true,
                    words: None,
                });
                let [first, second] = [(); 2].map(|()| body.statement(rng, depth - 1));
                format!(
                    "for (int {name} = 0; {name} < {}; {name}++) begin {first} {second} end",
                    rng.u8(1..4)
                )
            }
        }
    }
}
