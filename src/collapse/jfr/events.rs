//! The events that are known, and the metrics that they make.

use crate::model::{Metric, Quantity};
use crate::recording::jfr::schema::KnownEvent;

pub(super) const METRICS: [Metric; 17] = [
    Metric::new("running", "samples").of(Quantity::CpuTime),
    Metric::new("samples", "samples").of(Quantity::CpuTime),
    Metric::new("alloc", "bytes").of(Quantity::Allocated),
    Metric::new("lock", "nanoseconds").of(Quantity::Waiting),
    Metric::new("park", "nanoseconds").of(Quantity::Waiting),
    Metric::new("wait", "nanoseconds").of(Quantity::Waiting),
    Metric::new("sleep", "nanoseconds").of(Quantity::Waiting),
    Metric::new("io", "nanoseconds").of(Quantity::Waiting),
    Metric::new("cpu", "nanoseconds").of(Quantity::CpuTime),
    Metric::new("native", "samples"),
    Metric::new("wall", "samples").of(Quantity::WallTime),
    Metric::new("malloc", "bytes").of(Quantity::Allocated),
    Metric::new("live", "bytes").of(Quantity::Live),
    Metric::new("native-lock", "nanoseconds").of(Quantity::Waiting),
    Metric::new("pinned", "nanoseconds").of(Quantity::Waiting),
    Metric::new("trace", "nanoseconds").of(Quantity::WallTime),
    Metric::new("exceptions", "events"),
];
pub(super) const RUNNING: usize = 0;
pub(super) const SAMPLES: usize = 1;
pub(super) const ALLOC: usize = 2;
pub(super) const LOCK: usize = 3;
pub(super) const PARK: usize = 4;
const WAIT: usize = 5;
const SLEEP: usize = 6;
const IO: usize = 7;
pub(super) const CPU: usize = 8;
const NATIVE: usize = 9;
pub(super) const WALL: usize = 10;
const MALLOC: usize = 11;
const LIVE: usize = 12;
const NATIVE_LOCK: usize = 13;
const PINNED: usize = 14;
const TRACE: usize = 15;
const EXCEPTIONS: usize = 16;

