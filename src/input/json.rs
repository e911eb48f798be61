//! JSON as a stream. This walks the objects and arrays that can be huge or deep, with no recursion
//! and no document tree; serde_json parses the values that are asked for.

use std::borrow::Cow;

use super::reader::Input;
use crate::diagnostics::quote::Excerpt;
use crate::diagnostics::{Error, Limit, Notes, Result};
use crate::scan::json::{Extent, Number, is_start, text, without_quotes};

/// A cursor in a JSON text. Commas between items are optional.
pub(crate) struct Json<'a, 'r> {
    input: &'a mut Input<'r>,
    /// Set with the error for an input that ends too early.
    pub is_cut: bool,
}

impl<'a, 'r> Json<'a, 'r> {
    pub fn new(input: &'a mut Input<'r>, notes: &mut Notes) -> Result<Self> {
        input.skip_chatter(is_start, notes)?;
        Ok(Self { input, is_cut: false })
    }

    /// For JSON inside other text, at its start.
    pub fn here(input: &'a mut Input<'r>) -> Self {
        Self { input, is_cut: false }
    }

    pub fn line(&mut self) -> u64 {
        self.input.line_ahead()
    }

    /// What has been read and not consumed, for a fast path.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        self.input.unread()
    }

    #[inline]
    pub fn advance(&mut self, length: usize, has_lines: bool) {
        if has_lines { self.input.advance(length) } else { self.input.advance_lines(length, 0) }
    }

    /// An error at the current line.
    pub fn error(&mut self, cause: impl std::fmt::Display) -> Error {
        Error::malformed(cause).at_line(self.line())
    }

    #[cold]
    fn truncated(&mut self) -> Error {
        self.is_cut = true;
        self.input.advance(usize::MAX);
        self.error("the JSON is truncated")
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Error {
        let found =
            self.input.look_ahead(40).map(|text| Excerpt(&text[..text.len().min(40)]).to_string());
        found.map_or_else(
            |error| error,
            |found| self.error(format!("expected {what} in the JSON, found {found}")),
        )
    }

    /// The first byte of what comes next.
    #[inline]
    pub fn peek(&mut self) -> Result<u8> {
        self.input.next_visible()?.ok_or_else(|| self.truncated())
    }

    /// Enters an object or an array, given its opening bracket. Returns false for `null`.
    pub fn enter(&mut self, bracket: u8) -> Result<bool> {
        match self.peek()? {
            next if next == bracket => Ok(self.input.eat(bracket)?),
            b'n' if self.value()? == b"null" => Ok(false),
            _ => Err(self.expected(if bracket == b'{' { "an object" } else { "an array" })),
        }
    }

    /// Whether the open array has another item. If not, leaves it.
    #[inline]
    pub fn has_item(&mut self) -> Result<bool> {
        self.has_more(b']')
    }

    #[inline]
    fn has_more(&mut self, closing: u8) -> Result<bool> {
        self.input.eat(b',')?;
        let is_closed = self.peek()? == closing;
        self.input.advance(usize::from(is_closed));
        Ok(!is_closed)
    }

    /// Moves to the value of the open object's next key that is among `keys`, or leaves the object.
    pub fn next_key(&mut self, keys: &[&'static str]) -> Result<Option<&'static str>> {
        while let Some(key) =
            self.next_key_as(|name| keys.iter().find(|key| key.as_bytes() == name))?
        {
            match key {
                Some(key) => return Ok(Some(key)),
                None => self.skip_value()?,
            }
        }
        Ok(None)
    }

    /// Moves to the value of the open object's next key, and returns what `convert` makes of that
    /// key; or leaves the object.
    #[inline]
    pub fn next_key_as<T>(&mut self, convert: impl FnOnce(&[u8]) -> T) -> Result<Option<T>> {
        if !self.has_more(b'}')? {
            return Ok(None);
        }
        if self.peek()? != b'"' {
            return Err(self.expected("a key"));
        }
        let key = convert(without_quotes(self.value()?));
        if self.peek()? != b':' {
            return Err(self.expected("`:`"));
        }
        self.input.advance(1);
        Ok(Some(key))
    }

    /// Calls `visit` at each item of the array that comes next, which may be `null`.
    pub fn for_each_item(&mut self, mut visit: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let is_array = self.enter(b'[')?;
        while is_array && self.has_item()? {
            visit(self)?;
        }
        Ok(())
    }

    /// Calls `visit` at the value of each of `keys` in the object that comes next, which may be `null`.
    pub fn for_each_key(
        &mut self,
        keys: &[&'static str],
        mut visit: impl FnMut(&mut Self, &'static str) -> Result<()>,
    ) -> Result<()> {
        let is_object = self.enter(b'{')?;
        while is_object && let Some(key) = self.next_key(keys)? {
            visit(self, key)?;
        }
        Ok(())
    }

    fn require_value(&mut self) -> Result<()> {
        if b",]}".contains(&self.peek()?) { Err(self.expected("a value")) } else { Ok(()) }
    }

    /// Skips a value of any size.
    pub fn skip_value(&mut self) -> Result<()> {
        self.require_value()?;
        let mut extent = Extent::default();
        loop {
            let length = extent.feed(self.input.unread());
            self.input.advance(length.unwrap_or(usize::MAX));
            if length.is_some() {
                return Ok(());
            } else if !self.input.read_more()? {
                return Err(self.truncated());
            }
        }
    }

    /// The next value as it is written, unchecked.
    #[inline]
    pub fn value(&mut self) -> Result<&[u8]> {
        self.require_value()?;
        match self.input.find_record(|text| Extent::default().feed(text))? {
            Some(length) => Ok(self.input.take_bytes(length)),
            None => Err(self.truncated()),
        }
    }

    /// A string's text; empty for any other value.
    pub fn text(&mut self) -> Result<Cow<'_, [u8]>> {
        Ok(text(self.value()?).unwrap_or_default())
    }

    /// `what` names the number in the error, if there is none.
    #[inline]
    pub fn number(&mut self, what: &str) -> Result<Number> {
        let value = self.value()?;
        Number::parse(value)
            .ok_or_else(|| format!("expected {what} in the JSON, found {}", Excerpt(value)))
            .map_err(|cause| self.error(cause))
    }

    /// A number times `scale`.
    #[inline]
    pub fn scaled(&mut self, what: &str, scale: i64) -> Result<i64> {
        Ok(self.number(what)?.scaled(scale).ok_or(Limit::Sum)?)
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.text()?).into())
    }

    /// An integer that is not negative.
    pub fn count(&mut self, what: &str) -> Result<u64> {
        self.scaled(what, 1)?.try_into().map_err(|_| self.error(format_args!("{what} is negative")))
    }

    /// An integer, or `None` for `null`.
    pub fn optional_integer(&mut self, what: &str) -> Result<Option<i64>> {
        if self.peek()? == b'n' {
            self.skip_value().map(|()| None)
        } else {
            self.scaled(what, 1).map(Some)
        }
    }

    /// Warns if anything follows the document, as when two were joined.
    pub fn finish(&mut self, notes: &mut Notes) -> Result<()> {
        self.input.skip_rest_after_json(notes)
    }
}
