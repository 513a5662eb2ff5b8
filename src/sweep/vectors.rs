//! Who wins when the moves are the same vectors everywhere, 64 cells at a time.
//!
//! A row runs along the last axis. Moves to earlier rows shift those rows' losses onto it, a ray of
//! such moves is one running row of flags, and moves within the row are marked from its losses.

use std::collections::HashSet;

use crate::budget::{Lease, Meter};
use crate::stop::Result;
use crate::store::{Dense, set_bits};
use crate::structure::{Bounds, Space, volume};

/// A move lowers each coordinate by its entry.
type Vector = Vec<usize>;

pub struct Moves {
    /// Single moves to earlier rows.
    across: Vec<Vector>,
    /// Moves to earlier rows by every multiple of the vector.
    rays: Vec<Vector>,
    /// Moves within the row, in increasing order.
    along: Vec<usize>,
    /// Every move within the row is allowed, so its first loss is its last.
    is_open_row: bool,
}

/// The size of the table for a box.
pub fn bytes(bounds: &Bounds) -> Option<usize> {
    let (row, outer) = bounds.split_last()?;
    volume(&outer.to_vec())?
        .checked_mul(volume(&vec![*row])?.checked_next_multiple_of(64)?)
        .map(|bits| bits / 8)
}

/// `row |= source << shift`.
#[inline]
fn add_shifted(row: &mut [u64], source: &[u64], shift: usize) {
    let (row, bits) = (&mut row[shift / 64..], shift % 64);
    row[0] |= source[0] << bits;
    for (word, pair) in row[1..].iter_mut().zip(source.windows(2)) {
        *word |= pair[1] << bits | pair[0] >> 1 >> (63 - bits);
    }
}

impl Moves {
    /// `vectors` is sorted, and each fits in the box.
    pub fn new(vectors: Vec<Vector>, bounds: &Bounds) -> Self {
        let sizes: Vec<usize> =
            bounds.iter().map(|(low, high)| (high - low) as usize + 1).collect();
        let last = sizes.len() - 1;
        let (along, others): (Vec<_>, Vec<_>) =
            vectors.into_iter().partition(|v| v[..last].iter().all(|&size| size == 0));
        let along: Vec<usize> = along.iter().map(|vector| vector[last]).collect();
        let mut left: HashSet<&Vector> = others.iter().collect();
        let (mut across, mut rays) = (Vec::new(), Vec::new());
        for vector in &others {
            if !left.contains(vector) {
                continue;
            }
            let multiples = || {
                let times = |k: usize| vector.iter().map(|size| size * k).collect::<Vector>();
                (1..)
                    .map(times)
                    .take_while(|v| v.iter().zip(&sizes).all(|(entry, size)| entry < size))
            };
            if multiples().nth(3).is_some() && multiples().all(|multiple| left.contains(&multiple))
            {
                multiples().for_each(|multiple| _ = left.remove(&multiple));
                rays.push(vector.clone());
            } else {
                across.push(vector.clone());
            }
        }
        Self {
            across,
            rays,
            is_open_row: !along.is_empty() && along.len() == sizes[last] - 1,
            along,
        }
    }

    pub fn steps(&self) -> usize {
        self.across.len() + if self.is_open_row { 0 } else { self.along.len() }
    }

    pub fn rays(&self) -> usize {
        self.rays.len() + usize::from(self.is_open_row)
    }

    pub fn sweep(&self, bounds: &Bounds, misere: bool, meter: &mut Meter) -> Result<Dense> {
        let space = Space::rising(bounds, 64);
        let last = bounds.len() - 1;
        let (rows, length) = space.rows(bounds);
        let width = length.div_ceil(64);
        let rows_back = |vector: &Vector| {
            let strides = space.axes()[..last].iter().map(|axis| axis.stride as usize / 64 / width);
            strides.zip(vector).map(|(stride, size)| stride * size).sum::<usize>()
        };
        let across: Vec<_> = self.across.iter().map(|vector| (vector, rows_back(vector))).collect();
        // A ray's flags, set where the cell or one further down its line loses, for the last few rows.
        let (mut lease, mut rays) = (Lease::new(meter.budget), Vec::new());
        for vector in &self.rays {
            rays.push((vector, rows_back(vector), lease.vec(rows_back(vector) * width, 0, meter)?));
        }
        let mut reach = lease.vec(if rays.is_empty() { 0 } else { width }, 0, meter)?;
        Dense::packed(Space::rising(bounds, 64), meter.budget, |table| {
            for (number, start) in rows.enumerate() {
                let (earlier, rest) = table.split_at_mut(number * width);
                let fits = |vector: &Vector| {
                    (0..last).all(|axis| vector[axis] as i64 <= start[axis] - bounds[axis].0)
                };
                // The row's bits mark wins at first, and `settle` turns them into losses.
                let mut first_with_a_move = self.along.first().copied().unwrap_or(length);
                for &(vector, back) in across.iter().filter(|(vector, _)| fits(vector)) {
                    meter.tick(1 + width / 64)?;
                    add_shifted(
                        &mut rest[..width],
                        &earlier[(number - back) * width..],
                        vector[last],
                    );
                    first_with_a_move = first_with_a_move.min(vector[last]);
                }
                for (vector, back, flags) in &mut rays {
                    let flags = &mut flags[number % *back * width..][..width];
                    reach.fill(0);
                    if fits(vector) {
                        add_shifted(&mut reach, flags, vector[last]);
                        add_shifted(&mut rest[..width], &reach, 0);
                        first_with_a_move = first_with_a_move.min(vector[last]);
                    }
                    flags.copy_from_slice(&reach);
                }
                if misere {
                    rest[..first_with_a_move / 64].fill(u64::MAX);
                    rest[first_with_a_move / 64] |= (1 << (first_with_a_move % 64)) - 1;
                }
                self.settle(&mut rest[..=width], meter)?;
                for (_, back, flags) in &mut rays {
                    add_shifted(&mut flags[number % *back * width..][..width], &rest[..width], 0);
                }
                meter.budget.share_done(1, space.volume() / 64 / width);
            }
            Ok(())
        })
    }

    /// From the wins by moves to other rows, to the losses. The row has a word to spare.
    fn settle(&self, row: &mut [u64], meter: &mut Meter) -> Result<()> {
        let width = row.len() - 1;
        let near = &self.along[..self.along.partition_point(|&size| size < 64)];
        let near_mask = near.iter().fold(1u64, |mask, size| mask | 1 << size);
        // With a few long steps, marking from all candidates at once converges in a few rounds.
        let by_rounds = near.first().is_none_or(|&least| near.len() * 64 / least < 32);
        for word in 0..width {
            let mut open = !row[word];
            let mut lost = open;
            if by_rounds {
                loop {
                    let marked = near.iter().fold(0, |marked, size| marked | lost << size);
                    if std::mem::replace(&mut lost, open & !marked) == lost {
                        break;
                    }
                }
            } else {
                lost = 0;
                while open != 0 {
                    lost |= open & open.wrapping_neg();
                    open &= !(near_mask << open.trailing_zeros());
                }
            }
            if lost != 0 && self.is_open_row {
                row[word] = lost;
                row[word + 1..].fill(0);
                break;
            }
            if lost != 0 {
                let ahead = &mut row[word..];
                let end = 64 * (width - word);
                self.along
                    .iter()
                    .take_while(|&&size| size < end)
                    .for_each(|&size| set_bits(ahead, size, lost));
            }
            row[word] = lost;
            meter.tick(1 + if lost == 0 { 0 } else { self.along.len() / 16 })?;
        }
        row[width] = 0;
        Ok(())
    }
}
