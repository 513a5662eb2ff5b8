//! Integer expressions in a canonical form: polynomials in atoms. They are exact at any size.

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use num_integer::Integer;
use smallvec::{SmallVec, smallvec};

use super::Op;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Coordinate(usize),
    /// A function of the position that only native code can work out, into this variable.
    Computed(usize),
    /// How many turns this loop has made: 0, 1, 2, …
    Turn(usize),
    /// What a variable that does not step evenly holds as a turn begins: the loop, the variable.
    Carried(usize, usize),
    /// An operation that is no polynomial. Where Python would refuse it, it gives 0.
    Apply(Op, Arc<[Term; 2]>),
    /// A value that the analysis has lost track of. No family has one.
    Unknown(usize),
}

/// A product of atoms, in order.
pub type Monomial = SmallVec<[Atom; 2]>;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    /// In order, with coefficients that are not zero.
    monomials: Vec<(Monomial, i64)>,
    pub constant: i64,
}

impl From<i64> for Term {
    fn from(constant: i64) -> Self {
        Self { monomials: Vec::new(), constant }
    }
}

impl From<Atom> for Term {
    fn from(atom: Atom) -> Self {
        Self { monomials: vec![(smallvec![atom], 1)], constant: 0 }
    }
}

impl Term {
    pub fn monomials(&self) -> &[(Monomial, i64)] {
        &self.monomials
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.monomials.is_empty().then_some(self.constant)
    }

    /// Whether any atom passes the test, those inside operations included.
    pub fn mentions(&self, test: &impl Fn(&Atom) -> bool) -> bool {
        self.atoms().any(|atom| match atom {
            Atom::Apply(_, inner) => test(atom) || inner.iter().any(|term| term.mentions(test)),
            _ => test(atom),
        })
    }

    /// Whether it changes from turn to turn of some loop.
    pub fn varies(&self) -> bool {
        self.mentions(&|atom| matches!(atom, Atom::Turn(_) | Atom::Carried(..)))
    }

    /// The factors of its monomials.
    pub fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.monomials.iter().flat_map(|(monomial, _)| monomial)
    }

    pub fn size(&self) -> usize {
        let size = |atom: &Atom| match atom {
            Atom::Apply(_, inner) => 1 + inner[0].size() + inner[1].size(),
            _ => 1,
        };
        self.atoms().map(size).sum()
    }

    /// `(slope, rest)` such that it is `slope * atom + rest`, if neither then mentions the atom.
    pub fn linear_in(&self, atom: &Atom) -> Option<(Term, Term)> {
        let (mut slope, mut rest) = (Vec::new(), Term::from(self.constant));
        for (monomial, factor) in &self.monomials {
            let mut others = monomial.clone();
            match monomial.iter().position(|other| other == atom) {
                Some(place) => {
                    others.remove(place);
                    slope.push((others, *factor));
                }
                None => rest.monomials.push((others, *factor)),
            }
        }
        let (slope, is_it) = (Self::collect(slope, 0)?, |other: &Atom| other == atom);
        (!slope.mentions(&is_it) && !rest.mentions(&is_it)).then_some((slope, rest))
    }

    /// Replaces the atoms for which `value` gives a term, and simplifies.
    pub fn substitute(&self, value: &impl Fn(&Atom) -> Option<Term>) -> Term {
        let factor = |atom: &Atom| match (value(atom), atom) {
            (Some(term), _) => term,
            (None, Atom::Apply(op, inner)) => {
                Self::apply(*op, &inner[0].substitute(value), &inner[1].substitute(value))
            }
            (None, _) => atom.clone().into(),
        };
        self.monomials.iter().fold(self.constant.into(), |sum, (monomial, times)| {
            &sum + &monomial.iter().fold(Term::from(*times), |all, atom| &all * &factor(atom))
        })
    }

    /// Its value, given those of the atoms that are no operations. `None` if a word overflows.
    pub fn evaluate(&self, value: &impl Fn(&Atom) -> i64, tables: &[Vec<i64>]) -> Option<i64> {
        let factor = |atom: &Atom| {
            let Atom::Apply(op, inner) = atom else { return Some(value(atom)) };
            let (a, b) = (inner[0].evaluate(value, tables)?, inner[1].evaluate(value, tables)?);
            if op.is_undefined(a, b, tables) { Some(0) } else { op.apply(a, b, tables) }
        };
        self.monomials.iter().try_fold(self.constant, |sum, (monomial, times)| {
            let product = |all: i64, atom| all.checked_mul(factor(atom)?);
            sum.checked_add(monomial.iter().try_fold(*times, product)?)
        })
    }

    /// The least multiple that is at least zero at just the same points.
    pub fn reduced(mut self) -> Term {
        let factors = self.monomials.iter().map(|(_, factor)| factor.unsigned_abs());
        if let Ok(divisor @ 2..) = i64::try_from(factors.fold(0, num_integer::gcd)) {
            self.monomials.iter_mut().for_each(|(_, factor)| *factor /= divisor);
            self.constant = Integer::div_floor(&self.constant, &divisor);
        }
        self
    }

    /// A term that is at least zero just where this one is negative.
    pub fn opposite(&self) -> Term {
        &Term::from(-1) - self
    }

    /// Any operation but a comparison, `Min` or `Max` gets its canonical form.
    pub fn apply(op: Op, a: &Term, b: &Term) -> Term {
        let constants = a.as_constant().zip(b.as_constant()).filter(|_| !matches!(op, Op::Load(_)));
        if let Some(value) = constants.and_then(|(a, b)| op.apply(a, b, &[])) {
            return value.into();
        }
        match (op, b.as_constant()) {
            (Op::Copy, _) => a.clone(),
            (Op::Add, _) => a + b,
            (Op::Sub, _) => a - b,
            (Op::Mul, _) => a * b,
            (Op::Shl, Some(bits @ 0..63)) => a * &Term::from(1 << bits),
            (Op::Shr, Some(bits @ 0..63)) => Self::apply(Op::FloorDiv, a, &Term::from(1 << bits)),
            (Op::And, Some(mask @ 0..0xffff_ffff)) if mask & (mask + 1) == 0 => {
                Self::apply(Op::Mod, a, &Term::from(mask + 1))
            }
            (Op::FloorDiv | Op::Mod, Some(divisor @ 1..)) => a.divided(op, divisor),
            _ => Self::operation(op, a, b),
        }
    }

    /// Takes the multiples of the divisor out first.
    fn divided(&self, op: Op, divisor: i64) -> Term {
        let (quotient, constant) = self.constant.div_mod_floor(&divisor);
        let (whole, monomials): (Vec<_>, _) =
            self.monomials.iter().cloned().partition(|(_, factor)| factor % divisor == 0);
        let rest = Term { monomials, constant };
        let rest = match rest.as_constant() {
            Some(constant) => Term::from(if op == Op::Mod { constant } else { 0 }),
            None => Self::operation(op, &rest, &divisor.into()),
        };
        if op == Op::Mod {
            return rest;
        }
        let monomials =
            whole.into_iter().map(|(atoms, factor)| (atoms, factor / divisor)).collect();
        &Term { monomials, constant: quotient } + &rest
    }

    fn operation(op: Op, a: &Term, b: &Term) -> Term {
        Atom::Apply(op, Arc::new([a.clone(), b.clone()])).into()
    }

    /// The sum of monomials in any order. `None` if a coefficient overflows.
    fn collect(mut parts: Vec<(Monomial, i64)>, constant: i64) -> Option<Term> {
        parts.sort();
        let mut sum = Term::from(constant);
        for (monomial, factor) in parts {
            match sum.monomials.last_mut() {
                _ if monomial.is_empty() => sum.constant = sum.constant.checked_add(factor)?,
                Some((last, total)) if *last == monomial => *total = total.checked_add(factor)?,
                _ => sum.monomials.push((monomial, factor)),
            }
        }
        sum.monomials.retain(|&(_, factor)| factor != 0);
        Some(sum)
    }

    fn with_constant(&self) -> impl Iterator<Item = (&[Atom], i64)> {
        let monomials = self.monomials.iter().map(|(atoms, factor)| (&atoms[..], *factor));
        monomials.chain([(&[][..], self.constant)])
    }
}

