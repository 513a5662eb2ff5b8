//! The cells of a row that no move decides: impossible ones, stated results, and misère wins.

use std::ops::ControlFlow::{Break, Continue};

use num_integer::Integer;

use super::bits::{Span, comb, mask, ones};
use super::frame::{Frame, Linear, give_up, too_large};
use crate::budget::Meter;
use crate::rules::Outcome;
use crate::stop::Result;
use crate::structure::{Atom, Ending, Family, Guard, Op, Point, Term};

const LONGEST_PERIOD: i64 = 1 << 12;

/// Where an end applies: within a span, at the cells that meet the other terms.
struct Region {
    linear: Linear,
    others: Guard,
    /// The other terms repeat along a row after so many cells.
    period: Option<i64>,
    how: Ending,
}

pub struct Ends {
    regions: Vec<Region>,
    misere: bool,
    /// In misère play, guards under which a cell is sure to have a move: those of first turns.
    openings: Vec<Linear>,
    /// For each family, its guard as a span of turns, if it is one.
    turns: Vec<Option<Linear>>,
}

/// After how many steps of the atom the term repeats.
fn period(term: &Term, atom: &Atom) -> Option<i64> {
    term.atoms().try_fold(1, |all: i64, factor| {
        let own = match factor {
            _ if !Term::from(factor.clone()).mentions(&|other| other == atom) => 1,
            Atom::Apply(Op::Mod, inner) => inner[0].linear_in(atom).and(inner[1].as_constant())?,
            _ => return None,
        };
        (1..=LONGEST_PERIOD)
            .contains(&own)
            .then(|| all.lcm(&own))
            .filter(|&all| all <= LONGEST_PERIOD)
    })
}

/// The guard of a family at the first turn of each loop, which is always made.
fn opening(family: &Family) -> Guard {
    family.counters.iter().rev().fold(family.guard.clone(), |guard, counter| {
        let first = |atom: &Atom| match counter.carried.iter().find(|each| each.atom == *atom) {
            Some(carried) => Some(carried.first.clone()),
            None => (*atom == Atom::Turn(counter.number)).then(Term::default),
        };
        guard.iter().map(|term| term.substitute(&first)).collect()
    })
}

impl Ends {
    pub fn new(frame: &Frame, misere: bool) -> Self {
        let inner = &Atom::Coordinate(frame.inner());
        let region = |(guard, how): &(Guard, Ending)| {
            let (linear, others): (Guard, Guard) =
                guard.iter().cloned().partition(|term| term.linear_in(inner).is_some());
            let period = others.iter().try_fold(1, |all: i64, term| {
                Some(all.lcm(&period(term, inner)?)).filter(|&all| all <= LONGEST_PERIOD)
            });
            Region { linear: frame.along_row(&linear), others, period, how: *how }
        };
        let turns = |family: &Family| match &family.counters[..] {
            [only] if only.is_implied && only.carried.is_empty() => {
                Linear::new(&family.guard, &Atom::Turn(only.number))
            }
            _ => None,
        };
        let moves = || frame.moves.iter().filter(|_| misere);
        Self {
            regions: frame.ends.iter().map(region).collect(),
            misere,
            openings: moves().filter_map(|family| Linear::new(&opening(family), inner)).collect(),
            turns: moves().map(turns).collect(),
        }
    }

    /// Whether some end has to be tested at every cell.
    pub fn is_slow(&self) -> bool {
        self.regions.iter().any(|region| region.period.is_none())
    }

    /// Whether a cell is lost by a stated result.
    pub fn loses(&self, frame: &Frame, at: &[i64]) -> bool {
        let lost = Ending::Stated(if self.misere { Outcome::Win } else { Outcome::Loss });
        let end = frame.ends.iter().find(|end| frame.point(at).meets(&end.0) == Some(true));
        end.is_some_and(|end| end.1 == lost)
    }

    /// Visits the cells of a span that have an end, as words and bits, with `None` for the impossible
    /// ones and otherwise whether the mover loses. They are set in `row`, which must be clear.
    pub fn mark(
        &self,
        frame: &Frame,
        (at, span): (&mut [i64], &Span),
        row: &mut [u64],
        visit: &mut impl FnMut(usize, u64, Option<bool>),
        meter: &mut Meter,
    ) -> Result<()> {
        for Region { linear, others, period, how } in &self.regions {
            let (span, mut has_no_bit) = (linear.holds(&frame.point(at), span.clone())?, false);
            let period = period.unwrap_or(span.end - span.start);
            for first in span.start..span.end.min(span.start + period) {
                meter.tick(1)?;
                at[frame.inner()] = first;
                if !frame.point(at).meets(others).ok_or_else(too_large)? {
                    continue;
                }
                comb(&(first..span.end), period, |word, bits| {
                    let new = bits & !row[word];
                    row[word] |= new;
                    match how {
                        Ending::Impossible => visit(word, new, None),
                        Ending::Stated(Outcome::Loss) => visit(word, new, Some(!self.misere)),
                        Ending::Stated(Outcome::Win) => visit(word, new, Some(self.misere)),
                        _ => has_no_bit |= new != 0,
                    }
                });
            }
            if has_no_bit {
                return Err(give_up("at some position the rule draws, fails or passes its bound"));
            }
        }
        Ok(())
    }

    /// Spans of a row in which every cell has a move, as far as that matters.
    pub fn with_moves(&self, point: &Point, span: &Span, found: &mut Vec<Span>) -> Result<()> {
        found.clear();
        for opening in &self.openings {
            found.push(opening.holds(point, span.clone())?);
        }
        Ok(())
    }

    /// Those of the `open` cells of a word that win for having no move.
    #[inline]
    pub fn stuck(
        &self,
        frame: &Frame,
        (at, with_moves): (&mut [i64], &[Span]),
        (first, open): (i64, u64),
        meter: &mut Meter,
    ) -> Result<u64> {
        if !self.misere {
            return Ok(0);
        }
        let mut stuck = with_moves.iter().fold(open, |left, span| left & !mask(span, first));
        for bit in ones(stuck) {
            at[frame.inner()] = first + bit;
            stuck ^= u64::from(self.has_move(frame, at, meter)?) << bit;
        }
        Ok(stuck)
    }

    fn has_move(&self, frame: &Frame, at: &[i64], meter: &mut Meter) -> Result<bool> {
        for (family, turns) in frame.moves.iter().zip(&self.turns) {
            meter.tick(1)?;
            let mut visit = |point: &Point| match (meter.tick(1), point.meets(&family.guard)) {
                (Ok(()), Some(false)) => Continue(()),
                (ticked, meets) => Break(meets.map(|_| ticked)),
            };
            let found = match turns {
                Some(turns) => !turns.holds(&frame.point(at), 0..i64::MAX)?.is_empty(),
                None => match family.each_turn(&mut frame.point(at), &mut visit) {
                    Break(ticked) => ticked.ok_or_else(too_large)?.map(|()| true)?,
                    Continue(()) => false,
                },
            };
            if found {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
