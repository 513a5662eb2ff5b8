//! The simplest formula that fits a table. It sees the table only.
//!
//! Integer terms are enumerated by size on a small sample of the table, and turned into tests that
//! are bit vectors over that sample. Laws made of those are checked on the whole table, and the
//! cells that they get wrong join the sample.

mod atoms;
mod candidates;
mod expr;
mod periodic;
mod sample;
mod search;
mod slopes;
mod terms;

pub use expr::{Expr, Op};
pub use sample::Table;
pub use search::{Round, find_law};
