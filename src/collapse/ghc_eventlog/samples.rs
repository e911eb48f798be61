//! Counts the samples by their numbered cost centres, and names those at the end.

use ahash::HashMap;

use super::INFO;
use super::events::Event;
use crate::collapse::shared::cost_centre;
use crate::collapse::shared::row_metrics::RowMetrics;
use crate::diagnostics::{Error, Limit, Result, WarningKind, Worth};
use crate::model::{FrameKind, Interner, NodeId, Parts, Profile};

const COST_CENTRE: u16 = 161;
const SAMPLE: u16 = 167;
const PROFILE_BEGIN: u16 = 168;
/// GHC keeps only this many of the innermost frames.
const MOST_FRAMES: usize = 255;

#[derive(Default)]
pub(super) struct Samples {
    /// By number: the label, the module and the source, each ended by a NUL.
    centres: HashMap<u32, Vec<u8>>,
    tick_ns: Option<u64>,
    first_ns: Option<u64>,
    /// A capability, and then cost centres from the innermost, as the log has them.
    stacks: Interner,
    ticks: Vec<u64>,
    ticks_outside: u64,
    scratch: Vec<u8>,
}

impl Samples {
    pub fn has_any(&self) -> bool {
        !self.ticks.is_empty() || self.ticks_outside > 0
    }

    #[inline]
    pub fn see(
        &mut self,
        Event { kind, time_ns, payload }: Event<'_>,
        profile: &mut Profile,
    ) -> Result<()> {
        let first_ns = *self.first_ns.get_or_insert(time_ns);
        match (kind, payload.split_first_chunk::<4>()) {
            (PROFILE_BEGIN, _) => {
                self.tick_ns = payload.first_chunk().map(|it| u64::from_be_bytes(*it))
            }
            (COST_CENTRE, Some((number, texts))) => {
                _ = self.centres.insert(u32::from_be_bytes(*number), texts.to_vec())
            }
            (SAMPLE, _) => {
                let stack =
                    payload.get(12).and_then(|&depth| payload.get(13..13 + 4 * usize::from(depth)));
                let Some(stack) = stack else {
                    profile.notes.skip(
                        WarningKind::BadRecord,
                        None,
                        "skipped a sample that is shorter than its stack",
                    );
                    return Ok(());
                };
                profile.notes.records_read += 1;
                if profile
                    .context
                    .time_range
                    .is_some_and(|it| !it.contains(i128::from(time_ns) - i128::from(first_ns)))
                {
                    self.ticks_outside += 1;
                    return Ok(());
                }
                self.scratch.clear();
                self.scratch.extend_from_slice(if profile.context.splits_samples() {
                    &payload[..4]
                } else {
                    &[0; 4]
                });
                self.scratch.extend_from_slice(stack);
                let stack = self.stacks.intern(&self.scratch)?;
                self.ticks.resize(self.stacks.len(), 0);
                self.ticks[stack as usize] += 1;
            }
            _ => {}
        }
        Ok(())
    }

    fn node(
        &mut self,
        stack: u32,
        Profile { stacks, notes, context, .. }: &mut Profile,
    ) -> Result<NodeId> {
        let mut numbers =
            self.stacks.get(stack).as_chunks().0.iter().map(|it| u32::from_be_bytes(*it));
        let capability = format!("capability {}", numbers.next().unwrap_or(0));
        let mut node = context.thread_root(capability.as_bytes(), stacks)?.node;
        // The log leaves out the root that every stack has.
        let main = cost_centre::intern([b"MAIN", b"MAIN", b""], &mut self.scratch, stacks)?;
        node = stacks.child(node, main)?;
        if numbers.len() == MOST_FRAMES {
            notes.warn(
                WarningKind::Structure,
                None,
                "GHC cut a stack at 255 frames; its callers are `[cut]`",
            );
            let cut = stacks.intern_with(b"[cut]", || Parts::of_kind(FrameKind::Placeholder))?;
            node = stacks.child(node, cut)?;
        }
        for number in numbers.rev() {
            let name = match self.centres.get(&number) {
                Some(texts) => {
                    let mut texts = texts.split(|&byte| byte == 0);
                    let [label, module, source] =
                        [(); 3].map(|()| texts.next().unwrap_or_default());
                    cost_centre::intern([module, label, source], &mut self.scratch, stacks)?
                }
                None => {
                    notes.warn(
                        WarningKind::Structure,
                        None,
                        format_args!("cost centre {number} is not defined"),
                    );
                    stacks.intern(format!("[cost centre {number}]"))?
                }
            };
            node = stacks.child(node, name)?;
        }
        Ok(node)
    }

    pub fn fold(mut self, metric: Option<&str>, profile: &mut Profile) -> Result<()> {
        if !self.has_any() {
            return Err(Error::malformed(
                "the eventlog has no time samples; build with -prof (GHC 8.10 or later) and run with +RTS -l -p",
            ));
        }
        // Without the length of a tick there is no time.
        let first = usize::from(self.tick_ns.is_none());
        let worths = &[self.tick_ns.unwrap_or(1), 1][first..];
        let metrics = RowMetrics::choose(metric, &INFO.metrics[first..], profile)?;
        if let Some(ns) = self.tick_ns.filter(|_| metrics.main == 1) {
            profile.notes.worth =
                Some(Worth::new(ns.into(), "the lengths of the runs' ticks", INFO.metrics[0].name));
        }
        let weight =
            |ticks: u64, metric: usize| ticks.checked_mul(worths[metric]).ok_or(Limit::Sum);
        for (stack, ticks) in (0..).zip(std::mem::take(&mut self.ticks)) {
            let node = self.node(stack, profile)?;
            for (metric, column) in metrics.wanted() {
                profile.stacks.add_to(column, node, weight(ticks, metric)?)?;
            }
        }
        let outside = weight(self.ticks_outside, metrics.main)?;
        profile.notes.book_read(i128::from(profile.stacks.total()) + i128::from(outside));
        profile.notes.book_filtered(outside);
        profile.context.has_times = true;
        Ok(())
    }
}
