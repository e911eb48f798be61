//! Encodings, compression, damage and limits, which every format inherits.

use std::io::{self, Read};

use collapse_any::collapse::guess;
use collapse_any::{ErrorKind, Format, Input, Limit};

use crate::support::*;

const VTUNE: &str = "Function Stack,CPU Time:Self,Module\n";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[cfg(feature = "gzip")]
pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(bytes, flate2::Compression::fast())
        .read_to_end(&mut packed)
        .unwrap();
    packed
}

/// Gives one byte to each read, with an interruption before it.
struct Dribble<'a>(&'a [u8], bool);

impl Read for Dribble<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 {
            Err(io::ErrorKind::Interrupted.into())
        } else {
            (&mut self.0).take(1).read(into)
        }
    }
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_result() {
    for fixture in readable_fixtures().filter(|fixture| fixture.beside("warns").is_none()) {
        let Ok(clean) = str::from_utf8(&fixture.bytes) else { continue };
        let clean = clean.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        let marked = format!("\u{FEFF}{clean}");
        let coloured: String =
            clean.split_inclusive('\n').map(|l| format!("\x1b[1;32m{l}\x1b(B\x1b[m")).collect();
        let forms = [
            ("CRLF", clean.replace('\n', "\r\n").into_bytes()),
            ("CR", format!("\n\n{clean}").replace('\n', "\r").into_bytes()),
            ("UTF-16LE", utf16(&marked.replace('\n', "\r\n"), u16::to_le_bytes)),
            ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
            ("blank lines", format!("\n\n{clean}\n\n").into_bytes()),
            ("colours", coloured.into_bytes()),
            #[cfg(feature = "gzip")]
            (
                "two gzip members",
                [gzip(&clean.as_bytes()[..9]), gzip(&clean.as_bytes()[9..]), vec![0; 9]].concat(),
            ),
            #[cfg(feature = "zstd")]
            ("zstd", zstd::encode_all(clean.as_bytes(), 1).unwrap()),
            ("BOM", marked.into_bytes()),
            ("chatter", format!("[info] My <profile>\nLoading...\n{clean}").into_bytes()),
        ];
        for (form, bytes) in forms {
            let input = Input::new(Dribble(&bytes, false)).unwrap().with_read_size(7);
            let profile = with_threads(1)
                .read(input)
                .unwrap_or_else(|e| panic!("{:?} {form}: {e}", fixture.path));
            assert_eq!(
                Some(text(&profile.stacks)),
                fixture.beside("folded"),
                "{:?} {form}",
                fixture.path
            );
            let warnings = profile.notes.warnings();
            assert!(
                form == "chatter" || warnings.is_empty(),
                "{:?} {form}: {warnings:?}",
                fixture.path
            );
        }
    }
}

#[test]
fn surrogate_pairs_survive_a_block_boundary() {
    let name = "🔥".repeat(20_000);
    for pad in ["", "x"] {
        let folded = format!("{pad}{name};a 1\n");
        assert_eq!(fold(utf16(&format!("\u{FEFF}{folded}"), u16::to_le_bytes)), folded);
    }
}

#[test]
fn utf16_without_a_mark_is_read_once_it_is_named() {
    let bytes = utf16("main;parse 42\n", u16::to_le_bytes);
    assert!(refusal(&bytes).contains("--encoding utf-16le"));
    let input = Input::new(&bytes[..]).unwrap().with_encoding("utf-16le").unwrap();
    assert_eq!(text(&guess::Folder::default().read(input).unwrap().stacks), "main;parse 42\n");
}

#[test]
fn bytes_that_are_not_text_are_replaced_with_a_warning() {
    assert_eq!(fold_warned(b"a;b 1\na;\xe9 2\n", 2, "UTF-8"), "a;b 1\na;\u{FFFD} 2\n");
    assert_eq!(fold_warned(b"a;b 1\na;\0 2\n", 2, "NUL"), "a;b 1\na;\u{FFFD} 2\n");
}

#[test]
fn a_broken_code_unit_gets_a_warning_at_its_line() {
    let [before, after] = ["\u{FEFF}a;b 1\na;", " 2\n"].map(|text| utf16(text, u16::to_le_bytes));
    let damaged = [before, vec![0x00, 0xd8], after].concat();
    assert_eq!(fold_warned(damaged, 2, "not UTF-16LE"), "a;b 1\na;\u{FFFD} 2\n");
}

#[test]
fn only_colour_codes_are_stripped() {
    assert_eq!(fold("a;\x1b[38;5;1mb\x1b[0m\x07 1\na;\x1b]c\x1b[ 2\n"), "a;b␇ 1\na;␛]c␛[ 2\n");
}

#[test]
fn a_line_that_nul_bytes_overwrote_is_skipped() {
    let damaged = "a;b 1\na;c\0\0\0\0\0;e 2\n\0\0\0a;f 3\n";
    assert_eq!(fold_warned(damaged, 2, "NUL"), "a;b 1\na;f 3\n");
    assert_eq!(read(damaged).unwrap().notes.records_skipped, 1);
}

