//! The methods: when each applies, and what it costs.

use super::Offer::{Costs, Unsuited};
use super::kept::Kept;
use super::lanes::Lanes;
use super::offsets::ByOffsets;
use super::retrograde::Retrograde;
use super::rows::ByRows;
use super::splits::BySplits;
use super::sweep::Sweep;
use super::{Cost, Method, Offer, Request, SEARCH, window};
use crate::budget::Meter;
use crate::stop::Result;
use crate::store::Query;
use crate::sweep::ranked;
use crate::value::Grundy;

/// Roughly by their cost for one cell, the cheapest first. It begins and ends with these two.
pub const METHODS: [&dyn Method; 9] =
    [&Kept, &Ranked, &ByRows, &Lanes, &ByOffsets, &BySplits, &Retrograde, &Sweep, &Hashed];

pub const SEARCHED: &str =
    "searched depth first, reading a position's moves only until it is settled";
pub(super) const NOT_COMPILED: &str = "it needs a rule that is compiled from Python";
pub(super) const TOO_LARGE: &str = "its table would not fit in memory";
pub(super) const NO_TABLE: &str =
    "it cannot find this value in a game with sums, or in misère play";

pub(super) fn costs(
    cost: Cost,
    run: impl FnOnce(&mut Request, &mut Meter) -> Result<bool> + 'static,
) -> Result<Offer> {
    Ok(Costs(cost, Box::new(run)))
}

struct Ranked;

impl Method for Ranked {
    fn name(&self) -> &'static str {
        "ranked"
    }

    fn title(&self) -> &'static str {
        "one pass over all the positions in reach"
    }

    fn offer(&self, request: &Request, _: &mut Meter) -> Result<Offer> {
        let Query { question, misere, .. } = request.query;
        if misere || !question.kind.is::<Grundy>() {
            return Ok(Unsuited("it finds only Grundy values, in normal play"));
        }
        let corner = request.asked.iter().flat_map(|(_, asked)| asked).map(|axis| axis.1);
        let Some(count) = request.source.ranked(&Vec::from_iter(corner)).map(|all| all.count())
        else {
            return Ok(Unsuited("it needs a numbering of the positions in reach"));
        };
        // Each cell gets a pass of its own, while a search shares its work among them.
        let own = if request.buffer.cells().len() == 1 { count / 16 } else { usize::MAX };
        costs(Cost::of(own, 50.0).against(count), |request, meter| {
            let (grid, mut is_whole) = (request.asked.as_ref().expect("it has a corner").0, true);
            for run in grid.runs(0..grid.cells()) {
                run.each(|cell, at| {
                    let value = request
                        .source
                        .ranked(at)
                        .map(|mut all| ranked::last_grundy(&mut *all, meter));
                    let value = value.transpose()?.flatten();
                    is_whole &= value.is_some();
                    request.buffer.put(cell, Ok(value.unwrap_or(0).into()))
                })?;
            }
            let words = [
                "its array cannot hold these positions",
                "numbered the positions in reach, and solved them in one pass",
            ];
            request.note(Self.name(), is_whole, words[usize::from(is_whole)]);
            Ok(is_whole)
        })
    }
}

struct Hashed;

impl Method for Hashed {
    fn name(&self) -> &'static str {
        SEARCH
    }

    fn title(&self) -> &'static str {
        "a search"
    }

    fn takes_marks(&self) -> bool {
        true
    }

    fn offer(&self, _: &Request, _: &mut Meter) -> Result<Offer> {
        costs(Cost::of(0, 0.0), |request, meter| {
            request.note(SEARCH, true, SEARCHED);
            if let Some(bounds) = request.source.window() {
                window::open(request.query, bounds, meter)?;
            }
            request.source.search(request.buffer.reborrow(), meter).map(|()| true)
        })
    }
}
