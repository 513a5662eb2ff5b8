//! The short way to an answer that is solved already: one call, with no budget and no plan.

use std::sync::{Mutex, MutexGuard};

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyList, PyTuple, PyType};
use smallvec::SmallVec;

use super::job::Solved;
use super::native::Native;
use crate::compile::ir::MAX_ARITY;
use crate::cpython::plain_key;
use crate::key::key_of_words;
use crate::value::Question;

/// A position as a compiled rule takes it.
#[derive(Default)]
struct Flat {
    integers: SmallVec<[i64; MAX_ARITY]>,
    /// Two bits for each integer and each bracket, in the order of the text.
    layout: u128,
}

impl Flat {
    fn of(position: &Bound<PyAny>) -> Option<Self> {
        let mut flat = Self::default();
        flat.add(position).map(|()| flat)
    }

    fn add(&mut self, part: &Bound<PyAny>) -> Option<()> {
        if part.is_exact_instance_of::<PyInt>() || part.is_exact_instance_of::<PyBool>() {
            self.integers.push(part.extract().ok()?);
            return self.mark(1);
        }
        let tuple = part.cast_exact::<PyTuple>().ok()?;
        self.mark(2)?;
        tuple.iter_borrowed().try_for_each(|item| self.add(&item))?;
        self.mark(3)
    }

    fn mark(&mut self, code: u128) -> Option<()> {
        (self.layout >> 126 == 0).then(|| self.layout = self.layout << 2 | code)
    }
}

struct CompiledStore {
    layout: u128,
    splits: bool,
    solved: Py<Solved>,
}

#[derive(Default)]
struct State {
    compiled: Vec<CompiledStore>,
    /// With the length of every position, if they are tuples of one length.
    interpreted: Option<(Py<Solved>, Option<usize>)>,
    /// The last position found, and whether the compiled rule had solved it.
    last: Option<(Py<PyAny>, bool)>,
}

/// Functions that each give the object held beside it while nothing that the rule reads has
/// changed; then the defaults of its coordinates, how many have none, and whether it is bare.
type Terms<'py> = (Bound<'py, PyList>, Bound<'py, PyList>, Bound<'py, PyTuple>, usize, bool);

/// Reads a game's stores. Whatever is unusual is not found.
#[pyclass(frozen, module = "winlose._core")]
pub struct Recall {
    state: Mutex<State>,
    numpy_integer: Py<PyType>,
}

impl Recall {
    /// Locked only with the GIL held and no Python code running, so never across a fork.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("its holders do not panic")
    }

    fn find_compiled(&self, question: Question, position: &Bound<PyAny>) -> Option<i64> {
        let Flat { integers, layout } = Flat::of(position)?;
        let state = self.state();
        let store = state.compiled.iter().find(|store| store.layout == layout)?;
        let key = key_of_words(&integers, integers.len());
        store.solved.get().peek(|memos| memos.answer(question, store.splits, Some(&integers), &key))
    }

    fn find_interpreted(&self, question: Question, at: &Bound<PyAny>) -> PyResult<Option<i64>> {
        let store = self.state().interpreted.as_ref().map(|(s, n)| (s.clone_ref(at.py()), *n));
        let Some((solved, length)) = store else { return Ok(None) };
        let Some(key) = plain_key(at, length)? else { return Ok(None) };
        let count = length.unwrap_or(1);
        let integers = key.ints(count);
        let integers = integers.as_ref().map(|all| &all[..count]);
        Ok(solved.get().peek(|memos| memos.answer(question, false, integers, key.words())))
    }

    /// With NumPy's integers as Python's, and the defaults filled in.
    fn completed<'py>(
        &self,
        given: Bound<'py, PyTuple>,
        defaults: impl ExactSizeIterator<Item = Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let py = given.py();
        let is_numpy = |value: &Bound<PyAny>| {
            !value.is_exact_instance_of::<PyInt>()
                && value.get_type().is_subclass(self.numpy_integer.bind(py)).unwrap_or(false)
        };
        if defaults.len() == 0 && !given.iter_borrowed().any(|value| is_numpy(&value)) {
            return Ok(given);
        }
        let plain =
            |value: Bound<'py, PyAny>| match is_numpy(&value).then(|| value.extract::<i64>()) {
                Some(Ok(word)) => PyInt::new(py, word).into_any(),
                _ => value,
            };
        PyTuple::new(py, Vec::from_iter(given.iter().map(plain).chain(defaults)))
    }
}

fn is_unchanged(reads: &Bound<PyList>, held: &Bound<PyList>) -> PyResult<bool> {
    for (read, held) in reads.iter().zip(held) {
        match read.call0() {
            Ok(now) if now.is(held) => {}
            Err(error) if !error.is_instance_of::<PyException>(reads.py()) => return Err(error),
            _ => return Ok(false),
        }
    }
    Ok(true)
}

#[pymethods]
impl Recall {
    #[new]
    fn new(numpy_integer: Py<PyType>) -> Self {
        Self { state: Mutex::default(), numpy_integer }
    }

    /// Reads this store for positions that are shaped like the sample.
    fn open_compiled(&self, sample: &Bound<PyAny>, native: &Native, solved: Py<Solved>) {
        if let Some(Flat { layout, .. }) = Flat::of(sample) {
            let splits = native.0.program().most_parts().is_some();
            let stores = &mut self.state().compiled;
            stores.retain(|store| store.layout != layout);
            stores.push(CompiledStore { layout, splits, solved });
        }
    }

    #[pyo3(signature = (length, solved))]
    fn open_interpreted(&self, length: Option<usize>, solved: Py<Solved>) {
        let _old = self.state().interpreted.replace((solved, length));
    }

    fn close_interpreted(&self) {
        let _old = self.state().interpreted.take();
    }

    fn close(&self) {
        // Freeing a store may run Python code, so it is done once the lock is released.
        let _compiled = std::mem::take(&mut self.state().compiled);
        self.close_interpreted();
    }

    /// The answer for a position, possible or not, if it is solved.
    fn find(&self, question: Question, position: Bound<PyAny>) -> PyResult<Option<i64>> {
        let (answer, is_compiled) = match self.find_compiled(question, &position) {
            None => (self.find_interpreted(question, &position)?, false),
            found => (found, true),
        };
        if answer.is_some() {
            let _old = self.state().last.replace((position.unbind(), is_compiled));
        }
        Ok(answer)
    }

    /// The same for the coordinates of a question, if the rule is as it was.
    fn answer(
        &self,
        terms: Terms,
        question: Question,
        given: Bound<PyTuple>,
    ) -> PyResult<Option<i64>> {
        let (reads, held, defaults, required, is_bare) = terms;
        let Some(optional) = given.len().checked_sub(required) else { return Ok(None) };
        let coordinates = self.completed(given, defaults.iter().skip(optional))?;
        let position = match (is_bare, coordinates.len()) {
            (true, 1) => coordinates.get_item(0)?,
            (true, _) => return Ok(None),
            (false, _) => coordinates.into_any(),
        };
        // The rule is compared only for an answer that is there, since that may take long.
        let before = self.take_last();
        let found = self.find(question, position)?;
        if found.is_some() && is_unchanged(&reads, &held)? {
            return Ok(found);
        }
        let _unused = std::mem::replace(&mut self.state().last, before);
        Ok(None)
    }

    fn take_last(&self) -> Option<(Py<PyAny>, bool)> {
        self.state().last.take()
    }
}
