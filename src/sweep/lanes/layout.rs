//! Which positions get a cell, and along which lines the rows run.

use super::unroll::Plain;
use crate::budget::Meter;
use crate::stop::Result;
use crate::store::{Cell, Dense};
use crate::structure::{Atom, Bounds, Closure, Guard, Space, Term, is_feasible};

/// Rows shorter than this are not worth their lanes.
pub const SHORT: i64 = 16;

pub fn coordinate(axis: usize) -> Term {
    Atom::Coordinate(axis).into()
}

/// The term at another position.
pub fn at(term: &Term, position: &[Term]) -> Term {
    term.substitute(&|atom| match atom {
        Atom::Coordinate(axis) => Some(position[*axis].clone()),
        _ => None,
    })
}

/// A value from `least` to `most`, and not much too large, above which nothing `reaches`.
fn top(mut least: i64, mut most: i64, reaches: impl Fn(i64) -> bool) -> i64 {
    if least >= most || !reaches(least + 1) {
        return least;
    } else if reaches(most) {
        return most;
    }
    for _ in 0..7 {
        let middle = most - (most - least) / 2;
        if reaches(middle) { least = middle } else { most = middle - 1 }
    }
    most
}

/// The closure without its margins, in which nothing is asked and no position has a move. A move
/// such as `2 * a` can make them several times as large as the rest.
pub fn trimmed(closure: &Closure, asked: &Bounds, moves: &[Plain]) -> Closure {
    let (within, mut inner) = (closure.guard(), closure.clone());
    for (axis, (low, high)) in inner.bounds.iter_mut().enumerate() {
        let side = |term: Term, least: i64, most: i64| {
            let has_move = |value: i64| {
                let beyond = &term - &value.into();
                moves.iter().any(|m| is_feasible(m.guard.iter().chain(&within).chain([&beyond])))
            };
            if most - least < SHORT { most } else { top(least, most, has_move) }
        };
        *low = -side(-&coordinate(axis), -asked[axis].0, -*low);
        *high = side(coordinate(axis), asked[axis].1, *high);
    }
    inner
}

/// Coordinates in which one axis gives way to a weighted sum that every move lowers, such as
/// `x + y` for a knight. No move then stays in its row.
pub struct Shear {
    axis: usize,
    weights: Vec<i64>,
    /// The box that is kept afterwards.
    kept: Bounds,
}

impl Shear {
    pub fn find(closure: &Closure, asked: &Bounds, moves: &[Plain]) -> Option<Self> {
        let (arity, within) = (asked.len(), closure.guard());
        let choices: &[i64] = if arity <= 3 { &[0, 1, -1, 2, -2] } else { &[0, 1, -1] };
        let digits = |code: usize| {
            let digit = |axis| choices[code / choices.len().pow(axis) % choices.len()];
            Vec::from_iter((0..arity as u32).map(digit))
        };
        let mut all = Vec::from_iter((1..choices.len().pow(arity as u32)).map(digits));
        all.sort_by_key(|weights| weights.iter().map(|weight| weight.abs()).sum::<i64>());
        let mut kept = closure.bounds.clone();
        if !closure.limits.is_empty() {
            kept.iter_mut().zip(asked).for_each(|(kept, asked)| kept.1 = asked.1);
        }
        let here = Vec::from_iter((0..arity).map(coordinate));
        all.into_iter().find_map(|weights| {
            let axis = weights.iter().position(|weight| weight.abs() == 1)?;
            let shear = Self { axis, weights, kept: kept.clone() };
            let may_keep = |each: &Plain| {
                let gain = &shear.sum(&each.to) - &shear.sum(&here);
                is_feasible(each.guard.iter().chain(&within).chain([&gain]))
            };
            (!moves.iter().any(may_keep)).then_some(shear)
        })
    }

    fn sum(&self, position: &[Term]) -> Term {
        let parts = position.iter().zip(&self.weights).map(|(x, &weight)| x * &Term::from(weight));
        parts.fold(Term::default(), |sum, part| &sum + &part)
    }

