//! A frame as Valgrind prints it.

use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::model::{NameId, Parts, UNKNOWN};
use crate::names::symbol::opening_bracket;
use crate::scan::bytes::{is_digits, rsplit_once, split_once};
use crate::scan::number::line_number;

fn without_number(text: &[u8]) -> Option<(&[u8], &[u8])> {
    rsplit_once(text, b':').filter(|it| is_digits(it.1))
}

/// Reads `0x10: f (a.c:4)` or `0x10: f (in /lib/a.so)`. dhat-rs adds a column after the line.
pub(super) fn intern(text: &[u8], stacks: &mut Stacks) -> Result<NameId> {
    let address =
        split_once(text, b' ').filter(|it| it.0.starts_with(b"0x") && it.0.ends_with(b":"));
    let (mut name, mut parts) = (address.map_or(text, |it| it.1).trim_ascii(), Parts::default());
    if let Some(at) = opening_bracket(name, b'(', b')').filter(|&at| name[..at].ends_with(b" ")) {
        let (function, place) = (&name[..at - 1], &name[at + 1..name.len() - 1]);
        if let Some(module) = place.strip_prefix(b"in ") {
            (name, parts.module) = (function, module);
        } else if let Some(file_and_line) = without_number(place) {
            let (file, line) = without_number(file_and_line.0).unwrap_or(file_and_line);
            (name, parts.line) = (function, line_number(line));
            parts.file = if file == b"???" { b"" } else { file };
        }
    }
    stacks.intern_with(if name == b"???" { UNKNOWN.as_bytes() } else { name }, || parts)
}
