//! Integers, so that a game is written once for machine words and for any size.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive};

pub trait Number:
    Integer
    + Signed
    + Clone
    + Default
    + From<i64>
    + ToPrimitive
    + FromPrimitive
    + Into<BigInt>
    + Send
    + Sync
    + 'static
{
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl Number for i64 {}

impl Number for i128 {}

impl Number for BigInt {
    fn heap_bytes(&self) -> usize {
        self.bits() as usize / 8 + 32
    }
}

/// Coordinates below this can be added and subtracted in an `i64`.
pub const WORD_LIMIT: i64 = 1 << 61;

/// The numbers as machine words, if all are small enough.
pub fn as_words(numbers: &[BigInt]) -> Option<Vec<i64>> {
    let small = |word: &i64| word.unsigned_abs() < WORD_LIMIT as u64;
    numbers.iter().map(|n| n.to_i64().filter(small)).collect()
}
