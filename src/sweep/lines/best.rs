//! The best move along a line: a running best, and a monotone queue once that leaves the window.

use std::collections::VecDeque;

use super::{Reader, Unsolved, Window};
use crate::value::Negamax;

/// Generated code extends it by a few cells itself. For who wins it uses only `covered`, as the
/// latest run of wins.
#[repr(C)]
#[derive(Default)]
pub struct Best {
    pub covered: Window,
    /// The score of the best move to a covered cell, and the last cell that gives it.
    pub score: i64,
    pub cell: i64,
    queue: Option<Box<Queue>>,
}

/// The cells that are better than all later ones, with their scores.
#[derive(Default)]
struct Queue {
    covered: Window,
    /// How far it stays behind a window whose last cell has been seen to move back.
    lag: i64,
    cells: VecDeque<(i64, i64)>,
}

#[inline(always)]
fn score(scores: Negamax, reader: &mut Reader, cell: i64) -> Result<i64, Unsolved> {
    Ok(scores.back_up(&mut (), i64::MIN, reader.code(cell)?.into()))
}

impl Best {
    /// Makes `score` that of the best move into the window.
    pub fn cover(
        &mut self,
        window: Window,
        scores: Negamax,
        reader: &mut Reader,
    ) -> Result<(), Unsolved> {
        let (Window { first, last, step }, covered) = (window, &mut self.covered);
        if !covered.meets(window) || covered.last - last > last - first {
            (*covered, self.score, self.cell) = (window.emptied(), i64::MIN, first);
            self.queue.iter_mut().for_each(|queue| queue.covered = Window::default());
        }
        while covered.last < last {
            let score = score(scores, reader, covered.last + step)?;
            covered.last += step;
            (self.score, self.cell) = (self.score, self.cell).max((score, covered.last));
        }
        while covered.first > first {
            let score = score(scores, reader, covered.first - step)?;
            covered.first -= step;
            (self.score, self.cell) = (self.score, self.cell).max((score, covered.first));
        }
        if !(first..=last).contains(&self.cell) {
            let bytes = |queue: &Queue| size_of::<Queue>() + 16 * queue.cells.capacity();
            let before = self.queue.as_deref().map_or(0, bytes);
            let queue = self.queue.get_or_insert_default();
            let best = queue.best(window, scores, reader);
            reader.bytes += bytes(queue) - before;
            ((self.score, self.cell), *covered) = (best?, window);
        }
        Ok(())
    }
}

impl Queue {
    fn best(
        &mut self,
        window: Window,
        scores: Negamax,
        reader: &mut Reader,
    ) -> Result<(i64, i64), Unsolved> {
        let (Window { first, last, step }, Self { covered, lag, cells }) = (window, self);
        let is_same_line = covered.meets(window);
        if !is_same_line || covered.last > last {
            *lag = if is_same_line { 2 * (*lag + covered.last - last) } else { 0 };
            *covered = window.emptied();
            cells.clear();
        }
        while cells.pop_front_if(|(_, cell)| *cell < first).is_some() {}
        while covered.first > first {
            let score = score(scores, reader, covered.first - step)?;
            covered.first -= step;
            if cells.front().is_none_or(|&(best, _)| score > best) {
                cells.push_front((score, covered.first));
            }
        }
        covered.first = first;
        while covered.last < last - *lag {
            let score = score(scores, reader, covered.last + step)?;
            covered.last += step;
            while cells.pop_back_if(|(earlier, _)| *earlier <= score).is_some() {}
            cells.push_back((score, covered.last));
        }
        let (mut best, mut cell) = (cells.front().copied().unwrap_or((i64::MIN, 0)), covered.last);
        while cell < last {
            cell += step;
            best = best.max((score(scores, reader, cell)?, cell));
        }
        Ok(best)
    }
}
