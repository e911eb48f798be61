//! Modules, files, lines and kinds, and grouping by them.

use std::collections::{BTreeMap, BTreeSet};

use collapse_any::collapse::{Detail, Part, formats};
use collapse_any::transform::{self, GroupBy, Transform};
use collapse_any::view::{Frame, FrameKind};
use collapse_any::{Occurrences, Profile, Result};
use proptest::prelude::*;

use crate::support::*;

fn group(mut profile: Profile, group_by: GroupBy) -> Result<Profile> {
    let mut options = transform::Options::default();
    options.group_by = group_by;
    Transform::new(&options)?.apply(&mut profile).map(|()| profile)
}

fn try_grouped(input: impl AsRef<[u8]>, group_by: GroupBy) -> Result<Profile> {
    group(read_with(&with(|options| options.group_by = group_by), input)?, group_by)
}

#[track_caller]
fn grouped(input: impl AsRef<[u8]>, group_by: GroupBy) -> String {
    text(&try_grouped(input, group_by).unwrap().stacks)
}

#[test]
fn keeping_parts_changes_no_folded_text() {
    for fixture in readable_fixtures() {
        let plain = read(&fixture.bytes).unwrap();
        for detail in [Detail::Modules, Detail::Lines] {
            let detailed = read_with(&with(|it| it.detail = detail), &fixture.bytes).unwrap();
            assert_eq!(text(&detailed.stacks), text(&plain.stacks), "{:?}", fixture.path);
            assert_eq!(Vec::from_iter(detailed.stacks.iter()), Vec::from_iter(plain.stacks.iter()));
            assert_eq!(
                (detailed.stacks.len(), &detailed.notes),
                (plain.stacks.len(), &plain.notes)
            );
        }
    }
}

#[test]
fn grouping_keeps_the_total_of_every_fixture_or_is_refused() {
    for fixture in readable_fixtures() {
        let info = formats().iter().find(|info| info.name == fixture.format).unwrap();
        let total = read(&fixture.bytes).unwrap().stacks.total();
        for (group_by, part) in [
            (GroupBy::Module, Part::Module),
            (GroupBy::File, Part::File),
            (GroupBy::Line, Part::Line),
        ] {
            let result = try_grouped(&fixture.bytes, group_by);
            if !lacks_part(&result) {
                assert!(info.parts.contains(&part));
                assert_eq!(result.unwrap().stacks.total(), total, "{:?} {part}", fixture.path);
            }
        }
    }
}

fn own_by_name(profile: &Profile) -> BTreeMap<String, u64> {
    let frames = collapse_any::report::top::frames(&profile.stacks, Default::default());
    frames.iter().filter(|it| it.own > 0).map(|it| (it.name.into(), it.own)).collect()
}

#[test]
fn ghc_by_module_and_by_line_gives_the_ticks_of_the_report() {
    let ticks = |group_by| {
        let folder = with(|it| (it.group_by, it.metric) = (group_by, Some("ticks".into())));
        let profile = read_with(&folder, fixture("ghcprof/runs/before.prof")).unwrap();
        own_by_name(&group(profile, group_by).unwrap())
    };
    let modules = [("Data.Edit", 350), ("Data.Freq", 1069), ("Lexer", 41)];
    assert_eq!(ticks(GroupBy::Module), modules.map(|(name, ticks)| (name.into(), ticks)).into());
    let lines = ticks(GroupBy::Line);
    assert_eq!(lines["Data.Edit.twoGos.go (Data/Edit.hs:17)"], 73);
    assert_eq!(lines["Data.Edit.twoGos.go (Data/Edit.hs:16)"], 10);
    assert_eq!(lines["Data.Freq.bump.go (Data/Freq.hs:12)"], 863);
}

