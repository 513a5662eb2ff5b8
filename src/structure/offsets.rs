//! The moves of a family as vectors that are taken from the position.
//!
//! Its loops are run once for all the positions of a box. At a given turn, each term of a guard
//! must cut the box straight across one axis.

use smallvec::SmallVec;

use super::{Atom, Bounds, Families, Family, Guard, Op, Point, Term, is_feasible};
use crate::budget::{Lease, Meter};
use crate::stop::Stop;

/// Turns that may be made for each offset that may be listed.
const TURNS_PER_OFFSET: usize = 4;

type Cuboid = SmallVec<[(i64, i64); 2]>;

/// A move from `position` to `position - by`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offset {
    pub by: SmallVec<[i64; 2]>,
    /// On each axis, the least and the greatest coordinate that has the move. It is not empty.
    pub within: Cuboid,
}

/// All the moves that the family gives to the possible positions in the box, in the order of its
/// turns. They may repeat, and may lead out of the box.
///
/// `None` if they are not of this form, or number more than `most`, or do not fit in memory. The
/// lease grows by their size.
pub fn offsets(
    families: &Families,
    family: &Family,
    bounds: &Bounds,
    most: usize,
    lease: &mut Lease,
    meter: &mut Meter,
) -> Result<Option<Vec<Offset>>, Stop> {
    let Some(plan) = Plan::new(families, family, bounds) else { return Ok(None) };
    let point = Point { position: &[], others: Vec::new(), tables: &families.tables };
    let turns_left = most.saturating_mul(TURNS_PER_OFFSET).saturating_add(64);
    let mut walk = Walk { plan: &plan, point, found: Vec::new(), most, turns_left, lease, meter };
    match walk.run(0, bounds.iter().copied().collect()) {
        Ok(()) => Ok(Some(walk.found)),
        Err(None | Some(Stop::Memory)) => Ok(None),
        Err(Some(stop)) => Err(stop),
    }
}

/// `Err(None)` gives up.
type Tried<T> = Result<T, Option<Stop>>;

/// A term that is to be at least zero.
enum Cut {
    /// `slope * coordinate + rest`, where the slope may be zero.
    Linear { axis: usize, slope: Term, rest: Term },
    /// It never falls, or never rises, along the axis, as long as no `sized` term changes sign.
    Monotone { axis: usize, term: Term, sized: Vec<Term> },
}

fn is_coordinate(atom: &Atom) -> bool {
    matches!(atom, Atom::Coordinate(_))
}

/// 1 if the term never falls as the position rises, and −1 if it never rises.
fn trend(term: &Term, sized: &mut Vec<Term>) -> Option<i64> {
    let mut found = None;
    for (atoms, factor) in term.monomials() {
        let inner = match &atoms[..] {
            _ if !atoms.iter().any(|atom| Term::from(atom.clone()).mentions(&is_coordinate)) => {
                continue;
            }
            [Atom::Coordinate(_)] => 1,
            [Atom::Apply(op, inner)] => {
                match (op, inner[1].as_constant()) {
                    (Op::BitLength, _) => sized.push(inner[0].clone()),
                    (Op::Isqrt, _) | (Op::FloorDiv, Some(1..)) => {}
                    _ => return None,
                }
                trend(&inner[0], sized)?
            }
            _ => return None,
        };
        let sign = inner * factor.signum();
        (*found.get_or_insert(sign) == sign).then_some(())?;
    }
    found
}

impl Cut {
    fn new(term: &Term, arity: usize) -> Option<Self> {
        let mut axes = (0..arity).filter(|&axis| term.mentions(&|a| *a == Atom::Coordinate(axis)));
        let (axis, mut sized) = (axes.next().unwrap_or(0), Vec::new());
        axes.next().is_none().then_some(())?;
        if let Some((slope, rest)) = term.linear_in(&Atom::Coordinate(axis)) {
            return Some(Self::Linear { axis, slope, rest });
        }
        trend(term, &mut sized)?;
        Some(Self::Monotone { axis, term: term.clone(), sized })
    }

