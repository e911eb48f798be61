//! Profiles for the Firefox Profiler, as Gecko writes them and in the processed form that samply writes.
//! Memory follows the number of samples, since the tables that they refer to may come last.
//!
//! ```
//! use collapse_any::collapse::{Collapse, firefox};
//!
//! let json = r#"{"meta": {"interval": 2}, "threads": [{"stringArray": ["main", "lex"],
//!     "funcTable": {"name": [0, 1]}, "frameTable": {"func": [0, 1]},
//!     "stackTable": {"prefix": [null, 0], "frame": [0, 1]}, "samples": {"stack": [1, 1, 1]}}]}"#;
//! let mut folded = Vec::new();
//! firefox::Folder::default().collapse(json.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main;lex 6000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod frames;
mod libraries;
mod read;

use crate::diagnostics::{Error, Limit, Result};
use crate::engine::{Builder, Time, Verdict, signature};
use crate::input::json::Json;
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, StackEnd};
use frames::Frames;
use libraries::Symbols;
use read::{Process, Thread};

declare_format! {
    name: "firefox",
    description: "the Firefox Profiler, and samply",
    command: "samply record --save-only -o profile.json.gz ./app",
    metrics: &[Metric::new("time", "nanoseconds"), Metric::new("samples", "samples")],
    parts: [Module, File, Line, Thread, Time],
}

declare_options! {
    /// `time` (the default) or `samples`.
    metric,
}

const TIME: usize = 0;
const SAMPLES: usize = 1;

/// The stacks of one thread's table. Threads may share a table, so only those in use are made.
struct StackTable<'a> {
    frames: Frames<'a>,
    root: StackEnd,
    ends: ahash::HashMap<usize, StackEnd>,
    unplaced: Vec<usize>,
}

impl StackTable<'_> {
    fn node(&mut self, stack: Option<usize>, out: &mut Builder<'_>) -> Result<NodeId> {
        let (table, mut above) = (&self.frames.tables.stacks, stack);
        while let Some(stack) = above.filter(|it| !self.ends.contains_key(it)) {
            self.unplaced.push(stack);
            let by_offset =
                || stack.checked_sub(table.index("prefixOffset", stack).filter(|&it| it > 0)?);
            above = table.index("prefix", stack).or_else(by_offset);
            if above >= Some(stack) {
                return Err(Error::malformed(format_args!(
                    "stack {stack} comes before its prefix"
                )));
            }
        }
        let mut end = above.map_or(self.root, |it| self.ends[&it]);
        while let Some(stack) = self.unplaced.pop() {
            let missing =
                || Error::malformed(format_args!("stack {stack} is not in the `stackTable`"));
            let name = self
                .frames
                .name(table.index("frame", stack).ok_or_else(missing)?, &mut out.stacks)?;
            end = out.stacks.descend(end, name)?;
            self.ends.insert(stack, end);
        }
        if stack.is_some() { Ok(end.node) } else { out.stacks.unknown_below(end.node) }
    }
}

fn whole(value: f64) -> Result<u64> {
    match value.round() {
        ..0.0 => Err(Error::malformed(
            "a sample's weight is negative; fold each side of a comparison by itself",
        )),
        it if it < u64::MAX as f64 => Ok(it as u64),
        _ => Err(Limit::Sum.into()),
    }
}

/// Each in milliseconds since the first process started.
fn times_of(thread: &Thread, start_ms: f64) -> impl Iterator<Item = Option<f64>> {
    (0..thread.samples.len("stack")).scan(0.0, move |sum, at| {
        let by_delta = thread
            .samples
            .get("timeDeltas", at)
            .map(|delta| std::mem::replace(sum, *sum + delta) + delta);
        Some(thread.samples.get("time", at).or(by_delta).map(|it| it + start_ms))
    })
}

fn instant(ms: Option<f64>) -> Time {
    ms.map_or(Time::Unknown, |it| Time::At((it * 1e6).round() as i64))
}

fn fold_thread(
    thread: &Thread,
    process: &Process,
    start_ms: f64,
    symbols: &mut Symbols,
    out: &mut Builder<'_>,
) -> Result<()> {
    let (samples, root) = (&thread.samples, out.thread_root(thread.name.as_bytes())?);
    let is_timed = match &*samples.weight_type {
        "" | "samples" => false,
        "tracing-ms" => true,
        other => {
            return Err(Error::malformed(format_args!(
                "the samples are weighed in {other:?}, and only time is read"
            )));
        }
    };
    let interval_ms = process
        .interval_ms
        .ok_or_else(|| Error::malformed("the profile's `interval` is missing"))?;
    let frames = Frames::new(thread, process, symbols);
    let mut stacks = StackTable { frames, root, ends: Default::default(), unplaced: Vec::new() };
    for (at, ms) in times_of(thread, start_ms).enumerate() {
        let (node, weight) = (
            stacks.node(samples.index("stack", at), out)?,
            samples.get("weight", at).unwrap_or(1.0),
        );
        let (length_ms, count) =
            if is_timed { (weight, 1.0) } else { (weight * interval_ms, weight) };
        out.add_at(node, TIME, whole(length_ms * 1e6)?, &instant(ms))?;
        out.add_at(node, SAMPLES, whole(count)?, &instant(ms))?;
        out.notes.records_read += 1;
    }
    Ok(())
}

fn sniff(head: &Head<'_>) -> Verdict {
    signature::in_json(head, |json| {
        json.enter(b'{')?;
        // A trace's `meta` has no interval.
        Ok(json.next_key(&["meta"])?.is_some()
            && json.enter(b'{')?
            && json.next_key(&["interval"])?.is_some())
    })
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut json, mut processes) = (Json::new(input, &mut out.notes)?, Vec::new());
    Process::read(&mut json, 0, &mut processes)?;
    json.finish(&mut out.notes)?;
    // Each process of a Gecko profile has a clock of its own.
    let first_ms = processes.iter().map(|it| it.start_ms).fold(f64::INFINITY, f64::min);
    let threads = || {
        processes.iter().flat_map(|process| {
            process.threads.iter().map(move |it| (it, process, process.start_ms - first_ms))
        })
    };
    if threads().next().is_none() {
        return Err(Error::malformed("the profile's `threads` are missing"));
    }
    out.start_clock(&instant(
        threads().flat_map(|(it, _, start_ms)| times_of(it, start_ms)).flatten().reduce(f64::min),
    ));
    let mut symbols = Symbols::default();
    threads().try_for_each(|(thread, process, start_ms)| {
        fold_thread(thread, process, start_ms, &mut symbols, out)
    })?;
    symbols.warn(&mut out.notes);
    Ok(())
}
