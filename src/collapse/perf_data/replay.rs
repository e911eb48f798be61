//! Goes through the records in order: changes the machine, and hands out samples to fold.

use ahash::HashMap;

use super::Options;
use super::file::{Record, Sample, SideBand, Stream, kind, refusal};
use super::folding::{Folding, Job, Task};
use super::gaps::warn_of_changed_files;
use super::machine::Machine;
use super::symbols::{KERNEL_NAME, Kernel, Search};
use super::unwind::Processor;
use crate::collapse::shared::perf::events::Events;
use crate::diagnostics::{Error, Result, WarningKind};
use crate::engine::{Foreman, work_in_order};
use crate::model::{Detail, Profile};

/// The bytes of records that make one job.
const JOB_BYTES: usize = 512 << 10;

struct Replay<'a, 'r> {
    options: &'a Options,
    search: &'a Search,
    stream: Stream<'r>,
    profile: &'a mut Profile,
    machine: Machine,
    events: Events<'a>,
    /// The last value of each counter that samples read, by its id and thread.
    counters: HashMap<(u64, i32), u64>,
    wants_periods: bool,
    has_periods: bool,
    has_samples: bool,
    first_time_ns: Option<u64>,
    error: Option<Error>,
}

impl Replay<'_, '_> {
    /// By the first sample, even a pipe has described its machine.
    #[cold]
    fn settle_search(&mut self) {
        let description = &self.stream.description;
        let listed = description.build_ids.get(KERNEL_NAME).copied().flatten();
        self.search.kernel.get_or_init(|| Kernel {
            build_id: self.machine.kernel.build_id.or(listed),
            release: description.kernel_release.clone(),
            anchor: self.machine.kernel.anchor.clone(),
        });
        let has_registers = description.attributes.iter().any(|it| it.registers != 0);
        self.search.wants_call_frames.get_or_init(|| has_registers);
        self.has_samples = true;
    }

    fn see(&mut self, record: Record, tasks: &mut Vec<Task>) -> Result<()> {
        let description = &self.stream.description;
        if record.kind != kind::SAMPLE {
            match SideBand::parse(&record) {
                Some(change) => self.machine.see(change, description),
                None => self.profile.notes.warn(
                    WarningKind::BadRecord,
                    None,
                    "ignored a damaged record of a thread or a mapping",
                ),
            }
            return Ok(());
        }
        let Some(sample) = Sample::parse(record, description) else {
            self.profile.notes.skip(WarningKind::BadRecord, None, "skipped a damaged sample");
            return Ok(());
        };
        if sample.counters(&description.attributes[sample.event]).len() == 0 {
            return self.add(sample, tasks);
        }
        self.add_counters(&sample, tasks)
    }

