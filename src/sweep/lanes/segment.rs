//! Solving a segment of a row.
//!
//! Moves to earlier segments are folded in whole. Moves within it go in blocks as long as their
//! least distance, and the shortest of them last, in a serial pass.

use std::ops::Range;

use num_traits::Zero;

use super::fold::Fold;
use super::terms::{Line, Terms};
use super::{Ends, Rule, SEGMENT};
use crate::vector::vectorised;

/// A move by less than this is left to the serial pass.
const LEAST_BLOCK: i64 = 24;
/// The place in `Segment::offers` that offers nothing.
const NOWHERE: u16 = SEGMENT as u16;

pub enum Halt {
    /// A value needs wider cells.
    Outgrown,
    /// Play ends in a way that has no code.
    Stuck,
}

/// A move along a line of cells, counted from the segment's first, from some of its places.
struct Along {
    number: usize,
    places: Range<usize>,
    line: Line,
    is_masked: bool,
}

impl Along {
    /// The first place after `solved` at which it may need a cell from there on.
    fn waits_at(&self, solved: usize) -> usize {
        let (from, line) = (self.places.start.max(solved), self.line);
        if from >= self.places.end
            || line.at(from).max(line.at(self.places.end - 1)) < solved as i64
        {
            return usize::MAX;
        } else if line.at(from) >= solved as i64 {
            return from.max(solved + 1);
        }
        let distance = (solved as i64 - line.first) as usize;
        let steps = if line.step == 1 { distance } else { distance.div_ceil(line.step as usize) };
        steps * line.stretch - line.phase
    }
}

/// The moves that the serial pass makes.
#[derive(Default)]
struct Near {
    /// Where there is any.
    is_open: Vec<bool>,
    /// Where there is one to the place just before, whose offer stays in a register.
    steps_back: Vec<bool>,
    /// For each other move, the place that it leads to. Only the first `count` are in use.
    links: Vec<Vec<u16>>,
    count: usize,
    /// The place from which links are counted.
    start: usize,
    is_needed: bool,
}

impl Near {
    fn open(&mut self, length: usize) {
        if !std::mem::replace(&mut self.is_needed, true) {
            for flags in [&mut self.is_open, &mut self.steps_back] {
                flags.clear();
                flags.resize(length, false);
            }
        }
    }

    fn step_back(&mut self, mask: &[bool]) {
        self.open(mask.len());
        let flags = self.steps_back.iter_mut().zip(&mut self.is_open);
        vectorised(
            #[inline(always)]
            move || {
                for ((steps, is_open), &holds) in flags.zip(mask) {
                    (*steps, *is_open) = (*steps | holds, *is_open | holds);
                }
            },
        );
    }

    fn link(&mut self, mask: &[bool], targets: &[i32]) {
        self.open(mask.len());
        self.count += 1;
        self.links.resize_with(self.count.max(self.links.len()), || vec![NOWHERE; SEGMENT]);
        let links = self.links[self.count - 1].iter_mut().zip(&mut self.is_open);
        vectorised(
            #[inline(always)]
            move || {
                for ((link, is_open), (&holds, &to)) in links.zip(mask.iter().zip(targets)) {
                    let is_near = holds & (to >= 0);
                    (*link, *is_open) =
                        (if is_near { to as u16 } else { NOWHERE }, *is_open | is_near);
                }
            },
        );
    }
}

/// Each cell `N` times over, from this phase of the first.
#[inline(always)]
fn repeated<'a, T: Copy, const N: usize>(
    cells: &[T],
    phase: usize,
    count: usize,
    out: &'a mut [T],
) -> &'a [T] {
    let cells = &cells[..(phase % N + count).div_ceil(N)];
    for (copies, &cell) in out.as_chunks_mut().0.iter_mut().zip(cells) {
        *copies = [cell; N];
    }
    &out[phase % N..][..count]
}

