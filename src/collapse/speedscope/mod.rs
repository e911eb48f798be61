//! speedscope's own JSON, as py-spy, pyinstrument, rbspy and dotnet-trace write it.
//!
//! A profile's unit and weights may follow its samples, so memory follows the longest profile.
//!
//! ```
//! use collapse_any::collapse::{Collapse, speedscope};
//!
//! let json = r#"{"shared": {"frames": [{"name": "main"}, {"name": "f"}]}, "profiles": [
//!     {"type": "sampled", "unit": "bytes", "samples": [[0, 1]], "weights": [64]}]}"#;
//! let mut folded = Vec::new();
//! speedscope::Folder::default().collapse(json.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main;f 64\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod thread;

use crate::collapse::shared::interchange::{EMPTY_NAME_FILE, SPEEDSCOPE_SCHEMA};
use crate::collapse::shared::json::{self, Json};
use crate::diagnostics::{Error, Limit, Result};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, Occurrences, Profile, Tree, UNKNOWN};
use thread::Thread;

declare_format! {
    name: "speedscope",
    description: "speedscope JSON",
    command: "py-spy record -f speedscope -o out.json -- python app.py",
    metrics: &[
        Metric::new("time", "nanoseconds"),
        Metric::new("bytes", "bytes"),
        Metric::new("samples", "samples"),
    ],
}

/// How to fold a speedscope file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `time`, `bytes` or `samples`. The default is that of the file's active profile.
    pub metric: Option<String>,
}

#[derive(Default)]
struct Document {
    frames: Vec<u32>,
    /// Every stack, labelled with positions in `frames`, which may come last.
    paths: Tree,
    /// For each metric, the weight of each path.
    weights: [Vec<u64>; 3],
    /// The metric of each profile.
    metrics: Vec<usize>,
    active: Option<i64>,
}

impl Document {
    fn read(&mut self, json: &mut Json<'_, '_>, profile: &mut Profile) -> Result<()> {
        json.for_each_key(&["shared", "profiles", "activeProfileIndex"], |json, key| match key {
            "shared" => json.for_each_key(&["frames"], |json, _| {
                json.for_each_item(|json| self.read_frame(json, &mut profile.stacks))
            }),
            "profiles" => json.for_each_item(|json| {
                let thread = Thread::read(json, &mut self.paths)?;
                let (metric, scale) = thread.metric_and_scale();
                let weights = &mut self.weights[metric];
                weights.resize(self.paths.len(), 0);
                self.metrics.push(metric);
                let mut add = |path: NodeId, weight: u64| {
                    profile.notes.records_read += 1;
                    weights[path.index()] =
                        weights[path.index()].checked_add(weight).ok_or(Limit::Sum)?;
                    Ok(())
                };
                thread.weigh(scale, &mut add).map_err(|error| error.at_line(json.line()))
            }),
            _ => json.optional_integer("an index").map(|index| self.active = index),
        })
    }

    fn read_frame(&mut self, json: &mut Json<'_, '_>, stacks: &mut Occurrences) -> Result<()> {
        let (mut name, mut is_meant_empty) = (Vec::new(), false);
        json.for_each_key(&["name", "file"], |json, key| {
            match key {
                "name" => name = json.text()?.into_owned(),
                _ => is_meant_empty = *json.text()? == *EMPTY_NAME_FILE.as_bytes(),
            }
            Ok(())
        })?;
        let name = if name.is_empty() && !is_meant_empty { UNKNOWN.as_bytes() } else { &name };
        self.frames.push(stacks.intern(name)?.0);
        Ok(())
    }

    /// The default first.
    fn offered(&self) -> Vec<Metric> {
        let active = self.active.and_then(|index| self.metrics.get(usize::try_from(index).ok()?));
        let mut offered = Vec::new();
        for metric in active.into_iter().chain(&self.metrics).map(|&at| INFO.metrics[at]) {
            offered.extend(Some(metric).filter(|metric| !offered.contains(metric)));
        }
        offered
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let (mut has_shared, mut has_profiles) = (false, false);
        let verdict = json::sniff(head, |json| {
            json.enter(b'{')?;
            while let Some(key) = json.next_key(&["$schema", "shared", "profiles"])? {
                has_shared |= key == "shared";
                has_profiles |= key == "profiles";
                if has_shared && has_profiles
                    || key == "$schema" && *json.text()? == *SPEEDSCOPE_SCHEMA.as_bytes()
                {
                    return Ok(true);
                } else if key != "$schema" {
                    json.skip_value()?;
                }
            }
            Ok(false)
        });
        // Either of the two can be longer than all that detection reads.
        json::unless_cut_off(verdict, has_shared || has_profiles, head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let (mut json, mut document) = (Json::new(input)?, Document::default());
        document.read(&mut json, profile)?;
        json.finish(&mut profile.notes)?;
        let Document { frames, paths, weights, .. } = &document;
        if let Some(frame) = paths
            .ids()
            .skip(1)
            .map(|path| paths.label(path))
            .find(|&at| at as usize >= frames.len())
        {
            return Err(Error::malformed(format_args!(
                "frame {frame} is not among the {} frames",
                frames.len()
            )));
        }
        if document.metrics.is_empty() {
            return Ok(());
        }
        let metric =
            profile.choose_named_metric(self.options.metric.as_deref(), &document.offered())?;
        let weights =
            &weights[INFO.metrics.iter().position(|known| known.name == metric).unwrap_or(0)];
        let places = profile.stacks.tree.graft(paths, frames)?;
        profile.notes.weight_idle = weights[NodeId::ROOT.index()];
        places
            .into_iter()
            .zip(weights)
            .skip(1)
            .try_for_each(|(node, &weight)| profile.stacks.add_nonzero(node, weight))
    }
}
