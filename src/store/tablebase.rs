//! Who wins and how soon, for a box of positions among which play may loop.
//!
//! Unlike a [`super::Dense`] table it holds draws and what a bound leaves open, and it answers for
//! two kinds of value.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Buffer, Grid, share};
use crate::budget::Meter;
use crate::stop::{Gap, Result};
use crate::structure::Space;
use crate::value::{Question, Remoteness, Span, Value, WhoWins};

pub struct Tablebase {
    pub space: Space,
    /// Each cell's score of [`Remoteness`]. Where a bound hides moves, the least, then the greatest.
    /// Empty if the box was given up, so that it is not tried again.
    pub ends: Vec<Vec<i32>>,
}

impl Tablebase {
    /// The arrays have this many spare cells at each end, so a word of bits may overhang the box.
    pub const MARGIN: usize = 64;
    /// In place of the least score, for a cell that has none.
    pub const LACKING: i32 = i32::MAX;
    pub const IMPOSSIBLE: i32 = i32::MAX - 1;

    pub fn bytes(&self) -> usize {
        self.ends.iter().map(|end| size_of_val(&end[..])).sum()
    }

    /// Whether a tablebase can answer this.
    pub fn suits(question: Question) -> bool {
        question.is_about_outcome() || question.kind.is::<Remoteness>()
    }

    /// `None` if it lacks the position.
    #[inline]
    pub fn answer(&self, question: Question, position: &[i64]) -> Option<Result<i64, Gap>> {
        let cell = self.space.cell(position)? + Self::MARGIN;
        let (low, high) = (self.ends.first()?[cell], self.ends.last()?[cell]);
        if low >= Self::IMPOSSIBLE {
            return (low == Self::IMPOSSIBLE).then_some(Err(Gap::Impossible));
        }
        let [low, high] = [low, high].map(i64::from);
        let answer = if question.is_about_outcome() {
            let signs = Span { loopy: true, ..Span::between(low.signum(), high.signum()) };
            WhoWins::answer(question.index, signs)
        } else {
            Remoteness::answer(question.index, Span { loopy: true, ..Span::between(low, high) })
        };
        Some(answer.ok_or(Gap::Undecided))
    }

    /// Answers a question of who wins or of remoteness. False if it lacks some position.
    pub fn copy(
        &self,
        question: Question,
        grid: &Grid,
        buffer: Buffer,
        meter: &mut Meter,
    ) -> Result<bool> {
        let is_whole = &AtomicBool::new(true);
        share(buffer, 1 << 16, meter, &|| {
            Box::new(move |buffer, meter| {
                for run in grid.runs(buffer.cells()).take_while(|_| is_whole.load(Relaxed)) {
                    meter.tick(1 + run.cells.len() / 8)?;
                    run.each(|cell, position| match self.answer(question, position) {
                        Some(answer) => buffer.put(cell, answer),
                        None => {
                            is_whole.store(false, Relaxed);
                            Ok(())
                        }
                    })?;
                }
                Ok(())
            })
        })?;
        Ok(is_whole.load(Relaxed))
    }
}
