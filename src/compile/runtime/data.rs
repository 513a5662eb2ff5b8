//! Values on their way between Python and a heap.

use super::heap::{Heap, Span};
use super::word::*;

#[derive(Clone)]
pub enum Data {
    Int(i64),
    Symbol(u32),
    /// With its class and its items. Those of a dict are pairs.
    Object(Kind, i64, Vec<Data>),
}

impl Data {
    pub fn tuple(items: Vec<Data>) -> Self {
        Self::Object(Kind::Tuple, 0, items)
    }
}

impl Heap {
    pub fn load(&mut self, data: &Data) -> Option<Word> {
        let (kind, class, items) = match data {
            Data::Int(value) => return int(*value),
            Data::Symbol(code) => return Some(self.symbol(*code)),
            Data::Object(kind, class, items) => (*kind, *class, items),
        };
        let span = Span { kind, start: self.allocate(items.len())?, len: items.len() };
        for (at, item) in span.range().zip(items) {
            self.words[at] = self.load(item)?;
        }
        if kind.is_set() {
            // Cells are numbered as they are met, and moves are tried in that order.
            self.words[span.range()].sort_unstable();
        }
        self.assembled(span, class)
    }

    /// The object of any kind that has these items.
    pub fn assembled(&mut self, span: Span, class: i64) -> Option<Word> {
        let items = match span.kind {
            Kind::Record | Kind::Set | Kind::FrozenSet | Kind::Dict => {
                self.sequence(Span { kind: Kind::Tuple, ..span })?
            }
            _ => return self.sequence(span),
        };
        match span.kind {
            Kind::Record => self.record(items, class),
            Kind::Dict => self.new_dict(class).and_then(|dict| self.put_all(dict, items)),
            kind => self.members_in(items).and_then(|members| self.set(kind, members)),
        }
    }

    /// The items that [`Heap::assembled`] takes.
    pub fn taken_apart(&mut self, word: Word) -> Option<Span> {
        let items = match self.values(word) {
            Some(values) => self.new_list(&[word, values]).and_then(|both| self.zipped(both))?,
            None => word,
        };
        Some(Span { kind: self.kind(word)?, ..self.in_any_order(items)? })
    }

    /// The value must have been packed, so that it does not hold itself.
    pub fn unload(&mut self, word: Word) -> Option<Data> {
        if let Some(plain) = as_int(word).map(Data::Int).or(as_code(word).map(Data::Symbol)) {
            return Some(plain);
        }
        let span = self.taken_apart(word)?;
        let items = span.range().map(|at| self.unload(self.words[at])).collect::<Option<_>>()?;
        Some(Data::Object(span.kind, self.class(word), items))
    }
}
