//! The search, by ever larger terms, and the test that a law must pass.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use super::atoms::Atoms;
use super::candidates::{self, Matches};
use super::expr::{Expr, Op, number_cost};
use super::sample::{Bits, SIZE, Sample, Table};
use super::terms::{Term, Terms};
use super::{periodic, slopes};
use crate::budget::Meter;
use crate::stop::Result;

const MAX_EXCEPTIONS: usize = 20;
/// A person would rather list a few cells than give a formula for them that is longer than this.
const A_LIST: u32 = 20;
const A_FEW: usize = 5;
/// Times that the sample learns from mistakes before terms grow.
const REFINEMENTS: usize = 4;
/// Bits by which a law must be shorter than the table that it stands for.
const MARGIN: f64 = 12.0;

pub struct Law {
    pub expr: Arc<Expr>,
    /// The cells where it is wrong.
    pub exceptions: Vec<usize>,
    cost: u32,
}

/// One stage of the search.
pub struct Round {
    /// The terms that count as the smallest, from which the others are built.
    pub seeds: Vec<Arc<Expr>>,
    /// That of the largest terms.
    pub size: usize,
    /// The stage is left out if a law of this length is known.
    pub enough: u32,
}

struct Search<'a> {
    table: &'a Table<'a>,
    /// The bits that it takes to list the table's values.
    information: f64,
    best: Option<Law>,
    deadline: Instant,
}

fn information(values: &[i64]) -> f64 {
    let mut counts: HashMap<i64, f64> = HashMap::new();
    values.iter().for_each(|&value| *counts.entry(value).or_default() += 1.0);
    counts.values().map(|count| count * (values.len() as f64 / count).log2()).sum()
}

/// The shortest law, exceptions included, that was found by the deadline.
pub fn find_law(
    table: &Table,
    rounds: &[Round],
    deadline: Instant,
    meter: &mut Meter,
) -> Result<Option<Law>> {
    let mut search = Search { table, information: information(table.values), best: None, deadline };
    let mut sample = Sample::new(table);
    let mut simple = vec![Expr::constant(table.values[table.fitted - 1])];
    simple.extend(periodic::laws(
        table,
        (0..table.axes).map(Expr::coordinate).collect::<Vec<_>>().iter(),
    ));
    simple.extend(periodic::tilings(table));
    simple.extend(periodic::by_rows(table));
    search.judge(simple, &mut sample, meter)?;
    for round in rounds {
        if search.is_late() || search.best.as_ref().is_some_and(|law| law.cost <= round.enough) {
            continue;
        }
        for refinement in 0..REFINEMENTS {
            let laws = search.propose(&sample, round, refinement == 0, meter)?;
            if !search.judge(laws, &mut sample, meter)? || search.is_late() {
                break;
            }
        }
    }
    Ok(search.best)
}