#[test]
#[cfg(feature = "gzip")]
fn a_cut_gzip_stream_keeps_whole_lines_and_a_corrupt_one_is_refused() {
    let lines: String = (0..5000).map(|n| format!("main;f{n} 1000\n")).collect();
    let mut packed = gzip(lines.as_bytes());
    for length in (packed.len() / 2..).take(20) {
        let profile = read(&packed[..length]).unwrap();
        assert!(
            profile.stacks.len() > 1000 && profile.stacks.iter().all(|(_, weight)| weight == 1000)
        );
        assert!(profile.notes.warnings()[0].message.contains("truncated"));
    }
    let checksum = packed.len() - 6;
    packed[checksum] ^= 1;
    assert!(refusal(packed).contains("corrupt"));
}

#[test]
fn limits_are_refused_at_their_line() {
    let limit_of = |input: &mut dyn Read| {
        let error = guess::Folder::default().read(Input::new(input).unwrap()).unwrap_err();
        let ErrorKind::Limit(limit) = error.kind() else { panic!("{error}") };
        (*limit, error.line())
    };
    assert_eq!(limit_of(&mut VTUNE.as_bytes().chain(io::repeat(b'x'))), (Limit::Line, Some(2)));
    assert_eq!(
        limit_of(&mut b"<timings>\n<call function='".chain(io::repeat(b'x'))),
        (Limit::Line, Some(2))
    );
    let long_name = format!("{VTUNE}{},1,\n", "x".repeat((1 << 20) + 1));
    assert_eq!(limit_of(&mut long_name.as_bytes()), (Limit::Name, Some(2)));
    let deep = format!("a;b 1\n{}a 1\n", "a;".repeat(100_000));
    assert_eq!(limit_of(&mut deep.as_bytes()), (Limit::Depth, Some(2)));
    assert_eq!(limit_of(&mut &b"a;b 18446744073709551615\nc 1\n"[..]), (Limit::Sum, Some(2)));
}

#[test]
fn a_chain_100_000_deep_needs_no_deep_call_stack() {
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let work = || {
        let calls =
            ["<call function='f'>".repeat(100_000), "<total time='1'/></call>".repeat(100_000)];
        let mut profile = read(format!("<timings>{}</timings>", calls.concat())).unwrap();
        profile.merge(profile.clone()).unwrap();
        assert_eq!(text(&profile.stacks), format!("{}f 2000000000\n", "f;".repeat(99_999)));
        collapse_any::report::graph::write(&profile, &Default::default(), io::sink()).unwrap();
    };
    small_stack.spawn(work).unwrap().join().unwrap();
}

#[test]
fn near_misses_get_the_way_forward() {
    let tar = [&[0; 257][..], b"ustar\0", &[0; 249], VTUNE.as_bytes()].concat();
    let cases: &[(&[u8], &str)] = &[
        (b"PERFILE2h\0\0\0", "perf script"),
        (b"===-----===\n  Total Execution Time: 0.1 seconds\n", "-ftime-trace"),
        (b"time:   0.005; rss:   35MB ->   36MB (   +2MB)\tparse_crate\n", "cargo build --timings"),
        (b"MMPD\x07\0\0\0", "crox"),
(b"memray\0\x0b\0", "memray transform speedscope"),
(b"\x80\x05\x95\xbb\x01\0\0\0\0\0\0\x8c\x0btracemalloc", "Snapshot.load"),
(b"\x04\x08{\x0c:\x0cversion", "stackprof --json"),
(b"v8-version,11,3,244,8,-node.16,0\nv8-platform,linux,linux\n", "--cpu-prof"),
(b"Sampling at 49 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.\n\n    main\n    -                app (7)\n        3\n", "with -f"),
(br#"{"version":1,"recording":{"displayName":"Timeline Recording 1"}}"#, "Safari"),
        (b"Files:  12\nLines:  3400\nCheck time:  0.5s\nTotal time:  0.9s\n", "--generateTrace"),
        (b"  9 function calls in 0.1 seconds\n\n   ncalls  tottime  percall\n", "-o app.pstats"),
        (b"heap profile: 1: 8 [1: 8] @ heap/1048576\n", "pprof -proto"),
        (b"\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\x27", "pprof -proto"),
        (br#"{"type": "attached_probes", "data": {"probes": 1}}"#, "without -f json"),
        (b"{\n \"nodes\": [\n {\"id\": 0, \"cumtime\": 1, \"selftime\": 1}]}\n", "sLapH"),
        (b"(6:config4:init", "dune trace cat"),
        #[cfg(not(feature = "jfr"))]
        (b"FLR\0\0\x02", "jfrconv"),
        (b"PK\x03\x04", "unzip"),
        (&tar, "tar -xf"),
        (b"Function,CPU Time,Module\nf,1.0,app\n", "-report top-down"),
    ];
    for (input, advice) in cases {
        assert!(refusal(input).contains(advice), "{}", refusal(input));
    }
}

#[test]
fn messages_quote_little_and_escape_control_characters() {
    let notes = read(format!("a;b 1\na;c 1\n\x07{}\n", "x".repeat(9000))).unwrap().notes;
    let message = notes.warnings()[0].to_string();
    assert!(message.len() < 300 && message.contains("\\u{7}"), "{message}");
}
