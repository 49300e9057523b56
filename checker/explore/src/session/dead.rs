//! Proving that branches which no run has taken are dead.
//!
//! All are tried at once. A counterexample becomes a test, and the rest are tried again; if the
//! checker cannot tell, each half is.

use std::collections::VecDeque;
use std::fs;

use anyhow::Context;
use vouch_c::{self as c, Branch, Specification};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::{Record, Settings, check};
use vouch_programs::Program;
use vouch_runtime::{Monitor, Reason, Verdict};

use super::Session;
use crate::findings::{Finder, Proof, property};

/// The work of all attempts: some seconds. Each may use half of what is left.
const ALLOWANCE: i64 = 4_000_000_000;
/// For reading the program and starting the engines.
const WORK_PER_ATTEMPT: i64 = 60_000_000;
/// Without `--timeout`, so that one hard proof does not hold up the report.
const CERTIFIER_LIMIT: &str = "--timeout=30";

impl Session<'_, '_> {
    pub fn prove_dead(&mut self) -> anyhow::Result<()> {
        let all = self.subject.outline.branches.keys().cloned().collect();
        let (mut groups, mut work_left) = (VecDeque::from([all]), ALLOWANCE);
        while let Some(group) = groups.pop_front()
            && work_left > 2 * WORK_PER_ATTEMPT
            && self.certifier.is_some()
            && !self.has_failed_fast()
        {
            let mut group = self.untaken(group);
            if group.is_empty() {
                continue;
            }
            match self.attempt(&group, &mut work_left) {
                Some((Ok(Evidence::Counterexample(choices)), _)) => {
                    self.explorer.try_inputs(choices.inputs);
                    self.collect(Finder::Checker);
                    if self.untaken(group.clone()).len() < group.len() {
                        groups.push_front(group);
                        continue;
                    }
                }
                Some((Ok(proof), program)) => {
                    self.certify(group, &proof, &program)?;
                    continue;
                }
                // After undefined behaviour a run could go anywhere, so no claim can be proved.
                Some((Err(reason @ Reason::Unmodelled { .. }), _)) => {
                    self.findings
                        .warn(format!("nothing can be proved dead: {reason}"));
                    break;
                }
                _ => {}
            }
            if group.len() > 1 {
                let half = group.split_off(group.len() / 2);
                groups.extend([group, half]);
            }
        }
        Ok(())
    }

    fn untaken(&self, mut branches: Vec<Branch>) -> Vec<Branch> {
        let ways = &self.subject.outline.branches;
        branches.retain(|branch| !ways[branch].iter().any(|&way| self.explorer.has_taken(way)));
        branches
    }

    /// Whether a run takes any of the branches, with the program that the answer is about.
    fn attempt(
        &self,
        branches: &[Branch],
        work_left: &mut i64,
    ) -> Option<(Result<Evidence, Reason>, Program)> {
        let (subject, share) = (self.subject, *work_left / 2);
        *work_left -= WORK_PER_ATTEMPT;
        let options = c::Options {
            specification: Specification::Unreachable(branches.to_vec()),
            skip: Default::default(),
            ..subject.c().reading.clone()
        };
        let unit = c::read(&subject.c().inputs(), &options).ok()?;
        let program = unit.program.for_verification();
        let settings = Settings {
            seed: self.options.seed,
            smt: self.smt,
            ..Settings::default()
        };
        let monitor = Monitor::default().part(Some(share as u64));
        let answer = check(&program, &settings, &monitor, &Record::default());
        *work_left -= monitor.progress().work as i64;
        Some((answer, program))
    }

    fn certify(
        &self,
        branches: Vec<Branch>,
        proof: &Evidence,
        program: &Program,
    ) -> anyhow::Result<()> {
        let (subject, mut evidence) = (self.subject, Vec::new());
        // The property file says what is checked.
        let mut scope = subject.task.scope();
        scope.checks = None;
        subject
            .task
            .write_evidence(proof, program, &scope, &mut evidence)?;
        let spec = subject.scratch.path().join("dead.prp");
        fs::write(&spec, property(&branches)).context("cannot write a temporary file")?;
        let task = vouch_task::Options {
            spec: Some(spec),
            ignore_contracts: false,
            skip: Default::default(),
            ..subject.claim.clone()
        };
        let mut flags = task.as_flags();
        if self.options.limits.time().is_none() {
            flags.push(CERTIFIER_LIMIT.into());
        }
        match self.judge(&evidence, Verdict::Safe, &flags) {
            Some(Ok(())) => self
                .findings
                .lock()
                .proofs
                .push(Proof { branches, evidence }),
            Some(Err(reason)) => self
                .findings
                .warn(format!("a proof of dead code does not count: {reason}")),
            None => {}
        }
        Ok(())
    }
}
