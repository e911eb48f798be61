//! Goes through the records in order: changes the machine, and hands out samples to fold.

use std::time::SystemTime;

use ahash::HashMap;

use super::folding::{Folding, SampleJob, Task};
use super::gaps::warn_of_changed_files;
use crate::collapse::linux_perf::events::{Events, PERIOD, Rule, SAMPLES, warn_of_lost_samples};
use crate::collapse::linux_perf::off_cpu::{self, real_time};
use crate::collapse::linux_perf::options::Options;
use crate::diagnostics::{Error, Result, WarningKind, quote};
use crate::engine::{Builder, Omission, Scheduler, Time, work_in_order};
use crate::model::Detail;
use crate::recording::perf::file::{Mode, Record, Sample, SideBand, Stream, kind, refusal};
use crate::recording::perf::machine::Machine;
use crate::recording::perf::recording_time::RecordingTime;
use crate::recording::perf::symbols::{KERNEL_NAME, Kernel, Search};
use crate::recording::perf::unwind::Processor;

/// The bytes of records that make one job.
const JOB_BYTES: usize = 512 << 10;

struct Replay<'a, 'o, 'r> {
    options: &'a Options,
    search: &'a Search,
    stream: Stream<'r>,
    out: &'a mut Builder<'o>,
    machine: Machine,
    events: Events<'a>,
    /// The last value of each counter that samples read, by its id and thread.
    counters: HashMap<(u64, i32), u64>,

    /// When the recording's file was last written.
    written: Option<SystemTime>,
    has_periods: bool,
    has_samples: bool,
    guest_samples: u64,

    error: Option<Error>,
}

impl<'o> Replay<'_, 'o, '_> {
    /// By the first sample, even a pipe has described its events and its machine.
    #[cold]
    fn settle(&mut self, first: &Sample) {
        let description = &self.stream.description;
        description.attributes.iter().for_each(|it| self.events.declare(&it.name));
        self.search.recorded.get_or_init(|| {
            RecordingTime::new(self.written, description, real_time(first.time_ns))
        });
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
                Some(change) => {
                    let time_ns = description.time_of(&record).unwrap_or(0);
                    self.machine.see(change, time_ns, description);
                }
                None => self.out.notes.warn(
                    WarningKind::BadRecord,
                    None,
                    "ignored a damaged record of a thread or a mapping",
                ),
            }
            return Ok(());
        }
        let Some(sample) = Sample::parse(record, description) else {
            self.out.notes.skip(WarningKind::BadRecord, None, "skipped a damaged sample");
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
            self.settle(&sample);
        }

        let description = &self.stream.description;
        let attribute = &description.attributes[sample.event];
        let time = Time::at_unsigned(sample.time_ns);
        self.out.start_clock(&time);
        let event = self.events.count(&attribute.name)?;
        if event.rival.is_some() {
            return Err(refusal("an event is declared after the first sample"));
        } else if !event.is_kept {
            return Ok(());
        }
        let period = sample.period.unwrap_or(1);
        // A guest's addresses mean nothing on the host, and `perf script` leaves them out too.
        if sample.mode() == Mode::Guest {
            self.guest_samples += 1;
            self.out.omit(Omission::CountedElsewhere, PERIOD, period);
            self.out.omit(Omission::CountedElsewhere, SAMPLES, 1);
            return Ok(());
        }
        off_cpu::check_time(sample.time_ns, self.out)?;
        self.has_periods |= sample.period.is_some();
        self.out.notes.records_read += 1;
        if self.out.excludes(&time, &[period, 1]) {
            return Ok(());
        }
        let weight = if self.out.is_main(PERIOD) { period } else { 1 };
        let has_stack_dump = attribute.has_stack_dumps();
        let processor = Processor::find(&description.architecture, attribute.registers);
        if has_stack_dump && processor.is_none() {
            return Err(refusal("DWARF stacks can be unwound only for x86-64 and AArch64"));
        }
        // `perf script` shows no address for a tracepoint.
        let (moment, has_own_frame) =
            (self.machine.moment(sample.task), !attribute.is_tracepoint());
        tasks.push(Task {
            sample,
            moment,
            processor,
            has_stack_dump,
            has_own_frame,
            period,
            weight,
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

    fn finish(self, folded: Folding<'_, 'o>) -> Result<()> {
        let Self { out, machine, .. } = self;
        self.error.or(folded.error).map_or(Ok(()), Err)?;
        self.stream.finish(self.has_samples, &mut out.notes)?;
        if let Some(module) = machine.modules.misnamed().filter(|_| !self.search.has_symfs()) {
            return Err(Error::malformed(format!(
                "{} was rebuilt during the recording, and its builds cannot be told apart; \
                 record with --buildid-mmap",
                quote::list([String::from_utf8_lossy(&module.name)])
            )));
        }
        out.join(folded.out)?;
        let total = out.stacks.tree().total();
        let notes = &mut out.notes;
        warn_of_lost_samples(machine.lost_samples(), notes);
        if let count @ 1.. = self.guest_samples {
            let remedy =
                "record inside the guest, or fold the output of `perf script --guestmount DIR`";
            if notes.records_read == 0 {
                return Err(Error::malformed(format!(
                    "all samples are of a virtual machine; {remedy}"
                )));
            }
            let message = format_args!("left out {count} samples of a virtual machine; {remedy}");
            notes.warn(WarningKind::MissingWeight, None, message);
        }
        warn_of_changed_files(machine.modules.all(), notes);
        folded.gaps.warn(total, notes);
        self.events.finish(self.has_periods, out)
    }
}

impl<'a, 'o> Scheduler for Replay<'a, 'o, '_> {
    type Worker = Folding<'a, 'o>;

    fn new_worker(&mut self) -> Self::Worker {
        Folding::new(self.options, self.search, self.out.fork())
    }

    fn start(&mut self, job: &mut SampleJob) -> bool {
        let filled = self.fill(&mut job.tasks);
        job.first_ns = self.out.first_ns();
        filled.map_err(|error| self.error = Some(error)).unwrap_or(false)
    }

    fn end(&mut self, job: &mut SampleJob) -> Result<()> {
        job.tasks.clear();
        job.error.take().map_or(Ok(()), Err)
    }
}

pub(super) fn fold(
    stream: Stream<'_>,
    written: Option<SystemTime>,
    options: &Options,
    out: &mut Builder<'_>,
) -> Result<()> {
    let wants_lines = options.inline || out.stacks.detail() == Detail::Lines;
    let search = Search::new(options.symfs.clone(), wants_lines);
    let threads = out.request().nthreads;
    let events = Events::new(Rule::of(options.event_filter.as_deref(), out));
    let mut replay = Replay {
        options,
        search: &search,
        stream,
        out,
        machine: Machine::default(),
        events,
        counters: HashMap::default(),

        written,
        has_periods: false,
        has_samples: false,
        guest_samples: 0,

        error: None,
    };
    let folded = work_in_order(&mut replay, threads)?;
    replay.finish(folded)
}
