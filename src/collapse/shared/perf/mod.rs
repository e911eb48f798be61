//! What perf's text and its recordings share, so that both fold to the same stacks.

pub(crate) mod events;
pub(crate) mod names;

use std::path::PathBuf;

use crate::engine::DEFAULT_NTHREADS;

pub(crate) const RECORDING_MAGIC: &[u8] = b"PERFILE2";

/// As `declare_format`, with perf's metrics and flags.
macro_rules! declare_perf_format {
    (
        name: $name:literal,
        description: $description:literal,
        command: $command:literal,
        parts: $parts:tt,
        traits: $traits:tt,
        $(flags: [$($more_flags:tt)*],)?
    ) => {
        use crate::engine::Flag;
        use crate::model::Metric;

        declare_format! {
            name: $name,
            description: $description,
            command: $command,
            metrics: &[Metric::new("period", "EVENT"), Metric::new("samples", "samples")],
            parts: $parts,
            traits: $traits,
            threads: nthreads,
            flags: [
                Flag::valued("event-filter", "EVENT", "fold this event, not the first one")
                    => |options, event| options.event_filter = Some(event.into()),
                Flag::switch("pid", "add the process id to the root")
                    => |options, _| options.include_pid = true,
                Flag::switch("tid", "add the process and thread ids to the root")
                    => |options, _| options.include_tid = true,
                Flag::switch("no-comm", "leave the root out, so that threads merge")
                    .conflicting(&["pid", "tid"])
                    => |options, _| options.no_comm = true,
                Flag::switch("kernel", "mark kernel frames")
                    => |options, _| options.annotate_kernel = true,
                Flag::switch("jit", "mark JIT-compiled frames")
                    => |options, _| options.annotate_jit = true,
                Flag::switch("all", "both --kernel and --jit")
                    => |options, _| (options.annotate_kernel, options.annotate_jit) = (true, true),
                Flag::switch("addrs", "show the address of a frame without a symbol")
                    => |options, _| options.include_addrs = true,
                Flag::valued("skip-after", "FUNCTION", "drop the callers of this function").repeatable()
                    => |options, function| options.skip_after.push(function.into()),
                $($($more_flags)*)?
            ],
        }
    };
}
pub(crate) use declare_perf_format;

/// How to fold perf's samples, from the text of `perf script` or from a recording.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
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
    /// The event to fold. The default is that of the first sample.
    pub event_filter: Option<String>,
    /// Functions at which a stack starts: their callers are dropped.
    pub skip_after: Vec<String>,
    /// For a recording: a directory that holds the recorded machine's files, under their paths.
    pub symfs: Option<PathBuf>,
    /// For a recording: add the functions that were inlined, from debug information.
    pub inline: bool,
    /// The most threads to use.
    pub nthreads: usize,
    /// `period` (the default) or `samples`.
    pub metric: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            annotate_jit: false,
            annotate_kernel: false,
            include_addrs: false,
            include_pid: false,
            include_tid: false,
            no_comm: false,
            event_filter: None,
            skip_after: Vec::new(),
            symfs: None,
            inline: false,
            nthreads: *DEFAULT_NTHREADS,
            metric: None,
        }
    }
}
