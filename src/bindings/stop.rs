//! Why the core gave up, as a Python exception.

use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::search::LineOfPlay;
use crate::stop::{NoGrundy, Stop};

pyo3::create_exception!(
    winlose._core,
    Stopped,
    PyException,
    "A solver gave up. Its argument is a `Stop`."
);

#[pyclass(frozen, eq, hash, module = "winlose._core", rename_all = "SCREAMING_SNAKE_CASE")]
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Reason {
    Gap,
    Refused,
    Declined,
    Overflow,
    Memory,
    Depth,
    Size,
    Moves,
    TimedSum,
    Misere,
    Loop,
    StatedWin,
    StatedDraw,
    Again,
    ScoreLoop,
}

#[pyclass(frozen, get_all, name = "Stop", module = "winlose._core")]
pub struct PyStop {
    reason: Reason,
    line: Vec<Py<PyAny>>,
    length: usize,
    cell: Option<usize>,
    words: String,
}

impl From<Stop> for PyErr {
    fn from(stop: Stop) -> Self {
        to_error(stop, LineOfPlay::NONE)
    }
}

/// The exception for a stop, with the line of play that led to it.
pub fn to_error(stop: Stop, LineOfPlay { line, length }: LineOfPlay<Py<PyAny>>) -> PyErr {
    let cell = if let Stop::Gap(cell, _) = stop { Some(cell) } else { None };
    let words =
        if let Stop::Refused(words) | Stop::Declined(words) = &stop { words } else { "" }.into();
    let reason = match stop {
        Stop::Foreign(error) => {
            return *error.downcast().expect("only Python's errors are foreign");
        }
        Stop::Gap(..) => Reason::Gap,
        Stop::Refused(_) => Reason::Refused,
        Stop::Declined(_) => Reason::Declined,
        Stop::Overflow => Reason::Overflow,
        Stop::Memory => Reason::Memory,
        Stop::Depth => Reason::Depth,
        Stop::Size => Reason::Size,
        Stop::Moves => Reason::Moves,
        Stop::TimedSum => Reason::TimedSum,
        Stop::NoGrundy(NoGrundy::Misere) => Reason::Misere,
        Stop::NoGrundy(NoGrundy::Loop) => Reason::Loop,
        Stop::NoGrundy(NoGrundy::StatedWin) => Reason::StatedWin,
        Stop::NoGrundy(NoGrundy::StatedDraw) => Reason::StatedDraw,
        Stop::NoGrundy(NoGrundy::Again) => Reason::Again,
        Stop::ScoreLoop => Reason::ScoreLoop,
        Stop::Cancelled | Stop::Outgrown | Stop::Tangled | Stop::Overtaken => {
            unreachable!("the solvers handle these themselves")
        }
    };
    Stopped::new_err(PyStop { reason, line, length, cell, words })
}
