//! Splitting by input, thread and label, and time ranges.

use std::collections::BTreeMap;

use collapse_any::collapse::{Detail, Part, TimeRange, formats};
use collapse_any::{Format, Input, Profile, Result};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::*;

fn try_split(input: impl AsRef<[u8]>, splits: &str) -> Result<Profile> {
    let folder = with(|it| it.split_by = splits.split(' ').map(|it| it.parse().unwrap()).collect());
    folder.read(Input::new(input.as_ref())?.named("in"))
}

#[track_caller]
fn split(input: impl AsRef<[u8]>, splits: &str) -> String {
    text(&try_split(input, splits).unwrap().stacks)
}

#[track_caller]
fn during(input: impl AsRef<[u8]>, range: &str) -> String {
    let folder = with(|it| it.time_range = Some(range.parse().unwrap()));
    text(&read_with(&folder, input).unwrap().stacks)
}

#[test]
fn splitting_only_adds_roots() {
    for fixture in readable_fixtures() {
        let plain = rows(&read(&fixture.bytes).unwrap().stacks);
        for splits in ["input", "thread", "label:tid", "thread input label:tid"] {
            let result = try_split(&fixture.bytes, splits);
            if splits != "input" && lacks_part(&result) {
                continue;
            }
            let (roots, mut without_roots) = (splits.split(' ').count(), BTreeMap::new());
            for (stack, weight) in rows(&result.unwrap().stacks) {
                *without_roots
                    .entry(stack.splitn(roots + 1, ';').last().unwrap().to_owned())
                    .or_default() += weight;
            }
            assert_eq!(without_roots, plain, "{:?} {splits}", fixture.path);
        }
    }
}

#[test]
fn adjacent_time_ranges_sum_to_the_whole() {
    let has_times =
        |name| formats().iter().any(|it| it.name == name && it.parts.contains(&Part::Time));
    let in_range = |bytes: &[u8], range| {
        read_with(
            &with(|it| {
                (it.time_range, it.all_metrics) = (Some(TimeRange::new(range).unwrap()), true)
            }),
            bytes,
        )
    };
    let timed: Vec<_> = readable_fixtures()
        .filter(|it| has_times(it.format) && !lacks_part(&in_range(&it.bytes, 0..1)))
        .collect();
    assert!(timed.len() > 30);
    let cut =
        (0..11u32, 1..1000u64).prop_map(|(power, digits)| digits * 10u64.pow(power) / 100 + 1);
    proptest!(seeded(300), |(which: Index, first in cut.clone(), length in cut)| {
        let bytes = &which.get(&timed).bytes;
        let whole = read(bytes).unwrap().stacks;
        let mut sum = collapse_any::Occurrences::new();
        for range in [0..first, first..first + length, first + length..u64::MAX] {
            let part = in_range(bytes, range).unwrap();
            prop_assert_eq!(part.stacks.total() + part.notes.weight_filtered, whole.total(), "{:?}", which.get(&timed).path);
            sum.merge(&part.stacks).unwrap();
        }
        prop_assert_eq!(rows(&sum), rows(&whole));
    });
}

const PERF: &str = "a b 7/8 [000] 5.0: 1 cycles:\n\t1 f (/x)\n\t2 main (/x)\n\n\
                    c 7/9 [010] 5.5: 2 cycles:\n\t1 g (/x)\n\t2 main (/x)\n\n\
                    c 7/9 [010] 6.0: 4 cycles:\n\t1 f (/x)\n\n";

#[test]
fn perf_samples_have_a_thread_ids_and_a_time() {
    assert_eq!(split(PERF, "thread"), "a b;a_b;main;f 1\nc;c;f 4\nc;c;main;g 2\n");
    assert_eq!(
        split(PERF, "label:cpu input"),
        "cpu=0;in;a_b;main;f 1\ncpu=10;in;c;f 4\ncpu=10;in;c;main;g 2\n"
    );
    assert_eq!(during(PERF, "0.5..1"), "c;main;g 2\n");
    assert_eq!(during(PERF, "1.."), "c;f 4\n");

    let skipping = with(|it| {
        (it.split_by, it.flags) =
            (vec!["label:tid".parse().unwrap()], vec![("skip-after".into(), "f".into())])
    });
    assert_eq!(
        text(&read_with(&skipping, PERF).unwrap().stacks),
        "tid=8;f 1\ntid=9;c;main;g 2\ntid=9;f 4\n"
    );
}

#[test]
fn any_number_of_threads_gives_the_same_context_parts_and_metrics() {
    let sample = |n: u32| {
        format!(
            "t{} 7/{} 5.{n:06}: {n} cycles:\n\t1 f{} (/m{})\n\t2 main (/x)\n\n",
            n % 3,
            n % 5,
            n % 7,
            n % 2
        )
    };
    let script: String = (0..3000).map(sample).collect();
    let read = |nthreads| {
        let folder = with(|it| {
            (it.nthreads, it.detail, it.all_metrics) = (nthreads, Detail::Lines, true);
            (it.split_by, it.time_range) =
                (vec!["label:tid".parse().unwrap()], "0.001..0.002".parse().ok());
        });
        let Profile { stacks, notes, .. } =
            folder.read(Input::new(script.as_bytes()).unwrap().with_read_size(500)).unwrap();
        (text(&stacks), stacks.view_of("samples").unwrap().root().total(), notes)
    };
    assert_eq!(read(1).1, 1000);
    assert_eq!(read(4), read(1));
}

