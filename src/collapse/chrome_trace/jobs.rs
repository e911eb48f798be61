//! Spans that run beside each other and belong to no thread: async spans, and dune's processes.

use std::ops::Range;

use ahash::HashMap;
use serde::Deserialize;

use super::fields::Event;
use super::metrics::TIME;
use crate::diagnostics::{Notes, Result, WarningKind};
use crate::engine::{Builder, Stacks};
use crate::model::{Job, NameId, NodeId, check_depth};

/// What dune 3 says of a process.
#[derive(Deserialize)]
struct Process {
    process_args: Vec<String>,
    prog: Option<String>,
}

/// dune 2 gives the command line alone.
#[derive(Deserialize)]
struct CommandLine {
    args: Vec<String>,
}

/// The file that a command is about: its source, or else its output.
fn subject(args: &[String]) -> Option<&str> {
    let after = |flag: &str| Some(args.get(args.iter().position(|arg| arg == flag)? + 1)?.as_str());
    ["-impl", "-intf", "-o"].into_iter().find_map(after)
}

struct Open {
    name: NameId,
    node: NodeId,
    start_ns: i64,
    line: u64,
}

/// The open spans of one id, which nest.
#[derive(Default)]
struct Track {
    open: Vec<Open>,
    now_ns: i64,
}

#[derive(Default)]
pub(super) struct Jobs {
    /// Apart from the profile's, since the jobs may not be what gets folded.
    paths: Stacks,
    tracks: HashMap<Vec<u8>, Track>,
    /// The stretches for which each path was innermost.
    stretches: Vec<(NodeId, Range<i64>)>,
    outermost: Vec<(NodeId, Range<i64>)>,
    /// They matter only if the jobs get folded.
    notes: Notes,
    pub has_processes: bool,
    key: Vec<u8>,
}

impl Jobs {
    pub fn has_any(&self) -> bool {
        !self.stretches.is_empty() || !self.tracks.is_empty()
    }

    fn below(&mut self, node: NodeId, subject: Option<&str>) -> Result<NodeId> {
        subject.map_or(Ok(node), |file| self.paths.child_named(node, file.as_bytes()))
    }

    /// Takes a whole span, if it is a process of dune. They all have one thread's id.
    pub fn add_process(
        &mut self,
        event: &Event<'_>,
        name: &[u8],
        span_ns: Range<i64>,
    ) -> Result<bool> {
        let Ok(Process { process_args, prog }) = serde_json::from_slice(event.args.whole) else {
            return Ok(false);
        };
        let program = prog.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
        let node = self.paths.child_named(NodeId::ROOT, program.map_or(name, str::as_bytes))?;
        let node = self.below(node, subject(&process_args))?;
        self.stretches.push((node, span_ns.clone()));
        self.outermost.push((node, span_ns));
        (self.has_processes, self.notes.records_read) = (true, self.notes.records_read + 1);
        Ok(true)
    }

    /// Takes the track of an event out, and brings it up to the event's time.
    fn track_at(&mut self, event: &Event<'_>, time_ns: i64) -> Track {
        self.key.clear();
        for field in [event.cat, event.pid, event.id, event.id2] {
            self.key.extend(field.bare().iter().chain(b"\n"));
        }
        let mut track =
            self.tracks.remove(&self.key).unwrap_or(Track { now_ns: time_ns, ..Track::default() });
        if let Some(innermost) = track.open.last().filter(|_| time_ns > track.now_ns) {
            self.stretches
                .push((innermost.node, std::mem::replace(&mut track.now_ns, time_ns)..time_ns));
        }
        track
    }

    pub fn skip_untimed(&mut self, line: u64) {
        self.notes.skip(
            WarningKind::BadWeight,
            line,
            "skipped a span whose `ts` is missing or unreadable",
        );
    }

    /// `text` is the event as it is written.
    pub fn begin(
        &mut self,
        event: &Event<'_>,
        name: &[u8],
        text: &[u8],
        start_ns: i64,
        line: u64,
    ) -> Result<()> {
        let (mut track, name) = (self.track_at(event, start_ns), self.paths.intern(name)?);
        let node = self.paths.child(track.open.last().map_or(NodeId::ROOT, |it| it.node), name)?;
        let command = (event.cat.bare() == b"process")
            .then(|| serde_json::from_slice::<CommandLine>(text).ok());
        let node = self.below(node, command.flatten().as_ref().and_then(|it| subject(&it.args)))?;
        track.open.push(Open { name, node, start_ns, line });
        check_depth(2 * track.open.len())?;
        self.notes.records_read += 1;
        self.tracks.insert(self.key.clone(), track);
        Ok(())
    }

    pub fn end(&mut self, event: &Event<'_>, name: &[u8], end_ns: i64, line: u64) -> Result<()> {
        let (mut track, name) = (self.track_at(event, end_ns), self.paths.intern(name)?);
        // Spans of one id should nest, so the search is short.
        let named = track.open.iter().rev().take(64).position(|it| it.name == name);
        match track
            .open
            .len()
            .checked_sub(1 + named.unwrap_or(0))
            .map(|at| (at, track.open.remove(at)))
        {
            Some((at, ended)) if ended.start_ns <= end_ns => {
                self.notes.records_read += 1;
                self.outermost.extend((at == 0).then_some((ended.node, ended.start_ns..end_ns)));
            }
            _ => self.notes.skip(
                WarningKind::Structure,
                line,
                "skipped the end of a span that had not begun",
            ),
        }
        if !track.open.is_empty() {
            self.tracks.insert(self.key.clone(), track);
        }
        Ok(())
    }

    fn end_all(&mut self) {
        let mut tracks = Vec::from_iter(std::mem::take(&mut self.tracks).into_values());
        tracks.sort_unstable_by_key(|track| (track.open[0].line, track.open[0].start_ns));
        for Track { open, now_ns } in tracks {
            let Open { node, start_ns, line, .. } = open[0];
            self.notes.warn(
                WarningKind::Cut,
                line,
                "this span never ends; ended it with the last event of its id",
            );
            self.outermost.push((node, start_ns..now_ns));
        }
    }

    pub fn fold(mut self, out: &mut Builder<'_>) -> Result<()> {
        self.end_all();
        let (paths, tree) = (&self.paths, self.paths.tree());
        let (parents, name) = (tree.parents(), |node| paths.name(paths.leaf(node)));
        let mut places = vec![out.thread_root(b"")?.node];
        for node in tree.ids().skip(1) {
            places.push(out.stacks.child_named(places[parents[node.index()].index()], name(node))?);
        }
        for (node, span_ns) in self.outermost {
            out.job(|_| {
                let path = Vec::from_iter(node.ancestry(&parents).take(2).map(name));
                Job::new(path[0], path[path.len() - 1], span_ns)
            });
        }
        out.notes.interleave(self.notes);
        self.stretches
            .into_iter()
            .try_for_each(|(node, span)| out.add_span(places[node.index()], TIME, span))
    }
}