    /// The linear ones come first, to keep the others within their domains.
    fn all<'a>(terms: impl Iterator<Item = &'a Term>, arity: usize) -> Option<Vec<Self>> {
        let mut cuts: Vec<_> = terms.map(|term| Self::new(term, arity)).collect::<Option<_>>()?;
        cuts.sort_by_key(|cut| matches!(cut, Self::Monotone { .. }));
        Some(cuts)
    }

    /// Narrows the box, and tells whether anything is left.
    fn apply(&self, point: &Point, within: &mut Cuboid) -> Option<bool> {
        match self {
            Self::Linear { axis, slope, rest } => {
                let [slope, rest] = [point.value(slope)?, point.value(rest)?].map(i128::from);
                let (mut low, mut high) = (within[*axis].0.into(), within[*axis].1.into());
                match slope {
                    0 => return Some(rest >= 0),
                    1.. => low = (-rest.div_euclid(slope)).max(low),
                    _ => high = rest.div_euclid(-slope).min(high),
                }
                within[*axis] = (low as i64, high as i64);
                Some(low <= high)
            }
            Self::Monotone { axis, term, sized } => {
                let holds = |term: &Term, coordinate: i64| {
                    let position = &vec![coordinate; axis + 1];
                    Some(
                        Point { position, others: point.others.clone(), ..*point }.value(term)?
                            >= 0,
                    )
                };
                let (low, high) = within[*axis];
                for term in sized {
                    (holds(term, low)? == holds(term, high)?).then_some(())?;
                }
                let (at_low, at_high) = (holds(term, low)?, holds(term, high)?);
                if at_low != at_high {
                    let (mut below, mut above) = (low, high);
                    while below + 1 < above {
                        let middle = below.midpoint(above);
                        *(if holds(term, middle)? == at_low { &mut below } else { &mut above }) =
                            middle;
                    }
                    within[*axis] = if at_low { (low, below) } else { (above, high) };
                }
                Some(at_low || at_high)
            }
        }
    }
}

struct Plan<'a> {
    family: &'a Family,
    by: Vec<Term>,
    guard: Vec<Cut>,
    /// For each loop, the cases in which it goes on.
    goes_on: Vec<Vec<Vec<Cut>>>,
    limits: Guard,
}

impl<'a> Plan<'a> {
    fn new(families: &Families, family: &'a Family, bounds: &Bounds) -> Option<Self> {
        let (arity, coordinate) = (bounds.len(), |axis| Term::from(Atom::Coordinate(axis)));
        (!family.is_split && !family.mentions(&|a| matches!(a, Atom::Computed(_)))).then_some(())?;
        let by = Vec::from_iter((0..arity).map(|axis| &coordinate(axis) - &family.parts[0][axis]));
        let carried = family.counters.iter().flat_map(|counter| &counter.carried);
        let steps = carried.flat_map(|each| [&each.first, &each.next]);
        by.iter().chain(steps).all(|term| !term.mentions(&is_coordinate)).then_some(())?;

        let is_given = |term: &Term| {
            families.possible.iter().all(|case| !is_feasible(case.iter().chain([&term.opposite()])))
        };
        let mut goes_on = Vec::new();
        for counter in &family.counters {
            // Where the guard says which turns are made, it does no harm to run on for too long.
            let matters = |term: &&Term| {
                Cut::new(term, arity).is_some() || !(counter.is_implied || is_given(term))
            };
            let cases =
                counter.goes_on.iter().map(|case| Cut::all(case.iter().filter(matters), arity));
            goes_on.push(cases.collect::<Option<_>>()?);
        }
        let ends = |(axis, &(low, high)): (usize, &(i64, i64))| {
            [&coordinate(axis) - &low.into(), &Term::from(high) - &coordinate(axis)]
        };
        let limits = bounds.iter().enumerate().flat_map(ends).collect();
        Some(Self { family, by, guard: Cut::all(family.guard.iter(), arity)?, goes_on, limits })
    }

