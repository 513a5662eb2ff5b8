//! Hand-made programs: those that the verifier refuses, and odd ones that must run safely.

use super::ir::Operand::{Const, Var};
use super::ir::Statement::{Block, Exit, For, If, Loop, Move, Set, Split};
use super::ir::{Op, Program, Statement};
use super::lister::Lister;
use super::rules::Compiled;
use super::{MAX_NESTING, NativeGame, Verified};
use crate::budget::{Budget, Meter};
use crate::plan::Route;
use crate::stop::Stop;
use crate::store::{Buffer, Grid, MemoView, Memos, Query};
use crate::value::{Question, Remoteness, Span};

fn verify(body: Vec<Statement>) -> Result<Verified, &'static str> {
    Verified::new(Program {
        arity: 1,
        variables: 6,
        tables: Vec::new(),
        guard: Vec::new(),
        body,
        runtime: None,
    })
}

#[test]
fn the_verifier_names_each_fault() {
    let copy = |to, from| Set(to, Op::Copy, from, Const(0));
    let count = |step, body| For(1, [Const(0), Var(0), Const(step)], body);
    let deep = (0..MAX_NESTING).fold(Loop(vec![]), |inner, _| Loop(vec![inner]));
    for (statement, fault) in [
        (copy(6, Const(0)), "out of range"),
        (copy(1, Var(6)), "out of range"),
        (copy(1, Var(1)), "before it is assigned"),
        (copy(0, Const(0)), "overwritten"),
        (count(1, vec![copy(1, Const(0))]), "overwritten"),
        (count(1, vec![count(1, vec![])]), "overwritten"),
        (count(0, vec![]), "step is zero"),
        (Set(1, Op::Load(0), Var(0), Const(0)), "no table"),
        (Loop(vec![Block(7, vec![]), Exit(7)]), "outside its block"),
        (Block(7, vec![Block(7, vec![])]), "used twice"),
        (Move(vec![]), "arity"),
        (Split(vec![vec![Var(0), Var(0)]]), "arity"),
        (deep, "too deeply"),
    ] {
        assert!(verify(vec![statement]).err().unwrap().contains(fault), "{fault}");
    }
}

/// Each program takes one from the heap, by way of a variable that could leave its range.
#[test]
fn variables_stay_in_the_ranges_that_lookups_trust() {
    let far = Const(1 << 40);
    let with_less = |code: Vec<Statement>| {
        let start = [Set(5, Op::Sub, Var(0), Const(1)), Set(3, Op::Max, Var(5), Const(0))];
        verify(vec![If(Var(0), start.into_iter().chain(code).collect())]).unwrap()
    };
    let counter_after_its_loop = vec![For(1, [Var(3), Var(0), far], vec![]), Move(vec![Var(1)])];
    let changed_step = vec![
        Set(2, Op::Copy, far, far),
        For(1, [Var(3), Var(0), Var(2)], vec![Move(vec![Var(1)]), Set(2, Op::Sub, Const(0), far)]),
    ];
    let skipped_assignment = vec![
        If(Const(0), vec![Set(1, Op::Copy, far, far)]),
        Set(2, Op::Sub, Var(1), far),
        Set(4, Op::Add, Var(2), Var(3)),
        Move(vec![Var(4)]),
    ];
    for code in [counter_after_its_loop, changed_step, skipped_assignment] {
        let (game, budget) = (NativeGame::new(with_less(code)), Budget::new(1 << 30, 1));
        for (name, expected) in [("wins", 1), ("grundy", 1), ("remoteness", 99)] {
            for method in ["sweep", "search"] {
                let question = Question::named(name).unwrap();
                let query = Query { question, misere: false, memos: &Memos::default() };
                let route = &mut Route { forced: Some(method.into()), ..Route::default() };
                let (grid, meter) = (&Grid::single(&[99]), &mut Meter::new(&budget, None));
                let answer = Buffer::one(question, |to| game.fill(query, grid, to, route, meter).0);
                assert_eq!(answer.unwrap(), Some(expected), "{name} by {method}");
            }
        }
    }
}

/// Heap 0 moves to a far position, which the memo says is lost three plies short of the limit.
#[test]
fn remoteness_is_exact_up_to_its_limit_and_refused_beyond() {
    const FAR: i64 = -1 << 40;
    let end = || Statement::End(super::ir::Ending::Done);
    let down = || vec![Set(1, Op::Sub, Var(0), Const(1)), Move(vec![Var(1)]), end()];
    let chain = vec![If(Var(0), down()), Move(vec![Const(FAR)])];
    // The winner never takes the move back up, which makes one component of heaps 0 to 8.
    let looped = vec![If(Var(0), down()), Move(vec![Const(8)]), Move(vec![Const(FAR)])];
    let limit = (1 << 30) - 2;
    for (body, method, last) in
        [(chain.clone(), "sweep", 3), (chain, "search", 3), (looped, "search", -1)]
    {
        let program = verify(body).unwrap();
        let (rules, game) = (Compiled::<2>::new(program.clone()), NativeGame::new(program));
        for heap in 0..8 {
            let (question, budget) =
                (Question::named("remoteness").unwrap(), Budget::new(1 << 30, 1));
            let query = Query { question, misere: false, memos: &Memos::default() };
            let mut memo = MemoView::new(query.memos, question.kind);
            memo.remember::<Remoteness, _>(&rules, &[FAR, 0], Span::exact(-4), &budget).unwrap();
            let route = &mut Route { forced: Some(method.into()), ..Route::default() };
            let (at, meter) = ([heap], &mut Meter::new(&budget, None));
            let grid = &Grid::single(&at);
            match Buffer::one(question, |to| game.fill(query, grid, to, route, meter).0) {
                Ok(plies) => assert!(heap < last && plies == Some(limit - 2 + heap), "{heap}"),
                Err(stop) => assert!(heap >= last && matches!(stop, Stop::Refused(_)), "{heap}"),
            }
        }
    }
}

#[test]
#[should_panic = "under generated code"]
fn a_panic_unwinds_past_generated_code() {
    let lister = Lister::new(&verify(vec![Loop(vec![])]).unwrap()).unwrap();
    let (budget, watcher) = (Budget::new(1 << 20, 1), |_| panic!("under generated code"));
    let _ = lister.list(&[0], 0, &mut [], &mut Meter::new(&budget, Some(&watcher)));
}

#[test]
#[should_panic]
fn a_panic_on_one_thread_stops_the_others() {
    let (budget, asker) = (Budget::new(1 << 20, 2), std::thread::current().id());
    let _ = Meter::new(&budget, None).on_all_threads(&|meter| {
        assert_eq!(std::thread::current().id(), asker);
        loop {
            meter.tick(1)?;
        }
    });
}
