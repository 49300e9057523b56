//! Random expressions that are never `x`, and selects that may be.

use fastrand::Rng;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub width: i32,
    pub lower: i32,
    pub is_ascending: bool,
    pub is_signed: bool,
    /// The least index and the number of words, for an array.
    pub words: Option<(i32, i32)>,
}

impl Variable {
    pub fn new(rng: &mut Rng, name: String) -> Variable {
        Variable {
            name,
            width: if rng.u8(..12) == 0 {
                rng.i32(30..70)
            } else {
                rng.i32(1..10)
            },
            lower: if rng.u8(..3) == 0 { rng.i32(-3..5) } else { 0 },
            is_ascending: rng.u8(..4) == 0,
            is_signed: rng.u8(..3) == 0,
            words: None,
        }
    }

    /// Such as `signed [3:0] a`.
    pub fn declaration(&self) -> String {
        let sign = if self.is_signed { "signed " } else { "" };
        format!("{sign}{} {}", self.range(self.lower, self.width), self.name)
    }

    fn range(&self, lower: i32, width: i32) -> String {
        match self.is_ascending {
            true => format!("[{lower}:{}]", lower + width - 1),
            false => format!("[{}:{lower}]", lower + width - 1),
        }
    }
}

/// What an expression can name.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    /// Each takes two arguments.
    pub functions: Vec<String>,
    /// Then every index is in range, since Verilator wraps some that are not.
    pub is_for_verilator: bool,
}

pub fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(Vec::from_iter(words.split(' '))).unwrap()
}

impl Scope {
    pub fn expression(&self, rng: &mut Rng, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(rng);
        }
        let [a, b] = [(); 2].map(|()| {
            let depth = rng.u32(..depth);
            self.expression(rng, depth)
        });
        match rng.u8(..20) {
            0..=5 => format!("({a} {} {b})", pick(rng, "+ - + - * & | ^ ~^")),
            6..=8 => format!("({a} {} {b})", pick(rng, "< <= > >= == != && ||")),
            9 | 10 => format!("({a} {} {})", pick(rng, "<< >> >>> <<<"), self.index(rng)),
            11 | 12 => format!("({}{a})", pick(rng, "- ~ ! & | ^ ~& ~| ~^ +")),
            13 => {
                // Icarus 13 gives up on some `?:` whose condition is constant.
                let (varying, other) =
                    (self.leaf_of_variable(rng), self.expression(rng, depth - 1));
                format!("({varying} {} {other} ? {a} : {b})", pick(rng, "^ < + !="))
            }
            14 => format!(
                "{{{}'({a}), {{{}{{{}}}}}}}",
                rng.u8(1..9),
                rng.u8(1..4),
                self.leaf_of_variable(rng)
            ),
            15 => format!("{}({a})", pick(rng, "$signed $unsigned")),
            16 => format!("({a} {} {})", pick(rng, "/ %"), self.divisor(rng, &b)),
            // Verilator 5.052 gets some powers wrong.
            17 if !self.is_for_verilator => {
                format!("({a} ** $unsigned(2'({})))", self.leaf_of_variable(rng))
            }
            18 => format!("{}'({a})", rng.u8(1..12)),
            _ => match rng.choice(&self.functions) {
                Some(function) => format!("{function}({a}, {b})"),
                None => a,
            },
        }
    }

    fn divisor(&self, rng: &mut Rng, of: &str) -> String {
        format!(
            "{}({{{}'({of}), 1'b1}})",
            pick(rng, "$signed $unsigned"),
            rng.u8(1..6)
        )
    }

    fn leaf(&self, rng: &mut Rng) -> String {
        let width = rng.u32(1..10);
        match rng.u8(..10) {
            0 => format!("{width}'{}d{}", pick(rng, " s"), rng.u32(..1 << width)),
            1 => rng.u8(..9).to_string(),
            _ => self.leaf_of_variable(rng),
        }
    }

    fn leaf_of_variable(&self, rng: &mut Rng) -> String {
        let variable = rng.choice(&self.variables).unwrap();
        self.part(rng, variable, true).0
    }

    /// A narrow number, which is signed or not.
    fn index(&self, rng: &mut Rng) -> String {
        let variable = rng.choice(Vec::from_iter(
            self.variables.iter().filter(|it| it.words.is_none()),
        ));
        let sign = pick(rng, "$signed $unsigned $unsigned");
        format!("{sign}({}'({}))", rng.u8(1..5), variable.unwrap().name)
    }

    /// One of `count` indices from `lower` on if it must be in range, and else any small one.
    fn position(&self, rng: &mut Rng, lower: i32, count: i32, is_in_range: bool) -> String {
        match (rng.u8(..3), self.index(rng)) {
            (0, _) => rng.i32(lower..lower + count).to_string(),
            (_, index) if is_in_range || self.is_for_verilator => {
                format!("$signed({{1'b0, {index}}}) % {count} + ({lower})")
            }
            (_, index) => index,
        }
    }

    /// A variable or a part of it, with its width.
    pub fn part(&self, rng: &mut Rng, of: &Variable, is_in_range: bool) -> (String, i32) {
        let mut name = of.name.clone();
        if let Some((lower, count)) = of.words {
            name += &format!("[{}]", self.position(rng, lower, count, is_in_range));
        }
        let width = rng.i32(1..=of.width);
        let starts = of.width - width + 1;
        let position = |rng: &mut Rng, lower, count| self.position(rng, lower, count, is_in_range);
        match rng.u8(..10) {
            0 => (format!("{name}[{}]", position(rng, of.lower, of.width)), 1),
            1 => (
                name + &of.range(of.lower + rng.i32(0..starts), width),
                width,
            ),
            2 => (
                format!("{name}[{} +: {width}]", position(rng, of.lower, starts)),
                width,
            ),
            3 => (
                format!(
                    "{name}[{} -: {width}]",
                    position(rng, of.lower + width - 1, starts)
                ),
                width,
            ),
            _ => (name, of.width),
        }
    }
}
