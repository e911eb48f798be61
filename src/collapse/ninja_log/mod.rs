//! The last build in a `.ninja_log`, versions 5 and later.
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

mod builds;
mod outputs;

use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Builder, Omission, Time, Verdict};
use crate::input::{Head, Input};
use crate::model::{Job, Metric, Quantity};
use crate::scan::bytes::{contains, rsplit_once, split_once};
use crate::scan::number::{self, BadNumber, Parsed};
use builds::{LastBuild, LogRow};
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
    properties: [HasJobs],
}

declare_options! {
    /// `time`, the only one.
    metric,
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

fn fold(build: &LastBuild, out: &mut Builder<'_>) -> Result<()> {
    let parents = if out.request().keep_jobs { out.stacks.tree().parents() } else { Vec::new() };
    out.start_clock(&Time::At(0));
    for (node, span_ns) in build.edges() {
        out.job(|stacks| {
            let mut path =
                Vec::from_iter(node.ancestry(&parents).map(|it| stacks.name(stacks.leaf(it))));
            let extension = rsplit_once(path[0], b'.').map_or(&b"no extension"[..], |it| it.1);
            path.reverse();
            Job::new(&path.join(&b'/'), extension, span_ns.clone())
        });
        out.add_span(node, TIME, span_ns)?;
    }
    Ok(())
}

fn sniff(head: &Head<'_>) -> Verdict {
    let is_heading = |line: &[u8]| line.starts_with(HEADING.as_bytes());
    Verdict::from_signature(contains(head.text(), HEADING) && head.lines().any(is_heading), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut build, mut outputs, mut has_heading) =
        (LastBuild::default(), Outputs::default(), false);
    let Builder { stacks, notes, .. } = out;
    while let Some(line) = input.next_line()? {
        if let Some(version) = line.bytes.strip_prefix(HEADING.as_bytes()) {
            if !number::unsigned(version.trim_ascii()).is_ok_and(|it| it >= FIRST_VERSION) {
                return Err(line.expected("a log of version 5 or later"));
            } else if std::mem::replace(&mut has_heading, true) {
                let message = "a second log starts here, and only its last build is kept; give each its own file";
                notes.warn(WarningKind::MissingWeight, line.number, message);
                build.start_anew();
            }
            continue;
        }
        match split(line.bytes.trim_ascii_end()) {
            Ok(row) => {
                line.warn_if_unterminated(notes);
                notes.records_read += 1;
                let output = outputs.node(row.output, stacks)?;
                build.add(row, output);
            }
            Err(BadNumber::TooLarge) => return Err(Limit::Sum.into()),
            Err(_) if !has_heading || line.is_blank() => notes.pass_over(line.bytes, line.number),
            Err(_) => line.skip(
                notes,
                "expected a start, an end, a time, an output and a hash, with tabs between",
            ),
        }
    }
    if !has_heading && notes.records_read == 0 {
        return Err(Error::malformed("found no `# ninja log` heading, and no row"));
    } else if build.seems_reordered() {
        let message = "ninja seems to have compacted this log, which mixes its builds; delete it and build again";
        notes.warn(WarningKind::MissingWeight, None, message);
    }
    out.omit(Omission::CountedElsewhere, TIME, build.earlier_ns);
    fold(&build, out)
}
