//! Shifts from or to the columns of a table on two axes, through mirrored tiles of 64 × 64 bits.

use super::bits::{Span, add_bits, ones, transposed, words};
use super::frame::{Frame, coordinate};
use super::shifts::{Shift, Slide};
use crate::budget::{Lease, Meter};
use crate::stop::Result;
use crate::structure::Family;

/// The finished rows of a table.
#[derive(Clone, Copy)]
pub struct Finished<'a> {
    pub words: &'a [u64],
    pub width: usize,
    pub rows: usize,
}

impl Finished<'_> {
    pub fn row(&self, number: usize) -> &[u64] {
        &self.words[number * self.width..][..self.width]
    }

    /// A word of 64 rows, as 64 columns.
    pub fn tile(&self, band: usize, word: usize) -> [u64; 64] {
        let first = 64 * band * self.width + word;
        transposed(|row| self.words.get(first + row * self.width).copied().unwrap_or(0))
    }
}

/// The losses of the 64 neighbouring columns that were last asked for.
#[derive(Default)]
pub struct Mirror {
    bits: Vec<u64>,
    word: usize,
    /// So many rows are in it.
    rows: usize,
}

impl Mirror {
    pub fn column(&mut self, column: usize, table: Finished, height: usize) -> &[u64] {
        let (word, length) = (column / 64, height.div_ceil(64));
        self.bits.resize(64 * length, 0);
        let from = if word == self.word { self.rows / 64 } else { 0 };
        for band in from..table.rows.div_ceil(64) {
            let places = self.bits[band..].iter_mut().step_by(length);
            places.zip(table.tile(band, word)).for_each(|(place, bits)| *place = bits);
        }
        (self.word, self.rows) = (word, table.rows);
        &self.bits[column % 64 * length..][..length]
    }
}

/// A shift from a column, with the number of the lane that it leads to.
struct Link {
    lane: usize,
    column: usize,
    shift: Shift,
}

/// The wins that moves from columns have shown so far.
#[derive(Default)]
struct Marks {
    /// For each later band of 64 rows, a word for each column.
    later: Vec<Vec<u64>>,
    /// The rows of the band that is being solved.
    rows: Vec<u64>,
    band: usize,
    width: usize,
}

impl Marks {
    #[inline(always)]
    fn add(&mut self, column: usize, first: i64, won: u64) {
        let (band, shift) = (first as usize / 64, first as usize % 64);
        self.add_word(band, column, won << shift);
        self.add_word(band + 1, column, won >> 1 >> (63 - shift));
    }

    #[inline(always)]
    fn add_word(&mut self, band: usize, column: usize, bits: u64) {
        match self.later.get_mut(band).and_then(|later| later.get_mut(column)) {
            Some(word) => *word |= bits,
            None if bits == 0 || band < self.band => {}
            None => self.add_elsewhere(band, column, bits),
        }
    }

    /// To the band in hand, or to a later one that has no word for the column yet.
    #[cold]
    fn add_elsewhere(&mut self, band: usize, column: usize, bits: u64) {
        if band == self.band {
            for row in ones(bits) {
                self.rows[row as usize * self.width + column / 64] |= 1 << (column % 64);
            }
        } else {
            self.later[band].resize((column + 1).next_multiple_of(512).min(64 * self.width), 0);
            self.later[band][column] = bits;
        }
    }
}

/// Losses mark forward along columns. Each list is in the order of its lanes.
#[derive(Default)]
pub struct Columns {
    /// Those to the rows that are still to come, the next one last.
    to_rows: Vec<Link>,
    /// To columns, and 64 rows back or more, so that they can wait until a band is finished.
    far: Vec<Link>,
    near: Vec<Link>,
    marks: Marks,
}

/// No column from this one on has a move of the family.
pub fn columns_with_moves(family: &Family, frame: &Frame) -> i64 {
    let mut unsure = 0..frame.length();
    while !unsure.is_empty() {
        let middle = unsure.start.midpoint(unsure.end - 1);
        match frame.allows(&family.guard, [&coordinate(1) - &middle.into()]) {
            true => unsure.start = middle + 1,
            false => unsure.end = middle,
        }
    }
    unsure.start
}

