//! The reasons why work ends without an answer.

/// Why a solver gave up.
#[derive(Debug)]
pub enum Stop {
    /// Another thread ended the work; that thread holds the reason.
    Cancelled,
    /// A trial has lasted long enough to be worth more threads, or another method.
    Outgrown,
    /// A search that hoped for neither a loop nor a bound has met one, and must start again.
    Tangled,
    /// Another thread has solved a position on the line of a search, which had best start again.
    Overtaken,
    /// The rules cannot go on in machine words; slower and more general ones must take over.
    Overflow,
    Memory,
    /// A line of play is longer than `MAX_DEPTH`.
    Depth,
    /// A position has more moves than `MAX_MOVES`.
    Moves,
    /// A position is too large, or too deeply nested, to be a key.
    Size,
    /// Sprague–Grundy theory does not apply.
    NoGrundy(NoGrundy),
    /// Play loops in a scoring game.
    ScoreLoop,
    /// A sum has no remoteness in terms of its parts.
    TimedSum,
    /// The cell of a table at this index has no answer, and the table has no mask.
    Gap(usize, Gap),
    /// A theorem declines the work, in these words.
    Refused(String),
    /// The method that was forced does not apply, for this reason.
    Declined(String),
    /// An error of the rules or of the watcher, passed through untouched.
    Foreign(Box<dyn std::error::Error + Send + Sync>),
}

/// What rules out Grundy values.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(u64)]
pub enum NoGrundy {
    Misere,
    Loop,
    StatedWin,
    StatedDraw,
    Again,
}

/// Why a cell has no answer.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(u64)]
pub enum Gap {
    Impossible = 1,
    Undecided = 2,
}

pub type Result<T, E = Stop> = std::result::Result<T, E>;
