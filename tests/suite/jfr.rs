//! Java Flight Recorder files: what the fixtures and `.ci/check-jfr` cannot show.

mod events;

use collapse_any::collapse::{Detail, SplitBy};
use collapse_any::view::FrameKind;
use collapse_any::{ErrorKind, Limit, Profile, WarningKind};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::generate::jfr::{Chunk, TYPES, numbers, string};
use crate::invariants::check;
use crate::support::*;

const MS: u64 = 1_000_000;
/// The keys of the stack traces that `define` adds.
const MAIN: u64 = 1;
const GET: u64 = 2;
const READ: u64 = 3;
const DEEP: u64 = 4;

/// Adds two threads and four stack traces. `READ` has native frames as async-profiler writes them.
fn define(chunk: &mut Chunk) -> &mut Chunk {
    let main = [numbers(&[1]), string("java"), numbers(&[41]), string("main")].concat();
    let collector = [numbers(&[2]), string("GC Thread#0"), numbers(&[42, 0])].concat();
    chunk
        .strings("FrameType", &["Interpreted", "JIT compiled", "Inlined", "Native", "Kernel"])
        .constants("Thread", &[main, collector])
        .constants(
            "StackTrace",
            &[
                Chunk::trace(MAIN, false, &[[1, 5, 1]]),
                Chunk::trace(GET, false, &[[2, 30, 3], [1, 7, 2]]),
                Chunk::trace(READ, false, &[[4, 0, 5], [3, 0, 4], [1, u32::MAX.into(), 1]]),
                Chunk::trace(DEEP, true, &[[2, 31, 1]]),
            ],
        )
        .methods(&[
            ["app/Main", "main", "()V"],
            ["app/store/Cache", "get", "()V"],
            ["libc.so.6", "read", "()L;"],
            ["", "vfs_read", "(Lk;)L;"],
        ])
}

/// The metadata and constants come first, so a cut loses only events.
fn chunk_of(second: u64, events: &[(&str, &[u64])]) -> Vec<u8> {
    let mut chunk = Chunk::new(TYPES);
    define(chunk.metadata());
    events.iter().for_each(|(name, fields)| _ = chunk.event(name, fields));
    chunk.finish(second)
}

fn samples(second: u64, traces: &[u64]) -> Vec<u8> {
    let fields = Vec::from_iter(traces.iter().map(|&trace| [second * 1000 * MS, 1, trace]));
    chunk_of(second, &Vec::from_iter(fields.iter().map(|it| ("ExecutionSample", &it[..]))))
}

/// It is `made-small.jfr`.
fn small() -> Vec<u8> {
    let first = chunk_of(
        0,
        &[
            ("ExecutionSample", &[0, 1, MAIN]),
            ("ExecutionSample", &[500 * MS, 1, GET]),
            ("ExecutionSample", &[600 * MS, 2, 0]),
            ("JavaMonitorEnter", &[490 * MS, 30 * MS, 1, GET, 2]),
            ("ObjectAllocationSample", &[0, GET, 4096]),
            ("CPUTimeSample", &[0, GET, 10 * MS]),
            ("WallClockSample", &[0, 1, READ, 7]),
            ("Malloc", &[0, 1, READ, 512]),
        ],
    );
    [first, samples(1, &[READ, GET])].concat()
}

fn in_metric(metric: &str, input: impl AsRef<[u8]>) -> Profile {
    read_with(&with_metric(metric), input).unwrap()
}

#[test]
fn the_chunks_of_these_tests_are_those_that_jfr_print_has_read() {
    assert!(small() == fixture("jfr/made-small.jfr"));
}

#[test]
#[cfg(feature = "gzip")]
fn real_recordings_fold_as_jfr_print_lists_them() {
    for jdk in ["jdk11", "jdk25"] {
        for metric in ["samples", "alloc", "lock"] {
            let profile = in_metric(metric, fixture(&format!("jfr/recorded/{jdk}.jfr.gz")));
            let expected = fixture_text(&format!("jfr/recorded/{jdk}.{metric}.folded"));
            assert_eq!(text(&profile.stacks), expected, "{jdk} {metric}");
        }
    }
}

