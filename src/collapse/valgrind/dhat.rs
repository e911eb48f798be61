//! The JSON of Valgrind's DHAT, and of dhat-rs.
//!
//! ```
//! use collapse_any::collapse::{Collapse, dhat};
//!
//! let json = r#"{"dhatFileVersion": 2, "pps": [{"tb": 30, "tbk": 2, "fs": [1, 2]}],
//!                "ftbl": ["[root]", "0x1: grow (a.c:4)", "0x2: main (a.c:9)"]}"#;
//! let mut folded = Vec::new();
//! dhat::Folder::default().collapse(json.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main;grow 30\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use super::frame;
use crate::diagnostics::{Error, Result, Unit};
use crate::engine::{Builder, Verdict, signature};
use crate::input::json::Json;
use crate::input::{Head, Input};
use crate::model::{Metric, Quantity, StackEnd};

declare_format! {
    name: "dhat",
    description: "Valgrind's DHAT, and dhat-rs",
    command: "valgrind --tool=dhat ./app",
    metrics: &[
        Metric::new("alloc", "bytes").of(Quantity::Allocated),
        Metric::new("peak", "bytes").of(Quantity::Live),
        Metric::new("leaked", "bytes").of(Quantity::Leaked),
        Metric::new("allocations", "allocations"),
    ],
    parts: [Module, File, Line],
}

declare_options! {
    /// `alloc` (the default), `peak`, `leaked` or `allocations`.
    metric,
}

/// Those of the metrics, in their order, and then the frames. `gb` is at the peak of the whole heap.
const KEYS: [&str; 5] = ["tb", "gb", "eb", "tbk", "fs"];

fn sniff(head: &Head<'_>) -> Verdict {
    signature::in_json(head, |json| {
        Ok(json.enter(b'{')? && json.next_key(&["dhatFileVersion"])?.is_some())
    })
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let mut json = Json::new(input, &mut out.notes)?;
    let (mut points, mut frames, mut names, mut mode) = (None, Vec::new(), Vec::new(), Vec::new());
    let mut has = [true, false, false, true];
    json.for_each_key(&["mode", "pps", "ftbl"], |json, key| match key {
        "mode" => json.text().map(|it| mode = it.into_owned()),
        "ftbl" => json.for_each_item(|json| {
            frame::intern(&json.text()?, &mut out.stacks).map(|it| names.push(it))
        }),
        _ => {
            let points: &mut Vec<_> = points.get_or_insert_default();
            json.for_each_item(|json| {
                let (mut values, first) = ([0; 4], frames.len());
                json.for_each_key(&KEYS, |json, key| {
                    match KEYS[..4].iter().position(|&it| it == key) {
                        Some(metric) => json
                            .count("a count")
                            .map(|it| (values[metric], has[metric]) = (it, true)),
                        None => json.for_each_item(|json| {
                            json.count("a frame's number").map(|it| frames.push(it))
                        }),
                    }
                })?;
                points.push((values, first..frames.len(), json.line()));
                Ok(())
            })
        }
    })?;
    json.finish(&mut out.notes)?;
    let points = points.ok_or_else(|| Error::malformed("the profile's `pps` are missing"))?;
    INFO.metrics.iter().for_each(|&metric| _ = out.declare(metric));
    if mode == b"copy" || mode.ends_with(b"ad-hoc") {
        out.set_unit(
            0,
            Unit::named(if mode == b"copy" { "bytes copied" } else { "units" }),
            Quantity::Unknown,
        );
        out.set_unit(3, Unit::named("events"), Quantity::Unknown);
    }
    out.choose((0..4).filter(|&it| has[it] || points.is_empty()))?;
    for (values, stack, line) in points {
        let mut end = StackEnd::ROOT;
        for &number in frames[stack].iter().rev() {
            let missing =
                || Error::malformed(format_args!("frame {number} is not in `ftbl`")).at_line(line);
            end = out.stacks.descend(end, *names.get(number as usize).ok_or_else(missing)?)?;
        }
        out.add_each(end.node, &values)?;
        out.notes.records_read += 1;
    }
    Ok(())
}
