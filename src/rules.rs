//! All that a search knows about a game.

use crate::budget::Meter;
use crate::stop::{Result, Stop};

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

    /// False promises that no line of play repeats a position, which saves looking for loops,
    /// and that the moves come in a good order, which the search then keeps to.
    const MAY_LOOP: bool;
    /// How many moves can be read ahead and looked up together, in the time that one takes alone.
    const MOVES_PER_STEP: usize = 4;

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

    /// Puts up to `most` plain moves in the empty `found`, from `moves` of which none is read.
    /// Gives the step of
    /// another kind that ended them, if one did. [`Rules::next`] goes on from there.
    fn read_ahead(
        &self,
        from: &Self::Position,
        moves: &mut Self::Moves,
        (found, most): (&mut Vec<Self::Position>, usize),
        meter: &mut Meter,
    ) -> Result<Option<Step<Self::Position>>> {
        read_one_by_one(self, from, moves, (found, most), meter)
    }

    /// The first step of a position in which nobody moves.
    fn ending(
        &self,
        position: &Self::Position,
        meter: &mut Meter,
    ) -> Result<Option<Step<Self::Position>>> {
        let first = self.next(position, &mut self.moves(position)?, meter)?;
        Ok(Some(first).filter(|step| !matches!(step, Step::Move(_) | Step::Split(_))))
    }

    /// A number that one move, made in different positions, tends to change by the same amount.
    /// The search learns by those amounts which moves to try first.
    fn digest(&self, position: &Self::Position) -> u64 {
        match self.coordinates(position) {
            Some(at) => at.as_ref().iter().fold(0, |sum, &x| sum.wrapping_add(x as u64)),
            None => self.key(position).as_ref().iter().fold(0, |sum, &x| sum.wrapping_add(x)),
        }
    }

    /// Whether an error of the rules ends the question even where it arose in work that the
    /// question may not need, as Ctrl-C does.
    fn is_interrupt(&self, _stop: &Stop) -> bool {
        false
    }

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

/// [`Rules::read_ahead`] for rules that have no quicker way.
pub fn read_one_by_one<R: Rules + ?Sized>(
    rules: &R,
    from: &R::Position,
    moves: &mut R::Moves,
    (found, most): (&mut Vec<R::Position>, usize),
    meter: &mut Meter,
) -> Result<Option<Step<R::Position>>> {
    for _ in 0..most {
        match rules.next(from, moves, meter)? {
            Step::Move(to) => found.push(to),
            other => return Ok(Some(other)),
        }
    }
    Ok(None)
}