#[test]
fn ghc_json_has_the_sources_of_the_text_report() {
    let places = |name| {
        let profile = read_with(&with(|it| it.detail = Detail::Lines), fixture(name)).unwrap();
        let frames = profile.stacks.view().frames().filter(|frame| frame.module == Some("Main"));
        frames
            .map(|it| (it.name.to_owned(), it.file.map(str::to_owned), it.line))
            .collect::<BTreeSet<_>>()
    };
    let (text, json) = (places("ghcprof/primes-detail.prof"), places("ghcprof/primes-json.prof"));
    assert!(text.iter().filter(|place| place.2.is_some()).count() > 3 && text.is_subset(&json));
}

#[test]
fn an_inlined_perf_frame_is_in_the_module_of_its_address() {
    let script = "app 1 1.0: 5 cycles:\n\t10 copy (inlined)\n\t10 malloc+0x1 (/lib/libc.so.6)\n\
                  \t20 lost (inlined)\n\t30 run+0x1 (/bin/my app)\n\t40 main+0x1 (/bin/my app)\n\n";
    assert_eq!(grouped(script.repeat(3), GroupBy::Module), "app;my app;lost;libc.so.6 15\n");
}

#[test]
fn perf_source_lines_belong_to_the_frame_above() {
    let script = "app 1 1.0: 5 cycles:\n\t10 f+0x1\n  a.c:3 (inlined)\n\t10 g+0x1 (/bin/x)\n  b.c:7\n\
                  \t20 start+0x1 (/lib/c.so)\n  ??:0\n\napp 1 2.0: 2 cycles:  10 g+0x1 (/bin/x)\n  b.c:8\n";
    assert_eq!(
        grouped(script, GroupBy::Line),
        "app;g (b.c:8) 2\napp;start;g (b.c:7);f (a.c:3) 5\n"
    );
    assert_eq!(grouped(script, GroupBy::Module), "app;c.so;x 5\napp;x 2\n");
}

#[test]
fn each_format_gives_the_parts_that_it_states() {
    use GroupBy::*;
    let vtune = "Function Stack,CPU Time:Self,Module,Source File\nmain,0,app,[Unknown]\n f,1,app,a.c\n  g,2,z.so,a.c\n";
    let sample =
        "Call graph:\n    9 T\n      9 f  (in libx.dylib) + 1  [0x1]  x.c:4\nBinary Images:\n";
    let xctrace = r#"<trace-query-result><row><backtrace>
        <frame name="f"><binary id="1" name="app"/><source line="7"><path id="2">/a.c</path></source></frame>
        <frame name="main"><binary ref="1"/><source line="2"><path ref="2"/></source></frame>
        </backtrace></row></trace-query-result>"#;
    let vsprof = "Level,Function Name,Exclusive Samples,Module Name\n1,List`1.Add,5,core.dll\n";
    let py_spy = "<module> (w.py:9);main (w.py:8);dumps (json/__init__.py:231) 2\n";
    let cases = [
        (vtune, Module, "app 1000000000\napp;z.so 2000000000\n"),
        (vtune, File, "app`main;a.c 3000000000\n"),
        (sample, Module, "T;libx 9\n"),
        (sample, Line, "T;libx`f (x.c:4) 9\n"),
        (xctrace, Module, "app 1\n"),
        (xctrace, Line, "main (/a.c:2);f (/a.c:7) 1\n"),
        (vsprof, Module, "core.dll 5\n"),
        (py_spy, File, "w.py;json/__init__.py 2\n"),
        (py_spy, Line, py_spy),
        ("a`f;a`g;List`1;b`h_[k] 1\n", Module, "a;List`1;b 1\n"),
        ("\n  libc.so`write+0x1\n  app`f+0x2\n  app`main+0x2\n  3\n", Module, "app;libc.so 3\n"),
        ("@[\n  7f1 read+1 (/lib/c.so)\n  401 main+2 (/bin/x)\n]: 7\n", Module, "x;c.so 7\n"),
        (
            "pass name,time\nfile=a.ml/,3s\nfile=a.ml//typing,1s\nfile=a.ml//other,2s\n",
            File,
            "a.ml 3000000000\n",
        ),
        ("0.013s m.ml\n  0.003s typing\n0.002s other\n", File, "m.ml 13000000\nother 2000000\n"),
        #[cfg(feature = "json")]
        (
            r#"{"nodes": [{"id": 1, "hitCount": 2, "callFrame": {"functionName": "f", "url": "a.js", "lineNumber": 4}}]}"#,
            Line,
            "f (a.js:5) 2\n",
        ),
        #[cfg(feature = "json")]
        (
            r#"{"shared": {"frames": [{"name": "f", "file": "a.py", "line": 4}]},
            "profiles": [{"type": "sampled", "samples": [[0]], "weights": [3]}]}"#,
            Line,
            "f (a.py:4) 3\n",
        ),
    ];
    for (input, group_by, expected) in cases {
        assert_eq!(grouped(input, group_by), expected, "{input}");
    }
}

