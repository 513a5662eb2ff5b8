//! Positions packed into as few words as they need.

use num_bigint::{BigInt, Sign};
use smallvec::SmallVec;

use crate::number::Number;

pub type Key = SmallVec<[u64; 2]>;

pub const MAX_NESTING: usize = 200;
pub const MAX_POSITION_BYTES: usize = 1 << 20;

/// Writes a prefix-free code, so different sequences of calls with one grammar give different keys.
#[derive(Default)]
pub struct KeyWriter {
    /// The words before `tail`, for a key of more than two.
    spilled: Vec<u64>,
    tail: u128,
    used: u32,
}

/// The first tag free for callers; tags go up to 15.
pub const FIRST_FREE_TAG: u64 = 3;
const WORD: u64 = 0;
const BIG_POSITIVE: u64 = 1;
const BIG_NEGATIVE: u64 = 2;

/// The bits of an integer that needs no tag, and their number.
#[inline(always)]
pub fn int_code(value: i64) -> Option<(u64, u32)> {
    let bits = value as u64;
    if bits < 1 << 7 {
        Some((bits << 1, 8))
    } else if bits < 1 << 14 {
        Some((bits << 2 | 0b01, 16))
    } else {
        (-1 << 28..1 << 28).contains(&value).then_some(((bits << 3 | 0b011) & 0xFFFF_FFFF, 32))
    }
}

/// The integer whose [`int_code`] these bits begin with, and the code's width.
#[inline(always)]
pub fn leading_int(bits: u32) -> Option<(i64, u32)> {
    match bits.trailing_ones() {
        0 => Some((i64::from(bits as u8 >> 1), 8)),
        1 => Some((i64::from(bits as u16 >> 2), 16)),
        2 => Some((i64::from(bits as i32 >> 3), 32)),
        _ => None,
    }
}

impl KeyWriter {
    /// Appends `value`, which must fit in `width` bits, from 1 to 64.
    #[inline(always)]
    pub fn bits(&mut self, value: u64, width: u32) {
        if self.used + width > 128 {
            self.spilled = spill(std::mem::take(&mut self.spilled), self.tail as u64);
            self.tail >>= 64;
            self.used -= 64;
        }
        self.tail |= u128::from(value) << self.used;
        self.used += width;
    }

    /// Appends a mark that no integer begins with.
    #[inline(always)]
    pub fn tag(&mut self, tag: u64) {
        self.bits(tag << 4 | 0b0111, 8);
    }

    #[inline(always)]
    pub fn int(&mut self, value: i64) {
        match int_code(value) {
            Some((code, width)) => self.bits(code, width),
            None => {
                self.tag(WORD);
                self.bits(value as u64, 64);
            }
        }
    }

    /// Appends an integer of any type; equal values give equal keys.
    #[inline(always)]
    pub fn number<N: Number>(&mut self, value: &N) {
        match value.to_i64() {
            Some(word) => self.int(word),
            None => *self = std::mem::take(self).with_big(value.clone().into()),
        }
    }

    #[cold]
    fn with_big(mut self, value: BigInt) -> Self {
        let (sign, words) = value.to_u64_digits();
        self.tag(if sign == Sign::Minus { BIG_NEGATIVE } else { BIG_POSITIVE });
        self.words(&words);
        self
    }

    /// Appends the words with their count.
    pub fn words(&mut self, words: &[u64]) {
        self.int(words.len() as i64);
        words.iter().for_each(|&word| self.bits(word, 64));
    }

    pub fn bits_written(&self) -> usize {
        self.spilled.len() * 64 + self.used as usize
    }

    /// Appends the `length` bits that another writer made `key` from.
    pub fn append(&mut self, key: &[u64], length: usize) {
        for start in (0..length).step_by(64) {
            self.bits(key.get(start / 64).copied().unwrap_or(0), (length - start).min(64) as u32);
        }
    }

    /// The key, if it is no longer than two words.
    #[inline(always)]
    pub fn as_short(&self) -> Option<[u64; 2]> {
        self.spilled.is_empty().then_some([self.tail as u64, (self.tail >> 64) as u64])
    }

    /// The key, without trailing zero words: the code is prefix-free, so none is needed.
    #[inline(always)]
    pub fn finish(self) -> Key {
        let tail = [self.tail as u64, (self.tail >> 64) as u64];
        if self.spilled.is_empty() {
            return Key::from_buf_and_len(tail, 1 + usize::from(tail[1] != 0));
        }
        let mut words = self.spilled;
        words.extend(tail);
        words.truncate(words.iter().rposition(|&word| word != 0).unwrap_or(0) + 1);
        Key::from_vec(words)
    }
}

