//! What the name of an event says about it.

/// The events that tell where time goes, the best first.
const CLOCKS: [&str; 6] =
    ["cpu-clock", "task-clock", "cycles", "cpu-cycles", "cpu_cycles", "ref-cycles"];
/// perf adds these for its own needs, and they have no samples.
const HELPERS: [&str; 2] = ["dummy", "mem-loads-aux"];

/// The event without its modifiers or kind of core: `cpu_atom/cycles:P/` gives `cycles`.
pub(super) fn key_of(full_name: &str) -> &str {
    let is_core =
        |pmu: &str| pmu == "cpu" || ["cpu_", "armv", "apple_"].iter().any(|p| pmu.starts_with(p));
    let name = match full_name.split('/').collect::<Vec<_>>()[..] {
        [pmu, name, letters]
            if is_core(pmu) && letters.bytes().all(|b| b.is_ascii_alphabetic()) =>
        {
            name
        }
        _ => full_name,
    };
    match name.rsplit_once(':') {
        Some((bare, letters)) if letters.chars().all(|c| "ukhIGHpPSDWebR".contains(c)) => bare,
        _ => name,
    }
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
