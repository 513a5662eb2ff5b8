//! A forced method against the search.

use super::{Route, Source, solve};
use crate::budget::{Budget, Meter};
use crate::rules::{Rules, Step};
use crate::search::Search;
use crate::stop::{Result, Stop};
use crate::store::{Buffer, Cells, Column, Grid, Memos, Query, Values};
use crate::structure::Stride;
use crate::value::Question;

/// Strides of every size, so that rays cross word boundaries in every way.
fn stride(smaller: usize) -> usize {
    1 + smaller * 37 % 101 % smaller
}

struct OddRays;

impl Rules for OddRays {
    type Position = [u64; 2];
    type Moves = u64;
    const MAY_LOOP: bool = false;

    fn key<'a>(&self, heaps: &'a [u64; 2]) -> impl AsRef<[u64]> + use<'a> {
        heaps
    }

    fn moves(&self, heaps: &[u64; 2]) -> Result<u64> {
        Ok(heaps[0].max(heaps[1]))
    }

    fn next(&self, heaps: &[u64; 2], left: &mut u64, _: &mut Meter) -> Result<Step<[u64; 2]>> {
        let small = heaps[0].min(heaps[1]);
        if small == 0 || *left < stride(small as usize) as u64 {
            return Ok(Step::End);
        }
        *left -= stride(small as usize) as u64;
        Ok(Step::Move([small, *left]))
    }
}

impl Source for (Query<'_>, &Grid<'_>) {
    fn search(&self, buffer: Buffer, meter: &mut Meter) -> Result<()> {
        let position = |at: &[i64], _: &mut Meter| Ok(Some([at[0] as u64, at[1] as u64]));
        Search::new(&OddRays, self.0).table(self.1, position, buffer, meter)
    }

    fn stride(&self) -> Option<Stride> {
        Some(stride)
    }
}

fn table(method: &str, name: &str, misere: bool, shape: [usize; 2]) -> Result<(Vec<i8>, Vec<i64>)> {
    let axis = |strides| Column { values: Values::Steps { start: 0, step: 1 }, strides };
    let grid = &Grid { shape: shape.into(), columns: vec![axis(vec![1, 0]), axis(vec![0, 1])] };
    let (mut bytes, mut words) = (vec![0; grid.cells()], vec![0; grid.cells()]);
    let (question, budget) = (Question::named(name).unwrap(), Budget::new(1 << 30, 2));
    let is_narrow = question.is_about_outcome();
    let cells = if is_narrow { Cells::Bytes(&mut bytes) } else { Cells::Words(&mut words) };
    let query = Query { question, misere, memos: &Memos::default() };
    let route = &mut Route { forced: Some(method.into()), entries: Vec::new() };
    let (buffer, meter) = (Buffer::new(cells, None), &mut Meter::new(&budget, None));
    solve(&(query, grid), query, Some(grid), buffer, route, meter)?;
    assert!(matches!(route.entries[..], [(name, true, _)] if name == method));
    Ok((bytes, words))
}

#[test]
fn ray_sweeps_agree_with_the_search() {
    let cases = ["outcome", "bounds", "remoteness", "threat"].map(|q| [(q, false), (q, true)]);
    for (name, misere) in cases.into_iter().flatten().chain([("grundy", false)]) {
        for shape in [[200, 200], [65, 300], [300, 128], [1, 1]] {
            let [swept, searched] =
                ["rays", "search"].map(|m| table(m, name, misere, shape).unwrap());
            assert!(swept == searched, "{name}, misère {misere}, {shape:?}");
        }
    }
}

#[test]
fn a_forced_method_that_does_not_apply_declines() {
    for method in ["kept", "rays", "ranked", "vectors", "sweep", "misspelt"] {
        assert!(matches!(table(method, "grundy", true, [3, 3]), Err(Stop::Declined(_))));
    }
}
