//! The operations that rules are made of, and the ways in which a rule can end.

use crate::rules::Outcome;

/// Each has Python's meaning. One that Python would refuse, or whose result does not fit, fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    Copy,
    Add,
    Sub,
    Mul,
    FloorDiv,
    Mod,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Lt,
    Le,
    Eq,
    Ne,
    Min,
    Max,
    Isqrt,
    /// Of a number that is not negative, as is `BitCount`.
    BitLength,
    BitCount,
    IsPrime,
    /// The entry of this table.
    Load(usize),
    /// For a number and a trial divisor that goes on in steps of this size: how many of the next
    /// trials may be left out, as they do not divide. Zero is always right.
    Misses(i64),
    /// The same for trials that run through this table, which rises.
    MissesIn(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Done,
    Stated(Outcome),
    Beyond,
    Impossible,
    /// CPython must take over.
    Fail,
}

impl Op {
    /// The result, or `None` where the operation fails.
    pub fn apply(self, a: i64, b: i64, tables: &[Vec<i64>]) -> Option<i64> {
        use num_integer::Integer;
        let (wide_a, wide_b) = (i128::from(a), i128::from(b));
        Some(match self {
            Self::Copy => a,
            Self::Add => a.checked_add(b)?,
            Self::Sub => a.checked_sub(b)?,
            Self::Mul => a.checked_mul(b)?,
            Self::FloorDiv | Self::Mod if b == 0 => return None,
            Self::FloorDiv => Integer::div_floor(&wide_a, &wide_b).try_into().ok()?,
            Self::Mod => wide_a.mod_floor(&wide_b) as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl | Self::Shr if b < 0 => return None,
            Self::Shl => (wide_a << b.min(64)).try_into().ok()?,
            Self::Shr => a >> b.min(63),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Isqrt => a.checked_isqrt()?,
            Self::BitLength => (64 - a.leading_zeros()).into(),
            Self::BitCount => a.count_ones().into(),
            Self::IsPrime => (a > 1 && num_prime::nt_funcs::is_prime64(a as u64)).into(),
            Self::Misses(_) | Self::MissesIn(_) => 0,
            Self::Load(table) => *tables[table].get(usize::try_from(a).ok()?)?,
        })
    }

    /// Whether Python would refuse it.
    pub fn is_undefined(self, a: i64, b: i64, tables: &[Vec<i64>]) -> bool {
        match self {
            Self::FloorDiv | Self::Mod => b == 0,
            Self::Shl | Self::Shr => b < 0,
            Self::Isqrt => a < 0,
            Self::Load(table) => a as u64 >= tables[table].len() as u64,
            _ => false,
        }
    }
}
