//! Folds one chunk after another, and decides which of its events are wanted.

use super::adder::{Action, Adder, Plan, WallSamples};
use super::events::{
    self, ACTIVE_SETTING, ALLOC, Allocations, CPU, EVENTS, EXECUTION_SAMPLE, Found, METRICS,
    Meaning, NATIVE_SAMPLE, Present, RUNNING, SAMPLES,
};
use super::losses::Losses;
use super::running::Running;
use super::settings::Settings;
use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Time};
use crate::recording::jfr::chunks::{Chunk, Clock};
use crate::recording::jfr::constants::Constants;
use crate::recording::jfr::contents::{Contents, Outline};
use crate::recording::jfr::schema::{Role, Schema};

/// What lasts from one chunk to the next.
#[derive(Default)]
pub(super) struct Folding {
    has_begun: bool,
    /// Of the last chunk that could be read.
    last: Option<(Schema, Clock)>,
    allocations: Option<Allocations>,
    losses: Losses,
    settings: Settings,
    running: Running,
    found: Found,
}

/// async-profiler gives its CPU samples a state that the JVM does not have. Before it had that
/// state, it took samples of only one kind.
fn find_wall_samples(constants: &Constants<'_>, settings: &Settings) -> WallSamples {
    let states = constants.schema.type_of_field(EXECUTION_SAMPLE, Role::State);
    match states.and_then(|states| constants.find_named(states, b"STATE_DEFAULT")) {
        Some(state) => WallSamples::Unless(state),
        None if settings.samples_wall_clock => WallSamples::All,
        None => WallSamples::None,
    }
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

    fn plan(&mut self, chunk: &Chunk<'_>, contents: &Contents<'_>, out: &mut Builder<'_>) -> Plan {
        let present: &Present = &std::array::from_fn(|at| contents.present.contains(&at));
        let constants = &contents.constants;
        self.settings.samples_wall_clock = false;
        if present[ACTIVE_SETTING] {
            self.settings.read(chunk, constants);
        }
        let wall_samples = find_wall_samples(constants, &self.settings);
        // A file may have chunks of both async-profiler and the JVM, whose periods are its own.
        let shares = match out.keeps(RUNNING) && wall_samples == WallSamples::None {
            true => self.running.weigh(chunk, constants, present, &self.settings),
            false => Vec::new(),
        };
        out.notes.seeks_idle |= present[NATIVE_SAMPLE] && out.is_main(RUNNING);
        Plan { actions: self.actions(present, out), wall_samples, shares }
    }

    fn actions(&mut self, present: &Present, out: &Builder<'_>) -> [Option<Action>; EVENTS.len()] {
        let allocations = events::choose_allocations(present, self.allocations);
        let has_changed =
            allocations.zip(self.allocations).is_some_and(|(now, before)| now != before);
        self.losses.has_mixed_allocations |= has_changed && out.keeps(ALLOC);
        self.allocations = allocations.or(self.allocations);
        std::array::from_fn(|at| match EVENTS[at].meaning {
            _ if !present[at] => None,
            _ if EVENTS[at].allocations().is_some_and(|it| Some(it) != allocations) => None,
            Meaning::Weighs(metric) if matches!(at, EXECUTION_SAMPLE | NATIVE_SAMPLE) => {
                Some(Action::AddSample(metric))
            }
            Meaning::Weighs(metric) => {
                self.found[metric] = true;
                out.keeps(metric).then_some(Action::Add(metric))
            }
            Meaning::Setting => None,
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
        let plan = self.plan(chunk, &contents, out);
        Adder::new(chunk, outline.gap, &contents, &mut self.losses).add_all(
            plan,
            &mut self.found,
            out,
        )?;
        self.last = Some((schema, chunk.clock));
        Ok(())
    }

    /// Whether a metric's events were being recorded, so that having none is a result: no lock was
    /// contended. One that was sampled could have its weight in another.
    fn was_enabled(&self, metric: usize) -> bool {
        let mut events = EVENTS.iter().zip(self.settings.was_enabled);
        metric != SAMPLES
            && events.any(|(event, is_on)| is_on && event.meaning == Meaning::Weighs(metric))
    }

    /// Offers only the metrics that the recording has.
    pub fn finish(mut self, out: &mut Builder<'_>) -> Result<()> {
        self.losses.warn(&mut out.notes);
        if self.running.lacks_periods && out.is_main(RUNNING) {
            return Err(Error::malformed(
                "without jdk.ActiveSetting events, samples of native code cannot be weighed against \
                 those of Java code; enable them, or fold one kind with --metric samples or native",
            ));
        }
        self.found[RUNNING] &= !self.running.lacks_periods;
        let (found, metrics) = (self.found, 0..METRICS.len());
        metrics.clone().filter(|&it| found[it]).for_each(|it| out.note_weight_in(it));
        let may_be_empty = |metric| !found.contains(&true) || self.was_enabled(metric);
        let offered = Vec::from_iter(
            metrics.filter(|&it| found[it] || (out.is_main(it) && may_be_empty(it))),
        );
        // In a JVM's repository, a short chunk without samples must not stop the others.
        out.choose(offered).map(drop).map_err(Error::into_no_profile)
    }
}
