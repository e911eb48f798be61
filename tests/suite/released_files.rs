//! Files that a release wrote must open, whole, in every later release.

use std::fs;

use collapse_any::Unit;

use crate::support::*;

fn weighted_rows(folded: &str, scale: u64) -> Vec<(String, u64)> {
    let rows = folded.lines().map(|line| line.rsplit_once(' ').unwrap());
    let rows = rows.map(|(stack, weight)| (stack.into(), weight.parse::<u64>().unwrap() * scale));
    rows.filter(|row| row.1 > 0).collect()
}

#[test]
fn stored_files_read_back_as_the_profile_that_they_were_written_from() {
    let mut checked = 0;
    for release in fs::read_dir(fixture_path("released")).unwrap() {
        let release = release.unwrap().path();
        for line in fs::read_to_string(release.join("sources.tsv")).unwrap().lines() {
            let (name, source) = line.split_once('\t').unwrap();
            let (stored, expected) = (release.join(name), fixture_text(source));
            assert_eq!(fold(fs::read(stored.with_extension("folded")).unwrap()), expected);

            for (extension, is_built) in
                [("pprof", cfg!(feature = "pprof")), ("json", cfg!(feature = "json"))]
            {
                if is_built {
                    let profile =
                        read(fs::read(stored.with_extension(extension)).unwrap()).unwrap();
                    let scale = if name == "milliseconds" { 1_000_000 } else { 1 };
                    assert_eq!(profile.notes.warnings(), [], "{stored:?} {extension}");
                    assert_eq!(
                        Vec::from_iter(profile.stacks.iter()),
                        weighted_rows(&expected, scale)
                    );
                    let unit = profile.stacks.unit();
                    assert!(name != "bytes" || *unit == Unit::Bytes);
                    assert!(!name.ends_with("seconds") || *unit == Unit::Nanoseconds);
                }
            }
            checked += 1;
        }
    }
    assert!(checked >= 7);
}
