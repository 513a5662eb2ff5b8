//! A question's families, in coordinates that all rise from 0 in the order of the sweep.

use num_integer::Integer;

use super::bits::Span;
use crate::stop::{Result, Stop};
use crate::structure::{Atom, Closure, Ending, Families, Family, Guard, Point, Term, is_feasible};

/// The last axis runs along a row.
pub struct Frame {
    pub sizes: Vec<i64>,
    /// For each axis: the rule's own, its coordinate at 0, and which way it goes.
    pub axes: Vec<(usize, i64, i64)>,
    pub moves: Vec<Family>,
    /// Those that may apply in the domain.
    pub ends: Vec<(Guard, Ending)>,
    /// Linear terms that every cell to be solved meets, besides lying in the box.
    pub domain: Guard,
    /// Those of them that come from the closure.
    pub limits: Guard,
    /// Whether the box may hold impossible positions.
    pub has_impossible: bool,
    tables: Vec<Vec<i64>>,
}

pub fn coordinate(axis: usize) -> Term {
    Atom::Coordinate(axis).into()
}

impl Frame {
    /// The families must be whole, and have no sums.
    pub fn new(families: &Families, closure: &Closure, order: &[(usize, bool)]) -> Self {
        let bounds = &closure.bounds;
        let axes = Vec::from_iter(order.iter().map(|&(axis, rising)| match rising {
            true => (axis, bounds[axis].0, 1),
            false => (axis, bounds[axis].1, -1),
        }));
        let own = |atom: &Atom| {
            let place = axes.iter().position(|axis| Atom::Coordinate(axis.0) == *atom)?;
            Some(&(&coordinate(place) * &axes[place].2.into()) + &axes[place].1.into())
        };
        let all = |terms: &Guard| Vec::from_iter(terms.iter().map(|term| term.substitute(&own)));
        let family = |family: &Family| {
            let mut family = family.substitute(&own);
            let place = |&(axis, origin, sign): &(usize, i64, i64)| {
                &(&family.parts[0][axis] - &origin.into()) * &sign.into()
            };
            family.parts = vec![axes.iter().map(place).collect()];
            family
        };
        let ends = families.ends.iter().filter_map(|end| Some((all(end.guard.as_ref()?), end.how)));
        let mut frame = Self {
            sizes: axes.iter().map(|axis| bounds[axis.0].1 - bounds[axis.0].0 + 1).collect(),
            axes: axes.clone(),
            moves: families.moves.iter().map(family).collect(),
            ends: ends.collect(),
            domain: all(&closure.limits),
            limits: all(&closure.limits),
            has_impossible: false,
            tables: families.tables.clone(),
        };
        frame.has_impossible =
            frame.ends.iter().any(|end| end.1 == Ending::Impossible && frame.allows(&end.0, []));
        if let (true, [possible]) = (frame.has_impossible, &families.possible[..]) {
            let is_linear = |term: &Term| {
                term.monomials().iter().all(|(atoms, _)| matches!(atoms[..], [Atom::Coordinate(_)]))
            };
            frame.domain.extend(all(possible).into_iter().filter(is_linear));
        }
        frame.ends = frame.ends.iter().filter(|end| frame.allows(&end.0, [])).cloned().collect();
        frame.moves =
            frame.moves.iter().filter(|it| frame.allows(&it.guard, [])).cloned().collect();
        frame
    }

    pub fn inner(&self) -> usize {
        self.sizes.len() - 1
    }

    /// Cells in a row.
    pub fn length(&self) -> i64 {
        self.sizes[self.inner()]
    }

    pub fn rows(&self) -> usize {
        self.sizes[..self.inner()].iter().product::<i64>() as usize
    }

    #[inline]
    pub fn next_row(&self, at: &mut [i64]) {
        for (at, size) in at.iter_mut().zip(&self.sizes).rev().skip(1) {
            *at = if *at + 1 == *size { 0 } else { *at + 1 };
            if *at != 0 {
                return;
            }
        }
    }

    pub fn along_row(&self, linear: &Guard) -> Linear {
        Linear::new(linear, &Atom::Coordinate(self.inner())).expect("the terms are linear")
    }

    /// The number of the row that holds a position.
    pub fn row_of(&self, position: &[Term]) -> Term {
        let outer = position.iter().zip(&self.sizes[..self.inner()]);
        outer.fold(Term::default(), |row, (term, &size)| &(&row * &size.into()) + term)
    }

    /// The domain, with the sides of the box.
    pub fn within(&self) -> Guard {
        let sides = |(axis, &size): (usize, &i64)| {
            [coordinate(axis), &Term::from(size - 1) - &coordinate(axis)]
        };
        self.sizes.iter().enumerate().flat_map(sides).chain(self.domain.clone()).collect()
    }

    /// False only if the guard and the further terms hold nowhere in the domain.
    pub fn allows<const N: usize>(&self, guard: &Guard, further: [Term; N]) -> bool {
        is_feasible(self.within().iter().chain(guard).chain(&further))
    }

    pub fn point<'a>(&'a self, position: &'a [i64]) -> Point<'a> {
        Point { position, others: Vec::new(), tables: &self.tables }
    }
}

/// Ends a sweep that turns out not to apply.
pub fn give_up(why: &str) -> Stop {
    Stop::Declined(why.into())
}

#[inline]
pub fn value(point: &Point, term: &Term) -> Result<i64> {
    let value = term.as_constant().or_else(|| point.value(term));
    // Sums of a few such values fit in a word.
    value.filter(|value| value.unsigned_abs() < 1 << 60).ok_or_else(too_large)
}

pub fn too_large() -> Stop {
    give_up("its numbers outgrow a machine word")
}

/// Keeps of a span the `x` at which `slope * x + rest` is at least zero.
#[inline(always)]
pub fn narrow(span: &mut Span, slope: i64, rest: i64) {
    match slope {
        1 => span.start = span.start.max(-rest),
        -1 => span.end = span.end.min(rest + 1),
        0 if rest < 0 => span.end = span.end.min(span.start),
        0 => {}
        2.. => span.start = span.start.max(-Integer::div_floor(&rest, &slope)),
        _ => span.end = span.end.min(Integer::div_floor(&rest, &-slope) + 1),
    }
}

/// A guard that is linear in one atom, so that it holds on a span: a slope and a rest for each term.
#[derive(Default)]
pub struct Linear(Vec<(Term, Term)>);

impl Linear {
    pub fn new(guard: &Guard, atom: &Atom) -> Option<Self> {
        guard.iter().map(|term| term.linear_in(atom)).collect::<Option<_>>().map(Self)
    }

    /// The part of the span where it holds.
    #[inline]
    pub fn holds(&self, point: &Point, mut span: Span) -> Result<Span> {
        for (slope, rest) in &self.0 {
            if span.is_empty() {
                break;
            }
            narrow(&mut span, value(point, slope)?, value(point, rest)?);
        }
        Ok(span)
    }
}
