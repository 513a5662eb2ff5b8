//! The moves that an eager search has read ahead, the order that it learns for them, and its
//! accounts of whether all that pays.

use std::sync::Arc;
use std::sync::atomic::{AtomicI16, Ordering::Relaxed};

use crate::budget::{Budget, Lease};
use crate::stop::Result;

/// The most moves that are read ahead: a bit for each in a word.
const MOST: usize = 64;
const SIGNATURE_BITS: u32 = 13;
/// An account stays within this many steps of zero, so that it follows the search.
const LIMIT: i64 = 1 << 12;
/// While an account is overdrawn, one position in this many still tries.
const SAMPLE: u32 = 32;
/// A habit needs no account where the search takes this many times as long.
const TRIFLE: i64 = 16;
/// The cost of opening a position, in steps.
const OPENING: i64 = 2;
/// A search of fewer steps teaches nothing: it says little, and threads would fight over the history.
const LESSON: i64 = 32;
/// A lesson moves a merit by one part in this of the way to either end.
const MEMORY: i32 = 128;
/// The learnt order is used while the first move tried fails more often than once in so many.
const PATIENCE: i64 = 256;
/// Threads divide positions that take this many steps.
const SHARED: i64 = 256;

/// For each signature of a move, a running mean of whether it has settled its position. It is a form
/// of the history heuristic (J. Schaeffer, 1983).
pub struct History([AtomicI16; 1 << SIGNATURE_BITS]);

impl Default for History {
    fn default() -> Self {
        Self([const { AtomicI16::new(0) }; _])
    }
}

impl History {
    /// The entry for a move that adds this much to the digest, from a position at this depth.
    #[inline(always)]
    fn merit(&self, difference: u64, depth: usize) -> &AtomicI16 {
        let mixed = (difference ^ difference >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        &self.0[(mixed >> (64 - SIGNATURE_BITS)) as usize ^ (depth % 2)]
    }
}

/// The steps that a habit has saved, less those that it has cost.
struct Account {
    balance: i64,
    refusals: u32,
}

impl Account {
    const NEW: Self = Self { balance: LIMIT / 8, refusals: 0 };

    fn allows(&mut self) -> bool {
        self.refusals = if self.balance >= 0 { 0 } else { (self.refusals + 1) % SAMPLE };
        self.refusals == 0
    }

    fn add(&mut self, steps: i64) {
        self.balance = (self.balance + steps).clamp(-LIMIT / 8, LIMIT);
    }
}

/// The position at one depth of the line, and what has been learnt about that depth.
struct Level<P> {
    digest: u64,
    children: Vec<P>,
    /// The children that are yet to be searched: a merit, above a byte that falls with the index.
    candidates: Vec<i32>,
    /// The index of the last one taken.
    taken: u8,
    /// A bit for each child in which the game is over.
    ended: u64,
    entered_at: u64,
    /// The children that have been searched.
    searched: u32,
    /// A running mean of the steps that a position takes, times 16.
    mean_steps: i64,
    /// The steps that the last look ahead wasted at most.
    reading: i64,
    looking: Account,
    peeking: Account,
    most_bytes: usize,
}

pub struct Ahead<'a, P> {
    /// By depth, from 1.
    levels: Vec<Level<P>>,
    history: Option<Arc<History>>,
    steps: u64,
    /// Rises when a position is settled by a later move than the first tried, and else falls.
    regret: i64,
    lease: Lease<'a>,
}

impl<'a, P: Clone> Ahead<'a, P> {
    pub fn new(budget: &'a Budget, history: Option<Arc<History>>) -> Self {
        Self { levels: Vec::new(), history, steps: 0, regret: 0, lease: Lease::new(budget) }
    }

    #[cold]
    fn deepen(&mut self, depth: usize) {
        self.history.get_or_insert_default();
        self.levels.resize_with(depth + 2, || Level {
            digest: 0,
            children: Vec::new(),
            candidates: Vec::new(),
            taken: 0,
            ended: 0,
            entered_at: 0,
            searched: 0,
            mean_steps: 0,
            reading: 0,
            looking: Account::NEW,
            peeking: Account::NEW,
            most_bytes: 0,
        });
    }

    /// Begins a position. If it is to look ahead, gives a list to fill and its greatest length.
    #[inline(always)]
    pub fn open(&mut self, depth: usize, digest: u64) -> Option<(Vec<P>, usize)> {
        if self.levels.len() < depth + 2 {
            self.deepen(depth);
        }
        let level = &mut self.levels[depth];
        (level.digest, level.taken, level.ended, level.entered_at) = (digest, 0, 0, self.steps);
        level.searched = 0;
        level.children.clear();
        level.candidates.clear();
        self.steps += 2 * OPENING as u64;
        (level.mean_steps > 16 * TRIFLE * level.reading || level.looking.allows())
            .then(|| (std::mem::take(&mut level.children), MOST))
    }

