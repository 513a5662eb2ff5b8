//! A user's rule, run by CPython. Whatever is unusual goes to the Python class `Reader`.

use std::cell::Cell;
use std::rc::Rc;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::iterator::PySendResult;
use pyo3::types::{PyBool, PyDict, PyInt, PyIterator, PyNone, PyString, PyTuple, PyType};

use super::key::{Encoder, PositionKey, Unfit, key_of_ints};
use super::resident::ResidentGuard;
use crate::budget::{Budget, Meter};
use crate::rules::{MAX_MOVES, Mark, Outcome, Rules, Step};
use crate::stop::{Result, Stop};

/// A guess at a suspended generator with its loop's iterator.
const GENERATOR_BYTES: usize = 350;

#[derive(FromPyObject)]
pub struct Reader<'py> {
    #[pyo3(attribute("itself"))]
    pub object: Bound<'py, PyAny>,
    rule: Bound<'py, PyAny>,
    valid: Option<Bound<'py, PyAny>>,
    bound: Option<Bound<'py, PyAny>>,
    /// Under the option `key`: gives what the memo knows a checked position by.
    key: Option<Bound<'py, PyAny>>,
    /// A position is the one coordinate itself.
    bare: bool,
    /// The length of every position, if they are tuples of one length.
    length: Option<usize>,
    least_length: usize,
    generator_type: Bound<'py, PyType>,
    sum_type: Bound<'py, PyType>,
    move_type: Bound<'py, PyType>,
    scoring: bool,
}

impl Reader<'_> {
    /// The number of values that every key holds.
    #[inline(always)]
    pub fn key_length(&self) -> usize {
        self.length.unwrap_or(1)
    }
}

#[derive(Clone)]
pub struct Position<'py> {
    pub object: Bound<'py, PyAny>,
    key: PositionKey,
    mark: Mark,
}

pub enum Moves<'py> {
    Reading { iterator: Bound<'py, PyIterator>, has_yielded: bool, _counted: Rc<()> },
    Stated(Outcome),
    Payoff(i64),
    Beyond,
}

pub struct Interpreted<'a, 'py> {
    reader: &'a Reader<'py>,
    numbered: Bound<'py, PyDict>,
    budget: &'a Budget,
    guard: ResidentGuard,
    /// How many more calls of the rule go to it directly, before Python watches one.
    unwatched: Cell<usize>,
}

