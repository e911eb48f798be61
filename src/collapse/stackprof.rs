//! The JSON of Ruby's stackprof. A file that was recorded without `raw: true` is a call graph.
//!
//! ```
//! use collapse_any::collapse::{Collapse, stackprof};
//!
//! let json = r#"{"mode": "cpu", "interval": 1000, "gc_samples": 0,
//!                "frames": {"7": {"name": "main"}, "8": {"name": "Array#map"}}, "raw": [2, 7, 8, 3]}"#;
//! let mut folded = Vec::new();
//! stackprof::Folder::default().collapse(json.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main;Array#map 3000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::diagnostics::{Error, Limit, Result, Unit, WarningKind};
use crate::engine::{Builder, CallGraph, Verdict, Weights, signature};
use crate::input::json::Json;
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, Parts, Quantity, StackEnd, UNKNOWN, check_depth};
use crate::scan::number;

declare_format! {
    name: "stackprof",
    description: "Ruby's stackprof",
    command: "stackprof --json app.dump > app.json",
    metrics: &[Metric::new("time", "nanoseconds"), Metric::new("allocations", "allocations"), Metric::new("samples", "samples")],
    parts: [File, Line],
}

declare_options! {
    /// `time` or `allocations`, whichever the recording's mode has; or `samples`.
    metric,
}

const TIME: usize = 0;
const ALLOCATIONS: usize = 1;
const SAMPLES: usize = 2;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Frame {
    name: String,
    file: Option<String>,
    line: Option<u32>,
    samples: u64,
    edges: BTreeMap<u64, u64>,
}

impl Frame {
    fn describe(&self) -> (&[u8], Parts<'_>) {
        let line = self.line.unwrap_or(0);
        let file =
            self.file.as_deref().filter(|&it| it != "<cfunc>").unwrap_or_default().as_bytes();
        (self.name.as_bytes(), Parts { file, line, start: Some([line, 0]), ..Parts::default() })
    }
}

#[derive(Default)]
struct Profile {
    mode: String,
    interval: u64,
    samples: u64,
    gc_samples: u64,
    missed_samples: u64,
    frames: Option<BTreeMap<u64, Frame>>,
    stacks: Option<BTreeMap<Vec<u64>, u64>>,
}

fn missing(id: u64) -> Error {
    Error::malformed(format_args!("frame {id} is not among the `frames`"))
}

fn times(count: u64, factor: u64) -> Result<u64> {
    Ok(count.checked_mul(factor).ok_or(Limit::Sum)?)
}

impl Profile {
    fn read_frames(&mut self, json: &mut Json<'_, '_>) -> Result<()> {
        let frames = self.frames.insert(BTreeMap::new());
        let is_object = json.enter(b'{')?;
        while is_object && let Some(id) = json.next_key_as(number::unsigned)? {
            let frame = serde_json::from_slice(json.value()?).map_err(|it| json.error(it))?;
            frames.insert(id.map_err(|_| json.error("expected a number as a frame's key"))?, frame);
        }
        Ok(())
    }

    /// Each stack is its depth, its frames from the root, and its count.
    fn read_stacks(&mut self, json: &mut Json<'_, '_>) -> Result<()> {
        let (stacks, mut stack, mut depth) =
            (self.stacks.insert(BTreeMap::new()), Vec::new(), None);
        json.for_each_item(|json| {
            let number = json.count("a number")?;
            match depth {
                None => check_depth(*depth.insert(number as usize))?,
                Some(depth) if stack.len() < depth => stack.push(number),
                Some(_) => {
                    match stacks.get_mut(&stack) {
                        Some(sum) => *sum = sum.checked_add(number).ok_or(Limit::Sum)?,
                        None => _ = stacks.insert(stack.clone(), number),
                    }
                    stack.clear();
                    depth = None;
                }
            }
            Ok(())
        })?;
        depth.map_or(Ok(()), |_| Err(json.error("`raw` ends inside a stack")))
    }
}

