//! Grundy sequences of games on one heap, and their periods.

mod classes;
pub(super) mod lanes;
mod period;
mod sequence;
mod speculate;

pub use sequence::Sequence;

#[cfg(test)]
mod tests;