/// Where a `Sum` keeps its parts.
pub fn parts_attribute(py: Python<'_>) -> &Bound<'_, PyString> {
    pyo3::intern!(py, "_parts")
}

fn outcome(value: &Bound<PyAny>) -> PyResult<Outcome> {
    Ok([Outcome::Loss, Outcome::Draw, Outcome::Win][(value.extract::<isize>()? + 1) as usize])
}

fn payoff(value: &Bound<PyAny>) -> Result<i64> {
    value.extract().map_err(|_| Stop::Overflow)
}

impl<'a, 'py> Interpreted<'a, 'py> {
    pub fn new(reader: &'a Reader<'py>, numbered: Bound<'py, PyDict>, budget: &'a Budget) -> Self {
        let guard = ResidentGuard::new(budget.bytes_left());
        Self { reader, numbered, budget, guard, unwatched: Cell::new(0) }
    }

    #[inline(always)]
    fn encode(
        &self,
        object: &Bound<'py, PyAny>,
        checked: bool,
    ) -> std::result::Result<PositionKey, Unfit> {
        let Reader { bare, length, least_length, ref key, .. } = *self.reader;
        let encoder = Encoder { numbered: &self.numbered, budget: self.budget, checked };
        match key {
            Some(key) if checked => return encoder.key(&key.call1((object,))?, None),
            Some(_) => return Err(Unfit::Unchecked),
            None => {}
        }
        let is_long_enough = |tuple: &Bound<PyTuple>| tuple.len() >= least_length;
        if !bare && length.is_none() && !object.cast_exact().is_ok_and(is_long_enough) {
            return Err(Unfit::Unchecked);
        }
        encoder.key(object, length)
    }

    /// A position that the Python side has checked.
    pub fn checked(&self, object: Bound<'py, PyAny>) -> Result<Position<'py>> {
        match self.encode(&object, true) {
            Ok(key) => Ok(Position { object, key, mark: Mark::PLAIN }),
            Err(Unfit::Stop(stop)) => Err(stop),
            Err(Unfit::Unchecked) => unreachable!("Python checks the number of coordinates"),
        }
    }

    #[cold]
    fn blame(&self, error: PyErr, role: &str, position: &Bound<'py, PyAny>) -> Stop {
        let noted =
            self.reader.object.call_method1("blame", (error.value(position.py()), role, position));
        noted.err().unwrap_or(error).into()
    }

    #[inline(always)]
    fn call(
        &self,
        role: &str,
        function: &Bound<'py, PyAny>,
        position: &Bound<'py, PyAny>,
    ) -> Result<Bound<'py, PyAny>> {
        let called = match position.cast_exact::<PyTuple>() {
            Ok(coordinates) if !self.reader.bare => function.call1(coordinates),
            _ => function.call1((position,)),
        };
        called.map_err(|error| self.blame(error, role, position))
    }

    /// An iterator over the moves, or the stated result.
    #[inline(always)]
    fn open(&self, position: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        let Reader { object: reader, rule, generator_type, .. } = self.reader;
        let py = position.py();
        let Some(unwatched) = self.unwatched.get().checked_sub(1) else {
            let (given, unwatched): (Bound<PyAny>, usize) =
                reader.call_method1(pyo3::intern!(py, "open"), (position,))?.extract()?;
            self.unwatched.set(unwatched);
            return Ok(given);
        };
        self.unwatched.set(unwatched);
        let given = self.call("the rule", rule, position)?;
        if given.get_type().is(generator_type) {
            return Ok(given);
        }
        Ok(reader.call_method1(pyo3::intern!(py, "returned"), (position, given))?)
    }

    #[inline(always)]
    fn passes(
        &self,
        role: &str,
        test: &Option<Bound<'py, PyAny>>,
        position: &Bound<'py, PyAny>,
    ) -> Result<bool> {
        let Some(test) = test else { return Ok(true) };
        let verdict = self.call(role, test, position)?;
        if verdict.is_none() {
            self.reader.object.call_method1("no_verdict", (role, position))?;
        }
        verdict.is_truthy().map_err(|error| self.blame(error, role, position))
    }

    #[inline(always)]
    fn is_sum(&self, object: &Bound<'py, PyAny>) -> bool {
        object.get_type_ptr() == self.reader.sum_type.as_type_ptr()
    }

    #[inline(always)]
    fn is_valid(&self, position: &Bound<'py, PyAny>) -> Result<bool> {
        self.passes("valid", &self.reader.valid, position)
    }

    fn are_valid(&self, parts: &Bound<'py, PyTuple>) -> Result<bool> {
        parts.iter().try_fold(true, |so_far, part| Ok(so_far && self.is_valid(&part)?))
    }

    /// Where a move leads, and its mark, unless a field of a `Move` is unusual.
    #[inline(always)]
    fn taken_apart(
        &self,
        yielded: &Bound<'py, PyAny>,
    ) -> PyResult<(Bound<'py, PyAny>, Option<Mark>)> {
        if yielded.get_type_ptr() != self.reader.move_type.as_type_ptr() {
            return Ok((yielded.clone(), Some(Mark::PLAIN)));
        }
        let py = yielded.py();
        let score = yielded.getattr(pyo3::intern!(py, "score"))?;
        let again = yielded.getattr(pyo3::intern!(py, "again"))?;
        let mark = || {
            let score = score.cast_exact::<PyInt>().ok()?.extract().ok()?;
            (self.reader.scoring || score == 0).then_some(())?;
            Mark::new(score, again.cast_exact::<PyBool>().ok()?.is_true())
        };
        Ok((yielded.getattr(pyo3::intern!(py, "position"))?, mark()))
    }

    /// The step for what was yielded, unless `valid` drops it. Boxed, so that the usual step need
    /// not share its place in memory and can stay in registers.
    #[inline(never)]
    fn examine(
        &self,
        from: &Position<'py>,
        iterator: &Bound<'py, PyIterator>,
        yielded: Bound<'py, PyAny>,
    ) -> Result<Box<Option<Step<Position<'py>>>>> {
        let (object, mark) = self.taken_apart(&yielded)?;
        let mark = mark.filter(|_| !self.is_sum(&object)).ok_or(Unfit::Unchecked);
        Ok(Box::new(match mark.and_then(|mark| Ok((self.encode(&object, false)?, mark))) {
            Ok((key, mark)) => {
                self.is_valid(&object)?.then_some(Step::Move(Position { object, key, mark }))
            }
            Err(Unfit::Stop(stop)) => return Err(stop),
            Err(Unfit::Unchecked) => self.unusual(from, iterator, yielded)?,
        }))
    }

    /// What was yielded, where that is not a plain position: a sum, or something for Python.
    #[inline(never)]
    fn unusual(
        &self,
        from: &Position<'py>,
        iterator: &Bound<'py, PyIterator>,
        yielded: Bound<'py, PyAny>,
    ) -> Result<Option<Step<Position<'py>>>> {
        let parts_of = |sum: &Bound<'py, PyAny>| -> PyResult<Bound<'py, PyTuple>> {
            Ok(sum.getattr(parts_attribute(sum.py()))?.cast_into()?)
        };
        let plain = |object| {
            Some(Position { key: self.encode(&object, false).ok()?, object, mark: Mark::PLAIN })
        };
        if self.is_sum(&yielded) && !self.reader.scoring {
            let parts = parts_of(&yielded)?;
            if let Some(plain) = parts.iter().map(plain).collect() {
                return Ok(self.are_valid(&parts)?.then_some(Step::Split(plain)));
            }
        }
        let name = pyo3::intern!(yielded.py(), "tidy");
        let tidy = self.reader.object.call_method1(name, (&from.object, iterator, yielded))?;
        // `valid` comes first, since the option `key` need not take an impossible position.
        if !self.is_sum(&tidy) {
            let (to, mark) = self.taken_apart(&tidy)?;
            let marked =
                |to| Ok(Position { mark: mark.ok_or(Stop::Overflow)?, ..self.checked(to)? });
            return self.is_valid(&to)?.then(|| marked(to).map(Step::Move)).transpose();
        }
        let parts = parts_of(&tidy)?;
        let checked = || parts.iter().map(|part| self.checked(part)).collect::<Result<_>>();
        self.are_valid(&parts)?.then(|| checked().map(Step::Split)).transpose()
    }
}

