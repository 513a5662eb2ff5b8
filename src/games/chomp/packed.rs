//! Chomp in one word: the path along the bar's broken edge.
//!
//! From the lowest bit up, 0 is a step right and 1 a step up, so each 1 ends a row. A square is a 0
//! and a later 1, and eating it sorts the steps between them.

use crate::budget::Meter;
use crate::games::Start;
use crate::rules::{Rules, Step};
use crate::stop::{Result, Stop};

#[derive(Default)]
pub struct PackedChomp;

/// The rows still to bite, as their bits, and the columns still to bite in the lowest of them.
pub struct Bites {
    rows: u64,
    columns: u64,
}

/// The columns of the lowest of these rows. The top row's first square is the poisoned one.
fn columns(path: u64, rows: u64) -> u64 {
    let below = (rows & rows.wrapping_neg()).saturating_sub(1);
    !path & below & !u64::from(rows.is_power_of_two())
}

impl Rules for PackedChomp {
    type Position = u64;
    type Moves = Bites;
    const MAY_LOOP: bool = false;

    /// A bar and its mirror image are one game. The low bit is set, where a listed key has a zero.
    #[inline(always)]
    fn key<'a>(&self, &path: &'a u64) -> impl AsRef<[u64]> + use<'a> {
        [path.min((!path).reverse_bits() >> path.leading_zeros()) | 1]
    }

    fn moves(&self, &path: &u64) -> Result<Bites> {
        Ok(Bites { rows: path, columns: columns(path, path) })
    }

    #[inline(always)]
    fn next(&self, &path: &u64, bites: &mut Bites, _: &mut Meter) -> Result<Step<u64>> {
        while bites.columns == 0 {
            bites.rows &= bites.rows - 1;
            if bites.rows == 0 {
                return Ok(Step::End);
            }
            bites.columns = columns(path, bites.rows);
        }
        let column = bites.columns & bites.columns.wrapping_neg();
        bites.columns ^= column;
        let between = (bites.rows ^ (bites.rows - 1)) & !(column - 1);
        let bitten = path & !between | ((column << (path & between).count_ones()) - column);
        Ok(Step::Move(bitten >> bitten.trailing_ones()))
    }
}

impl Start<i64> for PackedChomp {
    fn start(rows: &[i64]) -> Result<u64> {
        if rows[0] + rows.len() as i64 > 64 {
            return Err(Stop::Overflow);
        }
        Ok(rows.iter().rev().zip(0..).map(|(length, below)| 1 << (length + below)).sum())
    }
}
