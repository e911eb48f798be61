//! Text in a monospaced font, on a terminal or in a chart.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

/// In fewer cells, a text that was cut would say nothing.
pub(super) const SHORTEST_CUT: usize = 3;
/// A text that loses its middle keeps one cell in this many for its start.
pub(super) const START_DIVISOR: usize = 3;

fn cells(c: char) -> usize {
    c.width().unwrap_or(1)
}

pub(super) fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(cells).sum() }
}

/// The length in bytes of as many of `characters` as fit in `room` cells.
fn bytes_in(characters: impl Iterator<Item = char>, room: usize) -> usize {
    let mut used = 0;
    let fits = |&c: &char| {
        used += cells(c);
        used <= room
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

pub(super) fn start_of(text: &str, room: usize) -> &str {
    &text[..bytes_in(text.chars(), room)]
}

pub(super) fn end_of(text: &str, room: usize) -> &str {
    &text[text.len() - bytes_in(text.chars().rev(), room)..]
}

/// As much of `text` as fits in `room` cells; nothing if too little does.
pub(super) fn fit(text: &str, room: usize) -> Cow<'_, str> {
    match room {
        _ if text.len() <= room || start_of(text, room).len() == text.len() => text.into(),
        ..SHORTEST_CUT => "".into(),
        _ => format!("{}…", start_of(text, room - 1)).into(),
    }
}

/// As `fit`, but it is the middle that goes, and more of the end stays than of the start.
pub(super) fn fit_ends(text: &str, room: usize) -> Cow<'_, str> {
    if room < SHORTEST_CUT || width(text) <= room {
        return fit(text, room);
    }
    let start = room / START_DIVISOR;
    format!("{}…{}", start_of(text, start), end_of(text, room - 1 - start)).into()
}

/// Lines of at most `room` cells, broken at spaces where there are any.
pub(super) fn wrap(mut rest: &str, room: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let fitting = start_of(rest, room.max(2));
        let end = fitting.rfind(' ').filter(|&at| at > 0 && fitting.len() < rest.len());
        let line = &rest[..end.unwrap_or(fitting.len())];
        rest = rest[line.len()..].trim_start_matches(' ');
        Some(line).filter(|line| !line.is_empty())
    })
}
