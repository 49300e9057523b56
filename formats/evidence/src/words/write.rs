//! Writing a run of a word-level model in BTOR2's witness format.

use std::io::{self, BufWriter, Write};

use num_bigint::BigUint;
use vouch_circuits::PropertyId;
use vouch_words::{Assignment, Digits, Model, Variable};

use super::read::Counterexample;

impl Counterexample {
    /// It must fit the model. Each bit-vector that the model leaves open is listed, if only as 0.
    pub fn write(&self, model: &Model, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let properties = Vec::from_iter(self.properties.iter().map(PropertyId::to_string));
        writeln!(out, "sat\n{}", properties.join(" "))?;
        let has_free_state = model.states.iter().any(|state| state.next.is_none());
        for (step, frame) in self.frames.iter().enumerate() {
            let is_open = |it: &Variable| if step == 0 { it.init } else { it.next }.is_none();
            let states =
                (step == 0 || has_free_state).then_some(('#', &model.states, &frame.states));
            for (mark, variables, given) in
                states
                    .into_iter()
                    .chain([('@', &model.inputs, &frame.inputs)])
            {
                let heading = format!("{mark}{step}");
                writeln!(out, "{heading}")?;
                let mut given = Vec::from_iter(given);
                given.sort_by_key(|it| (it.position, it.address.is_some()));
                for (position, variable) in variables.iter().enumerate().filter(|it| is_open(it.1))
                {
                    let [from, to] = [position, position + 1]
                        .map(|at| given.partition_point(|it| it.position < at));
                    write_variable(
                        model,
                        position,
                        variable,
                        &given[from..to],
                        &heading,
                        &mut out,
                    )?;
                }
            }
        }
        writeln!(out, ".")?;
        out.flush()
    }
}

fn write_variable(
    model: &Model,
    position: usize,
    variable: &Variable,
    given: &[&Assignment],
    heading: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    let (sort, zero) = (model.sort_of(variable), BigUint::ZERO);
    let symbol = (variable.name.as_ref()).map_or(String::new(), |name| format!(" {name}{heading}"));
    let mut lines = Vec::from_iter(
        given
            .iter()
            .map(|it| (it.address.as_ref(), &it.value.number)),
    );
    if lines.is_empty() && !sort.is_array() {
        lines.push((None, &zero));
    }
    for (address, value) in lines {
        let address = match address {
            Some(Digits { number, count }) => format!("[{}] ", binary(number, *count)),
            None if sort.is_array() => "[*] ".to_owned(),
            None => String::new(),
        };
        writeln!(
            out,
            "{position} {address}{}{symbol}",
            binary(value, sort.width)
        )?;
    }
    Ok(())
}

fn binary(number: &BigUint, count: usize) -> String {
    let bits = (0..count as u64).rev();
    bits.map(|bit| if number.bit(bit) { '1' } else { '0' })
        .collect()
}
