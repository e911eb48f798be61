//! The heap censuses of a log.

use super::centres::{Centres, Naming, counted_stack};
use super::events::Event;
use crate::collapse::ghc::censuses::Censuses;
use crate::diagnostics::{Notes, Result, WarningKind};
use crate::engine::Builder;

pub(super) const PEAK: usize = 2;

const BEGIN: u16 = 162;
const STACK_BAND: u16 = 163;
const NAMED_BAND: u16 = 164;
/// Logs from before GHC 8.10 do not have it.
pub(super) const END: u16 = 165;
const BEGIN_BIOGRAPHY: u16 = 166;

#[derive(Default)]
pub(super) struct Heap {
    /// A label is the kind of its band, and then the stack or the name.
    censuses: Censuses,
    label: Vec<u8>,
    has_ends: bool,
}

impl Heap {
    pub fn new(has_ends: bool) -> Self {
        Self { has_ends, ..Self::default() }
    }

    pub fn has_any(&self) -> bool {
        self.censuses.has_any()
    }

    #[inline]
    pub fn see(&mut self, Event { kind, payload, .. }: Event<'_>, notes: &mut Notes) -> Result<()> {
        match kind {
            BEGIN | BEGIN_BIOGRAPHY => {
                self.finish(true, notes);
                self.censuses.begin(None, notes);
            }
            END => self.censuses.end(),
            STACK_BAND | NAMED_BAND => {
                let band = payload.get(1..).and_then(|it| it.split_first_chunk()).and_then(
                    |(bytes, rest)| {
                        let label = if kind == STACK_BAND {
                            counted_stack(rest)
                        } else {
                            rest.split(|&it| it == 0).next()
                        };
                        Some((u64::from_be_bytes(*bytes), label?))
                    },
                );
                let Some((bytes, label)) = band.filter(|_| self.censuses.is_open()) else {
                    notes.skip(
                        WarningKind::BadRecord,
                        None,
                        "skipped a band that is too short, or in no census",
                    );
                    return Ok(());
                };
                self.label.clear();
                self.label.push(kind as u8);
                self.label.extend_from_slice(label);
                self.censuses.add(&self.label, bytes, notes)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Settles an open census. `is_whole` says that nothing of the log is missing up to here.
    pub fn finish(&mut self, is_whole: bool, notes: &mut Notes) {
        if is_whole && !self.has_ends {
            self.censuses.end();
        }
        self.censuses.drop_unfinished(notes);
    }

    pub fn fold(self, centres: &mut Centres, out: &mut Builder<'_>) -> Result<()> {
        let folded = self.censuses.fold(PEAK, out, |label, out| {
            let root = out.thread_root(b"")?.node;
            let node = match label[0] == STACK_BAND as u8 {
                true => centres.follow(root, &label[1..], Naming::HeapProfile, out)?,
                false => out.stacks.child_named(root, &label[1..])?,
            };
            Ok((node, false))
        });
        folded.map(drop)
    }
}
