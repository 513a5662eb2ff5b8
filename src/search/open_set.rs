//! The positions that a search has entered and not yet closed. Meeting one again is a loop.

use hashbrown::HashTable;

use crate::budget::try_push;
use crate::key::{Key, hash};
use crate::stop::{Result, Stop};

/// A stack of keys that can be searched. A position's number is its place in the stack.
#[derive(Default)]
pub struct OpenSet {
    keys: Vec<Key>,
    /// Each number beside its key's hash, so that growing never visits the keys.
    index: HashTable<(u32, u32)>,
    spilled_bytes: usize,
}

fn widen(short_hash: u32) -> u64 {
    u64::from(short_hash) << 32 | u64::from(short_hash)
}

fn spilled_bytes(key: &Key) -> usize {
    if key.spilled() { key.len() * 8 + 16 } else { 0 }
}

impl OpenSet {
    pub fn len(&self) -> u32 {
        self.keys.len() as u32
    }

    pub fn bytes(&self) -> usize {
        self.keys.len() * size_of::<Key>() + 2 * self.index.allocation_size() + self.spilled_bytes
    }

    pub fn key(&self, number: u32) -> &[u64] {
        &self.keys[number as usize]
    }

    pub fn find(&self, key: &[u64]) -> Option<u32> {
        let code = hash(key) as u32;
        let same = |&(number, other): &(u32, u32)| other == code && self.key(number) == key;
        self.index.find(widen(code), same).map(|entry| entry.0)
    }

    pub fn push(&mut self, key: &[u64]) -> Result<()> {
        if self.len() == i32::MAX as u32 {
            return Err(Stop::Memory);
        }
        let (code, rehash) = (hash(key) as u32, |entry: &(u32, u32)| widen(entry.1));
        self.index.try_reserve(1, rehash).map_err(|_| Stop::Memory)?;
        let key = Key::from_slice(key);
        self.spilled_bytes += spilled_bytes(&key);
        try_push(&mut self.keys, key)?;
        self.index.insert_unique(widen(code), (self.len() - 1, code), rehash);
        Ok(())
    }

    /// Closes the newest position.
    pub fn pop(&mut self) {
        let key = self.keys.pop().expect("a position is open");
        self.spilled_bytes -= spilled_bytes(&key);
        let number = self.len();
        let entry = self.index.find_entry(widen(hash(&key) as u32), |entry| entry.0 == number);
        entry.expect("every key is indexed").remove();
    }
}
