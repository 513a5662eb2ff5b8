//! Vector instructions, chosen at run time.

use multiversion::multiversion;

/// Runs a loop in the vector instructions that the processor has. Mark it `#[inline(always)]`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn vectorised<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}
