use std::fs;

use super::*;
use crate::support::*;

const ODD_NAME: &str = r#"=a"b\n<i>&lt;,é合"#;

#[test]
fn reports_match_their_expected_output() {
    let mut cases = 0;
    for info in collapse_any::collapse::formats() {
        let folder = fixture_path(info.name).join("reports");
        for line in fs::read_to_string(folder.join("cases.tsv")).unwrap_or_default().lines() {
            let (expected, args) = line.split_once('\t').unwrap();
            let output = Command::new(BINARY).args(args.split(' ')).current_dir(&folder).output();
            let (output, expected) = (output.unwrap(), folder.join(expected));
            let [out, err] =
                [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
            assert!(output.status.success(), "{args}: {err}");
            assert_eq!(out, fs::read_to_string(&expected).unwrap(), "{args}");
            check_warnings(
                &err,
                fs::read_to_string(expected.with_extension("warns")).ok(),
                &expected,
            );
            cases += 1;
        }
    }
    assert!(cases >= 20);
}

fn csv_rows(text: &str) -> Vec<csv::StringRecord> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.records().map(Result::unwrap).collect()
}

pub fn svg_texts(svg: &str, element: &str) -> Vec<String> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(svg, options).unwrap();
    let elements = document.descendants().filter(|node| node.has_tag_name(element));
    elements.filter_map(|node| node.text()).map(str::to_owned).collect()
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

#[test]
fn summary_keeps_odd_names_as_text_and_joins_different_columns() {
    let scratch = Scratch::new();
    let name = quoted(&format!("file={ODD_NAME}//@pass"));
    scratch.file("a.csv", format!("pass name,counters\n{name},[n = 1]\n"));
    scratch.file("b.csv", "pass name,time,counters\nfile=b.ml/,0.5s (3),[m = 2]\n");
    scratch.file("c.csv", "pass name,counters\n");
    scratch.file("deeper/d.csv", "pass name,counters\nx,[unseen = 1]\n");
    let rows = csv_rows(&run(&["summary", &scratch.path("")]).clean());
    assert_eq!(rows[0], vec!["file", "pass name", "time", "m", "n", "unseen"]);
    assert_eq!(rows[1], vec!["", "", "s", "", "", ""]);
    assert_eq!(rows[2], vec![&format!("'{ODD_NAME}"), "'@pass", "", "", "1", ""]);
    assert_eq!(rows[3], vec!["b.ml", "", "0.5", "2", "", ""]);
    assert_eq!(rows[4][5], *"1");
}

#[test]
fn summary_reads_a_pipe_and_writes_a_file() {
    let scratch = Scratch::new();
    let out = scratch.path("out.csv");
    pipe(&["summary", "--summary_path", &out], fixture("pass-csv/made-example.csv")).clean();
    assert_eq!(fs::read(out).unwrap(), fixture("pass-csv/reports/example/summary.csv"));
    pipe(&["summary"], "pass name,time\na,1s\n").fails(1, "counters");
}

#[test]
fn a_report_may_replace_its_earlier_output_in_the_input_directory() {
    let scratch = Scratch::new();
    scratch.file("a.csv", fixture("pass-csv/made-example.csv"));
    for _again in 0..2 {
        run(&["summary", "-q", &scratch.path(""), "-o", &scratch.path("summary.csv")]).clean();
    }
}

#[test]
fn a_report_says_which_format_it_needs() {
    run(&["summary", "ghcprof/primes-p.prof"])
        .fails(1, "needs pass-csv input, but this is ghcprof");
    pipe(&["gantt"], "Hello.\n").fails(3, "needs scala3-profile");
    run(&["phases", &Scratch::new().path("")]).fails(3, "no files");
    let empty = run(&["gantt", "scala3-profile/made-headers-only.csv"]);
    assert!(empty.out == "Task ID,Start\n" && empty.err.contains("no phases"), "{empty:?}");
}

