//! The method for rules with many moves that are the same everywhere, such as `n - k * k`.

use super::Offer::{Costs, Declines, Unsuited};
use super::{Cost, Method, Offer, Request};
use crate::budget::{Lease, Meter};
use crate::stop::Result;
use crate::store::Dense;
use crate::structure::{Atom, Families, Family, Offset, Space, offsets, threshold, volume};
use crate::sweep::offsets::Sweep;
use crate::value::{Backup, Kind};

/// With fewer offsets, or shorter rows, other methods do better.
const FEW: usize = 8;
const MOST: usize = 1 << 22;

pub struct ByOffsets;

/// Whether its moves lie evenly along lines, which have summaries that beat a list.
fn is_even(family: &Family) -> bool {
    let mut monomials = family.parts.iter().flatten().flat_map(|term| term.monomials());
    monomials.all(|(atoms, _)| matches!(atoms[..], [Atom::Coordinate(_) | Atom::Turn(_)]))
}

/// Whether the move leads to an earlier cell of the space.
fn leads_back(offset: &Offset, space: &Space) -> bool {
    let along = || offset.by.iter().zip(space.axes());
    along().zip(&offset.within).all(|((&by, axis), from)| {
        from.0.saturating_sub(by) >= axis.low && from.1.saturating_sub(by) <= axis.high()
    }) && along().map(|(by, axis)| by * axis.stride).sum::<i64>() > 0
}

/// The offsets of each yield that has nothing else, and those yields. `None` if they are too few,
/// or there are long lines of moves too.
fn listed(
    families: &Families,
    space: &Space,
    lease: &mut Lease,
    meter: &mut Meter,
) -> Result<Option<(Vec<Offset>, Vec<usize>)>> {
    let mut groups = Vec::from_iter(families.moves.chunk_by(|a, b| a.origin == b.origin));
    groups.sort_by_key(|group| group.iter().all(is_even));
    let (mut all, mut yields, bounds) = (Vec::new(), Vec::new(), &space.bounds());
    for group in groups {
        let (before, is_line) = (all.len(), group.iter().all(is_even));
        if is_line && before < FEW {
            return Ok(None);
        }
        let (most, mut is_whole) = (if is_line { 4 * before + 64 } else { MOST }, true);
        for family in group {
            match offsets(families, family, bounds, most, lease, meter)? {
                Some(found) if found.iter().all(|each| leads_back(each, space)) => {
                    all.extend(found)
                }
                _ if is_line && !family.counters.is_empty() => return Ok(None),
                _ => is_whole = false,
            }
        }
        if is_whole { yields.push(group[0].origin) } else { all.truncate(before) }
    }
    Ok((all.len() >= FEW).then_some((all, yields)))
}

/// The place in a row from which on the rule has only those yields, and no end.
fn plain_from(families: &Families, yields: &[usize], space: &Space) -> Option<usize> {
    let is_listed = |family: &Family| yields.contains(&family.origin);
    (families.opaque.is_empty() && families.moves.iter().all(is_listed)).then_some(())?;
    let (axis, direction) = space.inner_axis();
    (direction > 0 || families.ends.is_empty()).then_some(())?;
    let (low, high) = space.bounds()[axis];
    let later = |from: i64, guard| Some(from.max(threshold(guard, axis, low, high)?));
    let from =
        families.ends.iter().try_fold(low, |from, end| later(from, end.guard.as_deref()?))?;
    Some((from - low) as usize)
}

impl Method for ByOffsets {
    fn name(&self) -> &'static str {
        "offsets"
    }

    fn title(&self) -> &'static str {
        "a table from a list of the amounts that moves take"
    }

    fn analyses(&self) -> bool {
        true
    }

    fn beats_cell_by_cell(&self) -> bool {
        true
    }

    fn offer(&self, request: &Request, meter: &mut Meter) -> Result<Offer> {
        const UNSUITED: &str = "it needs many moves that take the same amounts from every position";
        let has_sums = request.source.native().is_none_or(|rules| rules.splits());
        let (false, Some(kind), Some((_, asked))) =
            (has_sums, request.table_kind(), &request.asked)
        else {
            return Ok(Unsuited(UNSUITED));
        };
        let shape = request.shape().expect("the rule is compiled");
        let natural = || asked.iter().map(|&(low, high)| (low.min(0), high)).collect();
        let bounds = shape.closure.as_ref().map_or_else(natural, |closure| closure.bounds.clone());
        if shape.families.moves.iter().all(is_even) {
            return Ok(Unsuited(UNSUITED));
        }
        let room = (meter.budget.bytes_left() / 4).min(i32::MAX as usize);
        let Some(cells) = volume(&bounds).filter(|&cells| cells <= room) else {
            return Ok(Unsuited("its table would not fit in memory"));
        };
        let ordered = |order: &Vec<_>| Space::new(&bounds, order, 1);
        let space = shape.order.as_ref().map_or_else(|| Space::rising(&bounds, 1), ordered);
        if space.axes()[space.inner_axis().0].size <= FEW {
            return Ok(Unsuited(UNSUITED));
        }
        let mut lease = Lease::new(meter.budget);
        let Some((all, yields)) = listed(&shape.families, &space, &mut lease, meter)? else {
            return Ok(Unsuited(UNSUITED));
        };
        // The list, and three shorter forms of it.
        let bytes = all.len() * (size_of::<Offset>() + 48);
        if bytes > room {
            return Ok(Declines("its list of moves would not fit in memory"));
        }
        let per_move = if kind.backup == Backup::Mex { 0.2 } else { 0.02 };
        let cost = Cost::of(cells, 3.0 + per_move * all.len() as f64);
        let run = move |request: &mut Request, meter: &mut Meter| {
            let mut lease = Lease::new(meter.budget);
            lease.add(bytes)?;
            let rules = request.source.native().expect("it offered");
            let sweep = Sweep {
                offsets: &all,
                beside: &*rules.beside(&bounds, &yields),
                plain_from: plain_from(&shape.families, &yields, &space).unwrap_or(usize::MAX),
                misere: request.query.misere,
            };
            let width = kind.cell_bytes.min(2);
            let mut table = Dense::narrow(space, kind, width, meter.budget)?;
            let threads = meter.budget.threads();
            if !request.buffer.readied_during(threads, || sweep.fill(&mut table, meter))? {
                meter.budget.refund(table.bytes());
                let why =
                    "it met a draw, a very large value, or a move that leads out of its table";
                request.note(Self.name(), false, why);
                return Ok(false);
            }
            request.note(Self.name(), true, words(kind, cells, all.len()));
            request.copy(&request.query.memos.keep(table), meter)
        };
        Ok(Costs(cost, Box::new(run)))
    }
}

fn words(kind: &Kind, cells: usize, count: usize) -> String {
    let how = match kind.backup {
        Backup::Mex => "read for sixteen positions at a time",
        Backup::Negamax(_) => "followed only from the losing positions",
    };
    format!("swept {cells} positions, whose {count} moves are the same everywhere and were {how}")
}
