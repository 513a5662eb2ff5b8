//! A position's moves as the analysis has them, for tests to set beside the rule's own.

use std::ops::ControlFlow::{Break, Continue};

use super::Analysis;
use crate::budget::Meter;
use crate::compile::ir::{Ending, MAX_ARITY};
use crate::compile::rules::Compiled;
use crate::rules::{Rules, Step};
use crate::stop::{Result, Stop};
use crate::structure::{Atom, Bounds, Families, Family, Point};

/// Whether it is a sum, and its parts.
pub type Move = (bool, Vec<Vec<i64>>);

pub struct Replay {
    pub families: Families,
    residual: Compiled<MAX_ARITY>,
}

impl Replay {
    pub fn new(analysis: &Analysis, bounds: &Bounds) -> Self {
        let mut families = analysis.families(bounds);
        let origins = |moves: &[Family]| Vec::from_iter(moves.iter().map(|family| family.origin));
        let mut computed = families.moves.clone();
        computed.retain(|family| family.mentions(&|atom| matches!(atom, Atom::Computed(_))));
        families.moves.retain(|family| !origins(&computed).contains(&family.origin));
        families.opaque.extend(origins(&computed));
        let residual = Compiled::new(analysis.residual(bounds, &origins(&families.moves)));
        Self { families, residual }
    }

    /// The end that the families give a position. `None` if only native code can tell.
    pub fn end(&self, at: &[i64]) -> Option<Ending> {
        for end in &self.families.ends {
            if self.families.point(at).meets(end.guard.as_ref()?)? {
                return Some(end.how);
            }
        }
        Some(Ending::Done)
    }

    /// Of a position that has no end.
    pub fn moves(&self, at: &[i64], meter: &mut Meter) -> Result<Vec<Move>> {
        let (from, mut moves) = (self.residual.position(at), Vec::new());
        let (mut batch, cut) =
            (self.residual.moves(&from)?, |to: &[i64; _]| to[..at.len()].to_vec());
        loop {
            match self.residual.next(&from, &mut batch, meter)? {
                Step::Move(to) => moves.push((false, vec![cut(&to)])),
                Step::Split(parts) => moves.push((true, parts.iter().map(cut).collect())),
                _ => break,
            }
        }
        for family in &self.families.moves {
            let mut visit = |point: &Point| {
                if point.meets(&family.guard)? {
                    let part = |part: &Vec<_>| part.iter().map(|term| point.value(term)).collect();
                    moves.push((
                        family.is_split,
                        family.parts.iter().map(part).collect::<Option<_>>()?,
                    ));
                }
                Some(())
            };
            let flow = family.each_turn(&mut self.families.point(at), &mut |point| match (
                meter.tick(1),
                visit(point),
            ) {
                (Ok(()), Some(())) => Continue(()),
                (ticked, _) => Break(ticked.err()),
            });
            if let Break(stop) = flow {
                return Err(stop.unwrap_or(Stop::Overflow));
            }
        }
        Ok(moves)
    }
}
