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

use crate::collapse::shared::json::{self, Json};
use crate::collapse::shared::v8::{Target, V8Profile};
use crate::diagnostics::{Error, Result};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Profile, StackEnd};

declare_format! {
    name: "cpuprofile",
    description: "V8 CPU profile",
    command: "node --cpu-prof app.js",
    metrics: &[Metric::new("time", "nanoseconds"), Metric::new("samples", "samples")],
    parts: [File, Line, Time],
    traits: [MeasuresCpuTime],
}

/// How to fold a V8 profile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `time` (the default, if the file has times) or `samples`.
    pub metric: Option<String>,
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let mut is_in_samples = false;
        let verdict = json::sniff(head, |json| {
            json.enter(b'{')?;
            while let Some(key) = json.next_key(&["nodes", "head", "samples", "timeDeltas"])? {
                let is_node = key == "head" || (json.enter(b'[')? && json.has_item()?);
                if is_node && json.peek()? == b'{' {
                    return Ok(json.enter(b'{')?
                        && json.next_key(&["callFrame", "functionName"])?.is_some());
                }
                is_in_samples = true;
                while is_node && json.scaled("a number", 1).and_then(|_| json.has_item())? {}
                is_in_samples = false;
            }
            Ok(false)
        });
        // The samples can come first, and be longer than all that detection reads.
        json::unless_cut_off(verdict, is_in_samples, head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let (mut json, mut v8) =
            (Json::new(input, &mut profile.notes)?, V8Profile::new(profile.stacks.detail));
        v8.read(&mut json)?;
        json.finish(&mut profile.notes)?;
        if !v8.has_nodes() {
            return Err(Error::malformed("the profile's `nodes` are missing"));
        }
        let offered = &INFO.metrics[usize::from(!v8.has_times())..];
        let metric = profile.choose_named_metric(self.options.metric.as_deref(), offered)?;
        let wanted = profile.wanted_metrics(metric, offered).into_iter();
        let metrics: Vec<_> = wanted.map(|(metric, column)| (metric == "time", column)).collect();
        let first_ns = v8.first_time_ns().unwrap_or(0);
        v8.fold(
            &Target { metrics: &metrics, root: StackEnd::ROOT, may_lack_parents: false, first_ns },
            profile,
        )
    }
}
