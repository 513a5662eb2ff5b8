//! Dicts: a list of keys and one of values, in the order of insertion, with a hashed index.

use super::heap::{Heap, Span};
use super::word::*;

/// A dict's fields, after its first word. The index holds one more than the place of each key.
const KEYS: usize = 1;
const VALUES: usize = 2;
const INDEX: usize = 3;
const SLOTS: usize = 4;

/// What an absent key gives, unless it is an error: the class of a dict, as in `DEFAULTS` of
/// `_compile/constants.py`.
pub const COUNTS: i64 = 1;
const MAKES_ZERO: i64 = 2;
const MAKES_LIST: i64 = 3;
const MAKES_SET: i64 = 4;

impl Heap {
    pub fn new_dict(&mut self, class: i64) -> Option<Word> {
        let [keys, values] = [self.new_list(&[])?, self.new_list(&[])?];
        self.object([Kind::Dict as i64 | class << CLASS_SHIFT, keys, values, 0, 0])
    }

    fn dict_address(&self, dict: Word) -> Option<usize> {
        as_address(dict).filter(|_| self.kind(dict) == Some(Kind::Dict))
    }

    /// The list that the dict itself holds.
    pub fn keys(&self, dict: Word) -> Option<Word> {
        Some(self.words[self.dict_address(dict)? + KEYS])
    }

    pub fn values(&self, dict: Word) -> Option<Word> {
        Some(self.words[self.dict_address(dict)? + VALUES])
    }

    /// The key's place, or else the empty slot of the index where it belongs.
    #[inline(always)]
    fn probe(&mut self, dict: Word, key: Word) -> Option<Result<usize, usize>> {
        let (address, mark) = (self.dict_address(dict)?, self.top);
        let [index, slots] = [INDEX, SLOTS].map(|field| self.words[address + field] as usize);
        let (keys, mut slot) =
            (self.span(self.words[address + KEYS])?, self.hash(key, 0)? as usize);
        let found = loop {
            slot &= slots.max(1) - 1;
            let place = if slots == 0 { 0 } else { self.words[index + slot] as usize };
            match place.checked_sub(1) {
                None => break Err(index + slot),
                Some(place) if self.equal(self.words[keys.start + place], key)? => break Ok(place),
                Some(_) => slot += 1,
            }
        };
        self.top = mark;
        Some(found)
    }

    fn value_at(&mut self, dict: Word, place: usize) -> Option<usize> {
        Some(self.span(self.values(dict)?)?.start + place)
    }

    pub fn look_up(&mut self, dict: Word, key: Word) -> Option<Option<Word>> {
        match self.probe(dict, key)? {
            Ok(place) => self.value_at(dict, place).map(|at| Some(self.words[at])),
            Err(_) => Some(None),
        }
    }

    pub fn dict_item(&mut self, dict: Word, key: Word) -> Option<Word> {
        if let Some(value) = self.look_up(dict, key)? {
            return Some(value);
        }
        let made = match self.class(dict) {
            COUNTS => return Some(0),
            MAKES_ZERO => 0,
            MAKES_LIST => self.new_list(&[])?,
            MAKES_SET => self.set(Kind::Set, Default::default())?,
            _ => return None,
        };
        // A global one would grow, which no rule can depend on.
        if self.words[as_address(dict)?] & FROZEN != 0 {
            return self.freeze(made).map(|()| made);
        }
        self.set_default(dict, key, made)
    }

    pub fn set_default(&mut self, dict: Word, key: Word, default: Word) -> Option<Word> {
        self.look_up(dict, key)?.or_else(|| self.put(dict, key, default).map(|()| default))
    }

    pub fn put(&mut self, dict: Word, key: Word, value: Word) -> Option<()> {
        let (address, found) = (self.changing(dict)?, self.probe(dict, key)?);
        match found {
            Ok(place) => self.value_at(dict, place).map(|at| self.words[at] = value),
            Err(slot) => {
                let count = self.len(dict)? + 1;
                self.append(self.keys(dict)?, key)?;
                self.append(self.values(dict)?, value)?;
                if 2 * count > self.words[address + SLOTS] as usize {
                    return self.reindex(dict, (3 * count).next_power_of_two().max(16));
                }
                self.words[slot] = count as i64;
                Some(())
            }
        }
    }

    fn reindex(&mut self, dict: Word, slots: usize) -> Option<()> {
        let address = self.dict_address(dict)?;
        if slots != self.words[address + SLOTS] as usize {
            self.words[address + INDEX] = self.allocate(slots)? as i64;
            self.words[address + SLOTS] = slots as i64;
        }
        let index = self.words[address + INDEX] as usize;
        self.words[index..index + slots].fill(0);
        for (place, at) in self.span(self.keys(dict)?)?.range().enumerate() {
            let slot = self.probe(dict, self.words[at])?.err()?;
            self.words[slot] = place as i64 + 1;
        }
        Some(())
    }

    /// Gives the value, if the key was there.
    pub fn remove_key(&mut self, dict: Word, key: Word) -> Option<Option<Word>> {
        let address = self.changing(dict)?;
        let Ok(place) = self.probe(dict, key)? else { return Some(None) };
        self.remove_at(as_address(self.keys(dict)?)?, place);
        let value = self.remove_at(as_address(self.values(dict)?)?, place);
        self.reindex(dict, self.words[address + SLOTS] as usize)?;
        Some(Some(value))
    }

    /// Puts in the items of a dict, or some pairs.
    pub fn put_all(&mut self, dict: Word, source: Word) -> Option<Word> {
        let values = self.values(source).and_then(|values| self.span(values));
        for (place, at) in self.in_order(source)?.range().enumerate() {
            let (key, value) = match values {
                Some(Span { start, .. }) => (self.words[at], self.words[start + place]),
                None => {
                    let pair = self.in_order(self.words[at]).filter(|pair| pair.len == 2)?;
                    (self.words[pair.start], self.words[pair.start + 1])
                }
            };
            self.put(dict, key, value)?;
        }
        Some(dict)
    }

    /// `Counter(iterable)`.
    pub fn counter(&mut self, iterable: Word) -> Option<Word> {
        let counter = self.new_dict(COUNTS)?;
        if self.kind(iterable) == Some(Kind::Dict) {
            return self.put_all(counter, iterable);
        }
        for at in self.in_order(iterable)?.range() {
            let key = self.words[at];
            let count = self.look_up(counter, key)?.unwrap_or(0);
            self.put(counter, key, count + int(1)?)?;
        }
        Some(counter)
    }
}
