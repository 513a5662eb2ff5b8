//! The methods of strings. Those that need Unicode's tables take only ASCII.

use super::heap::{Heap, Span};
use super::sequence::between;
use super::word::*;

impl Heap {
    #[inline(always)]
    fn text(&mut self, word: Word) -> Option<Span> {
        self.span(word).filter(|span| span.kind == Kind::Str)
    }

    pub fn new_text(&mut self, codes: impl Iterator<Item = u32>) -> Option<Word> {
        let letters = Vec::from_iter(codes.map(|code| self.symbol(code)));
        self.sequence_of(Kind::Str, &letters)
    }

    fn ascii(&mut self, word: Word) -> Option<Vec<u8>> {
        let span = self.text(word)?;
        let byte = |&letter: &Word| u8::try_from(as_char(letter)?).ok().filter(u8::is_ascii);
        self.words[span.range()].iter().map(byte).collect()
    }

    /// The part that `start` and `end` choose, or `None` inside if it would start past its end.
    #[inline(always)]
    fn window(&mut self, text: Word, ends: &[Word]) -> Option<(Span, Option<Span>)> {
        let whole = self.text(text)?;
        let (start, stop) = match *ends {
            [] => return Some((whole, Some(whole))),
            [start] => (start, NONE),
            [start, stop] => (start, stop),
            _ => return None,
        };
        let (first, last) =
            (between(start, NONE, whole.len)?.start, between(NONE, stop, whole.len)?.end);
        let is_inside =
            first <= last && as_int(start).is_none_or(|start| start <= whole.len as i64);
        let part = || Span { start: whole.start + first, len: last - first, ..whole };
        Some((whole, is_inside.then(part)))
    }

    /// The offset of the first or the last occurrence.
    #[inline(always)]
    fn search(&self, within: Span, wanted: Span, is_last: bool) -> Option<usize> {
        let (letters, wanted) = (&self.words[within.range()], &self.words[wanted.range()]);
        let mut offsets = 0..(letters.len() + 1).saturating_sub(wanted.len());
        let matches = |&at: &usize| wanted.iter().zip(&letters[at..]).all(|(a, b)| a == b);
        if is_last { offsets.rfind(matches) } else { offsets.find(matches) }
    }

    pub fn find(&mut self, text: Word, wanted: Word, ends: &[Word], is_last: bool) -> Option<i64> {
        let ((whole, part), wanted) = (self.window(text, ends)?, self.text(wanted)?);
        let found = part.and_then(|part| Some(part.start + self.search(part, wanted, is_last)?));
        Some(found.map_or(-1, |at| (at - whole.start) as i64))
    }

    pub fn count_text(&mut self, text: Word, wanted: Word, ends: &[Word]) -> Option<usize> {
        let (part, sought) = (self.window(text, ends)?.1, self.text(wanted)?);
        let Some(part) = part else { return Some(0) };
        match sought.len {
            0 => Some(part.len + 1),
            1 => Some(self.words[part.range()].iter().filter(|&&letter| letter == wanted).count()),
            _ => Some(self.pieces(part, sought, -1).len() - 1),
        }
    }

    /// `startswith` or `endswith`.
    pub fn has_affix(
        &mut self,
        text: Word,
        affix: Word,
        ends: &[Word],
        is_end: bool,
    ) -> Option<bool> {
        let (part, affixes) = (self.window(text, ends)?.1, self.span(affix)?);
        let affixes = match affixes.kind.plain() {
            Kind::Tuple => self.words[affixes.range()].to_vec(),
            _ => vec![affix],
        };
        for affix in affixes {
            let affix = self.text(affix)?.range();
            let Some(part) = part else { continue };
            let (letters, affix) = (&self.words[part.range()], &self.words[affix]);
            if if is_end { letters.ends_with(affix) } else { letters.starts_with(affix) } {
                return Some(true);
            }
        }
        Some(false)
    }

    /// What lies between the separators, of which a negative `most` takes all.
    fn pieces(&self, mut rest: Span, separator: Span, most: i64) -> Vec<Span> {
        let mut pieces = Vec::new();
        while pieces.len() as i64 != most
            && let Some(len) = self.search(rest, separator, false)
        {
            pieces.push(Span { len, ..rest });
            let passed = len + separator.len;
            rest = Span { start: rest.start + passed, len: rest.len - passed, ..rest };
        }
        pieces.push(rest);
        pieces
    }

    pub fn split(&mut self, text: Word, separator: Word, most: Word) -> Option<Word> {
        let (whole, most) = (self.text(text)?, as_int(most)?);
        let pieces = if separator == NONE {
            let is_plain = |byte: &u8| *byte == b' ' || byte.is_ascii_graphic();
            (most < 0 && self.ascii(text)?.iter().all(is_plain)).then_some(())?;
            let space = self.text(self.symbol(' '.into()))?;
            self.pieces(whole, space, -1).into_iter().filter(|piece| piece.len > 0).collect()
        } else {
            let separator = self.text(separator).filter(|span| span.len > 0)?;
            self.pieces(whole, separator, most)
        };
        let pieces: Option<Vec<_>> = pieces.into_iter().map(|piece| self.sequence(piece)).collect();
        self.new_list(&pieces?)
    }

