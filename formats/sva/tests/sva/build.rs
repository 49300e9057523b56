//! A case's monitors, straight from its syntax.

use vouch_circuits::Section;
use vouch_sva::syntax::Sequence;
use vouch_sva::{Bindings, Clock, Error, Netlist, Statement, Value};
use vouch_words::{Builder, Operand, Operator, Sort};

use crate::machine::Machine;
use crate::{Atom, Case, INPUTS, Monitors};

struct Bench {
    builder: Builder,
    inputs: Vec<Operand>,
    bindings: Bindings,
}

impl Netlist for Bench {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn register(&mut self, _: &str, width: usize) -> Operand {
        self.builder.state(Sort::word(width))
    }

    fn choice(&mut self, _: &str) -> Operand {
        self.builder.input(Sort::BOOLEAN)
    }

    fn substitute(&mut self, root: Operand, pairs: &[(Operand, Operand)]) -> Operand {
        let plain = match (
            pairs.iter().find(|it| it.0 == root.plain()),
            self.builder.application(root),
        ) {
            (Some(&(_, new)), _) => new,
            (None, None) => root.plain(),
            (None, Some((operator, operands))) => {
                let (mut operands, width) = (operands.to_vec(), self.builder.width(root));
                operands
                    .iter_mut()
                    .for_each(|it| *it = self.substitute(*it, pairs));
                self.builder.apply(operator, &operands, width)
            }
        };
        plain.negated_if(root.is_negated())
    }
}

impl Bench {
    fn new(case: &Case) -> Bench {
        let mut builder = Builder::default();
        let inputs = Vec::from_iter(INPUTS.map(|_| builder.input(Sort::BOOLEAN)));
        let locals = vec![builder.input(Sort::word(2)), builder.input(Sort::word(2))];
        let (data, one) = (
            builder.concat(&[inputs[6], inputs[5]]),
            builder.constant(1_u8, 2),
        );
        let value = |&atom: &Atom| {
            let (node, reads) = match atom {
                Atom::Constant(value) => (Builder::FALSE.negated_if(value), 0),
                Atom::Signal(signal, value) => (inputs[signal].negated_if(!value), 0),
                Atom::Both(a, b) => (builder.and(inputs[a], inputs[b]), 0),
                Atom::Data => (data, 0),
                Atom::IsData(local) => (builder.equal(locals[local], data), 1 << local),
                Atom::IsOdd(local) => (builder.slice(locals[local], 0, 1), 1 << local),
                Atom::Successor(local) => (
                    builder.binary(Operator::Add, locals[local], one),
                    1 << local,
                ),
            };
            Value { node, reads }
        };
        let values = case.atoms.iter().map(value).collect();
        let clock = |tick| Clock {
            tick,
            is_fair: case.is_fair || tick == Builder::TRUE,
        };
        let clocks = [Builder::TRUE, inputs[3], inputs[4]].map(clock).into();
        Bench {
            builder,
            inputs,
            bindings: Bindings {
                values,
                clocks,
                locals,
            },
        }
    }

    fn machine(
        &mut self,
        statement: &Statement,
        monitor: fn(&Statement, &mut dyn Netlist, Operand) -> Result<Operand, Error>,
    ) -> Option<Machine> {
        let start = self.builder.and(statement.leading()[0], self.inputs[7]);
        let bit = monitor(statement, self, start).ok()?;
        Some(self.finish(bit))
    }

    fn finish(&self, bit: Operand) -> Machine {
        let mut extract = self
            .builder
            .extract(self.inputs.iter().copied().chain([bit]), |_| None);
        extract.condition(Section::Bad, &[bit], None);
        let positions = Vec::from_iter(self.inputs.iter().map(|&it| extract.position(it).unwrap()));
        let circuit = extract.finish().unwrap().to_circuit().unwrap();
        Machine::new(&circuit, circuit.bads[0], &positions)
    }
}

pub fn monitors(case: &Case, prefers_exact: bool) -> Monitors {
    let mut bench = Bench::new(case);
    let [Ok(mut statement), Ok(mut cover)] =
        [Statement::new, Statement::cover].map(|it| it(&case.assertion, &bench.bindings))
    else {
        return Monitors::default();
    };
    (statement.prefers_exact, cover.prefers_exact) = (prefers_exact, prefers_exact);
    let mut pair = |of_steps, of_runs| {
        let first = bench.machine(&statement, of_steps)?;
        match statement.has_liveness() && prefers_exact {
            true => Some((first, Some(bench.machine(&statement, of_runs)?))),
            false => Some((first, None)),
        }
    };
    let failure =
        |it: &Statement, netlist: &mut dyn Netlist, start| Ok(it.failure(netlist, start)?.bit);
    let Some(assertion) = pair(failure, |it, netlist, start| {
        Ok(it.justice(netlist, start)?.bit)
    }) else {
        return Monitors::default();
    };
    Monitors {
        assertion: Some(assertion),
        assumption: pair(Statement::constraint, Statement::fairness),
        cover: bench.machine(&cover, failure),
    }
}

pub fn end_points(case: &Case, sequence: &Sequence) -> Machine {
    let mut bench = Bench::new(case);
    let bindings = Bindings {
        locals: Vec::new(),
        ..bench.bindings.clone()
    };
    let bit = vouch_sva::end_points(&mut bench, sequence, &bindings).unwrap();
    bench.finish(bit)
}
