//! Python's values as the runtime's, and back.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple};

use crate::compile::runtime::Data;
use crate::compile::runtime::word::{Kind, NONE_CODE, int};
use crate::key::MAX_NESTING;

const MOST_ITEMS: usize = 1 << 23;

/// A copy of a value, which no longer needs the GIL.
#[pyclass(frozen, name = "Data", module = "winlose._core")]
pub struct PyData(pub Data);

#[pymethods]
impl PyData {
    /// `classes` numbers what is not built in, or refuses it: see `_compile/constants.py`.
    #[new]
    fn new(value: &Bound<PyAny>, classes: &Bound<PyAny>) -> PyResult<Self> {
        Copier { classes, items: 0, has_bools: false }.copy(value, 0).map(Self)
    }
}

struct Copier<'a, 'py> {
    classes: &'a Bound<'py, PyAny>,
    items: usize,
    has_bools: bool,
}

impl Copier<'_, '_> {
    fn copy(&mut self, value: &Bound<PyAny>, depth: usize) -> PyResult<Data> {
        self.items += 1;
        if depth >= MAX_NESTING || self.items > MOST_ITEMS {
            self.classes.call_method0("refuse_size")?;
        }
        let is_bool = value.is_exact_instance_of::<PyBool>();
        if is_bool && !std::mem::replace(&mut self.has_bools, true) {
            self.classes.setattr("has_bools", true)?;
        }
        if (is_bool || value.is_exact_instance_of::<PyInt>())
            && let Some(number) = value.extract().ok().filter(|&number| int(number).is_some())
        {
            return Ok(Data::Int(number));
        }
        if value.is_none() {
            return Ok(Data::Symbol(NONE_CODE));
        }
        if let Some(text) = value.cast_exact::<PyString>().ok().and_then(|text| text.to_str().ok())
        {
            self.items += text.len();
            let letters = text.chars().map(|letter| Data::Symbol(letter.into()));
            return Ok(Data::Object(Kind::Str, 0, letters.collect()));
        }
        let built_in = [
            (value.is_exact_instance_of::<PyTuple>(), Kind::Tuple),
            (value.is_exact_instance_of::<PyFrozenSet>(), Kind::FrozenSet),
            (value.is_exact_instance_of::<PyList>(), Kind::List),
            (value.is_exact_instance_of::<PySet>(), Kind::Set),
            (value.is_exact_instance_of::<PyDict>(), Kind::Dict),
        ];
        let (kind, class) = match built_in.into_iter().find(|(is_one, _)| *is_one) {
            Some((_, kind)) => (kind, 0),
            None => match self.classes.call_method1("number", (value,))?.extract()? {
                class if value.is_instance_of::<PyTuple>() => (Kind::Record, class),
                class if value.is_instance_of::<PyDict>() => (Kind::Dict, class),
                class if self.classes.getattr("move_type")?.is(value.get_type()) => {
                    let fields = self.classes.call_method1("as_record", (value,))?;
                    let fields = fields.try_iter()?.map(|field| self.copy(&field?, depth + 1));
                    return Ok(Data::Object(Kind::Record, class, fields.collect::<PyResult<_>>()?));
                }
                label => return Ok(Data::Symbol(NONE_CODE + label as u32)),
            },
        };
        let items = match value.cast::<PyDict>() {
            Ok(dict) => dict.items().into_any(),
            Err(_) => value.clone(),
        };
        let items = items.try_iter()?.map(|item| self.copy(&item?, depth + 1));
        Ok(Data::Object(kind, class, items.collect::<PyResult<_>>()?))
    }
}

pub fn to_python<'py>(data: &Data, classes: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = classes.py();
    let letter = |code: u32| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
    let (kind, class, items) = match *data {
        Data::Int(number) => return number.into_bound_py_any(py),
        Data::Symbol(NONE_CODE) => return Ok(py.None().into_bound(py)),
        Data::Symbol(code @ ..NONE_CODE) => return letter(code).into_bound_py_any(py),
        Data::Symbol(code) => return classes.call_method1("label", (code - NONE_CODE,)),
        Data::Object(kind, class, ref items) => (kind, class, items),
    };
    let items = items.iter().map(|item| to_python(item, classes));
    let items = PyTuple::new(py, items.collect::<PyResult<Vec<_>>>()?)?;
    match kind {
        Kind::Str => PyString::new(py, "").call_method1("join", (items,)),
        Kind::Record => classes.call_method1("record", (class, items)),
        Kind::FrozenSet => py.get_type::<PyFrozenSet>().call1((items,)),
        Kind::Set => py.get_type::<PySet>().call1((items,)),
        Kind::Dict => py.get_type::<PyDict>().call1((items,)),
        Kind::List | Kind::Deque => Ok(items.to_list().into_any()),
        Kind::Tuple | Kind::Sum => Ok(items.into_any()),
    }
}
