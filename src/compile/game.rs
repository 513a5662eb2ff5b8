//! A compiled rule as a source for the planner.

use std::sync::Arc;

use super::Verified;
use super::ir::MAX_ARITY;
use super::kernel::{Kernel, Scratch};
use super::rules::Compiled;
use super::successors::CellLister;
use crate::budget::{Budget, Meter};
use crate::plan::{self, NativeRules, Route, Source};
use crate::rules::{Rules, Step};
use crate::search::{LineOfPlay, Search, Searcher};
use crate::stop::{Result, Stop};
use crate::store::{Buffer, Dense, Grid, Query};
use crate::structure::{Bounds, Families, Interval, Shape, Space};
use crate::sweep::beside::Beside;
use crate::sweep::dense::{Halt, Solver, Solvers};
use crate::sweep::retrograde::Successors;
use crate::value::Question;

pub enum NativeGame {
    Narrow(Compiled<2>),
    Wide(Compiled<MAX_ARITY>),
}

impl NativeGame {
    pub fn new(program: Verified) -> Self {
        match program.arity + usize::from(program.is_marked()) {
            ..=2 => Self::Narrow(Compiled::new(program)),
            _ => Self::Wide(Compiled::new(program)),
        }
    }

    pub fn program(&self) -> &Verified {
        match self {
            Self::Narrow(rules) => &rules.program,
            Self::Wide(rules) => &rules.program,
        }
    }

    /// The numbers of the losing cells of a grid of ranges, unless the rule needs a table for that.
    pub fn losing(
        &self,
        misere: bool,
        grid: &Grid,
        route: &mut Route,
        meter: &mut Meter,
    ) -> Result<Vec<i64>> {
        if self.program().is_marked() {
            return Err(Stop::Declined(plan::NO_MARKS.into()));
        }
        let analysis = match self {
            Self::Narrow(rules) => rules.analysis(),
            Self::Wide(rules) => rules.analysis(),
        };
        let shape = Shape::new(&grid.bounds(), |region| analysis.families(region));
        plan::losing(&shape, misere, grid, route, meter)
    }

    /// The grid has a column for each coordinate. Also gives the line of play that led to a stop.
    pub fn fill(
        &self,
        query: Query,
        grid: &Grid,
        buffer: Buffer,
        route: &mut Route,
        meter: &mut Meter,
    ) -> (Result<()>, LineOfPlay<Vec<i64>>) {
        match self {
            Self::Narrow(rules) => Asked::new(rules, query, grid).fill(buffer, route, meter),
            Self::Wide(rules) => Asked::new(rules, query, grid).fill(buffer, route, meter),
        }
    }
}

struct Asked<'a, const W: usize> {
    rules: &'a Compiled<W>,
    search: Search<'a, Compiled<W>>,
    query: Query<'a>,
    grid: &'a Grid<'a>,
}

impl<'a, const W: usize> Asked<'a, W> {
    fn new(rules: &'a Compiled<W>, query: Query<'a>, grid: &'a Grid) -> Self {
        Self { rules, search: Search::new(rules, query), query, grid }
    }

    fn fill(
        self,
        buffer: Buffer,
        route: &mut Route,
        meter: &mut Meter,
    ) -> (Result<()>, LineOfPlay<Vec<i64>>) {
        let result = plan::solve(&self, self.query, Some(self.grid), buffer, route, meter);
        let result = match &self.rules.program.runtime {
            Some(runtime) => runtime.conclude(result),
            None => result,
        };
        (result, self.search.line_of_play().map(|at| at[..self.rules.program.arity].to_vec()))
    }
}

impl<const W: usize> Source for Asked<'_, W> {
    fn search(&self, buffer: Buffer, meter: &mut Meter) -> Result<()> {
        let rules = self.rules;
        let position = |at: &[i64], meter: &mut Meter| {
            Ok(rules.is_possible(at, meter)?.then(|| rules.position(at)))
        };
        self.search.table(self.grid, position, buffer, meter)
    }

    fn native(&self) -> Option<&dyn NativeRules> {
        Some(self)
    }
}

