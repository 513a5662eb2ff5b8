//! The moves that an eager search has read ahead, the order that it learns for them, and its
//! accounts of whether all that pays.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crate::budget::{Budget, Lease};
use crate::stop::Result;

/// The most moves that are read ahead: a bit for each in a word.
const MOST: usize = 64;
const SIGNATURE_BITS: u32 = 13;
/// An account stays within this many steps of zero, so that it follows the search.
const LIMIT: i64 = 1 << 12;
/// While an account is overdrawn, one position in this many still tries.
const SAMPLE: u32 = 32;
/// The cost of opening a position, in steps.
const OPENING: i64 = 2;

pub static KNOBS: std::sync::LazyLock<[i64; 8]> = std::sync::LazyLock::new(|| {
    let mut k = [0; 8];
    for (k, v) in k.iter_mut().zip(std::env::var("KNOBS").unwrap_or_default().split(',')) {
        *k = v.parse().unwrap_or(0);
    }
    k
});

/// For each signature of a move, how often it has settled a position where others had failed, less
/// how often it was one of those (the history heuristic, J. Schaeffer, 1983).
pub struct History(Box<[AtomicI32]>);

impl Default for History {
    fn default() -> Self {
        Self((0..1 << SIGNATURE_BITS).map(|_| 0.into()).collect())
    }
}

impl History {
    fn merit(&self, signatures: [u16; 2]) -> i32 {
        signatures.iter().map(|&signature| self.0[usize::from(signature)].load(Relaxed)).sum()
    }

    fn reward(&self, signatures: [u16; 2], amount: i32) {
        for merit in signatures.map(|signature| &self.0[usize::from(signature)]) {
            merit.store((merit.load(Relaxed) + amount).clamp(-1 << 24, 1 << 24), Relaxed);
        }
    }
}

/// The steps that a habit has saved, less those that it has cost.
#[derive(Default)]
struct Account {
    balance: i64,
    refusals: u32,
}

impl Account {
    fn allows(&mut self) -> bool {
        self.refusals = if self.balance >= 0 { 0 } else { (self.refusals + 1) % SAMPLE };
        self.refusals == 0
    }

    fn add(&mut self, steps: i64) {
        self.balance = (self.balance + steps).clamp(-LIMIT / 8, LIMIT);
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    merit: i32,
    /// Of the move alone, and of it together with the move before.
    signatures: [u16; 2],
    /// Its place in the rule's order.
    index: u8,
}

/// The position at one depth of the line, and what has been learnt about that depth.
struct Level<P> {
    digest: u64,
    children: Vec<P>,
    /// The children that must be searched, the most promising first.
    candidates: Vec<Candidate>,
    /// How many times a candidate has been asked for.
    asked: usize,
    /// A bit for each child in which the game is over.
    ended: u64,
    entered_at: u64,
    /// A running mean of the steps that a position takes, times 16.
    mean_steps: i64,
    looking: Account,
    peeking: Account,
    most_bytes: usize,
}

pub struct Ahead<'a, P> {
    /// By depth, from 1.
    levels: Vec<Level<P>>,
    history: Option<Arc<History>>,
    steps: u64,
    lease: Lease<'a>,
}

fn signature(difference: u64, salt: usize) -> u16 {
    let mixed = (difference ^ difference >> 32)
        .wrapping_add((salt as u64) << 60 | salt as u64 * 0x1_0001_0000);
    (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SIGNATURE_BITS)) as u16
}

impl<'a, P: Clone> Ahead<'a, P> {
    pub fn new(budget: &'a Budget, history: Option<Arc<History>>) -> Self {
        Self { levels: Vec::new(), history, steps: 0, lease: Lease::new(budget) }
    }

    #[cold]
    fn deepen(&mut self, depth: usize) {
        self.history.get_or_insert_default();
        self.levels.resize_with(depth + 2, || Level {
            digest: 0,
            children: Vec::new(),
            candidates: Vec::new(),
            asked: 0,
            ended: 0,
            entered_at: 0,
            mean_steps: 0,
            looking: Account::default(),
            peeking: Account::default(),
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
        (level.digest, level.asked, level.ended, level.entered_at) = (digest, 0, 0, self.steps);
        level.children.clear();
        level.candidates.clear();
        self.steps += 2 * OPENING as u64;
        (level.looking.allows() || KNOBS[0] == 1)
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

    /// Whether to open these children, to see if the game is over in one.
    #[inline(always)]
    pub fn peeks(&mut self, depth: usize, children: usize) -> bool {
        let cost = OPENING * children as i64;
        let is_trifle = self.worth(depth, 1) > 16 * cost;
        let account = &mut self.levels[depth].peeking;
        let peeks = (is_trifle || account.allows() || KNOBS[1] == 1) && KNOBS[1] != 2;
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
        let since = |back: usize| digest.wrapping_sub(self.levels[depth - back].digest);
        let mut signatures = [0, 1].map(|back| signature(since(back), 2 * back + depth % 2));
        match KNOBS[2] {
            1 => signatures[1] = signatures[0],
            2 => signatures[0] = signatures[1],
            4 => signatures[1] = signature(since(0), 4 + depth),
            _ => {}
        }
        let merit = self.history.as_ref().map_or(0, |history| history.merit(signatures));
        let merit = if KNOBS[2] == 3 { 0 } else { merit };
        let candidates = &mut self.levels[depth].candidates;
        let candidate = Candidate { merit, signatures, index: index as u8 };
        candidates.push(candidate);
    }

    /// Takes back the list of children.
    #[inline(always)]
    pub fn keep(&mut self, depth: usize, children: Vec<P>) {
        let level = &mut self.levels[depth];
        self.steps += children.len() as u64;
        level.looking.add(-(children.len() as i64));
        level.children = children;
    }

    /// The best candidate that is left. Most positions need only one, so they are not sorted.
    #[inline(always)]
    pub fn next(&mut self, depth: usize) -> Option<P> {
        let level = &mut self.levels[depth];
        level.asked += 1;
        self.steps += 1;
        let left = level.candidates.get_mut(level.asked - 1..)?;
        let rank = |at: &usize| i64::from(left[*at].merit) << 8 | i64::from(!left[*at].index);
        let best = (0..left.len()).max_by_key(rank)?;
        left.swap(0, best);
        Some(level.children[usize::from(left[0].index)].clone())
    }

    /// Ends a position, and learns from the move that has settled it, if one has.
    #[inline(always)]
    pub fn close(&mut self, depth: usize, is_settled: bool) {
        let level = &mut self.levels[depth];
        let steps = (self.steps - level.entered_at) as i64;
        level.mean_steps += steps - level.mean_steps / 16;
        if !is_settled {
            // Every move had to be read anyway.
            return level.looking.add(level.children.len() as i64);
        }
        let level = &self.levels[depth];
        let tried = level.candidates.get(..level.asked).and_then(<[_]>::split_last);
        let (Some((best, failed)), Some(history)) = (tried, &self.history) else { return };
        if !failed.is_empty() {
            let weight = if KNOBS[3] == 1 {
                (steps.ilog2() as i32).pow(2)
            } else if KNOBS[3] == 2 {
                steps.isqrt().min(4096) as i32
            } else {
                1
            };
            history.reward(best.signatures, weight * failed.len() as i32);
            failed.iter().for_each(|candidate| history.reward(candidate.signatures, -weight));
        }
        let spared = level.candidates[level.asked..].iter().filter(|c| c.index < best.index);
        let saved = self.worth(depth, spared.count()) + i64::from(best.index);
        self.levels[depth].looking.add(saved);
    }
}
