//! A recording of Java Flight Recorder (JDK 11 and later) or of async-profiler, from
//! `java -XX:StartFlightRecording=filename=app.jfr,settings=profile`.
//!
//! A recording is a series of chunks that each stand alone, so one is held at a time.
//!
//! ```
//! use collapse_any::collapse::{Collapse, jfr};
//!
//! let mut options = jfr::Options::default();
//! options.metric = Some("lock".into());
//! let mut folded = Vec::new();
//! let path = "flamegraph-fixtures/jfr/made-small.jfr";
//! jfr::Folder::from(options).collapse_file(Some(path), &mut folded)?;
//! assert_eq!(folded, b"app.Main.main;app.store.Cache.get 30000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod adder;
mod events;
mod fold;
mod laps;
mod losses;
mod metrics;
mod overlaps;
mod running;
mod sample;
mod settings;
mod stacks;
mod throttle;
mod waits;

use crate::diagnostics::{ErrorKind, Result, WarningKind};
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input};
use crate::recording::jfr::chunks::{Chunks, MAGIC};
use fold::Folding;

declare_format! {
    name: "jfr",
    description: "Java Flight Recorder or async-profiler recording",
    command: "java -XX:StartFlightRecording=filename=app.jfr,settings=profile -jar app.jar",
    metrics: &events::METRICS,
    parts: [Module, File, Line, Thread, Label, Time],
}

declare_options! {
    /// `running` (the default), `samples`, `alloc`, `lock`, `park`, `wait`, `sleep`, `io`, `cpu`,
    /// `native`, `wall`, `malloc`, `live`, `native-lock`, `pinned`, `trace`, `exceptions`, or the name
    /// of an event type, which `:count` or `:duration` may follow.
    metric,
}

fn sniff(head: &Head<'_>) -> Verdict {
    match head.raw() {
        raw if raw.starts_with(MAGIC) => Verdict::Certain,
        raw if MAGIC.starts_with(raw) => Verdict::from_signature(false, head),
        _ => Verdict::No,
    }
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let mut folding = Folding::new(out)?;
    let mut chunks = Chunks::new(input.raw_bytes()?);
    loop {
        let folded = match chunks.next() {
            Ok(Some(chunk)) => folding.fold(&chunk, out),
            Ok(None) => break,
            Err(error) => Err(error),
        };
        match folded {
            Err(error)
                if matches!(error.kind(), ErrorKind::Malformed(_)) && folding.has_begun() =>
            {
                let message = format_args!("{error}; kept the other chunks");
                out.notes.warn(WarningKind::Cut, None, message);
            }
            folded => folded?,
        }
    }
    folding.finish(out)
}
