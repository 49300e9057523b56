//! Which registers a program needs. That shows as its blocks are executed, so they may be executed
//! several times.

use std::collections::BTreeSet;

use vouch_programs::{Operator, Program, Sort, TermId, Terms, VariableId};
use vouch_runtime::Reason;

use super::fit::misfit;
use super::skeleton::{Place, Skeleton, sole};
use super::survey::Survey;
use crate::bounded::machine::{Code, Machine};
use crate::symbolic::Flow;

/// A larger object that is read at offsets that vary is kept only if it must be. Bytes that are not kept
/// are arbitrary at each loop head, which only adds runs.
const LARGEST_KEPT_OBJECT: u64 = 256;
const MOST_KEPT_BYTES: usize = 4096;
const IN_MEMORY: &str = "a pointer in memory";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// Whether the last block reached a target. That this is a register, and no function of the
    /// inputs, makes IC3's lemmas exclude the targets block by block.
    HasFailed,
    /// 0 for the start, or one more than an index into [`Code::heads`].
    Block,
    Variable(VariableId),
    /// Whether a pointer that may lead into several objects leads into this one. The first has none.
    Leads(Place, u32),
    /// Of a pointer whose offset varies.
    Offset(Place),
    /// An object and an offset.
    Byte(u32, u64),
}

impl Meaning {
    /// Whether it stands for something at a head with this skeleton. Elsewhere it is 0.
    pub fn is_present(self, program: &Program, skeleton: &Skeleton) -> bool {
        match self {
            Meaning::HasFailed | Meaning::Block => false,
            Meaning::Variable(_) => true,
            Meaning::Leads(place, object) => (skeleton.aim(place))
                .is_some_and(|aim| aim.objects.iter().skip(1).any(|&it| it == object)),
            Meaning::Offset(place) => skeleton
                .aim(place)
                .is_some_and(|aim| sole(&aim.offsets).is_none()),
            Meaning::Byte(object, offset) => {
                skeleton.has_cell(program, object, offset)
                    && skeleton.constant(Place::Cells(object, offset)).is_none()
            }
        }
    }

    /// What it stands for, if it is present.
    pub fn term(self, program: &Program, skeleton: &Skeleton, terms: &mut Terms) -> Option<TermId> {
        Some(match self {
            _ if !self.is_present(program, skeleton) => return None,
            Meaning::HasFailed | Meaning::Block => return None,
            Meaning::Variable(id) => skeleton.number(program, terms, Place::Variable(id)),
            Meaning::Byte(object, offset) => {
                skeleton.number(program, terms, Place::Cells(object, offset))
            }
            Meaning::Leads(place, object) => skeleton.leads(program, terms, place, object),
            Meaning::Offset(place) => {
                let pointer = skeleton.pointer(program, terms, place);
                terms.apply(Operator::Offset, &[pointer])
            }
        })
    }
}

pub struct Plan {
    /// By block, if some run may come there.
    pub skeletons: Vec<Option<Skeleton>>,
    /// Objects and offsets.
    pub kept: BTreeSet<(u32, u64)>,
    /// By block, the pointer variables that will be read.
    pointers: Vec<Vec<VariableId>>,
    /// The same for those that may be indices. Where memory is not read, gates do as well as cases.
    indices: Vec<Vec<VariableId>>,
    stores_pointers: bool,
    /// Whether a skeleton has changed since it was first needed.
    pub has_changed: bool,
}

impl Plan {
    pub fn new(code: &Code) -> Result<Plan, Reason> {
        let (program, flow) = (code.program, Flow::of_all_steps(code.program));
        let live = |is_wanted: &dyn Fn(Sort) -> bool| {
            let at_heads = code.heads.iter().map(|head| {
                let live = flow.live[head.index()].iter().copied();
                live.filter(|&it| is_wanted(program.variable(it).sort))
                    .collect()
            });
            Vec::<Vec<_>>::from_iter([Vec::new()].into_iter().chain(at_heads))
        };
        if !live(&|sort| matches!(sort, Sort::Float(_)))
            .concat()
            .is_empty()
        {
            return Err(misfit("keeps a float across a loop"));
        }
        let is_load =
            |&term: &TermId| matches!(program.terms.operator(term), Some(Operator::Load(_)));
        let loads = program.used_terms().iter().any(is_load);
        let pointers = live(&|sort| matches!(sort, Sort::Pointer(_)));
        let mut skeletons = vec![None; pointers.len()];
        skeletons[0] = Some(Skeleton::default());
        Ok(Plan {
            skeletons,
            kept: BTreeSet::new(),
            pointers,
            indices: live(&|sort| loads && matches!(sort, Sort::Bits(..=64))),
            stores_pointers: flow.stores_pointers,
            has_changed: false,
        })
    }

