//! The peas in two machine words, which covers any search that could be finished from the start.

use crate::budget::Meter;
use crate::games::Start;
use crate::rules::{Rules, Step};
use crate::stop::{Result, Stop};

const MAX_GIFT: u32 = 100;
const PEAS_BITS: u32 = 13;

#[derive(Default)]
pub struct PackedPeas;

/// A position in its simplest form, in which the gift 1 is unused.
///
/// If the gifts up to `c` are all used, lowering every number by `c`, and the mover's peas too,
/// gives the same game: each gift leaves the giver as before, and the receiver `c` short.
#[derive(Clone, Copy)]
pub struct Holdings {
    mine: u32,
    theirs: u32,
    /// Bit `k − 1` is set once `k` is used. In halves, which are copied faster than a `u128`.
    used: [u64; 2],
}

impl Holdings {
    #[inline(always)]
    fn new(mine: u32, theirs: u32, used: u128) -> Self {
        let lowered = used.trailing_ones();
        let used = used >> lowered;
        Self {
            mine: mine.saturating_sub(lowered),
            theirs,
            used: [used as u64, (used >> 64) as u64],
        }
    }

    #[inline(always)]
    fn used(&self) -> u128 {
        u128::from(self.used[1]) << 64 | u128::from(self.used[0])
    }
}

impl Rules for PackedPeas {
    type Position = Holdings;
    /// The last gift tried.
    type Moves = u32;
    const MAY_LOOP: bool = false;

    #[inline(always)]
    fn key<'a>(&self, at: &'a Holdings) -> impl AsRef<[u64]> + use<'a> {
        let peas = u128::from(at.theirs << PEAS_BITS | at.mine);
        let key = (at.used() << (2 * PEAS_BITS) | peas) << 1 | 1;
        [key as u64, (key >> 64) as u64]
    }

    fn moves(&self, _: &Holdings) -> Result<u32> {
        Ok(0)
    }

    #[inline(always)]
    fn next(&self, from: &Holdings, gift: &mut u32, _: &mut Meter) -> Result<Step<Holdings>> {
        *gift += 1 + (from.used() >> *gift).trailing_ones();
        if *gift > from.mine {
            return Ok(Step::End);
        }
        if *gift > MAX_GIFT {
            return Err(Stop::Overflow);
        }
        let used = from.used() | 1 << (*gift - 1);
        Ok(Step::Move(Holdings::new(from.theirs + *gift, from.mine - *gift, used)))
    }

    #[inline(always)]
    fn worth_keeping(&self, at: &Holdings) -> bool {
        at.mine > 0
    }
}

impl Start<i64> for PackedPeas {
    fn start(at: &[i64]) -> Result<Holdings> {
        let all = at[0] + at[1];
        let mut in_reach = at[2..].iter().filter(|&&gift| gift <= all);
        let used = in_reach
            .try_fold(0, |used, &gift| (gift <= MAX_GIFT.into()).then(|| used | 1 << (gift - 1)));
        let used = used.filter(|_| all < 1 << PEAS_BITS).ok_or(Stop::Overflow)?;
        Ok(Holdings::new(at[0] as u32, at[1] as u32, used))
    }
}