/// `factors` has each metric with what one sample weighs in it.
fn fold_graph(
    frames: &BTreeMap<u64, Frame>,
    factors: &[(usize, u64)],
    out: &mut Builder<'_>,
) -> Result<()> {
    let (ids, mut calls) = (Vec::from_iter(frames.keys()), Vec::new());
    for (caller, frame) in frames.values().enumerate() {
        for id in frame.edges.keys() {
            calls.push([caller, ids.binary_search(&id).map_err(|_| missing(*id))?]);
        }
    }
    let graph = CallGraph::new(frames.values().map(Frame::describe), calls, out)?;
    for &(metric, factor) in factors {
        let own = frames.values().map(|it| times(it.samples, factor)).collect::<Result<_>>()?;
        let calls =
            frames.values().flat_map(|it| it.edges.values()).map(|it| it.saturating_mul(factor));
        graph.fold(&Weights { own, calls: calls.collect(), ..Weights::default() }, metric, out)?;
    }
    Ok(())
}

fn sniff(head: &Head<'_>) -> Verdict {
    signature::in_json(head, |json| {
        Ok(json.enter(b'{')? && json.next_key(&["gc_samples"])?.is_some())
    })
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    const KEYS: [&str; 7] =
        ["mode", "interval", "samples", "gc_samples", "missed_samples", "frames", "raw"];
    let (mut json, mut profile) = (Json::new(input, &mut out.notes)?, Profile::default());
    json.for_each_key(&KEYS, |json, key| match key {
        "mode" => json.string().map(|it| profile.mode = it),
        "interval" => json
            .optional_integer("the interval")
            .map(|it| profile.interval = it.unwrap_or(0).unsigned_abs()),
        "samples" => json.count("a count").map(|it| profile.samples = it),
        "gc_samples" => json.count("a count").map(|it| profile.gc_samples = it),
        "missed_samples" => json.count("a count").map(|it| profile.missed_samples = it),
        "frames" => profile.read_frames(json),
        _ => profile.read_stacks(json),
    })?;
    json.finish(&mut out.notes)?;
    let Profile { mode, interval, samples, gc_samples, missed_samples, frames, stacks } = profile;
    let frames = frames.ok_or_else(|| Error::malformed("the profile's `frames` are missing"))?;
    let factors = match &*mode {
        "cpu" | "wall" if interval == 0 => {
            return Err(Error::malformed("the profile's `interval` is missing"));
        }
        "cpu" | "wall" => vec![(TIME, times(interval, 1000)?), (SAMPLES, 1)],
        "object" => vec![(ALLOCATIONS, interval.max(1)), (SAMPLES, 1)],
        "custom" => vec![(SAMPLES, 1)],
        _ => {
            return Err(Error::malformed(
                "expected cpu, wall, object or custom as the profile's `mode`",
            ));
        }
    };
    INFO.metrics.iter().for_each(|&metric| _ = out.declare(metric));
    out.set_unit(
        TIME,
        Unit::Nanoseconds,
        if mode == "cpu" { Quantity::CpuTime } else { Quantity::WallTime },
    );
    out.choose(factors.iter().map(|it| it.0))?;
    if missed_samples > samples / 100 {
        out.notes.warn(
            WarningKind::MissingWeight,
            None,
            format_args!("stackprof missed {missed_samples} samples, and kept {samples}"),
        );
    }
    let add = |node, count, out: &mut Builder<'_>| {
        factors
            .iter()
            .try_for_each(|&(metric, factor)| out.add(node, metric, times(count, factor)?))
    };
    let mut folded = 0u64;
    match stacks {
        Some(stacks) => {
            for (stack, count) in stacks {
                let mut end = StackEnd::ROOT;
                for id in stack {
                    let (name, parts) = frames.get(&id).ok_or_else(|| missing(id))?.describe();
                    let name = out.stacks.intern_with(name, || parts)?;
                    end = out.stacks.descend(end, name)?;
                }
                add(end.node, count, out)?;
                (folded, out.notes.records_read) =
                    (folded.saturating_add(count), out.notes.records_read + 1);
            }
        }
        None => {
            fold_graph(&frames, &factors, out)?;
            folded = frames.values().fold(0, |sum, it| sum.saturating_add(it.samples));
        }
    }
    // Old versions count the collector's samples, and give them no stack.
    if let rest @ 1.. = samples.saturating_sub(folded) {
        let name = if rest <= gc_samples { "(garbage collection)" } else { UNKNOWN };
        add(out.stacks.child_named(NodeId::ROOT, name.as_bytes())?, rest, out)?;
    }
    Ok(())
}
