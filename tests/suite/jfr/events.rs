//! Which events make which metrics, and what they weigh.

use super::*;

const TIMED: &str = "startTime:long duration:long eventThread:*Thread stackTrace:*StackTrace";
const SETTING: (&str, &str) =
    ("jdk.ActiveSetting", "startTime:long id:long name:String value:String");
/// The bytes of the float 2.5.
const TWO_AND_A_HALF: [u64; 4] = [0x40, 0x20, 0, 0];

/// A chunk with further types, and with settings of the first of those.
fn chunk_with(types: &[(&'static str, &'static str)], settings: &[[&str; 2]]) -> Chunk {
    let is_new = |name| types.iter().all(|it| it.0 != name);
    let usual = TYPES.iter().copied().filter(|it| is_new(it.0) && !it.0.starts_with("profiler."));
    let all = types.iter().copied().chain(usual).chain([SETTING, ("float", "")]);
    let mut chunk = Chunk::new(&Vec::from_iter(all));
    define(chunk.metadata()).strings("String", settings.as_flattened());
    for at in 0..settings.len() as u64 {
        chunk.event("ActiveSetting", &[0, 2, 2, 2 * at + 1, 2, 2 * at + 2]);
    }
    chunk
}

fn folded(metric: &str, input: impl AsRef<[u8]>) -> String {
    text(&in_metric(metric, input).stacks)
}

fn refusal_of(metric: &str, input: impl AsRef<[u8]>) -> String {
    read_with(&with_metric(metric), input).unwrap_err().to_string()
}

fn in_range(metric: &str, range: &str, input: impl AsRef<[u8]>) -> u64 {
    let folder = with(|it| (it.metric, it.time_range) = (Some(metric.into()), range.parse().ok()));
    read_with(&folder, input).unwrap().stacks.total()
}

fn split(metric: &str, by: &str, input: impl AsRef<[u8]>) -> String {
    let by: SplitBy = by.parse().unwrap();
    let folder = with(|it| (it.metric, it.split_by) = (Some(metric.into()), vec![by]));
    text(&read_with(&folder, input).unwrap().stacks)
}

fn further_metrics(main: &str, input: impl AsRef<[u8]>) -> Vec<String> {
    let folder = with(|it| (it.metric, it.all_metrics) = (Some(main.into()), true));
    read_with(&folder, input).unwrap().stacks.other_metrics().map(|it| it.0.into()).collect()
}

#[test]
fn native_locks_and_method_traces_are_metrics() {
    let bytes = fixture("jfr/constructed/native-lock.jfr");
    assert!(refusal(&bytes).ends_with("it offers native-lock, trace"));
    assert_eq!(folded("native-lock", &bytes), "App.main;App.idle 1000000000\n");
    assert_eq!(folded("trace", &bytes), "App.main;App.work 2000000000\n");
}

/// The counts are those in `Events.java`, and the durations those that `jfr print` lists.
#[test]
#[cfg(feature = "gzip")]
fn a_real_recording_has_the_events_that_its_program_made() {
    let bytes = fixture("jfr/recorded/events.jfr.gz");
    let total = |metric| in_metric(metric, &bytes).stacks.total();
    assert_eq!(["exceptions", "jdk.JavaExceptionThrow:count"].map(total), [5, 7]);
    assert_eq!(folded("demo.Order", &bytes), "Events.main;Events.outer 2\n");
    assert_eq!(total("demo.Order:duration"), 25_577_749 + 25_460_564);
    let inner = 10_198_100 + 10_103_950 + 10_092_954 + 10_113_624;
    let own = 33_317_092 + 25_465_632 - inner;
    assert_eq!(
        folded("trace", &bytes),
        format!("Events.main;Events.outer {own}\nEvents.main;Events.outer;Events.inner {inner}\n")
    );
    assert!(refusal_of("io", &bytes).contains("jdk.FileWrite#throttle=off"));
    assert_eq!(
        further_metrics("alloc", &bytes),
        ["io-throttled", "trace", "exceptions", "demo.Order", "demo.Order:duration"]
    );
    let classes = split("alloc", "label:class", &bytes);
    assert!(classes.contains("class=byte[];") && classes.contains("class=java.lang.String[][];"));
    for metric in ["alloc", "io-throttled", "trace", "exceptions", "demo.Order"] {
        assert!(split(metric, "thread", &bytes).lines().any(|it| it.starts_with("main;")));
    }
}

