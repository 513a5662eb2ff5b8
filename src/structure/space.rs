//! A box of integer positions, numbered in the order in which a sweep visits them.

/// The least and the greatest coordinate on each axis.
pub type Bounds = Vec<(i64, i64)>;

/// The number of positions, if a word holds it.
pub fn volume(bounds: &Bounds) -> Option<usize> {
    let size =
        |&(low, high): &(i64, i64)| usize::try_from(high.checked_sub(low)?).ok()?.checked_add(1);
    bounds.iter().try_fold(1, |volume: usize, axis| volume.checked_mul(size(axis)?))
}

#[derive(Clone, Copy)]
pub struct Axis {
    pub low: i64,
    pub size: usize,
    /// Negative where the sweep runs downwards.
    pub stride: i64,
}

impl Axis {
    pub fn high(&self) -> i64 {
        self.low + (self.size - 1) as i64
    }
}

#[derive(Clone)]
pub struct Space {
    axes: Vec<Axis>,
    /// From the innermost axis outwards.
    order: Vec<usize>,
    offset: i64,
    volume: usize,
    weights: Option<Vec<i64>>,
}

impl Space {
    /// `order` goes from the outermost axis inwards, and tells which ones rise. Rows are padded to
    /// a multiple of `alignment` cells. The volume must fit in memory.
    pub fn new(bounds: &Bounds, order: &[(usize, bool)], alignment: usize) -> Self {
        let axis =
            |&(low, high): &(i64, i64)| Axis { low, size: (high - low) as usize + 1, stride: 0 };
        let mut axes: Vec<Axis> = bounds.iter().map(axis).collect();
        let (mut offset, mut volume) = (0i64, 1);
        for &(index, rising) in order.iter().rev() {
            let axis = &mut axes[index];
            axis.stride = if rising { volume as i64 } else { -(volume as i64) };
            let first = if rising { axis.low } else { axis.high() };
            offset = offset.wrapping_sub(first.wrapping_mul(axis.stride));
            volume = (volume * axis.size).next_multiple_of(alignment);
        }
        let order = order.iter().rev().map(|&(index, _)| index).collect();
        Self { axes, order, offset, volume, weights: None }
    }

    /// The same cells, to be visited level by level, where a level is a weighted sum of the
    /// coordinates. The innermost axis has weight 1, and makes up the sum.
    pub fn in_levels(self, weights: Vec<i64>) -> Option<Self> {
        let space = Self { weights: Some(weights), ..self };
        (space.step().1 > 0).then_some(space)
    }

    pub fn weights(&self) -> Option<&[i64]> {
        self.weights.as_deref()
    }

    /// What a sweep adds to two of the coordinates, and to the cell, to go to the next position.
    pub fn step(&self) -> ([(usize, i64); 2], i64) {
        let (inner, direction) = self.inner_axis();
        let Some(weights) = &self.weights else { return ([(inner, direction), (inner, 0)], 1) };
        let (axis, stride) = (self.order[1], self.axes[self.order[1]].stride);
        let back = -stride.signum() * weights[axis];
        ([(axis, stride.signum()), (inner, back)], stride.abs() + back * direction)
    }

    /// Takes so many steps of a sweep.
    pub fn walk(&self, position: &mut [i64], steps: usize) {
        for (axis, step) in self.step().0 {
            position[axis] = position[axis].wrapping_add(step * steps as i64);
        }
    }

    /// The box in C order.
    pub fn rising(bounds: &Bounds, alignment: usize) -> Self {
        Self::new(bounds, &Vec::from_iter((0..bounds.len()).map(|axis| (axis, true))), alignment)
    }

    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// A cell is this plus each coordinate times its stride, in wrapping arithmetic.
    pub fn offset(&self) -> i64 {
        self.offset
    }

    pub fn volume(&self) -> usize {
        self.volume
    }

    /// The axis along which cells are consecutive, and its direction.
    pub fn inner_axis(&self) -> (usize, i64) {
        (self.order[0], self.axes[self.order[0]].stride)
    }

    /// The axes from the outermost in, and whether each rises.
    pub fn order(&self) -> Vec<(usize, bool)> {
        self.order.iter().rev().map(|&index| (index, self.axes[index].stride > 0)).collect()
    }

    #[inline(always)]
    pub fn cell(&self, position: &[i64]) -> Option<usize> {
        let mut cell = self.offset;
        for (axis, &coordinate) in self.axes.iter().zip(position) {
            if coordinate.wrapping_sub(axis.low) as usize >= axis.size {
                return None;
            }
            cell = cell.wrapping_add(coordinate.wrapping_mul(axis.stride));
        }
        Some(cell as usize)
    }

    pub fn bounds(&self) -> Bounds {
        self.axes.iter().map(|axis| (axis.low, axis.high())).collect()
    }

    pub fn covers(&self, bounds: &Bounds) -> bool {
        self.axes
            .iter()
            .zip(bounds)
            .all(|(axis, &(low, high))| axis.low <= low && high <= axis.high())
    }

    /// The first position of each row of a box inside this one, in order, and the rows' length.
    pub fn rows(&self, bounds: &Bounds) -> (impl Iterator<Item = Vec<i64>> + Send, usize) {
        let ends = |index: usize| {
            let (low, high) = bounds[index];
            if self.axes[index].stride > 0 { (low, high) } else { (high, low) }
        };
        let first = (0..bounds.len()).map(|index| ends(index).0).collect();
        let rows = std::iter::successors(Some(first), move |row: &Vec<i64>| {
            let mut next = row.clone();
            for &index in &self.order[1..] {
                if next[index] != ends(index).1 {
                    next[index] += self.axes[index].stride.signum();
                    return Some(next);
                }
                next[index] = ends(index).0;
            }
            None
        });
        let (low, high) = bounds[self.order[0]];
        (rows, (high - low) as usize + 1)
    }
}
