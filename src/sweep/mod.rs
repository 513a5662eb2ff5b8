//! Methods that solve every position of a region in order. None names a game or consults a theorem.

pub mod beside;
pub mod dense;
pub mod heap;
pub mod lanes;
pub mod lines;
pub mod offsets;
pub mod ranked;
pub mod retrograde;
pub mod rows;
pub mod splits;