#[test]
fn a_scala_phase_counts_for_its_part_and_pauses_stay_where_they_were() {
    let log = "info, 1, version, 2, output, out\nMAIN,1000,2000,1,2,typer,,0,1,main,1000,0,9,8,6,5 \n\
               GC,1500,1800,7, 7,Copy,end of minor GC,Failure,1\nBACKGROUND,1000,1100,1,3,jvm,io,0,2,pool,1,100,0,9,8,6,5 \n";
    assert_eq!(during(log, "0.0000004..0.0000006"), "out;typer 100\nout;typer;[gc] 100\n");
    assert_eq!(
        split(log, "thread"),
        "main;out;typer 700\nmain;out;typer;[gc] 300\npool,1;out;[background];jvm;io 100\n"
    );
}

#[test]
fn xctrace_rows_have_a_thread_and_a_time() {
    let xml = r#"<trace-query-result>
        <row><sample-time id="1">1000</sample-time><thread id="2" fmt="Main"/><backtrace id="3"><frame name="f"/></backtrace></row>
        <row><sample-time id="4">3000</sample-time><thread id="5" fmt="IO"/><backtrace ref="3"/></row>
        <row><sample-time ref="4"/><thread ref="2"/><backtrace ref="3"/></row></trace-query-result>"#;
    assert_eq!([split(xml, "thread"), during(xml, "0.000002..")], ["IO;f 1\nMain;f 2\n", "f 2\n"]);
}

#[test]
#[cfg(feature = "json")]
fn a_span_counts_for_the_part_inside() {
    let trace = r#"[{"ph": "X", "name": "b", "tid": 1, "ts": 1004, "dur": 2},
        {"ph": "X", "name": "a", "tid": 1, "ts": 1000, "dur": 10}, {"ph": "X", "name": "c", "tid": 2, "ts": 1009, "dur": 1},
        {"ph": "M", "name": "thread_name", "tid": 1, "ts": 0, "args": {"name": "main"}}]"#;
    assert_eq!(during(trace, "0.000003..0.000005"), "a 1000\na;b 1000\n");
    assert_eq!(split(trace, "thread"), "main;a 8000\nmain;a;b 2000\nthread 2;c 1000\n");

    let speedscope = r#"{"shared": {"frames": [{"name": "f"}, {"name": "g"}]}, "profiles": [
        {"type": "sampled", "name": "late", "unit": "seconds", "startValue": 11, "samples": [[0], [1]], "weights": [1, 1]},
        {"type": "evented", "name": "early", "unit": "seconds",
         "events": [{"type": "O", "frame": 0, "at": 10}, {"type": "C", "frame": 0, "at": 12}]}]}"#;
    assert_eq!(during(speedscope, "1.5..2.25"), "f 1000000000\ng 250000000\n");
    assert_eq!(
        split(speedscope, "thread"),
        "early;f 2000000000\nlate;f 1000000000\nlate;g 1000000000\n"
    );

    let v8 = r#"{"nodes": [{"id": 1, "callFrame": {"functionName": "f"}}, {"id": 2, "callFrame": {"functionName": "g"}}],
        "samples": [1, 2, 1], "timeDeltas": [500, 10, 30]}"#;
    assert_eq!(during(v8, "0.00001..0.00004"), "g 30000\n");
}

#[test]
#[cfg(feature = "pprof")]
fn pprof_labels_are_texts_or_numbers_and_may_be_missing_or_repeated() {
    let tables = b"\x0a\x04\x08\x01\x10\x01\x32\x00\x32\x01n\x32\x01k\x32\x01v";
    let (text_label, number_label) = (b"\x1a\x04\x08\x02\x10\x03", b"\x1a\x04\x08\x02\x18\x09");
    let input = [
        &tables[..],
        b"\x12\x02\x10\x01",
        b"\x12\x08\x10\x02",
        text_label,
        b"\x12\x0e\x10\x04",
        text_label,
        number_label,
    ]
    .concat();
    assert_eq!(
        split(&input, "label:k"),
        "k=[none];[unknown] 1\nk=v,9;[unknown] 4\nk=v;[unknown] 2\n"
    );
    assert!(try_split(&input, "label:x").unwrap_err().to_string().contains("this input has k"));
}

#[test]
fn context_that_the_input_lacks_is_refused() {
    let ranged = |name| read_with(&with(|it| it.time_range = "..1".parse().ok()), fixture(name));
    assert!(ranged("perf/fields-no-time.perf").unwrap_err().to_string().contains("-F +time"));
    assert!(lacks_part(&ranged("ghcprof/primes-p.prof")));
    assert!(lacks_part(&try_split(fixture("vtune/made-duplicates.csv"), "thread")));
    assert!(lacks_part(&try_split(fixture("perf/fields-no-comm.perf"), "thread")));
    for range in ["1", "2..1", "1..1", "a..", "-1..2"] {
        assert!(range.parse::<TimeRange>().is_err(), "{range}");
    }
}
