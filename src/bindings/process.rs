//! What the module does once, so that the process can fork or run out of memory at any moment.

use num_bigint::{BigInt, BigUint};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::{fork, reserve};

#[pyfunction]
fn before() {
    fork::before();
}

#[pyfunction]
fn after_in_parent() {
    fork::after_in_parent();
}

#[pyfunction]
fn after_in_child() {
    fork::after_in_child();
}

pub fn prepare(py: Python) -> PyResult<()> {
    // If there is no room now, the first question says so.
    let _ = reserve::ensure();
    fill_caches(py)?;
    // Windows has no fork.
    if let Some(register) = py.import("os")?.getattr_opt("register_at_fork")? {
        let hooks = PyDict::new(py);
        hooks.set_item("before", wrap_pyfunction!(before, py)?)?;
        hooks.set_item("after_in_parent", wrap_pyfunction!(after_in_parent, py)?)?;
        hooks.set_item("after_in_child", wrap_pyfunction!(after_in_child, py)?)?;
        register.call((), Some(&hooks))?;
    }
    Ok(())
}

/// pyo3 waits for the GIL while it fills a cache of names or types, so a fork can land there.
fn fill_caches(py: Python) -> PyResult<()> {
    let large = BigInt::from(u128::MAX).into_pyobject(py)?;
    large.extract::<BigInt>()?;
    large.extract::<BigUint>()?.into_pyobject(py)?;
    // Fetching an error compares its type with that of a panic.
    let _ = large.extract::<i64>();
    crate::cpython::parts_attribute(py);
    Ok(())
}
