//! Reading the table of an earlier question.

use super::Offer::{Costs, Declines, Unsuited};
use super::{Cost, Method, Offer, Request, retrograde};
use crate::budget::Meter;
use crate::stop::Result;
use crate::store::Tablebase;

pub struct Kept;

impl Method for Kept {
    fn name(&self) -> &'static str {
        "kept"
    }

    fn title(&self) -> &'static str {
        "reading an earlier table"
    }

    fn takes_marks(&self) -> bool {
        true
    }

    fn offer(&self, request: &Request, _: &mut Meter) -> Result<Offer> {
        if let (Some(table), Some((grid, asked))) =
            (request.query.memos.tablebase(), &request.asked)
            && Tablebase::suits(request.query.question)
            && !table.ends.is_empty()
            && table.space.covers(asked)
        {
            return Ok(reading(grid.cells(), move |request, meter| {
                retrograde::copy(request, &table, meter)
            }));
        }
        let table = request.table_kind().and_then(|kind| request.query.memos.dense(kind));
        let (Some(table), Some((grid, asked))) = (table, &request.asked) else {
            return Ok(Unsuited("no earlier question has left a table"));
        };
        if !table.space.covers(asked) {
            return Ok(Declines("this question reaches outside it"));
        }
        Ok(reading(grid.cells(), move |request, meter| request.copy(&table, meter)))
    }
}

fn reading(
    cells: usize,
    copy: impl FnOnce(&mut Request, &mut Meter) -> Result<bool> + 'static,
) -> Offer {
    let run = move |request: &mut Request, meter: &mut Meter| {
        let is_whole = copy(request, meter)?;
        let words =
            ["it lacks some of these positions", "read from the table of an earlier question"];
        request.note(Kept.name(), is_whole, words[usize::from(is_whole)]);
        Ok(is_whole)
    };
    Costs(Cost::of(cells, 0.1), Box::new(run))
}
