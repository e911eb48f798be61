//! A `.ninja_log`, versions 5 and later. Each output counts with its latest row, so the sum is the cost
//! of a whole build.
//!
//! ```
//! use collapse_any::collapse::{Collapse, ninja_log};
//!
//! let text = "# ninja log v5\n0\t579\t1\tobj/a.o\t7ab5\n";
//! let mut folded = Vec::new();
//! ninja_log::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"obj;a.o 579000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod edges;
mod last_build;
mod outputs;

use std::ops::Range;

use crate::diagnostics::{Error, Limit, Result};
use crate::engine::{Builder, Omission, Roles, Time, Verdict};
use crate::input::{Head, Input};
use crate::model::{Job, Metric, Quantity};
use crate::scan::bytes::{contains, is_digits, rsplit_once, split_once};
use crate::scan::number::{self, BadNumber, Parsed};
use edges::{Edge, LatestRows};
use outputs::Outputs;

const HEADING: &str = "# ninja log v";
const FIRST_VERSION: u64 = 5;
const TIME: usize = 0;

declare_format! {
    name: "ninja-log",
    description: "ninja's build log",
    command: "ninja  # then fold .ninja_log",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::WallTime)],
    parts: [File, Time],
    properties: [HasJobs, HasSchedule, ListsOutputs],
    roles: |frame, _| Roles { unit: frame.file, ..Roles::default() },
}

declare_options! {
    /// `time`, the only one.
    metric,
}

struct LogRow<'a> {
    span_ns: Range<i64>,
    modified: i64,
    output: &'a [u8],
    hash: &'a [u8],
}

/// The value of up to 16 hexadecimal digits.
fn hexadecimal(digits: &[u8]) -> u64 {
    digits
        .iter()
        .fold(0, |value, &digit| value.rotate_left(4) ^ u64::from((digit & 15) + 9 * (digit >> 6)))
}

/// The start and the end in milliseconds, the output's time, the output, and the command's hash.
#[inline]
fn split(line: &[u8]) -> Parsed<LogRow<'_>> {
    let mut rest = line;
    let mut cell = || {
        let cell;
        (cell, rest) = split_once(rest, b'\t').ok_or(BadNumber::Junk)?;
        Ok(cell)
    };
    let mut nanoseconds = || {
        let ns = number::unsigned(cell()?)?.checked_mul(1_000_000);
        ns.and_then(|it| i64::try_from(it).ok()).ok_or(BadNumber::TooLarge)
    };
    let (span_ns, modified) =
        (nanoseconds()?..nanoseconds()?, number::signed(cell()?).unwrap_or(0));
    match rsplit_once(rest, b'\t') {
        Some((output @ [_, ..], hash @ [_, ..])) if span_ns.start <= span_ns.end => {
            Ok(LogRow { span_ns, modified, output, hash })
        }
        _ => Err(BadNumber::Junk),
    }
}

fn list_jobs(edges: &[&Edge], out: &mut Builder<'_>) {
    let parents = out.stacks.tree().parents();
    for edge in edges {
        out.job(|stacks| {
            let path = edge.output.ancestry(&parents).map(|it| stacks.name(stacks.leaf(it)));
            let mut path = Vec::from_iter(path);
            // `libfoo.so.1.2.3` ends in its version.
            let endings = path[0].split(|&byte| byte == b'.').skip(1);
            let extension = endings.filter(|it| !is_digits(it)).last().unwrap_or(b"no extension");
            path.reverse();
            Job::new(&path.join(&b'/'), extension, edge.span_ns.clone())
        });
    }
}

fn fold(rows: LatestRows, version: u64, out: &mut Builder<'_>) -> Result<()> {
    let (last_replaced, mut replaced_ns) = (rows.last_replaced, rows.total_ns);
    let edges = rows.into_edges();
    out.start_clock(&Time::At(0));
    for edge in &edges {
        out.add_span(edge.output, TIME, edge.span_ns.clone())?;
        replaced_ns -= i128::from(edge.length_ns());
    }
    out.omit(Omission::CountedElsewhere, TIME, replaced_ns);
    if out.request().keep_jobs {
        let last = last_build::last_build(&edges, last_replaced, version);
        list_jobs(&last, out);
        out.earlier_jobs = edges.len() - last.len();
    }
    Ok(())
}

fn sniff(head: &Head<'_>) -> Verdict {
    let is_heading = |line: &[u8]| line.starts_with(HEADING.as_bytes());
    Verdict::from_signature(contains(head.text(), HEADING) && head.lines().any(is_heading), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut rows, mut outputs, mut version) = (LatestRows::default(), Outputs::default(), None);
    let Builder { stacks, notes, .. } = out;
    while let Some(line) = input.next_line()? {
        if let Some(stated) = line.bytes.strip_prefix(HEADING.as_bytes()) {
            let stated =
                number::unsigned(stated.trim_ascii()).ok().filter(|&it| it >= FIRST_VERSION);
            let stated = stated.ok_or_else(|| line.expected("a log of version 5 or later"))?;
            if version.replace(stated).is_some() {
                return Err(Error::second_profile(INFO.name, line.number));
            }
            continue;
        }
        match split(line.bytes.trim_ascii_end()) {
            Ok(row) => {
                line.warn_if_unterminated(notes);
                notes.records_read += 1;
                rows.add(Edge {
                    output: outputs.node(row.output, stacks)?,
                    is_absolute: matches!(row.output, [b'/', ..] | [_, b':', ..]),
                    span_ns: row.span_ns,
                    modified: row.modified,
                    command: hexadecimal(row.hash),
                    row: 1,
                    stretch: 0,
                });
            }
            Err(BadNumber::TooLarge) => return Err(Limit::Sum.into()),
            Err(_) if version.is_none() || line.is_blank() => {
                notes.pass_over(line.bytes, line.number)
            }
            Err(_) => line.skip(
                notes,
                "expected a start, an end, a time, an output and a hash, with tabs between",
            ),
        }
    }
    if version.is_none() && notes.records_read == 0 {
        return Err(Error::malformed("found no `# ninja log` heading, and no row"));
    }
    fold(rows, version.unwrap_or(FIRST_VERSION), out)
}
