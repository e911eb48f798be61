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

use ahash::HashMap;

use crate::diagnostics::{Error, Limit, Result};
use crate::engine::{Builder, Omission, Stacks, Time, Verdict, signature};
use crate::input::json::Json;
use crate::input::{Head, Input};
use crate::model::{EMPTY_NAME_FILE, Metric, NameId, NodeId, Parts, Tree, UNKNOWN};
use crate::scan::number::line_number;
use thread::Thread;

pub(crate) const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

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

declare_options! {
    /// `time`, `bytes` or `samples`. The default is that of the file's active profile.
    metric,
}

/// One entry of `profiles`, with the weight of each of its paths.
struct Summed {
    name: Vec<u8>,
    metric: usize,
    /// With the number under which each is plotted.
    weights: HashMap<NodeId, (i128, usize)>,
}

impl Summed {
    /// `numbered` counts the paths of all threads so far.
    fn new(thread: Thread, numbered: &mut usize, out: &mut Builder<'_>) -> Result<Self> {
        let ((metric, scale), mut weights) =
            (thread.metric_and_scale(), HashMap::<_, (i128, _)>::default());
        out.enter_thread(&thread.name, b"")?;
        thread.weigh(scale, &mut |path, start, mut weight| {
            out.notes.records_read += 1;
            let next = *numbered + weights.len();
            let (sum, number) = weights.entry(path).or_insert((0, next));
            match (i64::try_from(start), u64::try_from(weight)) {
                _ if !out.wants_times() => {}
                (Ok(start), Ok(length)) => {
                    let time = scale.map_or(Time::Unknown, |_| {
                        Time::During(start..start.saturating_add_unsigned(length))
                    });
                    out.plot(
                        *number,
                        metric,
                        if path == NodeId::ROOT { 0 } else { length },
                        &time,
                        None,
                    )?;
                    weight = out.trim(metric, length, &time, None).unwrap_or(0).into();
                }
                _ if out.has_time_range() => return Err(Limit::Sum.into()),
                _ => {}
            }
            *sum = sum.saturating_add_unsigned(weight);
            Ok(())
        })?;
        *numbered += weights.len();
        Ok(Self { name: thread.name, metric, weights })
    }
}

#[derive(Default)]
struct Document {
    frames: Vec<NameId>,
    /// Every stack, labelled with positions in `frames`, which may come last.
    paths: Tree,
    threads: Vec<Summed>,
    /// If times are wanted, the profiles wait here, since any may hold the first event.
    waiting: Vec<(Thread, u64)>,
    active: Option<i64>,
    numbered: usize,
}

impl Document {
    fn read(&mut self, json: &mut Json<'_, '_>, out: &mut Builder<'_>) -> Result<()> {
        json.for_each_key(&["shared", "profiles", "activeProfileIndex"], |json, key| match key {
            "shared" => json.for_each_key(&["frames"], |json, _| {
                json.for_each_item(|json| self.read_frame(json, &mut out.stacks))
            }),
            "profiles" => json.for_each_item(|json| {
                let thread = Thread::read(json, &mut self.paths)?;
                if out.wants_times() {
                    self.waiting.push((thread, json.line()));
                    return Ok(());
                }
                let summed = Summed::new(thread, &mut self.numbered, out);
                self.threads.push(summed.map_err(|error| error.at_line(json.line()))?);
                Ok(())
            }),
            _ => json.optional_integer("an index").map(|index| self.active = index),
        })
    }

    fn read_frame(&mut self, json: &mut Json<'_, '_>, stacks: &mut Stacks) -> Result<()> {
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
        self.frames.push(stacks.intern_with(name, || Parts::defined_in(file, line))?);
        Ok(())
    }

    fn sum_waiting(&mut self, out: &mut Builder<'_>) -> Result<()> {
        let first_ns = self.waiting.iter().filter_map(|(thread, _)| thread.first_ns()).min();
        out.start_clock(&first_ns.map_or(Time::Unknown, Time::At));
        for (thread, line) in self.waiting.drain(..) {
            self.threads.push(
                Summed::new(thread, &mut self.numbered, out)
                    .map_err(|error| error.at_line(line))?,
            );
        }
        Ok(())
    }

    /// The default first.
    fn offered(&self) -> Vec<usize> {
        let active = self.active.and_then(|index| self.threads.get(usize::try_from(index).ok()?));
        let mut offered = Vec::new();
        for metric in active.into_iter().chain(&self.threads).map(|thread| thread.metric) {
            offered.extend(Some(metric).filter(|metric| !offered.contains(metric)));
        }
        offered
    }

    fn fold(&self, out: &mut Builder<'_>) -> Result<()> {
        let (parents, mut places) = (self.paths.parents(), vec![NodeId::ROOT]);
        for path in self.paths.ids().skip(1) {
            let (parent, name) = (
                places[parents[path.index()].index()],
                self.frames[self.paths.label(path) as usize],
            );
            places.push(out.stacks.child(parent, name)?);
        }
        let parents =
            if out.request().wants_threads() { out.stacks.tree().parents() } else { Vec::new() };
        let mut plotted = vec![NodeId::ROOT; self.numbered];
        for &Summed { ref name, metric, ref weights } in &self.threads {
            let root = if out.keeps(metric) { out.thread_root(name)?.node } else { NodeId::ROOT };
            for (&path, &(weight, number)) in weights {
                if path == NodeId::ROOT {
                    out.omit(Omission::Idle, metric, weight);
                } else {
                    let node = out.stacks.copy_below(root, places[path.index()], &parents)?;
                    out.add_exact(node, metric, weight)?;
                    plotted[number] = node;
                }
            }
        }
        out.move_plots(&plotted);
        Ok(())
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    let (mut has_shared, mut has_profiles) = (false, false);
    let verdict = signature::in_json(head, |json| {
        json.enter(b'{')?;
        while let Some(key) = json.next_key(&["$schema", "shared", "profiles"])? {
            has_shared |= key == "shared";
            has_profiles |= key == "profiles";
            if has_shared && has_profiles || key == "$schema" && *json.text()? == *SCHEMA.as_bytes()
            {
                return Ok(true);
            } else if key != "$schema" {
                json.skip_value()?;
            }
        }
        Ok(false)
    });
    // Either of the two can be longer than all that detection reads.
    signature::unless_cut_off(verdict, has_shared || has_profiles, head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    INFO.metrics.iter().for_each(|&metric| _ = out.declare(metric));

    let (mut json, mut document) = (Json::new(input, &mut out.notes)?, Document::default());
    document.read(&mut json, out)?;
    json.finish(&mut out.notes)?;
    document.sum_waiting(out)?;
    let Document { frames, paths, .. } = &document;
    if let Some(frame) =
        paths.ids().skip(1).map(|path| paths.label(path)).find(|&at| at as usize >= frames.len())
    {
        return Err(Error::malformed(format_args!(
            "frame {frame} is not among the {} frames",
            frames.len()
        )));
    }
    if document.threads.is_empty() {
        return Ok(());
    }
    out.choose(document.offered())?;
    document.fold(out)?;
    // Times are whole nanoseconds, but the others may have fractions.
    (1..INFO.metrics.len()).for_each(|metric| out.keep_millionths(metric));
    Ok(())
}
