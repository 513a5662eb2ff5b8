//! Euclid's game: take from one pile a positive multiple of the other.

mod theorem;

use std::marker::PhantomData;

use num_bigint::BigInt;
use num_traits::Zero;

use super::{Builtin, Coordinates, Moves, Start, one_to};
use crate::budget::Meter;
use crate::key::KeyWriter;
use crate::number::Number;
use crate::rules::{Rules, Step};
use crate::stop::Result;

pub struct Euclid;

/// Two piles, whose order does not matter.
#[derive(Clone)]
pub struct Piles<N> {
    small: N,
    large: N,
}

impl<N: Number> Piles<N> {
    pub fn new(m: N, n: N) -> Self {
        if m < n { Self { small: m, large: n } } else { Self { small: n, large: m } }
    }
}

#[derive(Default)]
pub struct EuclidRules<N>(PhantomData<N>);

impl<N: Number> Rules for EuclidRules<N> {
    type Position = Piles<N>;
    /// What the next move leaves of the large pile. The least comes first: its game is shortest.
    type Moves = N;
    const MAY_LOOP: bool = false;

    #[inline(always)]
    fn key<'a>(&self, piles: &'a Piles<N>) -> impl AsRef<[u64]> + use<'a, N> {
        let mut key = KeyWriter::default();
        key.number(&piles.small);
        key.number(&piles.large);
        key.finish()
    }

    fn moves(&self, Piles { small, large }: &Piles<N>) -> Result<N> {
        Ok(if small.is_zero() { large.clone() } else { large.mod_floor(small) })
    }

    fn next(
        &self,
        Piles { small, large }: &Piles<N>,
        left: &mut N,
        _: &mut Meter,
    ) -> Result<Step<Piles<N>>> {
        if *left == *large {
            return Ok(Step::End);
        }
        let left = std::mem::replace(left, left.clone() + small.clone());
        Ok(Step::Move(Piles::new(left, small.clone())))
    }

    fn worth_keeping(&self, piles: &Piles<N>) -> bool {
        !piles.small.is_zero()
    }

    fn has_more_moves_than(&self, Piles { small, large }: &Piles<N>, limit: u32) -> bool {
        large.div_floor(small) > i64::from(limit).into()
    }

    fn heap_bytes(&self, piles: &Piles<N>) -> usize {
        3 * piles.large.heap_bytes()
    }
}

impl<N: Number> Start<N> for EuclidRules<N> {
    fn start(at: &[N]) -> Result<Piles<N>> {
        Ok(Piles::new(at[0].clone(), at[1].clone()))
    }
}

impl Builtin for Euclid {
    type WordRules = EuclidRules<i64>;
    type BigRules = EuclidRules<BigInt>;

    #[inline]
    fn fault<N: Number>(at: &[N]) -> Option<&'static str> {
        at.iter().position(N::is_negative).map(|pile| ["m is negative", "n is negative"][pile])
    }

    /// From the first pile, then from the second; the smallest multiple first.
    fn moves(at: Coordinates) -> Moves {
        Box::new((0..2).flat_map(move |pile| {
            let at = at.clone();
            let other = &at[1 - pile];
            let most = if other.is_zero() { Zero::zero() } else { &at[pile] / other };
            one_to(most).map(move |multiple| {
                let mut next = at.clone();
                next[pile] -= multiple * &at[1 - pile];
                next
            })
        }))
    }
}
