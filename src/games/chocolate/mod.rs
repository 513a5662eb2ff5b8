//! The triangular chocolate: break a triangle off a sharp corner, and eat it.
//!
//! The numbers of a position are `n, a, b, c`: a triangle of side `n` without corners of sides
//! `a`, `b` and `c`. All zeros is the eaten bar.

mod theorem;

use std::marker::PhantomData;

use num_bigint::BigInt;

use super::{Builtin, Coordinates, Moves, Start, one_to};
use crate::budget::Meter;
use crate::key::KeyWriter;
use crate::number::Number;
use crate::rules::{Rules, Step};
use crate::stop::Result;

pub struct Chocolate;

/// A bar by its six sides in order. A side of length 0 is a sharp corner.
#[derive(Clone)]
pub struct Shape<N>([N; 6]);

impl<N: Number> Shape<N> {
    fn new(at: &[N]) -> Self {
        let between = |i: usize, j: usize| at[0].clone() - at[i].clone() - at[j].clone();
        let [a, b, c] = [1, 2, 3].map(|i| at[i].clone());
        Self([a, between(1, 2), b, between(2, 3), c, between(3, 1)])
    }

    fn eaten() -> Self {
        Self(std::array::from_fn(|_| N::zero()))
    }

    fn coordinates(&self) -> Vec<N> {
        let [a, between, b, _, c, _] = self.0.clone();
        vec![a.clone() + between + b.clone(), a, b, c]
    }

    /// A bit for each sharp corner.
    #[inline(always)]
    fn corners(&self) -> u8 {
        self.0.iter().enumerate().fold(0, |mask, (i, side)| mask | u8::from(side.is_zero()) << i)
    }

    /// The size of the largest break at a sharp corner. A triangle is not eaten whole.
    #[inline(always)]
    fn largest_break(&self, corner: usize) -> N {
        let most = (&self.0[(corner + 5) % 6]).min(&self.0[(corner + 1) % 6]).clone();
        if self.corners().count_ones() == 3 { most - N::one() } else { most }
    }

    #[inline(always)]
    fn is_unit_triangle(&self) -> bool {
        self.corners().count_ones() == 3 && self.0.iter().any(N::is_one)
    }

    #[inline(always)]
    fn broken(&self, corner: usize, size: N) -> Self {
        let mut sides = self.0.clone();
        for neighbour in [(corner + 5) % 6, (corner + 1) % 6] {
            sides[neighbour] = sides[neighbour].clone() - size.clone();
        }
        sides[corner] = size;
        Self(sides)
    }

    fn sharp_corners(&self) -> impl Iterator<Item = usize> + use<N> {
        let corners = self.corners();
        (0..6).filter(move |corner| corners >> corner & 1 == 1)
    }
}

#[derive(Default)]
pub struct ChocolateRules<N>(PhantomData<N>);

/// The breaks still to try. A shape's sharp corners are all alike by symmetry, so one is enough.
pub struct Breaks<N> {
    corner: usize,
    size: N,
    step: N,
    /// The size at which to stop.
    end: N,
}

impl<N: Number> Rules for ChocolateRules<N> {
    type Position = Shape<N>;
    type Moves = Breaks<N>;
    const MAY_LOOP: bool = false;

    /// The least of the twelve turns and reflections. Four sides fix the other two.
    fn key<'a>(&self, shape: &'a Shape<N>) -> impl AsRef<[u64]> + use<'a, N> {
        let read = |first: usize, turn: usize| {
            let side = |i: usize| &shape.0[(first + turn * i) % 6];
            [side(0), side(1), side(2), side(3)]
        };
        let least = (0..6).fold(read(0, 1), |least, i| least.min(read(i, 1)).min(read(i, 5)));
        let mut key = KeyWriter::default();
        least.into_iter().for_each(|side| key.number(side));
        key.finish()
    }

    /// Breaks that leave fewer moves come first: at the last sharp corner the small ones, which
    /// blunt it, and elsewhere the large ones.
    #[inline(always)]
    fn moves(&self, shape: &Shape<N>) -> Result<Breaks<N>> {
        let corners = shape.corners();
        let corner = corners.trailing_zeros() as usize % 6;
        let largest = if corners == 0 { N::zero() } else { shape.largest_break(corner) };
        Ok(if corners.count_ones() == 1 {
            Breaks { corner, size: N::one(), step: N::one(), end: largest + N::one() }
        } else {
            let size = if shape.is_unit_triangle() { N::one() } else { largest };
            Breaks { corner, size, step: -N::one(), end: N::zero() }
        })
    }

    #[inline(always)]
    fn next(
        &self,
        from: &Shape<N>,
        breaks: &mut Breaks<N>,
        _: &mut Meter,
    ) -> Result<Step<Shape<N>>> {
        if breaks.size == breaks.end {
            return Ok(Step::End);
        }
        let size = breaks.size.clone();
        breaks.size = size.clone() + breaks.step.clone();
        let unit = size.is_one() && from.is_unit_triangle();
        Ok(Step::Move(if unit { Shape::eaten() } else { from.broken(breaks.corner, size) }))
    }

    /// With one sharp corner, every break but the largest ends the game: little is saved by
    /// remembering such shapes, and they are the great majority.
    #[inline(always)]
    fn worth_keeping(&self, shape: &Shape<N>) -> bool {
        shape.corners().count_ones() >= 2
    }

    fn has_more_moves_than(&self, shape: &Shape<N>, limit: u32) -> bool {
        shape
            .sharp_corners()
            .next()
            .is_some_and(|corner| shape.largest_break(corner) > i64::from(limit).into())
    }

    fn heap_bytes(&self, shape: &Shape<N>) -> usize {
        2 * shape.0.iter().map(N::heap_bytes).sum::<usize>()
    }
}

impl<N: Number> Start<N> for ChocolateRules<N> {
    fn start(at: &[N]) -> Result<Shape<N>> {
        Ok(Shape::new(at))
    }
}

impl Builtin for Chocolate {
    type WordRules = ChocolateRules<i64>;
    type BigRules = ChocolateRules<BigInt>;

    fn fault<N: Number>(at: &[N]) -> Option<&'static str> {
        if let Some(i) = at.iter().position(N::is_negative) {
            return Some(["n is negative", "a is negative", "b is negative", "c is negative"][i]);
        }
        let shape = Shape::new(at);
        if let Some(i) = shape.0.iter().position(N::is_negative) {
            return Some(["a + b exceeds n", "b + c exceeds n", "c + a exceeds n"][i / 2]);
        }
        let whole = at[1..].iter().position(|corner| *corner == at[0] && !corner.is_zero());
        whole.map(|i| ["a is the whole bar", "b is the whole bar", "c is the whole bar"][i])
    }

    /// Corner by corner, in the order of the sides; the smallest break first.
    fn moves(at: Coordinates) -> Moves {
        let shape = Shape::new(&at);
        if shape.is_unit_triangle() {
            return Box::new(std::iter::once(Shape::<BigInt>::eaten().coordinates()));
        }
        Box::new(shape.sharp_corners().flat_map(move |corner| {
            let shape = shape.clone();
            one_to(shape.largest_break(corner))
                .map(move |size| shape.broken(corner, size).coordinates())
        }))
    }
}
