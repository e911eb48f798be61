//! pprof, speedscope, V8 profiles and Chrome traces: round trips, and rules that no fixture shows.

use collapse_any::export;
use proptest::prelude::*;

use crate::occurrences::fold_plainly;
use crate::support::*;

#[test]
fn every_fixture_survives_pprof_and_speedscope() {
    for fixture in readable_fixtures() {
        let profile = read(&fixture.bytes).unwrap();
        let expected: Vec<_> = profile.stacks.iter().filter(|row| row.1 > 0).collect();
        let (mut pprof, mut speedscope) = (Vec::new(), Vec::new());
        export::pprof(&profile, &mut pprof).unwrap();
        export::speedscope(&profile, &mut speedscope).unwrap();
        serde_json::from_slice::<serde_json::Value>(&speedscope).unwrap();
        for written in [pprof, speedscope] {
            assert_eq!(
                read(written).unwrap().stacks.iter().collect::<Vec<_>>(),
                expected,
                "{:?}",
                fixture.path
            );
        }
    }
}

#[test]
fn pprof_refuses_a_total_that_it_cannot_hold() {
    let mut written = Vec::new();
    assert!(export::pprof(&read("a;b 9223372036854775808\n").unwrap(), &mut written).is_err());
    assert!(written.is_empty());
}

#[test]
fn pprof_refuses_bad_references() {
    let with_sample = |sample: &[u8]| {
        [b"\x0a\x04\x08\x01\x10\x01\x32\x00\x32\x01n\x12", &[sample.len() as u8][..], sample]
            .concat()
    };
    assert_eq!(fold(with_sample(b"\x10\x05")), "[unknown] 5\n");
    assert!(refusal(with_sample(b"\x08\x07\x10\x05")).contains("location 7, which is missing"));
    assert!(refusal(with_sample(b"\x10\x05\x10\x05")).contains("2 values"));
    assert!(refusal(b"\x0a\x04\x08\x09\x10\x01\x32\x00").contains("string 9"));
}

