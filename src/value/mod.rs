//! What can be computed about a position, and the questions that each kind of value answers.

mod grundy;
mod negamax;
mod outcome;
mod remoteness;
mod score;

use crate::rules::Outcome;
use crate::stop::Result;
use crate::vector::vectorised;
pub use grundy::{Grundy, Mex, Nimber};
pub use negamax::{Arithmetic, Negamax, Span, Window};
pub use outcome::WhoWins;
pub use remoteness::Remoteness;
pub use score::Score;

/// A value that follows from the values of a position's moves.
pub trait Value: 'static {
    /// What is known of one position. A bound on the search can leave it inexact.
    type Known: Copy;
    /// The moves counted so far.
    type Fold: Clone + Default;

    /// The names of its questions, first the one that asks for the value itself.
    const QUESTIONS: &[&str];
    const BACKUP: Backup;
    /// The bits of [`Value::encode`], at most 63.
    const BITS: u32;
    /// The size of [`Value::to_cell`]: 1, 4 or 8.
    const CELL_BYTES: usize = 4;

    /// Whether its encoding holds a span that is cut, so that alpha-beta may prune.
    const PRUNES: bool = false;
    /// Whether moves have scores that add up along a line of play, which then must not loop.
    const ADDS_SCORES: bool = false;

    /// The value where the game is over, or why there is none.
    fn at_end(result: Outcome, misere: bool) -> Result<Self::Known>;
    /// Counts a move to `child`.
    fn fold(moves: &mut Self::Fold, child: Self::Known);
    /// Whether no further move could change the value.
    fn is_settled(moves: &Self::Fold) -> bool;
    /// The value of a position with these moves, at least one.
    fn finish(moves: &mut Self::Fold) -> Self::Known;

    fn can_encode(_known: Self::Known) -> bool {
        true
    }
    /// The form in a hashed memo.
    fn encode(known: Self::Known) -> u64;
    fn decode(bits: u64) -> Self::Known;
    /// What a memo keeps when it is told of a position again.
    fn merge(old: Self::Known, _new: Self::Known) -> Self::Known {
        old
    }
    /// The form in a dense table, if it has one. It is never zero, nor the least that fits.
    fn to_cell(known: Self::Known) -> Option<i64>;
    fn from_cell(code: i64) -> Self::Known;

    /// The answer to the question with this index, or `None` if what is known leaves it open.
    fn answer(question: usize, known: Self::Known) -> Option<i64>;
}

/// How a value follows from those of the moves, which decides its search and its generated code.
#[derive(Clone, Copy, PartialEq)]
pub enum Backup {
    Negamax(Negamax),
    Mex,
}

/// Work that is generic in the value, for a value that is chosen at run time.
pub trait Task {
    type Output;

    fn negamax<V: Value<Known = Span, Fold = Span>>(self) -> Self::Output;
    fn mex<V: Value<Known = Nimber, Fold = Mex>>(self) -> Self::Output;
}

macro_rules! values {
    ($($value:ident by $backup:ident),*) => {
        pub const KINDS: &[Kind] = &[$(Kind::of::<$value>()),*];

        impl Kind {
            pub fn dispatch<T: Task>(&self, task: T) -> T::Output {
                $(if self.is::<$value>() { return task.$backup::<$value>(); })*
                unreachable!("every kind is listed")
            }
        }
    };
}

// The one table of values.
values!(WhoWins by negamax, Grundy by mex, Remoteness by negamax, Score by negamax);

/// A [`Value`] as data, for the code that need not be compiled again for each.
pub struct Kind {
    questions: &'static [&'static str],
    pub backup: Backup,
    pub cell_bytes: usize,
    /// The code of a position where the game is over, in normal or misère play, if it has one.
    pub code_at_end: fn(Outcome, bool) -> Option<i32>,
    /// Turns codes into the answers to the question with this index. The least integer gives 0.
    pub decode: fn(usize, &[i32], &mut [i64]),
}

impl Kind {
    pub const fn of<V: Value>() -> Self {
        Self {
            questions: V::QUESTIONS,
            backup: V::BACKUP,
            cell_bytes: V::CELL_BYTES,
            code_at_end: |result, misere| Some(V::to_cell(V::at_end(result, misere).ok()?)? as i32),
            decode: |index, codes, answers| {
                vectorised(
                    #[inline(always)]
                    move || {
                        for (answer, &code) in answers.iter_mut().zip(codes) {
                            let known = (code != i32::MIN).then(|| V::from_cell(code.into()));
                            *answer = known.and_then(|known| V::answer(index, known)).unwrap_or(0);
                        }
                    },
                );
            },
        }
    }

    pub fn is<V: Value>(&self) -> bool {
        self.questions[0] == V::QUESTIONS[0]
    }

    /// Its place in [`KINDS`].
    pub fn index(&self) -> usize {
        KINDS.iter().position(|kind| kind.questions[0] == self.questions[0]).expect("it is listed")
    }
}

#[derive(Clone, Copy)]
pub struct Question {
    pub kind: &'static Kind,
    /// Its place in [`Value::QUESTIONS`].
    pub index: usize,
}

impl Question {
    pub fn named(name: &str) -> Option<Self> {
        let index = |kind: &Kind| kind.questions.iter().position(|&known| known == name);
        KINDS.iter().find_map(|kind| Some(Self { kind, index: index(kind)? }))
    }

    /// Whether the answer follows from who wins.
    pub fn is_about_outcome(self) -> bool {
        self.kind.is::<WhoWins>()
    }

    pub fn name(self) -> &'static str {
        self.kind.questions[self.index]
    }

    /// The answers, to a question about the outcome, for a loss and for a win.
    pub fn loss_and_win(self) -> [i8; 2] {
        [-1, 1].map(|score| WhoWins::answer(self.index, Span::exact(score)).expect("exact") as i8)
    }
}
