//! NumPy arrays as the solvers' grids and buffers.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use crate::store::{Buffer, Cells, Column, Grid, Values};

/// The crate `numpy` runs Python code on first use, and panics if Ctrl-C comes then.
pub fn load_numpy(py: Python) -> PyResult<()> {
    py.import("numpy")?;
    PyArray1::<i8>::zeros(py, 0, false).try_readonly()?;
    Ok(())
}

enum ColumnArg<'py> {
    Listed(PyReadonlyArray1<'py, i64>, Vec<usize>),
    Steps(i64, i64, Vec<usize>),
}

// The enums here do not derive this. The derived code words an error for each variant that does
// not fit, which runs Python code, and then drops that error with any Ctrl-C that came meanwhile.
impl<'py> FromPyObject<'_, 'py> for ColumnArg<'py> {
    type Error = PyErr;

    fn extract(column: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if column.len()? == 2 {
            column.extract().map(|(array, strides)| Self::Listed(array, strides))
        } else {
            column.extract().map(|(start, step, strides)| Self::Steps(start, step, strides))
        }
    }
}

/// A shape and its columns.
#[derive(FromPyObject)]
pub struct GridArg<'py>(Vec<usize>, Vec<ColumnArg<'py>>);

impl GridArg<'_> {
    pub fn grid(&self) -> PyResult<Grid<'_>> {
        let columns = self.1.iter().map(|column| {
            let (values, strides) = match column {
                ColumnArg::Listed(array, strides) => (Values::Listed(array.as_slice()?), strides),
                &ColumnArg::Steps(start, step, ref strides) => {
                    (Values::Steps { start, step }, strides)
                }
            };
            Ok(Column { values, strides: strides.clone() })
        });
        Ok(Grid { shape: self.0.clone(), columns: columns.collect::<PyResult<_>>()? })
    }
}

enum CellsArg<'py> {
    Bytes(PyReadwriteArray1<'py, i8>),
    Words(PyReadwriteArray1<'py, i64>),
}

impl<'py> FromPyObject<'_, 'py> for CellsArg<'py> {
    type Error = PyErr;

    fn extract(cells: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(if cells.is_instance_of::<PyArray1<i8>>() {
            Self::Bytes(cells.extract()?)
        } else {
            Self::Words(cells.extract()?)
        })
    }
}

/// Flat arrays for the values and, if cells may be masked, for the gaps.
#[derive(FromPyObject)]
pub struct BufferArg<'py>(CellsArg<'py>, Option<PyReadwriteArray1<'py, u8>>);

impl BufferArg<'_> {
    pub fn buffer(&mut self) -> PyResult<Buffer<'_>> {
        let values = match &mut self.0 {
            CellsArg::Bytes(array) => Cells::Bytes(array.as_slice_mut()?),
            CellsArg::Words(array) => Cells::Words(array.as_slice_mut()?),
        };
        Ok(Buffer::new(values, self.1.as_mut().map(|gaps| gaps.as_slice_mut()).transpose()?))
    }
}