/// What an event weighs, by the name of the field that says so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weight {
    One,
    /// One, unless it repeats another event.
    Throwable,
    Amount(&'static str),
    /// The number of events that a sampled one stands for, if it says so.
    Scale,
    /// An amount, times that.
    Scaled(&'static str),
    /// A scaled size. Each chunk lists all live objects anew, so only the last list counts.
    Census,
    /// Samples at equal intervals.
    Batch,
    /// A time that counts whole at the event's start.
    Ticks(&'static str),
    /// The event lasts, so a time range may hold a part of it.
    Duration,
    /// A duration that includes those of its thread's events of the same type within it.
    Nested,
    /// A nested duration of a method, which the event names.
    Call,
}

impl Weight {
    fn field(self) -> Option<&'static str> {
        match self {
            Self::Amount(field) | Self::Scaled(field) | Self::Ticks(field) => Some(field),
            Self::Census => Some("size"),
            Self::Batch => Some("samples"),
            _ => None,
        }
    }

    pub fn is_duration(self) -> bool {
        matches!(self, Self::Duration | Self::Nested | Self::Call)
    }

    /// Whether it makes up for the events that were not recorded.
    pub fn is_estimate(self) -> bool {
        !matches!(self, Self::One | Self::Throwable) && !self.is_duration()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// With its metric.
    Weighs(usize),
    LostBytes,
    LostCpuSamples,
    Setting,
}

/// The JVM has two ways to record the same allocations: every new thread-local allocation buffer
/// (TLAB) with every object outside one, or a sample of those.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Allocations {
    Buffers,
    Sampled,
}

pub(super) struct Event {
    pub name: &'static str,
    pub meaning: Meaning,
    pub weight: Weight,
}

pub(super) const WALL_CLOCK_SAMPLE: &str = "profiler.WallClockSample";
const NEW_BUFFER: &str = "jdk.ObjectAllocationInNewTLAB";
const OUTSIDE_BUFFER: &str = "jdk.ObjectAllocationOutsideTLAB";
const ALLOCATION_SAMPLE: &str = "jdk.ObjectAllocationSample";

const fn weighs(name: &'static str, metric: usize, weight: Weight) -> Event {
    Event { name, meaning: Meaning::Weighs(metric), weight }
}

/// Places in `EVENTS`.
pub(super) const EXECUTION_SAMPLE: usize = 0;
pub(super) const NATIVE_SAMPLE: usize = 1;
pub(super) const ACTIVE_SETTING: usize = 2;

pub(super) const EVENTS: [Event; 29] = [
    weighs("jdk.ExecutionSample", SAMPLES, Weight::One),
    weighs("jdk.NativeMethodSample", NATIVE, Weight::One),
    Event { name: "jdk.ActiveSetting", meaning: Meaning::Setting, weight: Weight::One },
    // The object that needed a new buffer stands for all that will fill it.
    weighs(NEW_BUFFER, ALLOC, Weight::Amount("tlabSize")),
    weighs(OUTSIDE_BUFFER, ALLOC, Weight::Amount("allocationSize")),
    weighs(ALLOCATION_SAMPLE, ALLOC, Weight::Amount("weight")),
    weighs("jdk.JavaMonitorEnter", LOCK, Weight::Duration),
    weighs("jdk.ThreadPark", PARK, Weight::Duration),
    weighs("jdk.JavaMonitorWait", WAIT, Weight::Duration),
    weighs("jdk.ThreadSleep", SLEEP, Weight::Duration),
    weighs("jdk.FileRead", IO, Weight::Duration),
    weighs("jdk.FileWrite", IO, Weight::Duration),
    weighs("jdk.FileForce", IO, Weight::Duration),
    weighs("jdk.SocketRead", IO, Weight::Duration),
    weighs("jdk.SocketWrite", IO, Weight::Duration),
    weighs("jdk.CPUTimeSample", CPU, Weight::Ticks("samplingPeriod")),
    // One event stands for a run of samples of a thread that did not move.
    weighs(WALL_CLOCK_SAMPLE, WALL, Weight::Batch),
    weighs("profiler.Malloc", MALLOC, Weight::Scaled("size")),
    weighs("profiler.LiveObject", LIVE, Weight::Amount("allocationSize")),
    weighs("profiler.NativeLock", NATIVE_LOCK, Weight::Duration),
    weighs("jdk.VirtualThreadPinned", PINNED, Weight::Duration),
    weighs("jdk.MethodTrace", TRACE, Weight::Call),
    weighs("jdk.JavaExceptionThrow", EXCEPTIONS, Weight::Throwable),
    weighs("datadog.ExecutionSample", SAMPLES, Weight::Scale),
    weighs("datadog.MethodSample", WALL, Weight::Scale),
    weighs("datadog.ObjectSample", ALLOC, Weight::Scaled("size")),
    weighs("datadog.HeapLiveObject", LIVE, Weight::Census),
    Event { name: "jdk.DataLoss", meaning: Meaning::LostBytes, weight: Weight::Amount("amount") },
    Event {
        name: "jdk.CPUTimeSamplesLost",
        meaning: Meaning::LostCpuSamples,
        weight: Weight::Amount("lostSamples"),
    },
];

/// Its number is its place in `EVENTS`.
pub(super) fn find(name: &[u8]) -> Option<KnownEvent> {
    let number = EVENTS.iter().position(|event| event.name.as_bytes() == name)?;
    Some(KnownEvent { number, weight_field: EVENTS[number].weight.field() })
}

impl Event {
    /// Whether a limit on its rate loses weight. The limit of a sampler is its rate of sampling.
    pub fn can_be_throttled(&self) -> bool {
        !matches!(self.weight, Weight::Ticks(_))
    }

    pub fn allocations(&self) -> Option<Allocations> {
        match self.name {
            NEW_BUFFER | OUTSIDE_BUFFER => Some(Allocations::Buffers),
            ALLOCATION_SAMPLE => Some(Allocations::Sampled),
            _ => None,
        }
    }
}

/// Which of `EVENTS` a chunk has.
pub(super) type Present = [bool; EVENTS.len()];

/// Which events make `alloc` in a chunk. The buffers are the fuller record, but objects outside
/// them are only a part of it, unless the chunk before showed that buffers are being recorded.
pub(super) fn choose_allocations(
    present: &Present,
    before: Option<Allocations>,
) -> Option<Allocations> {
    let has = |name| EVENTS.iter().zip(present).any(|(event, &has)| has && event.name == name);
    match [NEW_BUFFER, OUTSIDE_BUFFER, ALLOCATION_SAMPLE].map(has) {
        [true, _, _] | [_, true, false] => Some(Allocations::Buffers),
        [_, true, true] => before.or(Some(Allocations::Sampled)),
        [_, false, true] => Some(Allocations::Sampled),
        [false, false, false] => None,
    }
}
