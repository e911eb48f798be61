//! Text in a monospaced font, on a terminal or in a chart.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

fn cells(c: char) -> usize {
    c.width().unwrap_or(1)
}

pub(super) fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(cells).sum() }
}

/// As much of `text` as fits in `room` cells; nothing if too little does.
pub(super) fn fit(text: &str, room: usize) -> Cow<'_, str> {
    if text.len() <= room {
        return text.into();
    }
    let first_past = |room: usize| {
        let mut used = 0;
        text.char_indices().find(|&(_, c)| {
            used += cells(c);
            used > room
        })
    };
    match first_past(room).and_then(|_| first_past(room.saturating_sub(1))) {
        None => text.into(),
        Some(_) if room < 3 => "".into(),
        Some((end, _)) => format!("{}…", &text[..end]).into(),
    }
}
