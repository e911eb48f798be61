//! From flags to the library's folders.

use collapse_any::collapse::{dtrace, ghcprof, guess, perf, sample, vtune};

use super::args::{FormatFlags, Reading};

pub fn detecting(
    Reading { metric, nthreads, common, flags, .. }: &Reading,
    count_calls: bool,
) -> guess::Folder {
    let mut options = guess::Options::default();
    options.metric = metric.clone();
    options.format = common.format.clone();
    options.count_calls = count_calls;
    options.nthreads = nthreads.unwrap_or(options.nthreads).max(1);
    let nthreads = options.nthreads;
    let mut folder = guess::Folder::from(options);

    let mut vtune = vtune::Options::default();
    (vtune.metric, vtune.no_modules) = (metric.clone(), flags.no_modules);
    folder.add(vtune::Folder::from(vtune));

    let mut ghcprof = ghcprof::Options::default();
    let columns = [(flags.time, "time"), (flags.ticks, "ticks"), (flags.bytes, "bytes")];
    let column = columns.into_iter().find_map(|(is_set, name)| is_set.then(|| name.to_owned()));
    ghcprof.metric = column.or(metric.clone());
    folder.add(ghcprof::Folder::from(ghcprof));

    let mut perf = perf::Options::default();
    (perf.metric, perf.nthreads) = (metric.clone(), nthreads);
    (perf.annotate_jit, perf.annotate_kernel) = (flags.jit || flags.all, flags.kernel || flags.all);
    (perf.include_addrs, perf.include_pid, perf.include_tid) = (flags.addrs, flags.pid, flags.tid);
    (perf.event_filter, perf.skip_after) = (flags.event_filter.clone(), flags.skip_after.clone());
    perf.no_comm = flags.no_comm;
    folder.add(perf::Folder::from(perf));

    let mut dtrace = dtrace::Options::default();
    (dtrace.metric, dtrace.nthreads, dtrace.includeoffset) =
        (metric.clone(), nthreads, flags.includeoffset);
    folder.add(dtrace::Folder::from(dtrace));

    let mut sample = sample::Options::default();
    (sample.metric, sample.no_modules, sample.keep_idle) =
        (metric.clone(), flags.no_modules, flags.keep_idle);
    folder.add(sample::Folder::from(sample));
    folder
}

pub fn warn_of_unused(flags: &FormatFlags, formats_read: &[&str]) {
    let uses: &[(bool, &str, &[&str])] = &[
        (flags.no_modules, "--no-modules", &["vtune", "sample"]),
        (flags.time, "--time", &["ghcprof"]),
        (flags.ticks, "--ticks", &["ghcprof"]),
        (flags.bytes, "--bytes", &["ghcprof"]),
        (flags.addrs, "--addrs", &["perf"]),
        (flags.all, "--all", &["perf"]),
        (flags.jit, "--jit", &["perf"]),
        (flags.kernel, "--kernel", &["perf"]),
        (flags.pid, "--pid", &["perf"]),
        (flags.tid, "--tid", &["perf"]),
        (flags.no_comm, "--no-comm", &["perf"]),
        (flags.event_filter.is_some(), "--event-filter", &["perf"]),
        (!flags.skip_after.is_empty(), "--skip-after", &["perf"]),
        (flags.includeoffset, "--includeoffset", &["dtrace"]),
        (flags.keep_idle, "--keep-idle", &["sample"]),
    ];
    for (is_set, flag, formats) in uses {
        if *is_set && !formats.iter().any(|format| formats_read.contains(format)) {
            log::warn!("warning: {flag} had no effect: it is for {} input", formats.join(" or "));
        }
    }
}