pub struct Segment<F: Fold> {
    fold: F,
    /// The code of each of the rule's ends, and of a position with no move.
    ends: Vec<Option<F::Cell>>,
    no_move: F::Cell,
    joined: Vec<F::Cell>,
    children: Vec<F::Cell>,
    offers: Box<[F::Cell; 2 * SEGMENT]>,
    masks: Vec<[bool; SEGMENT]>,
    targets: Vec<i32>,
    waiting: Vec<Along>,
    near: Near,
}

impl<F: Fold> Segment<F> {
    pub fn new(fold: F, rule: &Rule, ends: Vec<Option<F::Cell>>, no_move: F::Cell) -> Self {
        Self {
            fold,
            ends,
            no_move,
            joined: vec![fold.none(); SEGMENT],
            children: vec![fold.none(); SEGMENT + 6],
            offers: Box::new([fold.none(); _]),
            masks: vec![[false; SEGMENT]; rule.moves.len() + 1],
            targets: vec![0; SEGMENT],
            waiting: Vec::new(),
            near: Near::default(),
        }
    }

    /// Solves the cells from `origin` on, which are empty, and to which the rule's terms have gone.
    pub fn solve(
        &mut self,
        rule: &mut Rule,
        cells: &mut [F::Cell],
        origin: usize,
    ) -> Result<(), Halt> {
        let live = rule.terms.span(&rule.limits, &(0..rule.terms.length()));
        let live = self.write_ends(&mut rule.terms, &rule.ends, live, &mut cells[origin..])?;
        if live.is_empty() {
            return Ok(());
        }
        self.joined[live.clone()].fill(self.fold.none());
        self.fold_exits(rule, &live)?;
        (self.near.start, self.near.count, self.near.is_needed) = (live.start, 0, false);
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.clear();
        for number in 0..rule.moves.len() {
            waiting.extend(self.begin(rule, number, &live, cells, origin));
        }
        let mut solved = live.start;
        while solved < live.end {
            let end = waiting.iter().fold(live.end, |end, each| end.min(each.waits_at(solved)));
            for along in &waiting {
                let places = along.places.start.max(solved)..along.places.end.min(end);
                self.fold_along(along, places, cells, origin);
            }
            self.conclude(solved..end, &mut cells[origin..])?;
            solved = end;
        }
        self.waiting = waiting;
        Ok(())
    }

    /// Gives the places that are left, among which more cells may have been written.
    fn write_ends(
        &mut self,
        terms: &mut Terms,
        ends: &Ends,
        mut live: Range<usize>,
        cells: &mut [F::Cell],
    ) -> Result<Range<usize>, Halt> {
        for (guard, code) in ends.iter().map(|end| (&end.0, self.ends[end.1])) {
            let places = terms.span(&guard.linear, &live);
            if places.is_empty() {
                continue;
            }
            let mask = &mut self.masks[0];
            terms.mask(&guard.others, mask);
            let pairs = cells[places.clone()].iter_mut().zip(&mask[places.clone()]);
            let is_met = vectorised(
                #[inline(always)]
                move || {
                    let written = code.unwrap_or(Zero::zero());
                    pairs.fold(false, |is_met, (cell, &holds)| {
                        let applies = holds & cell.is_zero();
                        *cell = if applies { written } else { *cell };
                        is_met | applies
                    })
                },
            );
            if is_met && code.is_none() {
                return Err(Halt::Stuck);
            } else if guard.others.is_empty() && places.start == live.start {
                live.start = places.end;
            } else if guard.others.is_empty() && places.end == live.end {
                live.end = places.start;
            }
        }
        Ok(live)
    }