#[test]
fn events_that_name_no_thread_can_be_split_by_thread() {
    for metric in ["alloc", "cpu"] {
        assert!(split(metric, "thread", small()).starts_with("[unknown thread];app.Main.main;"));
    }
    let fields = "startTime:long sampledThread:*Thread eventThread:*Thread stackTrace:*StackTrace";
    let mut chunk = chunk_with(&[("jdk.ExecutionSample", fields)], &[]);
    let bytes = chunk.event("ExecutionSample", &[0, 1, 2, MAIN]).finish(0);
    assert_eq!(split("samples", "thread", bytes), "main;app.Main.main 1\n");
}

#[test]
fn a_type_is_offered_if_it_has_stacks_in_any_chunk() {
    let types = [("app.Query", TIMED), ("app.Tick", TIMED)];
    let first = chunk_with(&types, &[]).event("Tick", &[0, 0, 1, 0]).finish(0);
    let bytes =
        [first, chunk_with(&types, &[]).event("Query", &[0, 7, 1, MAIN]).finish(1)].concat();
    assert!(refusal(&bytes).ends_with("it offers app.Query"));
    assert!(refusal_of("app.Querry", &bytes).ends_with("it offers app.Query"));
    assert_eq!(folded("app.Query", &bytes), "app.Main.main 1\n");
    assert_eq!(folded("app.Query:duration", &bytes), "app.Main.main 7\n");
}

#[test]
fn only_the_most_frequent_further_types_are_kept_with_all_metrics() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
    let mut chunk = chunk_with(&names.map(|it| (it, TIMED)), &[]);
    for (name, count) in names.iter().zip(1..) {
        (0..count).for_each(|_| _ = chunk.event(name, &[0, 0, 1, MAIN]));
    }
    let bytes = chunk.event("ExecutionSample", &[0, 1, MAIN]).finish(0);
    assert_eq!(further_metrics("running", &bytes).join(" "), "samples j i h g f e d c");
    assert_eq!(folded("a", &bytes), "app.Main.main 1\n");
}

#[test]
fn a_batch_of_wall_samples_is_spread_over_its_span() {
    let bytes = fixture("jfr/constructed/wall-batch.jfr");
    let ranges = ["0..1", "5..10", "0..0.1", "0.1..0.15", "0.15..0.2", "9.9..", "0.."];
    assert_eq!(ranges.map(|it| in_range("wall", it, &bytes)), [10, 50, 1, 1, 0, 1, 100]);
}

#[test]
fn a_batch_without_a_span_follows_the_period_that_the_first_chunk_states() {
    let types = [*TYPES.iter().find(|it| it.0.ends_with("WallClockSample")).unwrap()];
    let first = chunk_with(&types, &[["wall", "100000000"]]).finish(0);
    let second = chunk_with(&types, &[]).event("WallClockSample", &[0, 1, MAIN, 20]).finish(1);
    assert_eq!(in_range("wall", "0.5..1.2", [first, second].concat()), 7);

    let first = chunk_with(&types, &[["event", "wall"]]).finish(0);
    assert!(refusal([first, samples(1, &[MAIN])].concat()).ends_with("it offers wall"));
}

