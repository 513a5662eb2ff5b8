//! The test behind `winlose.is_prime`.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use pyo3::prelude::*;

use super::job::Job;
use crate::games::primes;

/// Only a number beyond a word needs a job.
#[pyfunction]
pub fn is_prime(py: Python, number: BigInt, job: Option<Job>) -> PyResult<bool> {
    match job {
        Some(job) if number.is_positive() => {
            job.detached(py, |meter| primes::is_prime(number, meter))
        }
        _ => Ok(number.to_u64().is_some_and(num_prime::nt_funcs::is_prime64)),
    }
}