#[test]
fn frames_have_their_package_class_line_and_kind() {
    let profile =
        read_with(&with(|it| it.detail = Detail::Lines), samples(0, &[GET, READ])).unwrap();
    let view = profile.stacks.view();
    let frames = view.walk().map(|(node, _)| node.frame());
    let mut parts =
        Vec::from_iter(frames.map(|it| (it.function, it.module, it.file, it.line, it.kind)));
    parts.sort_by_key(|it| (it.0, it.3));
    assert_eq!(
        parts,
        [
            ("Cache.get", Some("app.store"), Some("app.store.Cache"), Some(30), FrameKind::Inlined),
            ("Main.main", Some("app"), Some("app.Main"), None, FrameKind::Code),
            ("Main.main", Some("app"), Some("app.Main"), Some(7), FrameKind::Jit),
            ("read", Some("libc.so.6"), None, None, FrameKind::Code),
            ("vfs_read", None, None, None, FrameKind::Kernel),
        ]
    );
}

#[test]
fn events_split_by_thread_and_by_label() {
    let split = |metric: &str, by: &str| {
        let by: SplitBy = by.parse().unwrap();
        let folder = with(|it| (it.metric, it.split_by) = (Some(metric.into()), vec![by]));
        text(&read_with(&folder, small()).unwrap().stacks)
    };
    assert!(
        split("samples", "thread").starts_with("GC Thread#0;[unknown] 1\nmain;app.Main.main 1\n")
    );
    assert!(split("samples", "label:tid").ends_with("\ntid=42;[unknown] 1\n"));
    assert!(split("lock", "label:class").starts_with("class=app.store.Cache;app.Main.main;"));
}

#[test]
fn a_time_range_takes_whole_samples_and_parts_of_waits() {
    let kept = |metric: &str, range: &str| {
        let folder =
            with(|it| (it.metric, it.time_range) = (Some(metric.into()), range.parse().ok()));
        let profile = read_with(&folder, small()).unwrap();
        [profile.stacks.total(), profile.notes.weight_filtered]
    };
    assert_eq!(["..0.5", "0.5..1", "1.."].map(|it| kept("samples", it)), [[1, 4], [2, 3], [2, 3]]);
    assert_eq!(
        ["..0.5", "0.5.."].map(|it| kept("lock", it)),
        [[10 * MS, 20 * MS], [20 * MS, 10 * MS]]
    );
    assert_eq!(kept("cpu", "..0.001"), [10 * MS, 0]);
}

#[test]
fn ticks_are_as_long_as_the_header_says() {
    let mut bytes = small();
    bytes[56..64].copy_from_slice(&2_500_000_000u64.to_be_bytes());
    assert_eq!(["lock", "cpu"].map(|it| in_metric(it, &bytes).stacks.total()), [12 * MS, 4 * MS]);
}

#[test]
fn allocations_that_were_recorded_in_two_ways_count_once() {
    let buffer = ("ObjectAllocationInNewTLAB", &[0, GET, 1000][..]);
    let outside = ("ObjectAllocationOutsideTLAB", &[0, GET, 200][..]);
    let sample = ("ObjectAllocationSample", &[0, GET, 30][..]);
    let alloc = |chunks: &[&[(&str, &[u64])]]| {
        let bytes =
            Vec::from_iter(chunks.iter().zip(0..).flat_map(|(it, second)| chunk_of(second, it)));
        let profile = in_metric("alloc", bytes);
        (profile.stacks.total(), warnings(&profile).contains("in some chunks"))
    };
    assert_eq!(alloc(&[&[sample, buffer, outside]]), (1200, false));
    assert_eq!(alloc(&[&[outside]]), (200, false));
    assert_eq!(alloc(&[&[sample, outside]]), (30, false));
    assert_eq!(alloc(&[&[sample, buffer], &[], &[sample, outside]]), (1200, false));
    assert_eq!(alloc(&[&[buffer], &[sample]]), (1030, true));
}

#[test]
fn a_truncated_stack_is_marked() {
    let folded = fold_warned(samples(0, &[DEEP, MAIN]), None, "stackdepth");
    assert_eq!(folded, "[cut];app.store.Cache.get 1\napp.Main.main 1\n");
}

