//! What a rule's families show about one question: where play can go, and in what order to solve it.

use super::{Atom, Bounds, Families, Family, Guard, Op, Space, Term, is_feasible};

/// Coordinates beyond this count as unlimited, so that sums of a few fit in a word.
const FAR: i64 = 1 << 48;
/// Times that a box is widened.
const ROUNDS: usize = 8;

pub struct Shape {
    /// They hold from the box's least corner upwards, or for all positions if there is no box.
    pub families: Families,
    /// `None` if a yield is opaque, or play is not shown to stay in a box.
    pub closure: Option<Closure>,
    /// The axes from the outermost in, and whether each rises, such that every move in the closure
    /// leads to an earlier cell. It is C order if that will do.
    pub order: Option<Vec<(usize, bool)>>,
}

/// Positions that hold those asked about, and that no move leaves.
#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub bounds: Bounds,
    /// Only the part of the box that meets this: a quantity such as `a + b` never grows.
    pub limits: Guard,
}

/// Where one family leads from some of the possible positions.
pub(super) struct Reach<'a> {
    given: Guard,
    to: &'a [Term],
}

impl Shape {
    /// `read` gives the families of a region.
    pub fn new(asked: &Bounds, read: impl Fn(&Bounds) -> Families) -> Self {
        let upwards =
            |lows: &mut dyn Iterator<Item = i64>| lows.map(|low| (low, i64::MAX)).collect();
        let natural: Bounds = upwards(&mut asked.iter().map(|axis| axis.0.min(0)));
        let everywhere = upwards(&mut asked.iter().map(|_| i64::MIN));
        let mut families = Families::default();
        for region in [natural, everywhere] {
            families = read(&region);
            let is_inside =
                |found: &Closure| found.bounds.iter().zip(&region).all(|(a, b)| a.0 >= b.0);
            if let Some(closure) = closure(&families, asked, Vec::new()).filter(is_inside) {
                let least = upwards(&mut closure.bounds.iter().map(|axis| axis.0));
                let families = if least == region { families } else { read(&least) };
                return Self {
                    order: order(&families, &closure),
                    closure: Some(closure),
                    families,
                };
            }
        }
        Self { families, closure: None, order: None }
    }

    /// The same within a part of the box that no move leaves, where one coordinate stays ahead of
    /// another, as the ends of an interval do. `None` unless there is one, and it has an order.
    pub fn wedge(&self, asked: &Bounds) -> Option<Self> {
        let (reaches, axes) = (reaches(&self.families), 0..asked.len().min(4));
        let pairs = axes.clone().flat_map(|a| axes.clone().map(move |b| (a, b)));
        let lead = |(a, b): (usize, usize)| {
            let least = asked[a].0.checked_sub(asked[b].1).filter(|_| a != b)?;
            (-1..=least.min(1)).rev().find_map(|gap| {
                let limit = |a: &Term, b: &Term| &(a - b) - &gap.into();
                let within = vec![limit(&coordinate(a), &coordinate(b))];
                let leaves = |r: &Reach| r.allows(&within, limit(&r.to[a], &r.to[b]).opposite());
                (!reaches.iter().any(leaves)).then_some(within)
            })
        };
        let limits = Some(Vec::from_iter(pairs.filter_map(lead).flatten()));
        let closure = closure(&self.families, asked, limits.filter(|all| !all.is_empty())?)?;
        let order = Some(order(&self.families, &closure)?);
        Some(Self { families: self.families.clone(), closure: Some(closure), order })
    }

    /// The closure in levels of a sum that no move raises, for moves that go both ways along every
    /// axis, as when stones pass between two heaps or the heaps change places.
    pub fn levels(&self) -> Option<Space> {
        let closure = self.closure.as_ref().filter(|closure| closure.bounds.len() > 1)?;
        let (mut reaches, axes) = (reaches(&self.families), 0..closure.bounds.len());
        let weights: Vec<i64> = match closure.limits.first() {
            Some(limit) => {
                let weight = |axis| (-limit).linear_in(&Atom::Coordinate(axis))?.0.as_constant();
                axes.clone().map(weight).collect::<Option<_>>()?
            }
            None => potential(&reaches, closure)?,
        };
        let length = |&axis: &usize| closure.bounds[axis].1 - closure.bounds[axis].0;
        let last = axes.filter(|&axis| weights[axis] == 1).max_by_key(length)?;
        let within = closure.guard();
        for reach in &mut reaches {
            reach.given.push(weighted(&weights, |axis| &reach.to[axis] - &coordinate(axis)));
        }
        reaches.retain(|reach| reach.allows(&within, Term::default()));
        let order = [order_of(reaches, closure, Some(last))?, vec![(last, true)]].concat();
        Space::new(&closure.bounds, &order, 1).in_levels(weights)
    }
}

