//! Showing that inequalities have no integer solution, by Fourier–Motzkin elimination.
//!
//! Each monomial counts as a variable of its own, tied to the others by a few facts. So "feasible"
//! means only that no contradiction was found.

use num_integer::Integer;
use smallvec::{SmallVec, smallvec};

use super::{Atom, Op, Term};

const MOST_ROWS: usize = 256;
/// Each slope whose sign is split on doubles the work.
const MOST_SLOPES: usize = 2;

/// A constant, then a coefficient for each variable. It says that the sum is at least zero.
type Row = SmallVec<[i64; 12]>;

/// False only if the terms cannot all be at least zero at once.
pub fn is_feasible<'a>(terms: impl IntoIterator<Item = &'a Term>) -> bool {
    let terms = Vec::from_iter(terms);
    let (mut seen, mut facts) = (Vec::new(), Vec::new());
    terms.iter().for_each(|term| add_facts(term, &mut seen, &mut facts));
    let slopes = slopes(&terms);
    (0..1 << slopes.len()).any(|signs: usize| {
        let signed = slopes.iter().enumerate().flat_map(|(i, (turn, slope))| {
            let sign = if signs >> i & 1 == 0 { slope.clone() } else { slope.opposite() };
            [&sign * turn, sign]
        });
        let signed = Vec::from_iter(signed);
        eliminate(terms.iter().copied().chain(&facts).chain(&signed)).unwrap_or(true)
    })
}

/// A coordinate on the axis, above `low` and up to `high`, from which on the guard never holds.
pub fn threshold(guard: &[Term], axis: usize, low: i64, high: i64) -> Option<i64> {
    let holds_from = |least: i64| {
        is_feasible(guard.iter().chain([&(&Term::from(Atom::Coordinate(axis)) - &least.into())]))
    };
    let mut tried = (0..62).map(|bit| low.saturating_add(1 << bit).min(high));
    (!holds_from(high)).then(|| tried.find(|&least| !holds_from(least)))?
}

/// What is known of each quotient, remainder and root in the term.
fn add_facts<'a>(term: &'a Term, seen: &mut Vec<&'a Atom>, facts: &mut Vec<Term>) {
    for atom in term.atoms() {
        let Atom::Apply(op, inner) = atom else { continue };
        if seen.contains(&atom) {
            continue;
        }
        seen.push(atom);
        let (value, [a, b]) = (Term::from(atom.clone()), &**inner);
        let remainder = match (op, b.as_constant()) {
            (Op::FloorDiv, Some(1..)) => a - &(&value * b),
            (Op::Mod, Some(1..)) => value,
            (Op::Isqrt | Op::BitLength | Op::BitCount, _) => {
                facts.push(value);
                continue;
            }
            _ => continue,
        };
        facts.extend([(&remainder - b).opposite(), remainder]);
        add_facts(a, seen, facts);
    }
}

/// The slopes by turns that are not constant, each less one, since strides are positive.
fn slopes(terms: &[&Term]) -> Vec<(Term, Term)> {
    let mut found = Vec::new();
    for term in terms {
        let products = term.monomials().iter().filter(|(atoms, _)| atoms.len() > 1);
        for turn in products.flat_map(|(atoms, _)| atoms).filter(|a| matches!(a, Atom::Turn(_))) {
            let Some((slope, _)) = term.linear_in(turn) else { continue };
            let slope = if slope.monomials()[0].1 < 0 { -&slope } else { slope };
            let pair = (Term::from(turn.clone()), &slope - &1.into());
            if !found.contains(&pair) && found.len() < MOST_SLOPES {
                found.push(pair);
            }
        }
    }
    found
}

/// `None` if it gives up.
fn eliminate<'a>(terms: impl Iterator<Item = &'a Term> + Clone) -> Option<bool> {
    let mut variables: SmallVec<[&[Atom]; 12]> = SmallVec::new();
    for (atoms, _) in terms.clone().flat_map(Term::monomials) {
        if !variables.contains(&&atoms[..]) {
            variables.push(atoms);
        }
    }
    let (width, mut rows) = (1 + variables.len(), Vec::with_capacity(32));
    for term in terms {
        let mut row: Row = smallvec![0; width];
        row[0] = term.constant;
        for (atoms, factor) in term.monomials() {
            row[1 + variables.iter().position(|known| *known == &atoms[..])?] = *factor;
        }
        if !insert(&mut rows, row) {
            return Some(false);
        }
    }
    for (i, atoms) in variables.iter().enumerate() {
        if atoms.iter().all(|atom| matches!(atom, Atom::Turn(_))) {
            insert(&mut rows, (0..width).map(|column| i64::from(column == 1 + i)).collect());
        }
    }
    loop {
        let pairs = |column: usize| {
            let count = |sign| rows.iter().filter(|row| row[column].signum() == sign).count();
            let (above, below) = (count(1), count(-1));
            (above + below > 0).then_some((above * below, column))
        };
        let Some((_, column)) = (1..width).filter_map(pairs).min() else { return Some(true) };
        let with: Vec<Row> = rows.extract_if(.., |row| row[column] != 0).collect();
        for above in with.iter().filter(|row| row[column] > 0) {
            for below in with.iter().filter(|row| row[column] < 0) {
                let combined = |(a, b): (&i64, &i64)| {
                    b.checked_mul(above[column])?.checked_sub(a.checked_mul(below[column])?)
                };
                // Leaving out a row that overflows can only lose a contradiction.
                let row = above.iter().zip(below).map(combined).collect::<Option<Row>>();
                if row.is_some_and(|row| !insert(&mut rows, row)) {
                    return Some(false);
                }
            }
            (rows.len() <= MOST_ROWS).then_some(())?;
        }
    }
}

/// Tightens the row for integers, and keeps the stronger of parallel rows. False if it is absurd.
fn insert(rows: &mut Vec<Row>, mut row: Row) -> bool {
    match i64::try_from(row[1..].iter().map(|c| c.unsigned_abs()).fold(0, num_integer::gcd)) {
        Ok(0) => return row[0] >= 0,
        Ok(divisor @ 2..) => row.iter_mut().for_each(|c| *c = Integer::div_floor(c, &divisor)),
        _ => {}
    }
    match rows.iter_mut().find(|known| known[1..] == row[1..]) {
        Some(known) => known[0] = known[0].min(row[0]),
        None => rows.push(row),
    }
    true
}