#[test]
#[cfg(unix)]
fn gantt_keeps_odd_names_and_draws_phases_at_their_true_start() {
    let scratch = Scratch::new();
    let phase =
        |start, end, name| format!("main,{start},{end},1,1,{name},,0,1,main,1,0,0,0,0,0 \n");
    let (info, odd) = ("info, 1, version, 2, output, out\n", quoted(ODD_NAME));
    let pause = "GC,10,20,0, 0,n,end of minor GC,c,1\n";
    let first = [info, &phase(0, 100, "typer"), pause, &phase(300, 400, &odd)].concat();
    let first = scratch.file(&format!("compile-{ODD_NAME}-profile.csv"), first);
    let second =
        scratch.file("compile-b-profile-worker-2.csv", info.to_owned() + &phase(100, 200, "typer"));
    let rows = csv_rows(&run(&["gantt", &first, &second]).clean());
    assert_eq!(rows[1], vec![&format!("'{ODD_NAME} (main)"), "0", "100", "100"]);
    assert_eq!(rows[2], vec!["b (worker-2)", "100", "100", "0"]);

    run(&["gantt", &first, &second, "-o", &scratch.path("chart.svg")]).clean();
    let svg = fs::read_to_string(scratch.path("chart.svg")).unwrap();
    assert!(svg_texts(&svg, "text").contains(&ODD_NAME.to_owned()));
    assert!(svg_texts(&svg, "title").iter().any(|it| it.starts_with("GC pause: 10 ns, from ")));
    let document = roxmltree::Document::parse(&svg).unwrap();
    let bars: Vec<_> =
        document.descendants().filter(|n| n.attribute("class") == Some("phase")).collect();
    let number = |bar: usize, name| bars[bar].attribute(name).unwrap().parse::<f64>().unwrap();
    assert!((number(1, "x") - number(0, "x") - 3.0 * number(0, "width")).abs() < 0.1);
    assert_eq!(bars[0].attribute("fill"), bars[2].attribute("fill"));
    assert_ne!(bars[0].attribute("fill"), bars[1].attribute("fill"));
    assert_ne!(number(0, "y"), number(2, "y"));
}

#[test]
#[ignore = "needs Graphviz"]
fn odd_names_survive_the_real_dot() {
    let scratch = Scratch::new();
    let name = ODD_NAME.replace('&', "&amp;").replace('<', "&lt;");
    let xml = format!("<timings><call function='{name}'><total time='1'/></call></timings>");
    pipe(&["graph", "-o", &scratch.path("graph.svg")], &xml).clean();
    let svg = fs::read_to_string(scratch.path("graph.svg")).unwrap();
    assert_eq!(svg_texts(&svg, "text")[0], ODD_NAME);
    pipe(&["graph", "-o", &scratch.path("graph.png")], &xml).clean();
    assert!(fs::read(scratch.path("graph.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn graph_without_dot_says_what_to_do() {
    let scratch = Scratch::new();
    let mut command = Command::new(BINARY);
    command.args(["graph", "xml-timings/recursion.xml", "-o", &scratch.path("graph.pdf")]);
    run_command(command.env("PATH", scratch.path("")), "").fails(1, "install graphviz");
}

#[test]
fn graph_keeps_the_heaviest_nodes_and_says_what_it_left_out() {
    let report = "Function Stack,CPU Time:Self\nmain,1\n thin,0\n  hot,2\n hot,4\n cold,1\n";
    let dot = pipe(&["graph", "--node-count", "2"], report).clean();
    assert!(dot.contains(r#"n0 [label="hot\n\n6\n(6)""#), "{dot}");
    assert!(
        dot.contains("n1 -> n0 [label=\"4\"];\n  n1 -> n0 [label=\"2\", style=dotted];"),
        "{dot}"
    );
    assert!(dot.contains("heaviest 2 of 4 nodes") && dot.contains("12.5% of the self"), "{dot}");
    assert!(!dot.contains('×'));
    assert!(pipe(&["graph", "--node-count", "0"], report).clean().contains("cold"));
}

#[test]
fn graph_counts_calls_across_inputs_where_the_format_has_them() {
    let report = "ghcprof/made-wide-ticks.prof";
    let dot = run(&["graph", "--ticks", report, report]).clean();
    assert!(dot.contains(r"Solver.solve\n\n368990\n(246990)\n8000×"), "{dot}");
}

#[test]
fn control_characters_are_made_visible() {
    assert_eq!(pipe(&[], "m;a\x07\x08\x7f\u{85}\tb 1\n").clean(), "m;a␇␈␡\u{FFFD}\tb 1\n");
    assert!(pipe(&["summary"], "pass name,counters\na\x07b,[n = 1]\n").clean().contains("a␇b"));
    assert!(pipe(&["gantt"], "# ninja log v5\n0\t9\t1\ta\x08.o\tab\n").clean().contains("a␈.o"));
    assert!(pipe(&["graph"], "m;a\u{FFFF} 1\n").clean().contains("a\u{FFFD}"));
}
