//! The tokens of JSON: where a value ends, numbers, and strings.

use std::borrow::Cow;

use super::number;

/// Whether `text` starts like a JSON profile, and not like `[info] compiling`.
pub(crate) fn is_start(text: &[u8]) -> bool {
    let Some((first, rest)) = text.split_first() else { return false };
    matches!(
        (first, rest.trim_ascii_start()),
        (b'{', [b'"' | b'}', ..] | []) | (b'[', [b'{' | b']', ..] | [])
    )
}

/// Finds where a value ends, over any number of pieces.
#[derive(Default)]
pub(crate) struct Extent {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Extent {
    /// The length of what `text` has of the value, if it has its end.
    #[inline]
    pub fn feed(&mut self, text: &[u8]) -> Option<usize> {
        for (at, &byte) in text.iter().enumerate() {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'"' if self.is_in_string && self.depth == 0 => return Some(at + 1),
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => self.is_escaped = byte == b'\\',
                b'{' | b'[' => self.depth += 1,
                b',' | b'}' | b']' | b' ' | b'\t' | b'\r' | b'\n' if self.depth == 0 => {
                    return Some(at);
                }
                b'}' | b']' if self.depth == 1 => return Some(at + 1),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        None
    }
}

/// A number, split so that scaling it loses nothing to the size of its whole part.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    whole: i64,
    fraction: f64,
}

impl Number {
    /// Takes a number, or a string that holds one.
    #[inline]
    pub fn parse(value: &[u8]) -> Option<Self> {
        if let Ok(Ok(whole)) = number::unsigned(value).map(i64::try_from) {
            return Some(Self { whole, fraction: 0.0 });
        }
        Self::parse_any(value)
    }

    fn parse_any(value: &[u8]) -> Option<Self> {
        let text = str::from_utf8(without_quotes(value)).ok()?;
        if let Ok(whole) = text.parse() {
            return Some(Self { whole, fraction: 0.0 });
        }
        let number: f64 =
            text.parse().ok().filter(|number: &f64| number.abs() < i64::MAX as f64)?;
        Some(Self { whole: number.floor() as i64, fraction: number - number.floor() })
    }

    /// Times `scale`, rounded half up.
    #[inline]
    pub fn scaled(self, scale: i64) -> Option<i64> {
        self.whole.checked_mul(scale)?.checked_add((self.fraction * scale as f64 + 0.5) as i64)
    }

    /// In `parts` of a unit, rounded half up.
    pub fn in_parts(self, parts: u64) -> i128 {
        i128::from(self.whole) * i128::from(parts) + (self.fraction * parts as f64 + 0.5) as i128
    }

    /// Less the whole part of `origin`.
    pub fn since(self, origin: Self) -> Option<Self> {
        Some(Self { whole: self.whole.checked_sub(origin.whole)?, ..self })
    }

    pub fn is_negative(self) -> bool {
        self.whole < 0
    }
}

#[inline]
pub(crate) fn without_quotes(value: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = value { inner } else { value }
}

/// The text of a string; `None` for any other value. Half a surrogate pair becomes U+FFFD.
#[inline]
pub(crate) fn text(value: &[u8]) -> Option<Cow<'_, [u8]>> {
    let [b'"', inner @ .., b'"'] = value else { return None };
    if memchr::memchr(b'\\', inner).is_none() {
        return Some(inner.into());
    }
    // As a `String`, serde_json would refuse such halves. As bytes, it encodes them like characters.
    let mut bytes = serde_json::from_slice::<serde_bytes::ByteBuf>(value).ok()?.into_vec();
    for at in 0..bytes.len() {
        if matches!(bytes[at..], [0xed, 0xa0..=0xbf, _, ..]) {
            bytes[at..at + 3].copy_from_slice("\u{FFFD}".as_bytes());
        }
    }
    Some(bytes.into())
}