impl Closure {
    /// The least and the greatest coordinate on the line through a position along an axis.
    pub fn span(&self, axis: usize, position: &[i64]) -> (i64, i64) {
        self.limits.iter().fold(self.bounds[axis], |(low, high), limit| {
            let at = |own: i64| {
                let value = |atom: &Atom| match *atom {
                    Atom::Coordinate(other) if other != axis => position[other],
                    _ => own,
                };
                limit.evaluate(&value, &[])
            };
            match at(0).zip(at(1)) {
                Some((room, less)) if less < room => (low, high.min(room.div_euclid(room - less))),
                Some((room, more)) if more > room => (low.max(-room.div_euclid(more - room)), high),
                Some((..0, _)) => (low, low - 1),
                _ => (low, high),
            }
        })
    }

    pub fn guard(&self) -> Guard {
        let mut guard = self.limits.clone();
        for (axis, &(low, high)) in self.bounds.iter().enumerate() {
            guard.extend((low > -FAR).then(|| &coordinate(axis) - &low.into()));
            guard.extend((high < FAR).then(|| &Term::from(high) - &coordinate(axis)));
        }
        guard
    }
}

pub(super) fn coordinate(axis: usize) -> Term {
    Atom::Coordinate(axis).into()
}

impl Reach<'_> {
    fn allows(&self, within: &Guard, term: Term) -> bool {
        is_feasible(self.given.iter().chain(within).chain([&term]))
    }

    /// The greatest value that the term may have, from `least` to `FAR`.
    fn greatest(&self, within: &Guard, term: &Term, least: i64) -> i64 {
        let reaches = |value: i64| self.allows(within, term - &value.into());
        if least >= FAR || !reaches(least + 1) {
            return least;
        } else if reaches(FAR) {
            return FAR;
        }
        let mut step = 1;
        while reaches(least + 2 * step) {
            step *= 2;
        }
        let halves = std::iter::successors(Some(step / 2), |half| Some(half / 2));
        let add = |found, half| if reaches(found + half) { found + half } else { found };
        halves.take_while(|&half| half > 0).fold(least + step, add).min(FAR)
    }
}

pub(super) fn reaches(families: &Families) -> Vec<Reach<'_>> {
    let cases =
        families.moves.iter().flat_map(|family| families.possible.iter().map(move |p| (family, p)));
    let cases = cases.map(|(family, possible)| (family, facts(families, family, possible)));
    cases
        .flat_map(|(family, given)| {
            family.parts.iter().map(move |to| Reach { given: given.clone(), to })
        })
        .collect()
}

/// What holds wherever a family has a move: its guard, and what follows for its atoms.
fn facts(families: &Families, family: &Family, possible: &Guard) -> Guard {
    let mut known = [&family.guard[..], possible].concat();
    let carried = Vec::from_iter(family.counters.iter().flat_map(|counter| &counter.carried));
    for floor in [1, 0].map(Term::from) {
        let assumed =
            Vec::from_iter(carried.iter().map(|each| &Term::from(each.atom.clone()) - &floor));
        let stays = |term: &Term| !is_feasible(assumed.iter().chain([&(term - &floor).opposite()]));
        if carried.iter().all(|each| stays(&each.first) && stays(&each.next)) {
            known.extend(assumed);
            break;
        }
    }
    for atom in family.parts.iter().flatten().flat_map(Term::atoms) {
        let Atom::Apply(op, inner) = atom else { continue };
        let (value, [a, b]) = (Term::from(atom.clone()), &**inner);
        let is_at_least = |term: &Term, least: i64| {
            !is_feasible(known.iter().chain([&(term - &least.into()).opposite()]))
        };
        known.extend(match op {
            Op::Load(table) => {
                let entries = || families.tables[*table].iter().copied();
                let [low, high] =
                    [entries().min(), entries().max()].map(|end| end.unwrap_or(0).into());
                vec![&value - &low, &high - &value]
            }
            Op::Mod if is_at_least(b, 1) => vec![(&value - b).opposite(), value],
            Op::FloorDiv if is_at_least(b, 1) && is_at_least(a, 0) => {
                let most = if is_at_least(b, 2) { 2 } else { 1 };
                let least = i64::from(is_at_least(&(a - b), 0));
                vec![a - &(&value * &most.into()), &value - &least.into()]
            }
            _ => Vec::new(),
        });
    }
    known
}

