//! Nested `<call>` elements, as scoped C++ timers write them.
//!
//! ```
//! use collapse_any::collapse::{Collapse, xml_timings};
//!
//! let xml = "<timings>
//! <call function='main' info=''>
//! <call function='solve' info='C20'>
//! <total time='0.25' />
//! </call>
//! <total time='1.0' />
//! </call>
//! </timings>";
//! let mut folded = Vec::new();
//! xml_timings::Folder::default().collapse(xml.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main 750000000\nmain;solve [C20] 250000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod attributes;
mod tags;

use crate::collapse::shared::xml::sniff_root;
use crate::diagnostics::{Error, Limit, Notes, Result, WarningKind};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, Occurrences, Profile, Weights, check_depth};
use crate::scan::xml;
use tags::{Tag, TagReader};

declare_format! {
    name: "xml-timings",
    description: "nested <call> elements from scoped timers",
    command: "print <call function='f' info=''> on entry, <total time='SECONDS'/></call> on exit",
    metrics: &[Metric::new("time", "nanoseconds"), Metric::new("calls", "calls")],
    parts: [Calls],
    traits: [HasNamedTimers],
}

/// How to fold XML timings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `time` (the default) or `calls`.
    pub metric: Option<String>,
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        sniff_root(head, &["timings"])
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let metric = profile.choose_named_metric(self.options.metric.as_deref(), INFO.metrics)?;
        let extra = (!profile.offer_extras(INFO.metrics).is_empty()).then_some(0);
        // Released programs draw a call graph from this format without asking for calls.
        profile.stacks.calls = Some(Weights::default());
        let Profile { stacks, notes, .. } = profile;
        Calls { folds_time: metric == "time", extra, stacks, open: Vec::new() }.read(input, notes)
    }
}

/// What rounding to nanoseconds could add up to, over the callees of one call.
const SLACK_NS: u64 = 100;

struct OpenCall {
    node: NodeId,
    total_ns: Option<u64>,
    /// What was kept of its callees, and what they state.
    children_ns: u64,
    children_stated_ns: u64,
}

struct Calls<'a> {
    folds_time: bool,
    /// The column of the other metric, if that is wanted too.
    extra: Option<usize>,
    stacks: &'a mut Occurrences,
    open: Vec<OpenCall>,
}

