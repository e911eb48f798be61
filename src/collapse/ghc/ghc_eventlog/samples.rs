//! Counts the samples by their numbered cost centres, and names those at the end.

use ahash::HashMap;

use super::events::Event;
use crate::collapse::ghc::cost_centre;
use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Builder, Time};
use crate::model::{FrameKind, Interner, Metric, NodeId, Parts, UnitSize};

pub(super) const METRICS: [Metric; 2] = [Metric::NS, Metric::new("ticks", "ticks")];
const NS: usize = 0;
const TICKS: usize = 1;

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

    /// A capability, and then cost centres from the innermost, as the log has them.
    stacks: Interner,
    ticks: Vec<u64>,
    has_any: bool,
    scratch: Vec<u8>,
}

impl Samples {
    pub fn new(out: &mut Builder<'_>) -> Self {
        METRICS.into_iter().for_each(|metric| _ = out.declare(metric));
        Self::default()
    }

    pub fn has_any(&self) -> bool {
        self.has_any
    }

    #[inline]
    pub fn see(
        &mut self,
        Event { kind, time_ns, payload }: Event<'_>,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        let time = Time::at_unsigned(Some(time_ns));
        out.start_clock(&time);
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
                    out.notes.skip(
                        WarningKind::BadRecord,
                        None,
                        "skipped a sample that is shorter than its stack",
                    );
                    return Ok(());
                };
                out.notes.records_read += 1;
                self.has_any = true;
                if out.excludes(&time, &[self.tick_ns.unwrap_or(0), 1]) {
                    return Ok(());
                }
                self.scratch.clear();
                self.scratch.extend_from_slice(if out.request().splits_samples() {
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

    fn node(&mut self, stack: u32, out: &mut Builder<'_>) -> Result<NodeId> {
        let mut numbers =
            self.stacks.get(stack).as_chunks().0.iter().map(|it| u32::from_be_bytes(*it));
        let capability = format!("capability {}", numbers.next().unwrap_or(0));
        let mut node = out.thread_root(capability.as_bytes())?.node;
        let Builder { stacks, notes, .. } = out;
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

    pub fn fold(mut self, out: &mut Builder<'_>) -> Result<()> {
        if !self.has_any() {
            return Err(Error::malformed(
                "the eventlog has no time samples; build with -prof (GHC 8.10 or later) and run with +RTS -l -p",
            ));
        }
        // Without the length of a tick there is no time.
        out.choose((NS..=TICKS).skip(self.tick_ns.is_none().into()))?;
        let size = |size| UnitSize {
            size,
            subject: "the lengths of the runs' ticks",
            remedy: METRICS[NS].name,
        };
        out.set_unit_size(TICKS, self.tick_ns.map(size));
        let tick_ns = self.tick_ns.filter(|_| out.keeps(NS)).unwrap_or(0);
        for (stack, ticks) in (0..).zip(std::mem::take(&mut self.ticks)) {
            let node = self.node(stack, out)?;
            out.add_each(node, &[ticks.checked_mul(tick_ns).ok_or(Limit::Sum)?, ticks])?;
        }
        Ok(())
    }
}
