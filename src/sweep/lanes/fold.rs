//! Each value as operations on lanes: a cell's moves make offers, and their join gives its code.

use std::marker::PhantomData;

use crate::store::Cell;
use crate::value::{Arithmetic, Negamax};

pub trait Fold: Copy {
    type Cell: Cell;

    /// The join of no offers.
    fn none(self) -> Self::Cell;
    /// What a move to a cell with this code offers.
    fn offer(self, code: Self::Cell) -> Self::Cell;
    fn join(self, a: Self::Cell, b: Self::Cell) -> Self::Cell;
    /// The code of a cell with these offers, or zero if it does not fit.
    fn conclude(self, joined: Self::Cell) -> Self::Cell;
    /// Offers that conclude in the code of an end of play.
    fn stated(self, code: Self::Cell) -> Self::Cell;

    /// The offer, or none, with no branch.
    #[inline(always)]
    fn only_if(self, holds: bool, offer: Self::Cell) -> Self::Cell {
        let mask = Self::Cell::cut(-i32::from(holds));
        offer & mask | self.none() & !mask
    }

    /// What a cell with these offers itself offers. A serial pass waits for this at each cell.
    #[inline(always)]
    fn relay(self, joined: Self::Cell) -> Self::Cell {
        self.offer(self.conclude(joined))
    }
}

/// Bit 0 is for a move that wins, and bit 1 for any move.
#[derive(Clone, Copy)]
pub struct AnyLoss;

impl Fold for AnyLoss {
    type Cell = i8;

    #[inline(always)]
    fn none(self) -> i8 {
        0
    }

    #[inline(always)]
    fn offer(self, code: i8) -> i8 {
        2 + i8::from(code < 0)
    }

    #[inline(always)]
    fn join(self, a: i8, b: i8) -> i8 {
        a | b
    }

    #[inline(always)]
    fn conclude(self, joined: i8) -> i8 {
        2 * (joined & 1) - 1
    }

    #[inline(always)]
    fn stated(self, code: i8) -> i8 {
        2 + i8::from(code > 0)
    }

    #[inline(always)]
    fn relay(self, joined: i8) -> i8 {
        joined ^ 1
    }
}

/// A bit for each Grundy value.
#[derive(Clone, Copy, Default)]
pub struct Mex<T>(PhantomData<T>);

impl<T: Cell> Fold for Mex<T> {
    type Cell = T;

    #[inline(always)]
    fn none(self) -> T {
        T::zero()
    }

    #[inline(always)]
    fn offer(self, code: T) -> T {
        T::one() << (code.into().wrapping_sub(1) as usize % (8 * size_of::<T>()))
    }

    #[inline(always)]
    fn join(self, a: T, b: T) -> T {
        a | b
    }

    #[inline(always)]
    fn conclude(self, seen: T) -> T {
        let up_to_mex = seen ^ seen.wrapping_add(&T::one());
        if seen == T::cut(-1) { T::zero() } else { T::cut(up_to_mex.count_ones() as i32) }
    }

    #[inline(always)]
    fn stated(self, _: T) -> T {
        T::zero()
    }

    #[inline(always)]
    fn relay(self, seen: T) -> T {
        !seen & seen.wrapping_add(&T::one())
    }
}

/// The best score.
#[derive(Clone, Copy)]
pub struct Best<T>(Negamax, PhantomData<T>);

impl<T> Best<T> {
    pub fn new(scores: Negamax) -> Self {
        Self(scores, PhantomData)
    }
}

/// For the scores in cells, which are never zero. What a mask hides may wrap.
struct InCells;

impl<T: Cell> Arithmetic<T> for InCells {
    #[inline(always)]
    fn minus(&mut self, a: T, b: T) -> T {
        a.wrapping_sub(&b)
    }

    #[inline(always)]
    fn signed(&mut self, size: i32, a: T) -> T {
        let sign = a >> (8 * size_of::<T>() - 1);
        (T::cut(size) ^ sign).wrapping_sub(&sign)
    }

    #[inline(always)]
    fn greater(&mut self, a: T, b: T) -> T {
        a.max(b)
    }
}

impl<T: Cell> Fold for Best<T> {
    type Cell = T;

    #[inline(always)]
    fn none(self) -> T {
        T::min_value()
    }

    #[inline(always)]
    fn offer(self, code: T) -> T {
        self.0.back_up(&mut InCells, self.none(), code)
    }

    #[inline(always)]
    fn join(self, a: T, b: T) -> T {
        InCells.greater(a, b)
    }

    #[inline(always)]
    fn conclude(self, best: T) -> T {
        best
    }

    #[inline(always)]
    fn stated(self, code: T) -> T {
        code
    }
}
