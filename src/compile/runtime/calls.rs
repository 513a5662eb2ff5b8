//! Calling the functions that are not inlined: the recursive ones, and those with a cache.

use super::heap::Heap;
use super::word::*;
use crate::compile::function::Function;
use crate::compile::ir::Ending;

/// Recursion that needs more of the machine's stack is left to CPython.
const MOST_STACK_BYTES: usize = 1 << 19;
const CALLS_BETWEEN_POLLS: u32 = 256;
/// Where nobody watches, a position may take this many polls. A sweep then hands it to the search.
const MOST_UNWATCHED_POLLS: u32 = 1 << 10;

/// A function that tells whether the work must pause, and its argument.
pub type Poll = (unsafe fn(*mut ()) -> bool, *mut ());

#[derive(Default)]
pub struct Calls {
    /// A dict or zero for each function, and for each order of sets.
    caches: Vec<Word>,
    pub result: Word,
    /// Where the machine's stack stood at the outermost call, or zero outside one.
    stack_start: usize,
    count: u32,
    pub polls: u32,
    poll: Option<Poll>,
    /// The program has failed only so as to stop.
    pub is_paused: bool,
}

impl Calls {
    pub fn forget(&mut self) {
        self.caches.clear();
    }
}

impl Heap {
    /// Runs generated code, which `poll` may pause. Also tells whether it did.
    ///
    /// # Safety
    /// The poll must be sound to call at any time until `run` returns.
    #[inline(always)]
    pub unsafe fn watched<T>(&mut self, poll: Poll, run: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        self.calls.poll = Some(poll);
        let result = run(self);
        self.calls.poll = None;
        (result, std::mem::take(&mut self.calls.is_paused))
    }

    pub fn poll(&mut self) -> Option<()> {
        let Some((must_pause, argument)) = self.calls.poll else {
            self.calls.polls += 1;
            return (self.calls.polls < MOST_UNWATCHED_POLLS).then_some(());
        };
        // SAFETY: the caller of `watched` has promised it.
        self.calls.is_paused = unsafe { must_pause(argument) };
        (!self.calls.is_paused).then_some(())
    }

    #[inline(always)]
    pub fn run(&mut self, function: usize, argument: Word) -> Option<Ending> {
        let function: *const Function = self.runtime.functions.get()?.get(function)?;
        // SAFETY: the heap holds the runtime for as long as it lives, and the functions never change.
        Some(unsafe { &*function }.call(self, argument))
    }

    pub fn invoke(&mut self, function: usize, argument: Word) -> Option<Word> {
        self.calls.count += 1;
        if self.calls.count == CALLS_BETWEEN_POLLS {
            self.calls.count = 0;
            self.poll()?;
        }
        let (outer, mark) = (self.calls.stack_start, self.top);
        let here = (&raw const mark).addr();
        let start = if outer == 0 { here } else { outer };
        (start.abs_diff(here) < MOST_STACK_BYTES).then_some(())?;
        self.calls.stack_start = start;
        let ending = self.run(function, argument);
        self.calls.stack_start = outer;
        (ending? == Ending::Done).then_some(())?;
        if is_immediate(self.calls.result) {
            self.release(mark);
        }
        Some(self.calls.result)
    }

    /// What the cache holds is frozen: a rule that changes it is no function of its position.
    pub fn invoke_cached(&mut self, function: usize, argument: Word) -> Option<Word> {
        self.runtime.functions.get()?.get(function)?;
        let slot = 2 * function + usize::from(self.is_backwards);
        if self.calls.caches.len() <= slot {
            self.calls.caches.resize(slot + 1, 0);
        }
        if self.calls.caches[slot] == 0 {
            self.calls.caches[slot] = self.new_dict(0)?;
            self.kept = self.top;
        }
        let cache = self.calls.caches[slot];
        if let Some(known) = self.look_up(cache, argument)? {
            return Some(known);
        }
        let (result, top) = (self.invoke(function, argument)?, self.top);
        self.freeze(result)?;
        if self.put(cache, argument, result).is_none() {
            self.calls.caches[slot] = 0;
            return None;
        }
        if self.top != top || !is_immediate(argument) || !is_immediate(result) {
            self.kept = self.top;
        }
        Some(result)
    }
}
