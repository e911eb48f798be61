//! Rules of the core formats that no fixture shows. Expected values are worked out by hand.

use proptest::prelude::*;

use crate::support::*;

const VTUNE: &str = "Function Stack,CPU Time:Self,Module\n";

#[test]
fn vtune_times_take_units_and_exponents() {
    let rows = "a,2e-03,\nb,3 ms,\nc,4000usec,\nd,\"0,005\",\ne,0.5005,\nf,0.0025s,\n";
    let report = format!("{VTUNE}{rows}");
    assert_eq!(
        fold(&report),
        "a 2000000\nb 3000000\nc 4000000\nd 5000000\ne 500500000\nf 2500000\n"
    );
    let in_ms = read_with(&with_metric("ms"), report).unwrap();
    assert_eq!(text(&in_ms.stacks), "a 2\nb 3\nc 4\nd 5\ne 500\nf 3\n");
}

#[test]
fn vtune_counts_may_be_grouped() {
    let report = "Function Stack;Clockticks:Self\na;10,838,241\nb;10.838.241\nc;12.0\nd;1.5\n";
    assert_eq!(fold_warned(report, 5, "1.5"), "a 10838241\nb 10838241\nc 12\n");
}

#[test]
fn vtune_quotes() {
    let rows = "\"say \"\"hi\"\", x\",1,\"m,n\"\n\" a\"b\",1,m\n";
    assert_eq!(
        fold(format!("{VTUNE}{rows}")),
        "m,n`say \"hi\", x 1000000000\nm,n`say \"hi\", x;m`a\"b 1000000000\n"
    );
}

#[test]
fn a_quoted_cell_may_have_line_breaks_but_a_stray_quote_swallows_no_row() {
    assert_eq!(fold("pass name,time\n\"a\n\nb\",1s\nc,2s\n"), "a  b 1000000000\nc 2000000000\n");
    let stray = format!("{VTUNE}main,0,m\n \"a\n \"b, c\",1,m\n d,2,m\n");
    assert_eq!(
        fold_warned(stray, 3, "skipped"),
        "m`main;m`b, c 1000000000\nm`main;m`d 2000000000\n"
    );
}

#[test]
fn vtune_says_what_to_run_in_place_of_gprof_cc() {
    for separator in ["  ", ","] {
        let header =
            ["Index", "% CPU Time:Total", "CPU Time:Self", "CPU Time:Children", "Name", "Index\n"];
        assert!(refusal(header.join(separator)).contains("-report top-down"));
    }
}

#[test]
fn vtune_does_not_misread_an_unquoted_decimal_comma() {
    assert!(refusal(format!("{VTUNE}main,0,250000,app\n")).contains("decimal comma"));
}

#[test]
fn vtune_tree_ends_at_another_table_but_joined_reports_are_summed() {
    let pasted = format!("{VTUNE}a,1,m\n\nTask,Time,Count\nb,2,3\n");
    assert_eq!(fold_warned(pasted, 4, "ends"), "m`a 1000000000\n");
    assert_eq!(fold(format!("{VTUNE}a,1,m\n").repeat(2)), "m`a 2000000000\n");
}

#[test]
fn ghc_rows_add_up_to_the_stated_totals() {
    let report = fixture("ghcprof/primes-detail.prof");
    let total = |metric| read_with(&with_metric(metric), &report).unwrap().stacks.total();
    assert_eq!((total("ticks"), total("bytes")), (768, 705_488_344));
}

#[test]
fn ghc_warns_when_whole_rows_are_missing() {
    for name in ["ghcprof/primes-detail.prof", "ghcprof/primes-p.prof"] {
        let report = fixture_text(name);
        let kept: String =
            report.split_inclusive('\n').filter(|l| !l.contains("isPrime")).collect();
        fold_warned(kept, None, "rows are missing");
    }
}

#[test]
fn ghc_names_the_flag_for_ticks() {
    let error = read_with(&with_metric("ticks"), fixture("ghcprof/primes-p.prof")).unwrap_err();
    assert!(
        error.to_string().contains("time, alloc, entries") && error.to_string().contains("+RTS -P")
    );
}

const GHC_JSON: &str = r#"{"program": "p", "arguments": [], "rts_arguments": [], "cost_centres": [
{"id": 1, "label": "a\u00e9\"\q", "module": "M", "src_loc": "", "is_caf": false}], "profile": "#;

