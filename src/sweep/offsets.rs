//! Filling a table for a rule with many moves that are the same everywhere.
//!
//! For wins and remoteness only the losing cells work: each marks the cells that can move to it.
//! Grundy values read the far moves in vector lanes, on all threads.

use std::ops::Range;
use std::sync::Mutex;

use super::beside::Beside;
use super::heap::lanes::{LANES, Split, Window, mark};
use crate::budget::Meter;
use crate::rules::Outcome;
use crate::stop::Result;
use crate::store::{Cell, Dense, IMPOSSIBLE, Width};
use crate::structure::{Ending, Offset, Space};
use crate::value::{Backup, Kind, Negamax};

/// Cells whose far moves are read together.
const CHUNK: usize = 2048;
/// Cells whose losses follow their far moves together.
const STRETCH: usize = 1 << 14;
/// Windows of 32 values. Larger Grundy values are left to other methods.
const MOST_WINDOWS: usize = 64;

pub struct Sweep<'a> {
    /// Each leads to an earlier cell of the table.
    pub offsets: &'a [Offset],
    pub beside: &'a dyn Beside,
    /// From this place of each row on, `beside` has nothing to say.
    pub plain_from: usize,
    pub misere: bool,
}

/// A move between cells this far apart, for the places `first..=last` of a row.
#[derive(Clone, Copy)]
struct Step {
    length: u32,
    first: u32,
    last: u32,
}

impl Step {
    #[inline(always)]
    fn leaves(&self, place: usize) -> bool {
        (self.first..=self.last).contains(&(place as u32))
    }
}

/// The far moves of some places, and their others.
type Sorted = (Vec<Split>, Vec<Step>);

/// The table's description, apart from its cells.
struct Layout {
    space: Space,
    kind: &'static Kind,
    width: Width,
}