    fn fold_exits(&mut self, rule: &mut Rule, live: &Range<usize>) -> Result<(), Halt> {
        for (guard, ends) in &rule.exits {
            let places = rule.terms.span(&guard.linear, live);
            if places.is_empty() {
                continue;
            }
            let mut children = std::mem::take(&mut self.children);
            children[places.clone()].fill(Zero::zero());
            self.write_ends(&mut rule.terms, ends, places.clone(), &mut children)?;
            rule.terms.mask(&guard.others, &mut self.masks[0]);
            let (fold, no_move) = (self.fold, self.no_move);
            let moves = children[places.clone()].iter().zip(&self.masks[0][places.clone()]);
            let joined = self.joined[places].iter_mut();
            vectorised(
                #[inline(always)]
                move || {
                    for (all, (&child, &holds)) in joined.zip(moves) {
                        let code = if child.is_zero() { no_move } else { child };
                        *all = fold.join(*all, fold.only_if(holds, fold.offer(code)));
                    }
                },
            );
            self.children = children;
        }
        Ok(())
    }

    /// Folds in as much of a move as the solved cells allow. Gives it back if it goes in blocks.
    fn begin(
        &mut self,
        rule: &mut Rule,
        number: usize,
        live: &Range<usize>,
        cells: &[F::Cell],
        origin: usize,
    ) -> Option<Along> {
        let (guard, target) = &rule.moves[number];
        let places = Some(rule.terms.span(&guard.linear, live)).filter(|span| !span.is_empty())?;
        let is_masked = !guard.others.is_empty();
        if is_masked {
            rule.terms.mask(&guard.others, &mut self.masks[number]);
        }
        // Where a mask or an end hides the move, its line may leave the table.
        let leaves = |line: &Line, at| (origin as i64 + line.at(at)) as usize >= cells.len();
        let line = rule.terms.line(target, origin);
        let line = line.filter(|line| !leaves(line, places.start) && !leaves(line, places.end - 1));
        if let Some(line) = line {
            let along = Along { number, places: places.clone(), line, is_masked };
            if along.waits_at(live.start) >= places.end {
                self.fold_along(&along, places, cells, origin);
                return None;
            } else if line.stretch > 1 || line.step != 1 || line.first <= -LEAST_BLOCK {
                return Some(along);
            }
            let first_near = (live.start as i64 - line.first).max(0) as usize;
            self.fold_along(&along, places.start..first_near.min(places.end), cells, origin);
        }
        let mask = &mut self.masks[number][..live.end];
        let (before, after) = mask.split_at_mut(places.end);
        let (before, inside) = before.split_at_mut(places.start);
        [before, after].into_iter().for_each(|outside| outside.fill(false));
        let pairs = inside.iter_mut().zip(&cells[origin + places.start..]);
        vectorised(
            #[inline(always)]
            move || {
                pairs.for_each(|(holds, cell)| *holds = (*holds | !is_masked) & cell.is_zero());
            },
        );
        if line.is_some_and(|line| line.first == -1) {
            mask[live.start] = false;
            self.near.step_back(mask);
            return None;
        }
        // Counted from the first live place, the targets that are solved already are negative.
        rule.terms.list(target, origin + live.start, &mut self.targets);
        let (mask, targets) = (&self.masks[number][..live.end], &mut self.targets[..live.end]);
        if line.is_none() {
            let first = (origin + live.start) as isize;
            let (fold, children) = (self.fold, &mut self.children[places.clone()]);
            for (child, &to) in children.iter_mut().zip(&targets[places.clone()]) {
                *child = cells[((first + to as isize) as usize).min(cells.len() - 1)];
            }
            let joined = self.joined[places.clone()].iter_mut().zip(&*children);
            let moves = mask[places.clone()].iter().zip(&targets[places]);
            let has_near = vectorised(
                #[inline(always)]
                move || {
                    joined.zip(moves).fold(false, |has_near, ((joined, &child), (&holds, &to))| {
                        let offer = fold.only_if(holds & (to < 0), fold.offer(child));
                        *joined = fold.join(*joined, offer);
                        has_near | holds & (to >= 0)
                    })
                },
            );
            has_near.then_some(())?;
        }
        self.near.link(mask, targets);
        None
    }

