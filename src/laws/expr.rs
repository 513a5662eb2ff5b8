//! The grammar of formulas. Truths are 0 and 1.

use std::sync::Arc;

use num_integer::Integer;
use num_prime::nt_funcs::{factorize64, is_prime64};

/// `python/winlose/_laws/guess/forms.py` writes each of them out, under its name in lower case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Op {
    Coordinate,
    Constant,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Distance,
    Min,
    Max,
    Xor,
    BitAnd,
    BitOr,
    Gcd,
    Abs,
    Isqrt,
    LowBit,
    OddPart,
    BitLength,
    BitCount,
    /// Counted with their repeats, and without.
    PrimeFactors,
    DistinctFactors,
    /// The least term of the number as a sum of Fibonacci numbers.
    Zeckendorf,
    /// In the base given.
    LeadingDigit,
    /// `⌊x (p + √d) / q⌋`.
    Slope,
    /// The given list's entry at `x` modulo its length.
    Lookup,
    Equal,
    AtMost,
    /// `x` modulo the first number given is one of the others.
    Residue,
    Prime,
    Square,
    Fibonacci,
    /// Of the base given.
    Power,
    Not,
    And,
    Or,
    Differ,
    If,
}

#[derive(Debug)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Arc<Expr>>,
    pub numbers: Vec<i64>,
    /// The length of its description, in bits.
    pub cost: u32,
}

/// Bits to write down a number of no expected size.
pub fn number_cost(number: i64) -> u32 {
    3 * (64 - number.unsigned_abs().leading_zeros()) / 2 + u32::from(number < 0)
}

fn fibonacci_floor(n: i64) -> i64 {
    let (mut small, mut large) = (1i64, 2i64);
    while large <= n && large != i64::MAX {
        (small, large) = (large, small.saturating_add(large));
    }
    small
}

impl Op {
    /// By its name in lower case, if a seed may have it.
    pub fn of_seeds(name: &str) -> Option<Self> {
        use Op::*;
        let arithmetic = [Coordinate, Constant, Add, Sub, Mul, Div, Mod, Min, Max, Xor];
        let functions = [Isqrt, LowBit, BitLength, PrimeFactors, DistinctFactors];
        arithmetic.into_iter().chain(functions).find(|op| format!("{op:?}").to_lowercase() == name)
    }

    fn cost(self, numbers: &[i64]) -> u32 {
        use Op::*;
        let listed = || numbers.iter().map(|&number| number_cost(number)).sum::<u32>();
        match self {
            Not => 0,
            Equal | AtMost => 2,
            // A column may stand for a formula, and then its length follows its number.
            Coordinate => 2 + numbers.get(1).map_or(0, |&length| length as u32),
            Constant => 1 + listed(),
            Add | Sub | Min | Max | Mod | Abs | And | Or => 3,
            Distance | Mul | Div | Xor | Prime | Square | Differ | If => 4,
            BitAnd | BitOr | Isqrt | LowBit | OddPart | BitLength | BitCount | Fibonacci => 5,
            Gcd | PrimeFactors => 6,
            Zeckendorf | DistinctFactors => 7,
            // A table holds few powers of a large base, so they fit by chance.
            Power => 2 * listed() - 1,
            // A number with a name is shorter than its digits.
            Slope if matches!(numbers, [1, 5, 2] | [0, 2, 1]) => 8,
            LeadingDigit | Slope => 5 + listed(),
            Lookup => 4 + listed() + numbers.len() as u32,
            Residue => {
                let each = numbers[0].ilog2() + 1;
                2 + number_cost(numbers[0])
                    + (each * (numbers.len() as u32 - 1)).min(numbers[0] as u32)
            }
        }
    }

