//! A rule as families of moves: for all turns `k` with `guard(position, k)`, a move to
//! `target(position, k)`.

use std::fmt;
use std::ops::ControlFlow;

use super::{Atom, Ending, Term};

/// It holds where every term is at least zero. Turns are never negative, which it does not say.
pub type Guard = Vec<Term>;

/// What a rule does within some region. Where an end applies, the families say nothing.
#[derive(Debug, Default, Clone)]
pub struct Families {
    /// They may overlap.
    pub moves: Vec<Family>,
    /// The yields that have no families, numbered in the order of the text.
    pub opaque: Vec<usize>,
    /// The first that applies to a position is its end. Impossible positions come first.
    pub ends: Vec<End>,
    /// One of these holds at every possible position. Elsewhere, guards mean nothing.
    pub possible: Vec<Guard>,
    /// What `Op::Load` reads.
    pub tables: Vec<Vec<i64>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Family {
    /// The number of its yield. Each yield is either opaque, or all in families.
    pub origin: usize,
    /// The loops round the yield, from the outermost.
    pub counters: Vec<Counter>,
    pub guard: Guard,
    /// One position, unless `is_split`.
    pub parts: Vec<Vec<Term>>,
    pub is_split: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Counter {
    /// As in `Atom::Turn`.
    pub number: usize,
    /// The loop's own turn, as a family may stand for just every third, say.
    pub turn: Term,
    pub carried: Vec<Recurrence>,
    /// No turn follows one at which none of these holds.
    pub goes_on: Vec<Guard>,
    /// The family's guard holds only at turns that are made, so `goes_on` adds nothing to it.
    pub is_implied: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Recurrence {
    pub atom: Atom,
    pub first: Term,
    pub next: Term,
}

#[derive(Debug, Clone)]
pub struct End {
    /// Of the position alone. `None` if only running the rule can tell.
    pub guard: Option<Guard>,
    pub how: Ending,
}

/// Values for the atoms of a family that has no `Atom::Computed`.
pub struct Point<'a> {
    pub position: &'a [i64],
    /// Turns and carried variables.
    pub others: Vec<(Atom, i64)>,
    pub tables: &'a [Vec<i64>],
}

impl Point<'_> {
    /// `None` if a word overflows.
    pub fn value(&self, term: &Term) -> Option<i64> {
        let value = |atom: &Atom| match atom {
            Atom::Coordinate(axis) => self.position[*axis],
            _ => self.others.iter().rfind(|(known, _)| known == atom).expect("it is in scope").1,
        };
        term.evaluate(&value, self.tables)
    }

    pub fn meets(&self, guard: &Guard) -> Option<bool> {
        guard.iter().try_fold(true, |all, term| Some(all && self.value(term)? >= 0))
    }
}

impl Families {
    pub fn point<'a>(&'a self, position: &'a [i64]) -> Point<'a> {
        Point { position, others: Vec::new(), tables: &self.tables }
    }

    /// Whether they tell all that the rule does, with no need of native code.
    pub fn is_whole(&self) -> bool {
        self.opaque.is_empty()
            && self.ends.iter().all(|end| end.guard.is_some())
            && !self.moves.iter().any(|family| family.mentions(&|a| matches!(a, Atom::Computed(_))))
    }
}

impl Family {
    /// Whether an atom that passes the test bears on its moves.
    pub fn mentions(&self, test: &impl Fn(&Atom) -> bool) -> bool {
        let recurrences = self.counters.iter().flat_map(|counter| &counter.carried);
        (self.guard.iter().chain(self.parts.iter().flatten()))
            .chain(self.counters.iter().flat_map(|counter| counter.goes_on.iter().flatten()))
            .chain(recurrences.flat_map(|carried| [&carried.first, &carried.next]))
            .any(|term| term.mentions(test))
    }

    /// With terms in the place of some atoms.
    pub fn substitute(&self, value: &impl Fn(&Atom) -> Option<Term>) -> Self {
        let mut family = self.clone();
        let of_loops =
            family.counters.iter_mut().flat_map(|Counter { turn, carried, goes_on, .. }| {
                let carried = carried.iter_mut().flat_map(|each| [&mut each.first, &mut each.next]);
                carried.chain(goes_on.iter_mut().flatten()).chain([turn])
            });
        for term in of_loops.chain(&mut family.guard).chain(family.parts.iter_mut().flatten()) {
            *term = term.substitute(value);
        }
        family
    }

    /// The meaning of a family: visits every turn that its loops make, whether or not the guard
    /// holds. Breaks off when `visit` does, or with `None` if a word overflows.
    pub fn each_turn<B>(
        &self,
        point: &mut Point,
        visit: &mut impl FnMut(&Point) -> ControlFlow<Option<B>>,
    ) -> ControlFlow<Option<B>> {
        each_turn(&self.counters, point, visit)
    }
}

fn each_turn<B>(
    counters: &[Counter],
    point: &mut Point,
    visit: &mut impl FnMut(&Point) -> ControlFlow<Option<B>>,
) -> ControlFlow<Option<B>> {
    fn fits<T, B>(value: Option<T>) -> ControlFlow<Option<B>, T> {
        value.map_or(ControlFlow::Break(None), ControlFlow::Continue)
    }
    let Some((counter, inner)) = counters.split_first() else { return visit(point) };
    let values = |point: &Point, term: fn(&Recurrence) -> &Term| -> Option<Vec<_>> {
        counter.carried.iter().map(|c| Some((c.atom.clone(), point.value(term(c))?))).collect()
    };
    let (outer, mut carried) = (point.others.len(), fits(values(point, |c| &c.first))?);
    for turn in 0.. {
        point.others.truncate(outer);
        point.others.extend(carried.into_iter().chain([(Atom::Turn(counter.number), turn)]));
        each_turn(inner, point, visit)?;
        let any = |found: bool, guard| Some(found || point.meets(guard)?);
        if !fits(counter.goes_on.iter().try_fold(false, any))? {
            break;
        }
        carried = fits(values(point, |c| &c.next))?;
    }
    point.others.truncate(outer);
    ControlFlow::Continue(())
}

/// With the turns numbered from the outermost, so that spellings of one family read alike.
impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let renumbered = |atom: &Atom| {
            let depth = self.counters.iter().position(|c| Atom::Turn(c.number) == *atom)?;
            Some(Atom::Turn(depth).into())
        };
        let shown = |term: &Term| term.substitute(&renumbered).to_string();
        let part = |part: &Vec<Term>| Vec::from_iter(part.iter().map(shown)).join(", ");
        write!(f, "({})", Vec::from_iter(self.parts.iter().map(part)).join(") + ("))?;
        let mut guard = Vec::from_iter(self.guard.iter().map(|term| shown(term) + " >= 0"));
        guard.sort();
        if self.counters.iter().any(|counter| !counter.is_implied) {
            guard.push("the loop goes on".into());
        }
        write!(f, " if {}", if guard.is_empty() { "True".into() } else { guard.join(" and ") })
    }
}