    /// Counts the memory of the children, which hold `heap_bytes` besides.
    #[inline(always)]
    pub fn cover(&mut self, depth: usize, heap_bytes: usize) -> Result<()> {
        let (level, bytes) = (&mut self.levels[depth], MOST * size_of::<P>() + heap_bytes);
        if bytes > level.most_bytes {
            self.lease.add(bytes - std::mem::replace(&mut level.most_bytes, bytes))?;
        }
        Ok(())
    }

    /// The steps that it takes to search so many children. They are counted by half, since another
    /// line may need them anyway.
    fn worth(&self, depth: usize, children: usize) -> i64 {
        children as i64 * self.levels[depth + 1].mean_steps / 32
    }

    /// Whether to open the children, which took `reading` steps to list, to see if the game is over
    /// in one.
    #[inline(always)]
    pub fn peeks(&mut self, depth: usize, reading: usize) -> bool {
        let cost = OPENING * reading as i64;
        let is_trifle = self.worth(depth, 1) > TRIFLE * cost;
        let account = &mut self.levels[depth].peeking;
        let peeks = is_trifle || account.allows();
        if peeks {
            account.add(-cost);
            self.steps += cost as u64;
        }
        peeks
    }

    /// The game is over in this child.
    #[inline(always)]
    pub fn peeked(&mut self, depth: usize, index: usize, settles: bool) {
        let saved =
            if settles { self.worth(depth, 2 * index + 1) + 4 * OPENING } else { 2 * OPENING };
        let level = &mut self.levels[depth];
        level.ended |= 1 << index;
        level.peeking.add(saved);
        level.looking.add(saved);
    }

    #[inline(always)]
    pub fn has_ended(&self, depth: usize, index: usize) -> bool {
        self.levels[depth].ended >> index & 1 == 1
    }

    /// This child settles the position, and spares the search of the candidates before it.
    #[inline(always)]
    pub fn settled_by_memo(&mut self, depth: usize, index: usize) {
        let saved = self.worth(depth, self.levels[depth].candidates.len());
        self.levels[depth].looking.add(saved + index as i64);
    }

    /// This child must be searched, unless an earlier one settles the position.
    #[inline(always)]
    pub fn add(&mut self, depth: usize, index: usize, digest: u64) {
        let level = &mut self.levels[depth];
        let merit = |history: &Arc<History>| {
            history.merit(digest.wrapping_sub(level.digest), depth).load(Relaxed)
        };
        // While the rule's own order serves, it is kept: one fixed order meets the fewest positions.
        let merit = self.history.as_ref().filter(|_| self.regret > 0).map_or(0, merit);
        level.candidates.push(i32::from(merit) << 8 | i32::from(!(index as u8)));
    }

    /// Takes back the list of children, which took `reading` steps more than one move would.
    #[inline(always)]
    pub fn keep(&mut self, depth: usize, children: Vec<P>, reading: usize) {
        let level = &mut self.levels[depth];
        self.steps += children.len() as u64;
        level.reading = reading as i64;
        level.looking.add(-level.reading);
        level.children = children;
    }

    /// The best candidate that is left. Most positions need only one, so they are not sorted.
    #[inline(always)]
    pub fn next(&mut self, depth: usize) -> Option<P> {
        let level = &mut self.levels[depth];
        self.steps += 1;
        let (best, rank) =
            level.candidates.iter().copied().enumerate().max_by_key(|each| each.1)?;
        level.candidates.swap_remove(best);
        level.taken = !(rank as u8);
        Some(level.children[usize::from(level.taken)].clone())
    }

    /// Whether the children of the position at this depth tend to be worth dividing among threads.
    #[inline(always)]
    pub fn is_worth_sharing(&self, depth: usize) -> bool {
        !(1..16 * SHARED).contains(&self.levels[depth + 1].mean_steps)
    }

    /// Ends a position, and learns whether the move to it `was_good`.
    #[inline(always)]
    pub fn close(&mut self, depth: usize, is_settled: bool, was_good: bool) {
        self.levels[depth - 1].searched += 1;
        let (before, level) = (self.levels[depth - 1].digest, &mut self.levels[depth]);
        if is_settled && level.searched > 0 {
            let change = if level.searched > 1 { PATIENCE } else { -1 };
            self.regret = (self.regret + change).clamp(-4 * PATIENCE, 64 * PATIENCE);
        }
        let steps = (self.steps - level.entered_at) as i64;
        level.mean_steps +=
            if level.mean_steps == 0 { 16 * steps } else { steps - level.mean_steps / 16 };
        if let Some(history) = self.history.as_ref().filter(|_| steps >= LESSON) {
            let merit = history.merit(level.digest.wrapping_sub(before), depth - 1);
            let (old, end) =
                (i32::from(merit.load(Relaxed)), if was_good { i16::MAX } else { i16::MIN });
            merit.store((old + (i32::from(end) - old) / MEMORY) as i16, Relaxed);
        }
        // If nothing settles a position, every move has to be read anyway.
        let mut saved = level.children.len() as i64;
        if is_settled {
            let taken = level.taken;
            let spared = level.candidates.iter().filter(|&&rank| !(rank as u8) < taken).count();
            saved = self.worth(depth, spared) + i64::from(taken);
        }
        self.levels[depth].looking.add(saved);
    }
}
