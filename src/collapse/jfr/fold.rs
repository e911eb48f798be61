//! Folds one chunk after another, and decides which of its events are wanted.

use super::adder::{Action, Actions, Adder};

use super::events::{self, ALLOC, Allocations, CPU, EVENTS, METRICS, Meaning, Present};
use super::losses::Losses;
use crate::diagnostics::{Error, Notes, Result};
use crate::engine::{Builder, Time};
use crate::recording::jfr::chunks::{Chunk, Clock};
use crate::recording::jfr::contents::{Contents, Outline};
use crate::recording::jfr::schema::Schema;

/// What lasts from one chunk to the next.
#[derive(Default)]
pub(super) struct Folding {
    has_begun: bool,
    /// Of the last chunk that could be read.
    last: Option<(Schema, Clock)>,
    allocations: Option<Allocations>,
    losses: Losses,
}

impl Folding {
    pub fn new(out: &mut Builder<'_>) -> Result<Self> {
        out.offer(&METRICS).map(|()| Self::default())
    }

    /// Whether any chunk could be read.
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// JDK 11 writes the metadata last, so a cut chunk may need that of the chunk before.
    fn schema_of(&mut self, chunk: &Chunk<'_>, outline: &Outline<'_>) -> Result<Schema> {
        let last = self.last.take().filter(|(_, clock)| chunk.clock.continues(clock));
        match (outline.metadata, outline.gap, last) {
            (Some(metadata), ..) => {
                Schema::read(metadata, events::find).map_err(|it| it.into_error(chunk.offset))
            }
            (None, Some(_), Some((schema, _))) => Ok(schema),
            (None, Some(gap), None) => {
                let cause = format_args!(
                    "{}; without its metadata, none of its events can be read",
                    gap.cause
                );
                // A killed JVM leaves such a file among the good ones of its repository.
                Err(Error::malformed(cause)
                    .at_offset(chunk.offset + gap.at as u64)
                    .into_no_profile())
            }
            (None, None, _) => {
                Err(Error::malformed("a chunk has no metadata").at_offset(chunk.offset))
            }
        }
    }

    fn plan(&mut self, present: &Present, out: &mut Builder<'_>) -> Actions {
        let allocations = events::choose_allocations(present, self.allocations);
        let has_changed =
            allocations.zip(self.allocations).is_some_and(|(now, before)| now != before);
        self.losses.has_mixed_allocations |= has_changed && out.keeps(ALLOC);
        self.allocations = allocations.or(self.allocations);
        std::array::from_fn(|at| match EVENTS[at].meaning {
            _ if !present[at] => None,
            _ if EVENTS[at].allocations().is_some_and(|it| Some(it) != allocations) => None,
            Meaning::Weighs(metric) => {
                out.note_weight_in(metric);
                out.keeps(metric).then_some(Action::Add(metric))
            }
            Meaning::LostBytes => Some(Action::CountLostBytes),
            Meaning::LostCpuSamples => out.keeps(CPU).then_some(Action::CountLostCpuSamples),
        })
    }

    /// It is `Malformed` only if nothing of the chunk was added.
    pub fn fold(&mut self, chunk: &Chunk<'_>, out: &mut Builder<'_>) -> Result<()> {
        let outline = Outline::of(chunk);
        let schema = self.schema_of(chunk, &outline)?;
        self.has_begun = true;
        out.start_clock(&Time::At(chunk.clock.start_ns));
        let contents = Contents::of(chunk, &schema, &mut out.notes);
        let actions = self.plan(&std::array::from_fn(|at| contents.present.contains(&at)), out);

        Adder::new(chunk, outline.gap, &contents, &mut self.losses).add_all(&actions, out)?;
        self.last = Some((schema, chunk.clock));
        Ok(())
    }

    pub fn finish(self, notes: &mut Notes) {
        self.losses.warn(notes);
    }
}