impl Columns {
    /// Each slide comes with its number of columns.
    pub fn new(
        slides: &[(Slide, i64)],
        frame: &Frame,
        lease: &mut Lease,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (mut all, height) = (Self::default(), frame.rows());
        let Some(count) = slides.iter().map(|slide| slide.1 as usize).max() else { return Ok(all) };
        let (bands, width) = (height.div_ceil(64), count.div_ceil(64));
        let mut bytes = 8 * 64 * width * (bands + 1);
        lease.cover(bytes)?;
        all.marks = Marks { later: vec![vec![]; bands], rows: vec![0; 64 * width], band: 0, width };
        for (slide, count) in slides {
            for column in 0..*count as usize {
                let mut keep = |lane: i64, shift: Shift, _: &mut Meter| {
                    let least = if slide.onto == 0 { 1 } else { i64::MIN };
                    let is_inside = (0..frame.sizes[1 - slide.onto]).contains(&lane);
                    let Some(shift) = shift.from(least).filter(|_| is_inside) else {
                        return Ok(());
                    };
                    let list = match (slide.onto, shift.first) {
                        (1, _) => &mut all.to_rows,
                        (_, ..64) => &mut all.near,
                        _ => &mut all.far,
                    };
                    list.push(Link { lane: lane as usize, column, shift });
                    bytes += 2 * size_of::<Link>();
                    lease.cover(bytes)
                };
                let at = [0, column as i64];
                slide.each(&mut frame.point(&at), 0..height as i64, &mut keep, meter)?;
            }
        }
        for list in [&mut all.to_rows, &mut all.far] {
            list.sort_unstable_by_key(|link| link.lane);
        }
        all.to_rows.reverse();
        Ok(all)
    }

    /// Adds the wins that are known in a row, and visits the moves that stay within it.
    pub fn mark(&self, number: usize, span: &Span, row: &mut [u64], mut visit: impl FnMut(Shift)) {
        let Marks { rows, width, .. } = &self.marks;
        let marked = span.start..span.end.min(64 * *width as i64);
        add_bits(row, &marked, &rows[number % 64 * width..], span.start);
        for Link { column, shift, .. } in self.to_rows.iter().rev().take_while(|l| l.lane == number)
        {
            for offset in
                shift.offsets().filter(|&by| shift.sources_by(by).contains(&(number as i64)))
            {
                visit(Shift::one_move(*column as i64, number as i64 - offset));
            }
        }
    }

    /// Marks forward from the last row of the table.
    pub fn advance(&mut self, table: Finished, meter: &mut Meter) -> Result<()> {
        let (number, marks) = (table.rows - 1, &mut self.marks);
        if marks.later.is_empty() {
            return Ok(());
        }
        let row = table.row(number);
        while let Some(Link { column, shift, .. }) = self.to_rows.pop_if(|link| link.lane == number)
        {
            for word in words(&shift.targets).filter(|&word| row[word] != 0) {
                meter.tick(1)?;
                shift.each_win(64 * word as i64, row[word], |at, won| marks.add(column, at, won));
            }
        }
        for Link { lane, column, shift } in &self.near {
            if row[lane / 64] >> (lane % 64) & 1 == 1 {
                shift.each_win(number as i64, 1, |at, won| marks.add(*column, at, won));
            }
        }
        meter.tick(self.near.len() / 16)?;
        if table.rows.is_multiple_of(64) && marks.band + 1 < marks.later.len() {
            self.next_band(table, meter)?;
        }
        Ok(())
    }

    fn next_band(&mut self, table: Finished, meter: &mut Meter) -> Result<()> {
        let (band, marks, mut links) = (self.marks.band, &mut self.marks, &self.far[..]);
        while let Some(word) = links.first().map(|link| link.lane / 64) {
            let (own, tile);
            (own, links) = links.split_at(links.partition_point(|link| link.lane / 64 == word));
            tile = table.tile(band, word);
            meter.tick(own.len())?;
            for Link { lane, column, shift } in if tile == [0; 64] { &[] } else { own } {
                let lost = tile[lane % 64];
                shift.each_win(64 * band as i64, lost, |at, won| marks.add(*column, at, won));
            }
        }
        marks.band += 1;
        marks.rows.fill(0);
        for (word, columns) in std::mem::take(&mut marks.later[band + 1]).chunks(64).enumerate() {
            let places = marks.rows[word..].iter_mut().step_by(marks.width);
            places.zip(transposed(|column| columns[column])).for_each(|(to, bits)| *to = bits);
        }
        Ok(())
    }
}
