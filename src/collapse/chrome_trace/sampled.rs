//! A trace's own samples, as Hermes writes them: `samples` that point into `stackFrames`.

use super::metrics::SAMPLES;
use super::threads::Threads;
use crate::diagnostics::{Error, Notes, Result, WarningKind};
use crate::engine::{Builder, Stacks, Time};
use crate::input::json::Json;
use crate::model::{Interner, NameId, NodeId, UNKNOWN, check_depth};
use crate::scan::json::{Number, without_quotes};

struct Sample {
    thread: u32,
    frame: u32,
    time_us: Option<Number>,
    weight: u64,
}

#[derive(Clone, Copy)]
struct StackFrame {
    name: NameId,
    parent: Option<u32>,
}

#[derive(Default)]
pub(super) struct Sampled {
    /// Ids may be numbers or strings, and are compared as text.
    ids: Interner,
    frames: Vec<Option<StackFrame>>,
    samples: Vec<Sample>,
}

impl Sampled {
    pub fn has_any(&self) -> bool {
        !self.samples.is_empty()
    }

    pub fn times_us(&self) -> impl Iterator<Item = Number> {
        self.samples.iter().filter_map(|sample| sample.time_us)
    }

    pub fn read_samples(
        &mut self,
        json: &mut Json<'_, '_>,
        threads: &mut Threads,
        notes: &mut Notes,
    ) -> Result<()> {
        let (mut pid, mut tid) = (Vec::new(), Vec::new());
        json.for_each_item(|json| {
            let (line, mut frame, mut time_us, mut weight) = (json.line(), None, None, Some(1));
            pid.clear();
            tid.clear();
            json.for_each_key(&["sf", "ts", "weight", "pid", "tid"], |json, key| {
                let value = without_quotes(json.value()?);
                match key {
                    "sf" => frame = Some(self.ids.intern(value)?),
                    "ts" => time_us = Number::parse(value),
                    "weight" => {
                        weight = Number::parse(value).and_then(|it| it.scaled(1)?.try_into().ok())
                    }
                    "pid" => value.clone_into(&mut pid),
                    _ => value.clone_into(&mut tid),
                }
                Ok(())
            })?;
            match frame.zip(weight) {
                Some((frame, weight)) => self.samples.push(Sample {
                    thread: threads.number(&pid, &tid)?,
                    frame,
                    time_us,
                    weight,
                }),
                None => notes.skip(
                    WarningKind::BadWeight,
                    line,
                    "skipped a sample without `sf` or a readable `weight`",
                ),
            }
            Ok(())
        })
    }

    pub fn read_frames(&mut self, json: &mut Json<'_, '_>, stacks: &mut Stacks) -> Result<()> {
        if json.peek()? != b'{' {
            return json.skip_value();
        }
        json.enter(b'{')?;
        while let Some(id) = json.next_key_as(|id| self.ids.intern(id))?.transpose()? {
            let mut frame = StackFrame { name: stacks.intern(UNKNOWN)?, parent: None };
            json.for_each_key(&["name", "parent"], |json, key| {
                match key {
                    "name" => frame.name = stacks.intern(json.text()?)?,
                    _ => frame.parent = Some(self.ids.intern(without_quotes(json.value()?))?),
                }
                Ok(())
            })?;
            self.frames.resize(self.ids.len(), None);
            self.frames[id as usize] = Some(frame);
        }
        Ok(())
    }

    /// `known` holds the node and depth of each frame that has been placed below a root.
    fn place(
        &self,
        frame: u32,
        root: NodeId,
        known: &mut ahash::HashMap<(NodeId, u32), (NodeId, usize)>,
        out: &mut Builder<'_>,
    ) -> Result<NodeId> {
        let (mut unplaced, mut above) = (Vec::new(), Some(frame));
        while let Some(id) = above.filter(|&id| !known.contains_key(&(root, id))) {
            if unplaced.len() > self.ids.len() {
                return Err(Error::malformed("the parents of the `stackFrames` form a cycle"));
            }
            let frame = self.frames.get(id as usize).copied().flatten();
            unplaced.push((id, frame.map(|frame| frame.name)));
            above = frame.and_then(|frame| frame.parent);
        }
        let (mut node, mut depth) = above.map_or((root, 0), |id| known[&(root, id)]);
        for (id, name) in unplaced.into_iter().rev() {
            node = match name {
                Some(name) => out.stacks.child(node, name)?,
                None => {
                    let message = format_args!("a stack frame is missing; counted as {UNKNOWN}");
                    out.notes.warn(WarningKind::Structure, None, message);
                    out.stacks.unknown_below(node)?
                }
            };
            depth += 1;
            check_depth(depth)?;
            known.insert((root, id), (node, depth));
        }
        Ok(node)
    }

    /// `nanoseconds` puts a time on the clock of the trace.
    pub fn fold(
        &self,
        threads: &Threads,
        nanoseconds: impl Fn(Number) -> Option<i64>,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        let (mut known, mut last_root) = (Default::default(), None);
        for &Sample { thread, frame, time_us, weight } in &self.samples {
            out.notes.records_read += u64::from(out.is_main(SAMPLES));
            let root = match last_root {
                Some((last, root)) if last == thread => root,
                _ => last_root.insert((thread, threads.root(thread, out)?.node)).1,
            };
            let node = self.place(frame, root, &mut known, out)?;
            out.add_at(
                node,
                SAMPLES,
                weight,
                &time_us.and_then(&nanoseconds).map_or(Time::Unknown, Time::At),
            )?;
        }
        Ok(())
    }
}
