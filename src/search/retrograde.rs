//! Retrograde analysis of positions that wait on one another.

use std::collections::BinaryHeap;

use crate::budget::{Budget, Lease, Meter, try_push};
use crate::stop::{Result, Stop};
use crate::value::{Negamax, Span};

/// Set in one number of a move's pair if the same player moves again.
const AGAIN: u32 = 1 << 31;

/// The open positions that have been read, and the moves between open positions.
pub struct Components<'a> {
    /// A position's number, and its span over the moves whose values are final.
    positions: Vec<(u32, Span)>,
    /// From, to.
    moves: Vec<(u32, u32)>,
    lease: Lease<'a>,
}

impl<'a> Components<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { positions: Vec::new(), moves: Vec::new(), lease: Lease::new(budget) }
    }

    pub fn clear(&mut self) {
        self.positions.clear();
        self.moves.clear();
    }

    fn cover(&mut self) -> Result<()> {
        self.lease.cover(size_of_val(&self.positions[..]) + size_of_val(&self.moves[..]))
    }

    pub fn add_position(&mut self, number: u32, span: Span) -> Result<()> {
        try_push(&mut self.positions, (number, span))?;
        self.cover()
    }

    pub fn add_move(&mut self, from: u32, to: u32, again: bool) -> Result<()> {
        (from.max(to) < AGAIN).then_some(()).ok_or(Stop::Memory)?;
        try_push(&mut self.moves, (from, to | if again { AGAIN } else { 0 }))?;
        self.cover()
    }

    /// Solves and forgets the positions numbered `first` and up, which no move leaves.
    pub fn solve_from(
        &mut self,
        first: u32,
        scores: Negamax,
        meter: &mut Meter,
    ) -> Result<Vec<Span>> {
        // The search added them last, so they are the tails of both lists.
        let positions = self.positions.partition_point(|&(number, _)| number < first);
        let moves = self.moves.partition_point(|&(from, _)| from < first);
        let mut lease = Lease::new(meter.budget);
        let mut spans = lease.vec(self.positions.len() - positions, Span::default(), meter)?;
        for (number, span) in self.positions.drain(positions..) {
            spans[(number - first) as usize] = span;
        }
        let moves = self.moves.drain(moves..);
        let graph = Graph::new(spans.len(), moves.as_slice(), first, &mut lease, meter)?;
        graph.propagate(scores, &mut spans, &mut lease, meter)?;
        Ok(spans)
    }
}

/// The moves, backwards.
struct Graph {
    /// The moves into position `p` come from `sources[starts[p]..starts[p + 1]]`.
    starts: Vec<u32>,
    sources: Vec<u32>,
    moves_from: Vec<u32>,
}

/// One end of a position's span. Its low end follows from its children's high ends and the other
/// way round, or after an extra turn from the same ends, so the ends form an ordinary game graph of twice the size.
#[derive(Clone, Copy)]
struct End {
    score: i32,
    unknown_moves: u32,
    solved: bool,
}

impl Graph {
    fn new(
        size: usize,
        moves: &[(u32, u32)],
        first: u32,
        lease: &mut Lease,
        meter: &mut Meter,
    ) -> Result<Self> {
        u32::try_from(moves.len()).map_err(|_| Stop::Memory)?;
        let mut starts = lease.vec(size + 1, 0, meter)?;
        let mut moves_from = lease.vec(size, 0, meter)?;
        let mut sources = lease.vec(moves.len(), 0, meter)?;
        for &(from, to) in moves {
            meter.tick(1)?;
            moves_from[(from - first) as usize] += 1;
            starts[(to % AGAIN - first) as usize] += 1;
        }
        for position in 0..size {
            starts[position + 1] += starts[position];
        }
        for &(from, to) in moves {
            meter.tick(1)?;
            let start = &mut starts[(to % AGAIN - first) as usize];
            *start -= 1;
            sources[*start as usize] = (from - first) | to & AGAIN;
        }
        Ok(Self { starts, sources, moves_from })
    }

    /// Works back from the known values, the quickest endings first. What is left is drawn.
    fn propagate(
        &self,
        scores: Negamax,
        spans: &mut [Span],
        lease: &mut Lease,
        meter: &mut Meter,
    ) -> Result<()> {
        let blank = End { score: 0, unknown_moves: 0, solved: false };
        let mut ends = lease.vec(2 * spans.len(), blank, meter)?;
        // An end is queued at most twice: once for its known moves, once for the others.
        let mut queue = BinaryHeap::from(lease.room_for::<(i32, u32)>(2 * ends.len())?);
        for (index, end) in ends.iter_mut().enumerate() {
            meter.tick(1)?;
            let Span { low, high, .. } = spans[index / 2];
            end.score = [low, high][index % 2].max(i32::MIN.into()) as i32;
            end.unknown_moves = self.moves_from[index / 2];
            if end.score > 0 || (end.score < 0 && end.unknown_moves == 0) {
                queue.push((end.score.abs(), index as u32));
            }
        }
        while let Some((_, index)) = queue.pop() {
            let index = index as usize;
            if std::mem::replace(&mut ends[index].solved, true) {
                continue;
            }
            scores.require_room(Span::exact(ends[index].score.into()))?;
            let plain = scores.back_up(&mut (), i64::MIN, ends[index].score.into()) as i32;
            let sources = self.starts[index / 2] as usize..self.starts[index / 2 + 1] as usize;
            meter.tick(1 + sources.len())?;
            for &source in &self.sources[sources] {
                let (parent, score) = match source & AGAIN {
                    0 => (2 * source + 1 - index as u32 % 2, plain),
                    _ => (2 * (source - AGAIN) + index as u32 % 2, -plain),
                };
                let end = &mut ends[parent as usize];
                let better_win = score > end.score.max(0);
                end.score = end.score.max(score);
                end.unknown_moves -= 1;
                if better_win || (end.score < 0 && end.unknown_moves == 0) {
                    queue.push((end.score.abs(), parent));
                }
            }
        }
        for (span, ends) in spans.iter_mut().zip(ends.chunks(2)) {
            [span.low, span.high] =
                [0, 1].map(|i| if ends[i].solved { ends[i].score.into() } else { 0 });
        }
        Ok(())
    }
}
