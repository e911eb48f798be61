//! Turns nested calls into self weights.

use std::sync::Arc;

use super::scout::{CallScout, Facts};
use super::tags::{Tag, TagReader};
use crate::collapse::shared::batch::Batch;
use crate::collapse::shared::grafter::Grafter;
use crate::collapse::shared::name_cache::NameCache;
use crate::diagnostics::{Error, Limit, Notes, Result, WarningKind};
use crate::engine::{Run, Stitch, parse_in_blocks};
use crate::input::Input;
use crate::model::{NameId, NodeId, Occurrences, Profile, check_depth};
use crate::scan::xml;

/// What rounding to nanoseconds could add up to, over the callees of one call.
const SLACK_NS: u64 = 100;

struct OpenCall {
    node: NodeId,
    total_ns: Option<u64>,
    /// What was kept of its callees, and what they state.
    children_ns: u64,
    children_stated_ns: u64,
}

impl OpenCall {
    /// Books the difference between a call's own time as it is kept, and as the totals state it.
    #[cold]
    fn book_misfit(&self, line: u64, stacks: &Occurrences, notes: &mut Notes) {
        // What was added to the callees comes out of this call's own time.
        notes.book_adjusted(i128::from(self.children_ns - self.children_stated_ns));
        let excess_ns =
            self.children_ns.saturating_sub(self.total_ns.unwrap_or(self.children_stated_ns));
        // The producer prints six digits, and each time is then rounded to a nanosecond.
        let explained_ns =
            self.children_ns / 100_000 + SLACK_NS + (self.children_ns - self.children_stated_ns);
        let name = stacks.frames.names.get(stacks.tree.label(self.node));
        notes.book_misfit(-i128::from(excess_ns), explained_ns, Some(line), name);
    }
}

#[derive(Default)]
struct Calls {
    folds_time: bool,
    /// The column of the other metric, if that is wanted too.
    extra: Option<usize>,
    open: Vec<OpenCall>,
    tags: TagReader,
    grafter: Grafter,
    has_seen_root: bool,
    is_in_document: bool,
}

pub(super) fn fold(
    input: &mut Input<'_>,
    folds_time: bool,
    extra: Option<usize>,
    nthreads: usize,
    profile: &mut Profile,
) -> Result<()> {
    let mut calls = Calls { folds_time, extra, ..Calls::default() };
    input.skip_chatter(xml::is_markup, &mut profile.notes)?;
    parse_in_blocks(&mut calls, input, profile, nthreads)?;
    if !calls.has_seen_root && profile.notes.records_read == 0 {
        return Err(Error::malformed("found no <timings> or <call> element"));
    }
    if profile.stacks.tree.len() > 1 {
        profile.notes.saw_weight_in("calls");
    }
    calls.close_all(calls.is_in_document, input, profile)
}

impl Stitch for Calls {
    type Scout = CallScout;

    fn parse(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        while let Some(tag) =
            self.tags.next(input, &mut profile.stacks.frames, &mut profile.notes)?
        {
            match tag {
                Tag::Call { site, is_empty } => {
                    self.enter(site, profile)?;
                    if is_empty {
                        self.leave(input, profile)?;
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
                        self.skip_total(ns, why, input.line_ahead(), &mut profile.notes);
                    }
                },
                Tag::CallEnd => self.leave(input, profile)?,
                // A document that starts inside another follows one that was cut.
                Tag::Root { is_open } => {
                    self.close_all(is_open && self.is_in_document, input, profile)?;
                    (self.has_seen_root, self.is_in_document) = (true, is_open);
                }
            }
        }
        Ok(())
    }

    fn scout(&self, _: &Profile) -> Option<CallScout> {
        self.extra.is_none().then(|| CallScout::new(self.folds_time))
    }

    fn brief(&mut self, _: &Profile) -> Arc<NameCache> {
        self.grafter.brief()
    }

    fn stitch(
        &mut self,
        run: Run<Facts>,
        batch: &mut Batch,
        text: &[u8],
        _: u64,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<bool> {
        let Facts { rows, elapsed_ns } = run.facts;
        if check_depth(self.open.len() + rows.len()).is_err() {
            return Ok(false);
        }
        let (parent, count) = (self.open.last_mut(), rows.len() as u64);
        let children_ns = parent.as_ref().map_or(0, |it| it.children_ns).checked_add(elapsed_ns);
        let Some(children_ns) = children_ns else { return Ok(false) };
        let intern = |[tag, _]: [&[u8]; 2], stacks: &mut Occurrences| {
            Ok(self.tags.site_of_whole(tag, &mut stacks.frames)?.map(NameId))
        };
        let Some(weight) = self.grafter.resolve(batch, rows.clone(), text, stacks, intern)? else {
            return Ok(false);
        };
        let (above, Occurrences { tree, calls, .. }) =
            (parent.as_ref().map_or(NodeId::ROOT, |it| it.node), stacks);
        let calls = calls.get_or_insert_default();
        self.grafter
            .add(&batch.rows[rows], [above].into_iter(), tree, |_, node, _| calls.add(node, 1))?;
        if parent.is_none() || !self.folds_time {
            notes.book_read(weight);
        }
        if let Some(parent) = parent {
            parent.children_ns = children_ns;
            parent.children_stated_ns += elapsed_ns;
        }
        notes.records_read += count;
        Ok(true)
    }
}

impl Calls {
    #[inline]
    fn enter(&mut self, site: u32, Profile { stacks, notes, .. }: &mut Profile) -> Result<()> {
        let parent = self.open.last().map_or(NodeId::ROOT, |call| call.node);
        let node = stacks.tree.child(parent, site)?;
        stacks.add_calls(node, 1)?;
        self.open.push(OpenCall { node, total_ns: None, children_ns: 0, children_stated_ns: 0 });
        notes.records_read += 1;
        check_depth(self.open.len())
    }

    #[inline]
    fn leave(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let notes = &mut profile.notes;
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
        self.close(input, profile)
    }

    #[inline]
    fn close(
        &mut self,
        input: &mut Input<'_>,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<()> {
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
            call.book_misfit(input.line_ahead(), stacks, notes);
        }
        let own_ns = elapsed_ns - call.children_ns;
        let (main, other) = if self.folds_time { (own_ns, 1) } else { (1, own_ns) };
        if let Some(column) = self.extra {
            stacks.add_extra(column, call.node, other)?;
        }
        match main {
            0 => Ok(()),
            weight => stacks.tree.add(call.node, weight),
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

    fn close_all(
        &mut self,
        is_cut: bool,
        input: &mut Input<'_>,
        profile: &mut Profile,
    ) -> Result<()> {
        let (line, notes) = (input.line_ahead(), &mut profile.notes);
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
        (0..self.open.len()).try_for_each(|_| self.close(input, profile))
    }
}
