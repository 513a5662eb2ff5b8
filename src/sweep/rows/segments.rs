//! Marking forward from each losing cell the segments of cells that move to it. It needs no table.
//!
//! A segment along a row is filled in when that row comes. One that crosses rows raises a flag for
//! its line, from its first row to its last.

use super::bits::{Span, add_bits, comb};
use super::frame::Frame;
use super::preimage::{Preimage, Segment, Values};
use crate::budget::{Lease, Meter, try_push};
use crate::stop::{Result, Stop};

/// A flag for each line in one direction, numbered so that those of a row are consecutive.
struct Lines {
    direction: Vec<i64>,
    /// The first axis that the direction moves along.
    pivot: usize,
    strides: Vec<i64>,
    /// The number of the line through the origin, and what a step takes off the sum of the strides.
    origin: i64,
    drift: i64,
    count: usize,
    /// Raised by segments that run to the edge of the domain.
    flags: Vec<u64>,
    /// The same for other segments, with how many lie over each line. Empty until there is one.
    passing: Vec<u64>,
    counts: Vec<u32>,
}

impl Lines {
    /// Without its flags. `None` if there are too many to number.
    fn new(direction: &[i64], sizes: &[i64]) -> Option<Self> {
        let pivot = direction.iter().position(|&step| step != 0)?;
        let most_steps = (sizes[pivot] - 1) / direction[pivot];
        let (mut strides, mut origin, mut drift, mut count) = (sizes.to_vec(), 0, 0, 1i64);
        for (axis, &step) in direction.iter().enumerate().rev() {
            let swept = if axis == pivot { 0 } else { step.checked_mul(most_steps)? };
            let size = if axis == pivot { step } else { sizes[axis].checked_add(swept.abs())? };
            strides[axis] = count;
            count = count.checked_mul(size).filter(|&count| count < 1 << 48)?;
            origin += strides[axis] * swept.max(0);
            drift += strides[axis] * step;
        }
        let (direction, count) = (direction.to_vec(), count as usize);
        let (flags, passing, counts) = Default::default();
        Some(Self { direction, pivot, strides, origin, drift, count, flags, passing, counts })
    }

    #[inline(always)]
    fn through(&self, cell: &[i64]) -> i64 {
        let steps = match self.direction[self.pivot] {
            1 => cell[self.pivot],
            step => cell[self.pivot] / step,
        };
        let products = self.strides.iter().zip(cell).map(|(stride, at)| stride.wrapping_mul(*at));
        products.fold(self.origin, i64::wrapping_add).wrapping_sub(steps.wrapping_mul(self.drift))
    }
}

#[derive(Clone, Copy)]
enum Action {
    /// Marks cells of the row.
    Fill,
    Raise,
    Enter,
    Leave,
}

/// What is to be done when a row comes.
#[derive(Clone, Copy)]
struct Event {
    /// Its place in a page of 256 rows.
    row: u8,
    action: Action,
    family: u16,
    /// So many cells from this one, or else this line.
    count: u32,
    first: i64,
}

/// How the segments of one family are marked.
struct Course {
    /// Its place among the sets of lines, if its segments can cross rows.
    lines: Option<usize>,
    /// From one source to the next, in rows and along a row.
    rows: i64,
    stride: i64,
    /// The row and span that it last filled, for each residue of the stride. Long segments that
    /// overlap would otherwise take quadratic time.
    filled: Vec<(usize, Span)>,
}

pub struct Segments<'a> {
    sizes: &'a [i64],
    preimages: &'a [Preimage],
    courses: Vec<Course>,
    lines: Vec<Lines>,
    /// The events of each later page, and of each row of this one.
    pages: Vec<Vec<Event>>,
    rows: Vec<Vec<Event>>,
    waiting: usize,
    number: usize,
    /// For the flags, and for the events.
    leases: [Lease<'a>; 2],
}

/// Whether two cells of the box in different rows can lie this far apart.
fn crosses(direction: &[i64], sizes: &[i64]) -> bool {
    direction[..sizes.len() - 1].iter().any(|&step| step != 0)
        && direction.iter().zip(sizes).all(|(step, size)| step.abs() < *size)
}

