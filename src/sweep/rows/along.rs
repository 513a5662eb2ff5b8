//! The shifts that stay within a row, by which its losses mark its later cells.

use super::bits::{Span, mask};
use super::shifts::Shift;
use crate::store::set_bits;

#[derive(Default)]
pub struct Along {
    /// The offsets of moves that every cell has, if there is room.
    offsets: Vec<usize>,
    /// How many of them are below 64, and those as bits, with bit 0.
    near_count: usize,
    near: u64,
    others: Vec<Shift>,
    /// Some of the others can have both ends in one word.
    has_short: bool,
}

impl Along {
    pub fn clear(&mut self) {
        self.offsets.clear();
        self.others.clear();
    }

    pub fn bytes(&self) -> usize {
        2 * (size_of_val(&self.offsets[..]) + size_of_val(&self.others[..]))
    }

    /// Steps of work for a word that holds a loss.
    pub fn steps(&self) -> usize {
        self.offsets.len() / 16 + self.others.len() / 4
    }

    /// `span` holds the row's cells.
    pub fn add(&mut self, shift: Shift, span: &Span) {
        let Some(shift) = shift.from(1) else { return };
        let offsets = || shift.offsets().take_while(|&offset| offset < span.end - span.start);
        // A long run of offsets is left as it is, to save memory.
        if offsets().nth(1 << 12).is_none()
            && offsets().all(|by| {
                shift.sources_by(by).start <= span.start + by
                    && shift.sources_by(by).end >= span.end
            })
        {
            self.offsets.extend(offsets().map(|offset| offset as usize));
        } else {
            self.others.push(shift);
        }
    }

    /// Follows the last `add`.
    pub fn prepare(&mut self) {
        self.offsets.sort_unstable();
        self.offsets.dedup();
        self.near_count = self.offsets.partition_point(|&offset| offset < 64);
        self.near = self.offsets[..self.near_count].iter().fold(1, |bits, by| bits | 1 << by);
        self.has_short = self.others.iter().any(|shift| shift.first < 64);
    }

    /// The losses among the open cells of a word, if they can be found without visiting each.
    #[inline(always)]
    pub fn losses(&self, mut open: u64) -> Option<u64> {
        let (near, mut lost) = (&self.offsets[..self.near_count], open);
        if self.has_short {
            return None;
        } else if near.first().is_none_or(|&least| 2 * near.len() < least) {
            // With a few long steps, marking from all candidates at once settles in a few rounds.
            loop {
                let marked = near.iter().fold(0, |marked, offset| marked | lost << offset);
                if std::mem::replace(&mut lost, open & !marked) == lost {
                    return Some(lost);
                }
            }
        }
        lost = 0;
        while open != 0 {
            lost |= open & open.wrapping_neg();
            open &= !(self.near << open.trailing_zeros());
        }
        Some(lost)
    }

    /// The loss at one bit of the word that starts at `first`, and the cells there that move to it.
    #[inline(always)]
    pub fn within_word(&self, first: i64, bit: u32) -> u64 {
        let mut won = self.near << bit;
        if self.has_short {
            for shift in
                self.others.iter().filter(|it| it.targets.contains(&(first + i64::from(bit))))
            {
                let near = shift.offsets().take_while(|&offset| offset < 64);
                won |= near.fold(0, |bits, by| bits | 1 << by) << bit & mask(&shift.sources, first);
            }
        }
        won
    }

    /// Marks forward from the losses of a word. The row has one word to spare after `end`.
    #[inline(always)]
    pub fn mark(&self, row: &mut [u64], word: usize, end: usize, lost: u64) {
        let (ahead, room) = (&mut row[word..], 64 * (end - word));
        for &offset in self.offsets.iter().take_while(|&&offset| offset < room) {
            set_bits(ahead, offset, lost);
        }
        for shift in &self.others {
            shift.each_win(64 * word as i64, lost, |first, won| set_bits(row, first as usize, won));
        }
    }
}
