//! Says what an input that no format claims seems to be, and how to get a readable profile.

use crate::diagnostics::quote::Excerpt;
use crate::diagnostics::{Error, ErrorKind};
use crate::input::Head;
use crate::scan::bytes::words;
use crate::scan::number::Decimal;

const LINES_JUDGED: usize = 100;

const MAGIC: &[(&[u8], &str)] = &[
    (
        b"JOB \"",
        "a GHC heap profile (.hp), which has no stacks; run the program with `+RTS -p` and fold \
         its .prof file",
    ),
    (b"hdrb", "a GHC .eventlog; run the program with `+RTS -p` and fold its .prof file"),
    (
        b"FLR\0",
        "a Java Flight Recorder file (.jfr); convert it with async-profiler's \
         `jfrconv -o collapsed FILE.jfr out.folded`",
    ),
    (
        b"PK\x03\x04",
        "a zip archive; unpack it with `unzip` and fold the directory (save an .xlsx or .ods \
         workbook as CSV)",
    ),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook (.xls); save it as CSV"),
    (b"\xfd7zXZ\0", "compressed with xz; pipe it through `xz -dc`"),
    (b"BZh91AY", "compressed with bzip2; pipe it through `bzip2 -dc`"),
    (b"\x04\x22\x4d\x18", "compressed with lz4; pipe it through `lz4 -dc`"),
    (b"\xff\xfe\0\0", "UTF-32 text; pipe it through `iconv -f UTF-32 -t UTF-8`"),
    (b"\0\0\xfe\xff", "UTF-32 text; pipe it through `iconv -f UTF-32 -t UTF-8`"),
    (b"\x7fELF", "a program, not a profile; record one, as with `perf record -g`"),
];

/// An input that is certainly something else. An archive may hold a profile's text as it is, so
/// this is asked before any format.
pub(super) fn identify(head: &Head<'_>) -> Option<String> {
    let raw = head.raw();
    let is_tar = raw.get(257..263).is_some_and(|magic| matches!(magic, b"ustar\0" | b"ustar "));
    let what = match MAGIC.iter().find(|(magic, _)| {
        raw.starts_with(magic) || (magic.is_ascii() && head.text().starts_with(magic))
    }) {
        _ if is_tar => "a tar archive; unpack it with `tar -xf` and fold the directory",
        found => found?.1,
    };
    Some(format!("this is {what}"))
}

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

/// The error for an input that no format claims.
pub(super) fn unrecognised(head: &Head<'_>) -> Error {
    let Some(line) = head.lines().find(|line| !line.trim_ascii().is_empty()) else {
        return super::empty::error();
    };
    let cause = format!(
        "not a recognised profile format: it starts with {}; `collapse-any formats` lists the \
         formats, and --format NAME forces one",
        Excerpt(&line[..line.len().min(60)])
    );
    ErrorKind::Unrecognised(cause).into()
}