    /// The result for one or two arguments, or `None` where there is none that fits a word.
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64, numbers: &[i64]) -> Option<i64> {
        use Op::*;
        let low_bit = || a & a.wrapping_neg();
        Some(match self {
            Add => a.checked_add(b)?,
            Sub => a.checked_sub(b)?,
            Mul => a.checked_mul(b)?,
            Div | Mod if b <= 0 => return None,
            Div => a.div_euclid(b),
            Mod => a.rem_euclid(b),
            Distance => a.checked_sub(b)?.checked_abs()?,
            Min => a.min(b),
            Max => a.max(b),
            Xor => a ^ b,
            BitAnd => a & b,
            BitOr => a | b,
            Gcd => a.checked_abs()?.gcd(&b.checked_abs()?),
            Abs => a.checked_abs()?,
            Isqrt => a.checked_isqrt()?,
            LowBit => low_bit().checked_abs()?,
            OddPart => a >> (a.trailing_zeros() % 64),
            BitLength => (64 - a.unsigned_abs().leading_zeros()).into(),
            BitCount => a.unsigned_abs().count_ones().into(),
            PrimeFactors | DistinctFactors if a >> 32 != 0 => return None,
            PrimeFactors => factorize64(a.max(1) as u64).values().sum::<usize>() as i64,
            DistinctFactors => factorize64(a.max(1) as u64).len() as i64,
            Zeckendorf | LeadingDigit | Slope if a < 0 => return None,
            Zeckendorf => {
                let mut rest = a;
                while rest > fibonacci_floor(rest) {
                    rest -= fibonacci_floor(rest);
                }
                rest
            }
            LeadingDigit => a / numbers[0].pow(a.max(1).ilog(numbers[0])),
            Slope => {
                let (x, [p, d, q]) = (i128::from(a), [0, 1, 2].map(|i| i128::from(numbers[i])));
                (p * x + (x * x).checked_mul(d)?.isqrt()).div_euclid(q).try_into().ok()?
            }
            Lookup => numbers[a.rem_euclid(numbers.len() as i64) as usize],
            Equal => (a == b).into(),
            AtMost => (a <= b).into(),
            Residue => numbers[1..].binary_search(&a.rem_euclid(numbers[0])).is_ok().into(),
            Prime => (a > 1 && is_prime64(a as u64)).into(),
            Square => a.checked_isqrt().is_some_and(|root| root * root == a).into(),
            Fibonacci => (a == 0 || fibonacci_floor(a) == a).into(),
            Power => (a > 0 && numbers[0].pow(a.ilog(numbers[0])) == a).into(),
            Not => 1 - a,
            And => a & b,
            Or => a | b,
            Differ => a ^ b,
            Coordinate | Constant | If => unreachable!("these take no such arguments"),
        })
    }
}

impl Expr {
    pub fn new(op: Op, args: &[&Arc<Self>], numbers: &[i64]) -> Arc<Self> {
        let cost = op.cost(numbers) + args.iter().map(|arg| arg.cost).sum::<u32>();
        Arc::new(Self {
            op,
            args: args.iter().map(|&arg| arg.clone()).collect(),
            numbers: numbers.into(),
            cost,
        })
    }

    pub fn constant(value: i64) -> Arc<Self> {
        Self::new(Op::Constant, &[], &[value])
    }

    pub fn coordinate(axis: usize) -> Arc<Self> {
        Self::new(Op::Coordinate, &[], &[axis as i64])
    }

    pub fn with_constant(op: Op, left: &Arc<Self>, constant: i64) -> Arc<Self> {
        Self::new(op, &[left, &Self::constant(constant)], &[])
    }

    pub fn negated_if(self: &Arc<Self>, negate: bool) -> Arc<Self> {
        if negate { Self::new(Op::Not, &[self], &[]) } else { self.clone() }
    }

    pub fn at(&self, position: &[i64]) -> Option<i64> {
        let arg = |i: usize| self.args.get(i).map_or(Some(0), |arg| arg.at(position));
        match self.op {
            Op::Coordinate => Some(position[self.numbers[0] as usize]),
            Op::Constant => Some(self.numbers[0]),
            Op::If => arg(if arg(0)? == 1 { 1 } else { 2 }),
            op => op.apply(arg(0)?, arg(1)?, &self.numbers),
        }
    }
}
