//! The line of play that a depth-first search is following, with the limits on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::ahead::History;
use super::open_set::OpenSet;
use crate::budget::{Budget, Lease, Meter, try_push};
use crate::key::hash;
use crate::rules::{MAX_MOVES, Rules, Step};
use crate::stop::{Result, Stop};

/// The longest line of play that a search follows.
pub const MAX_DEPTH: usize = 16_000_000;
/// A search that leaves the order of a user's rule gives up at this depth: it may be on an endless
/// line that the rule's own order avoids.
pub const VENTURED_DEPTH: usize = 1024;
/// Unless the search knows better, threads divide the work only this near the root, where subtrees are large.
const SHARED_DEPTH: usize = 12;

/// Lets threads that search one position take different branches: a thread postpones a move that
/// another is already examining (ABDADA, J.-C. Weill, 1996). A lost claim only costs time.
pub struct Claims {
    codes: [AtomicU64; 1024],
    /// Shared, since threads that disagree on the best move would each prove their own.
    pub history: Arc<History>,
    /// The length of the latest turn in the rule's own order, which one thread takes for all.
    pub plain_turn: AtomicUsize,
}

impl Default for Claims {
    fn default() -> Self {
        Self {
            codes: std::array::from_fn(|_| 0.into()),
            history: Arc::default(),
            plain_turn: 0.into(),
        }
    }
}

impl Claims {
    fn slot(&self, code: u64) -> &AtomicU64 {
        &self.codes[code as usize % self.codes.len()]
    }
}

/// Where a search stood when it failed.
pub struct LineOfPlay<P> {
    /// The line from the question on; of a long one, its first and last few positions.
    pub line: Vec<P>,
    pub length: usize,
}

impl<P> LineOfPlay<P> {
    pub const NONE: Self = Self { line: Vec::new(), length: 0 };

    pub fn map<Q>(self, convert: impl FnMut(P) -> Q) -> LineOfPlay<Q> {
        LineOfPlay { line: self.line.into_iter().map(convert).collect(), length: self.length }
    }
}

pub struct Frame<R: Rules, T> {
    pub position: R::Position,
    pub moves: R::Moves,
    pub read: u32,
    pub exhausted: bool,
    /// Only postponed moves are left.
    is_resuming: bool,
    is_claimed: bool,
    pub tally: T,
}

/// What the parts of one thread's search have in common.
pub type Shared<'a, R> = (&'a R, &'a Budget, Option<&'a Claims>);

pub struct Stack<'a, R: Rules, T> {
    pub rules: &'a R,
    pub open: OpenSet,
    /// Whether positions are entered in `open`. If not, a loop stops the search as `Tangled`.
    tracks_loops: bool,
    /// The depth at which the line is next searched for a loop, or found too long.
    checked_depth: usize,
    max_depth: usize,
    frames: Vec<Frame<R, T>>,
    claims: Option<&'a Claims>,
    /// Moves from a shorter line than this are claimed.
    pub shared_depth: usize,
    /// Moves left for later, each with the depth that it was read at.
    postponed: Vec<(usize, R::Position)>,
    heap_bytes: usize,
    lease: Lease<'a>,
}

impl<'a, R: Rules, T> Stack<'a, R, T> {
    pub fn new((rules, budget, claims): Shared<'a, R>) -> Self {
        Self {
            rules,
            open: OpenSet::default(),
            frames: Vec::new(),
            tracks_loops: false,
            checked_depth: 0,
            max_depth: MAX_DEPTH,
            claims,
            shared_depth: SHARED_DEPTH,
            postponed: Vec::new(),
            heap_bytes: 0,
            lease: Lease::new(budget),
        }
    }

    /// Readies the stack for a search, whatever an earlier one has left.
    #[inline]
    pub fn start(&mut self, tracks_loops: bool, claims: Option<&'a Claims>, max_depth: usize) {
        while !self.is_empty() {
            self.leave();
        }
        if self.open.len() > 0 {
            self.open = OpenSet::default();
        }
        (self.tracks_loops, self.claims) = (tracks_loops, claims);
        (self.checked_depth, self.max_depth) = (4, max_depth);
    }

    #[inline(always)]
    pub fn tracks_loops(&self) -> bool {
        R::MAY_LOOP && self.tracks_loops
    }

    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// Whether the latest search has followed a line longer than this power of two.
    pub fn has_reached(&self, depth: usize) -> bool {
        self.checked_depth > depth
    }

    /// A search that keeps no open set runs round a loop for ever, so it is enough to look at the
    /// end of the line each time that its length doubles.
    pub fn has_looped(&self) -> bool {
        let Some((last, earlier)) = self.frames.split_last() else { return false };
        let key = self.rules.key(&last.position);
        let is_same =
            |frame: &Frame<R, T>| self.rules.key(&frame.position).as_ref() == key.as_ref();
        R::MAY_LOOP && !self.tracks_loops && earlier.iter().rev().any(is_same)
    }

    #[cold]
    fn check_depth(&mut self) -> Result<()> {
        if R::MAY_LOOP && self.has_looped() {
            return Err(Stop::Tangled);
        }
        self.checked_depth = self.max_depth.min(2 * self.depth());
        if self.depth() < self.max_depth { Ok(()) } else { Err(Stop::Depth) }
    }

