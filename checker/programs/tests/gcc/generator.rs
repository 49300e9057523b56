//! Random C programs that end, and whose behaviour C and gcc define. Each statement has a line.

use fastrand::Rng;

use super::expressions::{constant, divisor, expression, integer_type, pick, place};
use super::records::{Record, initialiser, record};

struct Generator {
    rng: Rng,
    text: String,
    /// Counts the names given out.
    names: usize,
    /// The integers in scope, with a `#` for each index.
    places: Vec<String>,
    /// The structs and unions in scope, all of the type `record`.
    objects: Vec<String>,
    record: Record,
    /// What can be called with two integers.
    functions: Vec<String>,
    /// A function from `record` to `record`.
    changer: Option<String>,
    /// Statements that may leave the current block.
    exits: Vec<String>,
}

pub fn program(seed: u64, cases: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (mut text, mut calls) = (String::new(), String::new());
    for case in 0..cases {
        let inner = record(&mut rng, &format!("i{case}"), None);
        let record = record(&mut rng, &format!("r{case}"), Some(&inner));
        let mut generator = Generator {
            rng: rng.fork(),
            text: inner.definition + &record.definition,
            names: 10_000 * case as usize,
            places: Vec::new(),
            objects: Vec::new(),
            record,
            functions: Vec::new(),
            changer: None,
            exits: Vec::new(),
        };
        calls += &format!("{}();\n", generator.case());
        text += &generator.text;
    }
    format!("{text}int main(void) {{\n{calls}}}\n")
}

impl Generator {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn value(&mut self) -> String {
        let depth = self.rng.u32(..4);
        expression(&mut self.rng, &self.places, depth)
    }

    fn place(&mut self) -> String {
        place(&mut self.rng, &self.places, 1)
    }

    fn add_object(&mut self, object: String) {
        let paths = self.record.paths.iter();
        self.places
            .extend(paths.map(|path| format!("{object}{path}")));
        self.objects.push(object);
    }

    /// Writes globals and functions, and gives the name of the one that runs them.
    fn case(&mut self) -> String {
        let [scalar, array, object, pointer, case] = [(); 5].map(|()| self.name());
        let [first, second] = [(); 2].map(|()| integer_type(&mut self.rng));
        let [a, b, c] = [(); 3].map(|()| constant(&mut self.rng));
        let (record, initialiser) = (
            self.record.name.clone(),
            initialiser(&mut self.rng, &self.record),
        );
        self.line(format!("{first} {scalar} = {a};"));
        self.line(format!(
            "{second} {array}[4][4] = {{ {b}, [2] = {{ 1, {c} }}, 3 }};"
        ));
        self.line(format!("{second} *{pointer} = &{array}[2][3];"));
        self.line(format!("{record} {object} = {initialiser};"));
        self.places = vec![
            scalar,
            format!("{array}[#][#]"),
            format!("(*({pointer} - #))"),
        ];
        self.add_object(object.clone());
        self.changer();
        self.function();
        self.function();
        self.line(format!("void {case}(void) {{"));
        self.line(format!("SEE(sizeof {object}); SEE(_Alignof({record}));"));
        self.line(format!(
            "for (size_t i = 0; i < sizeof {object}; i++) SEE(((unsigned char *)&{object})[i]);"
        ));
        self.block(3);
        for pattern in self.places.clone() {
            let place = place(&mut self.rng, &[pattern], 0);
            self.line(format!("SEE({place});"));
        }
        self.line("}");
        case
    }

    fn changer(&mut self) {
        let (name, record) = (self.name(), self.record.name.clone());
        let member = place(&mut self.rng, &self.record.paths, 0);
        self.line(format!(
            "{record} {name}({record} it, int by) {{ it{member} += by; return it; }}"
        ));
        self.changer = Some(name);
    }

    fn function(&mut self) {
        let ([name, a, b], places) = ([(); 3].map(|()| self.name()), self.places.len());
        let [result, first, second] = [(); 3].map(|()| integer_type(&mut self.rng));
        self.line(format!("{result} {name}({first} {a}, {second} {b}) {{"));
        self.places.extend([a.clone(), b.clone()]);
        if self.rng.bool() {
            self.line(format!(
                "static int depth; if (depth < 2) {{ depth++; {a} ^= {name}({b}, {a}); depth--; }}"
            ));
        }
        let [early, last] = [(); 2].map(|()| self.value());
        self.exits = vec![format!("return {early};")];
        self.block(1);
        self.exits.clear();
        self.line(format!("return {last}; }}"));
        self.places.truncate(places);
        let pointer = self.name();
        self.line(format!(
            "{result} (*{pointer})({first}, {second}) = {name};"
        ));
        self.functions.extend([name, format!("(*{pointer})")]);
    }

    fn block(&mut self, depth: u32) {
        let (places, objects) = (self.places.len(), self.objects.len());
        self.line("{");
        for _ in 0..self.rng.u32(2..4 + depth) {
            match self.rng.u8(..10) {
                0 | 1 => self.declaration(),
                2..=4 if depth > 0 => self.control(depth - 1),
                _ => self.simple(),
            }
        }
        self.line("}");
        self.places.truncate(places);
        self.objects.truncate(objects);
    }

