//! Questions about a rule that CPython runs.

use pyo3::prelude::*;

use super::job::{Job, Solved};
use super::stop::to_error;
use super::table::BufferArg;
use crate::cpython::{Asked, Reader};
use crate::search::LineOfPlay;
use crate::stop::Stop;
use crate::store::{Buffer, Query};
use crate::structure::Bounds;
use crate::value::Question;

/// Some cells of a table, a position for each, and the box that the whole question fills, if any.
type Work<'py> = (Vec<usize>, Vec<Bound<'py, PyAny>>, Option<Bounds>);

fn fill<'py>(
    reader: &Reader<'py>,
    (question, misere): (Question, bool),
    (cells, positions, bounds): Work<'py>,
    buffer: Buffer,
    solved: &Bound<'py, Solved>,
    job: Job,
) -> PyResult<()> {
    let (py, solved) = (solved.py(), solved.get());
    let query = Query { question, misere, memos: &solved.memos() };
    let positions = cells.into_iter().zip(positions).collect();
    let asked = Asked { reader, query, numbered: solved.numbered(py), positions, bounds };
    match job.routed(py, |route| job.run(|meter| asked.fill(buffer, route, meter)))? {
        (Ok(()), _) => Ok(()),
        (Err(stop @ Stop::Foreign(_)), LineOfPlay { line, length }) => {
            let error = PyErr::from(stop);
            reader.object.call_method1("trace", (error.value(py), line, length))?;
            Err(error)
        }
        (Err(stop), line) => Err(to_error(stop, line)),
    }
}

#[pyfunction]
pub fn interpret<'py>(
    reader: Reader<'py>,
    question: Question,
    misere: bool,
    position: Bound<'py, PyAny>,
    solved: &Bound<'py, Solved>,
    job: Job,
) -> PyResult<Option<i64>> {
    let work = (vec![0], vec![position], None);
    Buffer::one(question, |buffer| fill(&reader, (question, misere), work, buffer, solved, job))
}

#[pyfunction]
pub fn interpret_table<'py>(
    reader: Reader<'py>,
    question: Question,
    misere: bool,
    work: Work<'py>,
    mut buffer: BufferArg,
    solved: &Bound<'py, Solved>,
    job: Job,
) -> PyResult<()> {
    fill(&reader, (question, misere), work, buffer.buffer()?, solved, job)
}
