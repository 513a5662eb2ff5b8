//! Who wins from each kind of shape.
//!
//! A hexagon has no move, so a pentagon wins. From a trapezoid or a parallelogram every break but
//! the largest leaves a pentagon, so sound play runs Euclid's algorithm down to a triangle.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive};

use super::{Chocolate, Shape};
use crate::budget::Meter;
use crate::games::primes::{is_prime, prime_factor, prime_factors};
use crate::games::{Builtin, Coordinates, Positions, Theorem, one_to, too_many_moves};
use crate::number::Number;
use crate::stop::Result;

enum Kind<N> {
    /// A hexagon, or the eaten bar.
    Finished,
    Pentagon,
    /// By its leg and its short base.
    Trapezoid(N, N),
    Parallelogram(N, N),
    Triangle(N),
}

fn kind<N: Number>(shape: &Shape<N>) -> Kind<N> {
    let side = |i: usize| shape.0[i % 6].clone();
    match shape.sharp_corners().collect::<smallvec::SmallVec<[usize; 6]>>()[..] {
        [_] => Kind::Pentagon,
        [i, j] if j == i + 3 => Kind::Parallelogram(side(i + 1), side(i + 2)),
        [i, j] if j == i + 2 => Kind::Trapezoid(side(j + 1), side(j + 2)),
        [i, _] => Kind::Trapezoid(side(i + 1), side(i + 2)),
        [i, _, _] => Kind::Triangle(side(i + 1)),
        _ => Kind::Finished,
    }
}

fn wins<N: Number>(shape: &Shape<N>, meter: &mut Meter) -> Result<bool> {
    meter.tick(16)?;
    match kind(shape) {
        Kind::Finished => Ok(false),
        Kind::Pentagon => Ok(true),
        Kind::Parallelogram(p, q) => is_prime(p.gcd(&q), meter),
        Kind::Trapezoid(leg, base) => Ok(!is_prime(leg.gcd(&base), meter)?),
        Kind::Triangle(n) => Ok(!is_prime(n, meter)?),
    }
}

/// The breaks `k` of a triangle of composite side for which `gcd(n, k)` is prime, in order.
fn winning_breaks(n: &BigInt, most: usize, meter: &mut Meter) -> Result<Vec<u64>> {
    // There are at least φ(n / p) of them for its least prime p: far too many beyond a word.
    let n = n.to_u64().ok_or_else(too_many_moves)?;
    let primes = prime_factors(n);
    let totient =
        |m: u64| primes.iter().filter(|&p| m.is_multiple_of(*p)).fold(m, |t, p| t / p * (p - 1));
    if primes.iter().map(|p| totient(n / p)).sum::<u64>() > most as u64 / 3 {
        return Err(too_many_moves());
    }
    let mut breaks = Vec::new();
    for &p in &primes {
        for multiple in 1..n / p {
            meter.tick(4)?;
            breaks.extend((multiple.gcd(&(n / p)) == 1).then_some(multiple * p));
        }
    }
    breaks.sort_unstable();
    Ok(breaks)
}

impl Theorem for Chocolate {
    fn wins<N: Number>(at: &[N], meter: &mut Meter) -> Result<bool> {
        wins(&Shape::new(at), meter)
    }

    fn winning_moves(&self, at: &[BigInt], most: usize, meter: &mut Meter) -> Result<Positions> {
        let shape = Shape::new(at);
        if !wins(&shape, meter)? {
            return Ok(Vec::new());
        }
        if shape.is_unit_triangle() {
            return Ok(Self::moves(at.to_vec()).collect());
        }
        let corner = shape.sharp_corners().next().expect("a winning shape has a move");
        let largest = shape.largest_break(corner);
        let sizes: Vec<BigInt> = match kind(&shape) {
            Kind::Triangle(n) => {
                winning_breaks(&n, most, meter)?.into_iter().map(Into::into).collect()
            }
            Kind::Pentagon if largest > most.into() => return Err(too_many_moves()),
            Kind::Pentagon => {
                let largest_fails = wins(&shape.broken(corner, largest.clone()), meter)?;
                one_to(largest - u8::from(largest_fails)).collect()
            }
            _ => vec![largest],
        };
        let breaks =
            shape.sharp_corners().flat_map(|corner| sizes.iter().map(move |size| (corner, size)));
        breaks
            .map(|(corner, size)| {
                meter.tick(16).map(|()| shape.broken(corner, size.clone()).coordinates())
            })
            .collect()
    }

    fn winning_move(&self, at: &[BigInt], meter: &mut Meter) -> Result<Coordinates> {
        let shape = Shape::new(at);
        let corner = shape.sharp_corners().next().expect("a winning shape has a move");
        let size = match kind(&shape) {
            Kind::Triangle(n) if n.is_one() => return Ok(Shape::eaten().coordinates()),
            Kind::Triangle(n) => prime_factor(n, meter)?,
            Kind::Pentagon => BigInt::one(),
            _ => shape.largest_break(corner),
        };
        Ok(shape.broken(corner, size).coordinates())
    }

    /// A strip one unit wide is eaten a unit triangle at a time.
    fn line_size(&self, at: &[BigInt]) -> BigInt {
        match kind(&Shape::new(at)) {
            Kind::Trapezoid(width, length) if width.is_one() => 8 * length,
            Kind::Parallelogram(p, q) if p.is_one() || q.is_one() => 8 * p.max(q),
            _ => BigInt::ZERO,
        }
    }
}
