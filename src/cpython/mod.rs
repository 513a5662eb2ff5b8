//! Games whose rule CPython runs, while the Rust solvers do the rest.

mod key;
mod resident;
mod rules;

use std::cell::Cell;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::budget::Meter;
use crate::plan::{self, Route, Source};
use crate::search::{LineOfPlay, Searcher};
use crate::stop::{Gap, Result, Stop};
use crate::store::{Buffer, Query};
use crate::structure::Bounds;
pub use key::{OBJECT_BYTES, plain_key};
use rules::Interpreted;
pub use rules::{Reader, parts_attribute};

impl From<PyErr> for Stop {
    #[cold]
    fn from(error: PyErr) -> Self {
        Self::Foreign(Box::new(error))
    }
}

/// A question about positions that are checked and possible.
pub struct Asked<'a, 'py> {
    pub reader: &'a Reader<'py>,
    pub query: Query<'a>,
    /// The numbers that stand in keys for Python objects.
    pub numbered: Bound<'py, PyDict>,
    /// Each with its cell in the buffer.
    pub positions: Vec<(usize, Bound<'py, PyAny>)>,
    /// A box of which most positions are expected to be needed.
    pub bounds: Option<Bounds>,
}

struct Searching<'a, 'py>(Asked<'a, 'py>, Cell<LineOfPlay<Py<PyAny>>>);

impl Asked<'_, '_> {
    /// Also gives the line of play that led to a stop.
    pub fn fill(
        self,
        buffer: Buffer,
        route: &mut Route,
        meter: &mut Meter,
    ) -> (Result<()>, LineOfPlay<Py<PyAny>>) {
        let source = Searching(self, Cell::new(LineOfPlay::NONE));
        (plan::solve(&source, source.0.query, None, buffer, route, meter), source.1.into_inner())
    }
}

impl Source for Searching<'_, '_> {
    fn search(&self, mut buffer: Buffer, meter: &mut Meter) -> Result<()> {
        let Self(Asked { reader, query, numbered, positions, .. }, stopped) = self;
        let rules = Interpreted::new(reader, numbered.clone(), meter.budget);
        let mut searcher = Searcher::new((&rules, meter.budget, None), *query);
        let result = positions.iter().try_for_each(|(cell, position)| {
            let answer = searcher.answer(rules.checked(position.clone())?, meter)?;
            meter.budget.cells_done(1);
            buffer.put(*cell, answer.ok_or(Gap::Undecided))
        });
        stopped.set(searcher.line_of_play().map(|position| position.object.unbind()));
        result
    }

    fn window(&self) -> Option<&Bounds> {
        let axes = self.0.reader.key_length();
        self.0.bounds.as_ref().filter(|bounds| bounds.len() == axes && axes <= key::MAX_INTS)
    }
}
