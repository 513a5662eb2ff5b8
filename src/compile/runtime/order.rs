//! Finding out that a rule's moves depend on the order of a set, which here is not CPython's.
//!
//! No analysis could tell: a flood fill pops a set, and gives the same region whatever comes first.
//! So a position that has iterated over a set is listed again, with every set in the opposite order.

use std::sync::atomic::Ordering::Relaxed;

use super::heap::Heap;
use crate::stop::{Result, Stop};

/// Each thread checks this many listings, and from then on one in `SPACING`.
const ALL_CHECKED: u64 = 1 << 12;
const SPACING: u64 = 64;
/// Longer lists of moves cannot be compared.
pub const MOST_COMPARED: usize = 1 << 20;

pub const DEPENDS_ON_ORDER: &str = "its moves may depend on the order in which a set is read; \
    to compile it, read the set through sorted(...), min(...) or max(...)";

impl Heap {
    pub fn has_ordered(&self) -> bool {
        self.has_ordered
    }

    /// `list` gives all the moves in any order, and how they ended unless there may be more.
    #[inline(always)]
    pub fn check_order<M: Ord, E: PartialEq>(
        &mut self,
        mut list: impl FnMut(&mut Self) -> Result<(Vec<M>, Option<E>)>,
    ) -> Result<()> {
        if !self.has_ordered {
            return Ok(());
        }
        self.orderings += 1;
        if self.orderings > ALL_CHECKED && !self.orderings.is_multiple_of(SPACING) {
            return Ok(());
        }
        let [forwards, backwards] = [false, true].map(|is_backwards| -> Result<_> {
            self.begin();
            self.is_backwards = is_backwards;
            let (mut moves, ending) = list(self)?;
            moves.sort_unstable();
            moves.dedup();
            Ok((moves, ending))
        });
        let forwards = forwards?;
        if forwards.1.is_some() && forwards == backwards? {
            return Ok(());
        }
        // The search drops errors that it meets while looking ahead, but this one spoils all.
        self.runtime.depends_on_order.store(true, Relaxed);
        Err(Stop::Declined(DEPENDS_ON_ORDER.into()))
    }
}
