//! One open-addressing hash table that threads read and write without locks.
//!
//! A slot holds a key, padded with zeros, and a value in the top bits of its last word. The key
//! is written once. With hashbrown behind locks, two threads are slower than one.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use crate::key::hash;

/// Set in the last word of a slot that has been written.
pub const FILLED: u64 = 1 << 63;
/// The last word of a slot that is being written.
const CLAIMED: u64 = 1;
const MAX_PROBES: usize = 512;

/// A key padded to the width of a slot: `head`, then zeros, then `last`.
#[derive(Clone, Copy)]
pub struct Padded<'a> {
    pub head: &'a [u64],
    pub last: u64,
    pub width: usize,
    pub hash: u64,
}

/// Counted by every thread, so kept off the cache line that lookups read.
#[repr(align(64))]
struct Count(AtomicUsize);

#[repr(C)]
pub struct Slots {
    words: Box<[AtomicU64]>,
    capacity: usize,
    /// A larger table has taken over. This one is still right, but lacks later entries.
    pub retired: AtomicBool,
    filled: Count,
}

/// The hash of a key, whatever zeros it is padded with.
#[inline(always)]
pub fn hash_unpadded(mut key: &[u64]) -> u64 {
    while let [rest @ .., 0] = key {
        key = rest;
    }
    hash(key)
}

impl Slots {
    /// `capacity` is a power of two.
    pub fn new(capacity: usize, width: usize) -> Option<Self> {
        let mut words = Vec::new();
        words.try_reserve_exact(capacity * width).ok()?;
        words.resize_with(capacity * width, AtomicU64::default);
        Some(Self { words: words.into(), capacity, retired: false.into(), filled: Count(0.into()) })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    fn slot(&self, hash: u64, probe: usize, width: usize) -> &[AtomicU64] {
        let index = (hash as usize).wrapping_add(probe) & (self.capacity - 1);
        &self.words[index * width..][..width]
    }

    #[inline(always)]
    fn holds(slot: &[AtomicU64], last: u64, key: Padded, key_mask: u64) -> bool {
        let word = |i: usize| key.head.get(i).copied().unwrap_or(0);
        last & (key_mask | FILLED) == key.last | FILLED
            && (key.width == 1 || (0..key.width - 1).all(|i| slot[i].load(Relaxed) == word(i)))
    }

    /// The last word of the key's slot. `key_mask` marks the bits of it that belong to the key.
    #[inline(always)]
    pub fn find(&self, key: Padded, key_mask: u64) -> Option<u64> {
        for probe in 0..MAX_PROBES {
            let slot = self.slot(key.hash, probe, key.width);
            let last = slot[key.width - 1].load(Acquire);
            if Self::holds(slot, last, key, key_mask) {
                return Some(last);
            }
            if last == 0 {
                break;
            }
        }
        None
    }

    /// Where the search for the key begins.
    #[inline(always)]
    pub fn home(&self, key: Padded) -> &AtomicU64 {
        &self.slot(key.hash, 0, key.width)[0]
    }

    /// The entries of a table whose slots are one word.
    pub fn last_words(&self) -> impl Iterator<Item = u64> {
        self.words.iter().map(|word| word.load(Relaxed)).filter(|last| last & FILLED != 0)
    }

    /// Adds the key, or gives it the value that `merge` makes of its slot's last word. False if the
    /// table must grow first.
    #[inline(always)]
    pub fn insert(
        &self,
        key: Padded,
        key_mask: u64,
        value: u64,
        merge: fn(u64, u64) -> u64,
    ) -> bool {
        for probe in 0..MAX_PROBES {
            let slot = self.slot(key.hash, probe, key.width);
            let last = &slot[key.width - 1];
            let found = last.load(Acquire);
            if Self::holds(slot, found, key, key_mask) {
                // If another thread is first, what it knows is just as true.
                let merged = key.last | merge(found, value) | FILLED;
                let _ = last.compare_exchange(found, merged, Release, Relaxed);
                return true;
            }
            if found != 0 {
                continue;
            }
            // A large table counts a sample of its keys, which keeps threads off the counter.
            let weight = if self.capacity < 2048 { 1 } else { 8 };
            if (key.hash >> 48).is_multiple_of(weight)
                && self.filled.0.fetch_add(weight as usize, Relaxed) >= self.capacity / 4 * 3
            {
                return false;
            }
            // One word needs no claim: if two threads race, an entry is lost and solved again.
            if key.width == 1 || last.compare_exchange(0, CLAIMED, Relaxed, Relaxed).is_ok() {
                slot.iter().zip(key.head).for_each(|(word, &bits)| word.store(bits, Relaxed));
                last.store(key.last | value | FILLED, Release);
                return true;
            }
        }
        false
    }

    /// Takes over the entries whose last words pass `keeps`, as far as there is room.
    pub fn copy_from(&mut self, old: &Self, key_mask: u64, keeps: impl Fn(u64) -> bool) {
        let width = self.words.len() / self.capacity;
        let mut key = vec![0; width];
        for slot in old.words.chunks_exact(width) {
            let last = slot[width - 1].load(Acquire);
            if last & FILLED == 0 || !keeps(last) || *self.filled.0.get_mut() == self.capacity {
                continue;
            }
            key.iter_mut().zip(slot).for_each(|(word, from)| *word = from.load(Relaxed));
            key[width - 1] = last & key_mask;
            let hash = hash_unpadded(&key);
            key[width - 1] = last;
            let mut slots = (0..).map(|probe| self.slot(hash, probe, width));
            let free = slots.find(|slot| slot[width - 1].load(Relaxed) == 0).expect("it has room");
            free.iter().zip(&key).for_each(|(word, &bits)| word.store(bits, Relaxed));
            *self.filled.0.get_mut() += 1;
        }
    }
}
