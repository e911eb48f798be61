//! What `python -X importtime` prints.
//!
//! ```
//! use collapse_any::collapse::{Collapse, importtime};
//!
//! let text = "import time:  2 |  2 |   json.decoder\nimport time:  3 |  5 | json\n";
//! let mut folded = Vec::new();
//! importtime::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"json 3000\njson;json.decoder 2000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use crate::diagnostics::{Error, Result, WarningKind};
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, NameId, NodeId, Quantity};
use crate::scan::bytes::{is_digits, leading_spaces, split_once};
use crate::scan::number::{self, BadNumber};

declare_format! {
    name: "importtime",
    description: "Python's import times",
    command: "python -X importtime app.py 2> imports.txt",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::WallTime)],
}

declare_options! {
    /// `time`, which is the only one.
    metric,
}

const START: &[u8] = b"import time:";

/// The self time, and the module with its indentation. The program's own output may come first.
fn cells(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (own, rest) = split_once(&line[memchr::memmem::find(line, START)? + START.len()..], b'|')?;
    Some((own.trim_ascii(), split_once(rest, b'|')?.1))
}

fn sniff(head: &Head<'_>) -> Verdict {
    Verdict::from_signature(head.lines().filter_map(cells).any(|it| is_digits(it.0)), head)
}

/// A module is printed after those that it imports, so backwards they are an ordinary tree.
fn fold(rows: &mut Vec<(usize, NameId, u64)>, root: NodeId, out: &mut Builder<'_>) -> Result<()> {
    out.restart_rows(root);
    rows.drain(..).rev().try_for_each(|(indent, name, ns)| out.add_row(indent, name, [(0, ns)]))
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut rows, mut has_rows) = (Vec::new(), false);
    while let Some(line) = input.next_line()? {
        let Some((own, module)) = cells(line.bytes) else {
            match line.bytes.starts_with(START) {
                true => line.skip(&mut out.notes, "it lacks a column"),
                false => out.notes.pass_over(line.bytes, line.number),
            }
            continue;
        };
        has_rows = true;
        if own == b"cached" || own.starts_with(b"self") {
            continue;
        }
        line.warn_if_unterminated(&mut out.notes);
        let ns =
            number::unsigned(own).and_then(|it| it.checked_mul(1000).ok_or(BadNumber::TooLarge));
        let ns = out.value(0, ns, own, line.number)?.unwrap_or(0);
        rows.push((leading_spaces(module), out.stacks.intern(module.trim_ascii())?, ns));
        out.notes.records_read += 1;
        if leading_spaces(module) <= 1 {
            fold(&mut rows, NodeId::ROOT, out)?;
        }
    }
    if !rows.is_empty() {
        out.notes.warn(
            WarningKind::Cut,
            input.current_line(),
            "the input ends inside an import, whose name is not known",
        );
        let unknown = out.stacks.unknown_below(NodeId::ROOT)?;
        fold(&mut rows, unknown, out)?;
    }
    if has_rows {
        Ok(())
    } else {
        Err(Error::malformed("found no line that starts with `import time:`"))
    }
}
