//! How errors and warnings show a place and a piece of the input.

use std::borrow::Cow;
use std::fmt::{self, Write};

const EXCERPT_BYTES: usize = 200;

/// Input shown in a message: quoted, shortened, and with control characters escaped.
pub(crate) struct Excerpt<'a>(pub &'a [u8]);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.0[..self.0.len().min(EXCERPT_BYTES)];
        let more = if shown.len() < self.0.len() { "..." } else { "" };
        write!(f, "\"{}{more}\"", Escaped(&String::from_utf8_lossy(shown)))
    }
}

/// Text with its control characters escaped, so that it cannot drive a terminal.
pub(crate) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c.is_control() {
            true => write!(f, "{}", c.escape_default()),
            false => f.write_char(c),
        })
    }
}

/// Text in which each control character, but for tabs and line breaks, is a picture of it, such as `␛`.
pub(crate) fn without_controls(text: &str) -> Cow<'_, str> {
    let picture = |c: char| match c {
        '\t' | '\n' | '\r' => None,
        '\x01'..='\x1f' => char::from_u32(0x2400 + u32::from(c)),
        '\x7f' => Some('␡'),
        // These start escape codes too.
        '\u{90}' | '\u{9b}' | '\u{9d}' => Some('␛'),
        _ => c.is_control().then_some(char::REPLACEMENT_CHARACTER),
    };
    match text.contains(|c| picture(c).is_some()) {
        true => text.chars().map(|c| picture(c).unwrap_or(c)).collect(),
        false => text.into(),
    }
}

/// Names taken from the input, as a list of bounded length.
pub(crate) fn list<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut text = String::new();
    for name in names {
        if !text.is_empty() {
            text.push_str(", ");
        }
        if text.len() > 2 * EXCERPT_BYTES {
            return text + "...";
        }
        text.extend(name.as_ref().chars().take(EXCERPT_BYTES / 2));
    }
    text
}

/// Writes `FILE:LINE: `, or as much of it as is known.
pub(crate) fn write_place(
    f: &mut fmt::Formatter<'_>,
    file: Option<&str>,
    line: Option<u64>,
) -> fmt::Result {
    match (file.map(Escaped), line) {
        (Some(file), Some(line)) => write!(f, "{file}:{line}: "),
        (Some(file), None) => write!(f, "{file}: "),
        (None, Some(line)) => write!(f, "line {line}: "),
        (None, None) => Ok(()),
    }
}
