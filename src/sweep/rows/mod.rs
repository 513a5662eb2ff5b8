//! Who wins, a row of bits at a time.
//!
//! A family whose moves slide one lane of cells onto another is read by shifting words. Any other
//! linear family, and every long ray, is marked forward from the losing cells, which rays make rare.

mod along;
mod bits;
mod columns;
mod ends;
mod frame;
mod preimage;
mod segments;
mod shifts;
mod solver;

use crate::budget::{Lease, Meter};
use crate::stop::Result;
use crate::structure::{Atom, Closure, End, Ending, Families, Family, Term};
use bits::comb;
use columns::{Finished, columns_with_moves};
use ends::Ends;
use frame::{Frame, Linear, coordinate};
use preimage::Preimage;
use shifts::Slide;
use solver::Solver;

const MOST_AXES: usize = 8;
/// A loop of fewer turns leaves losses so dense that it is quicker as that many shifts.
const LONG_LOOP: i64 = 48;

/// How each family is read.
pub struct Rows {
    frame: Frame,
    domain: Linear,
    ends: Ends,
    from_rows: Vec<Slide>,
    /// Each with its number of columns.
    from_columns: Vec<(Slide, i64)>,
    preimages: Vec<Preimage>,
    /// Some long ray makes losses rare.
    pub is_sparse: bool,
}

impl Rows {
    /// The families must be whole and have no sums, and the closure must have fewer than 2⁶⁰ cells.
    /// Without a table, no finished row is read. The error is the yield that cannot be read.
    pub fn new(
        families: &Families,
        (closure, order): (&Closure, &[(usize, bool)]),
        misere: bool,
        has_table: bool,
    ) -> Result<Self, usize> {
        let frame = Frame::new(families, closure, order);
        let (mut from_rows, mut from_columns, mut preimages) = (vec![], vec![], vec![]);
        let mut is_sparse = false;
        for family in &frame.moves {
            let is_long = family.counters.iter().any(|counter| {
                let turn = Term::from(Atom::Turn(counter.number));
                frame.allows(&family.guard, [&turn - &LONG_LOOP.into()])
            });
            let segments = || {
                Preimage::all(family, &frame)
                    .filter(|new| preimages.len() + new.len() <= usize::from(u16::MAX))
            };
            let in_rows =
                || Slide::new(family, &frame, frame.inner()).filter(|it| has_table || it.stays);
            if let Some(new) = is_long.then(segments).flatten() {
                is_sparse = true;
                preimages.extend(new);
            } else if let Some(slide) = in_rows() {
                from_rows.push(slide);
            } else if let Some(slide) = in_columns(family, &frame).filter(|_| has_table) {
                from_columns.push((slide, columns_with_moves(family, &frame)));
            } else {
                let new = segments().ok_or(family.origin)?;
                preimages.extend(new);
            }
        }
        let domain = frame.along_row(&frame.domain);
        let ends = Ends::new(&frame, misere);
        Ok(Self { frame, domain, ends, from_rows, from_columns, preimages, is_sparse })
    }

    /// For a game with the same possible positions and no moves, in C order.
    pub fn without_moves(families: &Families, closure: &Closure) -> Self {
        let gaps = families.ends.iter().filter(|end| end.how == Ending::Impossible);
        let families = Families {
            ends: gaps.map(|end| End { guard: end.guard.clone(), how: end.how }).collect(),
            possible: families.possible.clone(),
            tables: families.tables.clone(),
            ..Families::default()
        };
        let order = Vec::from_iter((0..closure.bounds.len()).map(|axis| (axis, true)));
        Self::new(&families, (closure, &order), false, true).expect("there is no move to read")
    }

    /// An estimate of the sweep's time.
    pub fn nanos(&self) -> f64 {
        let (rows, length) = (self.frame.rows() as f64, self.frame.length() as f64);
        let turns = |slide: &Slide| if slide.is_unrolled() { length.sqrt() } else { 1.0 };
        let shifts = self.from_rows.iter().map(turns).sum::<f64>() + self.from_columns.len() as f64;
        let per_cell = if self.ends.is_slow() { 20.0 } else { 0.05 + 0.01 * shifts.min(64.0) };
        rows * (40.0 + 40.0 * shifts + length * (per_cell + 30.0 * self.segments_per_cell()))
    }

