//! Running a solver for Python: its budget, its route, its memos and its interruption.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::budget::{Budget, Meter, Progress};
use crate::cpython::OBJECT_BYTES;
use crate::plan::Route;
use crate::stop::Result;
use crate::store::Memos;
use crate::value::Question;

/// A question that ends sooner is spared the examination of its deep lines.
const PATIENCE: Duration = Duration::from_millis(50);

impl FromPyObject<'_, '_> for Question {
    type Error = PyErr;

    fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let name = name.extract::<&str>()?;
        Self::named(name)
            .ok_or_else(|| PyValueError::new_err(format!("no question is called {name:?}")))
    }
}

/// The bytes and threads that a call may use, the function that is told of its progress, the
/// method that is forced, the list that takes the route, and the function that examines deep lines.
#[derive(FromPyObject)]
pub struct Job(usize, usize, Py<PyAny>, Option<String>, Py<PyList>, Option<Py<PyAny>>);

impl Job {
    /// Runs `work` on this thread, which looks for Ctrl-C and reports progress as it goes.
    pub fn run<T>(&self, work: impl FnOnce(&mut Meter) -> T) -> T {
        let Self(memory, threads, report, .., examine) = self;
        let (budget, started) = (Budget::new(*memory, *threads), Instant::now());
        let watcher = |Progress { cells, steps, swept }| {
            let reported = Python::try_attach(|py| {
                py.check_signals()?;
                if let Some(examine) = examine
                    && started.elapsed() > PATIENCE
                    && let Some(line) = budget.take_deep_line()
                {
                    examine.call1(py, line)?;
                }
                report.call1(py, (cells, steps, swept)).map(drop)
            });
            Ok(reported.unwrap_or(Ok(()))?)
        };
        work(&mut Meter::new(&budget, Some(&watcher)))
    }

    /// Runs `work` without the GIL.
    pub fn detached<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Meter) -> Result<T> + Send,
    ) -> PyResult<T> {
        Ok(py.detach(|| self.run(work))?)
    }

    /// Passes on the route that `work` takes, however it ends.
    pub fn routed<T>(&self, py: Python, work: impl FnOnce(&mut Route) -> T) -> PyResult<T> {
        let mut route = Route { forced: self.3.clone(), ..Route::default() };
        let result = work(&mut route);
        route.entries.into_iter().try_for_each(|entry| self.4.bind(py).append(entry))?;
        route.slow_yields.into_iter().try_for_each(|number| self.4.bind(py).append(number))?;
        Ok(result)
    }

    /// Runs `work` without the GIL, and passes on its route.
    pub fn planned<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Route, &mut Meter) -> T + Send,
    ) -> PyResult<T> {
        self.routed(py, |route| py.detach(|| self.run(|meter| work(route, meter))))
    }
}

/// What a game has solved so far.
#[pyclass(frozen, module = "winlose._core")]
pub struct Solved {
    /// With the id of the process that last used them.
    memos: Mutex<(u32, Arc<Memos>)>,
    /// The numbers that stand in keys for Python objects.
    numbered: Py<PyDict>,
}

impl Solved {
    /// Locked only with the GIL held, so never across a fork.
    fn state(&self) -> MutexGuard<'_, (u32, Arc<Memos>)> {
        self.memos.lock().expect("its holders do not panic")
    }

    pub fn numbered<'py>(&self, py: Python<'py>) -> Bound<'py, PyDict> {
        self.numbered.bind(py).clone()
    }

    /// For work that takes no lock, and so need not look for a fork.
    pub fn peek<T>(&self, read: impl FnOnce(&Memos) -> T) -> T {
        read(&self.state().1)
    }

    pub fn memos(&self) -> Arc<Memos> {
        let (owner, memos) = &mut *self.state();
        let forked = std::mem::replace(owner, std::process::id()) != *owner;
        // A thread that was searching at the fork is gone, and may have left a shard locked.
        if forked && Arc::strong_count(memos) > 1 {
            *memos = Arc::default();
        }
        memos.clone()
    }
}

#[pymethods]
impl Solved {
    #[new]
    fn new(py: Python) -> Self {
        let memos = Mutex::new((std::process::id(), Arc::default()));
        Self { memos, numbered: PyDict::new(py).unbind() }
    }

    #[getter]
    fn bytes(&self, py: Python) -> usize {
        self.state().1.bytes() + self.numbered(py).len() * OBJECT_BYTES
    }
}
