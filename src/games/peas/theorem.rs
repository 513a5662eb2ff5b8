//! The outcome is that of both players always handing over the least unused number.

use num_bigint::BigInt;
use num_integer::Integer;

use super::{Peas, after_gift};
use crate::budget::Meter;
use crate::games::{Builtin, Coordinates, Positions, Theorem, too_many_moves};
use crate::number::Number;
use crate::stop::Result;

/// The length of that game, found a stretch of consecutive unused numbers at a time.
fn plies<N: Number>(at: &[N]) -> N {
    let two = || N::from(2);
    let (mut mine, mut theirs) = (at[0].clone(), at[1].clone());
    let (mut least, mut played) = (N::one(), N::zero());
    let mut used = at[2..].iter();
    loop {
        // After r rounds the mover holds mine + r and must give least + 2r. The opponent then
        // holds theirs + least + r and must give least + 2r + 1.
        let mover_stuck = two() * (mine.clone() - least.clone() + N::one()).max(N::zero());
        let stuck = mover_stuck.min(two() * theirs.clone() + N::one());
        let Some(gap) = used.next().filter(|&gap| *gap <= least.clone() + stuck.clone()) else {
            return played + stuck;
        };
        let stretch = gap.clone() - least;
        let rounds = stretch.clone() / two();
        (mine, theirs) = (mine + rounds.clone(), theirs - rounds);
        if stretch.is_odd() {
            let gift = gap.clone() - N::one();
            (mine, theirs) = (theirs + gift.clone(), mine - gift);
        }
        (least, played) = (gap.clone() + N::one(), played + stretch);
    }
}

impl Theorem for Peas {
    fn wins<N: Number>(at: &[N], meter: &mut Meter) -> Result<bool> {
        meter.tick(at.len())?;
        Ok(plies(at).is_odd())
    }

    /// A smaller gift is never worse, so the winning gifts come before all the others.
    fn winning_moves(&self, at: &[BigInt], most: usize, meter: &mut Meter) -> Result<Positions> {
        let most = (most / at.len()).max(1);
        let skip_used = |gift: BigInt, used: &BigInt| if *used <= gift { gift + 1 } else { gift };
        let one_too_many = at[2..].iter().fold(BigInt::from(most + 1), skip_used);
        if one_too_many <= at[0] && plies(&after_gift(at, one_too_many)).is_even() {
            return Err(too_many_moves());
        }
        let winning = Self::moves(at.to_vec()).take_while(|next| plies(next).is_even());
        winning.map(|next| meter.tick(at.len()).map(|()| next)).collect()
    }

    fn winning_move(&self, at: &[BigInt], _: &mut Meter) -> Result<Coordinates> {
        Ok(Self::moves(at.to_vec()).next().expect("the position wins"))
    }

    /// Each ply adds a used number to every later position.
    fn line_size(&self, at: &[BigInt]) -> BigInt {
        let plies = plies(at);
        &plies * (&plies / 2 + at.len())
    }
}
