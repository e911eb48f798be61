//! A user's format can do what a built-in one can.

use std::error::Error as _;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};

use collapse_any::collapse::{Metric, guess, vtune};
use collapse_any::*;

use crate::support::*;

/// Has only `Collapse`, as a folder written for inferno does. Each line is `>name`.
struct Quoted;

impl Collapse for Quoted {
    fn collapse<R: BufRead, W: Write>(&mut self, reader: R, mut writer: W) -> io::Result<()> {
        reader.lines().try_for_each(|line| writeln!(writer, "quoted;{} 1", &line?[1..]))
    }

    fn is_applicable(&mut self, input: &str) -> Option<bool> {
        input.chars().next().map(|first| first == '>')
    }
}

#[test]
fn several_folders_fill_one_map() {
    let report = &b"Function Stack,CPU Time:Self\nquoted,0.002\n a,0.003\n"[..];
    let mut stacks = Occurrences::new();
    vtune::Folder::default().collapse_into(report, &mut stacks).unwrap();
    guess::Folder::default().collapse_into(report, &mut stacks).unwrap();
    Quoted.collapse_into(&b">a\n>b\n"[..], &mut stacks).unwrap();
    let expected = "quoted 4000000\nquoted;a 6000001\nquoted;b 1\n";
    assert_eq!((text(&stacks).as_str(), stacks.unit()), (expected, &Unit::Nanoseconds));

    let other_unit = fixture("sample/made-names.txt");
    assert!(guess::Folder::default().collapse_into(&other_unit[..], &mut stacks).is_err());
    assert_eq!(text(&stacks), expected);
}

#[test]
fn a_type_with_only_collapse_joins_detection() {
    let mut folder = guess::Folder::default();
    folder.add_collapse("quoted", Quoted);
    let profile = read_with(&folder, "\u{FEFF}>a\r\n>a\r\n").unwrap();
    assert_eq!(
        (text(&profile.stacks), profile.notes.formats),
        ("quoted;a 2\n".into(), vec!["quoted"])
    );
    assert_eq!(read_with(&folder, "a;b 1\n").unwrap().notes.formats, ["folded"]);
}

/// Its magic is a UTF-16 mark, and its last two bytes are the weights of its two metrics.
struct Trailer {
    seeks: bool,
}

const TRAILER: &[u8] = b"\xff\xfe\x1b[m\0\0\r\x07\xff";

impl Format for Trailer {
    fn name(&self) -> &'static str {
        "trailer"
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        Verdict::from_signature(head.raw().starts_with(&TRAILER[..5]), head)
    }

    fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        out.offer(&[Metric::new("hits", "samples"), Metric::new("size", "bytes")])?;
        let mut bytes = Vec::new();
        if self.seeks {
            let mut file = input.seekable()?;
            assert_eq!(file.seek(SeekFrom::End(-2))?, TRAILER.len() as u64 - 2);
            file.read_to_end(&mut bytes)?;
        } else {
            input.raw_bytes()?.read_to_end(&mut bytes)?;
            assert_eq!(bytes, TRAILER);
        }
        let values = [2, 1].map(|back| bytes[bytes.len() - back].into());
        out.sample("", &[], Time::Unknown, ["main"], &values)
    }
}

#[test]
fn a_boxed_binary_format_gets_raw_bytes_seeks_and_chooses_its_metric() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let forms = [
        TRAILER.to_vec(),
        #[cfg(feature = "gzip")]
        crate::input::gzip(TRAILER),
    ];
    for (bytes, seeks) in forms.iter().flat_map(|bytes| [(bytes, false), (bytes, true)]) {
        std::fs::write(&file, bytes).unwrap();
        let with = |metric| {
            let (mut folder, boxed): (_, Box<dyn Format>) =
                (with_metric(metric), Box::new(Trailer { seeks }));
            folder.add(boxed);
            folder
        };
        let piped =
            with("").read(Input::new(&bytes[..]).unwrap().with_encoding("gbk").unwrap()).unwrap();
        let opened = with("size").read(Input::open(&file).unwrap()).unwrap();
        assert_eq!((piped.stacks.total(), piped.stacks.unit()), (7, &Unit::Samples));
        assert_eq!((opened.stacks.total(), opened.stacks.unit()), (255, &Unit::Bytes));
        assert_eq!([piped.notes.bytes_read, opened.notes.bytes_read], [TRAILER.len() as u64; 2]);
        let refusal = read_with(&with("time"), bytes).unwrap_err().to_string();
        assert!(refusal.contains("it offers hits, size"), "{refusal}");
    }
}

