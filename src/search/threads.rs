//! Sharing a search among threads.

use std::sync::{Mutex, OnceLock};

use super::stack::Claims;
use super::{LineOfPlay, Searcher};
use crate::budget::{Budget, Meter};
use crate::rules::Rules;
use crate::stop::{Gap, Result, Stop};
use crate::store::{Buffer, Grid, Query, share};

/// A hashed search on all threads, for rules that threads can share.
pub struct Search<'a, R: Rules> {
    rules: &'a R,
    query: Query<'a>,
    stopped: Mutex<LineOfPlay<R::Position>>,
}

impl<'a, R: Rules<Position: Send + Sync, Moves: Send> + Sync + 'static> Search<'a, R> {
    pub fn new(rules: &'a R, query: Query<'a>) -> Self {
        Self { rules, query, stopped: LineOfPlay::NONE.into() }
    }

    /// Takes the line of play at which the search last stopped.
    pub fn line_of_play(&self) -> LineOfPlay<R::Position> {
        self.stop_at(LineOfPlay::NONE)
    }

    /// Records where the work stopped, and gives what was recorded before.
    pub fn stop_at(&self, line: LineOfPlay<R::Position>) -> LineOfPlay<R::Position> {
        std::mem::replace(&mut self.stopped.lock().expect("its holders do not panic"), line)
    }

    /// Answers with the searcher, which is made when first needed and dropped when it fails.
    fn answer<'s>(
        &'s self,
        searcher: &mut Option<Searcher<'s, R>>,
        (budget, claims): (&'s Budget, Option<&'s Claims>),
        position: R::Position,
        meter: &mut Meter,
    ) -> Result<Option<i64>> {
        let fresh = || Searcher::new((self.rules, budget, claims), self.query);
        let answer = searcher.get_or_insert_with(fresh).answer(position, meter);
        if let Some(failed) = searcher.take_if(|_| answer.is_err()) {
            if !matches!(answer, Err(Stop::Cancelled)) {
                self.stop_at(failed.line_of_play());
            }
            failed.discard();
        }
        answer
    }

    /// Answers for one position.
    pub fn one(&self, position: &R::Position, meter: &mut Meter) -> Result<Option<i64>> {
        let search = |claims: Option<&Claims>, meter: &mut Meter| {
            self.answer(&mut None, (meter.budget, claims), position.clone(), meter)
        };
        if let Some(answer) = meter.try_alone(|meter| search(None, meter))? {
            return Ok(answer);
        }
        let (claims, answer) = (Claims::default(), OnceLock::new());
        let race = meter.on_all_threads(&|meter| {
            let _ = answer.set(search(Some(&claims), meter)?);
            Err(Stop::Cancelled)
        });
        match (race, answer.into_inner()) {
            (Err(Stop::Cancelled), Some(answer)) => Ok(answer),
            // Threads cannot share a loop, and may have strayed where the rule's order does not go.
            (Err(stop), _) if R::MAY_LOOP && !meter.has_caused(&stop) => {
                self.line_of_play();
                search(None, meter)
            }
            (race, _) => Err(race.expect_err("the first to finish cancels the rest")),
        }
    }

    /// Fills a table. `position` gives `None` for impossible coordinates.
    pub fn table<N: From<i64>>(
        &self,
        grid: &Grid,
        position: impl Fn(&[N], &mut Meter) -> Result<Option<R::Position>> + Sync,
        mut buffer: Buffer,
        meter: &mut Meter,
    ) -> Result<()> {
        type Answer<'f, P> = &'f mut dyn FnMut(usize, P, &mut Meter) -> Result<Option<i64>>;
        let each = |buffer: &mut Buffer, meter: &mut Meter, answer: Answer<R::Position>| {
            grid.runs(buffer.cells()).try_for_each(|run| {
                run.each(|cell, coordinates| match position(coordinates, meter)? {
                    Some(found) => {
                        buffer.put(cell, answer(cell, found, meter)?.ok_or(Gap::Undecided))
                    }
                    None => meter.tick(1).and_then(|()| buffer.put(cell, Err(Gap::Impossible))),
                })
            })
        };
        let budget = meter.budget;
        if grid.cells() < 4 * budget.threads() {
            return each(&mut buffer, meter, &mut |_, found, meter| self.one(&found, meter));
        }
        let mut done = 0;
        let alone = meter.try_alone(|meter| {
            let mut searcher = None;
            each(&mut buffer, meter, &mut |cell, found, meter| {
                done = cell;
                self.answer(&mut searcher, (budget, None), found, meter)
            })
        })?;
        if alone.is_some() {
            return Ok(());
        }
        budget.cells_done(buffer.take(done).cells().len());
        let size = (grid.cells() / 1024).clamp(1, 4096);
        share(buffer, size, meter, &|| {
            let (each, mut searcher) = (&each, None);
            Box::new(move |piece, meter| {
                each(piece, meter, &mut |_, found, meter| {
                    self.answer(&mut searcher, (budget, None), found, meter)
                })
            })
        })
    }
}