#[test]
fn losses_that_the_file_declares_are_told() {
    let bytes = chunk_of(
        0,
        &[
            ("ExecutionSample", &[0, 1, MAIN]),
            ("CPUTimeSample", &[0, MAIN, MS]),
            ("DataLoss", &[0, 100]),
            ("DataLoss", &[0, 20]),
            ("CPUTimeSamplesLost", &[0, 3]),
        ],
    );
    let [samples, cpu] = ["samples", "cpu"].map(|it| warnings(&in_metric(it, &bytes)));
    assert!(samples.contains("lost 120 bytes") && !samples.contains("CPU-time"), "{samples}");
    assert!(cpu.contains("lost 3 CPU-time samples"), "{cpu}");
}

#[test]
fn a_recording_without_samples_names_the_metrics_that_it_has() {
    let bytes = chunk_of(0, &[("Malloc", &[0, 1, READ, 8])]);
    assert!(refusal(&bytes).ends_with("it offers malloc"));
    assert!(read_with(&with_metric("lock"), &bytes).is_err());
    assert_eq!(fold_warned(chunk_of(0, &[]), None, "no weight"), "");
}

/// A chunk with the JVM's two kinds of sample, and with settings.
struct Sampled(Chunk);

/// More stack traces, each a native method that `MAIN` calls.
const DEFLATE: u64 = 2;
const ACCEPT: u64 = 3;
const READ_STREAM: u64 = 4;
const READ_SOCKET: u64 = 5;
const JAVA: &str = "ExecutionSample";
const NATIVE: &str = "NativeMethodSample";

impl Sampled {
    /// Each setting is an event, a name and a value.
    fn new(states: &[&str], settings: &[[&str; 3]]) -> Self {
        let fields =
            "startTime:long sampledThread:*Thread stackTrace:*StackTrace state:*ThreadState";
        let mut types = Vec::from_iter(TYPES.iter().copied().filter(|it| !it.0.ends_with(JAVA)));
        types.extend([
            ("jdk.types.ThreadState", "name:String"),
            ("jdk.ExecutionSample", fields),
            ("jdk.NativeMethodSample", fields),
            ("jdk.ActiveSetting", "startTime:long id:long name:String value:String"),
        ]);
        let called = |key| Chunk::trace(key, false, &[[key, 0, 1], [1, 0, 1]]);
        let mut traces = Vec::from([DEFLATE, ACCEPT, READ_STREAM].map(called));
        traces.push(Chunk::trace(MAIN, false, &[[1, 0, 1]]));
        traces.push(Chunk::trace(READ_SOCKET, false, &[[5, 0, 1], [6, 0, 1], [1, 0, 1]]));
        let mut chunk = Chunk::new(&types);
        chunk.metadata().strings("ThreadState", states).constants("StackTrace", &traces).methods(
            &[
                ["Main", "main", "()V"],
                ["java/util/zip/Deflater", "deflateBytes", "()V"],
                ["sun/nio/ch/Net", "accept", "()V"],
                ["java/io/FileInputStream", "readBytes", "()V"],
                ["sun/nio/ch/FileDispatcherImpl", "read0", "()V"],
                ["sun/nio/ch/SocketDispatcher", "read", "()V"],
            ],
        );
        chunk.strings("String", settings.as_flattened());
        for ([event, ..], at) in settings.iter().zip(0..) {
            let id = types.iter().position(|it| it.0.ends_with(event)).unwrap() as u64 + 2;
            chunk.event("ActiveSetting", &[0, id, 2, 3 * at + 2, 2, 3 * at + 3]);
        }
        Self(chunk)
    }

    /// As `settings=profile` has it.
    fn of_jvm() -> Self {
        Self::new(&["STATE_RUNNABLE"], &[[JAVA, "period", "10 ms"], [NATIVE, "period", "20 ms"]])
    }

    fn sample(&mut self, event: &str, time_ms: u64, thread: u64, trace: u64) -> &mut Self {
        self.0.event(event, &[time_ms * MS, thread, trace, 1]);
        self
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.finish(0)
    }

    /// The weight of Java code, of native code, and of waiting.
    fn weights(&self) -> [u64; 3] {
        let profile = read(self.bytes()).unwrap();
        let java = rows(&profile.stacks).get("Main.main").copied().unwrap_or(0);
        [java, profile.stacks.total() - java, profile.notes.weight_idle]
    }
}

