//! Turns nested calls into self weights.

use super::tags::{Tag, TagReader};
use super::tokeniser::{CallTokeniser, TIME};
use crate::diagnostics::{Error, Result, WarningKind};
use crate::engine::rows::Run;
use crate::engine::{Builder, Callees, Omission, Stacks, TreeReader, read_tree};
use crate::input::Input;
use crate::model::{NameId, NodeId};
use crate::scan::xml;

/// What rounding to nanoseconds could add up to, over the callees of one call.
const SLACK_NS: u64 = 100;

/// The sums of all calls so far. What they grow by while a call is open is that of its callees.
#[derive(Clone, Copy)]
struct Sums {
    kept_ns: u64,
    /// By how much callers were raised to fit their callees, as a negative number.
    adjusted_ns: i128,
}

impl Sums {
    fn of(out: &Builder<'_>) -> Self {
        Self { kept_ns: out.total(TIME), adjusted_ns: out.omitted(TIME).adjusted }
    }

    fn callees_since(self, start: Self) -> Callees {
        let kept = self.kept_ns - start.kept_ns;
        let raised = u64::try_from(start.adjusted_ns - self.adjusted_ns).unwrap_or(0);
        // The producer prints six digits, and each time is then rounded to a nanosecond.
        Callees { stated: kept.saturating_sub(raised), kept, rounding: kept / 100_000 + SLACK_NS }
    }
}

struct OpenCall {
    node: NodeId,
    total_ns: Option<u64>,
    start: Sums,
}

#[derive(Default)]
struct Calls {
    open: Vec<OpenCall>,
    tags: TagReader,
    has_seen_root: bool,
    is_in_document: bool,
}

pub(super) fn fold(input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let mut calls = Calls::default();
    input.skip_chatter(xml::is_markup, &mut out.notes)?;
    read_tree(&mut calls, input, out)?;
    if !calls.has_seen_root && out.notes.records_read == 0 {
        return Err(Error::malformed("found no <timings> or <call> element"));
    }
    calls.close_all(calls.is_in_document, input.line_ahead(), out)
}

impl TreeReader for Calls {
    type Tokeniser = CallTokeniser;

    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        while let Some(tag) = self.tags.next(input, &mut out.stacks, &mut out.notes)? {
            match tag {
                Tag::Call { site, is_empty } => {
                    self.enter(site, out)?;
                    if is_empty {
                        self.leave(input.line_ahead(), out)?;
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
                        let message = format_args!("skipped a <total> of {ns} ns: {why}");
                        out.notes.skip(WarningKind::BadWeight, input.line_ahead(), message);
                        out.omit(Omission::Damaged, TIME, ns);
                    }
                },
                Tag::CallEnd => self.leave(input.line_ahead(), out)?,
                // A document that starts inside another follows one that was cut.
                Tag::Root { is_open } => {
                    self.close_all(is_open && self.is_in_document, input.line_ahead(), out)?;
                    (self.has_seen_root, self.is_in_document) = (true, is_open);
                }
            }
        }
        Ok(())
    }

    fn settings(&self, _: &Builder<'_>) -> Option<()> {
        Some(())
    }

    fn intern(&mut self, [tag, _]: [&[u8]; 2], stacks: &mut Stacks) -> Result<Option<NameId>> {
        self.tags.site_of_whole(tag, stacks)
    }

    /// A run is whole calls of the innermost open one.
    fn skip_run(
        &mut self,
        _: usize,
        _: (&Run, &(), &[u8]),
        _: &mut Builder<'_>,
    ) -> Result<Option<usize>> {
        Ok(Some(self.open.len()))
    }
}

impl Calls {
    #[inline]
    fn enter(&mut self, site: NameId, out: &mut Builder<'_>) -> Result<()> {
        // Its time is known only when it ends. The other metrics count calls.
        out.add_row(self.open.len(), site, [(TIME + 1, 1), (TIME + 2, 1)])?;
        self.open.push(OpenCall { node: out.last_row()?, total_ns: None, start: Sums::of(out) });
        out.notes.records_read += 1;
        Ok(())
    }

    #[inline]
    fn leave(&mut self, line: u64, out: &mut Builder<'_>) -> Result<()> {
        match self.open.last() {
            None => out.notes.warn(WarningKind::Structure, line, "ignored a stray </call>"),
            Some(OpenCall { total_ns: None, .. }) => {
                out.notes.records_read -= 1;
                out.notes.skip(
                    WarningKind::BadWeight,
                    line,
                    "a call has no readable <total>, so its own time is 0",
                );
            }
            Some(_) => {}
        }
        self.close(line, out)
    }

    #[inline]
    fn close(&mut self, line: u64, out: &mut Builder<'_>) -> Result<()> {
        let Some(OpenCall { node, total_ns, start }) = self.open.pop() else { return Ok(()) };
        let callees = Sums::of(out).callees_since(start);
        let own_ns = out.own_weight(node, TIME, total_ns.unwrap_or(callees.stated), callees, line);
        out.add(node, TIME, own_ns)
    }

    fn close_all(&mut self, is_cut: bool, line: u64, out: &mut Builder<'_>) -> Result<()> {
        match self.open.len() {
            0 if is_cut => {
                out.notes.warn(WarningKind::Cut, line, "no </timings>: the input is cut")
            }
            0 => {}
            open => {
                let message = format_args!(
                    "{open} calls never ended, as when a process is killed or exits in a scope; \
                     their own time is unknown"
                );
                out.notes.warn(WarningKind::Cut, line, message);
            }
        }
        (0..self.open.len()).try_for_each(|_| self.close(line, out))
    }
}
