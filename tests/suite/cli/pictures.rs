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
    assert_eq!(is_red, [false, false, true, false]);
    assert!(svg.contains("was 1, +200.0%") && svg.contains("7 was in frames that are gone"));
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
fn short_help_fits_a_screen_and_the_manual_has_the_rest() {
    let help = run(&["-h"]).clean();
    assert!(help.lines().count() <= 24 && help.lines().all(|line| line.len() <= 80), "{help}");
    let manual = run(&["man"]).clean();
    assert!(
        [".TH collapse-any", r"\-\-event\-filter", "fold this event", r"\-\-node\-count"]
            .iter()
            .all(|it| manual.contains(it))
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(run(&["completions", shell]).clean().contains("flamegraph"));
    }
}
