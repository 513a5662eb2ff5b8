//! The moves among the cells of a box, backwards, up to 64 in one entry.
//!
//! Neighbouring cells mostly have the same moves, as differences of cell numbers: a king steps
//! east wherever the other pieces stand. So the moves with one difference into one word of 64 cells
//! are kept as a mask.

use std::mem::replace;

use bytemuck::{cast_slice, cast_slice_mut};
use memmap2::MmapMut;

use crate::budget::{Budget, Lease, Meter};
use crate::stop::{Result, Stop};

/// Bundles that are allocated at a time.
const BLOCK: usize = 1 << 14;
const MOST_SLOTS: usize = 1 << 16;

/// A move to each marked cell of a word, from the cell that is `difference` before it, modulo 2³².
#[derive(Clone, Copy, Default)]
struct Bundle {
    difference: u32,
    word: u32,
    mask: u64,
}

/// Memory that is paged in as it is written, and unlike the heap's goes back to the system at once.
fn pages(bytes: usize, lease: &mut Lease) -> Result<MmapMut> {
    lease.add(bytes)?;
    MmapMut::map_anon(bytes).map_err(|_| Stop::Memory)
}

/// Bundles that are complete, each as its word, its difference and the two halves of its mask.
struct Block<'a> {
    memory: MmapMut,
    count: usize,
    _lease: Lease<'a>,
}

impl Block<'_> {
    fn bundles(&self) -> &[[u32; 4]] {
        &cast_slice(&self.memory)[..self.count]
    }
}

/// Gathers the moves that one thread lists. It packs best if their sources come in order.
pub struct Bundler<'a> {
    /// The latest bundle of each difference, in a hash table that is at most half full.
    slots: Vec<Bundle>,
    filled: usize,
    blocks: Vec<Block<'a>>,
    budget: &'a Budget,
    _lease: Lease<'a>,
}

impl<'a> Bundler<'a> {
    pub fn new(cells: usize, budget: &'a Budget, meter: &mut Meter) -> Result<Self> {
        let mut lease = Lease::new(budget);
        let slots =
            lease.vec(cells.next_power_of_two().min(MOST_SLOTS), Bundle::default(), meter)?;
        Ok(Self { slots, filled: 0, blocks: Vec::new(), budget, _lease: lease })
    }

    /// Gives the number of moves that it has kept, since it may drop one that is repeated.
    #[inline]
    pub fn add(&mut self, from: u32, targets: &[u32]) -> Result<usize> {
        let (mut kept, last) = (targets.len(), self.slots.len() - 1);
        for &to in targets {
            let (difference, word, mask) = (to.wrapping_sub(from), to / 64, 1 << (to % 64));
            let place = (difference.wrapping_mul(0x9E37_79B1) >> 16) as usize & last;
            let slot = &mut self.slots[place];
            // An empty slot has word 0, which is the margin.
            if (slot.difference, slot.word) == (difference, word) {
                kept -= usize::from(slot.mask & mask != 0);
                slot.mask |= mask;
            } else {
                kept -= usize::from(!self.insert(place, Bundle { difference, word, mask })?);
            }
        }
        Ok(kept)
    }

    /// False if the move is there already.
    fn insert(&mut self, mut place: usize, new: Bundle) -> Result<bool> {
        while self.slots[place].mask != 0 && self.slots[place].difference != new.difference {
            place = (place + 1) & (self.slots.len() - 1);
        }
        let old = replace(&mut self.slots[place], new);
        if old.word == new.word {
            self.slots[place].mask |= old.mask;
            return Ok(old.mask & new.mask == 0);
        } else if old.mask != 0 {
            return self.put_by(old).map(|()| true);
        }
        self.filled += 1;
        if 2 * self.filled >= self.slots.len() {
            self.flush()?;
        }
        Ok(true)
    }

    #[inline]
    fn put_by(&mut self, Bundle { difference, word, mask }: Bundle) -> Result<()> {
        let room = BLOCK.min(self.slots.len());
        if self.blocks.last().is_none_or(|block| block.count == room) {
            let mut lease = Lease::new(self.budget);
            let memory = pages(room * size_of::<[u32; 4]>(), &mut lease)?;
            self.blocks.push(Block { memory, count: 0, _lease: lease });
        }
        let block = self.blocks.last_mut().expect("one has room");
        cast_slice_mut(&mut block.memory)[block.count] =
            [word, difference, mask as u32, (mask >> 32) as u32];
        block.count += 1;
        Ok(())
    }

    /// Must follow the last move.
    pub fn flush(&mut self) -> Result<()> {
        for place in 0..self.slots.len() {
            let old = std::mem::take(&mut self.slots[place]);
            if old.mask != 0 {
                self.put_by(old)?;
            }
        }
        self.filled = 0;
        Ok(())
    }
}

pub struct Graph<'a> {
    /// The bundles into word `w` are those from `starts[w]` up to `starts[w + 1]`.
    starts: Vec<usize>,
    /// For each, the source that goes with bit 0, and the two halves of the mask.
    memory: MmapMut,
    _lease: Lease<'a>,
}

impl<'a> Graph<'a> {
    pub fn new(
        words: usize,
        bundlers: Vec<Bundler>,
        budget: &'a Budget,
        meter: &mut Meter,
    ) -> Result<Self> {
        let mut lease = Lease::new(budget);
        let mut starts = lease.vec(words + 1, 0, meter)?;
        let mut blocks = Vec::from_iter(bundlers.into_iter().flat_map(|bundler| bundler.blocks));
        for block in &blocks {
            meter.tick(block.count / 8)?;
            block.bundles().iter().for_each(|&[word, ..]| starts[word as usize] += 1);
        }
        for word in 0..words {
            starts[word + 1] += starts[word];
        }
        // In order, fresh pages are touched about as fast as blocks are freed.
        blocks.sort_by_key(|block| block.bundles()[0][0]);
        let mut memory = pages(starts[words].max(1) * size_of::<[u32; 3]>(), &mut lease)?;
        let bundles = cast_slice_mut(&mut memory);
        for block in blocks {
            meter.tick(block.count / 8)?;
            for &[word, difference, low, high] in block.bundles() {
                let start = &mut starts[word as usize];
                *start -= 1;
                bundles[*start] = [(64 * word).wrapping_sub(difference), low, high];
            }
        }
        Ok(Self { starts, memory, _lease: lease })
    }

    /// Visits the sources of the moves into some cells of a word, as words and masks, which may be
    /// empty. Gives the number of bundles read.
    #[inline(always)]
    pub fn sources(&self, (word, cells): (usize, u64), mut visit: impl FnMut(usize, u64)) -> usize {
        let bytes = &self.memory[12 * self.starts[word]..12 * self.starts[word + 1]];
        let bundles: &[[u32; 3]] = cast_slice(bytes);
        for &[source, low, high] in bundles {
            let hits = (u64::from(high) << 32 | u64::from(low)) & cells;
            if hits != 0 {
                let both = u128::from(hits) << (source % 64);
                visit(source as usize / 64, both as u64);
                visit(source as usize / 64 + 1, (both >> 64) as u64);
            }
        }
        bundles.len()
    }
}
