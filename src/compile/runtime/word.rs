//! Any Python value as one word, whose lowest bits tell its form.
//!
//! | bits | form |
//! |---|---|
//! | `0` | an integer of 63 bits |
//! | `001` | the address of an object in the heap |
//! | `011` | a symbol: a string of one character, `None`, or a member of an `Enum` |
//! | `101` | a pair of small integers, such as a cell of a board |
//!
//! A value that has one of the short forms never has another.

pub type Word = i64;

/// What a builtin gives generated code where Python would raise, or the runtime gives up.
pub const FAILED: Word = i64::MIN;

pub const TAG: i64 = 0b111;
pub const HANDLE: i64 = 0b001;
pub const SYMBOL: i64 = 0b011;
pub const PAIR: i64 = 0b101;

/// The bits of each integer in a pair. The first lies at the top of the word.
pub const PAIR_BITS: i64 = 30;
/// A symbol holds its code from this bit up, and below that its number among the symbols seen.
pub const CODE_SHIFT: i64 = 16;
pub const NO_NUMBER: i64 = 0xFF;
/// Codes below this one are characters, and those above it are members of `Enum`s.
pub const NONE_CODE: u32 = 0x11_0000;
/// It has no number, so that it is the same word in every game.
pub const NONE: Word = (NONE_CODE as i64) << CODE_SHIFT | NO_NUMBER << 3 | SYMBOL;

#[inline(always)]
pub fn int(value: i64) -> Option<Word> {
    value.checked_mul(2)
}

#[inline(always)]
pub fn as_int(word: Word) -> Option<i64> {
    (word & 1 == 0).then_some(word >> 1)
}

#[inline(always)]
pub fn handle(address: usize) -> Word {
    (address as i64) << 3 | HANDLE
}

#[inline(always)]
pub fn as_address(word: Word) -> Option<usize> {
    (word & TAG == HANDLE).then_some((word >> 3) as usize)
}

#[inline(always)]
pub fn is_immediate(word: Word) -> bool {
    word & TAG != HANDLE
}

#[inline(always)]
pub fn as_code(word: Word) -> Option<u32> {
    (word & TAG == SYMBOL).then_some((word >> CODE_SHIFT) as u32)
}

#[inline(always)]
pub fn as_char(word: Word) -> Option<u32> {
    as_code(word).filter(|&code| code < NONE_CODE)
}

#[inline(always)]
pub fn pair(first: Word, second: Word) -> Option<Word> {
    let fits = |word: Word| word & 1 == 0 && (-1 << PAIR_BITS..1 << PAIR_BITS).contains(&word);
    let low = (second << 3) & ((1 << (PAIR_BITS + 4)) - 1);
    (fits(first) && fits(second)).then_some(first << (63 - PAIR_BITS) | low | PAIR)
}

#[inline(always)]
pub fn as_pair(word: Word) -> Option<[Word; 2]> {
    let top = |word: Word| word >> (64 - PAIR_BITS) << 1;
    (word & TAG == PAIR).then(|| [top(word), top(word << PAIR_BITS)])
}

/// What an object in the heap is. It is the lowest byte of the object's first word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Tuple,
    Str,
    List,
    Deque,
    /// A named tuple.
    Record,
    /// The last kind that is laid out as a sequence, and the only such kind that has no length.
    Sum,
    FrozenSet,
    Set,
    Dict,
}

impl Kind {
    #[inline(always)]
    pub fn of(header: i64) -> Option<Self> {
        use Kind::*;
        const ALL: [Kind; 9] = [Tuple, Str, List, Deque, Record, Sum, FrozenSet, Set, Dict];
        ALL.get(header as u8 as usize).copied()
    }

    pub fn is_mutable(self) -> bool {
        matches!(self, Self::List | Self::Deque | Self::Set | Self::Dict)
    }

    pub fn is_set(self) -> bool {
        matches!(self, Self::Set | Self::FrozenSet)
    }

    /// The kind that it compares with, and that its slices have.
    pub fn plain(self) -> Self {
        if self == Self::Record { Self::Tuple } else { self }
    }
}

/// In an object's first word: nothing may change it.
pub const FROZEN: i64 = 1 << 8;
/// From this bit up, the first word holds a record's class, or what a dict gives for an absent key.
pub const CLASS_SHIFT: i64 = 16;

/// The fields of a sequence, after its first word. Slices share their items with the whole.
pub const LENGTH: usize = 1;
pub const ITEMS: usize = 2;
pub const CAPACITY: usize = 3;
