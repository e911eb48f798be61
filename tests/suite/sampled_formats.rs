//! Rules of the sampling profilers' formats that no fixture shows.

use collapse_any::collapse::{Quantity, SplitBy, guess, perf};
use collapse_any::{Format, Input, Unit, WarningKind};

use crate::support::*;

const SAMPLE: &str = "app 7 1.5:        100 cycles: \n\t1f leaf+0x1 (/a)\n\t2f main+0x2 (/a)\n\n";

#[test]
fn perf_frames_may_have_lost_their_tabs() {
    let pasted = "java 19983 cycles: \n    1f leaf (/a)\n    2f main (/a)\n\n";
    assert_eq!(fold(pasted), "java;main;leaf 1\n");
}

#[test]
fn perf_skips_a_sample_whose_period_is_junk() {
    for junk in ["1?0", "-10", "NaN"] {
        let script = SAMPLE.to_owned() + &SAMPLE.replace("100", junk);
        assert_eq!(fold_warned(script, 5, junk), "app;main;leaf 100\n");
    }
}

#[test]
fn perf_takes_no_chatter_for_a_sample() {
    let script = format!("Chunks lost 6\n{SAMPLE}exit status 1\n");
    assert_eq!(fold_warned(&script, 1, "no sample"), "app;main;leaf 100\n");
    assert_eq!(fold("idle 3\n\napp 7\n\t1f main\n\nidle 3\n\n"), "app;main 1\nidle 2\n");
}

#[test]
fn perf_drops_a_sample_that_nul_bytes_damaged() {
    let script = SAMPLE.replace("main", "m\0\0\0") + SAMPLE;
    assert_eq!(fold_warned(script, 1, "NUL"), "app;main;leaf 100\n");
}

#[test]
fn perf_says_which_events_it_left_out() {
    let script = SAMPLE.to_owned() + &SAMPLE.replace("cycles", "faults:u").repeat(2);
    fold_warned(&script, None, "folded the event cycles and left out faults (2 samples)");

    let mut options = perf::Options::default();
    options.event_filter = Some("misses".into());
    let error = read_with(&perf::Folder::from(options), script).unwrap_err().to_string();
    assert!(error.contains("cycles (1 samples), faults (2 samples)"), "{error}");
}

fn sample_of(event: &str) -> String {
    SAMPLE.replace("cycles", event).replace("leaf", &format!("in_{}", &event[..2]))
}

#[test]
fn perf_folds_the_clock_or_cycles_whichever_event_fired_first() {
    let cases = [
        (["faults", "cpu-clock/freq=99/", "cycles:u"], "cp"),
        (["sched:sched_switch", "cs", "cycles:P"], "cy"),
    ];
    for (mut events, expected) in cases {
        for _ in 0..3 {
            events.rotate_left(1);
            let profile = read(events.map(sample_of).concat()).unwrap();
            assert_eq!(text(&profile.stacks), format!("app;main;in_{expected} 100\n"));
            assert_eq!(
                (profile.stacks.quantity(), profile.notes.records_read),
                (Quantity::CpuTime, 1)
            );
        }
    }
    let script = sample_of("faults") + SAMPLE;
    let as_inferno = read_with(&with(|it| it.inferno_defaults = true), script).unwrap();
    assert_eq!(text(&as_inferno.stacks), "app;main;in_fa 100\n");
}

#[test]
fn perf_without_a_clock_folds_the_first_declared_event_or_the_most_frequent() {
    let declared = |events: &[&str]| {
        let line = |event| format!("# event : name = {event}, , id = {{ 1, 2 }}, type = 1\n");
        events.iter().map(line).collect::<String>()
    };
    let raw = "msr/event=0x0,umask=0/";
    for script in [sample_of("cs") + &sample_of(raw), sample_of(raw) + &sample_of("cs")] {
        let whole = declared(&["dummy:u", raw, "cs"]) + &script;
        assert_eq!(fold_warned(whole, None, "left out cs"), "app;main;in_ms 100\n");
        assert_eq!(fold_warned(&script, None, "left out msr"), "app;main;in_cs 100\n");
        let more = script.clone() + &sample_of(raw);
        assert_eq!(fold_warned(more, None, "left out cs"), "app;main;in_ms 200\n");
        let silent = refusal(declared(&["cs", "cycles", raw]) + &script);
        assert!(silent.contains("no sample of the event cycles; --event-filter"), "{silent}");
    }
    let unnamed = SAMPLE.replace(" cycles:", "");
    assert!(refusal(declared(&["cycles", "cs"]) + &unnamed).contains("-F +event"));
}

