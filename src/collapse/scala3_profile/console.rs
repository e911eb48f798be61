//! What Scala 3 prints with `-Yprofile-enabled` and no destination.

use crate::scan::bytes::split_once;
use crate::scan::number;

pub(super) const FIRST_FIGURE: &str = ",run ns = ";
/// In the order of a row of the CSV.
const FIGURES: [&str; 6] = ["run ns", "idle ns", "cpu ns", "user ns", "allocated", "heap at end"];

pub(super) enum Entry<'a> {
    /// A run's id and output directory.
    Start(i64, &'a [u8]),
    /// The figures are `None` if one is unreadable.
    Phase(&'a [u8], Option<[i64; 6]>),
}

fn figures(text: &[u8]) -> Option<[i64; 6]> {
    let (mut cells, mut values) = (text.split(|&byte| byte == b','), [0; 6]);
    for (value, name) in values.iter_mut().zip(FIGURES) {
        *value = number::signed(cells.next()?.strip_prefix(name.as_bytes())?.strip_prefix(b" = ")?)
            .ok()?;
    }
    Some(values)
}

impl<'a> Entry<'a> {
    pub fn of(line: &'a [u8]) -> Option<Self> {
        // sbt and mill put a level before each line.
        let line = line.trim_ascii();
        let line = line.strip_prefix(b"[info] ").unwrap_or(line);
        if let Some(rest) = line.strip_prefix(b"Profiler start (") {
            let (id, output) = split_once(rest, b')')?;
            return Some(Self::Start(number::signed(id).ok()?, output.trim_ascii()));
        }
        let (name, rest) = split_once(line, b',')?;
        rest.starts_with(&FIRST_FIGURE.as_bytes()[1..]).then(|| Self::Phase(name, figures(rest)))
    }
}
