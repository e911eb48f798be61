//! The CSV formats, after a spreadsheet has opened and saved them.

use crate::support::*;

type Sheet = Vec<Vec<String>>;
type Edit = fn(&mut Sheet);

const FILES: [(&str, usize); 4] = [
    ("vtune/made-warning-line", 1),
    ("pass-csv/made-five-columns", 0),
    ("scala3-profile/scala3-one-run", 1),
    ("vsprof/made-sampling", 0),
];

/// As a spreadsheet does: a quote after spaces is text, and short rows are padded.
fn open(text: &str) -> Sheet {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut sheet: Sheet =
        reader.records().map(|row| row.unwrap().iter().map(Into::into).collect()).collect();
    let width = sheet.iter().map(Vec::len).max().unwrap();
    sheet.iter_mut().for_each(|row| row.resize(width, String::new()));
    sheet
}

fn save(sheet: &Sheet, delimiter: u8, style: csv::QuoteStyle) -> Vec<u8> {
    let mut writer =
        csv::WriterBuilder::new().delimiter(delimiter).quote_style(style).from_writer(Vec::new());
    sheet.iter().for_each(|row| writer.write_record(row).unwrap());
    [format!("sep={}\r\n", delimiter as char).into_bytes(), writer.into_inner().unwrap()].concat()
}

#[test]
fn a_saved_sheet_folds_like_the_original() {
    let decimal_commas: Edit = |sheet| {
        let numbers = sheet
            .iter_mut()
            .flatten()
            .filter(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
        numbers.for_each(|cell| *cell = cell.replace('.', ","));
    };
    let edits: [(&str, Edit); 5] = [
        ("none", |_| ()),
        ("decimal commas", decimal_commas),
        ("an empty row", |sheet| sheet.insert(4, vec![String::new(); sheet[0].len()])),
        ("an empty first column", |sheet| {
            sheet.iter_mut().for_each(|row| row.insert(0, String::new()))
        }),
        ("moved columns", |sheet| sheet.iter_mut().for_each(|row| row.rotate_right(1))),
    ];
    for (name, header) in FILES {
        for (what, edit) in edits {
            // A name that the sheet split at a comma has pushed its row out of the columns.
            let original = fixture_text(&format!("{name}.csv"));
            let original = if what == "moved columns" {
                original.replace("\"hit<Sphere, float>\"", "hit")
            } else {
                original
            };
            let mut sheet = open(&original);
            sheet[header].iter_mut().for_each(|cell| *cell = cell.to_uppercase());
            edit(&mut sheet);
            for delimiter in *b",;\t" {
                for style in [csv::QuoteStyle::Necessary, csv::QuoteStyle::Always] {
                    let profile = read(save(&sheet, delimiter, style)).unwrap();
                    assert_eq!(profile.notes.warnings(), [], "{name}, {what}");
                    assert_eq!(text(&profile.stacks), fold(&original), "{name}, {what}");
                }
            }
        }
    }
}

#[test]
fn lost_digits_are_named_and_exact_spellings_are_read() {
    let report = "Function Stack;Clockticks:Self\na;1,23E+15\nb;1.25E+02\nc;1 024\nd;7,00\n";
    assert_eq!(fold_warned(report, 2, "lost digits"), "b 125\nc 1024\nd 7\n");
}
