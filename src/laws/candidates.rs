//! Whole laws that fit the sample: tests joined by and, or and xor, or terms chosen by a test.

use std::sync::Arc;

use super::atoms::Atoms;
use super::expr::{Expr, Op};
use super::sample::{Bits, Values};
use super::terms::Term;

/// Outer cells of the sample that a law may get wrong, as they could be exceptions.
const SLACK: u32 = 6;
/// How many first clauses are tried, with two and with one more to follow.
const BEAM: [usize; 3] = [0, 6, 16];

/// Laws that agree with the target on the cells that matter: lists of up to `depth + 1` clauses,
/// each of which settles some cells and leaves the rest to the next.
fn clauses(atoms: &Atoms, target: Bits, care: Bits, depth: usize) -> Vec<Arc<Expr>> {
    let (mut whole, mut partial) = (Vec::new(), Vec::new());
    for (pattern, test) in &atoms.tests {
        for flip in [false, true] {
            let side = pattern.flipped_if(flip) & care;
            if side == target & care {
                whole.push((test, flip));
            } else if depth > 0
                && !side.is_empty()
                && ((side & target).is_empty() || (side & !target).is_empty())
            {
                partial.push((test, flip, side));
            }
        }
    }
    whole.sort_by_key(|(test, _)| test.cost);
    let mut laws: Vec<_> =
        whole.iter().take(3).map(|(test, flip)| test.negated_if(*flip)).collect();
    // A clause is worth its cost if it settles much of its class.
    partial.sort_by_cached_key(|(test, _, side)| {
        let class = target.flipped_if((*side & target).is_empty()) & care;
        16 * test.cost + 192 * (class ^ *side).count() / class.count()
    });
    for (test, flip, side) in partial.into_iter().take(BEAM[depth]) {
        let is_true = !(side & target).is_empty();
        let (op, first) =
            (if is_true { Op::Or } else { Op::And }, test.negated_if(flip == is_true));
        let rest = clauses(atoms, target, care ^ side, depth - 1);
        laws.extend(rest.iter().map(|rest| Expr::new(op, &[&first, rest], &[])));
    }
    laws.sort_by_key(|law| law.cost);
    laws.truncate(6);
    laws
}

/// The few best by cost, where each miss counts as a listed exception would.
fn nearly_right(near: impl Iterator<Item = (Bits, Arc<Expr>)>) -> Vec<Arc<Expr>> {
    let mut near: Vec<_> = near.collect();
    near.sort_by_key(|(wrong, law)| law.cost + 4 * wrong.count());
    near.into_iter().take(4).map(|(_, law)| law).collect()
}

fn is_near(wrong: Bits) -> bool {
    (wrong & Bits::OUTER).count() <= SLACK
}

/// A test that is mostly right, with a clause for each kind of cell that it gets wrong.
fn repaired(atoms: &Atoms, bits: Bits, test: Arc<Expr>) -> Option<Arc<Expr>> {
    let mut law = test;
    for (op, class) in [(Op::Or, atoms.target), (Op::And, !atoms.target)] {
        let wrong = (bits ^ atoms.target) & class;
        if !wrong.is_empty() {
            let clause = clauses(atoms, class, !class ^ wrong, 0).into_iter().next()?;
            law = Expr::new(op, &[&clause.negated_if(op == Op::And), &law], &[]);
        }
    }
    Some(law)
}

pub fn truths(atoms: &Atoms) -> Vec<Arc<Expr>> {
    let target = atoms.target;
    let mut laws = [Bits::ALL, Bits::OUTER].map(|care| clauses(atoms, target, care, 2)).concat();
    let signed = atoms.tests.iter().flat_map(|(bits, test)| {
        [false, true].map(|flip| (bits.flipped_if(flip) ^ target, test, flip))
    });
    let mut close: Vec<_> = signed.clone().filter(|(wrong, ..)| wrong.count() <= 80).collect();
    close.sort_by_key(|(wrong, test, _)| 2 * test.cost + wrong.count());
    let mend = |&(wrong, test, flip): &(Bits, &Arc<Expr>, bool)| {
        repaired(atoms, wrong ^ target, test.negated_if(flip))
    };
    laws.extend(close.iter().take(24).filter_map(mend));
    laws.extend(nearly_right(
        signed
            .filter(|near| is_near(near.0))
            .map(|(wrong, test, flip)| (wrong, test.negated_if(flip))),
    ));
    let pairs = atoms.tests.iter().filter_map(|(bits, test)| {
        Some(Expr::new(Op::Differ, &[test, &atoms.find(*bits ^ target)?], &[]))
    });
    laws.extend(nearly_right(pairs.map(|law| (!Bits::ALL, law))));
    laws
}

/// Terms that match a table of numbers in part, each with the cells that it gets right.
#[derive(Default)]
pub struct Matches(Vec<(Bits, Arc<Expr>)>);

impl Matches {
    /// Tries the term, and the term plus or minus a constant.
    pub fn offer(&mut self, Term { expr, values }: &Term, target: &Values) {
        let last = values.len() / 2;
        for offset in
            [Some(0), target[last].checked_sub(values[last]).filter(|&offset| offset != 0)]
                .into_iter()
                .flatten()
        {
            let right = Bits::of(|i| values[i].checked_add(offset) == Some(target[i]));
            if right.count() >= 32 {
                let op = if offset < 0 { Op::Sub } else { Op::Add };
                self.0.push((
                    right,
                    if offset == 0 {
                        expr.clone()
                    } else {
                        Expr::with_constant(op, expr, offset.saturating_abs())
                    },
                ));
            }
        }
    }

    /// Single terms, and pairs of terms with a test to choose between them.
    pub fn laws(&mut self, atoms: &Atoms) -> Vec<Arc<Expr>> {
        let mut laws = nearly_right(
            self.0
                .iter()
                .filter(|(right, _)| is_near(!*right))
                .map(|(right, term)| (!*right, term.clone())),
        );
        self.0.sort_by_cached_key(|(right, term)| 12 * term.cost + (!*right).count());
        self.0.truncate(2000);
        let pairs = self.0.iter().take(60).flat_map(|a| self.0.iter().map(move |b| (a, b)));
        let mut covers: Vec<_> = pairs
            .filter(|(a, b)| {
                (!a.0 & !b.0 & Bits::OUTER).is_empty() && a.0 != Bits::ALL && b.0 != Bits::ALL
            })
            .collect();
        covers.sort_by_key(|(a, b)| a.1.cost + b.1.cost + (!a.0 & !b.0).count());
        for (a, b) in covers.into_iter().take(12) {
            let tests = clauses(atoms, a.0, a.0 ^ b.0, 0);
            laws.extend(tests.iter().map(|test| Expr::new(Op::If, &[test, &a.1, &b.1], &[])));
        }
        laws
    }
}