/// Runs the JVM's sampler for `length_ms`. `trace_of` says where a thread is at a time.
fn sample_as_the_jvm(
    threads: u64,
    length_ms: u64,
    trace_of: impl Fn(u64, u64) -> Option<u64>,
) -> Sampled {
    let mut chunk = Sampled::of_jvm();
    for (event, period_ms, most) in [(JAVA, 10, 5), (NATIVE, 20, 1)] {
        let mut last = 0;
        for time_ms in (0..length_ms).step_by(period_ms) {
            let round = (last + 1..=last + threads).map(|it| it % threads);
            let found = round.filter_map(|thread| Some((thread, trace_of(thread, time_ms)?)));
            for (thread, trace) in found.filter(|it| (it.1 == MAIN) == (event == JAVA)).take(most) {
                chunk.sample(event, time_ms, thread + 1, trace);
                last = thread;
            }
        }
    }
    chunk
}

#[test]
fn native_work_is_marked_and_weighed_by_its_period() {
    let mut chunk = Sampled::of_jvm();
    chunk.sample(JAVA, 0, 1, MAIN).sample(NATIVE, 20, 1, DEFLATE).sample(NATIVE, 40, 1, ACCEPT);
    chunk.sample(NATIVE, 60, 1, READ_SOCKET);
    let folded = "Main.main 1\nMain.main;java.util.zip.Deflater.deflateBytes [native] 2\n";
    assert_eq!((&fold(chunk.bytes())[..], chunk.weights()), (folded, [1, 2, 4]));
    assert_eq!(text(&in_metric("samples", chunk.bytes()).stacks), "Main.main 1\n");
    assert_eq!(in_metric("native", chunk.bytes()).stacks.total(), 3);
    let all = read_with(&with(|it| it.all_metrics = true), chunk.bytes()).unwrap();
    assert_eq!(Vec::from_iter(all.stacks.other_metrics().map(|it| it.0)), ["samples", "native"]);
    assert_eq!((&text(&all.stacks)[..], all.notes.records_read), (folded, 4));
}

#[test]
fn weights_follow_the_time_of_threads_however_many_share_the_sampler() {
    const LENGTH_MS: u64 = 120_000;
    // The threads that work, that wait, and that sleep; and how long a piece of work lasts.
    for (working, waiting, asleep, piece_ms) in
        [(1, 0, 0, 500), (1, 1, 0, 1), (1, 8, 3, 700), (4, 30, 0, 3), (24, 2, 9, 50), (2, 0, 40, 1)]
    {
        let trace_of = |thread: u64, time_ms: u64| {
            let mixed = (time_ms / piece_ms * 64 + thread).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let luck = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32;
            match thread {
                _ if thread < working => Some(if luck.is_multiple_of(3) { DEFLATE } else { MAIN }),
                _ => (thread < working + waiting).then_some(ACCEPT),
            }
        };
        let threads = working + waiting + asleep;
        let weights = sample_as_the_jvm(threads, LENGTH_MS, trace_of).weights();
        for (weight, trace) in weights.into_iter().zip([MAIN, DEFLATE, ACCEPT]) {
            let all = (0..threads).flat_map(|it| (0..LENGTH_MS).map(move |ms| trace_of(it, ms)));
            let true_ms = all.filter(|it| *it == Some(trace)).count() as u64;
            assert!(
                (weight * 10).abs_diff(true_ms) <= true_ms / 8,
                "{threads} {trace}: {weight} for {true_ms}"
            );
        }
    }
}

#[test]
fn a_read_is_a_wait_only_if_its_thread_does_nothing_else_for_a_second() {
    assert_eq!(
        sample_as_the_jvm(1, 3000, |_, ms| Some(if ms < 1000 { MAIN } else { READ_STREAM }))
            .weights(),
        [100, 0, 200]
    );
    let busy = |_, ms| Some(if ms % 400 < 200 { MAIN } else { READ_STREAM });
    assert_eq!(sample_as_the_jvm(1, 4000, busy).weights(), [200, 200, 0]);
}