    /// False if the guard holds at no turn of this loop from this one on.
    fn may_hold_later(&self, number: usize, turn: i64) -> bool {
        let atom = Atom::Turn(number);
        let later =
            |other: &Atom| (*other == atom).then(|| &Term::from(atom.clone()) + &turn.into());
        let guard = Vec::from_iter(self.family.guard.iter().map(|term| term.substitute(&later)));
        is_feasible(guard.iter().chain(&self.limits))
    }
}

struct Walk<'a, 'l, 'm> {
    plan: &'a Plan<'a>,
    point: Point<'a>,
    found: Vec<Offset>,
    most: usize,
    turns_left: usize,
    lease: &'a mut Lease<'l>,
    meter: &'a mut Meter<'m>,
}

impl Walk<'_, '_, '_> {
    /// Runs the loops from this depth inwards, for the positions that get to them.
    fn run(&mut self, depth: usize, mut within: Cuboid) -> Tried<()> {
        let Some(counter) = self.plan.family.counters.get(depth) else { return self.add(within) };
        let (outer, mut idle) = (self.point.others.len(), 0u64);
        for turn in 0.. {
            self.turns_left = self.turns_left.checked_sub(1).ok_or(None)?;
            self.meter.tick(8)?;
            let carried = counter.carried.iter().map(|each| {
                let value = self.point.value(if turn == 0 { &each.first } else { &each.next })?;
                Some((each.atom.clone(), value))
            });
            let carried: Vec<_> = carried.collect::<Option<_>>().ok_or(None)?;
            self.point.others.truncate(outer);
            self.point
                .others
                .extend(carried.into_iter().chain([(Atom::Turn(counter.number), turn)]));
            let before = self.found.len();
            self.run(depth + 1, within.clone())?;
            idle = if self.found.len() == before { idle + 1 } else { 0 };
            if idle >= 8
                && idle.is_power_of_two()
                && !self.plan.may_hold_later(counter.number, turn)
            {
                break;
            }
            let Some(rest) = self.going_on(depth, &within)? else { break };
            within = rest;
        }
        self.point.others.truncate(outer);
        Ok(())
    }

    fn cut(&self, cuts: &[Cut], mut within: Cuboid) -> Tried<Option<Cuboid>> {
        for cut in cuts {
            if !cut.apply(&self.point, &mut within).ok_or(None)? {
                return Ok(None);
            }
        }
        Ok(Some(within))
    }

    /// The positions for which the loop makes another turn.
    fn going_on(&self, depth: usize, within: &Cuboid) -> Tried<Option<Cuboid>> {
        let mut cases = SmallVec::<[Cuboid; 2]>::new();
        for case in &self.plan.goes_on[depth] {
            cases.extend(self.cut(case, within.clone())?);
        }
        cases.sort();
        let mut cases = cases.into_iter();
        let Some(mut hull) = cases.next() else { return Ok(None) };
        for case in cases {
            let mut unlike = hull.iter().zip(&case).filter(|(ours, theirs)| ours != theirs);
            let touch =
                unlike.next().is_none_or(|(ours, theirs)| theirs.0.saturating_sub(1) <= ours.1);
            let is_exact = touch && unlike.next().is_none();
            (is_exact || self.plan.family.counters[depth].is_implied).then_some(()).ok_or(None)?;
            for (ours, theirs) in hull.iter_mut().zip(case) {
                *ours = (ours.0.min(theirs.0), ours.1.max(theirs.1));
            }
        }
        Ok(Some(hull))
    }

    fn add(&mut self, within: Cuboid) -> Tried<()> {
        let Some(within) = self.cut(&self.plan.guard, within)? else { return Ok(()) };
        let count = self.found.len();
        (count < self.most).then_some(()).ok_or(None)?;
        if count == self.found.capacity() {
            let (more, spilt) = (count.max(4), 32 * within.len() * usize::from(within.len() > 2));
            self.lease.add(more * (size_of::<Offset>() + spilt))?;
            self.found.try_reserve_exact(more).map_err(|_| None)?;
        }
        let by = self.plan.by.iter().map(|term| self.point.value(term)).collect::<Option<_>>();
        self.found.push(Offset { by: by.ok_or(None)?, within });
        Ok(())
    }
}
