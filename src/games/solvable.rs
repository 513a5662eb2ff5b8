//! A built-in game behind one dynamic type, with the choice of machine words or big integers made.

use std::marker::PhantomData;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{Builtin, Coordinates, Moves, Start, Theorem};
use crate::budget::Meter;
use crate::number::{Number, WORD_LIMIT, as_words};
use crate::plan::{self, Route, Source};
use crate::search::Search;
use crate::stop::{Gap, Result, Stop};
use crate::store::{Buffer, Grid, Query, fill_runs};
use crate::structure::RankedRules;
use crate::value::Question;

/// The rules, and the methods that need no theorem.
pub trait Searchable: Sync {
    fn fault(&self, at: &[BigInt]) -> Option<&'static str>;
    fn moves(&self, at: Coordinates) -> Moves;
    fn ask(
        &self,
        query: Query,
        at: &[BigInt],
        route: &mut Route,
        meter: &mut Meter,
    ) -> Result<Option<i64>>;
    fn fill(
        &self,
        query: Query,
        grid: &Grid,
        buffer: Buffer,
        route: &mut Route,
        meter: &mut Meter,
    ) -> Result<()>;
}

/// The theorem, for questions about the outcome.
pub trait Proved: Theorem + Sync {
    fn answer(&self, question: Question, at: &[BigInt], meter: &mut Meter) -> Result<i64>;
    fn table(
        &self,
        question: Question,
        grid: &Grid,
        buffer: Buffer,
        meter: &mut Meter,
    ) -> Result<()>;
}

/// A question about a grid, or else about one position that is too large for a grid.
struct Asked<'a, G>(Query<'a>, Result<&'a Grid<'a>, &'a [BigInt]>, PhantomData<G>);

impl<G: Builtin> Source for Asked<'_, G> {
    fn search(&self, mut buffer: Buffer, meter: &mut Meter) -> Result<()> {
        let grid = match self.1 {
            Ok(grid) => grid,
            Err(at) => {
                let answer = Search::new(&G::BigRules::default(), self.0)
                    .one(&G::BigRules::start(at)?, meter)?;
                return buffer.put(0, answer.ok_or(Gap::Undecided));
            }
        };
        if grid.bounds().iter().all(|&(_, high)| high < WORD_LIMIT) {
            match search_all::<G, G::WordRules, _>(self.0, grid, buffer.reborrow(), meter) {
                Err(Stop::Overflow) => {}
                done => return done,
            }
        }
        search_all::<G, G::BigRules, _>(self.0, grid, buffer, meter)
    }

    fn ranked(&self, position: &[i64]) -> Option<Box<dyn RankedRules>> {
        G::ranked(position)
    }
}

fn search_all<G: Builtin, R: Start<N>, N: Number>(
    query: Query,
    grid: &Grid,
    buffer: Buffer,
    meter: &mut Meter,
) -> Result<()> {
    let position =
        |at: &[N], _: &mut Meter| G::fault(at).is_none().then(|| R::start(at)).transpose();
    Search::new(&R::default(), query).table(grid, position, buffer, meter)
}

impl<G: Builtin + Sync> Searchable for G {
    fn fault(&self, at: &[BigInt]) -> Option<&'static str> {
        G::fault(at)
    }

    fn moves(&self, at: Coordinates) -> Moves {
        G::moves(at)
    }

    fn ask(
        &self,
        query: Query,
        at: &[BigInt],
        route: &mut Route,
        meter: &mut Meter,
    ) -> Result<Option<i64>> {
        let grid = as_words(at).map(|words| Grid::single(&words));
        let asked = Asked::<G>(query, grid.as_ref().ok_or(at), PhantomData);
        Buffer::one(query.question, |buffer| {
            plan::solve(&asked, query, grid.as_ref(), buffer, route, meter)
        })
    }

    fn fill(
        &self,
        query: Query,
        grid: &Grid,
        buffer: Buffer,
        route: &mut Route,
        meter: &mut Meter,
    ) -> Result<()> {
        plan::solve(
            &Asked::<G>(query, Ok(grid), PhantomData),
            query,
            Some(grid),
            buffer,
            route,
            meter,
        )
    }
}

impl<G: Builtin + Theorem + Sync> Proved for G {
    fn answer(&self, question: Question, at: &[BigInt], meter: &mut Meter) -> Result<i64> {
        let words: Option<Vec<i128>> = at.iter().map(|n| n.to_i64().map(i128::from)).collect();
        let wins = match words {
            Some(words) => G::wins(&words, meter)?,
            None => G::wins(at, meter)?,
        };
        Ok(question.loss_and_win()[usize::from(wins)].into())
    }

    fn table(
        &self,
        question: Question,
        grid: &Grid,
        buffer: Buffer,
        meter: &mut Meter,
    ) -> Result<()> {
        let answers = question.loss_and_win();
        fill_runs(grid, buffer, meter, |run, buffer, meter| {
            if G::fill_run(run, answers, buffer.bytes(&run.cells)) {
                return Ok(());
            }
            run.each(|cell, at: &[i128]| match G::fault(at) {
                None => buffer.put(cell, Ok(answers[usize::from(G::wins(at, meter)?)].into())),
                Some(_) => buffer.put(cell, Err(Gap::Impossible)),
            })
        })
    }
}
