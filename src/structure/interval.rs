//! Families whose innermost loop walks an interval of a line.

use super::{Atom, Counter, Families, Family, Guard, Op, Space, Term, is_feasible};

/// Each interval is code to generate, so a rule with more keeps its later loops.
const MOST_INTERVALS: usize = 96;
/// A line that crosses the table in so few cells is quicker to read than to summarise.
const SHORT_LINE: usize = 12;
/// And so is an interval that never has more moves than this.
const FEW_MOVES: i64 = 4;
/// The most lines into which two nested loops are taken apart.
const WIDEST_BAND: i64 = 24;

/// For each turn of the outer loops at which the conditions hold: a move to `base + k * direction`
/// for every `k >= 0` within the limits. No term mentions `k`.
#[derive(Clone)]
pub struct Interval {
    pub origin: usize,
    pub outer: Vec<Counter>,
    pub conditions: Guard,
    /// Each `(slope, rest)` says that `slope * k + rest >= 0`.
    pub limits: Vec<(Term, Term)>,
    pub base: Vec<Term>,
    pub direction: Vec<Term>,
    /// For each axis, whether a move may lead outside the table.
    pub may_leave: Vec<bool>,
    is_short: bool,
}

impl Interval {
    /// Those of the yields whose families are all intervals, for a sweep of this table.
    pub fn all(families: &Families, space: &Space) -> Vec<Self> {
        let mut found = Vec::new();
        for cases in families.moves.chunk_by(|a, b| a.origin == b.origin) {
            let read = |cases: &[Family]| {
                (found.len() + cases.len() <= MOST_INTERVALS).then_some(())?;
                cases.iter().map(|family| Self::new(family, space)).collect::<Option<Vec<_>>>()
            };
            let lines = cases.iter().flat_map(|family| {
                lines_of_band(family, space).unwrap_or_else(|| vec![family.clone()])
            });
            let cases = read(&Vec::from_iter(lines)).or_else(|| read(cases));
            found.extend(
                cases.filter(|all| all.iter().any(|one| !one.is_short)).unwrap_or_default(),
            );
        }
        found
    }

    fn new(family: &Family, space: &Space) -> Option<Self> {
        let (inner, outer) = family.counters.split_last()?;
        (!family.is_split && inner.is_implied && inner.carried.is_empty()).then_some(())?;
        let turn = Atom::Turn(inner.number);
        let linear = |terms: &[Term]| -> Option<Vec<_>> {
            terms.iter().map(|term| term.linear_in(&turn)).collect()
        };
        let (direction, base): (Vec<Term>, _) = linear(&family.parts[0])?.into_iter().unzip();
        let guard = family.guard.iter().flat_map(|term| by_root(term, &turn));
        let (conditions, limits): (Vec<_>, Vec<_>) = linear(&Vec::from_iter(guard))?
            .into_iter()
            .partition(|(slope, _)| slope.as_constant() == Some(0));
        limits.iter().find(|(slope, _)| slope.as_constant().is_none_or(|slope| slope < 0))?;

        let (bounds, known) = (space.bounds(), known(family, space));
        let allows = |term: &Term| is_feasible(known.iter().chain([term]));
        let may_leave = |(to, &ends)| inside(to, ends).iter().any(|term| allows(&term.opposite()));
        let crosses_soon = direction.iter().zip(space.axes()).any(|(step, axis)| {
            let step = step.as_constant().map_or(0, i64::unsigned_abs);
            axis.size as u64 <= step.saturating_mul(SHORT_LINE as u64)
        });
        Some(Self {
            origin: family.origin,
            outer: outer.to_vec(),
            conditions: conditions.into_iter().map(|(_, rest)| rest).collect(),
            may_leave: family.parts[0].iter().zip(&bounds).map(may_leave).collect(),
            is_short: crosses_soon || !allows(&(&Term::from(turn.clone()) - &FEW_MOVES.into())),
            limits,
            base,
            direction,
        })
    }

    /// The direction, unless it depends on the position or is none.
    pub fn fixed_direction(&self) -> Option<Vec<i64>> {
        let steps: Vec<i64> =
            self.direction.iter().map(Term::as_constant).collect::<Option<_>>()?;
        let is_modest = steps.iter().all(|step| step.unsigned_abs() < 1 << 20);
        (is_modest && steps.iter().any(|&step| step != 0)).then_some(steps)
    }