// Where a coefficient would overflow, the operation is left as an atom.

impl Add for &Term {
    type Output = Term;

    fn add(self, other: &Term) -> Term {
        let sum =
            |constant| Term::collect([&self.monomials[..], &other.monomials].concat(), constant);
        let constant = self.constant.checked_add(other.constant);
        constant.and_then(sum).unwrap_or_else(|| Term::operation(Op::Add, self, other))
    }
}

impl Mul for &Term {
    type Output = Term;

    fn mul(self, other: &Term) -> Term {
        let pairs = self.with_constant().flat_map(|a| other.with_constant().map(move |b| (a, b)));
        let products = pairs.map(|((a, times_a), (b, times_b))| {
            let mut atoms: Monomial = a.iter().chain(b).cloned().collect();
            atoms.sort();
            Some((atoms, times_a.checked_mul(times_b)?))
        });
        let product = products.collect::<Option<_>>().and_then(|parts| Term::collect(parts, 0));
        product.unwrap_or_else(|| Term::operation(Op::Mul, self, other))
    }
}

impl Neg for &Term {
    type Output = Term;

    fn neg(self) -> Term {
        self * &Term::from(-1)
    }
}

impl Sub for &Term {
    type Output = Term;

    fn sub(self, other: &Term) -> Term {
        self + &-other
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Coordinate(axis) => write!(f, "x{axis}"),
            Self::Computed(_) => write!(f, "computed"),
            Self::Turn(number) => write!(f, "k{number}"),
            Self::Carried(..) => write!(f, "carried"),
            Self::Apply(op, inner) => write!(f, "{op:?}({}, {})", inner[0], inner[1]),
            Self::Unknown(_) => write!(f, "?"),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown = self.with_constant().filter(|&(_, times)| times != 0).map(|(atoms, times)| {
            let number =
                (times.unsigned_abs() != 1 || atoms.is_empty()).then(|| times.unsigned_abs());
            let factors =
                number.iter().map(u64::to_string).chain(atoms.iter().map(Atom::to_string));
            format!("{} {}", if times < 0 { '-' } else { '+' }, Vec::from_iter(factors).join("*"))
        });
        let text = Vec::from_iter(shown).join(" ");
        f.write_str(if text.is_empty() { "0" } else { text.trim_start_matches("+ ") })
    }
}
