//! The indented text of `ocamlopt -dtimings` or `-dprofile`, alone or inside a build log.
//!
//! ```
//! use collapse_any::collapse::{Collapse, ocaml_timings};
//!
//! let log = "0.013s m.ml\n  0.003s typing\n0.002s other\n";
//! let mut folded = Vec::new();
//! ocaml_timings::Folder::default().collapse(log.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"m.ml 10000000\nm.ml;typing 3000000\nother 2000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use super::cells::{self, Counters, Measurements, Size, Value};
use super::metrics::{METRICS, PassMetrics};
use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Verdict, skip_weight};
use crate::input::{Head, Input};
use crate::model::Parts;
use crate::scan::bytes::{contains, first_word, is_digits, leading_spaces, split_once, words};
use crate::scan::number::BadNumber;

declare_format! {
    name: "ocaml-timings",
    description: "OCaml pass profile, as indented text",
    command: "ocamlopt -dtimings -c main.ml > profile.txt 2>&1",
    metrics: METRICS,
    parts: [File],
    roles: crate::engine::Roles::of_pass,
}

declare_options! {
    /// `time` (the default), `alloc` or `counter:NAME`.
    metric,
}

const NO_VALUES: Measurements<'static> = Measurements {
    time: Value::Absent,
    time_cell: b"",
    alloc: Size::NONE,
    counters: Counters::NONE,
};

struct TextRow<'a> {
    indent: usize,
    name: &'a [u8],
    values: Measurements<'a>,
    /// The first cell, if it was meant as a time and is not one.
    bad_time: Option<(&'a [u8], BadNumber)>,
}

fn is_dashes(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(|&byte| byte == b'-')
}

/// Splits off a cell. Counters hold spaces.
fn next_cell(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let counters_end = text.strip_prefix(b"[").and_then(|_| memchr::memchr(b']', text));
    counters_end.map_or_else(|| first_word(text), |end| text.split_at(end + 1))
}

/// Drops what OxCaml adds: `file=` in front and ` (12 calls)` behind.
fn bare_name(name: &[u8]) -> &[u8] {
    let name = name.strip_prefix(b"file=").unwrap_or(name);
    let without_calls = || {
        let text = name.strip_suffix(b" calls)")?;
        let (before, count) = text.split_at(memchr::memrchr(b'(', text)?);
        before.strip_suffix(b" ").filter(|_| is_digits(&count[1..]))
    };
    without_calls().unwrap_or(name)
}

impl<'a> TextRow<'a> {
    fn split(line: &'a [u8]) -> Option<Self> {
        let (first, mut rest) = first_word(line.trim_ascii_end());
        let mut row =
            Self { indent: leading_spaces(line), name: b"", values: NO_VALUES, bad_time: None };
        match cells::time(first) {
            _ if rest.is_empty() || !row.indent.is_multiple_of(2) => return None,
            Ok(time) => (row.values.time, row.values.time_cell) = (time, first),
            // With -dcounters alone, there is no column of times.
            Err(_) if first.starts_with(b"[") => rest = line.trim_ascii(),
            Err(_) if is_dashes(first) => {}
            Err(bad) if is_damaged_time(first) => row.bad_time = Some((first, bad)),
            Err(_) => return None,
        }
        if let ([b'(', readings @ .., b')'], after @ [_, ..]) = first_word(rest)
            && is_digits(readings)
        {
            rest = after;
        }
        for index in 1.. {
            let (cell, after @ [_, ..]) = next_cell(rest) else { break };
            match (Size::parse(cell), Counters::parse(cell)) {
                (Some(size), _) if index == 1 => row.values.alloc = size,
                (_, Some(counters)) => row.values.counters = counters,
                (None, None) if !is_dashes(cell) => break,
                _ => {}
            }
            rest = after;
        }
        row.name = bare_name(rest.trim_ascii());
        let has_counters = !row.values.counters.is_empty();
        (if first.starts_with(b"[") {
            has_counters
        } else {
            row.indent > 0 || row.is_top_level(line)
        })
        .then_some(row)
    }

