//! One thread's hashed search, for any question.

use std::marker::PhantomData;

use super::LineOfPlay;
use super::stack::Shared;
use super::turns::Turns;
use crate::budget::{Meter, spawn};
use crate::rules::Rules;
use crate::stop::Result;
use crate::store::Query;
use crate::value::{Mex, Nimber, Span, Task, Value};

type Solve<R> = fn(&mut Searcher<R>, <R as Rules>::Position, &mut Meter) -> Result<Option<i64>>;

/// After an error it is good for [`Searcher::line_of_play`] only; the memos stay valid.
pub struct Searcher<'a, R: Rules> {
    question: usize,
    solve: Solve<R>,
    turns: Turns<'a, R>,
}

struct ChooseSolve<R>(PhantomData<R>);

impl<R: Rules> Task for ChooseSolve<R> {
    type Output = Solve<R>;

    fn negamax<V: Value<Known = Span, Fold = Span>>(self) -> Solve<R> {
        |this, position, meter| {
            Ok(V::answer(this.question, this.turns.solve::<V>(position, meter)?))
        }
    }

    fn mex<V: Value<Known = Nimber, Fold = Mex>>(self) -> Solve<R> {
        |this, position, meter| {
            Ok(V::answer(this.question, this.turns.minimax.sums.solve_sum([position], meter)?))
        }
    }
}

impl<'a, R: Rules> Searcher<'a, R> {
    pub fn new(shared: Shared<'a, R>, query: Query<'a>) -> Self {
        Self {
            question: query.question.index,
            solve: query.question.kind.dispatch(ChooseSolve(PhantomData)),
            turns: Turns::new(shared, query),
        }
    }

    /// The answer, or `None` if something beyond the bound could change it.
    pub fn answer(&mut self, position: R::Position, meter: &mut Meter) -> Result<Option<i64>> {
        meter.tick(1)?;
        (self.solve)(self, position, meter)
    }

    /// Leaves the freeing of a huge line of play to another thread, so that Ctrl-C is prompt.
    pub fn discard(self)
    where
        R: Rules<Position: Send, Moves: Send> + 'static,
    {
        let minimax = self.turns.minimax;
        let frames = (minimax.stack.into_heavy_frames(), minimax.sums.stack.into_heavy_frames());
        if !matches!(frames, (None, None)) {
            let _ = spawn(Box::new(move || drop(frames)));
        }
    }

    /// The line of play that led to the last error.
    pub fn line_of_play(&self) -> LineOfPlay<R::Position> {
        let (minimax, sums) = (&self.turns.minimax, &self.turns.minimax.sums);
        let (mut whole, rest) = (minimax.stack.line_of_play(), sums.stack.line_of_play());
        whole.length += rest.length + usize::from(sums.culprit.is_some());
        whole.line.extend(rest.line.into_iter().chain(sums.culprit.clone()));
        whole
    }
}
