//! What rustc writes with `-Zself-profile`, in versions 8 and 9 of measureme's format.
//!
//! ```
//! use collapse_any::{Format, Input, collapse::rustc_self_profile::Folder};
//!
//! let file = std::fs::read("flamegraph-fixtures/rustc-self-profile/made-nested.mm_profdata")?;
//! assert_eq!(Folder::default().read(Input::new(&file[..])?)?.stacks.total(), 130);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod strings;

use std::ops::Range;

use ahash::HashMap;

use crate::diagnostics::Result;
use crate::engine::{Builder, Roles, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Quantity, StackEnd};
use file::{Event, File, MAGIC};

declare_format! {
    name: "rustc-self-profile",
    description: "rustc's -Zself-profile",
    command: "RUSTC_BOOTSTRAP=1 cargo rustc -- -Zself-profile",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::WallTime), Metric::new("calls", "calls"), Metric::CALL_COUNT],
    parts: [Thread, Calls],
    roles: |frame, _| Roles::phase(frame.name),
}

declare_options! {
    /// `time` (the default) or `calls`.
    metric,
}

/// The events around the next one, each with the time that is still its own.
struct Thread {
    root: StackEnd,
    open: Vec<(Range<u64>, StackEnd, u64)>,
    /// When the outermost event that was last read started.
    start_ns: Option<u64>,
}

impl Thread {
    fn close_while(
        &mut self,
        is_over: impl Fn(&Range<u64>) -> bool,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        while let Some((_, end, own_ns)) = self.open.pop_if(|it| is_over(&it.0)) {
            out.add(end.node, 0, own_ns)?;
        }
        Ok(())
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    if head.raw().starts_with(MAGIC) { Verdict::Certain } else { Verdict::No }
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (file, mut strings) = File::open(input.seekable()?)?;
    let mut threads = std::collections::BTreeMap::new();
    let mut is_call = HashMap::default();
    // An event is written when it ends, so backwards each comes before those inside it.
    file.for_each_event_backwards(|Event { kind, label, thread, span_ns }| {
        let thread = match threads.get_mut(&thread) {
            Some(thread) => thread,
            None => threads.entry(thread).or_insert(Thread {
                root: out.thread_root(format!("thread {thread}").as_bytes())?,
                open: Vec::new(),
                start_ns: None,
            }),
        };
        thread.close_while(|outer| span_ns.start < outer.start || outer.end < span_ns.end, out)?;
        if thread.open.is_empty()
            && let Some(next_ns) = thread.start_ns.replace(span_ns.start)
        {
            let between = out.stacks.child_named(thread.root.node, b"[between events]")?;
            out.add(between, 0, next_ns.saturating_sub(span_ns.end))?;
        }
        let length = span_ns.end - span_ns.start;
        let caller = thread.open.last_mut().map_or(thread.root, |(_, end, own_ns)| {
            *own_ns = own_ns.saturating_sub(length);
            *end
        });
        let name = strings.name(label, &mut out.stacks)?;
        let end = out.stacks.descend(caller, name)?;
        thread.open.push((span_ns, end, length));
        // Loading or hashing a query's result has that query's label, and is no call of it.
        let calls = match is_call.get(&kind) {
            Some(&known) => known,
            None => *is_call
                .entry(kind)
                .or_insert(matches!(&strings.label(kind)?[..], b"Query" | b"GenericActivity")),
        };
        out.notes.records_read += 1;
        out.add_each(end.node, &[0, calls.into(), calls.into()])
    })?;
    threads.values_mut().try_for_each(|thread| thread.close_while(|_| true, out))
}
