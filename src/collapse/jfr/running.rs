//! Makes one measure of the JVM's samples of Java code and of native code.
//!
//! The two kinds have periods of their own, and stand for different numbers of threads. The unit is
//! one thread for one period of the samples of Java code, so such a sample mostly weighs 1.

use super::events::{EXECUTION_SAMPLE, NATIVE_SAMPLE, Present};
use super::laps::Laps;
use super::settings::Settings;
use super::waits::{Call, Calls};
use crate::recording::jfr::chunks::Chunk;
use crate::recording::jfr::constants::Constants;
use crate::recording::jfr::contents::records;
use crate::recording::jfr::schema::Role;
use crate::recording::jfr::value::Value;

/// Each kind of sample, with how many threads the JVM samples in a period.
const KINDS: [(usize, usize); 2] = [(EXECUTION_SAMPLE, 5), (NATIVE_SAMPLE, 1)];
/// A thread that is seen in one read or write for this long, and nowhere else, is blocked.
const LONGEST_TRANSFER_NS: u64 = 1_000_000_000;

/// What one sample adds to `running`.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub weight: u64,
    pub is_idle: bool,
}

struct Sample {
    /// Among the samples of its chunk, in the order of the file.
    place: usize,
    time_ns: i64,
    thread: u64,
    trace: u64,
    /// `None` in Java code.
    call: Option<Call>,
}

#[derive(Default)]
pub(super) struct Running {
    unit_ns: Option<u64>,
    /// There is work in native code, and nothing says how its samples compare with the others.
    pub lacks_periods: bool,
}

fn read_samples(chunk: &Chunk<'_>, constants: &Constants<'_>) -> Vec<Sample> {
    let (schema, mut calls, mut samples) = (constants.schema, Calls::default(), Vec::new());
    let key = |value| if let Value::Constant { key, .. } = value { key } else { 0 };
    for (type_id, mut body) in records(chunk) {
        if let Some(of) = schema.get(type_id)
            && let Some(kind @ (EXECUTION_SAMPLE | NATIVE_SAMPLE)) = of.event.map(|it| it.number)
            && let Ok([time, thread, trace]) =
                schema.pick(of, [Role::Time, Role::Thread, Role::Stack], &mut body)
        {
            samples.push(Sample {
                place: samples.len(),
                time_ns: chunk.clock.instant_ns(time.number()),
                thread: key(thread),
                trace: key(trace),
                call: (kind == NATIVE_SAMPLE).then(|| calls.of(trace, constants)),
            });
        }
    }
    samples
}

/// Nothing else tells a read of standard input, or of a child's output, from that of a file.
fn find_blocked_transfers(samples: &mut [Sample]) {
    if !samples.iter().any(|it| it.call == Some(Call::Transfer)) {
        return;
    }
    samples.sort_unstable_by_key(|it| (it.thread, it.time_ns, it.place));
    let is_same =
        |a: &Sample, b: &Sample| (a.thread, a.trace, a.call) == (b.thread, b.trace, b.call);
    for run in samples.chunk_by_mut(is_same) {
        let length_ns = run[0].time_ns.abs_diff(run[run.len() - 1].time_ns);
        if run[0].call == Some(Call::Transfer) && length_ns >= LONGEST_TRANSFER_NS {
            run.iter_mut().for_each(|it| it.call = Some(Call::Wait));
        }
    }
}

impl Running {
    /// The share of each readable sample of a chunk, in the order of the file. It is empty if each
    /// weighs 1, as those of async-profiler do.
    pub fn weigh(
        &mut self,
        chunk: &Chunk<'_>,
        constants: &Constants<'_>,
        present: &Present,
        settings: &Settings,
    ) -> Vec<Share> {
        let periods = KINDS.map(|(kind, _)| settings.periods_ns[kind]);
        let has_periods = KINDS.iter().zip(periods).all(|(it, ns)| ns.is_some() || !present[it.0]);
        if !has_periods && !present[NATIVE_SAMPLE] {
            return Vec::new();
        }
        self.unit_ns = self.unit_ns.or(periods[0]).or(periods[1]);
        let mut laps = [0, 1].map(|at| {
            Some(Laps::new(KINDS[at].1, periods[at].filter(|_| has_periods)?, self.unit_ns?))
        });
        let mut samples = read_samples(chunk, constants);
        find_blocked_transfers(&mut samples);
        samples.sort_unstable_by_key(|it| (it.time_ns, it.place));
        let mut shares = vec![Share { weight: 1, is_idle: false }; samples.len()];
        for Sample { place, time_ns, thread, call, .. } in samples {
            let (share, is_native) = (&mut shares[place], call.is_some());
            share.is_idle = call == Some(Call::Wait);
            match &mut laps[usize::from(is_native)] {
                Some(laps) => {
                    share.weight = laps.weigh(thread, time_ns, share.is_idle || !is_native)
                }
                None => self.lacks_periods |= is_native && !share.is_idle,
            }
        }
        shares
    }
}
