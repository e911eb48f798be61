//! The one list of built-in formats.

use crate::collapse;
use crate::engine::{FormatInfo, Property};

/// The built-in formats. Where two claim an input with equal confidence, the earlier wins.
pub fn formats() -> &'static [FormatInfo] {
    &[
        collapse::vtune::INFO,
        collapse::ghcprof::INFO,
        collapse::scala3_profile::INFO,
        collapse::xml_timings::INFO,
        collapse::pass_csv::INFO,
        collapse::ghc_eventlog::INFO,
        collapse::ghc_heap::INFO,
        #[cfg(feature = "jfr")]
        collapse::jfr::INFO,
        collapse::ninja_log::INFO,
        collapse::vsprof::INFO,
        collapse::xctrace::INFO,
        #[cfg(feature = "json")]
        collapse::speedscope::INFO,
        #[cfg(feature = "json")]
        collapse::chrome_trace::INFO,
        #[cfg(feature = "json")]
        collapse::cpuprofile::INFO,
        #[cfg(feature = "json")]
        collapse::heapprofile::INFO,
        #[cfg(feature = "json")]
        collapse::firefox::INFO,
        #[cfg(feature = "json")]
        collapse::dhat::INFO,
        #[cfg(feature = "json")]
        collapse::pyinstrument::INFO,
        #[cfg(feature = "json")]
        collapse::stackprof::INFO,
        collapse::pstats::INFO,
        collapse::rustc_self_profile::INFO,
        collapse::heaptrack::INFO,
        collapse::massif::INFO,
        collapse::callgrind::INFO,
        collapse::instruments::INFO,
        collapse::bpftrace::INFO,
        collapse::sample::INFO,
        #[cfg(feature = "perf-data")]
        collapse::perf_data::INFO,
        collapse::perf::INFO,
        collapse::dtrace::INFO,
        #[cfg(feature = "pprof")]
        collapse::pprof::INFO,
        collapse::ghc_timings::INFO,
        collapse::gcc_time_report::INFO,
        #[cfg(feature = "json")]
        collapse::cargo_timings::INFO,
        collapse::ocaml_timings::INFO,
        collapse::importtime::INFO,
        collapse::thread_dump::INFO,
        collapse::folded::INFO,
    ]
}

pub(crate) fn find(name: &str) -> Option<&'static FormatInfo> {
    formats().iter().find(|info| info.name == name)
}

/// Whether `names` is one built-in format, and it has `wanted`.
pub(crate) fn is_one_with(names: &[&str], wanted: Property) -> bool {
    matches!(names, [name] if find(name).is_some_and(|info| info.properties.contains(&wanted)))
}
