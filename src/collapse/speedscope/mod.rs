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

use std::ops::Range;

use ahash::HashMap;

use crate::collapse::shared::interchange::{EMPTY_NAME_FILE, SPEEDSCOPE_SCHEMA};
use crate::collapse::shared::json::{self, Json};
use crate::diagnostics::{Error, Limit, MILLIONTHS, Notes, Result};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, Occurrences, Parts, Profile, Tree, UNKNOWN};
use crate::scan::number::line_number;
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
    parts: [File, Line, Thread, Time: "only a profile whose unit is a time has them"],
}

/// How to fold a speedscope file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `time`, `bytes` or `samples`. The default is that of the file's active profile.
    pub metric: Option<String>,
}

/// One entry of `profiles`, with the weight of each of its paths.
struct Summed {
    name: Vec<u8>,
    metric: Metric,
    weights: HashMap<NodeId, u128>,
    /// The weight outside the time range.
    filtered: u128,
}

impl Summed {
    /// `range` is on the thread's own clock.
    fn new(thread: Thread, range: Option<Range<i64>>, notes: &mut Notes) -> Result<Self> {
        let (metric, scale) = thread.metric_and_scale();
        let (mut weights, mut filtered) = (HashMap::<_, u128>::default(), 0);
        thread.weigh(scale, &mut |path, start, weight| {
            notes.records_read += 1;
            let kept = range.as_ref().map_or(weight, |range| {
                let inside = |ns: i128| ns.clamp(range.start.into(), range.end.into());
                inside(start.saturating_add_unsigned(weight)).abs_diff(inside(start))
            });
            filtered += if path == NodeId::ROOT { 0 } else { weight - kept };
            *weights.entry(path).or_default() += kept;
            Ok(())
        })?;
        Ok(Self { name: thread.name, metric: INFO.metrics[metric], weights, filtered })
    }
}

#[derive(Default)]
struct Document {
    frames: Vec<u32>,
    /// Every stack, labelled with positions in `frames`, which may come last.
    paths: Tree,
    threads: Vec<Summed>,
    /// Under a time range, the profiles wait here, since any may hold the first event.
    waiting: Vec<(Thread, u64)>,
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
                if profile.context.time_range.is_some() {
                    self.waiting.push((thread, json.line()));
                    return Ok(());
                }
                let summed = Summed::new(thread, None, &mut profile.notes);
                self.threads.push(summed.map_err(|error| error.at_line(json.line()))?);
                Ok(())
            }),
            _ => json.optional_integer("an index").map(|index| self.active = index),
        })
    }

    fn read_frame(&mut self, json: &mut Json<'_, '_>, stacks: &mut Occurrences) -> Result<()> {
        let (mut name, mut file, mut line) = (Vec::new(), Vec::new(), 0);
        json.for_each_key(&["name", "file", "line"], |json, key| {
            match key {
                "name" => name = json.text()?.into_owned(),
                "file" => file = json.text()?.into_owned(),
                _ => line = line_number(json.value()?),
            }
            Ok(())
        })?;
        let is_meant_empty = file == EMPTY_NAME_FILE.as_bytes();
        let name = if name.is_empty() && !is_meant_empty { UNKNOWN.as_bytes() } else { &name };
        let file = if is_meant_empty { &[] } else { &file[..] };
        self.frames.push(stacks.intern_with(name, || Parts { file, line, ..Parts::default() })?.0);
        Ok(())
    }

    fn sum_waiting(&mut self, Profile { context, notes, .. }: &mut Profile) -> Result<()> {
        let first_ns = self.waiting.iter().filter_map(|(thread, _)| thread.first_ns()).min();
        let range = context
            .time_range
            .zip(first_ns)
            .map(|(it, first_ns)| it.clip(i64::MIN..i64::MAX, first_ns));
        for (thread, line) in self.waiting.drain(..) {
            let range = range.clone().filter(|_| thread.first_ns().is_some());
            self.threads
                .push(Summed::new(thread, range, notes).map_err(|error| error.at_line(line))?);
        }
        Ok(())
    }

    /// The default first.
    fn offered(&self) -> Vec<Metric> {
        let active = self.active.and_then(|index| self.threads.get(usize::try_from(index).ok()?));
        let mut offered = Vec::new();
        for metric in active.into_iter().chain(&self.threads).map(|thread| thread.metric) {
            offered.extend(Some(metric).filter(|metric| !offered.contains(metric)));
        }
        offered
    }

    fn fold(&self, metric: &'static str, profile: &mut Profile) -> Result<()> {
        let mut wanted = vec![(metric, None)];
        profile.context.has_times = metric == "time";
        // The other metrics have no times, so they cannot be cut to a range.
        if profile.context.time_range.is_none() {
            wanted = profile.wanted_metrics(metric, &self.offered());
        }
        let Profile { stacks, notes, context, .. } = profile;
        let places = stacks.tree.graft(&self.paths, &self.frames)?;
        let parents = if context.splits_samples() { stacks.tree.parents() } else { Vec::new() };
        for thread in self
            .threads
            .iter()
            .filter(|it| it.weights.iter().any(|(&path, &sum)| path != NodeId::ROOT && sum > 0))
        {
            notes.saw_weight_in(thread.metric.name);
        }
        for (metric, column) in wanted {
            let parts = if metric == "time" { 1 } else { MILLIONTHS };
            let whole = |sum: u128| {
                u64::try_from((sum + u128::from(parts / 2)) / u128::from(parts))
                    .map_err(|_| Limit::Sum)
            };
            // Each stack is rounded once, after the weights of all its threads are summed.
            let (mut sums, mut idle, mut filtered) = (HashMap::<_, u128>::default(), 0, 0);
            for thread in self.threads.iter().filter(|thread| thread.metric.name == metric) {
                let root = context.thread_root(&thread.name, stacks)?.node;
                for (&path, &weight) in thread.weights.iter().filter(|it| *it.0 != NodeId::ROOT) {
                    *sums
                        .entry(stacks.copy_below(root, places[path.index()], &parents)?)
                        .or_default() += weight;
                }
                idle += thread.weights.get(&NodeId::ROOT).unwrap_or(&0);
                filtered += thread.filtered;
            }
            sums.iter().try_for_each(|(&node, &sum)| stacks.add_to(column, node, whole(sum)?))?;
            if column.is_none() {
                notes.book_rounding(sums.values().sum(), parts, stacks.total(), stacks.unit(), "");
                notes.book_read(i128::from(whole(idle)?) + i128::from(whole(filtered)?));
                notes.book_idle(whole(idle)?, false);
                notes.book_filtered(whole(filtered)?);
            }
        }
        Ok(())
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
        let (mut json, mut document) = (Json::new(input, &mut profile.notes)?, Document::default());
        document.read(&mut json, profile)?;
        json.finish(&mut profile.notes)?;
        document.sum_waiting(profile)?;
        let Document { frames, paths, .. } = &document;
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
        if document.threads.is_empty() {
            return Ok(());
        }
        let metric =
            profile.choose_named_metric(self.options.metric.as_deref(), &document.offered())?;
        document.fold(metric, profile)
    }
}