    /// In order.
    pub fn registers(&self, program: &Program) -> Vec<(Meaning, Sort)> {
        let block_bits = (self.skeletons.len() - 1).max(1).ilog2() + 1;
        let mut all = vec![
            (Meaning::HasFailed, Sort::Bool),
            (Meaning::Block, Sort::Bits(block_bits)),
        ];
        for (variable, id) in program.variables.iter().zip((0..).map(VariableId)) {
            let is_in_scope = variable.procedure.is_none_or(|it| it == program.start);
            if is_in_scope && matches!(variable.sort, Sort::Bool | Sort::Bits(_)) {
                all.push((Meaning::Variable(id), variable.sort));
            }
        }
        for skeleton in self.skeletons[1..].iter().flatten() {
            let mut own = Vec::from_iter(
                self.kept
                    .iter()
                    .map(|it| (Meaning::Byte(it.0, it.1), Sort::Bits(8))),
            );
            for (&place, aim) in &skeleton.pointers {
                let objects = aim.iter().flat_map(|aim| &aim.objects);
                own.extend(objects.map(|&it| (Meaning::Leads(place, it), Sort::Bool)));
                own.push((Meaning::Offset(place), Sort::Bits(program.pointer_bits)));
            }
            all.extend(
                own.into_iter()
                    .filter(|it| it.0.is_present(program, skeleton)),
            );
        }
        all.sort_by_key(|it| it.0);
        all.dedup();
        all
    }

    /// A state has come from one block to another, whose skeleton this returns.
    pub fn arrive(
        &mut self,
        mut survey: Survey,
        [from, to]: [usize; 2],
    ) -> Result<&Skeleton, Reason> {
        let earlier = self.skeletons[from]
            .as_ref()
            .expect("the block was executed");
        let (program, own) = (
            survey.machine.code.program,
            survey.skeleton(&self.pointers[to], earlier),
        );
        let mut own = own.ok_or_else(|| misfit("stores pointers at offsets that vary"))?;
        let cells = self
            .kept
            .iter()
            .filter(|it| own.has_cell(program, it.0, it.1));
        let variables = self.indices[to].iter().map(|&it| Place::Variable(it));
        let places = variables.chain(cells.map(|it| Place::Cells(it.0, it.1)));
        own.numbers = survey.numbers(places, self.skeletons[to].as_ref());
        let known = self.skeletons[to].get_or_insert_with(|| own.join(program, &own));
        let joined = known.join(program, &own);
        self.has_changed |= joined != *known;
        *known = joined;
        let is_stray = |it: &&VariableId| known.aim(Place::Variable(**it)).is_none();
        match self.pointers[to].iter().find(is_stray) {
            Some(&variable) => Err(stray(&program.variable(variable).name)),
            None => Ok(known),
        }
    }

    /// Keeps the bytes that a block has read and that had no registers. Returns whether there were any.
    pub fn keep_reads(&mut self, machine: &mut Machine, block: usize) -> Result<bool, Reason> {
        let skeleton = self.skeletons[block]
            .clone()
            .expect("the block was executed");
        let (program, mut reads) = (machine.code.program, machine.memory.take_forgotten_reads());
        // Nothing rests on what is read through a null pointer, and no fact could say what that is.
        reads.retain(|read| read.0 != 0);
        let cells = reads
            .iter()
            .filter_map(|&(object, offset)| Some((object, offset.as_known()?)));
        let (cells, strays): (Vec<_>, Vec<_>) =
            cells.partition(|it| skeleton.has_cell(program, it.0, it.1));
        // Once those are known, the other reads may not be made.
        if self.keep(cells)? {
            return Ok(true);
        }
        let varying = BTreeSet::from_iter(
            reads
                .iter()
                .filter(|it| it.1.as_known().is_none())
                .map(|it| it.0),
        );
        if !strays.is_empty() || skeleton.stray_cells().any(|it| varying.contains(&it.0)) {
            return Err(stray(IN_MEMORY));
        }
        let mut cells = Vec::new();
        for object in varying {
            let size = machine
                .memory
                .allocation(object)
                .size
                .as_known()
                .expect("other objects are left out");
            if size <= LARGEST_KEPT_OBJECT || self.stores_pointers {
                cells.extend(
                    (0..size)
                        .take(MOST_KEPT_BYTES + 1)
                        .map(|offset| (object, offset)),
                );
            }
        }
        self.keep(cells)
    }

    fn keep(&mut self, cells: Vec<(u32, u64)>) -> Result<bool, Reason> {
        let mut new = BTreeSet::from_iter(cells.into_iter().filter(|it| !self.kept.contains(it)));
        let keeps_more = !new.is_empty() && self.kept.len() + new.len() <= MOST_KEPT_BYTES;
        if keeps_more {
            self.kept.append(&mut new);
        } else if !new.is_empty() && self.stores_pointers {
            // No fact could say that the other cells have no tags.
            return Err(misfit("stores pointers, and reads too much memory"));
        }
        Ok(keeps_more)
    }

    /// That the kept cells of a skeleton have no tags, unless they are part of its pointers.
    pub fn untagged(
        &self,
        program: &Program,
        skeleton: &Skeleton,
        terms: &mut Terms,
    ) -> Vec<TermId> {
        let kept = self.kept.iter().filter(|&&(object, offset)| {
            let mut pointers = skeleton.over(program, object, offset);
            self.stores_pointers && skeleton.has(program, object) && pointers.next().is_none()
        });
        kept.map(|&cell| skeleton.is_untagged(program, terms, cell, 1))
            .collect()
    }
}

fn stray(pointer: &str) -> Reason {
    misfit(&format!(
        "keeps {pointer} across a loop, though its object is not always there or of one size"
    ))
}
