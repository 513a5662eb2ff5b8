//! Rules that search a game's listed moves as they are: slow, but for numbers of any size.

use std::marker::PhantomData;

use num_bigint::BigInt;

use super::{Builtin, Coordinates, Moves, Start};
use crate::budget::Meter;
use crate::key::KeyWriter;
use crate::number::Number;
use crate::rules::{Rules, Step};
use crate::stop::Result;

pub struct Listed<G>(PhantomData<fn() -> G>);

impl<G> Default for Listed<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<G: Builtin> Rules for Listed<G> {
    type Position = Coordinates;
    type Moves = Moves;
    const MAY_LOOP: bool = false;

    /// Begins with a zero bit, so that packed rules can share the memo with keys that have a one.
    fn key<'a>(&self, at: &'a Coordinates) -> impl AsRef<[u64]> + use<'a, G> {
        let mut key = KeyWriter::default();
        key.bits(0, 1);
        key.int(at.len() as i64);
        at.iter().for_each(|number| key.number(number));
        key.finish()
    }

    fn moves(&self, at: &Coordinates) -> Result<Moves> {
        Ok(G::moves(at.clone()))
    }

    fn next(
        &self,
        from: &Coordinates,
        moves: &mut Moves,
        meter: &mut Meter,
    ) -> Result<Step<Coordinates>> {
        meter.tick(from.len())?;
        Ok(moves.next().map_or(Step::End, Step::Move))
    }

    fn has_more_moves_than(&self, at: &Coordinates, limit: u32) -> bool {
        G::move_count(at) > limit.into()
    }

    fn heap_bytes(&self, at: &Coordinates) -> usize {
        3 * at.iter().map(|number| size_of::<BigInt>() + number.heap_bytes()).sum::<usize>()
    }
}

impl<G: Builtin + 'static> Start<BigInt> for Listed<G> {
    fn start(at: &[BigInt]) -> Result<Coordinates> {
        Ok(at.to_vec())
    }
}
