//! What a solver may know about a game beyond its list of moves.

mod family;
mod feasible;
mod interval;
mod octal;
mod offsets;
mod op;
mod shape;
mod skew;
mod space;
mod term;

pub use family::{Counter, End, Families, Family, Guard, Point, Recurrence};
pub use feasible::{is_feasible, threshold};
pub use interval::Interval;
pub use octal::{LARGEST_HEAP, octal};
pub use offsets::{Offset, offsets};
pub use op::{Ending, Op};
pub use shape::{Closure, Shape};
pub use skew::Skew;
pub use space::{Axis, Bounds, Space, volume};
pub use term::{Atom, Term};

/// The positions reachable from one, numbered so that every move leads to a lower number.
pub trait RankedRules {
    fn count(&self) -> usize;

    /// Sets `seen[values[to]]` for each move from the next position, starting with position 0.
    fn mark_next(&mut self, values: &[u8], seen: &mut [bool; 256]);
}

/// What may be taken from a heap, by what it leaves. Each list is in increasing order.
#[derive(Clone, Default)]
pub struct HeapRules {
    /// Amounts that may be taken if they are the whole heap.
    pub leave_none: Vec<usize>,
    /// Amounts that may be taken if they leave one heap.
    pub leave_one: Vec<usize>,
    /// Amounts that may be taken if the rest is split into two heaps.
    pub leave_two: Vec<usize>,
    /// Those two heaps must differ.
    pub unequal: bool,
    /// And both must be larger than this.
    pub too_small: usize,
    /// The Grundy values of the first heaps, which need not follow these rules.
    pub first: Vec<u32>,
}

impl HeapRules {
    /// The most that a move takes.
    pub fn reach(&self) -> usize {
        [&self.leave_none, &self.leave_one, &self.leave_two]
            .iter()
            .filter_map(|l| l.last())
            .copied()
            .max()
            .unwrap_or(0)
    }

    /// The greatest size of the smaller heap when `rest` is split.
    pub fn half(&self, rest: usize) -> usize {
        rest.saturating_sub(usize::from(self.unequal)) / 2
    }

    /// The values of the moves from `heap` that do not split it.
    pub fn unsplit<'a>(&'a self, heap: usize, values: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        let one = self.leave_one.iter().take_while(move |&&take| take < heap);
        one.map(move |take| values[heap - take])
            .chain(self.leave_none.binary_search(&heap).ok().map(|_| 0))
    }
}