    /// A number for the line, and a count modulo which the lines in use at one time differ.
    /// `None` if the direction is not fixed.
    pub fn line_number(&self, space: &Space) -> Option<(Term, usize)> {
        let (mut direction, order) = (self.fixed_direction()?, space.order());
        let depth = order.iter().position(|&(axis, _)| direction[axis] != 0)?;
        let lead = order[depth].0;
        if direction[lead] < 0 {
            direction.iter_mut().for_each(|step| *step = -*step);
        }
        // A line is known by its point at which the leading coordinate is least but not negative.
        let point_of = |at: &[Term]| {
            let turns = Term::apply(Op::FloorDiv, &at[lead], &direction[lead].into());
            Vec::from_iter(at.iter().zip(&direction).map(|(x, &d)| x - &(&turns * &d.into())))
        };
        let position = Vec::from_iter((0..order.len()).map(|axis| Atom::Coordinate(axis).into()));
        let (point, own_point) = (point_of(&self.base), point_of(&position));
        // The sweep leaves for good the lines that its outermost coordinates pick.
        let is_passed = |level: &usize| {
            let is_outer = |atom: &Atom| match atom {
                Atom::Coordinate(axis) => order[..=*level].iter().any(|outer| outer.0 == *axis),
                _ => matches!(atom, Atom::Apply(..)),
            };
            space.weights().is_none() && !point[order[*level].0].mentions(&|atom| !is_outer(atom))
        };
        let (mut number, mut count) = (Term::default(), 1usize);
        for &(axis, _) in order[(0..depth).take_while(is_passed).count()..].iter().rev() {
            let (size, step) = (space.axes()[axis].size, direction[axis].unsigned_abs() as usize);
            let follows = (&point[axis] - &own_point[axis]).as_constant().is_some();
            let crossings = if follows { 1 } else { space.axes()[lead].size };
            let values = match axis == lead {
                true => step,
                false => size.saturating_add(step.saturating_mul(crossings)),
            };
            number = &number + &(&point[axis] * &Term::from(count as i64));
            count = count.saturating_mul(values).min(1 << 40);
        }
        Some((number, count))
    }
}

fn inside(term: &Term, (low, high): (i64, i64)) -> [Term; 2] {
    [term - &low.into(), &Term::from(high) - term]
}

/// What holds wherever the family has a move from a cell of the table.
fn known(family: &Family, space: &Space) -> Guard {
    let axes = space.bounds().into_iter().enumerate();
    let in_table = axes.flat_map(|(axis, ends)| inside(&Atom::Coordinate(axis).into(), ends));
    family.guard.iter().cloned().chain(in_table).collect()
}

/// Two loops whose inner turn keeps to a narrow band, as under `abs(i - j) < 3`, walk a few lines
/// along the outer one. Gives a family for each.
fn lines_of_band(family: &Family, space: &Space) -> Option<Vec<Family>> {
    let [.., outer, inner] = &family.counters[..] else { return None };
    [outer, inner].iter().all(|each| each.is_implied && each.carried.is_empty()).then_some(())?;
    let (turn, known) = (Atom::Turn(inner.number), known(family, space));
    let edges = Vec::from_iter([Term::from(turn.clone())].into_iter().chain(family.guard.clone()));
    let band = |edge: &Term| {
        let (slope, rest) = edge.linear_in(&turn)?;
        slope.as_constant().filter(|slope| matches!(slope, 1 | -1))?;
        let is_beyond =
            |width: &i64| !is_feasible(known.iter().chain([&(edge - &(*width).into())]));
        let width = is_beyond(&WIDEST_BAND).then(|| (1..=WIDEST_BAND).find(is_beyond))??;
        Some((width, slope, rest))
    };
    let (width, slope, rest) = edges.iter().filter_map(band).min()?;
    let line = |distance: i64| {
        let value = &(&Term::from(distance) - &rest) * &slope;
        let on_line = |terms: &Vec<Term>| {
            let value = |atom: &Atom| (*atom == turn).then(|| value.clone());
            Vec::from_iter(terms.iter().map(|term| term.substitute(&value)))
        };
        let (guard, parts) = (on_line(&edges), family.parts.iter().map(on_line).collect());
        let counters = family.counters[..family.counters.len() - 1].to_vec();
        Family { guard, parts, counters, ..family.clone() }
    };
    Some((0..width).map(line).filter(|line| is_feasible(&line.guard)).collect())
}

/// Makes `k * k <= n` into limits on `k` by the root of `n`. Any other term stays as it is.
fn by_root(term: &Term, turn: &Atom) -> Vec<Term> {
    let is_square = |atoms: &[Atom]| atoms.len() == 2 && atoms.iter().all(|atom| atom == turn);
    let solved = || {
        let (_, a) = term.monomials().iter().find(|(atoms, a)| is_square(atoms) && *a < 0)?;
        let (k, a) = (Term::from(turn.clone()), Term::from(*a));
        let (b, c) = (term - &(&a * &(&k * &k))).linear_in(turn)?;
        let discriminant = &(&b * &b) - &(&(&a * &c) * &4.into());
        let root = Term::apply(Op::Isqrt, &discriminant, &0.into());
        let slope = &(&(&a * &k) * &2.into()) + &b;
        Some(vec![discriminant, &root + &slope, &root - &slope])
    };
    solved().unwrap_or_else(|| vec![term.clone()])
}