    /// How many segments are marked, going by a few cells that are spread through the box.
    fn segments_per_cell(&self) -> f64 {
        const SAMPLES: i64 = 16;
        let sample = |number: i64| {
            let place = |(size, step): (&i64, i64)| {
                size * (2 * (number * step % SAMPLES) + 1) / (2 * SAMPLES)
            };
            let cell = Vec::from_iter(self.frame.sizes.iter().zip((1..).step_by(4)).map(place));
            let all = self.preimages.iter().map(|preimage| preimage.sample(&cell));
            let (share, count) = all.fold((0.25, 0), |(a, m), (b, n)| (f64::min(a, b), m + n));
            let is_stated = self.ends.loses(&self.frame, &cell);
            (share * count as f64, if is_stated { count as f64 / SAMPLES as f64 } else { 0.0 })
        };
        let (mut samples, stated): (Vec<_>, Vec<_>) = (0..SAMPLES).map(sample).unzip();
        // Cells near the far edges have short segments, though the rays of others cover them.
        samples.retain(|&work| work > 0.0);
        samples.sort_by(f64::total_cmp);
        samples.get(samples.len() / 3).copied().unwrap_or(0.0) + stated.iter().sum::<f64>()
    }

    /// Whether some cells of the box are impossible, or lie beyond the closure's limits.
    pub fn has_gaps(&self) -> bool {
        self.frame.has_impossible || !self.frame.limits.is_empty()
    }

    /// Whether some move is read from a finished row.
    pub fn reads_table(&self) -> bool {
        !self.from_columns.is_empty() || self.from_rows.iter().any(|slide| !slide.stays)
    }

    /// The number of rows, and of cells in each.
    pub fn size(&self) -> (usize, usize) {
        (self.frame.rows(), self.frame.length() as usize)
    }

    /// How many families are read as shifts, and how many as segments.
    pub fn counts(&self) -> (usize, usize) {
        let shifts = self.from_rows.len() + self.from_columns.len();
        (shifts, self.frame.moves.len() - shifts)
    }

    /// Sets the losses in `table`. If the plan has gaps, it sets the wins in `gaps`, and both bits of
    /// an impossible cell. Both are clear, with rows of whole words and one word to spare.
    pub fn sweep(&self, table: &mut [u64], gaps: &mut [u64], meter: &mut Meter) -> Result<()> {
        let (mut solver, (count, length)) = (Solver::new(self, meter)?, self.size());
        let width = length.div_ceil(64);
        for rows in 0..count {
            let (words, rest) = table.split_at_mut(rows * width);
            let gaps = if self.frame.has_impossible { &mut gaps[rows * width..] } else { &mut [] };
            solver.solve(Finished { words, width, rows }, &mut rest[..=width], gaps, meter)?;
            let (words, rows) = (&table[..(rows + 1) * width], rows + 1);
            solver.columns.advance(Finished { words, width, rows }, meter)?;
            report(rows, count, meter);
        }
        if self.has_gaps() { self.add_wins(table, gaps, meter) } else { Ok(()) }
    }

    /// As `sweep`, into tables on two axes whose rows are the columns of this plan.
    pub fn sweep_mirrored(&self, tables: [&mut [u64]; 2], meter: &mut Meter) -> Result<()> {
        let ((rows, length), mut lease) = (self.size(), Lease::new(meter.budget));
        let (width, height) = (length.div_ceil(64), rows.div_ceil(64));
        let mut plane =
            |like: &[u64]| lease.vec(if like.is_empty() { 0 } else { rows * width + 1 }, 0, meter);
        let (mut losses, mut gaps) = (plane(tables[0])?, plane(tables[1])?);
        self.sweep(&mut losses, &mut gaps, meter)?;
        for (words, table) in [losses, gaps].iter().zip(tables).filter(|pair| !pair.0.is_empty()) {
            let from = Finished { words: &words[..rows * width], width, rows };
            for (word, columns) in table[..length * height].chunks_mut(64 * height).enumerate() {
                meter.tick(height)?;
                for band in 0..height {
                    let places = columns[band..].iter_mut().step_by(height);
                    places.zip(from.tile(band, word)).for_each(|(place, bits)| *place = bits);
                }
            }
        }
        Ok(())
    }