#[test]
fn native_work_without_periods_or_only_waiting_is_refused() {
    let mut chunk = Sampled::new(&["STATE_RUNNABLE"], &[]);
    assert!(refusal(chunk.sample(NATIVE, 0, 2, ACCEPT).bytes()).ends_with("it offers native"));
    assert_eq!(chunk.sample(JAVA, 0, 1, MAIN).weights(), [1, 0, 1]);
    assert!(refusal(chunk.sample(NATIVE, 20, 1, DEFLATE).bytes()).contains("--metric samples"));
    assert_eq!(in_metric("samples", chunk.bytes()).stacks.total(), 1);
}

#[test]
fn an_event_that_was_enabled_and_never_happened_weighs_nothing() {
    let mut chunk = Sampled::new(&["STATE_RUNNABLE"], &[["JavaMonitorEnter", "enabled", "true"]]);
    assert_eq!(in_metric("lock", chunk.sample(JAVA, 0, 1, MAIN).bytes()).stacks.total(), 0);
}

/// The totals are those of async-profiler's converter, with `--cpu` and `--wall`.
#[test]
#[cfg(feature = "gzip")]
fn cpu_and_wall_samples_stay_apart() {
    let mixed = fixture("jfr/recorded/cpu-and-wall.jfr.gz");
    let totals = ["running", "samples", "wall"].map(|it| in_metric(it, &mixed).stacks.total());
    assert_eq!((read(&mixed).unwrap().stacks.total(), totals), (43, [43, 43, 2123]));

    let mut older = Sampled::new(&["STATE_RUNNABLE"], &[["DataLoss", "event", "wall"]]);
    assert!(refusal(older.sample(JAVA, 0, 1, MAIN).bytes()).ends_with("it offers wall"));
}

#[test]
fn an_undefined_stack_in_a_whole_chunk_keeps_its_weight() {
    assert_eq!(fold_warned(samples(0, &[99]), None, "does not define"), "[unknown] 1\n");
}

#[test]
fn a_bad_event_is_skipped_alone() {
    let bytes = chunk_of(
        0,
        &[("Malloc", &[0, 1, MAIN, u64::MAX]), ("Malloc", &[0]), ("Malloc", &[0, 1, MAIN, 8])],
    );
    let profile = in_metric("malloc", bytes);
    assert_eq!((profile.stacks.total(), profile.notes.records_skipped), (8, 2));
    assert!(warnings(&profile).contains("negative") && warnings(&profile).contains("past the end"));
}

#[test]
fn every_cut_after_the_first_chunk_warns_and_keeps_what_is_whole() {
    let (first, second) = (samples(0, &[MAIN]), samples(1, &[GET, GET]));
    for length in 1..second.len() {
        let profile = read([&first, &second[..length]].concat()).unwrap();
        assert_eq!(profile.notes.warnings()[0].kind, WarningKind::Cut, "{length}");
        // An event has 12 bytes.
        assert_eq!(profile.stacks.total(), 1 + u64::from(length >= second.len() - 12), "{length}");
    }
}

#[test]
fn a_cut_chunk_borrows_metadata_only_from_the_chunk_that_it_continues() {
    let cut = |second| {
        let mut chunk = Chunk::new(TYPES);
        let bytes =
            define(&mut chunk).event("ExecutionSample", &[0, 1, MAIN]).metadata().finish(second);
        [&samples(0, &[MAIN]), &bytes[..bytes.len() - 1]].concat()
    };
    assert_eq!(fold_warned(cut(1), None, "kept the events before"), "app.Main.main 2\n");
    assert_eq!(fold_warned(cut(9), None, "without its metadata"), "app.Main.main 1\n");
}

#[test]
fn an_unfinished_chunk_is_read_past_its_stated_size_and_so_is_the_next() {
    let mut unfinished = samples(0, &[MAIN, MAIN, 99]);
    let flushed = samples(0, &[MAIN]).len() as u64;
    unfinished[8..16].copy_from_slice(&flushed.to_be_bytes());
    unfinished[64] = 2;
    let profile = read([unfinished, samples(5, &[MAIN])].concat()).unwrap();
    assert_eq!(text(&profile.stacks), "app.Main.main 3\n");
    assert_eq!((profile.notes.account().read, profile.notes.account().skipped), (4, 1));
    assert!(
        warnings(&profile).contains("never finished") && warnings(&profile).contains("except 1 ")
    );
}

