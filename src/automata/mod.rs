//! Finite automata that read the digits of several natural numbers at once, the highest first.
//!
//! Linear arithmetic and its quantifiers can be decided on them (Büchi), and a game's law can often
//! be learnt as one from its table. Nothing here knows about games.

mod arithmetic;
mod automaton;
mod learn;
mod numeration;
mod reading;

pub use automaton::{Automaton, INVALID, Track};
pub use learn::{Sample, learn};
pub use numeration::Numeration;
