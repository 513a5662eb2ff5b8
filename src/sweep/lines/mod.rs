//! Summaries of lines, which stand in for the cells that a long move may reach.
//!
//! A summary says which cells it covers, and is moved to the window that is asked for at the cost of
//! the cells that enter or leave. So it is right whichever line used it last, and in whatever order
//! the cells were solved. Each thread has its own.

mod best;
mod mex;

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

pub use best::Best;
pub use mex::{Union, Values, mex};

/// The cells `first`, `first + step`, … `last` of a table, which are all possible positions.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Window {
    pub first: i64,
    pub last: i64,
    /// Positive.
    pub step: i64,
}

/// A cell that has no value yet.
pub struct Unsolved(pub i64);

/// A table's cells, and what has been spent on summarising it.
pub struct Reader<'a> {
    pub codes: &'a [AtomicI32],
    pub cells_read: usize,
    pub bytes: usize,
}

impl Default for Window {
    /// It is far from any cell.
    fn default() -> Self {
        Self { first: -1 << 62, last: -1 << 62, step: 0 }
    }
}

impl Window {
    /// No cells, just where this window begins.
    fn emptied(self) -> Self {
        Self { last: self.first - self.step, ..self }
    }

    /// Whether it lies on the same line, and overlaps or touches it.
    #[inline(always)]
    fn meets(self, other: Self) -> bool {
        self.step == other.step
            && self.last + self.step >= other.first
            && self.first <= other.last
            && (self.step == 1 || (other.first - self.first) % self.step == 0)
    }
}

impl Reader<'_> {
    #[inline(always)]
    fn code(&mut self, cell: i64) -> Result<i32, Unsolved> {
        self.cells_read += 1;
        Some(self.codes[cell as usize].load(Relaxed))
            .filter(|&code| code != 0)
            .ok_or(Unsolved(cell))
    }
}
