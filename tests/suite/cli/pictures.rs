//! Flame graphs, `top`, and the help.

use std::fs;

use super::reports::svg_texts;
use super::*;

/// A frame's name, then the x, y and width of its box, and its colour.
fn boxes(svg: &str) -> Vec<(String, [f64; 3], String)> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let frames = document.descendants().filter(|node| node.has_attribute("data-weight"));
    let describe = |frame: roxmltree::Node<'_, '_>| {
        let [title, rect] = [0, 1].map(|at| frame.children().nth(at).unwrap());
        let name = title.text().unwrap().rsplit_once(" (").unwrap().0.to_owned();
        let place = ["x", "y", "width"].map(|key| rect.attribute(key).unwrap().parse().unwrap());
        (name, place, rect.attribute("fill").unwrap().to_owned())
    };
    frames.map(describe).collect()
}

#[test]
fn frames_are_as_wide_as_their_weight_and_keep_their_colour() {
    let draw = |args: &[&str]| boxes(&pipe(args, "m;b 1\nm;a;b 2\nm 1\n").clean());
    let frames = draw(&["flamegraph", "--width", "424"]);
    let places: Vec<_> =
        frames.iter().map(|(name, [x, _, width], _)| (name.as_str(), *x, width.round())).collect();
    assert_eq!(
        places,
        [
            ("all", 12.0, 399.0),
            ("m", 12.0, 399.0),
            ("a", 12.0, 199.0),
            ("b", 12.0, 199.0),
            ("b", 212.0, 99.0)
        ]
    );
    assert!(frames[3].2 == frames[4].2 && frames[2].2 != frames[3].2);
    let inverted = draw(&["flamegraph", "--inverted"]);
    assert!(frames[0].1[1] > frames[1].1[1] && inverted[0].1[1] < inverted[1].1[1]);
}

#[test]
fn names_and_titles_stay_text() {
    let names = ["</script>", "]]>", "a<b>&c", "\"é合'"];
    let svg =
        pipe(&["flamegraph", "--title", "<b>&"], format!("m;{};\x01 1\n", names.join(";"))).clean();
    let texts = svg_texts(&svg, "text");
    assert!(
        names.iter().chain(&["<b>&"]).all(|name| texts.contains(&name.to_string())),
        "{texts:?}"
    );
    assert_eq!(svg_texts(&svg, "script").len(), 1);
}

#[test]
fn tooltips_use_the_real_unit() {
    let svg = run(&["flamegraph", "xml-timings/made-example.xml"]).clean();
    assert!(svg_texts(&svg, "title").contains(&"main (1.00 s, 100.0%)\nself 750 ms".to_owned()));
}

#[test]
fn thin_frames_are_left_out_and_counted() {
    let thin: String = (0..50_000).map(|n| format!("main;f{n} 1\n")).collect();
    let svg = pipe(&["flamegraph"], thin + "main;hot 50000\n").clean();
    assert!(boxes(&svg).len() == 3 && svg.contains("50,000 thin"));
    let deep = pipe(&["flamegraph"], format!("{}f 1\n", "f;".repeat(99_999))).clean();
    assert_eq!(boxes(&deep).len(), 1000);
}

#[test]
fn the_differential_graph_is_red_where_frames_grew() {
    let scratch = Scratch::new();
    let (before, out) = (scratch.file("before", "m;a 1\nm;b 4\nm;c 7\n"), scratch.path("diff.svg"));
    pipe(&["diff", &before, "-", "-o", &out], "m;a 3\nm;b 2\n").clean();
    let svg = fs::read_to_string(out).unwrap();
    let is_red: Vec<_> = boxes(&svg).iter().map(|(.., fill)| fill[1..3] > fill[5..7]).collect();
    assert_eq!(is_red, [false, false, true, false, false]);
    assert_eq!(boxes(&svg)[4].0, "c");
    assert!(svg.contains("a (1 → 3, +2, +200.0%)") && svg.contains("c (7 → 0, -7, gone)"));
}

#[test]
fn top_counts_recursion_once() {
    let folded = "m;f;f 6\nm;f;g 3\nm 1\n";
    let table = "self  self%  total  total%  frame\n   6  60.0%      9   90.0%  f\n   3  30.0%      3   30.0%  g\n";
    assert_eq!(pipe(&["top", "--limit", "2"], folded).clean(), table);
    let json = pipe(&["top", "--json", "--sort", "total"], folded).clean();
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let first = serde_json::json!({"name": "m", "self": 1, "self_share": 0.1, "total": 10, "total_share": 1.0});
    assert_eq!((&json["frames"][0], &json["total"]), (&first, &10.into()));
}