    /// The new coordinates of a position.
    pub fn apply(&self, position: &[Term]) -> Vec<Term> {
        let mut sheared = position.to_vec();
        sheared[self.axis] = self.sum(position);
        sheared
    }

    /// The old coordinates in terms of the new.
    pub fn inverse(&self) -> Vec<Term> {
        let mut old = Vec::from_iter((0..self.weights.len()).map(coordinate));
        old[self.axis] = Term::default();
        let own = &coordinate(self.axis) - &self.sum(&old);
        old[self.axis] = &own * &Term::from(self.weights[self.axis]);
        old
    }

    /// A box in the new coordinates that holds the closure, and the order of its axes.
    pub fn frame(&self, closure: &Closure) -> (Bounds, Vec<(usize, bool)>) {
        let (mut bounds, within): (_, Guard) = (closure.bounds.clone(), closure.guard());
        let ends = bounds.iter().zip(&self.weights).map(|(&(low, high), w)| (low * w, high * w));
        let (least, most) = ends.fold((0, 0), |(l, m), (a, b)| (l + a.min(b), m + a.max(b)));
        let sum = self.sum(&Vec::from_iter((0..bounds.len()).map(coordinate)));
        let reaches = |value: i64| is_feasible(within.iter().chain([&(&sum - &value.into())]));
        bounds[self.axis] = (least, top(least, most, reaches));
        let mut order = Vec::from_iter((0..bounds.len()).map(|axis| (axis, true)));
        order.sort_by_key(|&(i, _)| (i != self.axis, bounds[i].1 - bounds[i].0 >= SHORT));
        (bounds, order)
    }

    /// The solved table in the old coordinates.
    pub fn undo(&self, sheared: &mut Dense, meter: &mut Meter) -> Result<Dense> {
        let bytes = sheared.width().expect("it has cells").bytes;
        let space = Space::rising(&self.kept, 1);
        let mut table = Dense::narrow(space, sheared.kind, bytes, meter.budget)?;
        let copied = match bytes {
            1 => self.copy::<i8>(sheared, &mut table, meter),
            2 => self.copy::<i16>(sheared, &mut table, meter),
            _ => self.copy::<i32>(sheared, &mut table, meter),
        };
        copied.inspect_err(|_| meter.budget.refund(table.bytes()))?;
        Ok(table)
    }

    /// In tiles, since neighbours in a row come from different rows.
    fn copy<T: Cell>(&self, from: &mut Dense, to: &mut Dense, meter: &mut Meter) -> Result<()> {
        const TILE: usize = 128;
        let (offset, axes, space) =
            (from.space.offset(), from.space.axes().to_vec(), to.space.clone());
        let strides = Vec::from_iter(self.weights.iter().enumerate().map(|(i, weight)| {
            weight * axes[self.axis].stride + if i == self.axis { 0 } else { axes[i].stride }
        }));
        let (rows, length) = space.rows(&self.kept);
        let mut firsts = rows.map(|row| {
            let add = |cell: i64, (x, &by): (&i64, _)| cell.wrapping_add(x.wrapping_mul(by));
            row.iter().zip(&strides).fold(offset, add)
        });
        let (from, step) = (&*from.cells_mut::<T>(), strides[strides.len() - 1]);
        for band in to.cells_mut::<T>().chunks_mut(TILE * length) {
            let firsts = Vec::from_iter(firsts.by_ref().take(TILE));
            for done in (0..length).step_by(TILE) {
                for (row, first) in band.chunks_mut(length).zip(&firsts) {
                    for (i, cell) in (done as i64..).zip(&mut row[done..length.min(done + TILE)]) {
                        *cell = from.get((first + i * step) as usize).map_or(T::zero(), |&c| c);
                    }
                }
                meter.tick(TILE * TILE / 32)?;
            }
        }
        Ok(())
    }
}
