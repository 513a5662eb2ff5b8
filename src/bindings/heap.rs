//! Grundy sequences of heap games.

use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use pyo3::prelude::*;

use super::job::Job;
use super::table::{BufferArg, GridArg};
use crate::budget::Meter;
use crate::stop::Result;
use crate::structure::HeapRules;
use crate::sweep::heap::Sequence;
use crate::value::Question;

/// The fields of [`HeapRules`].
pub type Listed = (Vec<usize>, Vec<usize>, Vec<usize>, bool, usize, Vec<u32>);

/// A sequence that threads extend in turn. It does not survive a fork made while it is in use.
#[pyclass(frozen, module = "winlose._core")]
pub struct Heaps(Mutex<Sequence>);

impl Heaps {
    /// Polls the lock, so that Ctrl-C works, and charges the sequence to the budget.
    fn with<T: Send>(
        &self,
        py: Python,
        job: Job,
        work: impl FnOnce(&mut Sequence, &mut Meter) -> Result<T> + Send,
    ) -> PyResult<T> {
        job.detached(py, |meter| {
            let mut sequence: MutexGuard<_> = loop {
                match self.0.try_lock() {
                    Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(200)),
                    locked => break locked.expect("its holders do not panic"),
                }
                meter.tick(256)?;
            };
            meter.budget.charge(sequence.bytes())?;
            work(&mut sequence, meter)
        })
    }
}

#[pymethods]
impl Heaps {
    #[new]
    fn new(rules: Listed) -> Self {
        let (leave_none, leave_one, leave_two, unequal, too_small, first) = rules;
        let rules = HeapRules { leave_none, leave_one, leave_two, unequal, too_small, first };
        Self(Mutex::new(Sequence::new(rules)))
    }

    /// Computes the heaps below `length`, or with `until_periodic` until a period is proved, but
    /// gives up after `steps` of work. Gives the number of heaps known, and the preperiod, period
    /// and length of proof.
    #[allow(clippy::type_complexity)]
    fn extend(
        &self,
        py: Python,
        length: usize,
        until_periodic: bool,
        steps: u64,
        job: Job,
    ) -> PyResult<(usize, Option<(usize, usize, usize)>)> {
        self.with(py, job, |sequence, meter| {
            sequence.extend(length, until_periodic, steps, meter)?;
            let period = sequence.period().map(|p| (p.preperiod, p.period, p.proof_length));
            Ok((sequence.values().len(), period))
        })
    }

    /// Looks for a period in all the values known, where `extend` looks only now and then.
    fn search_period(&self, py: Python, job: Job) -> PyResult<()> {
        self.with(py, job, Sequence::search_period)
    }

    /// Answers for heaps that are known, or that the period reaches.
    fn table(
        &self,
        py: Python,
        question: Question,
        grid: GridArg,
        mut buffer: BufferArg,
        job: Job,
    ) -> PyResult<()> {
        let (grid, buffer) = (grid.grid()?, buffer.buffer()?);
        self.with(py, job, |sequence, meter| sequence.fill(question, &grid, buffer, meter))
    }

    fn value(&self, py: Python, heap: usize, job: Job) -> PyResult<u32> {
        self.with(py, job, |sequence, _| Ok(sequence.values()[heap]))
    }
}
