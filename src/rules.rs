//! All that a search knows about a game.

use crate::budget::Meter;
use crate::stop::Result;

/// The most moves that a search reads from one position.
pub const MAX_MOVES: u32 = 20_000_000;

/// The result of a game for the player to move.
// A whole word, here and in `Stop`: a narrower one has every `Step` copied in unaligned pieces.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(i64)]
pub enum Outcome {
    Loss = -1,
    Draw = 0,
    Win = 1,
}

/// One thing read from a position.
pub enum Step<P> {
    Move(P),
    /// A move that leaves independent games.
    Split(Vec<P>),
    /// No more moves.
    End,
    /// The game is over with this result. Only ever the first step.
    Stated(Outcome),
    /// The position lies outside what may be explored. Only ever the first step.
    Beyond,
}

/// A game, as a lazy list of moves for each position.
pub trait Rules {
    type Position: Clone;
    /// How far the moves of one position have been read.
    type Moves;

    /// False promises that no line of play repeats a position, which saves looking for loops.
    const MAY_LOOP: bool;

    /// Words that identify the position. Equivalent positions may share them, and keys that
    /// differ only in trailing zeros count as one.
    fn key<'a>(&self, position: &'a Self::Position) -> impl AsRef<[u64]> + use<'a, Self>;

    fn moves(&self, position: &Self::Position) -> Result<Self::Moves>;

    /// The next move, the most promising first. Not called again after the last step. Rules that can
    /// take long over one move tick the meter.
    fn next(
        &self,
        from: &Self::Position,
        moves: &mut Self::Moves,
        meter: &mut Meter,
    ) -> Result<Step<Self::Position>>;

    /// The position as integers, if a dense table may hold it. Surplus ones are ignored.
    fn coordinates(&self, _position: &Self::Position) -> Option<impl AsRef<[i64]>> {
        None::<[i64; 0]>
    }

    /// False where solving the position again is cheaper than remembering it.
    fn worth_keeping(&self, _position: &Self::Position) -> bool {
        true
    }

    /// True if the position is known to have more than `limit` moves.
    fn has_more_moves_than(&self, _position: &Self::Position, _limit: u32) -> bool {
        false
    }

    /// Heap memory held while the position's moves are being read.
    fn heap_bytes(&self, _position: &Self::Position) -> usize {
        0
    }
}