    fn fold_along(
        &mut self,
        along: &Along,
        places: Range<usize>,
        cells: &[F::Cell],
        origin: usize,
    ) {
        if places.is_empty() {
            return;
        }
        let (fold, line, count) = (self.fold, along.line, places.len());
        let (joined, children) = (&mut self.joined[places.clone()], &mut self.children[..]);
        let mask = along.is_masked.then(|| &self.masks[along.number][places.clone()]);
        let first = (origin as i64 + line.at(places.start)) as usize;
        let phase = places.start + line.phase;
        vectorised(
            #[inline(always)]
            move || {
                let children = match (line.step, line.stretch) {
                    (1, 1) => &cells[first..first + count],
                    (1, 2) => repeated::<_, 2>(&cells[first..], phase, count, children),
                    (1, 3) => repeated::<_, 3>(&cells[first..], phase, count, children),
                    (step, stretch) => {
                        let (mut cell, mut left) = (first, stretch - phase % stretch);
                        for child in &mut children[..count] {
                            (*child, left) = (cells[cell], left - 1);
                            if left == 0 {
                                (cell, left) = (cell.wrapping_add_signed(step as isize), stretch);
                            }
                        }
                        &children[..count]
                    }
                };
                let pairs = joined.iter_mut().zip(children);
                match mask {
                    None => {
                        pairs.for_each(|(all, &child)| *all = fold.join(*all, fold.offer(child)))
                    }
                    Some(mask) => pairs.zip(mask).for_each(|((all, &child), &holds)| {
                        *all = fold.join(*all, fold.only_if(holds, fold.offer(child)));
                    }),
                }
            },
        );
    }

    /// Writes the cells whose moves are all folded in, but for the near ones.
    fn conclude(&mut self, places: Range<usize>, cells: &mut [F::Cell]) -> Result<(), Halt> {
        let (fold, no_move) = (self.fold, self.no_move);
        let cells = &mut cells[places.clone()];
        if self.near.is_needed {
            let joined = self.joined[places.clone()].iter_mut();
            let states = cells.iter().zip(&self.near.is_open[places.clone()]);
            vectorised(
                #[inline(always)]
                move || {
                    for (all, (&cell, &is_open)) in joined.zip(states) {
                        let is_over = !cell.is_zero() | (*all == fold.none()) & !is_open;
                        let code = if cell.is_zero() { no_move } else { cell };
                        *all = if is_over { fold.stated(code) } else { *all };
                    }
                },
            );
            match self.near.count {
                0 => self.pass::<0>(places.clone()),
                1 => self.pass::<1>(places.clone()),
                _ => self.pass::<2>(places.clone()),
            }
        }
        let pairs = cells.iter_mut().zip(&self.joined[places]);
        let is_outgrown = vectorised(
            #[inline(always)]
            move || {
                pairs.fold(false, |is_outgrown, (cell, &all)| {
                    let code = if all == fold.none() { no_move } else { fold.conclude(all) };
                    *cell = if cell.is_zero() { code } else { *cell };
                    is_outgrown | cell.is_zero()
                })
            },
        );
        if is_outgrown { Err(Halt::Outgrown) } else { Ok(()) }
    }

    /// The serial pass, with the first `N` links written out.
    #[inline(never)]
    fn pass<const N: usize>(&mut self, places: Range<usize>) {
        let (fold, near, offers) = (self.fold, &self.near, &mut *self.offers);
        let (count, first) = (places.len(), places.start - near.start);
        let links: [&[u16]; N] = std::array::from_fn(|i| &near.links[i][places.start..][..count]);
        let more = if N < 2 { &[] } else { &near.links[N..near.count] };
        let joined = &mut self.joined[places.start..][..count];
        let steps_back = &near.steps_back[places.start..][..count];
        let mut last = offers[first.saturating_sub(1)];
        for i in 0..count {
            let mut all = joined[i];
            for link in links {
                all = fold.join(all, offers[usize::from(link[i]) % (2 * SEGMENT)]);
            }
            for link in more {
                all = fold.join(all, offers[usize::from(link[places.start + i])]);
            }
            joined[i] = fold.join(all, fold.only_if(steps_back[i], last));
            last = fold.relay(joined[i]);
            offers[(first + i) % SEGMENT] = last;
        }
    }
}
