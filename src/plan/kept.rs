//! Reading the table of an earlier question.

use super::Offer::{Costs, Declines, Unsuited};
use super::{Cost, Method, Offer, Request};
use crate::budget::Meter;
use crate::stop::Result;

pub struct Kept;

impl Method for Kept {
    fn name(&self) -> &'static str {
        "kept"
    }

    fn title(&self) -> &'static str {
        "reading an earlier table"
    }

    fn offer(&self, request: &Request, _: &mut Meter) -> Result<Offer> {
        let table = request.table_kind().and_then(|kind| request.query.memos.dense(kind));
        let (Some(table), Some((grid, asked))) = (table, &request.asked) else {
            return Ok(Unsuited("no earlier question has left a table"));
        };
        if !table.space.covers(asked) {
            return Ok(Declines("this question reaches outside it"));
        }
        let run = move |request: &mut Request, meter: &mut Meter| {
            let is_whole = request.copy(&table, meter)?;
            let words =
                ["it lacks some of these positions", "read from the table of an earlier question"];
            request.note(Self.name(), is_whole, words[usize::from(is_whole)]);
            Ok(is_whole)
        };
        Ok(Costs(Cost::of(grid.cells(), 0.1), Box::new(run)))
    }
}
