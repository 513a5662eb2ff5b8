//! Working back along the moves, a word of cells at a time.

use std::mem::take;

use super::graph::Graph;
use super::{BEYOND, MOST_MOVES, ones, plane};
use crate::budget::{Lease, Meter};
use crate::stop::{Result, Stop};
use crate::value::Remoteness;

const LOST: i32 = Remoteness::LOST_NOW;

/// A set of cells that is quick to empty.
struct Frontier {
    bits: Vec<u64>,
    /// Those that are not zero.
    words: Vec<u32>,
}

impl Frontier {
    fn new(bits: Vec<u64>, lease: &mut Lease) -> Result<Self> {
        let mut words = lease.room_for(bits.len())?;
        words.extend((0..bits.len() as u32).filter(|&word| bits[word as usize] != 0));
        Ok(Self { bits, words })
    }

    #[inline(always)]
    fn add(&mut self, word: usize, cells: u64) {
        if self.bits[word] == 0 {
            self.words.push(word as u32);
        }
        self.bits[word] |= cells;
    }

    fn drain_into(&mut self, list: &mut Vec<(usize, u64)>) {
        list.clear();
        // In order, memory is read in streams.
        self.words.sort_unstable();
        let words = self.words.drain(..).map(|word| word as usize);
        list.extend(words.map(|word| (word, take(&mut self.bits[word]))));
    }
}

/// The least or the greatest scores. Each follows from the other end of the moves' scores.
struct End<'a> {
    /// For an open cell, the number of its moves that are not yet known to lose.
    scores: &'a mut [i32],
    open: Vec<u64>,
    /// The losses and the wins that the last ply has found.
    found: [Frontier; 2],
}

impl<'a> End<'a> {
    fn new(scores: &'a mut [i32], lease: &mut Lease, meter: &mut Meter) -> Result<Self> {
        let open = plane(scores, |code| (1..=MOST_MOVES as i32).contains(&code), lease, meter)?;
        let lost = plane(scores, |code| code == LOST, lease, meter)?;
        let won = plane(scores, |code| code == -LOST, lease, meter)?;
        Ok(Self { scores, open, found: [Frontier::new(lost, lease)?, Frontier::new(won, lease)?] })
    }

    /// These cells have a move to a loss.
    #[inline(always)]
    fn win(&mut self, word: usize, cells: u64, score: i32) {
        let cells = cells & self.open[word];
        if cells != 0 {
            self.open[word] ^= cells;
            self.found[1].add(word, cells);
            ones(word, cells).for_each(|cell| self.scores[cell] = score);
        }
    }

    /// These cells have a move to a win.
    #[inline(always)]
    fn count_down(&mut self, word: usize, cells: u64, score: i32) {
        let mut lost = 0;
        for cell in ones(word, cells & self.open[word]) {
            let left = self.scores[cell] - 1;
            self.scores[cell] = if left == 0 { score } else { left };
            lost |= u64::from(left == 0) << (cell % 64);
        }
        if lost != 0 {
            self.open[word] ^= lost;
            self.found[0].add(word, lost);
        }
    }
}

/// Turns counts of moves into scores, the quickest endings first. What is left is drawn. There are
/// two ends, at first alike, if some cell is `BEYOND`.
pub fn propagate(graph: &Graph, scores: &mut [Vec<i32>], meter: &mut Meter) -> Result<()> {
    let (mut lease, words) = (Lease::new(meter.budget), scores[0].len() / 64);
    let (mut ends, mut lists, count) = (Vec::new(), Vec::new(), scores.len());
    for (scores, hidden) in scores.iter_mut().zip([LOST, -LOST]) {
        if count > 1 {
            scores.iter_mut().filter(|code| **code == BEYOND).for_each(|code| *code = hidden);
        }
        ends.push(End::new(scores, &mut lease, meter)?);
        lists.push([lease.room_for(words)?, lease.room_for(words)?]);
    }
    for score in (0..-LOST).rev() {
        for (end, lists) in ends.iter_mut().zip(&mut lists) {
            end.found.iter_mut().zip(lists).for_each(|(found, list)| found.drain_into(list));
        }
        if lists.iter().flatten().all(Vec::is_empty) {
            break;
        } else if score == 0 {
            return Err(Stop::Depth);
        }
        for (end, [lost, won]) in ends.iter_mut().zip(lists.iter().rev()) {
            for &cells in lost {
                meter.tick(1 + graph.sources(cells, |at, from| end.win(at, from, score)) / 8)?;
            }
            for &cells in won {
                let read = graph.sources(cells, |at, from| end.count_down(at, from, -score));
                meter.tick(1 + read / 8)?;
            }
        }
    }
    for End { scores, open, .. } in ends {
        for (word, cells) in open.into_iter().enumerate() {
            meter.tick(1)?;
            ones(word, cells).for_each(|cell| scores[cell] = 0);
        }
    }
    Ok(())
}

/// Adds to a set the cells from which play can reach it.
pub fn flood(graph: &Graph, set: &mut [u64], meter: &mut Meter) -> Result<()> {
    let mut lease = Lease::new(meter.budget);
    let (mut bits, mut list) = (lease.room_for(set.len())?, lease.room_for(set.len())?);
    bits.extend_from_slice(set);
    let mut found = Frontier::new(bits, &mut lease)?;
    while !found.words.is_empty() {
        found.drain_into(&mut list);
        for &cells in &list {
            let read = graph.sources(cells, |word, from| {
                if from & !set[word] != 0 {
                    found.add(word, from & !set[word]);
                    set[word] |= from;
                }
            });
            meter.tick(1 + read / 8)?;
        }
    }
    Ok(())
}
