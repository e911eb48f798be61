//! Every item of the released API, with its types. If this does not compile, neither does some
//! user's program. It needs no git history, and covers the types that cargo-semver-checks does not.
//!
//! Add to it at each release, and never change what is here.
#![allow(clippy::type_complexity, reason = "the types are spelled out on purpose")]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::{self, BufRead, Empty, Sink};
use std::path::Path;
use std::sync::LazyLock;

use collapse_any::collapse::{self, FormatInfo, Metric, guess};
use collapse_any::report::{self, PassSummary, RowOptions, ScalaRuns, flamegraph, graph, top};
use collapse_any::{
    Collapse, Error, ErrorKind, Format, Head, Input, Limit, Line, NameId, NodeId, Notes,
    Occurrences, Profile, Result, Sources, Unit, Verdict, Warning, WarningKind, differential,
    transform,
};

/// `fields!(Type { field: FieldType })`
macro_rules! fields {
    ($owner:ty { $($field:ident: $type:ty),* }) => {
        $(let _: fn($owner) -> $type = |owner| owner.$field;)*
    };
}

/// `traits!(TypeA, TypeB: Bounds)`
macro_rules! traits {
    ($($type:ty),*: $($bounds:tt)*) => {{
        fn check<T: $($bounds)*>() {}
        $(check::<$type>();)*
    }};
}

macro_rules! folder {
    ($module:ident { $($field:ident: $type:ty),* }) => {{
        use collapse::$module::{Folder, Options};
        fields!(Options { $($field: $type),* });
        traits!(Options: Clone + Debug + Default + Send + Sync);
        traits!(Folder: Format + Collapse + Clone + Debug + Default + From<Options>);
    }};
}

type Text = Option<String>;

#[test]
fn folders() {
    folder!(vtune { metric: Text, no_modules: bool });
    folder!(ghcprof { metric: Text, source: collapse::ghcprof::Source });
    folder!(scala3_profile { metric: Text });
    folder!(xml_timings { metric: Text });
    folder!(pass_csv { metric: Text });
    folder!(ocaml_timings { metric: Text });
    folder!(perf {
        metric: Text, nthreads: usize, annotate_jit: bool, annotate_kernel: bool,
        include_addrs: bool, include_pid: bool, include_tid: bool, no_comm: bool,
        event_filter: Text, skip_after: Vec<String>
    });
    folder!(dtrace { metric: Text, nthreads: usize, includeoffset: bool });
    folder!(sample { metric: Text, no_modules: bool, keep_idle: bool });
    folder!(vsprof { metric: Text });
    folder!(xctrace { metric: Text });
    folder!(bpftrace { metric: Text });
    folder!(folded { metric: Text, nthreads: usize });
    folder!(recursive { nthreads: usize });
    folder!(guess { metric: Text, nthreads: usize, format: Text, count_calls: bool });
    #[cfg(feature = "pprof")]
    folder!(pprof { metric: Text });
    #[cfg(feature = "json")]
    {
        folder!(chrome_trace { metric: Text });
        folder!(cpuprofile { metric: Text });
        folder!(speedscope { metric: Text });
    }

    use guess::Folder;
    let _: fn(&mut Folder, Folder) -> &mut Folder = Folder::add;
    let _: for<'a> fn(&'a Folder, &mut Input<'_>) -> Result<&'a dyn Format> = Folder::detect;
    let _: fn(&Folder, &Sources) -> Result<Profile> = Folder::read_all;
    let _: fn(&Folder) -> Vec<&dyn Format> = |folder| folder.formats().collect();
    let _: &LazyLock<usize> = &collapse::DEFAULT_NTHREADS;
    let _: fn() -> &'static [FormatInfo] = collapse::formats;
    fields!(FormatInfo {
        name: &'static str, description: &'static str, command: &'static str,
        metrics: &'static [Metric]
    });
    fields!(Metric { name: &'static str, unit: &'static str });

    let names: Vec<_> = collapse::formats().iter().map(|info| info.name).take(5).collect();
    assert_eq!(names, ["vtune", "ghcprof", "scala3-profile", "xml-timings", "pass-csv"]);
}

