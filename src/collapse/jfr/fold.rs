//! Folds one chunk after another, and decides which of its events are wanted.

use super::adder::{Action, Adder, Plan, WallSamples};
use super::events::{
    self, ACTIVE_SETTING, ALLOC, Allocations, CPU, EVENTS, EXECUTION_SAMPLE, Event, Meaning,
    NATIVE_SAMPLE, Present, RUNNING, SAMPLES, WALL_CLOCK_SAMPLE, Weight,
};
use super::losses::Losses;
use super::metrics::Metrics;
use super::overlaps::Overlaps;
use super::running::Running;
use super::sample::Weighing;
use super::settings::Settings;
use super::throttle::Throttles;
use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Time};
use crate::recording::jfr::chunks::{Chunk, Clock};
use crate::recording::jfr::constants::Constants;
use crate::recording::jfr::contents::{Contents, Outline};
use crate::recording::jfr::schema::{Role, Schema, Type};

/// What lasts from one chunk to the next.
pub(super) struct Folding {
    has_begun: bool,
    /// Of the last chunk that could be read.
    last: Option<(Schema, Clock)>,
    allocations: Option<Allocations>,
    losses: Losses,
    settings: Settings,
    running: Running,
    metrics: Metrics,
    overlaps: Overlaps,
    throttles: Throttles,
}

/// async-profiler gives its CPU samples a state that the JVM does not have. Before it had that
/// state, it took samples of only one kind.
fn find_wall_samples(constants: &Constants<'_>, settings: &Settings) -> WallSamples {
    let states = constants.schema.type_of_field(EXECUTION_SAMPLE, Role::State);
    match states.and_then(|states| constants.find_named(states, b"STATE_DEFAULT")) {
        Some(state) => WallSamples::Unless(state),
        None if settings.profiler.samples_wall_clock => WallSamples::All,
        None => WallSamples::None,
    }
}

impl Folding {
    pub fn new(out: &mut Builder<'_>) -> Result<Self> {
        let (has_begun, last, allocations, losses, settings, running, overlaps, throttles) =
            Default::default();
        let metrics = Metrics::new(out)?;
        Ok(Self {
            has_begun,
            last,
            allocations,
            losses,
            settings,
            running,
            metrics,
            overlaps,
            throttles,
        })
    }

    /// Whether any chunk could be read.
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// JDK 11 writes the metadata last, so a cut chunk may need that of the chunk before.
    fn schema_of(&mut self, chunk: &Chunk<'_>, outline: &Outline<'_>) -> Result<Schema> {
        let last = self.last.take().filter(|(_, clock)| chunk.clock.continues(clock));
        if last.is_none() {
            // Another process or profiler wrote it.
            self.settings.profiler = Default::default();
            self.overlaps.forget_spans();
            self.throttles = Throttles::default();
        }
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
        let present: &mut Present = &mut [false; EVENTS.len()];
        contents
            .present
            .iter()
            .filter_map(|it| it.0.event)
            .for_each(|it| present[it.number] = true);
        let constants = &contents.constants;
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
        let allocations = events::choose_allocations(present, self.allocations);
        let has_changed =
            allocations.zip(self.allocations).is_some_and(|(now, before)| now != before);
        self.losses.has_mixed_allocations |= has_changed && out.keeps(ALLOC);
        self.allocations = allocations.or(self.allocations);

        let is_of_profiler = constants.schema.types().any(|it| it.name == WALL_CLOCK_SAMPLE);
        let mut steps = vec![Vec::new(); constants.schema.type_count];
        for &(of, _) in &contents.present {
            let mut actions =
                Vec::from_iter(self.metrics.of_type(of).map(|it| (Action::Add(it.0), it.1)));
            if let Some(event) = of.event.map(|it| &EVENTS[it.number])
                && event.allocations().is_none_or(|it| Some(it) == allocations)
            {
                actions.splice(..0, self.actions(of, event, out));
            }
            self.check_limit(chunk, contents, of, &actions);
            steps[of.index].extend(actions.into_iter().map(|(action, mut weight)| {
                // The JVM's stack ends in the caller of a traced method, and async-profiler's does not.
                if weight == Weight::Call && is_of_profiler {
                    weight = Weight::Nested;
                }
                (action, Weighing::new(weight, &self.settings.profiler))
            }));
        }
        Plan { steps, wall_samples, shares }
    }