#[test]
fn ghc_json_keeps_the_nodes_before_a_cut() {
    let tree = r#"{"id": 1, "ticks": 3, "children": [{"id": 9, "ticks": 4, "children": [{"id": 1, "ticks": 55"#;
    let folded = fold_warned(format!("{GHC_JSON}{tree}"), 2, "cut");
    assert_eq!(folded, "M.aé\"\\q 3\nM.aé\"\\q;[unknown 9] 4\n");
}

#[test]
fn ghc_json_nests_deeply() {
    let (open, close) = (r#"{"id": 1, "ticks": 1, "children": ["#, "]}");
    let report = format!("{GHC_JSON}{}{}}}", open.repeat(50_000), close.repeat(50_000));
    assert_eq!(read(report).unwrap().stacks.total(), 50_000);
}

#[test]
fn scala_total_is_the_sum_of_the_column() {
    let log = fixture_text("scala3-profile/scala3-three-runs.csv");
    let phases =
        log.lines().filter(|line| line.starts_with("EventType(") && !line.contains("(GC)"));
    let run_ns = phases.map(|line| line.split(',').nth(10).unwrap().parse::<u64>().unwrap());
    assert_eq!(read(&log).unwrap().stacks.total(), run_ns.sum::<u64>());
}

#[test]
fn scala_clock_may_be_negative_and_output_empty() {
    let log = "info, 1, version, 2, output, \nmain,-90,10,1,1,p,,0,1,a,b,100,0,0,0,0,0 \n\
               GC,-100,-60,0, 0,n,end of minor GC,c,1\n";
    assert_eq!(fold(log), ".;p 70\n.;p;[gc] 30\n");
}

#[test]
fn pass_csv_follows_a_later_header() {
    let csv = "pass name,time\nfile=a.ml/,1s\ntime,pass name\n2s,file=a.ml/\n";
    assert_eq!(fold(csv), "a.ml 3000000000\n");
}

#[test]
fn pass_csv_reads_three_decimals_like_any_other_number() {
    for ms in (1..10_000).step_by(37) {
        let fold =
            |zeros| fold(format!("pass name,time\na,{}.{:03}{zeros}s\n", ms / 1000, ms % 1000));
        assert_eq!([fold(""), fold("0")], [(); 2].map(|()| format!("a {ms}000000\n")));
    }
}

#[test]
fn pass_csv_lists_its_metrics() {
    let error = read_with(&with_metric("x"), fixture("pass-csv/made-example.csv")).unwrap_err();
    assert!(error.to_string().ends_with("time, counter:reload, counter:spill"), "{error}");
}

#[test]
fn ocaml_warns_of_a_damaged_time() {
    let folded = fold_warned("0.005s m.ml\n  0.0?2s typing\n0.001s other\n", 2, "0.0?2s");
    assert_eq!(folded, "m.ml 5000000\nother 1000000\n");
}

#[test]
fn xml_times_round_half_up_in_decimal() {
    let call = |name, time| {
        format!("<call function='{name}' info=''>\n<total time='{time}' />\n</call>\n")
    };
    let calls = [call("a", "1.5e-09"), call("b", "0.0000000024999999999999999"), call("c", "1E2")];
    assert_eq!(
        fold(format!("<timings>\n{}</timings>", calls.concat())),
        "a 2\nb 2\nc 100000000000\n"
    );
}

#[test]
fn xml_never_expands_what_a_doctype_declares() {
    let xml = "<!DOCTYPE timings [<!ENTITY e \"<call>\">]><timings><call function=\"&e;\">\
               <total time=\"1e-9\"/></call></timings>";
    assert_eq!(fold_warned(xml, 1, "well-formed"), "&e: 1\n");
}

#[test]
fn xml_reads_on_after_an_ill_formed_unknown_tag() {
    let xml =
        "<timings><note a='it's'/> a <b it's <call function='f'><total time='1'/></call></timings>";
    assert_eq!(fold(xml), "f 1000000000\n");
}

#[test]
fn ghc_json_arguments_may_look_like_its_keys() {
    let report = GHC_JSON.replacen("[]", r#"["{"profile": {"name": "x"}}"]"#, 1)
        + r#"{"id": 1, "ticks": 3}}"#;
    assert_eq!(read(report).unwrap().stacks.total(), 3);
}

#[test]
fn ghc_json_keys_may_be_reordered_or_added() {
    let report = r#"{"profile": {"children": [], "ticks": 3, "new": 0, "id": 1},
        "cost_centres": [{"module": "M", "new": "x", "label": "f", "id": 1}], "program": "p"}"#;
    assert_eq!(fold(report), "M.f 3\n");
}

#[test]
fn scala_run_appended_to_a_cut_line_stays_its_own() {
    let (info, row) = ("info, 1, version, 2, output, ", "main,0,9,1,1,p,,0,1,main,9,0,0,0,0,0 \n");
    for cut in ["GC,1,2,0, 0,n,end of minor GC,Alloc", "main,0,9,1", "info, 2, vers"] {
        assert_eq!(
            fold_warned(format!("{info}a\n{row}{cut}{info}b\n{row}"), 3, "cut"),
            "a;p 9\nb;p 9\n"
        );
    }
}

#[test]
fn vtune_keeps_the_frame_of_a_row_that_a_comma_split() {
    let report = format!("{VTUNE}main,1,m\n b,0,25,m\n  c,2,m\n");
    assert_eq!(
        fold_warned(report, 3, "decimal comma"),
        "m`main 1000000000\nm`main;m`b;m`c 2000000000\n"
    );
}

#[test]
fn pass_csv_refuses_only_when_joined_files_lack_the_metric() {
    let csv = "pass name,time,alloc\na,1s,1B\npass name,time\nb,1s\n";
    assert_eq!(fold(csv), "a 1000000000\nb 1000000000\n");
    assert!(read_with(&with_metric("alloc"), csv).unwrap_err().to_string().contains("only some"));
}

#[test]
fn long_chatter_hides_no_profile() {
    let steps: String = (0..3000).map(|n| format!("iteration {n}\n")).collect();
    assert_eq!(fold(format!("{steps}{VTUNE}main,1,m\n")), "m`main 1000000000\n");
    assert_eq!(
        fold(format!("{steps}64bits build\n0.001s other\n1m30.5s elapsed\n")),
        "other 1000000\n"
    );
    let report = fixture_text("ghcprof/primes-p.prof");
    let progress = "working...\r".repeat(2000) + &report.replace('\n', "\r\n");
    assert_eq!(fold(progress), fold(report));
}

/// `Some` opens a call; `None` closes one.
type Step = Option<(String, String, u32)>;

fn spell(steps: &[Step], open: impl Fn(&str, &str, u32) -> (String, String)) -> String {
    let (mut xml, mut closings) = (String::from("<timings>\n"), Vec::new());
    let escape =
        |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('\'', "&#39;");
    for step in steps {
        match step {
            Some((function, info, time)) => {
                let (opening, closing) = open(&escape(function), &escape(info), *time);
                xml += &opening;
                closings.push(closing);
            }
            None => xml.extend(closings.pop()),
        }
    }
    xml.extend(closings.into_iter().rev());
    xml + "</timings>\n"
}

proptest! {
    #![proptest_config(seeded(600))]

    /// A space before the tag sends a row down the general path.
    #[test]
    fn scala_plain_rows_read_like_any_other(
        numbers in prop::array::uniform8(prop_oneof![12 => "[0-9]{1,13}", 1 => "[-0-9 ,x\"]{0,21}"]),
        names in "[a-z ,]{0,3}[a-z]{0,60},,0,1,[a-z,\"]{0,9}",
        metric in "time|cpu|user|alloc",
    ) {
        let row = format!("EventType(main),{},1,2,{names},{} \n", numbers[..2].join(","), numbers[2..].join(","));
        let fold = |indent| {
            let log = format!("info, 1, version, 2, output, o\nGC,5,9999999,0, 0,n,a,c,1\n{indent}{row}");
            let profile = read_with(&with_metric(&metric), log).unwrap();
            (text(&profile.stacks), profile.notes.warning_count())
        };
        prop_assert_eq!(fold(""), fold(" "));
    }

    #[test]
    fn xml_line_path_and_quick_xml_agree(
        steps in prop::collection::vec(prop::option::of(("[a<>&'; é]{0,2}", "[b&' ]{0,1}", 1..999u32)), 1..40)
    ) {
        let producers = spell(&steps, |function, info, time| (
            format!("<call function='{function}' info='{info}'>\n"),
            format!("<total time='{time}e-9' />\n</call>\n"),
        ));
        let other = spell(&steps, |function, info, time| (
            format!("<call info = \"{info}\" function=\"{function}\" ><total time=\"{time}e-9\"></total>\n"),
            "\n<!-- </call> --></call >\n".to_owned(),
        ));
        let (producers, other) = (read(producers).unwrap(), read(other).unwrap());
        prop_assert_eq!(text(&producers.stacks), text(&other.stacks));
        prop_assert_eq!(producers.notes.warnings(), other.notes.warnings());
    }
}
