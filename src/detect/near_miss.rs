//! Tells other data from folded text, and words the error for an input that no format claims.

use crate::diagnostics::{Error, ErrorKind};
use crate::input::Head;
use crate::scan::bytes::words;
use crate::scan::number::Decimal;

const LINES_JUDGED: usize = 100;

/// A name may end in a number, but a line that ends in six belongs to some table.
fn is_table_row(line: &[u8]) -> bool {
    let is_number = |word: &&[u8]| matches!(Decimal::parse(word), Some((_, [])));
    words(line).rev().take(6).filter(is_number).count() == 6 && !line.contains(&b';')
}

/// Whether the input is JSON, XML or a table of numbers, whose lines can end in a number by chance.
pub(super) fn is_other_data(head: &Head<'_>) -> bool {
    let filled =
        head.lines().filter(|line| !line.trim_ascii().is_empty() && !line.starts_with(b"# "));
    let lines: Vec<_> = filled.take(LINES_JUDGED).collect();
    let is_json = |line: &[u8]| line.starts_with(b"{\"") || line.starts_with(b"[{\"");
    let is_one_long_document = matches!(lines[..], [line] if matches!(line.trim_ascii_start(), [b'{' | b'<', ..]))
        && !head.is_whole_input()
        && !head.can_grow();
    is_one_long_document
        || 2 * lines.iter().filter(|line| is_json(line) || is_table_row(line)).count()
            >= lines.len()
}

/// The error for an input that no format claims. It quotes nothing: the input may be a secret that
/// lay in a directory, and the message may end up in a shared page or a public log.
pub(super) fn unrecognised(head: &Head<'_>) -> Error {
    if head.lines().all(|line| line.trim_ascii().is_empty()) {
        return super::empty::error();
    }
    let mut cause =
        "not a recognised profile format; `collapse-any formats` lists the formats, and \
                     --format NAME forces one"
            .to_owned();
    if head.raw().contains(&0) {
        cause += "; UTF-16 without a byte-order mark needs --encoding utf-16le or utf-16be";
    }
    ErrorKind::Unrecognised(cause).into()
}
