//! Hashed depth-first search, for any rules. It names no game and consults no theorem.

mod ahead;
mod grundy;
mod minimax;
mod open_set;
mod retrograde;
mod searcher;
mod stack;
#[cfg(test)]
mod tests;
mod threads;
mod turns;

pub use searcher::Searcher;
pub use stack::{LineOfPlay, MAX_DEPTH};
pub use threads::Search;
