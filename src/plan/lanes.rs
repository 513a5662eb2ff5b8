//! A few plain moves, in vector lanes.

use super::Offer::{Costs, Declines, Unsuited};
use super::{Cost, Method, Offer, Request};
use crate::budget::Meter;
use crate::stop::{Result, Stop};
use crate::sweep::lanes::Rule;

pub struct Lanes;

impl Method for Lanes {
    fn name(&self) -> &'static str {
        "lanes"
    }

    fn title(&self) -> &'static str {
        "a table of a few plain moves, a row at a time"
    }

    fn analyses(&self) -> bool {
        true
    }

    fn offer(&self, request: &Request, meter: &mut Meter) -> Result<Offer> {
        let is_plain = request.source.native().is_some_and(|rules| !rules.splits());
        let kind = request.table_kind().filter(|_| is_plain);
        let Some((kind, shape)) = kind.and_then(|kind| Some((kind, request.shape()?))) else {
            return Ok(Unsuited("it needs a compiled rule without sums, and a value with a table"));
        };
        if !shape.families.is_whole() {
            return Ok(Declines("some move or result is not plain arithmetic"));
        }
        let (_, asked) = request.asked.as_ref().expect("it has a shape");
        let rule = match Rule::new(&shape, asked, meter.budget.bytes_left() / 2) {
            Ok(rule) => rule,
            Err(why) => return Ok(Declines(why)),
        };
        let cells = rule.cells();
        let cost = Cost::of(cells, rule.nanos());
        let run = move |request: &mut Request, meter: &mut Meter| {
            let moves = rule.moves();
            let (misere, threads) = (request.query.misere, meter.budget.threads());
            let sweep = || rule.sweep(kind, misere, meter);
            let table = match request.buffer.readied_during(threads, sweep) {
                Ok(Some(table)) => request.query.memos.keep(table),
                Ok(None) | Err(Stop::Memory) => {
                    request.note(Self.name(), false, "some position has no value that fits in it");
                    return Ok(false);
                }
                Err(stop) => return Err(stop),
            };
            let words = format!(
                "solved a box of {cells} positions a row at a time, in vector lanes (moves: {moves})"
            );
            request.note(Self.name(), true, words);
            request.copy(&table, meter)
        };
        Ok(Costs(cost, Box::new(run)))
    }
}
