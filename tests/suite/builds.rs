//! Compilers' and build tools' timings: the cases that the fixtures do not show.

use collapse_any::Sources;
use collapse_any::report::gantt::Gantt;

use crate::support::*;

#[test]
fn ghc_phases_of_parallel_modules_do_not_nest() {
    let log = "*** CodeGen [A]:\n*** Simplifier [B]:\nCodeGen [A]: alloc=1 time=2.0\n*** systool:as:\n\
               systool:as: alloc=1 time=0.5\npkg> *** Inner [B]:\npkg> Inner [B]: alloc=1 time=1.0\nSimplifier [B]: alloc=9 time=4.0\n";
    assert_eq!(
        fold(log),
        "A;CodeGen 2000000\nB;Simplifier 3000000\nB;Simplifier;Inner 1000000\nsystool:as 500000\n"
    );
    fold_warned(format!("{log}*** Desugar [C]:\n"), 9, "never ends");
}

#[test]
fn a_ghc_preprocessor_is_inside_the_search_even_without_marks() {
    let rows = "systool:cpp: alloc=1 time=1.0\nChasing dependencies: alloc=5 time=3.0\n";
    assert_eq!(
        fold(rows),
        "Chasing dependencies 2000000\nChasing dependencies;systool:cpp 1000000\n"
    );
}

#[test]
fn an_eventlog_has_capabilities_and_times_and_survives_a_cut() {
    let log = fixture("ghc-eventlog/two-capabilities.eventlog");
    let split = with(|it| it.split_by = vec!["thread".parse().unwrap()]);
    let stacks = read_with(&split, &log).unwrap().stacks;
    assert_eq!(stacks.view().find(["capability 1"]).unwrap().total(), 2_740_000_000);
    let part = |range: &str| {
        read_with(&with(|it| it.time_range = range.parse().ok()), &log).unwrap().stacks.total()
    };
    assert!(part("..1") > 0 && part("1..") > 0 && part("..1") + part("1..") == stacks.total());
    let cut = read(&log[..log.len() - 3000]).unwrap();
    assert!(
        (1..stacks.total()).contains(&cut.stacks.total())
            && cut.notes.warnings()[0].message.contains("truncated")
    );
    assert!(refusal(&log[..3000]).contains("truncated"));
}

#[test]
fn a_heap_label_may_hold_operators_and_half_a_census_does_not_count() {
    let heap = "JOB \"a\"\nBEGIN_SAMPLE 1\n(1)f/</>/g.\\//=/main\t8\nEND_SAMPLE 1\n";
    assert_eq!(fold(heap), "main;/=;g.\\;</>;f 8\n");
    assert_eq!(
        fold_warned(format!("{heap}BEGIN_SAMPLE 2\nbig\t900\n"), 5, "never ends"),
        fold(heap)
    );
}

#[test]
fn gcc_names_a_file_only_if_the_log_leaves_no_doubt() {
    let report = "Execution times (seconds)\n expand  :   0.01 ( 9%) usr   0.00 ( 0%) sys   0.02 (100%) wall    1093 kB (88%) ggc\n \
                  TOTAL  :   0.01             0.00             0.02               1243 kB\n";
    let [a, b] = ["a", "b"].map(|name| format!("gcc -c {name}.c -o {name}.o\n"));
    assert_eq!(
        fold(format!("{a}{report}{b}{report}")),
        "a.c;expand 20000000\nb.c;expand 20000000\n"
    );
    assert_eq!(fold(format!("{a}{b}{report}{report}")), "expand 40000000\n");
    let error = read_with(&with_metric("user"), fixture("gcc-time-report/gcc16.txt")).unwrap_err();
    assert!(error.to_string().contains("only wall time"));
}

const GCC_REPORT: &str =
    "Time variable  wall  GGC\n expand : 0.02 (100%)  9k (100%)\n TOTAL : 0.02  9k\n";

#[test]
fn gcc_names_no_file_of_a_command_that_compiles_several() {
    let log =
        format!("gcc -c a.c b.c\n{GCC_REPORT}{GCC_REPORT}gcc -c c.c -MF d.c -o e.c\n{GCC_REPORT}");
    assert_eq!(fold(log), "c.c;expand 20000000\nexpand 40000000\n");
}

#[test]
fn gcc_skips_a_report_whose_timer_wrapped_and_sees_a_cut_command() {
    for wrapped in ["18446744070.90", "18446744073.71"] {
        let log = GCC_REPORT.replace("0.02", wrapped) + GCC_REPORT;
        assert_eq!(fold_warned(log, 1, "wrapped"), "expand 20000000\n");
    }
    fold_warned(format!("{GCC_REPORT}[2/5] gcc -O1"), 4, "cut");
}