#[test]
fn what_cannot_be_read_at_all_is_refused_with_its_offset() {
    let with_bytes = |at: usize, bytes: &[u8]| {
        let mut changed = small();
        changed[at..at + bytes.len()].copy_from_slice(bytes);
        refusal(changed)
    };
    assert!(with_bytes(4, &[0, 0, 0, 9]).starts_with("byte 0: version 0.9 "));
    assert!(with_bytes(56, &[0; 8]).starts_with("byte 0: the header of a chunk is damaged"));
    assert!(refusal(&small()[..40]).starts_with("byte 0: the recording is cut"));
    assert!(refusal(&small()[..400]).starts_with("byte 68: the recording is cut"));
    let trailed = [&small()[..], b"junk"].concat();
    fold_warned(trailed, None, &format!("byte {}: no chunk starts here", small().len()));
}

#[test]
fn every_encoding_of_a_string_is_read() {
    let name_of = |encoded: &[u8]| {
        let mut chunk = Chunk::new(TYPES);
        chunk
            .metadata()
            .strings("String", &["pooled"])
            .constants("Symbol", &[[&[2], encoded].concat()]);
        fold(define(&mut chunk).event("ExecutionSample", &[0, 1, MAIN]).finish(0))
    };
    assert_eq!(name_of(&[2, 1]), "app.Main.pooled 1\n");
    assert_eq!(name_of(&[5, 1, 0xe9]), "app.Main.é 1\n");
    assert_eq!(name_of(&numbers(&[4, 3, 0xe9, 0xd83d, 0xde00])), "app.Main.é😀 1\n");
    assert_eq!(name_of(b"\x03\x09\xed\x95\x9c\xed\xa0\xbd\xed\xb8\x80"), "app.Main.한😀 1\n");
}

#[test]
fn endless_types_and_counts_cost_no_more_than_their_bytes() {
    let odd = [
        ("x.Empty", ""),
        ("x.Loop", "next:Loop"),
        ("x.Many", "all:[]Empty"),
        ("x.Long", "all:[]long"),
    ];
    for name in ["Empty", "Loop", "Many", "Long"] {
        let mut chunk = Chunk::new(&[TYPES, &odd].concat());
        define(chunk.metadata()).constants(name, &[numbers(&[1, u64::MAX])]);
        let bytes = chunk.event("ExecutionSample", &[0, 1, MAIN]).finish(0);
        assert_eq!(fold_warned(bytes, None, "some constants are lost"), "app.Main.main 1\n");
    }
}

#[test]
fn a_deep_stack_under_very_many_threads_is_refused() {
    let mut chunk = Chunk::new(TYPES);
    let thread = |key: u64| [numbers(&[key, 0, 0]), string(&key.to_string())].concat();
    // Padding makes the frames slow to read, without making many nodes.
    let frames = vec![[1, u64::MAX, u64::MAX]; 5000];
    define(chunk.metadata())
        .constants("Thread", &Vec::from_iter((3..3000).map(thread)))
        .constants("StackTrace", &[Chunk::trace(9, false, &frames)]);
    (3..3000).for_each(|thread| _ = chunk.event("ExecutionSample", &[0, thread, 9]));
    let error =
        read_with(&with(|it| it.split_by = vec![SplitBy::Thread]), chunk.finish(0)).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Limit(Limit::Growth)), "{error}");
}

#[test]
fn any_bytes_in_a_recording_give_a_result_or_an_error() {
    let (whole, byte) = (small(), prop_oneof![0..24u8, any::<u8>(), Just(0xff)]);
    let edits =
        prop::collection::vec((any::<Index>(), byte, prop_oneof![Just(1), 1..10usize]), 1..4);
    proptest!(seeded(5000), |(edits in edits, metric in 0..18u8, kept: u8)| {
        let mut bytes = whole.clone();
        for (place, byte, count) in edits {
            bytes.iter_mut().skip(place.index(whole.len())).take(count).for_each(|it| *it = byte);
        }
        check(&[&[format_number("jfr"), metric, 0, kept, 200][..], &bytes].concat());
    });
}