#[test]
fn a_throttled_metric_is_refused_once_a_window_has_had_its_share() {
    let reads = |rate, count: u64, gap_ms: u64| {
        let mut chunk =
            chunk_with(&[("jdk.SocketRead", TIMED)], &[["enabled", "true"], ["throttle", rate]]);
        (0..count).for_each(|it| _ = chunk.event("SocketRead", &[it * gap_ms * MS, 5, 1, MAIN]));
        chunk.finish(0)
    };
    for whole in [reads("100/s", 19, 1), reads("100/s", 19, 50), reads("off", 19, 0)] {
        assert_eq!(folded("io", whole), "app.Main.main 95\n");
    }
    assert_eq!(folded("io", reads("100/s", 100, 20)), "app.Main.main 500\n");
    for cut in
        [reads("100/s", 20, 10), reads("6000/m", 20, 1), reads("2/s", 2, 900), reads("0/s", 0, 0)]
    {
        for metric in ["io", "jdk.SocketRead", "jdk.SocketRead:count"] {
            assert!(refusal_of(metric, &cut).ends_with(&format!("--metric {metric}-throttled")));
        }
    }
    assert_eq!(folded("io-throttled", reads("100/s", 20, 1)), "app.Main.main 100\n");
    assert_eq!(
        folded("jdk.SocketRead:count-throttled", reads("100/s", 20, 1)),
        "app.Main.main 20\n"
    );
}

#[test]
fn a_traced_call_leaves_out_those_within_it_on_its_thread() {
    let types = [("jdk.MethodTrace", TIMED)];
    let mut first = chunk_with(&types, &[]);
    first.event("MethodTrace", &[100 * MS, 200 * MS, 1, GET]);
    first.event("MethodTrace", &[400 * MS, 50 * MS, 2, GET]);
    let second = chunk_with(&types, &[]).event("MethodTrace", &[0, 1500 * MS, 1, MAIN]).finish(1);
    let bytes = [first.finish(0), second].concat();
    assert_eq!(
        folded("trace", &bytes),
        "app.Main.main 1300000000\napp.Main.main;app.store.Cache.get 250000000\n"
    );
    assert_eq!(in_range("trace", "..0.2", &bytes), 200 * MS);
}

#[test]
fn async_profilers_waits_are_summed_as_its_converter_sums_them() {
    let mut chunk = chunk_with(&[("jdk.JavaMonitorEnter", TIMED)], &[["lock", "1000"]]);
    chunk
        .event("JavaMonitorEnter", &[0, 10, 1, MAIN])
        .event("JavaMonitorEnter", &[0, 2500, 1, MAIN]);
    assert_eq!(folded("lock", chunk.finish(0)), "app.Main.main 2510\n");
}

#[test]
fn datadogs_samples_have_their_weights() {
    let sample = "startTime:long eventThread:*Thread stackTrace:*StackTrace weight:long";
    let object = "startTime:long eventThread:*Thread stackTrace:*StackTrace size:long weight:float";
    let types = [
        ("datadog.ExecutionSample", sample),
        ("datadog.MethodSample", sample),
        ("datadog.ObjectSample", object),
        ("datadog.HeapLiveObject", object),
    ];
    let chunk = |second, size| {
        let object = [[0, 1, MAIN, size], TWO_AND_A_HALF].concat();
        let mut chunk = chunk_with(&types, &[]);
        chunk.event("ExecutionSample", &[0, 1, MAIN, 1]).event("MethodSample", &[0, 1, MAIN, 3]);
        chunk.event("ObjectSample", &object).event("HeapLiveObject", &object).finish(second)
    };
    let bytes = [chunk(0, 100), chunk(1, 40)].concat();
    assert_eq!(fold(&bytes), "app.Main.main 2\n");
    let totals =
        ["samples", "wall", "alloc", "live"].map(|it| in_metric(it, &bytes).stacks.total());
    assert_eq!(totals, [2, 6, 350, 100]);

    let both = [bytes, samples(9, &[MAIN])].concat();
    assert!(refusal(&both).ends_with("--metric jdk.ExecutionSample or datadog.ExecutionSample"));
    assert_eq!(folded("datadog.ExecutionSample", &both), "app.Main.main 2\n");
}