#[test]
fn ghc_counts_a_phase_once_if_it_prints_both_kinds_of_line() {
    let phase = |name| {
        format!(
            "*** {name} [A]:\n!!! {name} [A]: finished in 1.23 milliseconds, allocated 1.000 megabytes\n{name} [A]: alloc=1048570 time=1.234\n"
        )
    };
    assert_eq!(fold(phase("Parser") + &phase("Desugar")), "A;Desugar 1234000\nA;Parser 1234000\n");
    let interface = "CodeGen [Data.Tree]: alloc=1 time=1.0\nWriteIface [Out/Data/Tree.dyn_hi]: alloc=1 time=2.0\n";
    assert_eq!(fold(interface), "Data.Tree;CodeGen 1000000\nData.Tree;WriteIface 2000000\n");
}

#[test]
fn lanes_are_as_many_as_the_jobs_at_once() {
    let gantt = Gantt::read(
        &Sources::new([fixture_path("ninja-log/two-outputs.txt")]).unwrap(),
        &Default::default(),
    )
    .unwrap();
    let lanes = gantt
        .lanes()
        .iter()
        .map(|lane| (lane.jobs.len(), lane.busy_ns / 1_000_000, lane.build_ns / 1_000_000));
    assert_eq!(Vec::from_iter(lanes), [(3, 1797, 1797), (2, 65, 1797)]);
    let (mut csv, mut svg) = (Vec::new(), Vec::new());
    gantt.write_csv(&mut csv).and_then(|()| gantt.write_svg(&mut svg)).unwrap();
    assert!(
        String::from_utf8(csv).unwrap().contains("\nobj/src/main.o,o,37000000,29000000,2,3.6%,")
    );
    let svg = String::from_utf8(svg).unwrap();
    assert!(
        roxmltree::Document::parse(&svg).is_ok()
            && svg.contains("5 jobs over 1.80 s, in 2 lanes, 51.8% busy")
    );
}

#[cfg(feature = "json")]
mod traces {
    use super::*;

    #[test]
    fn every_job_of_cargo_and_dune_is_in_a_lane() {
        for (name, jobs) in [
            ("cargo-timings/made-shortened.html", 6),
            ("chrome-trace/dune2.json", 16),
            ("chrome-trace/made-dune3-processes.json", 15),
        ] {
            let gantt =
                Gantt::read(&Sources::new([fixture_path(name)]).unwrap(), &Default::default())
                    .unwrap();
            assert_eq!(gantt.lanes().iter().map(|lane| lane.jobs.len()).sum::<usize>(), jobs);
            assert_eq!(
                gantt.lanes().iter().map(|lane| lane.busy_ns).sum::<u64>(),
                read(fixture(name)).unwrap().stacks.total()
            );
        }
    }

    #[test]
    fn async_spans_nest_by_id_and_yield_to_others() {
        let spans = r#"{"ph":"b","name":"a","id":1,"ts":0},{"ph":"b","name":"b","id":2,"ts":1},{"ph":"b","name":"c","id":1,"ts":2},
            {"ph":"e","name":"c","id":1,"ts":4},{"ph":"e","name":"a","id":1,"ts":5},{"ph":"e","name":"b","id":2,"ts":9}"#;
        assert_eq!(fold(format!("[{spans}]")), "a 3000\na;c 2000\nb 8000\n");
        assert_eq!(
            fold(format!(r#"[{spans},{{"ph":"X","name":"x","ts":0,"dur":1}}]"#)),
            "x 1000\n"
        );
    }

    #[test]
    fn scalas_pauses_are_not_added_and_its_categories_are_labels() {
        let trace = r#"[{"cat":"run","name":"scalac-1","ph":"X","tid":"1","ts":0,"dur":10},
            {"cat":"implicit","name":"?[Show]","ph":"X","tid":"1","ts":2,"dur":3},
            {"cat":"scalac","name":"G1 Young Generation","ph":"X","tid":"GC","ts":3,"dur":4}]"#;
        assert_eq!(fold(trace), "scalac-1 7000\nscalac-1;?[Show] 3000\n");
        let split =
            read_with(&with(|it| it.split_by = vec!["label:cat".parse().unwrap()]), trace).unwrap();
        assert_eq!(
            text(&split.stacks),
            "cat=implicit;scalac-1;?[Show] 3000\ncat=run;scalac-1 7000\n"
        );
    }
}
