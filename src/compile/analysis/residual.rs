//! What is left of a program for native code to run, once families stand in for some of its yields.

use std::collections::BTreeSet;

use super::Analysis;
use super::execute::Destination;
use super::text::Text;
use crate::compile::Verified;
use crate::compile::ir::{Ending, Op, Operand, Program, Statement, Var};
use crate::structure::Bounds;

struct Pruner<'a> {
    text: Text<'a>,
    /// Statements, as `text` numbers them.
    dropped: BTreeSet<usize>,
    /// The loops in which the rule may come to a result or raise.
    eventful: BTreeSet<usize>,
    captures: &'a [(usize, Var, Operand)],
}

impl Analysis {
    /// The program without these yields, and without the loops that then do nothing, for positions
    /// within `bounds`. Where it ends in `Done`, each `Atom::Computed` is in its variable.
    pub fn residual(&self, bounds: &Bounds, yields: &[usize]) -> Verified {
        let Some(mut region) = self.region(bounds) else { return self.program.clone() };
        let (text, stops) = (Text::new(&self.program), region.trace.ends.clone());
        let all = text.yields();
        let stops = stops.iter().filter(|stop| !stop.loops.is_empty() && region.may_reach(stop));
        let eventful = stops.flat_map(|stop| stop.loops.clone()).collect();
        let (dropped, captures) =
            (yields.iter().map(|&i| all[i]).collect(), &region.trace.captures);
        let pruner = Pruner { text, dropped, eventful, captures };
        let set =
            |&(_, var, _)| Statement::Set(var, Op::Copy, Operand::Const(0), Operand::Const(0));
        let mut body = Vec::from_iter(captures.iter().map(set));
        body.extend(pruner.pruned(&self.program.body, &[None]));
        let Program { arity, variables, tables, guard, .. } = &*self.program;
        let (variables, tables, guard) =
            (variables + captures.len(), tables.clone(), guard.clone());
        Verified::new(Program { arity: *arity, variables, tables, guard, body, runtime: None })
            .expect("pruning keeps the invariants")
    }
}

fn destination(statement: &Statement) -> Option<Destination> {
    match statement {
        Statement::Exit(label) => Some(Some(*label)),
        Statement::End(Ending::Done) => Some(None),
        _ => None,
    }
}

/// The jumps that are the same as running on from statement `i`, given those for the code's end.
pub fn destinations_after(code: &[Statement], i: usize, after: &[Destination]) -> Vec<Destination> {
    match code.get(i + 1).map(destination) {
        None => after.to_vec(),
        Some(Some(next)) if after.contains(&next) => after.to_vec(),
        Some(next) => Vec::from_iter(next),
    }
}

impl Pruner<'_> {
    /// To run off the end of the code is the same as to jump to any of `after`.
    fn pruned(&self, code: &[Statement], after: &[Destination]) -> Vec<Statement> {
        let mut kept = Vec::new();
        for (i, statement) in code.iter().enumerate() {
            let number = self.text.span(statement).start;
            let captures = self.captures.iter().filter(|capture| capture.0 == number);
            kept.extend(
                captures.map(|&(_, var, to)| Statement::Set(var, Op::Copy, to, Operand::Const(0))),
            );
            let after = destinations_after(code, i, after);
            kept.extend(match statement {
                _ if self.dropped.contains(&number) => None,
                Statement::If(test, body) => Some(Statement::If(*test, self.pruned(body, &after))),
                Statement::Block(label, body) => {
                    let after = [&after[..], &[Some(*label)]].concat();
                    Some(Statement::Block(*label, self.pruned(body, &after)))
                }
                Statement::For(counter, range, body) => match self.exits_if_idle(statement) {
                    Some(exits) if exits.iter().all(|exit| after.contains(exit)) => None,
                    _ => Some(Statement::For(*counter, *range, self.pruned(body, &[]))),
                },
                Statement::Loop(body) => Some(match self.exits_if_idle(statement).as_deref() {
                    Some(&[Some(label)]) => Statement::Exit(label),
                    Some([None]) => Statement::End(Ending::Done),
                    Some(exits @ [_, ..]) if exits.iter().all(|exit| after.contains(exit)) => {
                        continue;
                    }
                    _ => Statement::Loop(self.pruned(body, &[])),
                }),
                _ => Some(statement.clone()),
            });
        }
        kept
    }

    /// Where a loop may jump to, if it had moves and now does nothing else.
    fn exits_if_idle(&self, statement: &Statement) -> Option<Vec<Destination>> {
        let span = self.text.span(statement);
        let (mut exits, mut blocks) = (BTreeSet::new(), BTreeSet::new());
        for (inner, number) in self.text.inside(&span).zip(span.clone()) {
            let is_needed =
                inner.assigns().is_some_and(|var| self.text.is_read_outside(var, &span));
            (!is_needed && (!inner.is_move() || self.dropped.contains(&number))).then_some(())?;
            exits.extend(destination(inner));
            if let Statement::Block(label, _) = inner {
                blocks.insert(Some(*label));
            }
        }
        let is_idle =
            !self.eventful.contains(&span.start) && self.dropped.range(span).next().is_some();
        is_idle.then(|| exits.difference(&blocks).copied().collect())
    }
}