/// The bits of a key that fit one word of a memo, beside an outcome.
const ONE_WORD: usize = 56;

/// A key for the first `count` of these integers, the others being zero. Its lowest bits tell its
/// form: equal fields in one word; each integer after its length, in two; or a [`KeyWriter`]'s.
#[inline(always)]
pub fn key_of_words(integers: &[i64], count: usize) -> Key {
    const WIDTHS: [u8; 64] = {
        let (mut widths, mut count) = ([0; 64], 1);
        while count < 64 {
            widths[count] = ((ONE_WORD - 1) / count) as u8;
            count += 1;
        }
        widths
    };
    let width = WIDTHS[count.min(63)];
    if integers.iter().fold(0, |all, x| all | x) >> width == 0 {
        let fields = integers.iter().rev().fold(0, |word, &x| word << width | x as u64);
        return Key::from_buf_and_len([fields << 1, 0], 1);
    }
    let (mut bits, mut used) = (0b01u128, 2);
    for (index, &x) in integers[..count].iter().enumerate() {
        let folded = (x << 1 ^ x >> 63) as u64;
        let length = 64 - folded.leading_zeros();
        if length == 64 || used + 6 + length > 128 {
            return long_key(&integers[..count]);
        }
        // The last integer ends where the key does, and needs no length.
        let field = u128::from(folded);
        bits |= if index + 1 == count { field } else { field << 6 | u128::from(length) } << used;
        used += 6 + length;
    }
    let words = [bits as u64, (bits >> 64) as u64];
    Key::from_buf_and_len(words, 1 + usize::from(words[1] != 0))
}

#[inline(never)]
fn long_key(integers: &[i64]) -> Key {
    let mut key = KeyWriter::default();
    key.bits(0b11, 2);
    integers.iter().for_each(|&x| key.int(x));
    key.finish()
}

/// Takes the vector by value, so that a writer can live in registers.
#[cold]
fn spill(mut words: Vec<u64>, word: u64) -> Vec<u64> {
    words.push(word);
    words
}

#[inline(always)]
pub fn hash(key: &[u64]) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let mixed = key.iter().fold(0x243F_6A88_85A3_08D3, |h, &w| fold(h ^ w, 0x9E37_79B9_7F4A_7C15));
    fold(mixed, 0xBF58_476D_1CE4_E5B9)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn small_integers_are_read_back_and_tags_are_not() {
        for edge in [0, 1 << 7, 1 << 14, 1 << 28, -1 << 28] {
            for value in edge - 2..edge + 2 {
                let mut writer = KeyWriter::default();
                writer.int(value);
                writer.int(-1);
                let expected = int_code(value).map(|(_, width)| (value, width));
                assert_eq!(leading_int(writer.finish()[0] as u32), expected);
            }
        }
    }

    #[test]
    fn words_at_every_width_get_distinct_keys() {
        let edges = [0, 1, 13, 17, 18, 19, 36, 54, 55, 61, 62].map(|bits| 1i64 << bits);
        let near = edges.into_iter().flat_map(|e| [e - 1, e, -e, -e - 1]);
        let values: HashSet<i64> = near.chain([i64::MIN, i64::MAX]).collect();
        let mut keys = HashSet::new();
        for &a in &values {
            for &b in &values {
                for &c in &values {
                    assert!(keys.insert(key_of_words(&[a, b, c, 0], 3)), "{a} {b} {c}");
                }
            }
        }
    }

    #[test]
    fn triples_at_every_width_boundary_get_distinct_keys() {
        let edges = [0u32, 7, 14, 28, 63, 64, 128].map(|bits| BigInt::from(1) << bits);
        let near = |e: &BigInt| [e - 1, e.clone(), -e, -e - 1];
        let values: HashSet<BigInt> = edges.iter().flat_map(near).collect();
        let mut keys = HashSet::new();
        for a in &values {
            for b in &values {
                for c in &values {
                    let mut writer = KeyWriter::default();
                    [a, b, c].into_iter().for_each(|n| writer.number(n));
                    assert!(keys.insert(writer.finish()), "{a} {b} {c}");
                }
            }
        }
    }
}
