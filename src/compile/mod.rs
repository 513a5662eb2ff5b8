//! Users' rules as native code: the IR, its analyses, and code generation by Cranelift.

mod analysis;
mod caught;
mod divisors;
mod function;
mod game;
mod heaps;
mod inline;
pub mod ir;
mod kernel;
mod lister;
mod lower;
mod packed;
mod ranges;
mod rules;
pub mod runtime;
mod successors;
#[cfg(test)]
mod tests;
mod verify;

pub use analysis::{Analysis, Move, Replay};
pub use game::NativeGame;
pub use heaps::heap_rules;
pub use packed::PackedGame;
pub use verify::{MAX_NESTING, Verified};