#[test]
fn a_late_clock_folds_as_if_it_had_been_asked_for_on_any_threads() {
    let sample = |at: usize| {
        let events = ["faults", "cycles", "cpu-clock:u", "cpu-clock:k"];
        let event = events[at % (1 + at / 150).min(4)];
        let frames = format!("\t1 f{} (/a)\n\t2 main (/a)\n", at % 7).repeat(at % 5);
        format!("t{} 7 {at}.5: {} {event}:\n{frames}\n", at % 3, at % 11)
    };
    let script = (0..900).map(sample).collect::<String>() + "t 7 901.5: 9 cpu-clock:\n\t1 cu";
    let changes: [&dyn Fn(&mut guess::Options); 5] = [
        &|_| (),
        &|it| it.all_metrics = true,
        &|it| it.flags.push(("no-comm".into(), String::new())),
        &|it| it.split_by = vec![SplitBy::Thread],
        &|it| (it.metric, it.time_range) = (Some("samples".into()), "400..700".parse().ok()),
    ];
    for change in changes {
        let outcome = |threads, filter: Option<&str>| {
            let folder = with(|it| {
                it.nthreads = threads;
                it.flags.extend(filter.map(|event| ("event-filter".into(), event.into())));
                change(it);
            });
            let input = Input::new(script.as_bytes()).unwrap().with_read_size(512);
            let profile = folder.read(input).unwrap();
            let (stacks, notes) = (&profile.stacks, &profile.notes);
            let samples = stacks.view_of("samples").map(|view| view.root().total());
            (text(stacks), stacks.unit().clone(), samples, notes.account(), notes.records_read)
        };
        let asked = outcome(1, Some("cpu-clock"));
        assert_eq!([1, 4].map(|threads| outcome(threads, None)), [asked.clone(), asked]);
    }
}

#[test]
fn perf_recordings_of_different_events_are_not_summed() {
    let mut cycles = read(SAMPLE).unwrap();
    assert!(cycles.merge(read(SAMPLE.replace("cycles", "cpu_atom/cycles/P")).unwrap()).is_ok());
    assert!(cycles.merge(read(SAMPLE.replace("cycles", "cpu-clock")).unwrap()).is_err());
}

#[test]
fn perf_keeps_the_function_of_an_event_with_colons() {
    let events = [
        "INST_RETIRED.ANY_P:pinned",
        "cycles:u=1",
        "skl::MEM_LOAD:L3:ldlat=64:precise=2",
        "mem:0x10:rw",
    ];
    for event in events {
        for frame in ["           401234 f+0x14 (/a)", " ffffffff81000000 f", "401234 f (/a)"] {
            assert_eq!(fold(format!("app 7 1.5:  9 {event}: {frame}\n")), "app;f 9\n", "{event}");
        }
    }
    let both = sample_of("cycles:u=1:k=0") + &sample_of("cycles:k:pinned:period=9");
    assert_eq!(fold(both), "app;main;in_cy 200\n");
}

#[test]
fn perf_tells_a_payload_from_the_frame_after_it() {
    let line = "app 7 1.5: workqueue:activate: work ffff88810a2b3c40 function update";
    assert_eq!(fold(format!("{line}\n")), "app 1\n");
    assert_eq!(fold(format!("{line} ffffffff81000000 f+0x1 ([kernel.kallsyms])\n")), "app;f 1\n");
}

#[test]
fn the_unit_of_a_perf_event_ignores_how_it_was_sampled() {
    let measure = |event| {
        let stacks = read(sample_of(event)).unwrap().stacks;
        (stacks.unit().clone(), stacks.quantity())
    };
    for clock in
        ["cpu-clock/period=1000/", "task-clock/freq=99,call-graph=fp/u", "software/cpu-clock/P"]
    {
        assert_eq!(measure(clock), (Unit::Nanoseconds, Quantity::CpuTime), "{clock}");
    }
    assert_eq!(measure("offcpu-time"), (Unit::Nanoseconds, Quantity::Waiting));
    assert_eq!(measure("cpu/cycles,period=9/u"), measure("cycles"));
    assert_ne!(measure("cycles/cmask=1,inv/"), measure("cycles"));
    assert_ne!(measure("probe:time"), measure("probe:period"));
}

#[test]
fn perf_takes_the_time_of_a_scheduler_tracepoint_from_its_payload() {
    let header = "sched:sched_stat_runtime: comm=app pid=7 runtime=4000 [ns] vruntime=9 [ns]";
    let script = SAMPLE.replace("100 cycles: ", header);
    let stacks = read(&script).unwrap().stacks;
    assert_eq!((&text(&stacks)[..], stacks.unit()), ("app;main;leaf 4000\n", &Unit::Nanoseconds));
    let as_inferno = read_with(&with(|it| it.inferno_defaults = true), script).unwrap();
    assert_eq!(as_inferno.stacks.total(), 1);
}

#[test]
fn perf_warns_of_a_cut_at_any_line_inside_a_sample() {
    for last in [SAMPLE.to_owned(), sample_of("faults")] {
        for (lines, threads) in (0..=4).flat_map(|lines| [(lines, 1), (lines, 4)]) {
            let script =
                SAMPLE.repeat(200) + &String::from_iter(last.split_inclusive('\n').take(lines));
            let input = Input::new(script.as_bytes()).unwrap().with_read_size(512);
            let notes = with_threads(threads).read(input).unwrap().notes;
            let cut = notes.warnings().iter().find(|it| it.kind == WarningKind::Cut);
            assert_eq!(cut.and_then(|it| it.line), (lines % 4 > 0).then_some(801), "{lines}");
        }
    }
}