fn places(flags: &[&str], stacks: &str) -> Vec<(String, [u32; 2])> {
    let svg = pipe(&[&["flamegraph", "--width", "1024"], flags].concat(), stacks).clean();
    let in_percent = |(name, [x, _, width], _): (_, [f64; 3], _)| {
        (name, [x - 12.0, width].map(|it| (it / 10.0).round() as u32))
    };
    boxes(&svg).into_iter().skip(1).map(in_percent).collect()
}

fn named<const N: usize>(places: [(&str, [u32; 2]); N]) -> Vec<(String, [u32; 2])> {
    places.map(|(name, place)| (name.into(), place)).into()
}

#[test]
fn a_flame_chart_keeps_the_order_of_the_input() {
    let stacks = "m;z 1\nm;a;b 2\nm;z 3\nm;z;y 4\n";
    let chart = [
        ("m", [0, 100]),
        ("z", [0, 10]),
        ("a", [10, 20]),
        ("b", [10, 20]),
        ("z", [30, 70]),
        ("y", [60, 40]),
    ];
    assert_eq!(places(&["--flamechart"], stacks), named(chart));
    assert_eq!(
        places(&["--flamechart", "--minwidth", "25"], stacks),
        named([chart[0], chart[4], chart[5]])
    );
    assert!(
        pipe(&["flamegraph", "--flamechart", "--minwidth", "25"], stacks)
            .out
            .contains(r#"data-gap="3" data-depth="2" data-name="2 frames"#)
    );
    #[cfg(feature = "regex")]
    assert_eq!(
        places(&["--flamechart", "--ignore", "a", "--hide", "m|y"], stacks),
        named([("z", [0, 100])])
    );
    run(&["flamegraph", "--flamechart", "xml-timings/made-example.xml"])
        .fails(1, "needs folded text");
}

#[test]
fn base_cuts_at_the_innermost_frame_of_that_name() {
    let split = places(&["--base", "a", "--split-by", "input"], "m;a 2\nm;b 5\n");
    assert_eq!(split, named([("stdin", [0, 100]), ("a", [0, 100])]));
    #[cfg(feature = "regex")]
    assert_eq!(
        places(&["--base", "a", "--root", "m"], "m;a 2\nm;b 5\nx;a 1\n"),
        named([("a", [0, 100])])
    );
    assert_eq!(
        places(&["--base", "a"], "m;a;b;a;c 2\nm;ab 5\nm;a 2\n"),
        named([("a", [0, 100]), ("c", [0, 50])])
    );
}

#[test]
fn two_counts_draw_a_comparison_coloured_by_amount() {
    let stacks = "m;a 1 30\nm;b 1000 1600\nm;old;leaf 50 0\n";
    let svg = pipe(&["flamegraph"], stacks).clean();
    let frames = boxes(&svg);
    assert_eq!(
        Vec::from_iter(frames.iter().map(|it| &it.0[..]).filter(|it| it.len() < 5)),
        ["all", "m", "a", "b", "old", "leaf"]
    );
    assert!(
        svg.contains("1,000 → 1,600, +600, +60.0%") && frames[3].2[3..5] < frames[2].2[3..5],
        "b has less green, so is redder"
    );
    let negated = boxes(&pipe(&["flamegraph", "--negate"], stacks).clean());
    assert!(negated[3].2[1..3] < negated[3].2[5..7]);
    let scratch = Scratch::new();
    pipe(&["flamegraph", "-", &scratch.file("plain", "m;a 1\n")], stacks).fails(1, "others one");
    // One line with a single count shows that the numbers were names.
    assert_eq!(places(&[], "thread 1 5\nthread 2 3\nmain 2\n")[1].0, "thread 1");
}

#[test]
fn the_flags_of_inferno_have_its_meanings() {
    let scratch = Scratch::new();
    let links = scratch.file("links", "a\thref=a.html?x&y\ttitle=Hello\tonclick=x()\n");
    let cases: &[(&[&str], &str)] = &[
        (&["--countname", "us", "--factor", "2.5"], "<title>a (10 us, 40.0%)"),
        (&["--subtitle", "a<b"], ">a&lt;b</text>"),
        (&["--notes=-- n"], "<desc>-- n</desc>"),
        (&["--height", "30"], r#"height="29""#),
        (
            &["--fontsize", "20", "--fonttype", "Fira Code}<"],
            "font-size:20px;font-family:Fira Code}",
        ),
        (&["--bgcolors", "#102030"], "text,.quiet{fill:#f0f3f6}"),
        (&["--uicolor", "#aa0000"], "#heading text{fill:#aa0000}"),
        (
            &["--search-color", "#00aa00", "--stroke-color", "black"],
            "{fill:#00aa00}.panel rect{stroke:black}",
        ),
        (&["--nametype", "Pass:"], r#"data-name-type="Pass:""#),
        (&["--truncate-text-right"], r#"data-short="x::y""#),
        (&["--fontwidth", "12"], ">x::y</text></g>"),
        (&["--nameattr", &links], r#"<a href="a.html?x&amp;y"><g"#),
        (&["--nameattr", &links], "<title>Hello</title>"),
    ];
    let draw = |flags: &[&str]| pipe(&[&["flamegraph"], flags].concat(), "a 4\nx::y 6\n");
    for &(flags, expected) in cases {
        let (svg, plain) = (draw(&[&["-q"], flags].concat()).out, draw(&[]).clean());
        assert!(
            svg.contains(expected) && !plain.contains(expected) && !svg.contains("onclick"),
            "{flags:?}"
        );
        roxmltree::Document::parse(&svg).unwrap();
    }
    let strongest_channel = |palette| {
        let fill = &boxes(&draw(&["-c", palette]).clean())[1].2;
        [1, 3, 5].into_iter().max_by_key(|&at| &fill[at..at + 2]).unwrap() / 2
    };
    assert_eq!(["red", "mem", "io"].map(strongest_channel), [0, 1, 2]);
    assert_eq!(draw(&["--hash", "--deterministic"]).clean(), draw(&[]).clean());
    for flag in ["--cp", "--no-sort", "--pretty-xml"] {
        assert!(draw(&[flag]).err.contains(&format!("{flag} has no effect")));
    }
    draw(&["--uicolor", "red}"]).fails(2, "#rrggbb");
}

#[test]
#[cfg(feature = "html")]
fn a_page_is_smaller_than_the_gzipped_text() {
    let weight = |n: u64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54;
    let stacks: String = (0..200_000)
        .map(|n| format!("main;group{};function_{n} {}\n", n / 500, weight(n)))
        .collect();
    let page = pipe(&["view"], &stacks).clean();
    assert!(page.len() < crate::input::gzip(stacks.as_bytes()).len());
}

#[test]
fn top_fits_a_width_and_cannot_drive_the_terminal() {
    use collapse_any::report::top;
    let stacks = crate::support::read(format!("a;\t{} 1\n", "合".repeat(99))).unwrap().stacks;
    let mut table = Vec::new();
    top::write_table(&top::frames(&stacks, top::Order::Own), &stacks, Some(41), &mut table)
        .unwrap();
    // The shares give way, which leaves 28 cells: 9 for the start, and 18 for the end.
    let row = format!("   1      1  \\t合合合…{}\n", "合".repeat(9));
    assert!(String::from_utf8(table).unwrap().contains(&row));
}

#[test]
fn help_fits_a_screen_and_the_manual_has_the_rest() {
    let help = run(&["--help"]).clean();
    assert!(help.starts_with("Examples:") && help == run(&["-h"]).clean());
    assert!(help.lines().count() <= 24 && help.lines().all(|line| line.len() <= 80), "{help}");
    let manual = run(&["man"]).clean();
    for command in manual.lines().filter_map(|it| it.strip_prefix(".SS ")) {
        assert!(help.split([' ', ',', '\n']).any(|it| it == command), "{command}");
    }
    assert!(run(&["formats"]).clean().contains("--event-filter EVENT"));
    let of_fold = run(&["fold", "--help"]).clean();
    assert!(of_fold.contains("--focus") && !of_fold.contains("--event-filter"));
    assert!(
        [".TH collapse-any", r"\-\-event\-filter", "fold this event", r"\-\-node\-count"]
            .iter()
            .all(|it| manual.contains(it))
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(run(&["completions", shell]).clean().contains("flamegraph"));
    }
}

#[test]
fn a_gantt_chart_tells_kinds_and_inputs_apart() {
    let (scratch, log) = (Scratch::new(), "# ninja log v5\n0\t9\t1\tlibfoo.so.1.2.3\t1\n");
    let logs = ["debug/.ninja_log", "release/.ninja_log"].map(|it| scratch.file(it, log));
    assert!(run(&["gantt", &logs[0]]).clean().contains("libfoo.so.1.2.3,so,"));
    run(&["gantt", &logs[0], &logs[1], "-o", &scratch.path("a.svg")]).clean();
    let texts = svg_texts(&fs::read_to_string(scratch.path("a.svg")).unwrap(), "text");
    for name in ["debug", "release"] {
        assert!(texts.contains(&format!("{name}/.ninja_log 1: 100.0% busy")), "{texts:?}");
    }
}