#[expect(dead_code, reason = "its `main` is the example's own")]
#[path = "../../examples/custom_format.rs"]
mod example;

const QUERIES: &str =
    "query 1000 a api/users 400ms\nquery 1200 b api/users 1000ms\nquery 3000 a api 7ms\n";

fn read_queries(change: impl FnOnce(&mut Request)) -> Result<Profile> {
    read_with(with(change).add(example::QueryLog), QUERIES)
}

#[test]
fn the_example_format_gets_time_ranges_splitting_metrics_and_the_account() {
    let in_range = read_queries(|it| it.time_range = Some("0.3..1".parse().unwrap())).unwrap();
    // The clock starts at 1000 ms, so the first query has 100 ms in the range, and the second 700.
    assert_eq!(text(&in_range.stacks), "api;users 800\n");
    let account = in_range.notes.account();
    assert_eq!((account.read, account.filtered), (1407, 607));

    let split = read_queries(|it| it.split_by = vec!["thread".parse().unwrap()]).unwrap();
    assert_eq!(text(&split.stacks), "a;api 7\na;api;users 400\nb;api;users 1000\n");

    let both =
        read_queries(|it| (it.metric, it.all_metrics) = (Some("queries".into()), true)).unwrap();
    assert_eq!(text(&both.stacks), "api 1\napi;users 2\n");
    assert_eq!(both.stacks.view_of("time").unwrap().root().total(), 1407);

    let refused = read_queries(|it| it.split_by = vec!["label:db".parse().unwrap()]).unwrap_err();
    assert_eq!(refused.to_string(), "this input has no labels");
}

/// Each line is `TOTAL name`, indented below its caller.
struct Indented;

impl Format for Indented {
    fn name(&self) -> &'static str {
        "indented"
    }

    fn sniff(&self, _: &Head<'_>) -> Verdict {
        Verdict::No
    }

    fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        out.offer(&[Metric::new("time", "milliseconds")])?;
        out.includes_callees(0);
        while let Some(line) = input.next_line()? {
            let row = line.text().trim_start();
            let (totals, name) = row.split_once(' ').unwrap();
            let totals = Vec::from_iter(totals.split(',').map(|it| it.parse().unwrap()));
            out.row(line.bytes.len() - row.len(), name, &totals)?;
        }
        Ok(())
    }
}

#[test]
fn the_builder_makes_self_weights_of_a_tree_of_totals() {
    let profile = read_with(&Indented, "10 main\n    6 f\n        1 g\n    3 g\n").unwrap();
    assert_eq!(text(&profile.stacks), "main 1\nmain;f 5\nmain;f;g 1\nmain;g 3\n");
    let wrong_count = read_with(&Indented, "1,2 main\n").unwrap_err();
    assert_eq!(wrong_count.to_string(), "the format gave 2 values for 1 metrics");
}

#[test]
fn raw_bytes_are_refused_once_text_has_been_read() {
    let mut input = Input::new(&b"a\nb\n"[..]).unwrap();
    input.next_line().unwrap();
    assert!(input.raw_bytes().is_err() && input.seekable().is_err());
}

#[test]
fn errors_have_a_source() {
    let error = Input::open(fixture_path("absent")).unwrap_err();
    let cause = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(cause.kind(), io::ErrorKind::NotFound);
}

#[test]
#[cfg(feature = "pprof")]
fn an_error_in_binary_input_has_its_offset() {
    let tables = b"\x0a\x04\x08\x01\x10\x01\x32\x00\x32\x01n";
    for sample in [&b"\x12\x04\x08\x07\x10\x05"[..], b"\x12\x09\x10"] {
        let error = read([tables, sample].concat()).unwrap_err();
        assert_eq!((error.offset(), error.line()), (Some(11), None));
        assert!(error.to_string().starts_with("byte 11: "), "{error}");
    }
}

#[test]
fn a_flag_that_no_format_has_is_an_error() {
    let mut options = guess::Options::default();
    options.flags = vec![("no-module".into(), String::new())];
    let error = read_with(&guess::Folder::from(options), "a;b 1\n").unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::InvalidOption(_)));
}
