//! The table, and the sample of it on which formulas are compared.

use std::ops::{BitAnd, BitXor, Not};

use super::expr::Expr;
use crate::key::hash;

pub const SIZE: usize = 256;
/// The first cells of a sample are the table's smallest, where exceptions gather.
pub const INNER: usize = 32;
const MAX_HARD: usize = 112;

/// Cells in order of size, the smallest first.
pub struct Table<'a> {
    pub axes: usize,
    pub coordinates: &'a [i64],
    pub values: &'a [i64],
    /// The values are truths.
    pub is_truth: bool,
    /// Laws are fitted to this many cells, and confirmed on the rest.
    pub fitted: usize,
    /// Exceptions may lie among this many cells.
    pub excusable: usize,
}

impl Table<'_> {
    pub fn position(&self, cell: usize) -> &[i64] {
        &self.coordinates[cell * self.axes..][..self.axes]
    }
}

pub type Values = [i64; SIZE];

/// A bit for each cell of the sample.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bits([u64; SIZE / 64]);

impl Bits {
    pub const ALL: Self = Self([u64::MAX; SIZE / 64]);
    pub const OUTER: Self = Self([u64::MAX << INNER, u64::MAX, u64::MAX, u64::MAX]);

    #[inline(always)]
    pub fn of(test: impl Fn(usize) -> bool) -> Self {
        Self(std::array::from_fn(|word| {
            (0..64).fold(0, |bits, i| bits | u64::from(test(64 * word + i)) << i)
        }))
    }

    pub fn has(self, i: usize) -> bool {
        self.0[i / 64] >> (i % 64) & 1 == 1
    }

    pub fn members(self) -> impl Iterator<Item = usize> + Clone {
        (0..SIZE).filter(move |&i| self.has(i))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == [0; SIZE / 64]
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    pub fn flipped_if(self, flip: bool) -> Self {
        if flip { !self } else { self }
    }
}

impl Not for Bits {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

impl BitAnd for Bits {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] & other.0[i]))
    }
}

impl BitXor for Bits {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] ^ other.0[i]))
    }
}

pub struct Sample {
    cells: [usize; SIZE],
    hard: usize,
}

impl Sample {
    /// Zero and other values in equal numbers, however rare one kind is, from the larger cells.
    pub fn new(table: &Table) -> Self {
        let inner = INNER.min(table.fitted / 4).max(1);
        let kinds = [false, true].map(|is_zero| {
            let of_kind = |from| {
                (from..table.fitted).filter(|&cell| (table.values[cell] == 0) == is_zero).collect()
            };
            let larger: Vec<usize> = of_kind(table.fitted / 3);
            if larger.len() >= 16 { larger } else { of_kind(inner) }
        });
        let cell = |i: usize| {
            let wanted = usize::from(i.is_multiple_of(if table.is_truth { 2 } else { 8 }));
            let kind = if kinds[wanted].is_empty() { &kinds[1 - wanted] } else { &kinds[wanted] };
            if i < INNER || kind.is_empty() {
                i % inner
            } else {
                kind[hash(&[i as u64]) as usize % kind.len()]
            }
        };
        Self { cells: std::array::from_fn(cell), hard: 0 }
    }

    /// Takes in cells that a law got wrong. False if none was new.
    pub fn learn(&mut self, wrong: impl Iterator<Item = usize>) -> bool {
        let before = self.hard;
        for cell in wrong {
            if !self.cells.contains(&cell) {
                self.cells[SIZE - 1 - self.hard % MAX_HARD] = cell;
                self.hard += 1;
            }
        }
        self.hard > before
    }

    /// `None` unless the expression has a value at every cell.
    pub fn values_of(&self, expr: &Expr, table: &Table) -> Option<Box<Values>> {
        let values = self.cells.iter().map(|&cell| expr.at(table.position(cell)));
        values.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    pub fn column(&self, value: impl Fn(usize) -> i64) -> Values {
        self.cells.map(value)
    }
}
