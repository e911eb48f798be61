//! What we know and do not read, and how to get a profile that we do.

use crate::input::Head;
use crate::scan::bytes::contains;

enum Sign {
    /// The first bytes are one of these. An archive may hold a profile's text as it is, so this is
    /// asked before any format.
    Magic(&'static [&'static [u8]]),
    /// As `Magic`, at an offset.
    MagicAt(usize, &'static [&'static [u8]]),
    /// Some line starts with one of the first texts, and the last is somewhere too. Such text may
    /// be chatter around a profile, so this is asked only if no format finds its signature.
    Text(&'static [&'static str], &'static str),
}
use Sign::{Magic, MagicAt, Text};

const UNREAD: &[(Sign, &str)] = &[
    (
        MagicAt(257, &[b"ustar\0", b"ustar "]),
        "a tar archive; unpack it with `tar -xf` and fold the directory",
    ),
    #[cfg(not(feature = "jfr"))]
    (
        Magic(&[b"FLR\0"]),
        "a Java Flight Recorder file (.jfr); convert it with async-profiler's `jfrconv -o collapsed FILE.jfr out.folded`",
    ),
    (
        Magic(&[b"PK\x03\x04"]),
        "a zip archive; unpack it with `unzip` and fold the directory (save an .xlsx or .ods workbook as CSV)",
    ),
    (Magic(&[b"\xd0\xcf\x11\xe0"]), "an Excel workbook (.xls); save it as CSV"),
    (Magic(&[b"\xfd7zXZ\0"]), "compressed with xz; pipe it through `xz -dc`"),
    (Magic(&[b"BZh91AY"]), "compressed with bzip2; pipe it through `bzip2 -dc`"),
    (
        Magic(&[b"\x04\x22\x4d\x18"]),
        "compressed with lz4; pipe it through `lz4 -dc`, or if memray wrote it, run `memray transform speedscope FILE`",
    ),
    (
        Magic(&[b"\xff\xfe\0\0", b"\0\0\xfe\xff"]),
        "UTF-32 text; pipe it through `iconv -f UTF-32 -t UTF-8`",
    ),
    (
        Magic(&[b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0", b"\0asm"]),
        "a program, not a profile; record one, as with `perf record -g`",
    ),
    (Magic(&[b"!<arch>\n", b"!<thin>\n"]), "an ar archive, such as a library, and not a profile"),
    (
        Magic(&[b"memray\0"]),
        "a recording of memray; convert it with `memray transform speedscope FILE`",
    ),
    (MagicAt(13, &[b"tracemalloc"]), TRACEMALLOC),
    (
        Magic(&[b"\x04\x08{"]),
        "a Ruby dump, such as stackprof's; convert it with `stackprof --json FILE > out.json`",
    ),
    (Text(&["v8-version,"], "\n"), "the log of `node --prof`; record with `node --cpu-prof`"),
    (
        Text(&["[JavaScript]:"], "Statistical profiling result"),
        "the report of `node --prof-process`; record with `node --cpu-prof`",
    ),
    (Text(&["Sampling at "], " Hertz of "), BCC),
    (Text(&["Tracing off-CPU time", "Tracing blocked time"], " stack"), BCC),
    (
        Text(&[r#"{"version":1,"recording":"#], "\"displayName\""),
        "a timeline of Safari; open it in speedscope, and fold the file that its Export button saves",
    ),
    (Magic(&[b"(6:config"]), "dune's own trace; convert it with `dune trace cat --chrome-trace`"),
    (
        Text(&["ncalls "], "tottime"),
        "the table that cProfile prints, which has no callers; run `python -m cProfile -o app.pstats`, and fold that file",
    ),
    (Magic(&[b"\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0", b"\0\0\0\0\x03\0\0\0\0\0\0\0"]), LEGACY_PPROF),
    (
        Text(
            &[
                "heap profile: ",
                "goroutine profile: ",
                "threadcreate profile: ",
                "--- contention",
                "--- mutex:",
                "--- threadz",
            ],
            "@",
        ),
        LEGACY_PPROF,
    ),
    (
        Text(&["===---"], "Total Execution Time:"),
        "clang's -ftime-report, whose groups overlap; compile with -ftime-trace, and fold the .json files",
    ),
    (Text(&["time: "], "; rss:"), RUSTC_PASSES),
    (Text(&["time: {"], "\"pass\""), RUSTC_PASSES),
    (
        Text(&["Check time:", "Parse time:"], "Total time:"),
        "tsc's --diagnostics or --extendedDiagnostics, which has only totals; run `tsc --generateTrace DIR`, and fold its trace.json",
    ),
    (
        Text(
            &[
                r#"{"type": "attached_probes""#,
                r#"{"type": "map""#,
                r#"{"type":"attached_probes""#,
                r#"{"type":"map""#,
            ],
            r#""data":"#,
        ),
        "the output of `bpftrace -f json`; run bpftrace without -f json",
    ),
    (
        Text(&["\"nodes\"", "\"edges\"", "{\"nodes\"", "{\"edges\""], "\"selftime\""),
        "the JSON that sLapH-contractions has written since October 2019, which is a call graph and not a tree; its earlier versions write XML, which is read",
    ),
];

const BCC: &str =
    "the listing of one of bcc's tools; run the tool with -f, which writes folded stacks";
const TRACEMALLOC: &str = r#"a snapshot of tracemalloc; fold it with `python -c 'import sys, tracemalloc; [print(";".join(map(str, s.traceback)), s.size) for s in tracemalloc.Snapshot.load(sys.argv[1]).statistics("traceback")]' FILE`"#;
const LEGACY_PPROF: &str = "a profile in pprof's legacy format; convert it with `go tool pprof -proto PROGRAM FILE > out.pprof`";
const RUSTC_PASSES: &str = "rustc's -Ztime-passes, which does not show how its passes nest; use `cargo build --timings`, or -Zself-profile";

fn first_with(has: impl Fn(&Sign) -> bool) -> Option<String> {
    UNREAD.iter().find(|(sign, _)| has(sign)).map(|(_, what)| format!("this is {what}"))
}

pub(super) fn by_magic(head: &Head<'_>) -> Option<String> {
    let (raw, text) = (head.raw(), head.text());
    first_with(|sign| match sign {
        Magic(starts) => {
            starts.iter().any(|it| raw.starts_with(it) || (it.is_ascii() && text.starts_with(it)))
        }
        MagicAt(offset, starts) => {
            starts.iter().any(|it| raw.get(*offset..).is_some_and(|rest| rest.starts_with(it)))
        }
        Text(..) => false,
    })
}

pub(super) fn by_text(head: &Head<'_>) -> Option<String> {
    first_with(|sign| {
        let Text(starts, part) = sign else { return false };
        let has_start = |line: &[u8]| {
            starts.iter().any(|it| line.trim_ascii_start().starts_with(it.as_bytes()))
        };
        contains(head.text(), part) && head.lines().any(has_start)
    })
}