    /// Each counter of a group makes a sample, which weighs as much as the counter has grown.
    fn add_counters(&mut self, sample: &Sample, tasks: &mut Vec<Task>) -> Result<()> {
        let attribute = &self.stream.description.attributes[sample.event];
        let thread = sample.task.filter(|_| attribute.counts_by_thread()).map_or(0, |task| task.1);
        for (id, value) in sample.counters(attribute) {
            let Some(event) = self.stream.description.place_of(id) else { continue };
            let before = self.counters.insert((id, thread), value).unwrap_or(0);
            // A counter that has gone back belongs to a new thread with an old id.
            if let growth @ 1.. = value.checked_sub(before).unwrap_or(value) {
                let mut sample = sample.clone();
                (sample.event, sample.period) = (event, Some(growth));
                self.add(sample, tasks)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, sample: Sample, tasks: &mut Vec<Task>) -> Result<()> {
        if !self.has_samples {
            self.settle_search();
        }
        let Profile { notes, context, .. } = self.profile;
        let description = &self.stream.description;
        let attribute = &description.attributes[sample.event];
        self.first_time_ns = self.first_time_ns.or(sample.time_ns);
        context.has_times |= sample.time_ns.is_some();
        if !self.events.count(&attribute.name, 1)?.is_kept {
            return Ok(());
        }
        // `perf script` shows neither a period nor an address for a tracepoint.
        let period = sample.period.filter(|_| !attribute.is_tracepoint());
        self.has_periods |= period.is_some();
        let (weight, extra_weight) = match period.unwrap_or(1) {
            period if self.wants_periods => (period, 1),
            period => (1, period),
        };
        notes.records_read += 1;
        notes.book_read(weight);
        let since_first_ns = sample
            .time_ns
            .zip(self.first_time_ns)
            .map_or(0, |(now, first)| now.saturating_sub(first));
        if context.time_range.is_some_and(|range| !range.contains(since_first_ns.into())) {
            notes.book_filtered(weight);
            return Ok(());
        }
        let has_stack_dump = attribute.has_stack_dumps();
        let processor = Processor::find(&description.architecture, attribute.registers);
        if has_stack_dump && processor.is_none() {
            return Err(refusal("DWARF stacks can be unwound only for x86-64 and AArch64"));
        }
        let (moment, has_own_frame) =
            (self.machine.moment(sample.task), !attribute.is_tracepoint());
        tasks.push(Task {
            sample,
            moment,
            processor,
            has_stack_dump,
            has_own_frame,
            weight,
            extra_weight,
        });
        Ok(())
    }

    /// Returns whether there were any records left.
    fn fill(&mut self, tasks: &mut Vec<Task>) -> Result<bool> {
        let mut bytes = 0;
        while bytes < JOB_BYTES
            && let Some(record) = self.stream.next()?
        {
            bytes += record.size();
            self.see(record, tasks)?;
        }
        Ok(bytes > 0)
    }

    fn finish(self, folded: Folding<'_>) -> Result<()> {
        let Self { profile, machine, .. } = self;
        self.error.or(folded.error).map_or(Ok(()), Err)?;
        self.stream.finish(self.has_samples, &mut profile.notes)?;
        profile.stacks = folded.profile.stacks;
        profile.context.join(&folded.profile.context)?;
        let notes = &mut profile.notes;
        if let lost @ 1.. = machine.lost_samples() {
            let kept = notes.records_read;
            let message = format_args!(
                "perf lost {lost} samples while it recorded, and kept {kept}; record with a larger -m or a lower -F"
            );
            notes.warn(WarningKind::MissingWeight, None, message);
        }
        warn_of_changed_files(machine.modules.all(), notes);
        folded.gaps.warn(profile.stacks.total(), notes);
        self.events.finish(self.wants_periods, self.has_periods, profile)
    }
}

impl<'a> Foreman for Replay<'a, '_> {
    type Worker = Folding<'a>;

    fn hire(&mut self) -> Folding<'a> {
        Folding::new(self.options, self.search, self.profile.fork())
    }

    fn start(&mut self, job: &mut Job) -> bool {
        self.fill(&mut job.tasks).map_err(|error| self.error = Some(error)).unwrap_or(false)
    }

    fn end(&mut self, job: &mut Job) -> Result<()> {
        job.tasks.clear();
        job.error.take().map_or(Ok(()), Err)
    }
}

pub(super) fn fold(
    stream: Stream<'_>,
    options: &Options,
    wants_periods: bool,
    threads: usize,
    profile: &mut Profile,
) -> Result<()> {
    let wants_lines = options.inline || profile.stacks.detail == Detail::Lines;
    let search = Search::new(options.symfs.clone(), wants_lines);
    let mut replay = Replay {
        options,
        search: &search,
        stream,
        profile,
        machine: Machine::default(),
        events: Events::new(options.event_filter.as_deref()),
        counters: HashMap::default(),
        wants_periods,
        has_periods: false,
        has_samples: false,
        first_time_ns: None,
        error: None,
    };
    let folded = work_in_order(&mut replay, threads)?;
    replay.finish(folded)
}