impl Sweep<'_> {
    /// False if some cell has no value that the table can hold. It has fewer than 2³¹ cells, of one
    /// byte for outcomes and otherwise two.
    pub fn fill(&self, table: &mut Dense, meter: &mut Meter) -> Result<bool> {
        let width = table.width().expect("it is not packed");
        let layout = &Layout { space: table.space.clone(), kind: table.kind, width };
        let bounds = layout.space.bounds();
        let (rows, length) = layout.space.rows(&bounds);
        let mut greatest = 0;
        for (row, at) in rows.enumerate() {
            let row = Row { sweep: self, layout, at, first: row * length, length };
            let solved = match (layout.kind.backup, width.bytes) {
                (Backup::Mex, _) => row.by_lanes(table.cells_mut(), &mut greatest, meter),
                (Backup::Negamax(scores), 1) => {
                    row.by_losses::<i8>(table.cells_mut(), scores, meter)
                }
                (Backup::Negamax(scores), _) => {
                    row.by_losses::<i16>(table.cells_mut(), scores, meter)
                }
            };
            if !solved? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

struct Row<'a> {
    sweep: &'a Sweep<'a>,
    layout: &'a Layout,
    /// Its first position.
    at: Vec<i64>,
    first: usize,
    length: usize,
}

enum Verdict {
    /// The moves decide.
    Open,
    Code(i32),
    Unknown,
}

impl Row<'_> {
    /// The moves from this row, or else those into it, from the shortest.
    fn steps(&self, into: bool) -> Vec<Step> {
        let (axes, (inner, direction)) = (self.layout.space.axes(), self.layout.space.inner_axis());
        let step = |offset: &Offset| {
            let ends = |axis: usize| {
                let origin = self.at[axis] + if into { offset.by[axis] } else { 0 };
                (offset.within[axis].0 - origin, offset.within[axis].1 - origin)
            };
            let outer = (0..axes.len()).filter(|&axis| axis != inner);
            outer.map(ends).all(|(low, high)| low <= 0 && 0 <= high).then_some(())?;
            let length: i64 = offset.by.iter().zip(axes).map(|(by, axis)| by * axis.stride).sum();
            let (low, high) = ends(inner);
            let (first, last) = if direction > 0 { (low, high) } else { (-high, -low) };
            Some(Step { length: length as u32, first: first as u32, last: last as u32 })
        };
        let mut steps = Vec::from_iter(self.sweep.offsets.iter().filter_map(step));
        steps.sort_unstable_by_key(|step| step.length);
        steps
    }

    /// Runs the rest of the rule at this place, and visits the cells that its moves lead to.
    #[inline(always)]
    fn beside(
        &self,
        place: usize,
        visit: &mut dyn FnMut(usize),
        meter: &mut Meter,
    ) -> Result<Verdict> {
        if place >= self.sweep.plain_from {
            return Ok(Verdict::Open);
        }
        let (inner, direction) = self.layout.space.inner_axis();
        let (mut at, mut is_inside) = (smallvec::SmallVec::<[i64; 8]>::from_slice(&self.at), true);
        at[inner] += direction * place as i64;
        let mut follow = |to: &[i64]| match self.layout.space.cell(to) {
            Some(cell) if cell < self.first + place => visit(cell),
            _ => is_inside = false,
        };
        Ok(match self.sweep.beside.each_move(&at, &mut follow, meter)? {
            Ending::Done if is_inside => Verdict::Open,
            Ending::Impossible => Verdict::Code(IMPOSSIBLE),
            Ending::Stated(result) => (self.layout.kind.code_at_end)(result, self.sweep.misere)
                .map_or(Verdict::Unknown, Verdict::Code),
            _ => Verdict::Unknown,
        })
    }

    fn by_losses<T: Cell>(
        &self,
        cells: &mut [T],
        scores: Negamax,
        meter: &mut Meter,
    ) -> Result<bool> {
        let (back, forth) = (self.steps(false), self.steps(true));
        for start in (0..self.length).step_by(STRETCH) {
            let end = (start + STRETCH).min(self.length);
            let (back, forth) = (sorted_out(&back, start, end), sorted_out(&forth, start, end));
            meter.tick(1 + (end - start + self.sweep.offsets.len()) / 16)?;
            if !self.stretch(start..end, (&back, &forth), cells, scores, meter)? {
                return Ok(false);
            }
            meter.budget.share_done(end - start, self.layout.space.volume());
        }
        Ok(true)
    }

    /// For the places that lose if only the offsets count, the least cell that a far move leads to.
    /// The others get zero.
    fn read_ahead<T: Cell>(
        &self,
        places: Range<usize>,
        (far, near): (&[Split], &[Step]),
        cells: &[T],
        meter: &mut Meter,
    ) -> Result<Vec<T>> {
        let first = self.first + places.start;
        let mut found = cells[first..first + places.len()].to_vec();
        let mut losses: Vec<(usize, T)> = Vec::new();
        for i in 0..found.len() {
            if found[i] == T::zero() {
                losses.push((first + i, T::max_value()));
                for step in near.iter().filter(|step| step.leaves(places.start + i)) {
                    let Some(won) = found.get_mut(i + step.length as usize) else { break };
                    *won = T::one();
                }
                meter.tick(1 + near.len() / 16)?;
            }
        }
        for moves in far.chunks(4) {
            let lengths: [usize; 4] =
                std::array::from_fn(|i| moves[i.min(moves.len() - 1)].back as usize);
            for (cell, least) in &mut losses {
                for length in lengths {
                    *least = (*least).min(cells[*cell - length]);
                }
            }
            meter.tick(1 + losses.len() / 4)?;
        }
        found.fill(T::zero());
        for (cell, least) in losses {
            found[cell - first] = least;
        }
        Ok(found)
    }

    /// A cell that is not yet solved holds its best move to a losing cell, if it has one. Each far
    /// move is followed for all the losses together, which keeps its cells in the cache.
    fn stretch<T: Cell>(
        &self,
        places: Range<usize>,
        ((far_back, back), (far_forth, forth)): (&Sorted, &Sorted),
        cells: &mut [T],
        scores: Negamax,
        meter: &mut Meter,
    ) -> Result<bool> {
        let (kind, width, none) = (self.layout.kind, self.layout.width, T::max_value());
        let no_move = (kind.code_at_end)(Outcome::Loss, self.sweep.misere).expect("it has a table");
        let score =
            |child: T| scores.back_up(&mut (), i64::MIN, width.code(child.into()).into()) as i32;
        let mut read: Vec<T> = Vec::new();
        if scores.ply > 0 && self.sweep.plain_from < places.end && far_back.len() > back.len() {
            read = self.read_ahead(places.clone(), (&far_back[..], &forth[..]), cells, meter)?;
        }
        let mut losses: Vec<(usize, T)> = Vec::new();
        for place in places.clone() {
            let (cell, mut least) = (self.first + place, None::<T>);
            if place >= self.sweep.plain_from && cells[cell] > T::zero() {
                continue;
            }
            let mut count = |to: usize| least = Some(least.unwrap_or(none).min(cells[to]));
            let code = match self.beside(place, &mut count, meter)? {
                Verdict::Unknown => return Ok(false),
                Verdict::Code(code) => code,
                Verdict::Open => {
                    if cells[cell].is_zero() && least.is_none_or(|least| least > T::zero()) {
                        let known = read.get(place - places.start).copied();
                        let known = known.filter(|&least| least != T::zero());
                        let far =
                            far_back[..if known.is_some() { 0 } else { far_back.len() }].iter();
                        let near = back.iter().filter(|step| step.leaves(place));
                        let lengths = near.map(|step| step.length).chain(far.map(|far| far.back));
                        let mut moves = lengths.map(|length| cells[cell - length as usize]);
                        // Where plies do not count, one move is as good as another.
                        let found = if scores.ply == 0 { moves.next() } else { moves.min() };
                        least = least.into_iter().chain(found).chain(known).min();
                    }
                    let marked = (cells[cell] > T::zero()).then(|| width.code(cells[cell].into()));
                    marked.max(least.map(score)).unwrap_or(no_move)
                }
            };
            let Some(held) = width.cell(code) else { return Ok(false) };
            cells[cell] = T::cut(held);
            if code < 0 && code != IMPOSSIBLE {
                let Some(win) = width.cell(score(cells[cell])).map(T::cut) else {
                    return Ok(false);
                };
                for step in forth.iter().filter(|step| step.leaves(place)) {
                    let from = &mut cells[cell + step.length as usize];
                    *from = win.max(*from);
                }
                losses.push((cell, win));
                meter.tick(1 + (back.len() + far_back.len() + forth.len()) / 16)?;
            }
        }
        for far in far_forth {
            let ahead = &mut cells[far.back as usize..];
            for &(cell, win) in &losses {
                ahead[cell] = win.max(ahead[cell]);
            }
            meter.tick(1 + losses.len() / 16)?;
        }
        Ok(true)
    }

    /// A cell holds its Grundy value plus one. `greatest` is the greatest code so far.
    fn by_lanes(&self, cells: &mut [i16], greatest: &mut usize, meter: &mut Meter) -> Result<bool> {
        let (steps, mut seen) = (self.steps(false), [0u32; MOST_WINDOWS]);
        for start in (0..self.length).step_by(CHUNK) {
            let end = (start + CHUNK).min(self.length);
            let (far, rest) = sorted_out(&steps, start, end);
            let windows = *greatest / 32 + 1;
            let mut marks = vec![[0; LANES]; (end - start).div_ceil(LANES) * windows];
            mark_all(
                bytemuck::cast_slice(cells),
                self.first + start,
                &far,
                &mut marks,
                windows,
                meter,
            )?;
            for (block, far_marks) in (start..end).step_by(LANES).zip(marks.chunks(windows)) {
                let (near, nearest) = sorted_out(&rest, block, block + LANES);
                let mut marks =
                    [far_marks, &vec![[0; LANES]; *greatest / 32 + 1 - windows]].concat();
                mark(bytemuck::cast_slice(cells), self.first + block, &near, 0, &mut marks);
                meter.tick(1 + (rest.len() + 4 * nearest.len()) / 8)?;
                for place in block..(block + LANES).min(end) {
                    let (cell, used) = (self.first + place, *greatest / 32 + 2);
                    let Some(seen) = seen.get_mut(..used) else { return Ok(false) };
                    for (i, bits) in seen.iter_mut().enumerate() {
                        *bits = marks.get(i).map_or(0, |window| window[place - block])
                            | u32::from(i == 0);
                    }
                    let mut count = |to: usize| {
                        let code = cells[to].max(0) as usize;
                        seen[code / 32] |= 1 << (code % 32);
                    };
                    for step in nearest.iter().filter(|step| step.leaves(place)) {
                        count(cell - step.length as usize);
                    }
                    let code = match self.beside(place, &mut count, meter)? {
                        Verdict::Unknown => return Ok(false),
                        Verdict::Code(code) => code,
                        Verdict::Open => {
                            let full = seen.iter().take_while(|&&bits| bits == u32::MAX).count();
                            32 * full as i32 + seen[full].trailing_ones() as i32
                        }
                    };
                    cells[cell] = self.layout.width.cell(code).expect("the windows are few") as i16;
                    *greatest = (*greatest).max(code.max(0) as usize);
                }
            }
            meter.budget.share_done(end - start, self.layout.space.volume());
        }
        Ok(true)
    }
}

