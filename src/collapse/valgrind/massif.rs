//! The heap at its peak, from Valgrind's massif.
//!
//! ```
//! use collapse_any::collapse::{Collapse, massif};
//!
//! let text = "time_unit: i\nsnapshot=0\nmem_heap_B=30\nheap_tree=peak\nn1: 30 (heap allocation functions)\n \
//!             n1: 30 0x1: grow (a.c:4)\n  n0: 30 0x2: main (a.c:9)\n";
//! let mut folded = Vec::new();
//! massif::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main;grow 30\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use super::frame;
use crate::diagnostics::{Error, Result, WarningKind, limits};
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input, Line};
use crate::model::{Metric, NodeId, Quantity, StackEnd, check_depth};
use crate::scan::bytes::{contains, first_word, split_once};
use crate::scan::number;

declare_format! {
    name: "massif",
    description: "Valgrind's massif",
    command: "valgrind --tool=massif ./app",
    metrics: &[Metric::new("peak", "bytes").of(Quantity::Live)],
    parts: [Module, File, Line],
}

declare_options! {
    /// `peak`, which is the only one.
    metric,
}

/// A row of a tree in which callers lie below their callees.
struct Row {
    depth: usize,
    /// What is in none of its callers.
    bytes: u64,
    label_end: usize,
}

#[derive(Default)]
struct Snapshot {
    heap: u64,
    /// With the allocator's overhead and the stacks. massif finds its peak by this.
    all: u64,
    rows: Vec<Row>,
    labels: Vec<u8>,
    /// The rows above the next, each with how many callers it still lacks.
    open: Vec<(usize, u64)>,
}

impl Snapshot {
    fn read_row(&mut self, text: &[u8], line: &Line<'_>) -> Result<()> {
        let expected = || line.expected("a row such as `n1: 100 0x10: main (a.c:9)`");
        let (callers, rest) = split_once(text, b':').ok_or_else(expected)?;
        let (bytes, label) = first_word(rest.trim_ascii_start());
        let [callers, bytes] =
            [callers, bytes].map(|it| number::unsigned(it).map_err(|_| expected()));
        let (callers, bytes) = (callers?, bytes?);
        match self.open.last_mut() {
            Some((callee, lacking)) => {
                let rest = self.rows[*callee].bytes.checked_sub(bytes);
                self.rows[*callee].bytes =
                    rest.ok_or_else(|| line.expected("no more bytes than the row above has"))?;
                *lacking -= 1;
            }
            None if self.rows.is_empty() => {}
            None => return Err(line.expected("`snapshot=`, since the tree is complete")),
        }
        check_depth(self.open.len())?;
        self.labels.extend_from_slice(label.trim_ascii());
        self.rows.push(Row { depth: self.open.len(), bytes, label_end: self.labels.len() });
        self.open.push((self.rows.len() - 1, callers));
        while self.open.pop_if(|it| it.1 == 0).is_some() {}
        Ok(())
    }

    fn fold(&self, out: &mut Builder<'_>) -> Result<()> {
        let (mut path, mut start, mut steps) = (Vec::new(), 0, 0);
        for &Row { depth, bytes, label_end } in &self.rows {
            let label = &self.labels[std::mem::replace(&mut start, label_end)..label_end];
            path.truncate(depth.saturating_sub(1));
            if depth > 0 {
                let is_pruned = label.starts_with(b"in ") && contains(label, "threshold");
                path.push(frame::intern(
                    if is_pruned { b"[below massif's threshold]" } else { label },
                    &mut out.stacks,
                )?);
            }
            if bytes > 0 {
                steps += depth as u64;
                limits::check_growth(steps, self.rows.len() as u64)?;
                let end = out.stacks.descend_all(StackEnd::ROOT, path.iter().rev().copied())?;
                out.add(end.node, 0, bytes)?;
            }
        }
        out.notes.records_read += self.rows.len() as u64;
        Ok(())
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    let mut lines = head.lines();
    let is_found = lines.any(|it| it.starts_with(b"time_unit: "))
        && lines.any(|it| it.starts_with(b"snapshot="));
    Verdict::from_signature(is_found, head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut current, mut peak, mut highest) = (Snapshot::default(), Snapshot::default(), (0, 0));
    let (mut has_begun, mut is_whole) = (false, false);
    while let Some(line) = input.next_line()? {
        let text = line.bytes.trim_ascii();
        let bytes = |value| number::unsigned(value).map_err(|_| line.expected("a number of bytes"));
        match split_once(text, b'=').unwrap_or((text, b"")) {
            _ if !line.is_terminated
                && !matches!(text, b"heap_tree=empty" | [b'n', b'0', .., b')']) =>
            {
                is_whole = false
            }
            (b"snapshot", _) if !current.open.is_empty() => {
                return Err(line.expected("the rest of the tree"));
            }
            (b"snapshot", _) => (current, has_begun, is_whole) = (Snapshot::default(), true, false),
            (b"mem_heap_B", value) => (current.heap, current.all) = (bytes(value)?, bytes(value)?),
            (b"mem_heap_extra_B" | b"mem_stacks_B", value) => {
                current.all = current.all.saturating_add(bytes(value)?)
            }
            (b"heap_tree", kind) => {
                (highest, is_whole) = (highest.max((current.all, current.heap)), kind == b"empty")
            }
            ([b'n', b'0'..=b'9', ..], _) if has_begun => {
                current.read_row(&text[1..], &line)?;
                is_whole = current.open.is_empty();
                if is_whole && current.all >= peak.all {
                    peak = std::mem::take(&mut current);
                }
            }
            ([b't', b'i', b'm', b'e', b'_', ..], _) if has_begun => {
                let cause = "a second profile starts here, and two peaks are not one; fold each file by itself";
                return Err(Error::malformed(cause).at_line(line.number));
            }
            (b"time" | [b'#', ..], _) => {}
            _ => out.notes.pass_over(line.bytes, line.number),
        }
    }
    if !has_begun {
        return Err(Error::malformed("found no `snapshot=` of massif"));
    } else if !is_whole {
        out.notes.skip(
            WarningKind::Cut,
            input.current_line(),
            "the last snapshot is cut short, so the peak may be missing",
        );
    }
    peak.fold(out)?;
    // massif takes a peak only when memory is freed, and to within 1%. So it misses growth at the end.
    if highest.0 - highest.0 / 100 > peak.all {
        let rest = out.stacks.child_named(NodeId::ROOT, b"[not in a detailed snapshot]")?;
        out.add(rest, 0, highest.1.saturating_sub(peak.heap))?;
    }
    Ok(())
}