    /// `gaps` holds the impossible cells at first.
    fn add_wins(&self, table: &mut [u64], gaps: &mut [u64], meter: &mut Meter) -> Result<()> {
        let (frame, (count, length)) = (&self.frame, self.size());
        let (width, mut at) = (length.div_ceil(64), vec![0; frame.sizes.len()]);
        let limits = frame.along_row(&frame.limits);
        for (losses, wins) in table.chunks_mut(width).zip(gaps.chunks_mut(width)).take(count) {
            meter.tick(1 + width / 16)?;
            if frame.has_impossible {
                for (lost, gap) in losses.iter_mut().zip(&mut *wins) {
                    (*lost, *gap) = (*lost | *gap, *gap | !*lost);
                }
            }
            let span = limits.holds(&frame.point(&at), 0..frame.length())?;
            let solved = span.start.min(span.end).max(0)..span.end.max(0);
            if frame.has_impossible {
                for outside in [0..solved.start, solved.end..frame.length()] {
                    comb(&outside, 1, |word, bits| {
                        (losses[word], wins[word]) = (losses[word] & !bits, wins[word] & !bits)
                    });
                }
            } else {
                comb(&solved, 1, |word, bits| wins[word] = bits & !losses[word]);
            }
            frame.next_row(&mut at);
        }
        Ok(())
    }

    /// Visits the losing positions in the order of the sweep. It makes a table only to read it.
    pub fn each_loss(
        &self,
        mut visit: impl FnMut(&mut [i64]) -> Result<()>,
        meter: &mut Meter,
    ) -> Result<()> {
        let (mut solver, (count, length)) = (Solver::new(self, meter)?, self.size());
        let (width, mut lease) = (length.div_ceil(64), Lease::new(meter.budget));
        let kept = if self.reads_table() { width } else { 0 };
        let mut table = lease.vec(kept * count + width + 1, 0, meter)?;
        let mut position = solver.at.clone();
        for rows in 0..count {
            let (words, row) = table.split_at_mut(rows * kept);
            let finished = Finished { words, width, rows };
            for word in solver.solve(finished, &mut row[..=width], &mut [], meter)? {
                let lost = if kept == 0 { std::mem::take(&mut row[word]) } else { row[word] };
                for bit in bits::ones(lost) {
                    solver.at[self.frame.inner()] = 64 * word as i64 + bit;
                    for (&(axis, origin, sign), at) in self.frame.axes.iter().zip(&solver.at) {
                        position[axis] = origin + sign * at;
                    }
                    visit(&mut position)?;
                }
            }
            if kept > 0 {
                let (words, rows) = (&table[..(rows + 1) * width], rows + 1);
                solver.columns.advance(Finished { words, width, rows }, meter)?;
            }
            report(rows + 1, count, meter);
        }
        Ok(())
    }
}

/// Tells the progress once in 64 rows.
fn report(done: usize, rows: usize, meter: &Meter) {
    if done.is_multiple_of(64) {
        meter.budget.share_done(64, rows);
    }
}

/// The family as shifts from the columns of a table on two axes.
fn in_columns(family: &Family, frame: &Frame) -> Option<Slide> {
    let slide = Slide::new(family, frame, 0).filter(|_| frame.sizes.len() == 2)?;
    // From column to column, a move must leave its row, and goes by words only if it leaves the band.
    let rise = &family.parts[0][0] - &coordinate(0);
    let is_near = rise.as_constant().is_some_and(|rise| rise > -64);
    (slide.onto == 1 || !is_near && !frame.allows(&family.guard, [rise])).then_some(slide)
}