const _: fn() = || {
    type Any = dyn Format;
    let _: fn(&Any) -> &'static str = Any::name;
    let _: fn(&Any, &Head<'_>) -> Verdict = Any::sniff;
    let _: fn(&Any, &mut Input<'_>, &mut Profile) -> Result<()> = Any::parse;
    let _: fn(&Any, Input<'_>) -> Result<Profile> = Any::read;
    let _: fn(&mut Any, Empty, Sink) -> io::Result<()> = Any::collapse::<Empty, Sink>;
    let _: fn(&mut Any, &str) -> Option<bool> = Any::is_applicable;
    let _: fn(&mut Any, Option<String>, Sink) -> io::Result<()> = Any::collapse_file::<String, _>;
    let _: fn(&mut Any, Option<String>) -> io::Result<()> = Any::collapse_file_to_stdout::<String>;
    let _: fn(bool, &Head<'_>) -> Verdict = Verdict::from_signature;
    let _ = [Verdict::No, Verdict::NeedMore, Verdict::Plausible, Verdict::Certain];
};

const _: fn() = || {
    type In = Input<'static>;
    let _: [fn(Empty) -> Result<In>; 2] = [Input::new, Input::from_owned];
    let _: fn(String) -> Result<In> = Input::open;
    let _: fn() -> Result<In> = Input::stdin;
    let _: fn(In, String) -> In = Input::named;
    let _: fn(In, usize) -> In = Input::with_read_size;
    let _: fn(&In) -> Option<&str> = Input::name;
    let _: fn(&mut In) -> Result<Option<Line<'_>>> = Input::next_line;
    traits!(In: BufRead + Debug);
    fields!(Line<'static> { bytes: &'static [u8], number: u64, is_terminated: bool });
    let _: fn(&Line<'static>, &str) -> Error = Line::expected;

    let _: fn(&'static [u8], bool) -> Head<'static> = Head::new;
    let _: [for<'a> fn(&'a Head<'static>) -> &'a [u8]; 2] = [Head::raw, Head::text];
    let _: for<'a> fn(&'a Head<'static>) -> Vec<&'a [u8]> = |head| head.lines().clone().collect();
    let _: fn(&Head<'static>) -> bool = Head::is_whole_input;

    let _: [fn(Vec<String>) -> Result<Sources>; 2] = [Sources::new, Sources::shallow];
    let _: fn(Sources, fn(u64)) -> Sources = Sources::on_progress;
    let _: fn(&Sources) -> Vec<Option<&Path>> = |sources| sources.paths().collect();
    let _: fn(&Sources) -> Option<u64> = Sources::size;
    let _: fn(&Sources, &mut Notes, fn(Input<'_>, &mut Notes) -> Result<()>) -> Result<()> =
        Sources::for_each;
};

const _: fn() = || {
    type Map = Occurrences;
    let _: (NodeId, fn() -> Map) = (Map::ROOT, Map::new);
    let _: fn(&Map) -> &Unit = Map::unit;
    let _: fn(&mut Map, Unit) -> Result<()> = Map::set_unit;
    let _: (fn(&Map) -> u64, fn(&Map) -> usize, fn(&Map) -> bool) =
        (Map::total, Map::len, Map::is_empty);
    let _: fn(&mut Map, Vec<String>, u64) -> Result<()> = Map::insert::<Vec<String>>;
    let _: fn(&mut Map, Vec<u8>) -> Result<NameId> = Map::intern;
    let _: fn(&mut Map, NodeId, NameId) -> Result<NodeId> = Map::child;
    let _: fn(&mut Map, NodeId, u64) -> Result<()> = Map::add;
    let _: fn(&mut Map, &Map) -> Result<()> = Map::merge;
    let _: fn(&Map) -> Vec<(String, u64)> = |map| map.iter().collect();
    let _: fn(&Map, Sink) -> io::Result<()> = Map::write;
    fields!(Profile { stacks: Map, notes: Notes });
    let _: fn(&mut Profile, Profile) -> Result<()> = Profile::merge;
    traits!(Profile: From<Map>);
    traits!(Map, Profile, Notes, Sources, Unit, transform::Transform: Clone + Debug + Default + Send + Sync);
    traits!(NameId, NodeId, WarningKind: Copy + Debug + Eq + Hash);

    use Unit::*;
    let _ = [Unknown, Samples, Calls, Bytes, Nanoseconds, Microseconds, Milliseconds, Permille];
    let _: (fn(String) -> Unit, fn(&str) -> Unit, fn(&Unit) -> &str) =
        (Count, Unit::named, Unit::name);
};

const _: fn() = || {
    let _: fn(String) -> Error = Error::malformed;
    let _: (fn(Error, u64) -> Error, fn(Error, String) -> Error) = (Error::at_line, Error::in_file);
    let _: (fn(&Error) -> &ErrorKind, fn(&Error) -> Option<&str>, fn(&Error) -> Option<u64>) =
        (Error::kind, Error::file, Error::line);
    traits!(Error: std::error::Error + Send + Sync + From<ErrorKind> + From<Limit> + From<io::Error> + Into<io::Error>);
    let _: [fn(String) -> ErrorKind; 3] =
        [ErrorKind::Unrecognised, ErrorKind::Malformed, ErrorKind::InvalidOption];
    let _: (fn(io::Error) -> _, fn(Limit) -> _, fn(Unit, Unit) -> _) =
        (ErrorKind::Io, ErrorKind::Limit, ErrorKind::UnitMismatch);
    let _: fn(ErrorKind) = |kind| match kind {
        ErrorKind::WrongFormat { needed, found, .. } => _ = [needed, found, ""],
        ErrorKind::Metric { asked, offered, advice, .. } => {
            let _: (String, Vec<String>, Option<&'static str>) = (asked, offered, advice);
        }
        _ => {}
    };
    let _ = [Limit::Line, Limit::Name, Limit::Depth, Limit::Sum, Limit::Size, Limit::WholeInput];

    use WarningKind::*;
    let _ = [Cut, Encoding, BadWeight, BadRecord, Structure, MissingWeight, NoWeight, SkippedFile];
    fields!(Warning { kind: WarningKind, file: Text, line: Option<u64>, message: String });
    fields!(Notes {
        formats: Vec<&'static str>, metrics: Vec<String>, bytes_read: u64, records_read: u64,
        records_skipped: u64, weight_idle: u64, weight_filtered: u64
    });
    let _: [fn(&mut Notes, WarningKind, Option<u64>, String); 2] = [Notes::warn, Notes::skip];
    let _: (fn(&Notes) -> &[Warning], fn(&Notes) -> u64) = (Notes::warnings, Notes::warning_count);
    let _: (fn(&Notes), fn(&mut Notes, Notes)) = (Notes::log, Notes::merge);
    traits!(Notes, Warning, Unit, Limit, Verdict, Metric, transform::Options: Clone + Eq);
    traits!(Warning, Unit, Limit, ErrorKind: Display);
};

const _: fn() = || {
    use differential::{Diff, Options};
    let _ = Options { normalize: true, strip_hex: true };
    let _: fn(Occurrences, Occurrences, Options) -> Result<Diff> = Diff::new;
    let _: fn(&Diff, Sink) -> io::Result<()> = Diff::write;
    let _: fn(Options, Empty, Empty, Sink) -> io::Result<()> =
        differential::from_readers::<_, _, _>;
    let _: fn(Options, String, String, Sink) -> io::Result<()> =
        differential::from_files::<_, _, _>;

    fields!(transform::Options {
        demangle: bool, focus: Vec<String>, ignore: Vec<String>, hide: Vec<String>,
        collapse_recursion: bool, reverse: bool, max_depth: Option<usize>
    });
    let _: fn(&transform::Options) -> Result<transform::Transform> = transform::Transform::new;
    let _: fn(&transform::Transform, &mut Profile) -> Result<()> = transform::Transform::apply;
    #[cfg(feature = "pprof")]
    let _: fn(&Profile, Sink) -> Result<()> = collapse_any::export::pprof;
    #[cfg(feature = "json")]
    let _: fn(&Profile, Sink) -> Result<()> = collapse_any::export::speedscope;

    fields!(flamegraph::Options { title: Text, width: Option<u32>, inverted: bool });
    let _: fn(&Occurrences, &flamegraph::Options, Sink) -> io::Result<()> = flamegraph::write;
    let _: fn(&Diff, &flamegraph::Options, Sink) -> io::Result<()> = flamegraph::write_diff;
    fields!(graph::Options { node_count: usize });
    let _: fn(&Profile, &graph::Options, Sink) -> io::Result<()> = report::graph::write;
    let _ = [top::Order::Own, top::Order::Total];
    fields!(top::Frame<'static> { name: &'static str, own: u64, total: u64 });
    let _: fn(&Occurrences, top::Order) -> Vec<top::Frame<'_>> = top::frames;
    let _: fn(&[top::Frame<'_>], &Occurrences, Option<usize>, Sink) -> io::Result<()> =
        top::write_table;

    fields!(RowOptions { skip_detection: bool, focus: Vec<String>, ignore: Vec<String> });
    let _: fn(&Sources, &RowOptions) -> Result<PassSummary> = PassSummary::read;
    let _: fn(&PassSummary, Sink) -> Result<()> = PassSummary::write;
    let _: fn(&Sources, &RowOptions) -> Result<ScalaRuns> = ScalaRuns::read;
    let _: (fn(&PassSummary) -> &Notes, fn(&ScalaRuns) -> &Notes) =
        (PassSummary::notes, ScalaRuns::notes);
    let _: [fn(&ScalaRuns, Sink) -> io::Result<()>; 3] =
        [ScalaRuns::write_phases, ScalaRuns::write_gantt_csv, ScalaRuns::write_gantt_svg];
};
