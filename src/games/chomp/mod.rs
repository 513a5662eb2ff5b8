//! Chomp: eat a square, with all that lies below it and to its right, but never the poisoned corner.
//!
//! The numbers of a position are the lengths of its rows, longest first.

mod packed;
mod ranked;

use num_bigint::BigInt;
use num_traits::Zero;

use super::listed::Listed;
use super::{Builtin, Coordinates, Moves, one_to};
use crate::number::Number;
use crate::structure::RankedRules;

pub struct Chomp;

impl Builtin for Chomp {
    type WordRules = packed::PackedChomp;
    type BigRules = Listed<Self>;

    fn fault<N: Number>(rows: &[N]) -> Option<&'static str> {
        let faults = [
            (rows.is_empty(), "rows is empty, but the poisoned square is never eaten"),
            (!rows.iter().all(N::is_positive), "rows holds a length below 1"),
            (!rows.is_sorted_by(|above, below| above >= below), "rows must not grow downwards"),
        ];
        faults.into_iter().find_map(|(found, fault)| found.then_some(fault))
    }

    /// Row by row from the top, and in a row from the left.
    fn moves(rows: Coordinates) -> Moves {
        Box::new((0..rows.len()).flat_map(move |bitten| {
            let rows = rows.clone();
            one_to(rows[bitten].clone()).skip(usize::from(bitten == 0)).map(move |column| {
                let kept = column - 1;
                let cut = |(row, length): (usize, &BigInt)| {
                    if row < bitten { length } else { length.min(&kept) }.clone()
                };
                rows.iter().enumerate().map(cut).filter(|length| !length.is_zero()).collect()
            })
        }))
    }

    fn ranked(rows: &[i64]) -> Option<Box<dyn RankedRules>> {
        (Self::fault(rows).is_none() && rows[0] < 1 << 16).then_some(())?;
        Some(Box::new(ranked::RankedChomp::new(rows.iter().map(|&row| row as usize).collect())?))
    }

    fn move_count(rows: &[BigInt]) -> BigInt {
        rows.iter().sum::<BigInt>() - 1
    }
}