/// The moves that all the places `start..end` have and that lead out of them, and the others that
/// some have. The last block of a row may reach past its end.
fn sorted_out(steps: &[Step], start: usize, end: usize) -> Sorted {
    let (mut far, mut rest) = (Vec::new(), Vec::new());
    let span = (end - start).next_multiple_of(LANES);
    for &step in steps {
        let (first, last) = (step.first as usize, step.last as usize);
        if first <= start && end <= last + 1 && step.length as usize >= span {
            far.push(Split { back: step.length, code: 0 });
        } else if first < end && start <= last {
            rest.push(step);
        }
    }
    (far, rest)
}

/// Marks these moves for each block of cells from `first` on.
fn mark_all(
    codes: &[u16],
    first: usize,
    moves: &[Split],
    marks: &mut [Window],
    windows: usize,
    meter: &mut Meter,
) -> Result<()> {
    const BLOCKS: usize = 16;
    let is_large = marks.len() * moves.len() > 1 << 16;
    let pieces = Mutex::new(marks.chunks_mut(BLOCKS * windows).enumerate());
    let take = || pieces.lock().expect("taking a piece does not panic").next();
    let work = |meter: &mut Meter| {
        while let Some((piece, marks)) = take() {
            // A few moves at a time, so that what they read stays in the fastest cache.
            for moves in moves.chunks(64) {
                for (block, marks) in (piece * BLOCKS..).zip(marks.chunks_mut(windows)) {
                    mark(codes, first + block * LANES, moves, 0, marks);
                }
                meter.tick(marks.len() * 4)?;
            }
        }
        Ok(())
    };
    if is_large { meter.on_all_threads(&work) } else { work(meter) }
}
