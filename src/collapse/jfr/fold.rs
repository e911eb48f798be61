//! Folds one chunk after another, and decides which of its events are wanted.

use super::adder::{Action, Actions, Adder};
use super::chunks::{Chunk, Clock};
use super::contents::{Contents, Outline};
use super::events::{self, ALLOC, Allocations, CPU, EVENTS, METRICS, Meaning, Present};
use super::losses::Losses;
use super::schema::Schema;
use crate::collapse::shared::row_metrics::RowMetrics;
use crate::diagnostics::{Error, Notes, Result};
use crate::model::{Metric, Profile};

/// What lasts from one chunk to the next.
pub(super) struct Folding {
    metrics: RowMetrics,
    /// When the first chunk started.
    first_ns: Option<i64>,
    /// Of the last chunk that could be read.
    last: Option<(Schema, Clock)>,
    allocations: Option<Allocations>,
    losses: Losses,
}

impl Folding {
    pub fn new(metric: Option<&str>, profile: &mut Profile) -> Result<Self> {
        let metrics = RowMetrics::choose(metric, &METRICS, profile)?;
        profile.context.has_times = true;
        Ok(Self {
            metrics,
            first_ns: None,
            last: None,
            allocations: None,
            losses: Losses::default(),
        })
    }

    /// Whether any chunk could be read.
    pub fn has_begun(&self) -> bool {
        self.first_ns.is_some()
    }

    /// JDK 11 writes the metadata last, so a cut chunk may need that of the chunk before.
    fn schema_of(&mut self, chunk: &Chunk<'_>, outline: &Outline<'_>) -> Result<Schema> {
        let last = self.last.take().filter(|(_, clock)| chunk.clock.continues(clock));
        match (outline.metadata, outline.gap, last) {
            (Some(metadata), ..) => {
                Schema::read(metadata).map_err(|it| it.into_error(chunk.offset))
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

    fn column_of(&self, metric: Metric) -> Option<Option<usize>> {
        self.metrics.wanted().find(|&(place, _)| METRICS[place] == metric).map(|(_, column)| column)
    }

    fn plan(&mut self, present: &Present, notes: &mut Notes) -> Actions {
        let allocations = events::choose_allocations(present, self.allocations);
        let has_changed =
            allocations.zip(self.allocations).is_some_and(|(now, before)| now != before);
        self.losses.has_mixed_allocations |= has_changed && self.column_of(ALLOC).is_some();
        self.allocations = allocations.or(self.allocations);
        std::array::from_fn(|at| match EVENTS[at].meaning {
            _ if !present[at] => None,
            _ if EVENTS[at].allocations().is_some_and(|it| Some(it) != allocations) => None,
            Meaning::Weighs(metric) => {
                notes.saw_weight_in(metric.name);
                self.column_of(metric).map(Action::Add)
            }
            Meaning::LostBytes => Some(Action::CountLostBytes),
            Meaning::LostCpuSamples => self.column_of(CPU).map(|_| Action::CountLostCpuSamples),
        })
    }

    /// It is `Malformed` only if nothing of the chunk was added.
    pub fn fold(&mut self, chunk: &Chunk<'_>, profile: &mut Profile) -> Result<()> {
        let outline = Outline::of(chunk);
        let schema = self.schema_of(chunk, &outline)?;
        let first_ns = *self.first_ns.get_or_insert(chunk.clock.start_ns);
        let contents = Contents::of(chunk, &schema, &mut profile.notes);
        let actions = self.plan(&contents.present, &mut profile.notes);
        let range = profile.context.time_range.map(|range| (range, first_ns));
        Adder::new(chunk, outline.gap, &contents, range, &mut self.losses)
            .add_all(&actions, profile)?;
        self.last = Some((schema, chunk.clock));
        Ok(())
    }

    pub fn finish(self, notes: &mut Notes) {
        self.losses.warn(notes);
    }
}
