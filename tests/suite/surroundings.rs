//! Profiles among other text: joined to another, or wrapped by a build log or a message.

use crate::support::*;

/// The smallest plain sample of each format that is read line by line.
fn samples() -> Vec<(&'static str, String)> {
    let formats = "vtune ghcprof scala3-profile xml-timings pass-csv ocaml-timings perf dtrace \
                   sample vsprof bpftrace";
    let all: Vec<_> = readable_fixtures().collect();
    let is_plain = |it: &&Fixture| {
        let text = &it.bytes;
        str::from_utf8(text).is_ok_and(|text| text.ends_with('\n') && !text.starts_with('\u{FEFF}'))
            && !text.starts_with(b"{")
            && it.beside("warns").is_none()
            && read(text).is_ok_and(|profile| profile.stacks.len() > 1)
    };
    let smallest = |format: &'static str| {
        let of_format = all.iter().filter(|it| it.format == format).filter(is_plain);
        let bytes = of_format.min_by_key(|it| it.bytes.len()).expect(format).bytes.clone();
        (format, String::from_utf8(bytes).unwrap())
    };
    formats.split_whitespace().map(smallest).collect()
}

#[test]
fn a_second_profile_is_summed_or_refused() {
    let samples = samples();
    let total = |text: &str| read(text).unwrap().stacks.total();
    for (first_format, first) in &samples {
        for (second_format, second) in &samples {
            if let Ok(both) = read(format!("{first}{second}")) {
                let is_sum = both.stacks.total() == total(first) + total(second);
                assert!(is_sum, "{first_format} {second_format}");
            }
        }
    }
}

#[test]
fn wrapped_text_folds_as_the_clean_text_does() {
    let prefixes = [
        "2026-03-01T10:20:30.1234567Z ",
        "[10:20:30] ",
        "build\tRun make\t2026-03-01T10:20:30.1234567Z ",
        "    ",
        "\t",
    ];
    for (format, clean) in samples() {
        let prefixed = |prefix| clean.lines().map(|line| format!("{prefix}{line}\n")).collect();
        let fenced = format!("```text\n{clean}```\n");
        for wrapped in prefixes.map(prefixed).into_iter().chain([fenced]) {
            assert_eq!(fold(&wrapped), fold(&clean), "{format}: {wrapped}");
        }
    }
}

#[cfg(feature = "json")]
#[test]
fn a_second_json_document_is_refused() {
    let event = r#"{"ph":"X","name":"a","ts":0,"dur":1}"#;
    let joined = format!("[{event},\n{{\"traceEvents\":[{event}]}}\n");
    assert!(refusal(joined).starts_with("line 2: a second profile"));
    for fixture in
        readable_fixtures().filter(|it| it.bytes.starts_with(b"{") && it.beside("warns").is_none())
    {
        assert!(read(fixture.bytes.repeat(2)).is_err(), "{:?}", fixture.path);
    }
}
