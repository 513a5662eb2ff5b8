//! Python positions as keys. Plain data is packed, so the memo holds no Python objects.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use num_bigint::BigInt;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFrozenSet, PyInt, PyString, PyTuple};

use crate::budget::Budget;
use crate::key::{
    FIRST_FREE_TAG, Key, KeyWriter, MAX_NESTING, MAX_POSITION_BYTES, int_code, leading_int,
};
use crate::stop::Stop;

const TUPLE: u64 = FIRST_FREE_TAG;
const TEXT: u64 = FIRST_FREE_TAG + 1;
const SMALL_SET: u64 = FIRST_FREE_TAG + 2;
const SET: u64 = FIRST_FREE_TAG + 3;
const NONE: u64 = FIRST_FREE_TAG + 4;
const OBJECT: u64 = FIRST_FREE_TAG + 5;

/// As many small integers as a short key is sure to hold.
pub const MAX_INTS: usize = 4;
/// A guess at what an object costs once it is numbered and kept.
pub const OBJECT_BYTES: usize = 300;

pub enum Unfit {
    /// It holds something that Python must look at first.
    Unchecked,
    Stop(Stop),
}

impl From<PyErr> for Unfit {
    fn from(error: PyErr) -> Self {
        Self::Stop(error.into())
    }
}

/// A key whose usual form is plain words, which a `SmallVec` would force through memory.
#[derive(Clone)]
pub struct PositionKey {
    short: [u64; 2],
    /// One word wide: copying a wider pointer stalls the processor on every move.
    long: Option<Box<Key>>,
}

impl PositionKey {
    #[inline(always)]
    fn new(writer: KeyWriter) -> Self {
        match writer.as_short() {
            Some(short) => Self { short, long: None },
            None => Self { short: [0; 2], long: Some(writer.finish().into()) },
        }
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        self.long.as_deref().map_or(&self.short, |key| key)
    }

    /// The `count` values of the key, if they are all small integers.
    #[inline(always)]
    pub fn ints(&self, count: usize) -> Option<[i64; MAX_INTS]> {
        self.long.is_none().then_some(())?;
        let mut bits = u128::from(self.short[1]) << 64 | u128::from(self.short[0]);
        let mut ints = [0; MAX_INTS];
        for int in ints.get_mut(..count)? {
            let (value, width) = leading_int(bits as u32)?;
            *int = value;
            bits >>= width;
        }
        Some(ints)
    }
}

type Written = Result<(), Unfit>;

pub struct Encoder<'a, 'py> {
    /// A number for each object that is not plain data.
    pub numbered: &'a Bound<'py, PyDict>,
    pub budget: &'a Budget,
    /// The Python side has checked the position, so new objects in it may be numbered.
    pub checked: bool,
}

#[inline(always)]
fn as_word(value: &Bound<PyAny>) -> Option<i64> {
    if !value.is_exact_instance_of::<PyInt>() {
        return None;
    }
    let mut overflow = 0;
    // SAFETY: the pointer is a live int and the GIL is held. On an int the call sets no exception.
    let word = unsafe { ffi::PyLong_AsLongLongAndOverflow(value.as_ptr(), &mut overflow) };
    (overflow == 0).then_some(word)
}

/// The key of the commonest positions: an int, or a tuple of ints, that fits two words.
#[inline(always)]
pub fn key_of_ints(position: &Bound<PyAny>, known_length: Option<usize>) -> Option<PositionKey> {
    let (mut bits, mut used) = (0, 0);
    let mut add = |value: &Bound<PyAny>| {
        let (code, width) = int_code(as_word(value)?)?;
        bits |= u128::from(code).unbounded_shl(used);
        used += width;
        (used <= 128).then_some(())
    };
    match known_length {
        None => add(position)?,
        Some(length) => {
            let tuple =
                position.cast_exact::<PyTuple>().ok().filter(|tuple| tuple.len() == length)?;
            for i in 0..length {
                add(&*tuple.get_borrowed_item(i).ok()?)?;
            }
        }
    }
    Some(PositionKey { short: [bits as u64, (bits >> 64) as u64], long: None })
}

/// The key of a position that is plain data.
pub fn plain_key(position: &Bound<PyAny>, length: Option<usize>) -> PyResult<Option<PositionKey>> {
    if let Some(key) = key_of_ints(position, length) {
        return Ok(Some(key));
    }
    let (numbered, budget) = (&PyDict::new(position.py()), &Budget::new(0, 1));
    match (Encoder { numbered, budget, checked: false }).key(position, length) {
        Err(Unfit::Stop(stop @ Stop::Foreign(_))) => Err(stop.into()),
        key => Ok(key.ok()),
    }
}