impl<'a, 'py> Rules for Interpreted<'a, 'py> {
    type Position = Position<'py>;
    type Moves = Moves<'py>;
    const MAY_LOOP: bool = true;
    const MOVES_PER_STEP: usize = 1;

    #[inline(always)]
    fn key<'k>(&self, position: &'k Position<'py>) -> impl AsRef<[u64]> + use<'k, 'a, 'py> {
        position.key.words()
    }

    #[inline(always)]
    fn coordinates(&self, position: &Position<'py>) -> Option<impl AsRef<[i64]>> {
        position.key.ints(self.reader.key_length())
    }

    #[inline(always)]
    fn mark(&self, position: &Position<'py>) -> Mark {
        position.mark
    }

    fn moves(&self, position: &Position<'py>) -> Result<Moves<'py>> {
        if !self.passes("bound", &self.reader.bound, &position.object)? {
            return Ok(Moves::Beyond);
        }
        let given = self.open(&position.object)?;
        Ok(match given.cast::<PyIterator>() {
            Ok(iterator) => Moves::Reading {
                iterator: iterator.clone(),
                has_yielded: false,
                _counted: self.guard.admit()?,
            },
            Err(_) if self.reader.scoring => Moves::Payoff(payoff(&given)?),
            Err(_) => Moves::Stated(outcome(&given)?),
        })
    }

    #[inline(always)]
    fn next(
        &self,
        from: &Position<'py>,
        moves: &mut Moves<'py>,
        meter: &mut Meter,
    ) -> Result<Step<Position<'py>>> {
        let (iterator, has_yielded) = match moves {
            Moves::Reading { iterator, has_yielded, .. } => (iterator, has_yielded),
            Moves::Stated(result) => return Ok(Step::Stated(*result)),
            Moves::Payoff(score) => return Ok(Step::Payoff(*score)),
            Moves::Beyond => return Ok(Step::Beyond),
        };
        // Each turn of this loop but the last is a move that `valid` drops.
        for _ in 0..MAX_MOVES {
            let object = match iterator.send(&PyNone::get(iterator.py())) {
                Ok(PySendResult::Next(object)) => object,
                Ok(PySendResult::Return(value)) if value.is_none() => return Ok(Step::End),
                Ok(PySendResult::Return(value)) => {
                    let stated = self
                        .reader
                        .object
                        .call_method1("stated", (&from.object, value, *has_yielded))?;
                    return match self.reader.scoring {
                        true => payoff(&stated).map(Step::Payoff),
                        false => Ok(Step::Stated(outcome(&stated)?)),
                    };
                }
                Err(error) => return Err(self.blame(error, "the rule", &from.object)),
            };
            *has_yielded = true;
            let Reader { bare, length, ref valid, ref key, .. } = *self.reader;
            if (bare || length.is_some())
                && valid.is_none()
                && key.is_none()
                && let Some(key) = key_of_ints(&object, length)
            {
                return Ok(Step::Move(Position { object, key, mark: Mark::PLAIN }));
            }
            if let Some(step) = *self.examine(from, iterator, object)? {
                return Ok(step);
            }
            meter.tick(1)?;
        }
        Err(Stop::Moves)
    }

    fn is_interrupt(&self, stop: &Stop) -> bool {
        let is_ordinary = |error: &PyErr| error.is_instance_of::<PyException>(self.numbered.py());
        matches!(stop, Stop::Foreign(error) if !error.downcast_ref().is_some_and(is_ordinary))
    }

    fn heap_bytes(&self, position: &Position<'py>) -> usize {
        GENERATOR_BYTES + 32 * position.key.words().len()
    }
}