/// Widens the box by leaps until it is closed, then narrows it to where the moves lead.
fn closure(families: &Families, asked: &Bounds, limits: Guard) -> Option<Closure> {
    let is_near = asked.iter().all(|&(low, high)| -FAR < low && high < FAR);
    (families.opaque.is_empty() && is_near).then_some(())?;
    let reaches = reaches(families);
    let image = |from: &Closure, start: &Bounds| {
        let (within, mut hull) = (from.guard(), start.clone());
        for reach in &reaches {
            for (to, (low, high)) in reach.to.iter().zip(&mut hull) {
                (*low, *high) =
                    (-reach.greatest(&within, &-to, -*low), reach.greatest(&within, to, *high));
            }
        }
        hull
    };
    let mut found = Closure { bounds: asked.clone(), limits };
    for round in 0.. {
        let wider = image(&found, &found.bounds);
        if wider == found.bounds {
            break;
        }
        for ((low, high), (lower, higher)) in found.bounds.iter_mut().zip(wider) {
            // Heaps end at 1 or 0, or just below. Sorting and swapping widen a box once or twice.
            let floor = [1, 0].into_iter().find(|&floor| floor <= lower).unwrap_or(lower);
            *low = if lower == *low {
                lower
            } else if round < ROUNDS {
                floor
            } else {
                -FAR
            };
            *high = if higher == *high || round < 2 { higher } else { FAR };
        }
    }
    found.bounds = image(&found, asked);
    let is_finite =
        |found: &Closure| found.bounds.iter().all(|&(low, high)| -FAR < low && high < FAR);
    if !is_finite(&found) {
        let weights = potential(&reaches, &found)?;
        let corner = weights.iter().zip(asked).map(|(weight, axis)| weight * axis.1).sum::<i64>();
        found.limits.push(&Term::from(corner) - &weighted(&weights, coordinate));
        found.bounds = image(&found, asked);
    }
    is_finite(&found).then_some(found)
}

pub(super) fn weighted(weights: &[i64], term: impl Fn(usize) -> Term) -> Term {
    let add = |sum: Term, (axis, &weight): (usize, &i64)| &sum + &(&term(axis) * &weight.into());
    weights.iter().enumerate().fold(Term::default(), add)
}

/// Small positive weights, if there are any, whose sum over the coordinates no move raises.
pub(super) fn potential(reaches: &[Reach], within: &Closure) -> Option<Vec<i64>> {
    let (arity, within) = (within.bounds.len() as u32, within.guard());
    let most: i64 = if arity <= 3 { 4 } else { 1 };
    let weights =
        |code: i64| Vec::from_iter((0..arity).map(|axis| code / most.pow(axis) % most + 1));
    (0..most.pow(arity)).map(weights).find(|weights| {
        reaches.iter().all(|reach| {
            let fall = weighted(weights, |axis| &coordinate(axis) - &reach.to[axis]);
            !reach.allows(&within, fall.opposite())
        })
    })
}

/// The next axis is one along which no move goes forwards, among those that earlier axes leave put.
pub(super) fn order(families: &Families, closure: &Closure) -> Option<Vec<(usize, bool)>> {
    order_of(reaches(families), closure, None)
}

fn order_of(
    mut reaches: Vec<Reach>,
    closure: &Closure,
    except: Option<usize>,
) -> Option<Vec<(usize, bool)>> {
    let within = closure.guard();
    let mut left = Vec::from_iter((0..closure.bounds.len()).filter(|&axis| Some(axis) != except));
    // A short axis makes short rows, so it goes outside where there is a choice.
    left.sort_by_key(|&axis| closure.bounds[axis].1 - closure.bounds[axis].0 >= 16);
    let mut order = Vec::new();
    while !left.is_empty() {
        let gain = |reach: &Reach, axis: usize| &reach.to[axis] - &coordinate(axis);
        let mut choices = left.iter().flat_map(|&axis| [(axis, true), (axis, false)]);
        let (axis, rising) = choices.find(|&(axis, rising)| {
            let forwards = |reach| &gain(reach, axis) * &Term::from(if rising { 1 } else { -1 });
            reaches.iter().all(|reach| !reach.allows(&within, &forwards(reach) - &1.into()))
        })?;
        for reach in &mut reaches {
            let gain = gain(reach, axis);
            reach.given.extend([-&gain, gain]);
        }
        reaches.retain(|reach| reach.allows(&within, Term::default()));
        left.retain(|&other| other != axis);
        order.push((axis, rising));
    }
    reaches.is_empty().then_some(order)
}