impl Encoder<'_, '_> {
    /// With `known_length`, the position is a tuple of that length, which the key leaves out.
    #[inline(always)]
    pub fn key(
        &self,
        position: &Bound<PyAny>,
        known_length: Option<usize>,
    ) -> Result<PositionKey, Unfit> {
        let mut key = KeyWriter::default();
        match known_length {
            Some(length) => match position.cast_exact::<PyTuple>() {
                Ok(tuple) if tuple.len() == length => self.items(&mut key, tuple, 0)?,
                _ => return Err(Unfit::Unchecked),
            },
            None => self.value(&mut key, position, 0)?,
        }
        Ok(PositionKey::new(key))
    }

    #[inline(always)]
    fn items(&self, key: &mut KeyWriter, tuple: &Bound<PyTuple>, depth: usize) -> Written {
        for item in tuple.iter_borrowed() {
            self.value(key, &item, depth + 1)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn value(&self, key: &mut KeyWriter, value: &Bound<PyAny>, depth: usize) -> Written {
        match as_word(value) {
            Some(word) => key.int(word),
            None => *key = self.other(std::mem::take(key), value, depth)?,
        }
        Ok(())
    }

    /// Takes the writer by value, so that the caller's can live in registers.
    fn other(
        &self,
        mut key: KeyWriter,
        value: &Bound<PyAny>,
        depth: usize,
    ) -> Result<KeyWriter, Unfit> {
        if depth > MAX_NESTING {
            return Err(Unfit::Stop(Stop::Size));
        }
        if let Ok(tuple) = value.cast_exact::<PyTuple>() {
            key.tag(TUPLE);
            key.int(tuple.len() as i64);
            self.items(&mut key, tuple, depth)?;
        } else if let Some(text) = value.cast_exact::<PyString>().ok().and_then(|s| s.to_str().ok())
        {
            key.tag(TEXT);
            key.int(text.len() as i64);
            text.bytes().for_each(|byte| key.bits(byte.into(), 8));
        } else if let Ok(bytes) = value.cast_exact::<PyBytes>() {
            // A negative length tells them from text.
            key.tag(TEXT);
            key.int(!(bytes.as_bytes().len() as i64));
            bytes.as_bytes().iter().for_each(|&byte| key.bits(byte.into(), 8));
        } else if let Ok(set) = value.cast_exact::<PyFrozenSet>() {
            self.set(&mut key, set, depth)?;
        } else if let Ok(truth) = value.cast_exact::<PyBool>() {
            key.int(truth.is_true().into());
        } else if value.is_none() {
            key.tag(NONE);
        } else if value.is_exact_instance_of::<PyInt>() {
            key.number(&value.extract::<BigInt>()?);
        } else {
            key.tag(OBJECT);
            key.int(self.number_of(value)?);
        }
        if key.bits_written() / 8 > MAX_POSITION_BYTES {
            return Err(Unfit::Stop(Stop::Size));
        }
        Ok(key)
    }

    fn set(&self, key: &mut KeyWriter, set: &Bound<PyFrozenSet>, depth: usize) -> Written {
        let bit = |member| as_word(&member).filter(|n| (0..128).contains(n)).map(|n| 1u128 << n);
        if let Some(mask) = set.iter().map(bit).sum::<Option<u128>>() {
            let bytes = 16 - mask.leading_zeros() as usize / 8;
            key.tag(SMALL_SET);
            key.int(bytes as i64);
            mask.to_le_bytes()[..bytes].iter().for_each(|&byte| key.bits(byte.into(), 8));
            return Ok(());
        }
        let mut members = Vec::with_capacity(set.len());
        let mut bits = 0;
        for member in set {
            let mut own = KeyWriter::default();
            self.value(&mut own, &member, depth + 1)?;
            bits += own.bits_written();
            if bits / 8 > MAX_POSITION_BYTES {
                return Err(Unfit::Stop(Stop::Size));
            }
            members.push((own.bits_written(), own.finish()));
        }
        members.sort_unstable();
        key.tag(SET);
        key.int(members.len() as i64);
        members.iter().for_each(|(length, member)| key.append(member, *length));
        Ok(())
    }

    fn number_of(&self, value: &Bound<PyAny>) -> Result<i64, Unfit> {
        // Not the dictionary's size: hashing runs Python code, which may let another thread in.
        static NEXT: AtomicI64 = AtomicI64::new(0);
        match self.numbered.get_item(value) {
            Ok(Some(number)) => return Ok(number.extract()?),
            Err(error)
                if self.checked
                    || !error.is_instance_of::<pyo3::exceptions::PyTypeError>(value.py()) =>
            {
                return Err(error.into());
            }
            _ if !self.checked => return Err(Unfit::Unchecked),
            _ => {}
        }
        self.budget.charge(OBJECT_BYTES).map_err(Unfit::Stop)?;
        let fresh = NEXT.fetch_add(1, Relaxed);
        Ok(self.numbered.call_method1("setdefault", (value, fresh))?.extract()?)
    }
}
