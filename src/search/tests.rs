//! The search against a slow solver, on seeded random games.

use super::Search;
use crate::budget::{Budget, Meter};
use crate::key::hash;
use crate::rules::{Outcome, Rules, Step};
use crate::stop::{Result, Stop};
use crate::store::{Memos, Query};
use crate::value::Question;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = hash(&[self.0]);
        self.0 as usize % limit
    }
}

enum Node {
    Moves(Vec<u64>),
    Stated(Outcome),
}

struct Graph<const LOOPS: bool>(Vec<Node>);

impl<const LOOPS: bool> Graph<LOOPS> {
    fn random(size: usize, random: &mut Random) -> Self {
        let node = |i: usize| {
            let targets = if LOOPS { size } else { i };
            match random.below(24) {
                _ if targets == 0 => Node::Moves(Vec::new()),
                kind @ 0..3 => Node::Stated([Outcome::Win, Outcome::Loss, Outcome::Draw][kind]),
                n => Node::Moves((0..n % 5).map(|_| random.below(targets) as u64).collect()),
            }
        };
        Self((0..size).map(node).collect())
    }

    /// Outcome and remoteness, a ply at a time until nothing changes.
    fn solve_slowly(&self, misere: bool) -> Vec<(i64, i64)> {
        let sign = if misere { -1 } else { 1 };
        let mut known = vec![(0, -1); self.0.len()];
        for ply in 0.. {
            let solve = |(node, &before): (&Node, &(i64, i64))| match node {
                _ if before.0 != 0 => before,
                Node::Stated(Outcome::Draw) => before,
                Node::Stated(result) => (*result as i64 * sign, 0),
                Node::Moves(moves) if moves.is_empty() => (-sign, 0),
                Node::Moves(moves) if moves.iter().any(|&m| known[m as usize].0 < 0) => (1, ply),
                Node::Moves(moves) if moves.iter().all(|&m| known[m as usize].0 > 0) => (-1, ply),
                Node::Moves(_) => before,
            };
            let next: Vec<_> = self.0.iter().zip(&known).map(solve).collect();
            if std::mem::replace(&mut known, next) == known {
                break;
            }
        }
        known
    }
}

impl<const LOOPS: bool> Rules for Graph<LOOPS> {
    type Position = u64;
    type Moves = usize;
    const MAY_LOOP: bool = LOOPS;

    /// Of one to four words, to reach each of the memo's tables.
    fn key<'a>(&self, &node: &'a u64) -> impl AsRef<[u64]> + use<'a, LOOPS> {
        vec![node; 1 + node as usize % 4]
    }

    fn moves(&self, _: &u64) -> Result<usize> {
        Ok(0)
    }

    fn next(&self, &from: &u64, read: &mut usize, _: &mut Meter) -> Result<Step<u64>> {
        *read += 1;
        Ok(match &self.0[from as usize] {
            Node::Stated(result) => Step::Stated(*result),
            Node::Moves(moves) => moves.get(*read - 1).map_or(Step::End, |&to| Step::Move(to)),
        })
    }
}

fn search_agrees<const LOOPS: bool>(seed: u64, size: usize, threads: usize) {
    let random = &mut Random(seed);
    let (rules, misere) = (&Graph::<LOOPS>::random(size, random), random.below(2) == 1);
    let expected = rules.solve_slowly(misere);
    let (memos, budget) = (&Memos::default(), Budget::new(1 << 30, threads));
    let meter = &mut Meter::new(&budget, None);
    for node in (0..size.min(100)).map(|_| size - 1 - random.below(size.min(100))) {
        let mut ask = |name| {
            let question = Question::named(name).unwrap();
            let search = Search::new(rules, Query { memos, misere, question });
            search.one(&(node as u64), meter).unwrap().unwrap()
        };
        let found = (ask("outcome"), ask("remoteness"));
        assert_eq!(found, expected[node], "seed {seed}, node {node}");
    }
}

#[test]
fn search_agrees_with_iteration_on_small_graphs() {
    for seed in 0..3000 {
        search_agrees::<true>(seed, 1 + seed as usize % 40, 1);
        search_agrees::<false>(seed, 1 + seed as usize % 40, 1);
    }
}

#[test]
fn threads_that_share_a_search_agree_with_iteration() {
    for seed in 0..4 {
        search_agrees::<true>(seed, 60_000, 3);
        search_agrees::<false>(seed, 200_000, 3);
    }
}

#[test]
fn a_search_that_outgrows_its_memory_stops() {
    let chain = (0..100_000u64).map(|i| Node::Moves(i.checked_sub(1).into_iter().collect()));
    let (rules, memos) = (&Graph::<false>(chain.collect()), &Memos::default());
    let (budget, question) = (Budget::new(100_000, 1), Question::named("wins").unwrap());
    let search = Search::new(rules, Query { memos, misere: false, question });
    assert!(matches!(search.one(&99_999, &mut Meter::new(&budget, None)), Err(Stop::Memory)));
}
