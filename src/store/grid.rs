//! The positions that a table asks about, without listing them.

use std::ops::Range;

use smallvec::SmallVec;

use crate::stop::Result;
use crate::structure::Bounds;

#[derive(Clone, Copy)]
pub enum Values<'a> {
    Steps { start: i64, step: i64 },
    Listed(&'a [i64]),
}

/// One coordinate of every cell. A step along axis `d` moves `strides[d]` places in `values`.
pub struct Column<'a> {
    pub values: Values<'a>,
    pub strides: Vec<usize>,
}

/// A table of at least one axis and one cell, numbered in C order.
pub struct Grid<'a> {
    pub shape: Vec<usize>,
    pub columns: Vec<Column<'a>>,
}

/// One coordinate along a run.
#[derive(Clone, Copy)]
pub enum Lane<'a> {
    Steps { start: i64, step: i64 },
    Listed { values: &'a [i64], stride: usize },
}

/// Consecutive cells along the last axis.
pub struct Run<'a> {
    pub cells: Range<usize>,
    pub lanes: SmallVec<[Lane<'a>; 4]>,
}

impl Lane<'_> {
    #[inline(always)]
    pub fn at(&self, offset: usize) -> i64 {
        match *self {
            // The sum fits even where the product does not.
            Self::Steps { start, step } => start.wrapping_add(step.wrapping_mul(offset as i64)),
            Self::Listed { values, stride } => values[offset * stride],
        }
    }
}

impl Run<'_> {
    /// Visits each cell's number and coordinates.
    #[inline(always)]
    pub fn each<N: From<i64>>(
        &self,
        mut visit: impl FnMut(usize, &[N]) -> Result<()>,
    ) -> Result<()> {
        let mut coordinates: SmallVec<[N; 4]> = self.lanes.iter().map(|_| 0.into()).collect();
        let (coordinates, lanes) = (&mut coordinates[..], &self.lanes[..]);
        for (offset, cell) in self.cells.clone().enumerate() {
            for (coordinate, lane) in coordinates.iter_mut().zip(lanes) {
                *coordinate = lane.at(offset).into();
            }
            visit(cell, coordinates)?;
        }
        Ok(())
    }
}

impl<'a> Grid<'a> {
    /// The table of one position.
    pub fn single(coordinates: &[i64]) -> Self {
        let column = |&start| Column { values: Values::Steps { start, step: 0 }, strides: vec![0] };
        Self { shape: vec![1], columns: coordinates.iter().map(column).collect() }
    }

    pub fn cells(&self) -> usize {
        self.shape.iter().product()
    }

    /// The smallest box that holds every cell.
    pub fn bounds(&self) -> Bounds {
        self.columns.iter().map(|column| self.extent(column)).collect()
    }

    /// The cell that holds a position, in a grid of ranges and single values.
    pub fn cell_at(&self, position: &[i64]) -> Option<usize> {
        self.columns.iter().zip(position).try_fold(0, |cell, (column, &at)| {
            let Values::Steps { start, step } = column.values else { return None };
            let Some(axis) = column.strides.iter().position(|&stride| stride != 0) else {
                return (at == start).then_some(cell);
            };
            let distance = at.checked_sub(start)?;
            let index = usize::try_from(distance.checked_div(step)?).ok()?;
            (distance % step == 0 && index < self.shape[axis])
                .then(|| cell + index * self.shape[axis + 1..].iter().product::<usize>())
        })
    }

    fn extent(&self, column: &Column<'a>) -> (i64, i64) {
        match column.values {
            Values::Listed(values) => values
                .iter()
                .fold((i64::MAX, i64::MIN), |(low, high), &v| (low.min(v), high.max(v))),
            Values::Steps { start, .. } => {
                let last = self.lane(column, self.cells() - 1).at(0);
                (start.min(last), start.max(last))
            }
        }
    }

    fn lane(&self, column: &Column<'a>, cell: usize) -> Lane<'a> {
        let (mut rest, mut place) = (cell, 0);
        for (size, stride) in self.shape.iter().zip(&column.strides).rev() {
            place += rest % size * stride;
            rest /= size;
        }
        let stride = column.strides[self.shape.len() - 1];
        match column.values {
            Values::Steps { start, step } => Lane::Steps {
                start: Lane::Steps { start, step }.at(place),
                step: step.wrapping_mul(stride as i64),
            },
            Values::Listed(values) if stride == 0 => Lane::Steps { start: values[place], step: 0 },
            Values::Listed(values) => Lane::Listed { values: &values[place..], stride },
        }
    }

    /// The given cells, cut where the last axis wraps.
    pub fn runs(&self, mut cells: Range<usize>) -> impl Iterator<Item = Run<'a>> {
        let width = self.shape[self.shape.len() - 1];
        std::iter::from_fn(move || {
            let first = cells.start;
            cells.start = cells.end.min((first / width + 1) * width);
            (first < cells.end).then(|| Run {
                cells: first..cells.start,
                lanes: self.columns.iter().map(|column| self.lane(column, first)).collect(),
            })
        })
    }
}
