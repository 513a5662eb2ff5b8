//! Automata over the digits of numbers.

use hashbrown::HashMap;
use num_bigint::BigUint;
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::job::Job;
use crate::automata::{self, INVALID, Numeration, Sample, Track};
use crate::budget::Meter;
use crate::stop::Result;

fn require(holds: bool, what: &str) -> PyResult<()> {
    holds.then_some(()).ok_or_else(|| PyValueError::new_err(format!("an automaton needs {what}")))
}

impl FromPyObject<'_, '_> for Numeration {
    type Error = PyErr;

    fn extract(pair: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (a, b) = pair.extract()?;
        Self::new(a, b).ok_or_else(|| PyValueError::new_err("there is no such numeration"))
    }
}

#[pyclass(frozen, eq, module = "winlose._core")]
#[derive(PartialEq)]
pub struct Automaton(automata::Automaton);

fn made(
    py: Python,
    job: Job,
    work: impl FnOnce(&mut Meter) -> Result<automata::Automaton> + Send,
) -> PyResult<Automaton> {
    job.detached(py, work).map(Automaton)
}

#[pymethods]
impl Automaton {
    /// `next` has a row for each state, and in it a state for each letter.
    #[staticmethod]
    fn of_table(
        py: Python,
        numeration: Numeration,
        tracks: Vec<Track>,
        next: Vec<Vec<usize>>,
        outputs: Vec<i64>,
        job: Job,
    ) -> PyResult<Self> {
        let letters = numeration.radix().checked_pow(tracks.len() as u32);
        let fits =
            |row: &Vec<usize>| Some(row.len()) == letters && row.iter().max() < Some(&next.len());
        require(next.len() == outputs.len() && next.iter().all(fits), "a whole table")?;
        require(!next.is_empty() && next[0][0] == 0, "to pass over leading zeros")?;
        require(tracks.is_sorted_by(|a, b| a < b), "its tracks in order")?;
        let step = |&state: &usize, letter: usize| Ok(next[state][letter]);
        made(py, job, |meter| {
            automata::Automaton::of_numbers((numeration, tracks), 0, step, |&s| outputs[s], meter)
        })
    }

    #[staticmethod]
    fn clamped(
        py: Python,
        numeration: Numeration,
        weights: Vec<(Track, i32)>,
        ends: (i32, i32),
        job: Job,
    ) -> PyResult<Self> {
        require(weights.is_sorted_by(|a, b| a.0 < b.0) && ends.0 <= ends.1, "things in order")?;
        made(py, job, |meter| automata::Automaton::clamped(numeration, &weights, ends, meter))
    }

    #[staticmethod]
    fn residue(
        py: Python,
        numeration: Numeration,
        weights: Vec<(Track, i32)>,
        modulus: i32,
        job: Job,
    ) -> PyResult<Self> {
        require(weights.is_sorted_by(|a, b| a.0 < b.0) && modulus > 0, "things in order")?;
        made(py, job, |meter| automata::Automaton::residue(numeration, &weights, modulus, meter))
    }

    /// See [`automata::learn`].
    #[staticmethod]
    fn learnt(
        numeration: Numeration,
        values: PyReadonlyArray1<i32>,
        axes: Vec<(i64, i64, bool)>,
        most_states: usize,
        job: Job,
    ) -> PyResult<Option<(Self, usize)>> {
        let sample = Sample { values: values.as_slice()?, axes: &axes };
        let cells = axes.iter().try_fold(1i64, |cells, axis| cells.checked_mul(axis.1.max(0)));
        require(!axes.is_empty() && cells == Some(sample.values.len() as i64), "a whole table")?;
        let learn = |meter: &mut Meter| automata::learn(numeration, &sample, most_states, meter);
        Ok(job.detached(values.py(), learn)?.map(|(automaton, spare)| (Self(automaton), spare)))
    }

    #[getter]
    fn numeration(&self) -> (u8, u8) {
        (self.0.numeration.a, self.0.numeration.b)
    }

    #[getter]
    fn tracks(&self) -> Vec<Track> {
        self.0.tracks.clone()
    }

    #[getter]
    fn states(&self) -> usize {
        self.0.outputs.len()
    }

    /// The outputs that it can give.
    #[getter]
    fn values(&self) -> Vec<i64> {
        let mut values = Vec::from_iter(self.0.outputs.iter().copied().filter(|&x| x != INVALID));
        values.sort_unstable();
        values.dedup();
        values
    }

    /// As `of_table` takes it, with no output for digits that are no number's.
    fn table(&self) -> (Vec<Vec<u32>>, Vec<Option<i64>>) {
        let outputs = self.0.outputs.iter().map(|&output| (output != INVALID).then_some(output));
        (self.0.next.chunks(self.0.letters()).map(<[u32]>::to_vec).collect(), outputs.collect())
    }

    /// `results` has an entry for each pair of their `values`, the other's running fastest.
    fn combined(&self, py: Python, other: &Self, results: Vec<i64>, job: Job) -> PyResult<Self> {
        let places = |of: &Self| HashMap::<i64, usize>::from_iter(of.values().into_iter().zip(0..));
        let (ours, theirs) = (places(self), places(other));
        require(results.len() == ours.len() * theirs.len(), "a result for each pair")?;
        require(self.0.numeration == other.0.numeration, "one numeration")?;
        let function = |a, b| results[ours[&a] * theirs.len() + theirs[&b]];
        made(py, job, |meter| self.0.combined(&other.0, function, meter))
    }

    /// `results` has an entry for each of its `values`.
    fn mapped(&self, py: Python, results: Vec<i64>, job: Job) -> PyResult<Self> {
        let values = self.values();
        require(results.len() == values.len(), "a result for each value")?;
        let function = |output| results[values.partition_point(|&value| value < output)];
        made(py, job, |meter| self.0.mapped(function, meter))
    }

    fn renamed(&self, py: Python, names: Vec<Track>, job: Job) -> PyResult<Self> {
        require(names.len() == self.0.tracks.len(), "a name for each track")?;
        made(py, job, |meter| self.0.renamed(&names, meter))
    }

    fn projected(&self, py: Python, track: Track, job: Job) -> PyResult<Self> {
        made(py, job, |meter| self.0.projected(track, meter))
    }

    fn example(&self) -> Option<Vec<BigUint>> {
        self.0.example()
    }

    /// `numbers` is rows of one for each track, end to end.
    fn outputs_at(&self, py: Python, numbers: Vec<BigUint>, job: Job) -> PyResult<Vec<i64>> {
        let width = self.0.tracks.len();
        require(width > 0 && numbers.len().is_multiple_of(width), "whole rows")?;
        job.detached(py, |meter| {
            numbers
                .chunks(width)
                .map(|row| meter.tick(16).map(|()| self.0.output_at(row)))
                .collect()
        })
    }

    /// The same without the last track. See [`automata::Automaton::solutions`].
    fn solutions(
        &self,
        py: Python,
        numbers: Vec<BigUint>,
        most: usize,
        job: Job,
    ) -> PyResult<Vec<Vec<BigUint>>> {
        let width = self.0.tracks.len().saturating_sub(1);
        require(width > 0 && numbers.len().is_multiple_of(width), "whole rows")?;
        job.detached(py, |meter| self.0.solutions(numbers.chunks(width), most, meter))
    }
}
