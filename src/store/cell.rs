//! The integers that a dense table's cells are, and how codes fit in narrow ones.

use num_traits::{PrimInt, Signed, WrappingAdd, WrappingSub};

use crate::value::{Backup, Kind};

/// The code of a cell that has no value. Draws and values that a loop or a bound touches get none.
pub const UNSOLVED: i32 = 0;
/// The code of an impossible position, as it is read. In a cell it is the least that fits.
pub const IMPOSSIBLE: i32 = i32::MIN;

pub trait Cell: PrimInt + Signed + WrappingAdd + WrappingSub + Into<i32> + bytemuck::Pod {
    /// The low bits.
    fn cut(code: i32) -> Self;
}

macro_rules! cells {
    ($($cell:ty),*) => {$(
        impl Cell for $cell {
            #[inline(always)]
            fn cut(code: i32) -> Self {
                code as Self
            }
        }
    )*};
}

cells!(i8, i16, i32);

/// The size of a table's cells. Scores that count plies down from a top count from the greatest
/// that a cell holds, so they keep their order and arithmetic, and outgrow it by reaching zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Width {
    pub bytes: usize,
    /// How much nearer to zero a cell is than its code.
    shift: i32,
}

impl Width {
    /// Of 1, 2 or 4 bytes, or 8 for scores. Those of 8 hold their codes as they are.
    pub fn new(kind: &Kind, bytes: usize) -> Self {
        let shift = match kind.backup {
            Backup::Negamax(scores) if scores.ply > 0 => scores.top as i32 - Self::greatest(bytes),
            _ => 0,
        };
        Self { bytes, shift: shift.max(0) }
    }

    fn greatest(bytes: usize) -> i32 {
        i32::MAX >> (32 - 8 * bytes)
    }

    pub fn impossible(self) -> i32 {
        !Self::greatest(self.bytes)
    }

    /// What a cell holds for this code, if it fits.
    #[inline(always)]
    pub fn cell(self, code: i32) -> Option<i32> {
        if code == IMPOSSIBLE {
            return Some(self.impossible());
        }
        let size = code.abs() - self.shift;
        (0 < size && size <= Self::greatest(self.bytes)).then_some(size * code.signum())
    }

    #[inline(always)]
    pub fn code(self, cell: i32) -> i32 {
        let shift = if cell < 0 { -self.shift } else { self.shift };
        let code = if cell == UNSOLVED { UNSOLVED } else { cell.wrapping_add(shift) };
        if cell == self.impossible() { IMPOSSIBLE } else { code }
    }
}
