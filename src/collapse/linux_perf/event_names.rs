//! What the name of an event says about it.

use crate::diagnostics::Unit;
use crate::model::Quantity;
use crate::scan::bytes::first_word;

/// The events that tell where time goes, the best first.
const CLOCKS: [&str; 6] =
    ["cpu-clock", "task-clock", "cycles", "cpu-cycles", "cpu_cycles", "ref-cycles"];
/// perf adds these for its own needs, and they have no samples.
const HELPERS: [&str; 2] = ["dummy", "mem-loads-aux"];
/// perf's modifiers, as in `cycles:upp`.
const MODIFIER_LETTERS: &str = "ukhIGHpPSDWebRX";
/// libpfm's, as in `cycles:u=1:pinned`, but for those that change what is counted.
const MODIFIER_WORDS: &str = "u k h mg mh precise pinned excl hw_smpl period= freq=";
/// The terms that say how to take a sample, as in `cycles/period=9/`.
const SAMPLING_TERMS: &str =
    "period freq call-graph stack-size max-stack time inherit no-inherit overwrite no-overwrite";
/// The scheduler's tracepoints whose period is a time, with what their payload calls it.
const TIMED_TRACEPOINTS: [(&str, &str, Quantity); 5] = [
    ("sched:sched_stat_runtime", " runtime=", Quantity::CpuTime),
    ("sched:sched_stat_wait", " delay=", Quantity::Waiting),
    ("sched:sched_stat_sleep", " delay=", Quantity::Waiting),
    ("sched:sched_stat_iowait", " delay=", Quantity::Waiting),
    ("sched:sched_stat_blocked", " delay=", Quantity::Waiting),
];

/// A word of the list matches with any value, and one that ends in `=` needs a value.
fn is_among(list: &str, term: &str) -> bool {
    let with_sign = term.split_inclusive('=').next().unwrap_or_default();
    list.split(' ').any(|word| word == with_sign || word == with_sign.trim_end_matches('='))
}

/// The event without its modifiers or kind of core: `cpu_atom/cycles:P/` gives `cycles`.
pub(super) fn key_of(full_name: &str) -> &str {
    let is_generic = |pmu: &str| {
        ["cpu", "software"].contains(&pmu)
            || ["cpu_", "armv", "apple_"].iter().any(|p| pmu.starts_with(p))
                && !CLOCKS.contains(&pmu)
    };
    let mut name = match full_name.split('/').collect::<Vec<_>>()[..] {
        [pmu, name, letters] if letters.bytes().all(|b| b.is_ascii_alphabetic()) => {
            if is_generic(pmu) { name } else { &full_name[..full_name.len() - letters.len()] }
        }
        _ => full_name,
    };
    while let Some((rest, last)) = name.rsplit_once(':')
        && (last.chars().all(|c| MODIFIER_LETTERS.contains(c)) || is_among(MODIFIER_WORDS, last))
    {
        name = rest;
    }
    name
}

/// A key without its terms if they only say when to sample: `cycles/period=9/` counts `cycles`.
fn counted(key: &str) -> &str {
    let mut terms = key.split(['/', ',']).filter(|term| !term.is_empty());
    terms.next().filter(|_| terms.all(|term| is_among(SAMPLING_TERMS, term))).unwrap_or(key)
}

/// What the periods of an event count.
pub(super) fn measure_of(key: &str) -> (Unit, Quantity) {
    let quantity = if clock_rank(key).is_some() { Quantity::CpuTime } else { Quantity::Unknown };
    match (bare(key), counted(key)) {
        ("cpu-clock" | "task-clock", _) => (Unit::Nanoseconds, quantity),
        ("offcpu-time", _) => (Unit::Nanoseconds, Quantity::Waiting),
        (_, "cpu-cycles") => (Unit::named("cycles"), quantity),
        (_, name) => match TIMED_TRACEPOINTS.iter().find(|it| it.0 == name) {
            Some(&(.., quantity)) => (Unit::Nanoseconds, quantity),
            None => (Unit::Count(name.to_owned()), quantity),
        },
    }
}

pub(super) fn is_timed_tracepoint(key: &str) -> bool {
    TIMED_TRACEPOINTS.iter().any(|it| it.0 == counted(key))
}

/// `perf script` prints no period for a tracepoint, but the payload of a timed one repeats it.
#[cold]
pub(super) fn period_in<'a>(payload: &'a [u8], full_name: &[u8]) -> Option<&'a [u8]> {
    let (_, label, _) =
        TIMED_TRACEPOINTS.iter().find(|it| full_name.starts_with(it.0.as_bytes()))?;
    let at = memchr::memmem::rfind(payload, label.as_bytes())?;
    Some(first_word(&payload[at + label.len()..]).0)
}

/// A key without its terms: `cpu-clock/freq=99/` gives `cpu-clock`.
fn bare(key: &str) -> &str {
    key.split(['/', ',', ':']).next().unwrap_or_default()
}

pub(super) fn is_helper(key: &str) -> bool {
    HELPERS.contains(&bare(key))
}

/// Lower is better; `None` for an event that is neither a clock nor cycles.
pub(super) fn clock_rank(key: &str) -> Option<(usize, &str)> {
    Some((CLOCKS.iter().position(|&clock| clock == bare(key))?, key))
}

pub(super) fn is_better_clock(key: &str, than: &str) -> bool {
    clock_rank(key).is_some_and(|rank| clock_rank(than).is_none_or(|other| rank < other))
}

/// Whether `--event-filter` means this event.
pub(super) fn is_named_by(filter: &str, full_name: &str) -> bool {
    let before = |mark| full_name.split(mark).next().unwrap_or_default();
    [full_name, key_of(full_name), before(':'), before('/')].contains(&filter)
}