#[test]
fn a_part_that_the_input_lacks_is_refused_with_the_way_to_get_it() {
    let message = |name, group_by| try_grouped(fixture(name), group_by).unwrap_err().to_string();
    assert!(message("perf/rust-legacy.perf", GroupBy::Line).contains("-F +srcline"));
    assert!(message("vtune/made-duplicates.csv", GroupBy::File).contains("`Source File`"));
    assert!(message("xml-timings/recursion.xml", GroupBy::Module).contains("has no modules"));
    assert!(lacks_part(&group(read(fixture("perf/rust-legacy.perf")).unwrap(), GroupBy::Module)));
}

#[test]
fn kinds_do_not_depend_on_marks_in_names() {
    let script = "app 1 1.0: 5 cycles:\n\t1 k+0x1 ([kernel.kallsyms])\n\t2 j (/tmp/perf-1.map)\n\t3 i (inlined)\n\t3 c (/a)\n\n";
    let profile = read_with(&with(|it| it.detail = Detail::Modules), script).unwrap();
    let kinds: Vec<_> = profile.stacks.view().walk().map(|(node, _)| node.frame().kind).collect();
    use FrameKind::*;
    assert_eq!(kinds, [Code, Code, Inlined, Jit, Kernel]);
}

#[test]
#[cfg(feature = "regex")]
fn a_pattern_matches_a_frame_or_its_group() {
    let focused = |pattern: &str| {
        let mut profile = read_with(
            &with(|it| it.group_by = GroupBy::File),
            "f (a.py:1) 1\ng (a.py:2) 2\nh (b.py:1) 4\n",
        )
        .unwrap();
        let mut options = transform::Options::default();
        (options.group_by, options.focus) = (GroupBy::File, vec![pattern.into()]);
        Transform::new(&options).unwrap().apply(&mut profile).unwrap();
        text(&profile.stacks)
    };
    assert_eq!([focused("^g"), focused("^a.py$")], ["a.py 2\n", "a.py 3\n"]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn grouping_matches_its_plain_twin(
        samples in prop::collection::vec((prop::collection::vec(("[a-c]", prop::option::of("[mn]")), 1..6), 0..1000u64), 0..30)
    ) {
        let mut stacks = read_with(&with(|it| it.detail = Detail::Modules), "m`x 1\n").unwrap().stacks;
        let mut expected = vec![(vec!["m".to_owned()], 1)];
        for (frames, weight) in &samples {
            let mut node = Occurrences::ROOT;
            for (name, module) in frames {
                let mut frame = Frame::named(name);
                frame.module = module.as_deref();
                let name = stacks.intern_frame(frame).unwrap();
                node = stacks.child(node, name).unwrap();
            }
            stacks.add(node, *weight).unwrap();
            let mut names: Vec<_> = frames.iter().map(|(name, module)| module.clone().unwrap_or(name.clone())).collect();
            names.dedup();
            expected.push((names, *weight));
        }
        let total = stacks.total();
        let grouped = group(stacks.into(), GroupBy::Module).unwrap().stacks;
        prop_assert_eq!((text(&grouped), grouped.total()), (crate::occurrences::fold_plainly(&expected), total));
    }
}