    fn declaration(&mut self) {
        let ([name, other], [a, b]) = (
            [(); 2].map(|()| self.name()),
            [(); 2].map(|()| self.value()),
        );
        let (ty, record) = (integer_type(&mut self.rng), self.record.name.clone());
        match self.rng.u8(..6) {
            0 => {
                self.line(format!("{ty} {name}[4] = {{ {a}, [2] = {b} }};"));
                self.places.push(format!("{name}[#]"));
            }
            1 => {
                self.line(format!("{ty} {name}[({a} & 3) + 4]; memset({name}, 1, sizeof {name}); SEE(sizeof {name});"));
                self.places.push(format!("#[{name}]"));
            }
            2 => {
                self.line(format!("{ty} {name} = {a}, *{other} = &{name};"));
                self.places.extend([name, format!("(*{other})")]);
            }
            3 => {
                let object = pick(&mut self.rng, &self.objects);
                self.line(format!(
                    "{record} {name}; memcpy(&{name}, &{object}, sizeof {name});"
                ));
                self.add_object(name);
            }
            _ => {
                self.line(format!("{ty} {name} = {a};"));
                self.places.push(name);
            }
        }
    }

    /// Only sequence points stand between its effects and what they could affect.
    fn simple(&mut self) {
        let (place, [a, b]) = (self.place(), [(); 2].map(|()| self.value()));
        let rng = &mut self.rng;
        let line = match rng.u8(..12) {
            0 => format!("SEE({place} = {a});"),
            1 => format!(
                "SEE({place} {}= {a});",
                pick(rng, &["+", "-", "*", "&", "|", "^"])
            ),
            2 => format!("{place} {}= {};", pick(rng, &["/", "%"]), divisor(rng, &a)),
            3 => format!("{place} {}= {a} & 31;", pick(rng, &["<<", ">>"])),
            4 => format!("SEE({place}{});", pick(rng, &["++", "--"])),
            5 => format!("SEE({}{place});", pick(rng, &["++", "--"])),
            6 => format!(
                "SEE(({a} {} ({place} = {b})));",
                pick(rng, &["&&", "||", ","])
            ),
            7 => format!("SEE({a} ? {place}++ : ({{ long long it = {b}; it + 1; }}));"),
            8 | 9 if !self.functions.is_empty() => {
                format!("SEE({}({a}, {b}));", pick(rng, &self.functions))
            }
            10 => {
                let (object, member) = (
                    pick(rng, &self.objects),
                    self::place(rng, &self.record.paths, 0),
                );
                format!(
                    "SEE({}({object}, {a}){member});",
                    self.changer.as_ref().expect("it comes first")
                )
            }
            _ => format!("SEE({a});"),
        };
        self.line(line);
    }

    fn block_with_exits(&mut self, depth: u32, exits: &[&str]) {
        let outer = self.exits.len();
        self.exits.extend(exits.iter().map(|&exit| exit.to_owned()));
        self.block(depth);
        self.exits.truncate(outer);
    }

    fn control(&mut self, depth: u32) {
        let (name, value, rounds) = (self.name(), self.value(), self.rng.u8(1..4));
        match self.rng.u8(..9) {
            0 => {
                self.line(format!("for (int {name} = 0; {name} < {rounds}; {name}++)"));
                self.block_with_exits(depth, &["break;", "continue;"]);
            }
            1 => {
                self.line(format!("int {name} = {rounds}; do"));
                self.block_with_exits(depth, &["break;", "continue;"]);
                self.line(format!("while (--{name} && {value});"));
            }
            2 => {
                self.line(format!("int {name} = {rounds}; {name}:"));
                self.block(depth);
                self.line(format!("if (--{name}) goto {name};"));
            }
            3 => {
                self.block_with_exits(depth, &[&format!("goto {name};")]);
                self.line(format!("SEE(0); {name}: ;"));
            }
            4 => {
                self.line(format!("switch ({value} % 5) {{"));
                let mut labels = [
                    "case 0:",
                    "case 1:",
                    "case 2 ... 3:",
                    "case -1:",
                    "default:",
                ];
                self.rng.shuffle(&mut labels);
                for label in &labels[..3] {
                    self.line(label);
                    self.block_with_exits(depth.saturating_sub(1), &["break;"]);
                    let end = pick(&mut self.rng, &["break;", ""]);
                    self.line(end);
                }
                self.line("}");
            }
            5 => self.with_heap(&name, depth),
            6 | 7 if !self.exits.is_empty() => {
                let exit = pick(&mut self.rng, &self.exits);
                self.line(format!("if ({value} & 1) {exit}"));
            }
            _ => {
                self.line(format!("if ({value})"));
                self.block(depth);
                self.line("else");
                self.block(depth.saturating_sub(1));
            }
        }
    }

    /// Nothing may jump past the `free`.
    fn with_heap(&mut self, name: &str, depth: u32) {
        let (places, exits) = (self.places.len(), std::mem::take(&mut self.exits));
        let (record, object) = (self.record.name.clone(), pick(&mut self.rng, &self.objects));
        self.line(format!("{record} *{name} = calloc(2, sizeof *{name});"));
        self.line(format!("memmove({name} + 1, &{object}, sizeof *{name});"));
        self.line(format!("{name} = realloc({name}, 3 * sizeof *{name});"));
        let index = self.rng.u8(..2);
        self.add_object(format!("{name}[{index}]"));
        self.block(depth);
        self.line(format!("free({name});"));
        self.places.truncate(places);
        self.objects.pop();
        self.exits = exits;
    }
}
