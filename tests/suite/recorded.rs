//! Real files, held to the figures of their producers' own tools.

use crate::support::*;

/// The weight of the stacks that have `part`, with a `;` before and after each.
fn weight(file: &str, metric: &str, part: &str) -> u64 {
    let rows = rows(&read_with(&with_metric(metric), fixture(file)).unwrap().stacks);
    rows.iter().filter(|(stack, _)| format!(";{stack};;").contains(part)).map(|it| it.1).sum()
}

#[test]
fn weights_are_those_of_the_producer() {
    const PSTATS: &str = "pstats/recorded/cprofile.pstats";
    const HEAPTRACK: &str = "heaptrack/recorded/three-sites.zst";
    const RUSTC: &str = "rustc-self-profile/recorded/rustc.mm_profdata.gz";
    const SESSION: &str = "pyinstrument/recorded/pyinstrument.pyisession.gz";
    // Each figure is given to the step at which its tool prints it.
    for (file, metric, part, expected, step) in [
        (PSTATS, "time", "", 1_278_252, 1000),
        (PSTATS, "time", ";hot;;", 406, 1_000_000),
        (PSTATS, "time", ";dear_caller;shared;", 518, 1_000_000),
        (PSTATS, "time", ";cheap_caller;shared;", 26, 1_000_000),
        ("callgrind/recorded/callgrind.out.gz", "Ir", "", 39_001_376, 1),
        ("callgrind/recorded/callgrind.out.gz", "Ir", ";hot;;", 34_000_500, 1),
        (HEAPTRACK, "allocations", "", 5102, 1),
        (HEAPTRACK, "peak", "", 358, 10_000),
        (HEAPTRACK, "peak", ";main;leak;", 510_000, 1),
        (HEAPTRACK, "leaked", "", 1_000_000, 1),
        ("heapprofile/recorded/node.heapprofile", "bytes", "", 8_760_464, 1),
        ("thread-dump/recorded/jstack.txt.gz", "threads", ";App.locked;;", 6, 1),
        ("thread-dump/recorded/goroutines.txt", "threads", "", 31, 1),
        ("thread-dump/recorded/goroutines.txt", "threads", ";main.stuck;", 25, 1),
        (SESSION, "time", ";main;", 1035, 1_000_000),
        (SESSION, "time", ";main;dear_caller;", 410, 1_000_000),
        (SESSION, "time", ";main;nap;", 342, 1_000_000),
        ("importtime/recorded/importtime.txt", "time", "", 64_352, 1000),
        (RUSTC, "time", "", 227_730_953, 1),
        (RUSTC, "time", ";metadata_register_crate;;", 3143, 10_000),
        (RUSTC, "calls", ";metadata_register_crate;;", 19, 1),
        ("firefox/recorded/samply.json.gz", "samples", "", 341, 1),
    ] {
        assert_eq!(
            (weight(file, metric, part) + step / 2) / step,
            expected,
            "{file} {metric} {part}"
        );
    }
}

#[test]
fn a_thread_has_its_state_as_a_label() {
    let by_state =
        with(|it| it.split_by = vec![collapse_any::collapse::SplitBy::Label("state".into())]);
    for (name, state, count) in
        [("made-deadlock-in-log", "BLOCKED", 2), ("made-go-panic", "chan receive", 1)]
    {
        let rows = rows(
            &read_with(&by_state, fixture(&format!("thread-dump/{name}.txt"))).unwrap().stacks,
        );
        let has_state = |stack: &str| stack.split(';').next().unwrap().ends_with(state);
        assert_eq!(rows.iter().filter(|it| has_state(it.0)).map(|it| it.1).sum::<u64>(), count);
    }
}
