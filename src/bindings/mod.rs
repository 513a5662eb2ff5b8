//! The extension module. It converts and calls; messages are worded on the Python side.

mod automata;
mod builtin;
mod cpython;
mod data;
mod families;
mod heap;
mod ir;
mod job;
mod laws;
mod native;
mod packed;
mod primes;
mod process;
mod recall;
mod stop;
mod table;

use pyo3::prelude::*;

use crate::{plan, store};

/// The bytes that all games together have kept from earlier questions.
#[pyfunction]
fn bytes_held_by_all() -> usize {
    store::bytes_held_by_all()
}

/// The cores that this process may use.
#[pyfunction]
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// For each name of the core's methods, what users read.
#[pyfunction]
fn method_titles() -> Vec<(&'static str, &'static str)> {
    plan::titles()
}

// `Solved` and the rules that CPython runs count on the GIL.
#[pymodule(gil_used = true)]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        automata::Automaton,
        builtin::{Builtin, BuiltinMoves},
        bytes_held_by_all, cores,
        cpython::{interpret, interpret_table},
        data::PyData,
        families::{Families, read_rule},
        heap::Heaps,
        ir::builtins,
        job::Solved,
        laws::find_law,
        method_titles,
        native::Native,
        packed::Packed,
        primes::is_prime,
        recall::Recall,
        stop::{PyStop, Reason, Stopped},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_NESTING: usize = crate::key::MAX_NESTING;
    #[pymodule_export]
    const MAX_POSITION_BYTES: usize = crate::key::MAX_POSITION_BYTES;
    #[pymodule_export]
    const DEPENDS_ON_ORDER: &str = crate::compile::runtime::DEPENDS_ON_ORDER;
    #[pymodule_export]
    const MAX_DEPTH: usize = crate::search::MAX_DEPTH;
    #[pymodule_export]
    const MAX_MOVES: u32 = crate::rules::MAX_MOVES;
    #[pymodule_export]
    const LOST_NOW: i32 = crate::value::Remoteness::LOST_NOW;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        super::process::prepare(module.py())?;
        super::table::load_numpy(module.py())
    }
}
