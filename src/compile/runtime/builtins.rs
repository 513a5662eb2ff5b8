//! What generated code can call. A name that starts with a dot is a method, given its object first.

use std::cmp::Ordering::{Greater, Less};

use super::heap::Heap;
use super::set::SetOp::{self, *};
use super::tuples::Selection;
use super::word::*;
use crate::compile::ir::Type;
use crate::rules::Mark;

pub struct Builtin {
    pub name: &'static str,
    /// For each argument `i`, an integer, or `o`, an object. Any further ones are objects.
    pub parameters: &'static str,
    pub result: Type,
    /// Takes the address and the number of its arguments, and gives [`FAILED`] if it fails.
    pub code: unsafe extern "C" fn(&mut Heap, *const i64, usize) -> i64,
}

impl Builtin {
    pub fn parameter(&self, place: usize) -> Type {
        if self.parameters.as_bytes().get(place) == Some(&b'i') { Type::Int } else { Type::Object }
    }
}

impl std::fmt::Debug for Builtin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

trait Returned {
    fn word(self) -> i64;
}

macro_rules! returned {
    ($($type:ty),*) => {$(impl Returned for $type {
        fn word(self) -> i64 {
            self as i64
        }
    })*};
}
returned!(i64, usize, u32, bool);

impl Returned for () {
    fn word(self) -> i64 {
        NONE
    }
}

macro_rules! builtins {
    ($h:ident; $($name:literal $parameters:literal $result:ident {
        $($arguments:pat $(if $test:expr)? => $work:expr),+ $(,)?
    })*) => {
        pub const BUILTINS: &[Builtin] = &[$({
            #[inline(always)]
            fn work($h: &mut Heap, arguments: &[i64]) -> Option<i64> {
                let _ = &$h;
                #[allow(unreachable_patterns)]
                match *arguments {
                    $($arguments $(if $test)? => $work.map(Returned::word),)+
                    _ => None,
                }
            }
            unsafe extern "C" fn code(heap: &mut Heap, arguments: *const i64, count: usize) -> i64 {
                // SAFETY: generated code has just stored that many words in its own frame.
                serve(heap, unsafe { std::slice::from_raw_parts(arguments, count) }, work)
            }
            Builtin { name: $name, parameters: $parameters, result: Type::$result, code }
        }),*];
    };
}

#[inline(always)]
fn serve(heap: &mut Heap, arguments: &[i64], work: fn(&mut Heap, &[i64]) -> Option<i64>) -> i64 {
    let attempt = std::panic::AssertUnwindSafe(|| work(heap, arguments));
    let result = std::panic::catch_unwind(attempt);
    result.map_err(|panic| heap.caught.hold(panic)).ok().flatten().unwrap_or(FAILED)
}