    /// What a known event adds to the metrics that every recording may have.
    fn actions(&mut self, of: &Type, event: &Event, out: &Builder<'_>) -> Vec<(Action, Weight)> {
        let number = of.event.map(|it| it.number);
        let actions = match event.meaning {
            Meaning::Weighs(metric) if matches!(number, Some(EXECUTION_SAMPLE | NATIVE_SAMPLE)) => {
                self.metrics.see_source(metric, event);
                self.metrics.see_source(RUNNING, event);
                vec![Action::AddSample(metric)]
            }
            Meaning::Weighs(metric) => {
                let metrics = [Some(metric), (metric == SAMPLES).then_some(RUNNING)];
                let metrics = metrics.into_iter().flatten().inspect(|&metric| {
                    self.metrics.see_source(metric, event);
                    self.metrics.find(metric);
                });
                metrics.filter(|&it| out.keeps(it)).map(Action::Add).collect()
            }
            Meaning::LostBytes => vec![Action::CountLostBytes],
            Meaning::LostCpuSamples if out.keeps(CPU) => vec![Action::CountLostCpuSamples],
            Meaning::LostCpuSamples | Meaning::Setting => Vec::new(),
        };
        actions.into_iter().map(|action| (action, event.weight)).collect()
    }

    /// Marks the metrics that lack weight if a type has reached the limit on its rate.
    fn check_limit(
        &mut self,
        chunk: &Chunk<'_>,
        contents: &Contents<'_>,
        of: &Type,
        actions: &[(Action, Weight)],
    ) {
        let metrics = Vec::from_iter(actions.iter().filter_map(|it| match *it {
            (Action::Add(metric), weight) if !weight.is_estimate() => Some(metric),
            _ => None,
        }));
        if !metrics.is_empty()
            && of.event.is_none_or(|it| EVENTS[it.number].can_be_throttled())
            && let Some(limit) = self.settings.limit_of(of)
            && self.throttles.reaches(limit, chunk, contents.constants.schema, of)
        {
            metrics.into_iter().for_each(|it| self.metrics.mark_throttled(it, &of.name));
        }
    }

    /// It is `Malformed` only if nothing of the chunk was added.
    pub fn fold(&mut self, chunk: &Chunk<'_>, out: &mut Builder<'_>) -> Result<()> {
        let outline = Outline::of(chunk);
        let schema = self.schema_of(chunk, &outline)?;
        self.has_begun = true;
        out.start_clock(&Time::At(chunk.clock.start_ns));
        let contents = Contents::of(chunk, &schema, &mut out.notes);
        if out.request().all_metrics {
            self.metrics.survey(chunk, &contents, out);
        }
        let plan = self.plan(chunk, &contents, out);
        let adder = Adder::new(chunk, outline.gap, &contents, &mut self.losses, &mut self.overlaps);
        adder.add_all(plan, &mut self.metrics, out)?;
        // Only a refusal needs to list the other types.
        if !out.request().all_metrics && !self.metrics.has_main() {
            self.metrics.survey(chunk, &contents, out);
        }
        self.last = Some((schema, chunk.clock));
        Ok(())
    }

    pub fn finish(mut self, out: &mut Builder<'_>) -> Result<()> {
        self.losses.warn(&mut out.notes);
        self.overlaps.finish(out)?;
        if self.running.lacks_periods && out.is_main(RUNNING) {
            return Err(Error::malformed(
                "without jdk.ActiveSetting events, samples of native code cannot be weighed against \
                 those of Java code; enable them, or fold one kind with --metric samples or native",
            ));
        } else if self.running.lacks_periods {
            self.metrics.withdraw(RUNNING);
        }
        self.metrics.finish(&self.settings, out)
    }
}
