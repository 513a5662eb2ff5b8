//! The built-in games: for each, its rules, and its theorem apart from them.
//!
//! A position is given as a flat list of its numbers.

pub mod chocolate;
pub mod chomp;
pub mod euclid;
mod listed;
pub mod peas;
pub(crate) mod primes;
pub mod solvable;

use num_bigint::BigInt;

use crate::budget::Meter;
use crate::number::Number;
use crate::rules::Rules;
use crate::stop::{Result, Stop};
use crate::store::Run;
use crate::structure::RankedRules;

pub type Coordinates = Vec<BigInt>;
pub type Positions = Vec<Coordinates>;
pub type Moves = Box<dyn Iterator<Item = Coordinates> + Send + Sync>;

/// Rules that a search can start on from a position's numbers.
pub trait Start<N>: Rules<Position: Send + Sync, Moves: Send> + Default + Sync + 'static {
    /// A possible position, as the search sees it.
    fn start(at: &[N]) -> Result<Self::Position>;
}

/// A game's rules, for numbers of any size.
pub trait Builtin {
    /// Tried first, on numbers below [`crate::number::WORD_LIMIT`]. They share the big rules' memo.
    type WordRules: Start<i64>;
    type BigRules: Start<BigInt>;

    /// Why the position is impossible, naming the coordinate.
    fn fault<N: Number>(at: &[N]) -> Option<&'static str>;

    /// The next positions, as users see them and in the documented order.
    fn moves(at: Coordinates) -> Moves;

    /// A lower bound on their number, for games whose big rules are [`listed::Listed`].
    fn move_count(_at: &[BigInt]) -> BigInt {
        BigInt::ZERO
    }

    /// The positions in reach of this one, if they can be numbered.
    fn ranked(_at: &[i64]) -> Option<Box<dyn RankedRules>> {
        None
    }
}

/// A game's closed form for normal play. Positions are possible ones.
pub trait Theorem {
    /// Called with `i128` only for coordinates that fit an `i64`.
    fn wins<N: Number>(at: &[N], meter: &mut Meter) -> Result<bool>
    where
        Self: Sized;

    /// In the order of [`Builtin::moves`]. More than `most` are refused.
    fn winning_moves(&self, at: &[BigInt], most: usize, meter: &mut Meter) -> Result<Positions>;

    /// The first of the winning moves from a position that has one.
    fn winning_move(&self, at: &[BigInt], meter: &mut Meter) -> Result<Coordinates>;

    /// A lower bound on the count of numbers in the line of best moves, to refuse it early.
    fn line_size(&self, _at: &[BigInt]) -> BigInt {
        BigInt::ZERO
    }

    /// Writes a whole run of possible positions as `[loss, win]`, or returns false.
    fn fill_run(_run: &Run, _answers: [i8; 2], _cells: &mut [i8]) -> bool
    where
        Self: Sized,
    {
        false
    }
}

fn too_many_moves() -> Stop {
    let words = "the winning moves are too many to list within the limit of 1 GB, or of the memory \
                 budget; best_move gives one of them";
    Stop::Refused(words.into())
}

/// The numbers from 1 to `last`.
fn one_to(last: BigInt) -> impl Iterator<Item = BigInt> + Send + Sync {
    std::iter::successors(Some(BigInt::from(1)), |k| Some(k + 1)).take_while(move |k| *k <= last)
}

#[cfg(test)]
mod tests;
