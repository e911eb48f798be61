//! The call graphs that Python's cProfile, profile and yappi save.
//!
//! ```
//! use collapse_any::collapse::{Collapse, pstats};
//!
//! let mut folded = Vec::new();
//! pstats::Folder::default().collapse_file(Some("flamegraph-fixtures/pstats/made-two-callers.pstats"), &mut folded)?;
//! assert!(folded.starts_with(b"main 1000000\n"));
//! # Ok::<(), std::io::Error>(())
//! ```

use std::rc::Rc;

use ahash::HashMap;

use super::function::{name_of, parts_of};
use super::marshal::{IS_NUMBERED, Reader, Value};
use crate::diagnostics::{Result, limits};
use crate::engine::{Builder, Call, CallGraph, Verdict, Weights};
use crate::input::{Head, Input};
use crate::model::Metric;

declare_format! {
    name: "pstats",
    description: "Python's cProfile, and yappi",
    command: "python -m cProfile -o app.pstats app.py",
    metrics: &[Metric::new("time", "nanoseconds"), Metric::new("calls", "calls"), Metric::CALL_COUNT],
    parts: [File, Line, Calls],
}

declare_options! {
    /// `time` (the default) or `calls`.
    metric,
}

/// A file, a line and a name.
type Key = (Rc<str>, u32, Rc<str>);

#[derive(Default)]
struct Stats {
    keys: Vec<Key>,
    numbers: HashMap<Key, usize>,
    name_bytes: usize,
    calls: Vec<Call>,
    time: Weights,
    counts: Weights,
}

fn nanoseconds(seconds: f64) -> u64 {
    (seconds * 1e9).round() as u64
}

impl Stats {
    fn number(&mut self, key: &Value) -> Option<usize> {
        let Value::Tuple(key) = key else { return None };
        let [Value::Text(file), Value::Number(line), Value::Text(name)] = &key[..] else {
            return None;
        };
        self.name_bytes += file.len() + name.len();
        let key = (file.clone(), *line as u32, name.clone());
        Some(*self.numbers.entry(key.clone()).or_insert_with(|| {
            self.keys.push(key);
            for weights in [&mut self.time, &mut self.counts] {
                weights.own.push(0);
                weights.as_root.push(0);
            }
            self.time.is_reentered.push(false);
            self.keys.len() - 1
        }))
    }

    fn add(&mut self, key: &Value, record: &Value) -> Option<()> {
        use Value::{Dictionary, Number, Tuple};
        let (function, Tuple(record)) = (self.number(key)?, record) else { return None };
        let &[
            Number(outermost),
            Number(count),
            Number(own),
            Number(total),
            Dictionary(ref callers),
        ] = &record[..]
        else {
            return None;
        };
        let mut count_as_root = count;
        for [caller, call] in callers.as_chunks().0 {
            let (calls, seconds) = match call {
                Tuple(call) => match call[..] {
                    // Producers disagree on which of the two counts has the recursive calls.
                    [Number(one), Number(other), _, Number(seconds)] => (one.max(other), seconds),
                    _ => return None,
                },
                // The module `profile` has only the number of calls.
                &Number(calls) => (calls, total * calls / count),
                _ => return None,
            };
            let caller = self.number(caller)?;
            self.calls.push([caller, function]);
            self.time.calls.push(nanoseconds(seconds));
            self.counts.calls.push(calls as u64);
            count_as_root -= calls;
        }
        (self.time.own[function], self.counts.own[function]) = (nanoseconds(own), count as u64);
        self.time.as_root[function] = if count_as_root > 0.0 { nanoseconds(total) } else { 0 };
        self.counts.as_root[function] = count_as_root as u64;
        self.time.is_reentered[function] = outermost < count;
        Some(())
    }
}

/// A dictionary whose first key is a tuple of three.
fn sniff(head: &Head<'_>) -> Verdict {
    let start = Vec::from_iter(head.raw().iter().take(4).map(|it| it & !IS_NUMBERED));
    let is_found = matches!(start[..], [b'{', b')', 3, _] | [b'{', b'(', 3, 0]);
    if is_found { Verdict::Certain } else { Verdict::No }
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut reader, mut stats) = (Reader::new(input.raw_bytes()?), Stats::default());
    let Value::Dictionary(items) = reader.value(0)? else {
        return Err(reader.error("expected a dictionary of functions"));
    };
    if !reader.is_at_end() {
        return Err(
            reader.error("more follows the profile; give each profile as a file of its own")
        );
    }
    for [key, record] in items.as_chunks().0 {
        stats
            .add(key, record)
            .ok_or_else(|| reader.error("a function's record is not as pstats writes it"))?;
        limits::check_growth(stats.name_bytes as u64, reader.offset)?;
    }
    let names =
        Vec::from_iter(stats.keys.iter().map(|(file, line, name)| name_of(name, file, *line)));
    let functions = names
        .iter()
        .zip(&stats.keys)
        .map(|(name, (file, line, _))| (name.as_bytes(), parts_of(file, *line)));
    let graph = CallGraph::new(functions, stats.calls, out)?;
    stats.counts.are_shares = true;
    [&stats.time, &stats.counts, &stats.counts]
        .into_iter()
        .enumerate()
        .try_for_each(|(metric, it)| graph.fold(it, metric, out))
}