impl Search<'_> {
    fn is_late(&self) -> bool {
        Instant::now() > self.deadline
    }

    /// The laws, with terms up to a size, that fit the sample.
    fn propose(
        &self,
        sample: &Sample,
        &Round { ref seeds, size, .. }: &Round,
        is_first: bool,
        meter: &mut Meter,
    ) -> Result<Vec<Arc<Expr>>> {
        let table = self.table;
        let target = sample.column(|cell| table.values[cell]);
        let seed = |expr: &Arc<Expr>| {
            Some(Term { values: sample.values_of(expr, table)?, expr: expr.clone() })
        };
        let seeds = Vec::from_iter(seeds.iter().filter_map(seed));
        let (mut atoms, mut matches) =
            (Atoms::new(Bits::of(|i| target[i] != 0)), Matches::default());
        for constant in 0..3 {
            matches.offer(
                &Term { expr: Expr::constant(constant), values: [constant; SIZE].into() },
                &target,
            );
        }
        let mut terms = Terms::default();
        for size in 1..=size {
            terms.grow(&seeds, |term| {
                meter.tick(16)?;
                if table.is_truth || size <= 3 {
                    atoms.add_tests_of(term, size);
                }
                if !table.is_truth {
                    matches.offer(term, &target);
                }
                Ok(!self.is_late())
            })?;
        }
        let sized = || {
            terms
                .by_size
                .iter()
                .zip(1..)
                .flat_map(|(terms, size)| terms.iter().map(move |term| (term, size)))
        };
        for (i, (a, a_size)) in sized().enumerate().take_while(|_| !self.is_late()) {
            for (b, b_size) in sized().take(i).take_while(|(_, b_size)| a_size + b_size <= size + 2)
            {
                meter.tick(2)?;
                if table.is_truth || a_size + b_size <= 3 {
                    atoms.add_relations(a, b, a_size + b_size <= 3);
                }
                if table.is_truth && a_size <= 3 && a.expr.cost.max(b.expr.cost) <= 8 {
                    slopes::add_lines(&mut atoms, a, b);
                    slopes::add_lines(&mut atoms, b, a);
                }
            }
        }
        let mut laws =
            if table.is_truth { candidates::truths(&atoms) } else { matches.laws(&atoms) };
        if is_first && size == 3 {
            let simple = sized().map(|(term, _)| &term.expr).filter(|term| term.cost <= 8);
            laws.extend(periodic::laws(table, simple.take_while(|_| !self.is_late())));
        }
        Ok(laws)
    }

    /// Keeps the best of the laws, and adds their mistakes to the sample. False if none was new.
    fn judge(
        &mut self,
        mut laws: Vec<Arc<Expr>>,
        sample: &mut Sample,
        meter: &mut Meter,
    ) -> Result<bool> {
        let table = self.table;
        let mut has_learnt = false;
        laws.sort_by_key(|law| law.cost);
        for expr in laws {
            let to_beat = self.best.as_ref().map_or(u32::MAX, |best| best.cost);
            if expr.cost >= to_beat {
                break;
            }
            let (mut exceptions, mut is_confirmed) = (Vec::new(), true);
            for cell in 0..table.values.len() {
                meter.tick(1)?;
                let value = expr.at(table.position(cell));
                if value != Some(table.values[cell]) {
                    is_confirmed &= value.is_some()
                        && cell < table.excusable
                        && exceptions.len() < MAX_EXCEPTIONS;
                    exceptions.push(cell);
                }
                if !is_confirmed && (cell >= table.fitted || exceptions.len() > 4 * MAX_EXCEPTIONS)
                {
                    break;
                }
            }
            let listing =
                |&cell: &usize| 4 + number_cost(cell as i64) + number_cost(table.values[cell]);
            let cost = expr.cost + exceptions.iter().map(listing).sum::<u32>();
            let is_a_list = expr.op == Op::Constant && exceptions.len() <= A_FEW;
            let cost = if is_a_list { cost.min(A_LIST) } else { cost };
            if is_confirmed && cost < to_beat && self.is_convincing(cost, &exceptions) {
                self.best = Some(Law { expr, exceptions, cost });
            } else {
                let mistakes = exceptions.into_iter().filter(|&cell| cell < table.fitted);
                has_learnt |= sample.learn(mistakes.rev().take(6));
            }
        }
        Ok(has_learnt)
    }

    /// Some law of this length fits any table of little information, except that a constant needs
    /// no more than a long run after its exceptions.
    fn is_convincing(&self, cost: u32, exceptions: &[usize]) -> bool {
        let (values, settled) = (self.table.values, exceptions.last().map_or(0, |cell| cell + 1));
        let is_constant = values[settled..].iter().all(|&value| value == values[settled]);
        if is_constant {
            // On several axes, that many cells reach a few times as far along each.
            values.len() >= 16 + if self.table.axes == 1 { 32 } else { 8 } * settled
        } else {
            f64::from(cost) + MARGIN <= self.information
        }
    }
}
