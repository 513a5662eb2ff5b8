//! The mover wins exactly when the piles are equal or their ratio exceeds the golden ratio.

use num_bigint::BigInt;
use num_traits::Zero;

use super::Euclid;
use crate::budget::Meter;
use crate::games::{Coordinates, Positions, Theorem};
use crate::number::Number;
use crate::stop::Result;
use crate::store::{Lane, Run};

/// `m / n > φ`, as `m² − mn − n² > 0`.
#[inline(always)]
fn exceeds_golden<N: Number>(m: &N, n: &N) -> bool {
    m.clone() * (m.clone() - n.clone()) > n.clone() * n.clone()
}

#[inline(always)]
fn wins<N: Number>(m: &N, n: &N) -> bool {
    let (small, large) = if m < n { (m, n) } else { (n, m) };
    !small.is_zero() && (m == n || exceeds_golden(large, small))
}

/// Only the two least remainders of a pile can lose: any other is at least twice the other pile.
fn winning_moves(at: &[BigInt]) -> impl Iterator<Item = Coordinates> {
    let piles = (0..2).filter(|&pile| !at[1 - pile].is_zero() && at[pile] >= at[1 - pile]);
    piles.flat_map(move |pile| {
        let other = &at[1 - pile];
        let least = &at[pile] % other;
        let losing = move |left: &BigInt| *left < at[pile] && !wins(left, other);
        [&least + other, least].into_iter().filter(losing).map(move |left| {
            let mut next = at.to_vec();
            next[pile] = left;
            next
        })
    })
}

impl Theorem for Euclid {
    #[inline(always)]
    fn wins<N: Number>(at: &[N], _: &mut Meter) -> Result<bool> {
        Ok(wins(&at[0], &at[1]))
    }

    fn winning_moves(&self, at: &[BigInt], _: usize, _: &mut Meter) -> Result<Positions> {
        Ok(winning_moves(at).collect())
    }

    fn winning_move(&self, at: &[BigInt], _: &mut Meter) -> Result<Coordinates> {
        Ok(winning_moves(at).next().expect("the position wins"))
    }

    /// With one pile fixed the other passes through six stretches, found by bisection.
    fn fill_run(run: &Run, [loss, win]: [i8; 2], mut cells: &mut [i8]) -> bool {
        let (fixed, moving) = match run.lanes[..] {
            [Lane::Steps { start, step: 0 }, moving @ Lane::Steps { .. }]
            | [moving @ Lane::Steps { .. }, Lane::Steps { start, step: 0 }] => (start, moving),
            _ => return false,
        };
        let count = cells.len();
        if count < 64 || fixed.min(moving.at(0)).min(moving.at(count - 1)) < 0 {
            return false;
        }
        let (n, m) = (i128::from(fixed), |offset| i128::from(moving.at(offset)));
        let stretch = |m: i128| (m == 0, m.cmp(&n), exceeds_golden(&m.max(n), &m.min(n)));
        let mut first = 0;
        while first < count {
            let (mut inside, mut outside) = (first, count);
            while outside - inside > 1 {
                let middle = inside.midpoint(outside);
                *if stretch(m(middle)) == stretch(m(first)) { &mut inside } else { &mut outside } =
                    middle;
            }
            let part = cells.split_off_mut(..outside - first).expect("the stretch lies in the run");
            part.fill(if wins(&m(first), &n) { win } else { loss });
            first = outside;
        }
        true
    }
}