    pub fn replace(&mut self, text: Word, old: Word, new: Word, most: Word) -> Option<Word> {
        let (whole, old, new) = (self.text(text)?, self.text(old)?, self.text(new)?);
        (old.len > 0).then_some(())?;
        let pieces = self.pieces(whole, old, as_int(most)?);
        let parts = Vec::from_iter(pieces.into_iter().flat_map(|piece| [new, piece]).skip(1));
        let replaced = self.joined(Kind::Str, &parts)?;
        self.sequence(replaced)
    }

    pub fn join(&mut self, separator: Word, iterable: Word) -> Option<Word> {
        let (separator, parts) = (self.text(separator)?, self.in_order(iterable)?);
        let mut len = separator.len.checked_mul(parts.len.saturating_sub(1))?;
        for at in parts.range() {
            let part = self.words[at];
            len += if as_char(part).is_some() { 1 } else { self.text(part)?.len };
        }
        let start = self.allocate(len)?;
        let mut next = start;
        let mut put = |heap: &mut Self, places: std::ops::Range<usize>| {
            for from in places {
                heap.words[next] = heap.words[from];
                next += 1;
            }
        };
        for at in parts.range() {
            if at > parts.start {
                put(self, separator.range());
            }
            let part = self.words[at];
            let letters = if is_immediate(part) { at..at + 1 } else { self.text(part)?.range() };
            put(self, letters);
        }
        self.sequence(Span { kind: Kind::Str, start, len })
    }

    pub fn strip(
        &mut self,
        text: Word,
        letters: &[Word],
        (left, right): (bool, bool),
    ) -> Option<Word> {
        let letters = match *letters {
            [] | [NONE] => self.ascii(text).and(self.new_text((9..14).chain(28..33)))?,
            [given] => given,
            _ => return None,
        };
        let (mut part, letters) = (self.text(text)?.range(), self.text(letters)?.range());
        let is_stripped = |at: usize| self.words[letters.clone()].contains(&self.words[at]);
        while left && !part.is_empty() && is_stripped(part.start) {
            part.start += 1;
        }
        while right && !part.is_empty() && is_stripped(part.end - 1) {
            part.end -= 1;
        }
        self.sequence(Span { kind: Kind::Str, start: part.start, len: part.len() })
    }

    /// `ljust` or `rjust`.
    pub fn padded(
        &mut self,
        text: Word,
        width: Word,
        fill: &[Word],
        is_left: bool,
    ) -> Option<Word> {
        let fill = match *fill {
            [] => self.symbol(' '.into()),
            [fill] => as_char(fill).map(|_| fill)?,
            _ => return None,
        };
        let missing = as_int(width)? - self.text(text)?.len as i64;
        let padding = self.repeated(fill, missing)?;
        self.concatenated(if is_left { [text, padding] } else { [padding, text] })
    }

    /// `zfill`, of a text with no sign.
    pub fn zero_filled(&mut self, text: Word, width: Word) -> Option<Word> {
        (!matches!(self.ascii(text)?.first(), Some(b'+' | b'-'))).then_some(())?;
        self.padded(text, width, &[self.symbol('0'.into())], false)
    }

    pub fn recased(&mut self, text: Word, change: fn(&u8) -> u8) -> Option<Word> {
        let bytes = self.ascii(text)?;
        self.new_text(bytes.iter().map(|byte| change(byte).into()))
    }

    /// Whether some letter passes one test, and all pass the other.
    pub fn is_made_of(
        &mut self,
        text: Word,
        some: fn(&u8) -> bool,
        all: fn(&u8) -> bool,
    ) -> Option<bool> {
        self.ascii(text).map(|bytes| bytes.iter().any(some) && bytes.iter().all(all))
    }

    /// `str` of an integer or of a string.
    #[inline(always)]
    pub fn written(&mut self, word: Word) -> Option<Word> {
        let Some(value) = as_int(word) else { return self.text(word).map(|_| word) };
        if self.digits[0] == 0 {
            self.digits = std::array::from_fn(|digit| self.symbol(u32::from(b'0') + digit as u32));
        }
        let room = self.allocate(20)?;
        let (mut rest, mut start) = (value.unsigned_abs(), room + 20);
        loop {
            start -= 1;
            self.words[start] = self.digits[(rest % 10) as usize];
            rest /= 10;
            if rest == 0 {
                break;
            }
        }
        if value < 0 {
            start -= 1;
            self.words[start] = self.symbol('-'.into());
        }
        self.sequence(Span { kind: Kind::Str, start, len: room + 20 - start })
    }

    pub fn binary(&mut self, value: i64) -> Option<Word> {
        let sign = if value < 0 { "-" } else { "" };
        self.new_text(format!("{sign}{:#b}", value.unsigned_abs()).chars().map(u32::from))
    }

    /// `int` of a string. Spaces, underscores and prefixes are left to CPython.
    pub fn parsed(&mut self, text: Word, base: i64) -> Option<i64> {
        let base = u32::try_from(base).ok().filter(|base| (2..=36).contains(base))?;
        let bytes = self.ascii(text)?;
        let has_prefix = bytes.iter().take(3).any(|byte| b"bBoOxX".contains(byte));
        i64::from_str_radix(str::from_utf8(&bytes).ok().filter(|_| !has_prefix)?, base).ok()
    }
}
