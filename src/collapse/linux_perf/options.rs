//! The options and flags of both of perf's formats.

use std::path::PathBuf;

/// As `declare_format`, with perf's metrics and flags.
macro_rules! declare_perf_format {
    (
        name: $name:literal,
        description: $description:literal,
        command: $command:literal,
        parts: $parts:tt,
        properties: $properties:tt,
        $(flags: [$($more_flags:tt)*],)?
    ) => {

        declare_format! {
            name: $name,
            description: $description,
            command: $command,
            metrics: &super::events::METRICS,
            parts: $parts,
            properties: $properties,
            threads: nthreads,
            flags: [
                crate::engine::Flag::valued("event-filter", "EVENT", "fold this event, not the clock or cycles")
                    => |options, event| options.event_filter = Some(event.into()),
                crate::engine::Flag::switch("pid", "add the process id to the root")
                    => |options, _| options.include_pid = true,
                crate::engine::Flag::switch("tid", "add the process and thread ids to the root")
                    => |options, _| options.include_tid = true,
                crate::engine::Flag::switch("no-comm", "leave the root out, so that threads merge")
                    .conflicting(&["pid", "tid"])
                    => |options, _| options.no_comm = true,
                crate::engine::Flag::switch("kernel", "mark kernel frames")
                    => |options, _| options.annotate_kernel = true,
                crate::engine::Flag::switch("jit", "mark JIT-compiled frames")
                    => |options, _| options.annotate_jit = true,
                crate::engine::Flag::switch("all", "both --kernel and --jit")
                    => |options, _| (options.annotate_kernel, options.annotate_jit) = (true, true),
                crate::engine::Flag::switch("addrs", "show the address of a frame without a symbol")
                    => |options, _| options.include_addrs = true,
                crate::engine::Flag::valued("skip-after", "FUNCTION", "drop the callers of this function").repeatable()
                    => |options, function| options.skip_after.push(function.into()),
                $($($more_flags)*)?
            ],
        }
    };
}
pub(crate) use declare_perf_format;

declare_options! {
    /// `period` (the default) or `samples`.
    metric,
    threads: nthreads,
    /// Mark frames of JIT-compiled code with `_[j]`.
    pub annotate_jit: bool,
    /// Mark kernel frames with `_[k]`.
    pub annotate_kernel: bool,
    /// Show the address of a frame that has no symbol.
    pub include_addrs: bool,
    /// Make the root `COMM-PID`.
    pub include_pid: bool,
    /// Make the root `COMM-PID/TID`.
    pub include_tid: bool,
    /// Leave the root out, so that threads merge.
    pub no_comm: bool,
    /// The event to fold. The default is the clock or cycles, and else the first that is declared.
    pub event_filter: Option<String>,
    /// Functions at which a stack starts: their callers are dropped.
    pub skip_after: Vec<String>,
    /// For a recording: a directory that holds the recorded machine's files, under their paths.
    pub symfs: Option<PathBuf>,
    /// For a recording: add the functions that were inlined, from debug information.
    pub inline: bool,
}
