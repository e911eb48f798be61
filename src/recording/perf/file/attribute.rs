//! How an event was set up (`perf_event_attr`), which decides the layout of its records.

use super::fields::Fields;

/// The fields that a sample may have.
pub(crate) mod has {
    pub const IP: u64 = 1;
    pub const TID: u64 = 1 << 1;
    pub const TIME: u64 = 1 << 2;
    pub const ADDRESS: u64 = 1 << 3;
    pub const COUNTERS: u64 = 1 << 4;
    pub const CHAIN: u64 = 1 << 5;
    pub const ID: u64 = 1 << 6;
    pub const CPU: u64 = 1 << 7;
    pub const PERIOD: u64 = 1 << 8;
    pub const STREAM: u64 = 1 << 9;
    pub const RAW: u64 = 1 << 10;
    pub const BRANCHES: u64 = 1 << 11;
    pub const REGISTERS: u64 = 1 << 12;
    pub const STACK: u64 = 1 << 13;
    pub const IDENTIFIER: u64 = 1 << 16;
}

const SMALLEST_BYTES: usize = 64;
const HARDWARE: u32 = 0;
const SOFTWARE: u32 = 1;
const TRACEPOINT: u32 = 2;
const INHERITS: u64 = 1 << 1;
const HAS_FREQUENCY: u64 = 1 << 10;
const STAMPS_ALL_RECORDS: u64 = 1 << 18;
const USES_CLOCK_ID: u64 = 1 << 25;
const BRANCH_CALL_STACK: u64 = 1 << 11;

const HARDWARE_NAMES: &str = "cycles instructions cache-references cache-misses branches \
    branch-misses bus-cycles stalled-cycles-frontend stalled-cycles-backend ref-cycles";
const SOFTWARE_NAMES: &str = "cpu-clock task-clock page-faults context-switches cpu-migrations \
    minor-faults major-faults alignment-faults emulation-faults dummy bpf-output cgroup-switches";

pub(crate) struct Attribute {
    pub name: Vec<u8>,
    source: u32,
    period: u64,
    flags: u64,
    pub(crate) fields: u64,
    pub(crate) counter_fields: u64,
    pub(crate) branch_fields: u64,
    /// Which of the user's registers each sample has, by perf's numbers.
    pub registers: u64,
}

/// For a recording that has lost the names that perf gave.
fn default_name(source: u32, config: u64) -> String {
    // The upper half of a hardware event's number names a kind of core.
    let listed = |names: &'static str| names.split(' ').nth(config as u32 as usize);
    match source {
        HARDWARE => listed(HARDWARE_NAMES).map(str::to_owned),
        SOFTWARE => listed(SOFTWARE_NAMES).map(str::to_owned),
        TRACEPOINT => Some(format!("tracepoint:{config}")),
        _ => None,
    }
    .unwrap_or_else(|| format!("event-{source}-{config:#x}"))
}

impl Attribute {
    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        let source = Fields(bytes).u32().filter(|_| bytes.len() >= SMALLEST_BYTES)?;
        // Older kernels have fewer fields.
        let word = |at: usize| bytes.get(at..).and_then(|it| Fields(it).u64()).unwrap_or(0);
        let fields = word(24);
        Some(Self {
            name: default_name(source, word(8)).into(),
            source,
            period: word(16),
            fields,
            counter_fields: word(32),
            flags: word(40),
            branch_fields: word(72),
            registers: if fields & has::REGISTERS == 0 { 0 } else { word(80) },
        })
    }

    #[inline]
    pub(crate) fn has(&self, field: u64) -> bool {
        self.fields & field != 0
    }

    /// The bytes that those of `fields` take which its records have.
    #[inline]
    pub(crate) fn bytes_of(&self, fields: u64) -> usize {
        8 * (self.fields & fields).count_ones() as usize
    }

    /// The period of samples that state none.
    pub(crate) fn fixed_period(&self) -> Option<u64> {
        (self.flags & HAS_FREQUENCY == 0).then_some(self.period)
    }

    /// Whether all its records have a time.
    pub(crate) fn can_be_sorted(&self) -> bool {
        self.has(has::TIME) && self.flags & STAMPS_ALL_RECORDS != 0
    }

    pub(crate) fn has_stacks_of_branches(&self) -> bool {
        self.has(has::BRANCHES) && self.branch_fields & BRANCH_CALL_STACK != 0
    }

    /// Whether its times are from a clock that `perf record -k` named.
    pub fn has_chosen_clock(&self) -> bool {
        self.flags & USES_CLOCK_ID != 0
    }

    /// Whether it is the event that `perf record --off-cpu` adds.
    #[inline]
    pub fn is_off_cpu(&self) -> bool {
        self.source == SOFTWARE && self.name.starts_with(b"offcpu-time")
    }

    pub fn is_tracepoint(&self) -> bool {
        self.source == TRACEPOINT
    }

    /// Whether each thread has a counter of its own under one id.
    pub fn counts_by_thread(&self) -> bool {
        self.flags & INHERITS != 0
    }

    pub fn has_stack_dumps(&self) -> bool {
        self.has(has::STACK) && self.registers != 0
    }
}
