//! Where values are kept: hashed and dense memos, and the tables that are asked for.

mod bits;
mod buffer;
mod cell;
mod copy;
mod demand;
mod dense;
mod direct;
mod grid;
mod memo;
mod slots;
mod tablebase;
mod view;

pub use bits::{Unpacker, bits_at, set_bits};
pub use buffer::{Buffer, Cells, fill_runs, share};
pub use cell::{Cell, IMPOSSIBLE, Width};
pub use demand::Demand;
pub use dense::Dense;
pub use grid::{Column, Grid, Lane, Run, Values};
pub use memo::{Memos, Query, bytes_held_by_all};
pub use tablebase::Tablebase;
pub use view::MemoView;