#[test]
fn perf_reads_lost_samples_metrics_and_an_unknown_processor() {
    let lost = format!("{SAMPLE}app 7 1.6: PERF_RECORD_LOST lost 41\n");
    assert_eq!(fold_warned(lost, None, "perf lost 41 samples"), "app;main;leaf 100\n");
    let metric = format!("{SAMPLE}app 7 1.5: \tmetric:    0.50  insn per cycle\n");
    assert_eq!(fold(metric), "app;main;leaf 100\n");
    assert_eq!(fold(SAMPLE.replace(" 7 ", " 7 [-01] ")), "app;main;leaf 100\n");
}

#[test]
fn a_time_range_is_refused_for_summed_off_cpu_time() {
    let waited = sample_of("offcpu-time");
    let script = waited.clone() + &waited.replace("1.5", "18446744069.414584");
    assert_eq!(fold(&script), "app;main;in_of 200\n");
    let error = read_with(&with(|it| it.time_range = "0..1".parse().ok()), script).unwrap_err();
    assert!(error.to_string().contains("--off-cpu-thresh"), "{error}");
}

#[test]
fn perf_without_comm_merges_threads() {
    let mut options = perf::Options::default();
    options.no_comm = true;
    let profile = read_with(
        &perf::Folder::from(options),
        SAMPLE.to_owned() + &SAMPLE.replace("app", "pool 2"),
    );
    assert_eq!(text(&profile.unwrap().stacks), "main;leaf 200\n");
}

#[test]
fn perf_is_right_after_its_memo_has_filled_and_rested() {
    let name = "n".repeat(4000);
    let sample =
        |n: usize| format!("app 7 1.5: 1 cycles:\n\t1 leaf (/a)\n\t{n:x} {name}{} (/a)\n\n", n % 2);
    let folded = fold((0..8000).map(sample).collect::<String>());
    assert_eq!(folded, format!("app;{name}0;leaf 4000\napp;{name}1;leaf 4000\n"));
    let sample = |n: usize| format!("app 7 1.5: 1 cycles:\n\t1 leaf (/a)\n\t{n:x} f (/a)\n\n");
    assert_eq!(fold((0..20_000).map(sample).collect::<String>()), "app;f;leaf 20000\n");
}

#[test]
fn dtrace_does_not_take_a_junk_count_for_a_frame() {
    let stacks = "\n  a`f\n  3\n\n  a`g\n  -4\n\n  a`h\n  5\n";
    assert_eq!(fold_warned(stacks, 6, "negative"), "a`f 3\na`h 5\n");
}

#[test]
fn folded_text_may_start_with_one_very_long_stack() {
    let folded = format!("{}leaf 1\n", "a_frame_with_a_long_name;".repeat(90_000));
    assert_eq!(fold(&folded), folded);
}

#[test]
fn xctrace_skips_a_row_whose_weight_is_junk() {
    let row = |weight| {
        format!("<row><weight>{weight}</weight><backtrace><frame name='f'/></backtrace></row>\n")
    };
    let xml = format!("<trace-query-result>{}{}</trace-query-result>", row("5"), row("x"));
    assert_eq!(fold_warned(xml, 2, "\"x\""), "f 5\n");
}

#[test]
fn dtrace_keys_may_start_with_a_digit_or_share_a_line_with_the_count() {
    let stacks = "\n  7z\n\n  a`f\n  3\n\n  a`g\n  bash      12\n\n  a`h\n  9p\n  a`i\n  5\n";
    assert_eq!(fold(stacks), "a`f;7z 3\na`i;9p;a`h 5\nbash;a`g 12\n");
}

#[test]
fn perf_without_thread_ids_or_with_untimed_records() {
    assert_eq!(fold(SAMPLE.replace(" 7 ", " ")), "app;main;leaf 100\n");
    let untimed = "app 7 PERF_RECORD_MMAP2 7/7: x\n".to_owned() + &SAMPLE.replace("1.5:", "");
    assert_eq!(fold(untimed), "app;main;leaf 100\n");
}

#[test]
fn folded_text_is_detected_whatever_its_names_look_like() {
    for line in ["tile 64 64 64 9\n", "[{closure}];a 5\n", "main;step 3 0.5: warm;f 3\n"] {
        assert_eq!(fold(line), line);
    }
}

#[test]
fn bpftrace_ignores_other_maps() {
    let scalars: String = (0..2000).map(|n| format!("@t[{n}]: 99999999999999999999\n")).collect();
    assert_eq!(fold(scalars + "@[\n  f+1\n]: 5\n"), "f+1 5\n");
}

#[test]
fn a_perf_header_that_starts_with_its_time_is_no_source_line() {
    let sample = "  855.461630:    2004008 cpu-clock:ppp:      5632c9265135 leaf (/srv/p)\n";
    assert_eq!(fold(sample.repeat(3)), "leaf 6012024\n");
}

#[test]
fn a_table_with_long_numbers_is_not_perf() {
    for separator in ["\t", " "] {
        let row = ["0", "579", "1798214553448999904", "a.o", "7ab5b4296ca7055f\n"].join(separator);
        assert!(refusal(row.repeat(3)).contains("not a recognised"));
    }
}
