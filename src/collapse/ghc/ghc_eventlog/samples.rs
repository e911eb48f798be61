//! Counts the samples by their numbered cost centres, and names those at the end.

use super::centres::{Centres, Naming, counted_stack};
use super::events::Event;
use crate::diagnostics::{Limit, Result, WarningKind};
use crate::engine::{Builder, Time};
use crate::model::{Interner, Metric, UnitSize};

pub(super) const METRICS: [Metric; 2] = [Metric::NS, Metric::new("ticks", "ticks")];
const NS: usize = 0;
const TICKS: usize = 1;

const SAMPLE: u16 = 167;
const PROFILE_BEGIN: u16 = 168;

#[derive(Default)]
pub(super) struct Samples {
    tick_ns: Option<u64>,
    /// A capability, and then cost centres from the innermost, as the log has them.
    stacks: Interner,
    ticks: Vec<u64>,
    has_any: bool,
    last_capability: Option<[u8; 4]>,
    scratch: Vec<u8>,
}

fn name_of(capability: &[u8; 4]) -> String {
    format!("capability {}", u32::from_be_bytes(*capability))
}

impl Samples {
    pub fn has_any(&self) -> bool {
        self.has_any
    }

    /// Without the length of a tick there is no time.
    pub fn metrics(&self) -> impl Iterator<Item = usize> + use<> {
        [(NS, self.has_any && self.tick_ns.is_some()), (TICKS, self.has_any)]
            .into_iter()
            .filter(|it| it.1)
            .map(|it| it.0)
    }

    #[inline]
    pub fn see(
        &mut self,
        Event { kind, time_ns, payload }: Event<'_>,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        let time = Time::at_unsigned(Some(time_ns));
        out.start_clock(&time);
        if kind == PROFILE_BEGIN {
            self.tick_ns = payload.first_chunk().map(|it| u64::from_be_bytes(*it));
        }
        if kind != SAMPLE {
            return Ok(());
        }
        let Some(stack) = payload.get(12..).and_then(counted_stack) else {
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
        self.scratch.extend_from_slice(if out.request().wants_threads() {
            &payload[..4]
        } else {
            &[0; 4]
        });
        self.scratch.extend_from_slice(stack);
        let stack = self.stacks.intern(&self.scratch)?;
        self.ticks.resize(self.stacks.len(), 0);
        self.ticks[stack as usize] += 1;
        if let Some(capability) = payload.first_chunk().filter(|_| out.wants_timeline()) {
            if self.last_capability.replace(*capability) != Some(*capability) {
                out.enter_thread(name_of(capability).as_bytes(), b"")?;
            }
            out.plot_each(stack as usize, &[self.tick_ns.unwrap_or(0), 1], &time)?;
        }
        Ok(())
    }

    pub fn fold(self, centres: &mut Centres, out: &mut Builder<'_>) -> Result<()> {
        let size = |size| UnitSize {
            size,
            subject: "the lengths of the runs' ticks",
            remedy: METRICS[NS].name,
        };
        out.set_unit_size(TICKS, self.tick_ns.map(size));
        let tick_ns = self.tick_ns.filter(|_| out.keeps(NS)).unwrap_or(0);
        let mut nodes = Vec::new();
        for (id, ticks) in self.stacks.ids().zip(self.ticks) {
            let (capability, stack) =
                self.stacks.get(id).split_first_chunk().unwrap_or((&[0; 4], b""));
            let root = out.thread_root(name_of(capability).as_bytes())?.node;
            let node = centres.follow(root, stack, Naming::TimeReport, out)?;
            out.add_each(node, &[ticks.checked_mul(tick_ns).ok_or(Limit::Sum)?, ticks])?;
            nodes.push(node);
        }
        out.move_plots(&nodes);
        Ok(())
    }
}
