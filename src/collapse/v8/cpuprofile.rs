//! V8 CPU profiles, as `node --cpu-prof` writes them. Memory follows the number of samples.
//!
//! ```
//! use collapse_any::collapse::{Collapse, cpuprofile};
//!
//! let json = r#"{"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
//!                          {"id": 2, "callFrame": {"functionName": "main"}}],
//!                "samples": [2, 2], "timeDeltas": [5, 100]}"#;
//! let mut folded = Vec::new();
//! cpuprofile::Folder::default().collapse(json.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main 200000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use super::profile::{Target, V8Profile};
use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Time, Verdict, signature};
use crate::input::json::Json;
use crate::input::{Head, Input};
use crate::model::{Metric, Quantity, StackEnd};

declare_format! {
    name: "cpuprofile",
    description: "V8 CPU profile",
    command: "node --cpu-prof app.js",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::CpuTime), Metric::new("samples", "samples")],
    parts: [File, Line, Time],
}

declare_options! {
    /// `time` (the default, if the file has times) or `samples`.
    metric,
}

fn sniff(head: &Head<'_>) -> Verdict {
    if super::heapprofile::sniff(head) == Verdict::Certain {
        return Verdict::No;
    }
    let mut is_in_samples = false;
    let verdict = signature::in_json(head, |json| {
        json.enter(b'{')?;
        while let Some(key) = json.next_key(&["nodes", "head", "samples", "timeDeltas"])? {
            let is_node = key == "head" || (json.enter(b'[')? && json.has_item()?);
            if is_node && json.peek()? == b'{' {
                return Ok(
                    json.enter(b'{')? && json.next_key(&["callFrame", "functionName"])?.is_some()
                );
            }
            is_in_samples = true;
            while is_node && json.scaled("a number", 1).and_then(|_| json.has_item())? {}
            is_in_samples = false;
        }
        Ok(false)
    });
    // The samples can come first, and be longer than all that detection reads.
    signature::unless_cut_off(verdict, is_in_samples, head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let (mut json, mut v8) = (Json::new(input, &mut out.notes)?, V8Profile::new(out));
    v8.read(&mut json)?;
    json.finish(&mut out.notes)?;
    if !v8.has_nodes() {
        return Err(Error::malformed("the profile's `nodes` are missing"));
    }
    let target =
        Target { time: 0, samples: 1, root: StackEnd::ROOT, may_lack_parents: false, start_ns: 0 };
    out.offer_some(INFO.metrics, |metric| metric == target.samples || v8.has_times())?;
    out.start_clock(&Time::At(v8.first_time_ns().unwrap_or(0)));
    v8.fold(&target, out)
}