#[inline(always)]
fn row_of(cell: &[i64], sizes: &[i64]) -> i64 {
    let outer = cell.iter().zip(&sizes[..sizes.len() - 1]);
    outer.fold(0, |row: i64, (at, size)| row.wrapping_mul(*size).wrapping_add(*at))
}

impl<'a> Segments<'a> {
    pub fn new<'b: 'a>(
        preimages: &'a [Preimage],
        frame: &'a Frame,
        meter: &mut Meter<'b>,
    ) -> Result<Self> {
        let (sizes, mut lease) = (&frame.sizes[..], Lease::new(meter.budget));
        let (mut lines, mut courses) = (Vec::<Lines>::new(), Vec::new());
        for Preimage { direction, .. } in preimages {
            let mut own = lines.iter().position(|known| known.direction == *direction);
            if own.is_none() && crosses(direction, sizes) {
                let new = Lines::new(direction, sizes).ok_or(Stop::Memory)?;
                own = Some(lines.len());
                lines.push(Lines { flags: lease.vec(new.count.div_ceil(64), 0, meter)?, ..new });
            }
            let (rows, stride) = (row_of(direction, sizes), direction[frame.inner()].max(1));
            let filled = vec![(usize::MAX, 0..0); stride.min(256) as usize];
            courses.push(Course { lines: own, rows, stride, filled });
        }
        let count = if preimages.is_empty() { 0 } else { frame.rows() / 256 + 1 };
        let mut pages = lease.room_for(count)?;
        pages.resize_with(count, Vec::new);
        let (rows, leases) = (vec![Vec::new(); 256], [lease, Lease::new(meter.budget)]);
        let (waiting, number) = Default::default();
        Ok(Self { sizes, preimages, courses, lines, pages, rows, waiting, number, leases })
    }

    pub fn is_empty(&self) -> bool {
        self.preimages.is_empty()
    }

    /// Moves on to the next row, and fills in the segments along it.
    #[inline]
    pub fn begin(&mut self, number: usize, row: &mut [u64]) {
        self.number = number;
        if self.waiting == 0 {
            return;
        }
        if number.is_multiple_of(256) {
            for event in std::mem::take(&mut self.pages[number / 256]) {
                self.rows[usize::from(event.row)].push(event);
            }
        }
        while let Some(Event { action, family, count, first, .. }) = self.rows[number % 256].pop() {
            self.waiting -= 1;
            self.act(action, family.into(), first, count.into(), row);
        }
    }

    /// Adds the flags of the lines through a span of the row.
    #[inline]
    pub fn mark(&self, at: &mut [i64], span: &Span, row: &mut [u64]) {
        at[at.len() - 1] = span.start;
        for lines in &self.lines {
            let first = lines.through(at);
            add_bits(row, span, &lines.flags, first);
            if !lines.passing.is_empty() {
                add_bits(row, span, &lines.passing, first);
            }
        }
    }

    /// Marks forward from a losing cell of the row.
    pub fn lose(&mut self, at: &[i64], row: &mut [u64], meter: &mut Meter) -> Result<()> {
        let mut values = Values::default();
        values[1..=at.len()].copy_from_slice(at);
        for (family, preimage) in self.preimages.iter().enumerate() {
            preimage.each(&mut values, &mut |segment| {
                meter.tick(1)?;
                self.add(family, segment, at[at.len() - 1], row, meter)
            })?;
        }
        Ok(())
    }