impl Calls<'_> {
    fn read(&mut self, input: &mut Input<'_>, notes: &mut Notes) -> Result<()> {
        let mut tags = TagReader::default();
        let (mut has_seen_root, mut is_in_document) = (false, false);
        input.skip_chatter(xml::is_markup, notes)?;
        while let Some(tag) = tags.next(input, &mut self.stacks.frames, notes)? {
            match tag {
                Tag::Call { site, is_empty } => {
                    self.enter(site, notes)?;
                    if is_empty {
                        self.leave(input, notes)?;
                    }
                }
                Tag::Total(None) => {}
                Tag::Total(Some(ns)) => match self.open.last_mut() {
                    Some(OpenCall { total_ns: total_ns @ None, .. }) => *total_ns = Some(ns),
                    call => {
                        let why = if call.is_some() {
                            "the call has one already"
                        } else {
                            "it is in no call"
                        };
                        self.skip_total(ns, why, input.line_ahead(), notes);
                    }
                },
                Tag::CallEnd => self.leave(input, notes)?,
                // A document that starts inside another follows one that was cut.
                Tag::Root { is_open } => {
                    self.close_all(is_open && is_in_document, input, notes)?;
                    (has_seen_root, is_in_document) = (true, is_open);
                }
            }
        }
        if !has_seen_root && notes.records_read == 0 {
            return Err(Error::malformed("found no <timings> or <call> element"));
        }
        if self.stacks.tree.len() > 1 {
            notes.saw_weight_in("calls");
        }
        self.close_all(is_in_document, input, notes)
    }

    #[inline]
    fn enter(&mut self, site: u32, notes: &mut Notes) -> Result<()> {
        let parent = self.open.last().map_or(NodeId::ROOT, |call| call.node);
        let node = self.stacks.tree.child(parent, site)?;
        self.stacks.add_calls(node, 1)?;
        self.open.push(OpenCall { node, total_ns: None, children_ns: 0, children_stated_ns: 0 });
        notes.records_read += 1;
        check_depth(self.open.len())
    }

    #[inline]
    fn leave(&mut self, input: &mut Input<'_>, notes: &mut Notes) -> Result<()> {
        match self.open.last() {
            None => {
                notes.warn(WarningKind::Structure, input.line_ahead(), "ignored a stray </call>")
            }
            Some(OpenCall { total_ns: None, .. }) => {
                let message = "a call has no readable <total>, so its own time is 0";
                notes.records_read -= 1;
                notes.skip(WarningKind::BadWeight, input.line_ahead(), message);
            }
            Some(_) => {}
        }
        self.close(input, notes)
    }

    #[inline]
    fn close(&mut self, input: &mut Input<'_>, notes: &mut Notes) -> Result<()> {
        let Some(call) = self.open.pop() else {
            return Ok(());
        };
        // A caller that is shorter than its callees is raised to fit them.
        let stated_ns = call.total_ns.unwrap_or(call.children_stated_ns);
        let elapsed_ns = call.children_ns.max(stated_ns);
        match self.open.last_mut() {
            Some(parent) => {
                parent.children_ns =
                    parent.children_ns.checked_add(elapsed_ns).ok_or(Limit::Sum)?;
                parent.children_stated_ns += stated_ns;
            }
            None if self.folds_time => notes.book_read(stated_ns),
            None => {}
        }
        if !self.folds_time {
            notes.book_read(1);
        } else if elapsed_ns > stated_ns || call.children_ns > call.children_stated_ns {
            self.book_misfit(&call, input.line_ahead(), notes);
        }
        let own_ns = elapsed_ns - call.children_ns;
        let (main, other) = if self.folds_time { (own_ns, 1) } else { (1, own_ns) };
        if let Some(column) = self.extra {
            self.stacks.add_extra(column, call.node, other)?;
        }
        match main {
            0 => Ok(()),
            weight => self.stacks.tree.add(call.node, weight),
        }
    }

    #[cold]
    fn skip_total(&self, ns: u64, why: &str, line: u64, notes: &mut Notes) {
        notes.skip(
            WarningKind::BadWeight,
            line,
            format_args!("skipped a <total> of {ns} ns: {why}"),
        );
        if self.folds_time {
            notes.book_read(ns);
            notes.book_skipped(ns);
        }
    }

    /// Books the difference between a call's own time as it is kept, and as the totals state it.
    #[cold]
    fn book_misfit(&self, call: &OpenCall, line: u64, notes: &mut Notes) {
        // What was added to the callees comes out of this call's own time.
        notes.book_adjusted(i128::from(call.children_ns - call.children_stated_ns));
        let excess_ns =
            call.children_ns.saturating_sub(call.total_ns.unwrap_or(call.children_stated_ns));
        // The producer prints six digits, and each time is then rounded to a nanosecond.
        let explained_ns =
            call.children_ns / 100_000 + SLACK_NS + (call.children_ns - call.children_stated_ns);
        let name = self.stacks.frames.names.get(self.stacks.tree.label(call.node));
        notes.book_misfit(-i128::from(excess_ns), explained_ns, Some(line), name);
    }

    fn close_all(&mut self, is_cut: bool, input: &mut Input<'_>, notes: &mut Notes) -> Result<()> {
        let line = input.line_ahead();
        match self.open.len() {
            0 if is_cut => notes.warn(WarningKind::Cut, line, "no </timings>: the input is cut"),
            0 => {}
            open => {
                let message = format_args!(
                    "{open} calls never ended, as when a process is killed or exits in a scope; \
                     their own time is unknown"
                );
                notes.warn(WarningKind::Cut, line, message);
            }
        }
        (0..self.open.len()).try_for_each(|_| self.close(input, notes))
    }
}
