//! Users' rules as native code: the IR, its analyses, and code generation by Cranelift.

mod analysis;
mod caught;
mod divisors;
mod game;
mod heaps;
pub mod ir;
mod kernel;
mod lister;
mod lower;
mod ranges;
mod rules;
mod successors;
#[cfg(test)]
mod tests;
mod verify;

pub use analysis::{Analysis, Move, Replay};
pub use game::NativeGame;
pub use heaps::heap_rules;
pub use verify::{MAX_NESTING, Verified};
