//! The library as an embedding program sees it.

use std::io::{self, Read};

use collapse_any::collapse::{ghcprof, guess, vtune};
use collapse_any::*;

use crate::support::*;

struct Words;

impl Format for Words {
    fn name(&self) -> &'static str {
        "words"
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        Verdict::from_signature(head.text().starts_with(b"words"), head)
    }

    fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        while let Some(line) = input.next_line()? {
            out.sample("", &[], Time::Unknown, line.text().split(' '), &[1])?;
        }
        Ok(())
    }
}

#[test]
fn a_format_of_ones_own_joins_detection() {
    let mut folder = guess::Folder::default();
    assert!(read_with(&folder, "words a\n").is_err());
    folder.add(Words);
    let profile = read_with(&folder, "words a\n").unwrap();
    assert_eq!(
        (text(&profile.stacks).as_str(), &profile.notes.formats[..]),
        ("words;a 1\n", &["words"][..])
    );
}

#[test]
fn folders_are_trait_objects() {
    let mut folders: Vec<Box<dyn Format>> =
        vec![Box::new(ghcprof::Folder::default()), Box::new(vtune::Folder::default())];
    let report = fixture_text("vtune/made-duplicates.csv");
    let answers: Vec<_> = folders.iter_mut().map(|folder| folder.is_applicable(&report)).collect();
    assert_eq!(answers, [Some(false), Some(true)]);
    assert_eq!(folders[1].is_applicable("Function Sta"), None);

    let mut folded = Vec::new();
    let path = fixture_path("vtune/made-duplicates.csv");
    folders[1].collapse_file(Some(path), &mut folded).unwrap();
    assert_eq!(folded, fixture("vtune/made-duplicates.folded"));
}

#[test]
fn bad_input_is_a_typed_error_with_its_line_and_nothing_is_written() {
    let mut folded = Vec::new();
    let input = "info, 1, version, 2, output, a\ninfo, 2, old\n";
    let error = guess::Folder::default().collapse(input.as_bytes(), &mut folded).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::InvalidData);
    let error = error.downcast::<Error>().unwrap();
    assert!(matches!(error.kind(), ErrorKind::Malformed(_)));
    assert_eq!((error.line(), folded.len()), (Some(2), 0));
}

#[test]
fn detection_reads_one_mebibyte_at_most() {
    let mut endless = io::repeat(b'\n').take(u64::MAX);
    let error = guess::Folder::default().read(Input::new(&mut endless).unwrap()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Unrecognised(_)));
    assert_eq!(u64::MAX - endless.limit(), 1 << 20);
}

#[test]
fn after_ten_warnings_of_a_kind_the_rest_are_counted() {
    let report = "Function Stack,CPU Time:Self\nmain,1\n".to_owned() + &" f,junk\n".repeat(25);
    let notes = read(report).unwrap().notes;
    let lines: Vec<_> = notes.warnings().iter().map(|warning| warning.line.unwrap()).collect();
    assert_eq!(lines, (3..13).collect::<Vec<_>>());
    assert_eq!((notes.warning_count(), notes.records_skipped, notes.records_read), (25, 25, 1));
}
