//! Solving the rows in order. A row's bits mark its wins at first, and then turn into its losses.

use std::ops::Range;

use super::Rows;
use super::along::Along;
use super::bits::{Span, add_bits, comb, mask, words};
use super::columns::{Columns, Finished, Mirror};
use super::segments::Segments;
use super::shifts::Shift;
use crate::budget::{Lease, Meter};
use crate::stop::Result;

pub struct Solver<'a> {
    plan: &'a Rows,
    /// The cell in hand.
    pub at: Vec<i64>,
    segments: Segments<'a>,
    pub columns: Columns,
    /// One for each slide of the rows.
    mirrors: Vec<Mirror>,
    along: Along,
    /// The row's stated losses as words and bits, the next one last.
    stated: Vec<(usize, u64)>,
    with_moves: Vec<Span>,
    /// For the columns, and for the lists of one row.
    leases: [Lease<'a>; 2],
}

impl<'a> Solver<'a> {
    pub fn new<'b: 'a>(plan: &'a Rows, meter: &mut Meter<'b>) -> Result<Self> {
        let mut leases = [Lease::new(meter.budget), Lease::new(meter.budget)];
        Ok(Self {
            plan,
            at: vec![0; plan.frame.sizes.len()],
            segments: Segments::new(&plan.preimages, &plan.frame, meter)?,
            columns: Columns::new(&plan.from_columns, &plan.frame, &mut leases[0], meter)?,
            mirrors: plan.from_rows.iter().map(|_| Mirror::default()).collect(),
            along: Along::default(),
            stated: Vec::new(),
            with_moves: Vec::new(),
            leases,
        })
    }

    /// Solves the row after those of `table` into `row`, which is clear and has a word to spare.
    /// Sets the impossible cells in `gaps`, unless that is empty. Gives the words that have losses.
    pub fn solve(
        &mut self,
        table: Finished,
        row: &mut [u64],
        gaps: &mut [u64],
        meter: &mut Meter,
    ) -> Result<Range<usize>> {
        let Rows { frame, domain, ends, .. } = self.plan;
        if table.rows > 0 {
            frame.next_row(&mut self.at);
        }
        let whole = 0..frame.length();
        let span = domain.holds(&frame.point(&self.at), whole.clone())?;
        let span = if span.is_empty() { 0..0 } else { span };
        meter.tick(1 + words(&span).len() / 16)?;
        if !gaps.is_empty() {
            for outside in [0..span.start, span.end..whole.end] {
                comb(&outside, 1, |word, bits| gaps[word] |= bits);
            }
        }
        let mut end = |word: usize, bits: u64, loses: Option<bool>| match loses {
            Some(true) if bits != 0 => self.stated.push((word, bits)),
            None if !gaps.is_empty() => gaps[word] |= bits,
            _ => {}
        };
        ends.mark(frame, (&mut self.at, &span), row, &mut end, meter)?;
        self.stated.sort_unstable_by(|a, b| b.cmp(a));
        self.segments.begin(table.rows, row);
        let mut open = words(&span);
        if self.stated.is_empty() {
            let is_won = |word: usize| !row[word] & mask(&span, 64 * word as i64) == 0;
            open.start += open.clone().take_while(|&word| is_won(word)).count();
            open.end -= open.clone().rev().take_while(|&word| is_won(word)).count();
        }
        if !open.is_empty() {
            let span = span.start.max(64 * open.start as i64)..span.end.min(64 * open.end as i64);
            self.segments.mark(&mut self.at, &span, row);
            self.shift(table, &span, row, meter)?;
            ends.with_moves(&frame.point(&self.at), &span, &mut self.with_moves)?;
            self.settle(&span, row, meter)?;
        }
        row[..open.start].fill(0);
        row[open.end..].fill(0);
        Ok(open)
    }

    /// Adds the wins by shifts to finished rows, and gathers the shifts within this one.
    fn shift(
        &mut self,
        table: Finished,
        span: &Span,
        row: &mut [u64],
        meter: &mut Meter,
    ) -> Result<()> {
        let (frame, along, now) = (&self.plan.frame, &mut self.along, table.rows as i64);
        along.clear();
        self.columns.mark(table.rows, span, row, |shift| along.add(shift, span));
        let mut point = frame.point(&self.at);
        for (slide, mirror) in self.plan.from_rows.iter().zip(&mut self.mirrors) {
            let mut visit = |lane: i64, mut shift: Shift, meter: &mut Meter| {
                let losses = if slide.onto != frame.inner() && (0..frame.length()).contains(&lane) {
                    if shift.targets.contains(&now) {
                        along.add(shift.with_target(now, lane), span);
                    }
                    shift.targets.end = shift.targets.end.min(now);
                    mirror.column(lane as usize, table, frame.rows())
                } else if slide.onto == frame.inner() && (0..now).contains(&lane) {
                    table.row(lane as usize)
                } else {
                    if slide.onto == frame.inner() && lane == now {
                        along.add(shift, span);
                    }
                    return self.leases[1].cover(along.bytes());
                };
                for offset in shift.offsets() {
                    let sources = shift.sources_by(offset);
                    meter.tick(1 + words(&sources).len() / 16)?;
                    add_bits(row, &sources, losses, sources.start - offset);
                }
                Ok(())
            };
            slide.each(&mut point, span.clone(), &mut visit, meter)?;
        }
        along.prepare();
        Ok(())
    }

    /// From the wins by moves to other rows, to the losses.
    fn settle(&mut self, span: &Span, row: &mut [u64], meter: &mut Meter) -> Result<()> {
        let (Rows { frame, ends, .. }, words) = (self.plan, words(span));
        row[words.start] |= !mask(span, 64 * words.start as i64);
        row[words.end - 1] |= !mask(span, 64 * (words.end as i64 - 1));
        let mut word = words.start;
        loop {
            let next_stated = self.stated.last().map_or(words.end, |stated| stated.0);
            let won = row[word..next_stated].iter().take_while(|&&bits| bits == u64::MAX).count();
            row[word..word + won].fill(0);
            word += won;
            if word == words.end {
                return Ok(());
            }
            let (first, mut open, mut stated) = (64 * word as i64, !row[word], 0);
            while let Some((_, bits)) = self.stated.pop_if(|stated| stated.0 == word) {
                stated |= bits;
            }
            open &= !ends.stuck(frame, (&mut self.at, &self.with_moves), (first, open), meter)?;
            let is_plain = stated == 0 && self.segments.is_empty();
            let lost = is_plain.then(|| self.along.losses(open)).flatten();
            let mut lost = lost.inspect(|_| open = 0).unwrap_or(0);
            while open | stated != 0 {
                let bit = (open | stated).trailing_zeros();
                if !self.segments.is_empty() {
                    self.at[frame.inner()] = first + i64::from(bit);
                    self.segments.lose(&self.at, row, meter)?;
                }
                open &= !(row[word] | self.along.within_word(first, bit));
                (lost, stated) = (lost | 1 << bit, stated & !(1 << bit));
            }
            if lost != 0 {
                self.along.mark(row, word, words.end, lost);
            }
            meter.tick(1 + self.along.steps())?;
            row[word] = lost;
            word += 1;
        }
    }
}