fn v8_node(id: u32, parent: u32) -> String {
    format!(r#"{{"id": {id}, "parent": {parent}, "callFrame": {{"functionName": "f"}}}}"#)
}

#[test]
fn cpuprofile_refuses_bad_parents() {
    let with_nodes =
        |nodes: [String; 2]| format!(r#"{{"nodes": [{}], "samples": [1]}}"#, nodes.join(","));
    assert!(refusal(with_nodes([v8_node(1, 2), v8_node(2, 1)])).contains("cycle"));
    assert!(refusal(with_nodes([v8_node(1, 2), v8_node(2, 3)])).contains("3 is missing"));
}

#[test]
fn cpuprofile_of_the_old_form_nests_deeply() {
    let open = r#"{"children": ["#.repeat(20_000);
    let close = r#"], "functionName": "\ud83dx", "hitCount": 0}"#.repeat(20_000);
    let json = format!(
        r#"{{"head": {{"functionName": "(root)", "children": [{open}{{"url": "a/b.js", "lineNumber": 3, "hitCount": 2}}{close}]}}}}"#
    );
    assert_eq!(fold(json), format!("{}(anonymous b.js:3) 2\n", "\u{FFFD}x;".repeat(20_000)));
}

#[test]
fn json_is_detected_when_its_long_part_comes_first() {
    let samples = format!(
        r#"{{"samples": [{}1], "nodes": [{{"id": 1, "callFrame": {{}}}}]}}"#,
        "1, ".repeat(400_000)
    );
    assert_eq!(fold(samples), "(anonymous) 400001\n");
    let (stacks, weights) = ("[0], ".repeat(300_000), "1, ".repeat(300_000));
    let profiles = format!(
        r#"[{{"weights": [{weights}1], "samples": [{stacks}[0]], "type": "sampled", "unit": "none"}}]"#
    );
    assert_eq!(
        fold(format!(r#"{{"profiles": {profiles}, "shared": {{"frames": [{{"name": "f"}}]}}}}"#)),
        "f 300001\n"
    );
}

#[test]
fn speedscope_refuses_inconsistent_profiles() {
    let event = |kind, frame, at| format!(r#"{{"type": "{kind}", "frame": {frame}, "at": {at}}}"#);
    let evented =
        |events: &[String]| format!(r#""type": "evented", "events": [{}]"#, events.join(","));
    let cases = [
        (r#""type": "sampled", "samples": [[0]], "weights": []"#.to_owned(), "weight"),
        (r#""type": "sampled", "samples": [[0]], "weights": [-0.5]"#.to_owned(), "weight"),
        (r#""type": "other""#.to_owned(), "type"),
        (evented(&[event('O', 0, 1)]), "unbalanced"),
        (evented(&[event('O', 0, 1), event('C', 1, 2)]), "unbalanced"),
        (evented(&[event('O', 0, 2), event('C', 0, 1)]), "order"),
    ];
    for (profile, word) in cases {
        let message = refusal(format!(
            r#"{{"shared": {{"frames": [{{"name": "f"}}]}}, "profiles": [{{{profile}}}]}}"#
        ));
        assert!(message.contains(word), "{message}");
    }
}

#[test]
fn a_trace_keeps_its_other_events_when_one_is_damaged() {
    let trace = "[{\"ph\": \"X\", \"name\": \"a\", \"ts\": 0, \"dur\": 1},\n\
                 {\"ph\": \"X\", \"name\": \"b\", \"ts\": 1, \"dur\": NaN},\n\
                 {\"ph\": \"b\", \"cat\": \"Source\", \"name\": \"c\", \"ts\": 2},\n\
                 {\"ph\": \"e\", \"cat\": \"Source\", \"ts\": 4.5}]";
    assert_eq!(fold_warned(trace, 2, "not valid JSON"), "a 1000\nc 2500\n");
}

#[test]
fn a_trace_survives_a_damaged_chunk_a_distant_epoch_and_an_escaped_nul() {
    let trace = r#"[{"ph": "P", "name": "ProfileChunk", "args": {"data": {"cpuProfile": {"samples": [2, null]}}}},
        {"ph": "X", "name": "a\u0000", "ts": 13300000000000001, "dur": 2}]"#;
    assert_eq!(fold_warned(trace, 1, "V8 samples"), "a\u{FFFD} 2000\n");
    fold_warned(trace, None, "U+FFFD");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn each_instant_of_a_trace_goes_to_the_spans_that_cover_it(
        spans in prop::collection::vec(("[a-c]", 0..2u8, 0..12u64, 1..8u64), 1..12)
    ) {
        // Which of two equal spans is the parent depends on the rest of the trace.
        let (mut spans, mut seen) = (spans, std::collections::HashSet::new());
        spans.retain(|span| seen.insert((span.1, span.2, span.3)));
        let event = |(name, tid, ts, dur): &(String, u8, u64, u64)| {
            format!(r#"{{"ph": "X", "name": "{name}", "tid": {tid}, "ts": {ts}, "dur": {dur}}}"#)
        };
        let trace = format!("[{}]", spans.iter().map(event).collect::<Vec<_>>().join(","));
        let mut instants = Vec::new();
        for (thread, now) in (0..2).flat_map(|thread| (0..20).map(move |now| (thread, now))) {
            let mut covering: Vec<_> = spans.iter().filter(|s| s.1 == thread && (s.2..s.2 + s.3).contains(&now)).collect();
            covering.sort_by_key(|span| (span.2, std::cmp::Reverse(span.3)));
            if !covering.is_empty() {
                instants.push((covering.iter().map(|span| span.0.clone()).collect(), 1000));
            }
        }
        prop_assert_eq!(fold(trace), fold_plainly(&instants));
    }
}

#[test]
fn a_heap_is_exported_as_live_memory() {
    let mut pprof = Vec::new();
    export::pprof(&read(fixture("ghc-heap/types.hp")).unwrap(), &mut pprof).unwrap();
    assert_eq!(read(pprof).unwrap().notes.metrics, ["inuse_space"]);
}