    /// Cells up to `solved` in this row are passed over: a guard means nothing at some cells.
    #[inline]
    fn add(
        &mut self,
        family: usize,
        Segment { origin, steps, line }: Segment,
        solved: i64,
        row: &mut [u64],
        meter: &mut Meter,
    ) -> Result<()> {
        let (direction, now) = (&self.preimages[family].direction, self.number as i64);
        let mut cell = [0; super::MOST_AXES];
        let cell = &mut cell[..origin.len()];
        (0..cell.len()).for_each(|axis| cell[axis] = origin[axis] + steps.start * direction[axis]);
        let Course { lines, rows, stride, .. } = self.courses[family];
        let (mut first, column) = (row_of(cell, self.sizes), cell[cell.len() - 1]);
        let count = steps.end - steps.start;
        let Some(lines) = lines.filter(|_| count > 1) else {
            let skipped =
                if first == now && column <= solved { (solved - column) / stride + 1 } else { 0 };
            let (column, count) = (column + skipped * stride, count - skipped);
            return match count > 0 && first >= now {
                true => self.schedule(first, Action::Fill, family, (column, count), row),
                false => Ok(()),
            };
        };
        let (last, own) = (first + (count - 1) * rows, self.lines[lines].through(cell));
        if first <= now && now <= last {
            let passed = (now - first) / rows;
            let column = column + passed * direction[cell.len() - 1];
            if first + passed * rows == now && column > solved {
                row[column as usize / 64] |= 1 << (column % 64);
            }
        }
        if last <= now {
            return Ok(());
        }
        // The flag may go up at once if no cell of the line is still to come before the segment.
        if steps.start == line.start || first - rows <= now {
            first = now;
        }
        if steps.end == line.end {
            return self.schedule(first, Action::Raise, family, (own, 0), row);
        }
        let lines = &mut self.lines[lines];
        if lines.counts.is_empty() {
            lines.passing = self.leases[0].vec(lines.flags.len(), 0, meter)?;
            lines.counts = self.leases[0].vec(lines.count, 0, meter)?;
        }
        self.schedule(first, Action::Enter, family, (own, 0), row)?;
        self.schedule(last + 1, Action::Leave, family, (own, 0), row)
    }

    #[inline]
    fn schedule(
        &mut self,
        when: i64,
        action: Action,
        family: usize,
        (first, count): (i64, i64),
        row: &mut [u64],
    ) -> Result<()> {
        let when = when as usize;
        if when == self.number {
            self.act(action, family, first, count, row);
            return Ok(());
        }
        self.waiting += 1;
        self.leases[1].cover(2 * self.waiting * size_of::<Event>())?;
        let list = match when / 256 == self.number / 256 {
            true => &mut self.rows[when % 256],
            false => &mut self.pages[when / 256],
        };
        let count = u32::try_from(count).map_err(|_| Stop::Memory)?;
        try_push(list, Event { row: when as u8, action, family: family as u16, count, first })
    }

    #[inline]
    fn act(&mut self, action: Action, family: usize, first: i64, count: i64, row: &mut [u64]) {
        let Course { lines, stride, filled, .. } = &mut self.courses[family];
        let (line, stride) = (first as usize, *stride);
        match (action, lines.map(|lines| &mut self.lines[lines])) {
            (Action::Raise, Some(lines)) => lines.flags[line / 64] |= 1 << (line % 64),
            (Action::Enter | Action::Leave, Some(Lines { passing, counts, .. })) => {
                let change = if matches!(action, Action::Enter) { 1 } else { -1 };
                counts[line] = counts[line].wrapping_add_signed(change);
                passing[line / 64] &= !(1 << (line % 64));
                passing[line / 64] |= u64::from(counts[line] > 0) << (line % 64);
            }
            _ if count == 1 => row[line / 64] |= 1 << (line % 64),
            _ => {
                let mut fill = |span: Span| comb(&span, stride, |word, bits| row[word] |= bits);
                let (span, residue) = (first..first + (count - 1) * stride + 1, first % stride);
                let (number, old) = &mut filled[residue as usize % 256];
                let joins = span.start < old.end && old.start < span.end;
                if joins && *number == self.number && old.start % stride == residue {
                    fill(span.start..old.start);
                    fill(old.end - 1..span.end);
                    *old = span.start.min(old.start)..span.end.max(old.end);
                } else {
                    fill(span.clone());
                    (*number, *old) = (self.number, span);
                }
            }
        }
    }
}