impl<const W: usize> NativeRules for Asked<'_, W> {
    fn families(&self, region: &Bounds) -> Families {
        self.rules.analysis().families(region)
    }

    fn splits(&self) -> bool {
        self.rules.splits
    }

    fn is_marked(&self) -> bool {
        self.rules.is_marked
    }

    fn successors(&self, space: &Space) -> Result<Box<dyn Successors>> {
        Ok(Box::new(CellLister::new(&self.rules.program, space)?))
    }

    fn forget_line(&self) {
        self.search.line_of_play();
    }

    fn check_move_count(&self, position: &[i64], meter: &mut Meter) -> Result<()> {
        if !self.rules.has_too_many_moves(position, meter)? {
            return Ok(());
        }
        self.search.stop_at(LineOfPlay { line: vec![self.rules.position(position)], length: 1 });
        Err(Stop::Moves)
    }

    fn targets(&self, at: &[i64], found: &mut Vec<Vec<i64>>, meter: &mut Meter) -> Result<()> {
        let (rules, from) = (self.rules, self.rules.position(at));
        let mut batch = rules.moves(&from)?;
        while rules.is_possible(at, meter)? {
            meter.tick(1)?;
            match rules.next(&from, &mut batch, meter)? {
                Step::Move(to) => found.push(to[..at.len()].to_vec()),
                Step::Split(parts) => found.extend(parts.iter().map(|to| to[..at.len()].to_vec())),
                _ => break,
            }
        }
        Ok(())
    }

    fn beside(&self, bounds: &Bounds, yields: &[usize]) -> Box<dyn Beside> {
        Box::new(Compiled::<W>::new(self.rules.analysis().residual(bounds, yields)))
    }

    fn solvers<'a>(
        &'a self,
        table: Arc<Dense>,
        (families, intervals): (&Families, &[Interval]),
        budget: &'a Budget,
    ) -> Result<Box<Solvers<'a>>> {
        let query = Query { question: Question { kind: table.kind, index: 0 }, ..self.query };
        let (rules, yields) = (self.rules, Vec::from_iter(intervals.iter().map(|i| i.origin)));
        let program = match yields.is_empty() {
            true => rules.program.clone(),
            false => rules.analysis().residual(&table.space.bounds(), &yields),
        };
        let kernel =
            Arc::new(Kernel::new(&program, (families, intervals), table, query.misere, budget)?);
        Ok(Box::new(move || {
            let (kernel, scratch) = (kernel.clone(), kernel.scratch());
            Box::new(Worker { rules, query, budget, kernel, scratch, searcher: None, runs: 0 })
        }))
    }
}

/// One thread of a sweep.
struct Worker<'a, const W: usize> {
    rules: &'a Compiled<W>,
    query: Query<'a>,
    budget: &'a Budget,
    kernel: Arc<Kernel>,
    scratch: Scratch,
    searcher: Option<Searcher<'a, Compiled<W>>>,
    runs: usize,
}

impl<const W: usize> Solver for Worker<'_, W> {
    fn run(&mut self, position: &[i64], count: usize) -> (usize, Halt, usize) {
        let Some(runtime) = &self.rules.program.runtime else {
            return self.kernel.run(position, count, &mut self.scratch, None);
        };
        // Short runs, at first of one cell, leave time to see if the order of a set matters.
        self.runs += 1;
        let count = count.min(1 + self.runs / 1024).min(256);
        let (ran, has_ordered) = runtime.with_heap(self.budget.bytes_left(), |heap| {
            (self.kernel.run(position, count, &mut self.scratch, Some(heap)), heap.has_ordered())
        });
        if has_ordered {
            // A listing makes that check, and the runtime keeps what it finds.
            let list = |meter: &mut Meter| {
                let is_possible = self.rules.is_possible(position, meter)?;
                is_possible.then(|| self.rules.has_too_many_moves(position, meter)).transpose()
            };
            let _ = Meter::new(self.budget, None).try_for(1 << 16, list);
        }
        ran
    }

    fn bytes(&self) -> usize {
        self.scratch.bytes
    }

    fn search(&mut self, at: &[i64], meter: &mut Meter) -> Result<()> {
        if self.rules.is_possible(at, meter)? {
            let fresh = || Searcher::new((self.rules, self.budget, None), self.query);
            let answer =
                self.searcher.get_or_insert_with(fresh).answer(self.rules.position(at), meter);
            answer.inspect_err(|_| self.searcher = None)?;
        }
        Ok(())
    }
}
