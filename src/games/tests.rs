//! Each game's theorem and search against a plain recursion over its listed moves.

use std::collections::HashMap;

use super::solvable::{Proved, Searchable};
use super::{Coordinates, chocolate::Chocolate, euclid::Euclid, peas::Peas};
use crate::budget::{Budget, Meter};
use crate::plan::Route;
use crate::store::{Memos, Query};
use crate::value::Question;

fn grundy(game: &dyn Searchable, at: &Coordinates, known: &mut HashMap<Coordinates, i64>) -> i64 {
    if !known.contains_key(at) {
        let options: Vec<i64> = game.moves(at.clone()).map(|to| grundy(game, &to, known)).collect();
        known.insert(at.clone(), (0..).find(|value| !options.contains(value)).unwrap());
    }
    known[at]
}

fn agrees(game: &(impl Searchable + Proved), positions: impl Iterator<Item = Vec<i64>>) {
    let (budget, memos, known) = (Budget::new(1 << 30, 1), &Memos::default(), &mut HashMap::new());
    let (route, meter) = (&mut Route::default(), &mut Meter::new(&budget, None));
    let named = |name| Question::named(name).unwrap();
    let positions = positions.map(|at| Coordinates::from_iter(at.into_iter().map(Into::into)));
    for at in positions.filter(|at| game.fault(at).is_none()) {
        let value = grundy(game, &at, known);
        let wins = i64::from(value != 0);
        for (question, expected) in [(named("grundy"), value), (named("wins"), wins)] {
            let query = Query { question, misere: false, memos };
            assert_eq!(game.ask(query, &at, route, meter).unwrap(), Some(expected), "{at:?}");
        }
        assert_eq!(game.answer(named("wins"), &at, meter).unwrap(), wins, "{at:?}");
        let winning: Vec<_> = game.moves(at.clone()).filter(|to| known[to] == 0).collect();
        assert_eq!(game.winning_moves(&at, 1 << 20, meter).unwrap(), winning, "{at:?}");
        if let Some(first) = winning.first() {
            assert_eq!(&game.winning_move(&at, meter).unwrap(), first, "{at:?}");
        }
    }
    assert!(known.len() > 100, "the positions were all impossible");
}

#[test]
fn euclid_agrees() {
    agrees(&Euclid, (0..60 * 60).map(|i| vec![i / 60, i % 60]));
}

#[test]
fn peas_agree_with_any_gifts_used() {
    let position = |i: i64| {
        [i % 8, i / 8 % 8].into_iter().chain((1..9).filter(move |k| i >> (5 + k) & 1 == 1))
    };
    agrees(&Peas, (0..64 << 8).map(|i| position(i).collect()));
}

#[test]
fn peas_agree_where_gifts_outgrow_a_word() {
    for free in [[64, 65, 99, 100], [3, 100, 101, 129]] {
        let used = (1..140).filter(|k| !free.contains(k));
        let position = |i: i64| [i % 14 * 10, i / 14 * 5].into_iter().chain(used.clone()).collect();
        agrees(&Peas, (0..14 * 14).filter(|i| i % 14 * 10 + i / 14 * 5 < 140).map(position));
    }
}

#[test]
fn chocolate_agrees_on_every_shape() {
    agrees(&Chocolate, (0..1 << 16).map(|i| [12, 8, 4, 0].map(|shift| i >> shift & 15).into()));
}