    /// Tells a row from chatter such as `45s elapsed`. Besides files, the top level has only `other`,
    /// or in an excerpt the one-word names of passes, to the millisecond.
    fn is_top_level(&self, line: &[u8]) -> bool {
        let decimals =
            split_once(self.values.time_cell, b'.').map_or(0, |(_, rest)| rest.len() - 1);
        let is_precise = decimals >= 3 || !self.has_time();
        let is_file = contains(line, "file=")
            || contains(self.name, ".ml")
            || (is_precise && self.name.contains(&b'.'));
        is_file || self.name == b"other" || (is_precise && !self.name.contains(&b' '))
    }

    /// OxCaml prints the hidden ancestor of a visible row as a bare name after an odd indent.
    fn hidden_ancestor(line: &'a [u8]) -> Option<Self> {
        let indent = leading_spaces(line);
        let name = bare_name(line.trim_ascii());
        (indent % 2 == 1 && !name.is_empty()).then(|| Self {
            indent: indent - 1,
            name,
            values: NO_VALUES,
            bad_time: None,
        })
    }

    fn has_time(&self) -> bool {
        self.values.time != Value::Absent
    }
}

/// dune's `_build/log` quotes what the compiler printed.
fn unquoted(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"> ").unwrap_or(line)
}

/// Tells `0.0?3s` and `nans` from the `64bits` or `1m30.2s` of a build log.
fn is_damaged_time(word: &[u8]) -> bool {
    let Some(number) = word.strip_suffix(b"s") else { return false };
    let is_special =
        ["nan", "-nan", "inf"].iter().any(|s| number.eq_ignore_ascii_case(s.as_bytes()));
    let is_word = number.iter().all(u8::is_ascii_alphanumeric) || number.contains(&b'm');
    is_special || (number.first().is_some_and(u8::is_ascii_digit) && !is_word)
}

fn sniff(head: &Head<'_>) -> Verdict {
    let mut indent_above = None;
    let is_found =
        head.lines().map(unquoted).filter(|line| words(line).next().is_some()).any(|line| {
            let row = TextRow::split(line).filter(|row| row.bad_time.is_none());
            let is_child = row
                .as_ref()
                .zip(indent_above)
                .is_some_and(|(row, above)| row.indent > above && (above == 0 || row.has_time()));
            let is_counted =
                row.as_ref().is_some_and(|it| it.indent > 0 && !it.values.counters.is_empty());
            let timed = row.filter(TextRow::has_time);
            indent_above = timed.as_ref().map(|row| row.indent);
            is_child
                || is_counted
                || timed.is_some_and(|row| row.indent == 0 && row.name == b"other")
        });
    Verdict::from_signature(is_found, head).weakened()
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let (mut metrics, mut file) = (PassMetrics::new(out)?, Vec::new());
    let (mut is_in_gc_block, mut has_time, mut has_alloc, mut has_counters) =
        (false, false, false, false);
    while let Some(line) = input.next_line()? {
        let (notes, text) = (&mut out.notes, unquoted(line.bytes));
        let row = TextRow::split(text).or_else(|| TextRow::hidden_ancestor(text));
        // A profile ends with a top-level `other`; any other last line may be part of a row.
        if !row.as_ref().is_some_and(|row| row.indent == 0 && row.name == b"other") {
            line.warn_if_unterminated(notes);
        }
        if row.as_ref().is_none_or(|row| !row.has_time()) {
            notes.pass_over(line.bytes, line.number);
        }
        let Some(row) = row else { continue };
        // The collector's time is inside that of the passes, and its heap is no time at all.
        is_in_gc_block =
            if row.indent == 0 { matches!(row.name, b"gc" | b"heap") } else { is_in_gc_block };
        if is_in_gc_block {
            continue;
        }
        if row.indent == 0 {
            // The other top-level rows are `other`, and steps such as linking.
            let is_file = row.name.contains(&b'.');
            row.name[..if is_file { row.name.len() } else { 0 }].clone_into(&mut file);
        }
        let name =
            out.stacks.intern_with(row.name, || Parts { file: &file, ..Parts::default() })?;
        match row.bad_time {
            Some((cell, bad)) => skip_weight(bad, cell, line.number, notes)?,
            None => notes.records_read += 1,
        }
        has_counters |= !row.values.counters.is_empty();
        has_time |= row.has_time();
        has_alloc |= row.values.alloc.is_present();
        metrics.add_row(row.indent, name, &row.values, line.number, out)?;
    }
    if !has_time && !has_counters {
        return Err(Error::malformed("found no row with a time; compile with -dtimings"));
    }
    metrics.finish(has_time, has_alloc, out)
}
