//! Ways of writing a number in digits.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;

/// Each place is worth `a` times the one below it and `b` times the one below that. With `b` zero
/// that is base `a`; Zeckendorf's is `(1, 1)`. Numbers are written greedily.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Numeration {
    pub a: u8,
    pub b: u8,
}

impl Numeration {
    /// `None` unless addition can be done by an automaton.
    pub fn new(a: u8, b: u8) -> Option<Self> {
        (b <= a && a < 64 && a + b >= 2).then_some(Self { a, b })
    }

    /// The number of digits.
    pub fn radix(self) -> usize {
        usize::from(self.a) + usize::from(self.b > 0)
    }

    /// The worth of the second place. With `b` one it is that of Ostrowski's numerations.
    pub fn second(self) -> u8 {
        if self.b > 1 || self.a == 1 { self.a + 1 } else { self.a }
    }

    /// Whether this digit is the largest of all, so that the next must be below `b`.
    pub fn is_full(self, digit: u8) -> bool {
        digit == self.a
    }

    /// The worth of each place from the lowest, up to the first that exceeds `most`.
    pub fn places<N: Integer + Clone + From<u8>>(self, most: &N) -> Vec<N> {
        let mut places = vec![N::one(), N::from(self.second())];
        while let [.., lower, last] = &places[..]
            && last <= most
        {
            places.push(last.clone() * self.a.into() + lower.clone() * self.b.into());
        }
        places
    }

    /// A prefix of digits is worth `p` of its last place and `q` of the place above.
    pub fn append(self, (p, q): (i64, i64), digit: i64) -> (i64, i64) {
        let (a, b) = (i64::from(self.a), i64::from(self.b));
        if b == 0 { (a * p + digit, 0) } else { (b * q + digit, p + a * q) }
    }

    /// The letters that spell these numbers side by side.
    pub fn word(self, numbers: &[BigUint]) -> Vec<usize> {
        match numbers.iter().map(|n| n.to_u64().filter(|n| n >> 57 == 0)).collect() {
            Some(small) => self.spell::<u64>(small),
            None => self.spell(numbers.to_vec()),
        }
    }

    fn spell<N: Integer + Clone + From<u8> + ToPrimitive>(self, mut rests: Vec<N>) -> Vec<usize> {
        let places = self.places(&rests.iter().max().cloned().unwrap_or_else(N::zero));
        let mut letter = |place: &N| {
            rests.iter_mut().rev().fold(0, |letter, rest| {
                let (digit, left) = rest.div_rem(place);
                *rest = left;
                letter * self.radix() + digit.to_usize().expect("a digit is small")
            })
        };
        places.iter().rev().skip(1).map(&mut letter).collect()
    }

    pub fn value(self, digits: &[u8]) -> BigUint {
        let (mut p, mut q) = (BigUint::ZERO, BigUint::ZERO);
        for &digit in digits {
            (p, q) = (&q * self.b + digit, p + q * self.a);
        }
        p + q * self.second()
    }

    /// The digits of a letter, one for each of so many tracks.
    pub fn digits(self, letter: usize, tracks: usize) -> impl Iterator<Item = u8> {
        let radix = self.radix();
        (0..tracks as u32).map(move |track| (letter / radix.pow(track) % radix) as u8)
    }
}