    #[inline(always)]
    pub fn top(&mut self) -> &mut Frame<R, T> {
        self.frames.last_mut().expect("the stack is not empty")
    }

    pub fn frames(&self) -> &[Frame<R, T>] {
        &self.frames
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    #[inline(always)]
    fn claims_here(&self) -> Option<&'a Claims> {
        self.claims.filter(|_| self.frames.len() < self.shared_depth)
    }

    fn code(&self, position: &R::Position) -> u64 {
        hash(self.rules.key(position).as_ref())
    }

    /// Follows the move just read, unless another thread is on it: then it is read again last.
    #[inline(always)]
    pub fn follow(&mut self, position: R::Position, tally: T) -> Result<()> {
        if let Some(claims) = self.claims_here()
            && self.frames.last().is_some_and(|top| top.read > 1 && !top.is_resuming)
        {
            let code = self.code(&position);
            if claims.slot(code).load(Relaxed) == code {
                return try_push(&mut self.postponed, (self.frames.len(), position));
            }
        }
        self.enter(position, tally)
    }

    /// Makes `position` the end of the line. If loops are tracked, the caller closes it in `open`.
    #[inline(always)]
    pub fn enter(&mut self, position: R::Position, tally: T) -> Result<()> {
        if self.frames.len() >= self.checked_depth {
            self.check_depth()?;
        }
        let claims = self.claims_here();
        if let Some(claims) = claims {
            let code = self.code(&position);
            claims.slot(code).store(code, Relaxed);
        }
        let mut bytes = (self.frames.len() + 1) * size_of::<Frame<R, T>>();
        if self.tracks_loops() {
            self.open.push(self.rules.key(&position).as_ref())?;
            bytes += self.open.bytes();
        }
        let heap_bytes = self.heap_bytes + self.rules.heap_bytes(&position);
        self.lease.cover(bytes + heap_bytes)?;
        let moves = self.rules.moves(&position)?;
        if self.frames.len() == self.frames.capacity() {
            self.frames.try_reserve(1).map_err(|_| Stop::Memory)?;
        }
        self.heap_bytes = heap_bytes;
        // Builds the frame in place, where `push` would copy it.
        let frame = Frame {
            position,
            moves,
            read: 0,
            exhausted: false,
            is_resuming: false,
            is_claimed: claims.is_some(),
            tally,
        };
        self.frames.extend(std::iter::once(frame));
        Ok(())
    }

    /// Refuses at once a position that must be read to the end, and is known to be too long.
    #[inline(always)]
    pub fn expect_to_read_all(&mut self) -> Result<()> {
        let (rules, top) = (self.rules, self.top());
        let is_hopeless = top.read == 1 && rules.has_more_moves_than(&top.position, MAX_MOVES);
        if is_hopeless { Err(Stop::Moves) } else { Ok(()) }
    }

    /// The next step from the end of the line.
    #[inline(always)]
    pub fn next(&mut self, meter: &mut Meter) -> Result<Step<R::Position>> {
        meter.tick(1)?;
        let (rules, depth) = (self.rules, self.frames.len());
        if R::MAY_LOOP && meter.wants_line(depth) {
            self.show_line(meter);
        }
        let top = self.top();
        if !top.exhausted {
            top.read += 1;
            if top.read > MAX_MOVES + 1 {
                return Err(Stop::Moves);
            }
            match rules.next(&top.position, &mut top.moves, meter)? {
                Step::End => top.exhausted = true,
                step => return Ok(step),
            }
        }
        top.is_resuming = true;
        let postponed = self.postponed.pop_if(|(at, _)| *at == depth);
        Ok(postponed.map_or(Step::End, |(_, position)| Step::Move(position)))
    }

    #[cold]
    fn show_line(&self, meter: &mut Meter) {
        let LineOfPlay { line, length } = self.line_of_play();
        let coordinates = |position| Some(self.rules.coordinates(position)?.as_ref().to_vec());
        meter.show_line(line.iter().map(coordinates).collect(), length);
    }

    /// Steps back from the end of the line.
    #[inline(always)]
    pub fn leave(&mut self) {
        let depth = self.frames.len();
        while self.postponed.pop_if(|(at, _)| *at == depth).is_some() {}
        let Frame { position, is_claimed, .. } = &self.frames[depth - 1];
        self.heap_bytes -= self.rules.heap_bytes(position);
        if let Some(claims) = self.claims.filter(|_| *is_claimed) {
            claims.slot(self.code(position)).store(0, Relaxed);
        }
        // Drops the frame in place, where `pop` would copy it.
        self.frames.truncate(depth - 1);
    }

    /// The frames, if they are so many or so large that freeing them takes a while.
    pub fn into_heavy_frames(self) -> Option<Vec<Frame<R, T>>> {
        (self.heap_bytes > 1 << 24).then_some(self.frames)
    }

    pub fn line_of_play(&self) -> LineOfPlay<R::Position> {
        const SHOWN: usize = 5;
        let length = self.frames.len();
        let shown = (0..length.min(SHOWN)).chain(length.saturating_sub(SHOWN).max(SHOWN)..length);
        LineOfPlay { line: shown.map(|i| self.frames[i].position.clone()).collect(), length }
    }
}
