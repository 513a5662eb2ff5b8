//! The objects of compiled rules: tuples, strings, lists, sets and dicts, with Python's meaning.
//!
//! Every operation gives `None` where Python would raise, and where doing as Python does would be
//! hard. The program then fails, and CPython takes the question over.

mod builtins;
mod calls;
mod compare;
mod data;
mod dict;
mod heap;
mod list;
mod listing;
mod numbering;
mod order;
mod pack;
mod sequence;
mod set;
mod text;
mod tuples;
pub mod word;

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};
use std::sync::{Arc, Mutex};

use super::Verified;
use super::function::Function;
use crate::fork::{self, Lazy};
use crate::stop::{Result, Stop};
pub use builtins::{BUILTINS, Builtin};
pub use data::Data;
pub use heap::Heap;
use numbering::Numbering;
pub use order::{DEPENDS_ON_ORDER, MOST_COMPARED};
pub use pack::Packed;
pub use set::{BITS, SMALL};
use word::Word;

/// A heap may take this many words, whatever the budget.
const MOST_WORDS: usize = 1 << 27;
/// A heap larger than this is not kept for the next question.
const MOST_IDLE_WORDS: usize = 1 << 22;
const MOST_POOLED_WORDS: usize = 1 << 17;

/// What the threads that run one rule share.
pub struct Runtime {
    /// The characters and labels met, so that a string takes a few bits a letter.
    symbols: Numbering,
    /// The values met in sets, so that each takes one bit.
    members: Numbering,
    /// One more than the class of the pairs among them, or zero.
    cell_class: AtomicI64,
    depends_on_order: AtomicBool,
    image: Mutex<Image>,
    image_len: AtomicUsize,
    functions: Lazy<Vec<Function>>,
}

/// The words that every heap begins with.
#[derive(Default)]
struct Image {
    words: Vec<i64>,
    /// Where the constants end, and the long rows of positions begin.
    pool: usize,
}

thread_local! {
    /// The heap that this thread used last, with what its cached functions have found.
    static IDLE: Cell<Option<Box<Heap>>> = const { Cell::new(None) };
}

impl Runtime {
    /// Also gives the word of each constant. The sample's letters and cells get the lowest numbers.
    pub fn new(sample: Option<&Data>, constants: &[&Data]) -> Option<(Arc<Self>, Vec<Word>)> {
        let runtime = Arc::new(Self {
            symbols: Numbering::new(),
            members: Numbering::new(),
            cell_class: AtomicI64::new(0),
            depends_on_order: AtomicBool::new(false),
            image: Mutex::default(),
            image_len: AtomicUsize::new(0),
            functions: Lazy::new(),
        });
        let mut heap = Heap::new(runtime.clone(), Vec::new());
        sample.map_or(Some(0), |sample| heap.load(sample))?;
        heap.begin();
        let load = |data: &&Data| heap.load(data).filter(|&word| heap.freeze(word).is_some());
        let constants = constants.iter().map(load).collect::<Option<_>>()?;
        heap.words.truncate(heap.top);
        runtime.with_image(|image| *image = Image { words: heap.words, pool: heap.top });
        Some((runtime, constants))
    }

    /// Generates the functions that programs call by their numbers.
    pub fn define(&self, functions: &[Verified]) -> Result<()> {
        let functions = functions.iter().map(Function::new).collect::<Result<_>>()?;
        self.functions.get_or_init(|| functions);
        Ok(())
    }

    fn with_image<T>(&self, work: impl FnOnce(&mut Image) -> T) -> T {
        let _hold = fork::hold();
        let mut image = self.image.lock().expect("its holders do not panic");
        let result = work(&mut image);
        self.image_len.store(image.words.len(), Release);
        result
    }

    /// Where all heaps will hold these items, which refer to no object. `None` if there is no room.
    fn pooled(&self, items: &[Word]) -> Option<usize> {
        self.with_image(|Image { words, pool }| {
            let found = words[*pool..].windows(items.len()).position(|row| row == items);
            let start = found.map_or(words.len(), |offset| *pool + offset);
            if found.is_none() {
                (start - *pool <= MOST_POOLED_WORDS).then(|| words.extend(items))?;
            }
            Some(start)
        })
    }

    /// Lends this thread's heap, emptied. A question asked meanwhile, by a signal, gets another.
    #[inline(always)]
    pub fn with_heap<T>(
        self: &Arc<Self>,
        bytes_left: usize,
        work: impl FnOnce(&mut Heap) -> T,
    ) -> T {
        let is_current = |heap: &Heap| {
            Arc::ptr_eq(&heap.runtime, self) && heap.shared == self.image_len.load(Acquire)
        };
        let mut heap =
            IDLE.take().filter(|heap| is_current(heap)).unwrap_or_else(|| self.new_heap());
        heap.most_words = (bytes_left / 32).clamp(1 << 16, MOST_WORDS);
        (heap.has_ordered, heap.is_backwards) = (false, false);
        heap.begin();
        let result = work(&mut heap);
        std::mem::take(&mut heap.caught).resume();
        IDLE.set(Some(heap));
        result
    }

    #[cold]
    fn new_heap(self: &Arc<Self>) -> Box<Heap> {
        Box::new(Heap::new(self.clone(), self.with_image(|image| image.words.clone())))
    }

    /// Ends a question: frees this thread's heap if it is large, and withdraws a doubtful answer.
    pub fn conclude(&self, result: Result<()>) -> Result<()> {
        IDLE.set(IDLE.take().filter(|heap| heap.mask < MOST_IDLE_WORDS));
        match result {
            Err(Stop::Foreign(_)) => result,
            _ if self.depends_on_order.load(Relaxed) => {
                Err(Stop::Declined(DEPENDS_ON_ORDER.into()))
            }
            _ => result,
        }
    }
}