builtins! { h;
    // Between the two types, and the care of the heap.
    "box" "i" Object { [value] => int(value) }
    "unbox" "" Int { [word] => as_int(word) }
    "constant" "i" Object { [word] => Some(word) }
    "mark" "" Int { [] => Some(h.top) }
    "release" "i" Object {
        [mark, ref live @ ..] if live.iter().any(|&word| as_address(word) >= Some(mark as usize)) => Some(()),
        [mark, ..] => usize::try_from(mark).ok().map(|mark| h.release(mark)),
    }
    "begin" "" Object { [] => Some(()).inspect(|()| h.begin()) }
    "poll" "" Object { [] => h.poll() }
    "freeze" "" Object { [word] => h.freeze(word).map(|()| word) }

    // Functions and moves.
    "invoke" "i" Object { [function, argument] => h.invoke(function as usize, argument) }
    "invoke_cached" "i" Object { [function, argument] => h.invoke_cached(function as usize, argument) }
    "return" "" Object { [word] => Some(()).inspect(|()| h.calls.result = word) }
    "move" "oii" Object { [to, score, again] => Mark::new(score, again != 0).and_then(|mark| h.make_move(to, mark)) }
    "payoff" "i" Object { [score] => h.pay_off(score) }
    "is_sum" "" Int { [word] => Some(h.is_sum(word)) }
    "parts" "" Object { [to] => h.parts(to) }
    "completed" "ooii" Object {
        [to, defaults, named, rest] => h.completed(to, defaults, named as usize, rest != 0)
    }
    "returned" "" Object { [value, position] => h.returned(value, position) }

    // Making objects.
    "new_tuple" "" Object { ref items => h.sequence_of(Kind::Tuple, items) }
    "new_list" "" Object { ref items => h.new_list(items) }
    "new_set" "" Object { ref items => h.members_of(items).and_then(|m| h.set(Kind::Set, m)) }
    "new_dict" "i" Object { [class] => h.new_dict(class) }
    "record" "oi" Object { [items, class] => h.record(items, class) }
    "tuple" "" Object { [items] => h.converted(Kind::Tuple, items) }
    "list" "" Object { [items] => h.converted(Kind::List, items) }
    "deque" "" Object { [items] => h.converted(Kind::Deque, items) }
    "unordered" "" Object { [items] => h.in_any_order(items).and_then(|s| h.copied(Kind::List, s)) }
    "set" "" Object { [items] => h.members_in(items).and_then(|m| h.copied_set(Kind::Set, m)) }
    "frozenset" "" Object {
        [items] => h.members_in(items).and_then(|m| h.copied_set(Kind::FrozenSet, m))
    }
    "dict" "" Object { [items] => h.new_dict(0).and_then(|dict| h.put_all(dict, items)) }
    "Counter" "" Object { [items] => h.counter(items) }
    "Sum" "" Object { [parts] => h.sum_of(parts) }
    "zip" "" Object { [rows] => h.zipped(rows) }
    "product" "" Object { [rows] => h.product(rows) }
    "combinations" "" Object { [pool, size] => h.selections(pool, size, Selection::Combinations) }
    "combinations_with_replacement" "" Object {
        [pool, size] => h.selections(pool, size, Selection::WithReplacement)
    }
    "permutations" "" Object { [pool, size] => h.selections(pool, size, Selection::Permutations) }

    // Reading them.
    "kind" "" Int { [word] => Some(h.kind(word).map_or(-1 - (word & 1), |kind| kind as i64)) }
    "class" "" Int { [word] => Some(h.class(word)).filter(|_| h.is(word, Kind::Record)) }
    "len" "" Int { [word] => h.len(word) }
    "truth" "" Int { [word] => h.truth(word) }
    "iterated" "" Object { [iterable] => h.iterated(iterable) }
    "size" "" Int {
        [word] if matches!(h.kind(word), Some(Kind::Set | Kind::Dict | Kind::Deque)) => h.len(word),
        [_] => Some(0usize),
    }
    "item" "" Object { [container, index] => h.item(container, index) }
    "slice" "" Object {
        [whole, start, stop] => h.slice(whole, start, stop),
        [whole, start, stop, step] => h.stepped(whole, start, stop, step),
    }
    "equal" "" Int { [a, b] => h.equal(a, b) }
    "lt" "" Int { [a, b] => h.precedes(a, b, false) }
    "le" "" Int { [a, b] => h.precedes(a, b, true) }
    "contains" "" Int { [container, wanted] => h.contains(container, wanted) }
    "min" "" Object { [items] => h.extreme(items, Less) }
    "max" "" Object { [items] => h.extreme(items, Greater) }
    "str" "" Object { [word] => h.written(word) }
    "digits" "i" Object { [value] => h.written(int(value)?) }
    "bin" "i" Object { [value] => h.binary(value) }
    "chr" "i" Object { [code @ 0..0x11_0000] => Some(h.symbol(code as u32)) }
    "ord" "" Int { [word] => as_char(word) }
    "int" "oi" Int {
        [word] => as_int(word).or_else(|| h.parsed(word, 10)),
        [text, base] => h.parsed(text, base),
    }

    // Operators. The last argument tells whether the left one is changed in place.
    "add" "ooi" Object {
        [a, b, _] if (a | b) & 1 == 0 => a.checked_add(b),
        [a, b, 1] if h.kind(a).is_some_and(Kind::is_mutable) => h.extend(a, b).map(|()| a),
        [a, b, _] => h.concatenated([a, b]),
    }
    "mul" "ooi" Object {
        [a, b, _] if (a | b) & 1 == 0 => a.checked_mul(b >> 1),
        [a, _, 1] if h.kind(a).is_some_and(Kind::is_mutable) => None::<Word>,
        [a, b, _] if a & 1 == 0 => h.repeated(b, a >> 1),
        [a, b, _] => as_int(b).and_then(|times| h.repeated(a, times)),
    }
    "sub" "ooi" Object { [a, b, in_place] => h.operator(Difference, [a, b], a.checked_sub(b), in_place) }
    "and" "ooi" Object { [a, b, in_place] => h.operator(Intersection, [a, b], Some(a & b), in_place) }
    "or" "ooi" Object { [a, b, in_place] => h.operator(Union, [a, b], Some(a | b), in_place) }
    "xor" "ooi" Object {
        [a, b, in_place] => h.operator(SymmetricDifference, [a, b], Some(a ^ b), in_place)
    }

    // Changing them.
    "set_item" "" Object { [container, index, item] => h.set_item(container, index, item) }
    "set_slice" "" Object { [list, start, stop, items] => h.set_slice(list, start, stop, items) }
    "del_item" "" Object {
        [dict, key] if h.is(dict, Kind::Dict) => h.remove_key(dict, key)?,
        [list, index] => h.pop_at(list, index),
    }
    "sort" "ooi" Object { [list, keys, is_reversed] => h.sort(list, keys, is_reversed != 0) }
    "keys" "" Object { [dict] => h.keys(dict) }
    "values" "" Object { [dict] => h.values(dict) }

    // Methods of sequences.
    ".count" "" Int { [within, wanted, ref ends @ ..] => h.count(within, wanted, ends) }
    ".index" "" Int { [within, wanted, ref ends @ ..] => h.index(within, wanted, ends) }
    ".append" "" Object { [list, item] => h.append(list, item) }
    ".appendleft" "" Object { [deque, item] if h.is(deque, Kind::Deque) => h.insert(deque, 0, item) }
    ".popleft" "" Object { [deque] if h.is(deque, Kind::Deque) => h.pop_at(deque, 0) }
    ".extend" "" Object { [list, items] => h.extend(list, items) }
    ".insert" "" Object { [list, index, item] => h.insert(list, index, item) }
    ".reverse" "" Object { [list] => h.reverse(list) }
    ".pop" "" Object {
        [set] if h.is(set, Kind::Set) => h.pop_member(set),
        [list] => h.pop_at(list, -2),
        [list, index] if h.is(list, Kind::List) => h.pop_at(list, index),
        [dict, key] => h.remove_key(dict, key)?,
        [dict, key, default] => h.remove_key(dict, key)?.or(Some(default)),
    }
    ".remove" "" Object {
        [set, member] if h.is(set, Kind::Set) => h.discard(set, member)?.then_some(()),
        [list, item] => h.remove(list, item),
    }
    ".clear" "" Object {
        [set] if h.is(set, Kind::Set) => h.update_set(Difference, set, &[set]),
        [list] => h.clear_list(list),
    }
    ".copy" "" Object {
        [dict] if h.is(dict, Kind::Dict) => h.new_dict(h.class(dict)).and_then(|d| h.put_all(d, dict)),
        [set] if h.members(set).is_some() => h.set_method(Union, set, &[]),
        [list] => h.converted(h.kind(list).filter(|kind| kind.is_mutable())?, list),
    }

    // Methods of sets and dicts.
    ".add" "" Object { [set, member] => h.add_member(set, member) }
    ".discard" "" Object { [set, member] => h.discard(set, member).map(drop) }
    ".union" "" Object { [set, ref others @ ..] => h.set_method(Union, set, others) }
    ".intersection" "" Object { [set, ref others @ ..] => h.set_method(Intersection, set, others) }
    ".difference" "" Object { [set, ref others @ ..] => h.set_method(Difference, set, others) }
    ".symmetric_difference" "" Object { [set, other] => h.set_method(SymmetricDifference, set, &[other]) }
    ".update" "" Object {
        [dict, items] if h.is(dict, Kind::Dict) && h.class(dict) != super::dict::COUNTS => {
            h.put_all(dict, items).map(drop)
        },
        [set, ref others @ ..] => h.update_set(Union, set, others),
    }
    ".intersection_update" "" Object { [set, ref others @ ..] => h.update_set(Intersection, set, others) }
    ".difference_update" "" Object { [set, ref others @ ..] => h.update_set(Difference, set, others) }
    ".issubset" "" Int {
        [set, other] => h.members_in(other).and_then(|m| h.leaves_nothing(Difference, h.members(set)?, m))
    }
    ".issuperset" "" Int {
        [set, other] => h.members_in(other).and_then(|m| h.leaves_nothing(Difference, m, h.members(set)?))
    }
    ".isdisjoint" "" Int {
        [set, other] => h.members_in(other).and_then(|m| h.leaves_nothing(Intersection, h.members(set)?, m))
    }
    ".get" "" Object {
        [dict, key] => h.look_up(dict, key)?.or(Some(NONE)),
        [dict, key, default] => h.look_up(dict, key)?.or(Some(default)),
    }
    ".setdefault" "" Object { [dict, key, default] => h.set_default(dict, key, default) }

    // Methods of strings.
    ".join" "" Object { [separator, parts] => h.join(separator, parts) }
    ".find" "" Int { [text, wanted, ref ends @ ..] => h.find(text, wanted, ends, false) }
    ".rfind" "" Int { [text, wanted, ref ends @ ..] => h.find(text, wanted, ends, true) }
    ".rindex" "" Int { [text, wanted, ref ends @ ..] => h.find(text, wanted, ends, true).filter(|&at| at >= 0) }
    ".startswith" "" Int { [text, affix, ref ends @ ..] => h.has_affix(text, affix, ends, false) }
    ".endswith" "" Int { [text, affix, ref ends @ ..] => h.has_affix(text, affix, ends, true) }
    ".replace" "" Object {
        [text, old, new] => h.replace(text, old, new, -2),
        [text, old, new, most] => h.replace(text, old, new, most),
    }
    ".split" "" Object {
        [text] => h.split(text, NONE, -2),
        [text, separator] => h.split(text, separator, -2),
        [text, separator, most] => h.split(text, separator, most),
    }
    ".strip" "" Object { [text, ref letters @ ..] => h.strip(text, letters, (true, true)) }
    ".lstrip" "" Object { [text, ref letters @ ..] => h.strip(text, letters, (true, false)) }
    ".rstrip" "" Object { [text, ref letters @ ..] => h.strip(text, letters, (false, true)) }
    ".ljust" "" Object { [text, width, ref fill @ ..] => h.padded(text, width, fill, true) }
    ".rjust" "" Object { [text, width, ref fill @ ..] => h.padded(text, width, fill, false) }
    ".zfill" "" Object { [text, width] => h.zero_filled(text, width) }
    ".upper" "" Object { [text] => h.recased(text, u8::to_ascii_uppercase) }
    ".lower" "" Object { [text] => h.recased(text, u8::to_ascii_lowercase) }
    ".swapcase" "" Object { [text] => h.recased(text, |b| b ^ (u8::from(b.is_ascii_alphabetic()) << 5)) }
    ".isdigit" "" Int { [text] => h.is_made_of(text, |_| true, u8::is_ascii_digit) }
    ".isalpha" "" Int { [text] => h.is_made_of(text, |_| true, u8::is_ascii_alphabetic) }
    ".isupper" "" Int { [text] => h.is_made_of(text, u8::is_ascii_uppercase, |b| !b.is_ascii_lowercase()) }
    ".islower" "" Int { [text] => h.is_made_of(text, u8::is_ascii_lowercase, |b| !b.is_ascii_uppercase()) }
}

impl Heap {
    #[inline(always)]
    fn is(&self, word: Word, kind: Kind) -> bool {
        self.kind(word) == Some(kind)
    }

    /// An operator that takes two integers, for which it gives `number`, or two sets.
    #[inline(always)]
    fn operator(
        &mut self,
        op: SetOp,
        [a, b]: [Word; 2],
        number: Option<Word>,
        in_place: i64,
    ) -> Option<Word> {
        if (a | b) & 1 == 0 { number } else { self.set_operation(op, a, b, in_place != 0) }
    }
}
