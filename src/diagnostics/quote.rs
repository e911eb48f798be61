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

/// Text in which the characters that start a terminal's escape codes are shown as `␛`.
pub(crate) fn without_escapes(text: &str) -> Cow<'_, str> {
    const STARTS: [char; 4] = ['\x1b', '\u{90}', '\u{9b}', '\u{9d}'];
    if text.contains(STARTS) { text.replace(STARTS, "␛").into() } else { text.into() }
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
