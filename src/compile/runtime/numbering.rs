//! Small numbers for the first values that a game meets, which all threads agree on.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU8};

use crate::fork;

pub const NUMBERS: usize = 128;
const SLOTS: usize = 8 * NUMBERS;

/// It is read without a lock. A value that finds it full never gets a number.
pub struct Numbering {
    /// Zero where a slot is empty, so zero cannot be numbered.
    slots: [AtomicI64; SLOTS],
    numbers: [AtomicU8; SLOTS],
    values: [AtomicI64; NUMBERS],
    count: Mutex<usize>,
    is_full: AtomicBool,
}

impl Numbering {
    pub fn new() -> Self {
        Self {
            slots: [const { AtomicI64::new(0) }; SLOTS],
            numbers: [const { AtomicU8::new(0) }; SLOTS],
            values: [const { AtomicI64::new(0) }; NUMBERS],
            count: Mutex::new(0),
            is_full: AtomicBool::new(false),
        }
    }

    /// The value's number, or else the empty slot where it belongs.
    #[inline(always)]
    fn probe(&self, value: i64) -> Result<usize, usize> {
        let mut slot = ((value as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 54) as usize;
        loop {
            slot %= SLOTS;
            match self.slots[slot].load(Acquire) {
                0 => return Err(slot),
                held if held == value => return Ok(self.numbers[slot].load(Relaxed).into()),
                _ => slot += 1,
            }
        }
    }

    #[inline(always)]
    pub fn find(&self, value: i64) -> Option<usize> {
        self.probe(value).ok()
    }

    #[inline(always)]
    pub fn number(&self, value: i64) -> Option<usize> {
        self.find(value).or_else(|| self.add(value))
    }

    #[inline(never)]
    fn add(&self, value: i64) -> Option<usize> {
        if self.is_full.load(Acquire) {
            // Another thread may have just given it the last number.
            return self.find(value);
        }
        let _hold = fork::hold();
        let mut count = self.count.lock().expect("its holders do not panic");
        match self.probe(value) {
            Ok(number) => Some(number),
            Err(_) if *count == NUMBERS => None,
            Err(slot) => {
                self.values[*count].store(value, Relaxed);
                self.numbers[slot].store(*count as u8, Relaxed);
                self.slots[slot].store(value, Release);
                *count += 1;
                self.is_full.store(*count == NUMBERS, Release);
                Some(*count - 1)
            }
        }
    }

    #[inline(always)]
    pub fn value(&self, number: usize) -> i64 {
        self.values[number].load(Relaxed)
    }
}
