//! Primality and factors, with the limits that keep them quick.

use num_bigint::{BigInt, BigUint};
use num_prime::nt_funcs::{self, factorize64, is_prime64};
use num_prime::{ExactRoots, PrimalityTestConfig, factor::pollard_rho};
use num_traits::{ToPrimitive, Zero};

use crate::budget::Meter;
use crate::fork::Lazy;
use crate::number::Number;
use crate::stop::{Result, Stop};

/// About 3,000 digits. A test at this size takes seconds.
const MAX_TESTED_BITS: u64 = 10_000;
/// Steps of Pollard's rho for a 64-bit number; fewer as multiplication gets slower.
const RHO_STEPS: u64 = 4_000_000;

fn small_primes() -> &'static [u64] {
    static PRIMES: Lazy<Vec<u64>> = Lazy::new();
    PRIMES.get_or_init(|| nt_funcs::primes(1_000_000))
}

fn least_factor_among(primes: &[u64], n: &BigUint, meter: &mut Meter) -> Result<Option<u64>> {
    for &prime in primes {
        meter.tick(1 + n.bits() as usize / 256)?;
        if (n % prime).is_zero() {
            return Ok(Some(prime));
        }
    }
    Ok(None)
}

fn passes_baillie_psw(n: &BigUint) -> bool {
    nt_funcs::is_prime(n, Some(PrimalityTestConfig::bpsw())).probably()
}

/// Exact below 2⁶⁴, and by the Baillie–PSW test above.
pub fn is_prime<N: Number>(n: N, meter: &mut Meter) -> Result<bool> {
    if let Some(word) = n.to_u64() {
        return Ok(is_prime64(word));
    }
    let n = Into::<BigInt>::into(n).into_parts().1;
    let untestable = n.bits() > MAX_TESTED_BITS;
    let trials = if untestable { small_primes() } else { &small_primes()[..100] };
    if least_factor_among(trials, &n, meter)?.is_some() {
        return Ok(false);
    }
    if untestable {
        return Err(Stop::Refused(format!(
            "the answer needs a primality test on a number of {} bits with no small factor; the \
             limit is {MAX_TESTED_BITS} bits (3,010 digits), so test it with a dedicated program",
            n.bits()
        )));
    }
    meter.wait_for(move || passes_baillie_psw(&n))
}

/// The distinct prime factors, in increasing order.
pub fn prime_factors(n: u64) -> Vec<u64> {
    factorize64(n).into_keys().collect()
}

/// A prime factor of a composite number: the least one, if it is below 10⁶ or `n` is below 2⁶⁴.
pub fn prime_factor(n: BigInt, meter: &mut Meter) -> Result<BigInt> {
    if let Some(word) = n.to_u64() {
        return Ok(prime_factors(word)[0].into());
    }
    let n = n.into_parts().1;
    if let Some(prime) = least_factor_among(small_primes(), &n, meter)? {
        return Ok(prime.into());
    }
    let found = meter.wait_for(move || hard_prime_factor(n))?;
    found.map(Into::into).ok_or_else(|| {
        Stop::Refused(
            "the winning move breaks off a prime factor of the side, and a short try at factoring \
             it found none; with a prime factor p from elsewhere, move to (n, p, 0, 0)"
                .into(),
        )
    })
}

fn hard_prime_factor(mut n: BigUint) -> Option<BigUint> {
    while !passes_baillie_psw(&n) {
        if let Some(word) = n.to_u64() {
            return Some(prime_factors(word)[0].into());
        }
        // Every prime factor exceeds 2¹⁹, which bounds the power that `n` can be.
        let root = (2..=n.bits() as u32 / 19).find_map(|power| n.nth_root_exact(power));
        let words = n.bits().div_ceil(64);
        let steps = (RHO_STEPS / (words + words * words / 16)) as usize;
        let rho = |offset: u32| pollard_rho(&n, 2u32.into(), offset.into(), steps).0;
        let factor = root.or_else(|| (1..=2).find_map(rho))?;
        n = (&n / &factor).min(factor);
    }
    Some(n)
}
