//! The method for rules that split in a loop, such as `Sum((i, h), (w - i, h))`.

use super::Offer::{Costs, Declines, Unsuited};
use super::{Cost, Method, Offer, Request};
use crate::budget::Meter;
use crate::stop::Result;
use crate::store::Dense;
use crate::structure::{Space, volume};
use crate::sweep::splits::{Splits, fill};

pub struct BySplits;

impl Method for BySplits {
    fn name(&self) -> &'static str {
        "splits"
    }

    fn title(&self) -> &'static str {
        "a table that reads each split once"
    }

    fn analyses(&self) -> bool {
        true
    }

    fn beats_cell_by_cell(&self) -> bool {
        true
    }

    fn offer(&self, request: &Request, meter: &mut Meter) -> Result<Offer> {
        const UNSUITED: &str = "it needs a loop whose moves leave sums, in normal play";
        let has_sums = request.source.native().is_some_and(|rules| rules.splits());
        let kind = request.table_kind().filter(|_| has_sums && !request.query.misere);
        let Some((kind, shape)) = kind.and_then(|kind| Some((kind, request.shape()?))) else {
            return Ok(Unsuited(UNSUITED));
        };
        let (true, Some(closure), Some(order)) =
            (shape.families.is_whole(), &shape.closure, &shape.order)
        else {
            return Ok(Declines("the moves were not shown to lead back within a box"));
        };
        let room = meter.budget.bytes_left() / 2 / kind.cell_bytes;
        let Some(cells) = volume(&closure.bounds).filter(|&cells| cells <= room) else {
            return Ok(Declines("its table would not fit in memory"));
        };
        if !closure.limits.is_empty() {
            return Ok(Declines("some moves lead out of its table"));
        }
        let space = Space::new(&closure.bounds, order, 1);
        let all = shape.families.moves.iter().map(|family| Splits::new(family, &space));
        let Some(all) = all.collect::<Option<Vec<_>>>() else {
            return Ok(Declines("the moves of some loop do not lie on a straight line"));
        };
        let longest = space.axes().iter().map(|axis| axis.size).max().unwrap_or(0);
        if !all.iter().any(Splits::is_long) {
            return Ok(Unsuited(UNSUITED));
        }
        let cost = Cost::of(cells, all.len() as f64 * (60.0 + 0.15 * longest as f64));
        let run = move |request: &mut Request, meter: &mut Meter| {
            let mut table = Dense::new(space, kind, meter.budget)?;
            if !fill(&shape.families, &all, &mut table, meter)? {
                meter.budget.refund(table.bytes());
                request.note(Self.name(), false, "it met a position that it cannot give a value");
                return Ok(false);
            }
            let words = format!("swept {cells} positions, reading each split and its mirror once");
            request.note(Self.name(), true, words);
            request.copy(&request.query.memos.keep(table), meter)
        };
        Ok(Costs(cost, Box::new(run)))
    }
}
