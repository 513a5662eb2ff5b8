//! The core of winlose: solvers that tell who wins a two-player game.
//!
//! A game implements [`rules::Rules`], and [`plan`] chooses a method for each question about it.
//! Each group of modules below imports only from the groups after it.
//!
//! ```
//! use winlose::budget::{Budget, Meter};
//! use winlose::games::{euclid::Euclid, solvable::Searchable};
//! use winlose::{plan::Route, store::Memos, store::Query, value::Question};
//!
//! let (budget, memos) = (Budget::new(1 << 20, 1), &Memos::default());
//! let query = Query { question: Question::named("wins").unwrap(), misere: false, memos };
//! let (route, meter) = (&mut Route::default(), &mut Meter::new(&budget, None));
//! assert_eq!(Euclid.ask(query, &[25.into(), 7.into()], route, meter).unwrap(), Some(1));
//! ```

mod bindings;

mod compile;
mod cpython;
pub mod games;

pub mod plan;

mod automata;
mod laws;
mod search;
mod sweep;

pub mod store;

pub mod value;
mod vector;

pub mod rules;
mod structure;

pub mod budget;
mod fork;
mod key;
mod number;
mod reserve;
pub mod stop;
