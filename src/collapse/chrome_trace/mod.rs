//! Trace Event JSON: `clang -ftime-trace`, `tsc --generateTrace`, Chrome DevTools, and others.
//!
//! Events come in any order, so memory follows their number, at about ten bytes each.
//!
//! ```
//! use collapse_any::collapse::{Collapse, chrome_trace};
//!
//! let json = r#"[{"ph": "X", "name": "lex", "ts": 2, "dur": 3},
//!                {"ph": "X", "name": "parse", "ts": 0, "dur": 10, "args": {"detail": "a.c"}}]"#;
//! let mut folded = Vec::new();
//! chrome_trace::Folder::default().collapse(json.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"parse a.c 7000\nparse a.c;lex 3000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod events;
mod fields;
mod jobs;
mod metrics;
mod roles;
mod sampled;
mod sorter;
mod spans;
mod sweep;
mod threads;

use crate::diagnostics::{Error, ErrorKind, Result, WarningKind};
use crate::engine::{Builder, Verdict, signature};
use crate::input::json::Json;
use crate::input::{Head, Input};
use crate::model::Metric;
use events::Trace;
use metrics::{CALL_COUNT, CPU, METRICS, SAMPLES, TIME};

declare_format! {
    name: "chrome-trace",
    description: "Chrome Trace Event JSON",
    command: "clang -ftime-trace -c main.cpp",
    metrics: &METRICS,
    parts: [
        File: "only V8's profiles and py-spy's spans have them",
        Line: "only V8's profiles and py-spy's spans have them",
        Thread, Label, Time,
    ],
    properties: [HasJobs],
    roles: roles::of,
}

declare_options! {
    /// `time` for the spans; `cpu` or `samples` for embedded V8 profiles. The default is `cpu` if
    /// the trace has it.
    metric,
}

fn starts_with_event(json: &mut Json<'_, '_>) -> Result<bool> {
    while json.has_item()? && json.enter(b'{')? {
        let is_empty = json.peek()? == b'}';
        if json.next_key(&["ph"])?.is_some() || !is_empty {
            return Ok(json.peek()? == b'"');
        }
    }
    Ok(false)
}

fn read_document(json: &mut Json<'_, '_>, trace: &mut Trace, out: &mut Builder<'_>) -> Result<()> {
    if json.peek()? != b'[' {
        return json.for_each_key(
            &["traceEvents", "samples", "stackFrames"],
            |json, key| match key {
                "samples" => trace.sampled.read_samples(json, &mut trace.threads, &mut out.notes),
                "stackFrames" => trace.sampled.read_frames(json, &mut out.stacks),
                _ => json.for_each_item(|json| trace.read_event(json, out)),
            },
        );
    }
    json.enter(b'[')?;
    // A tracer that is killed never writes the `]`, and the format allows for that.
    while json.has_item().or_else(|error| if json.is_cut { Ok(false) } else { Err(error) })? {
        trace.read_event(json, out)?;
    }
    Ok(())
}

fn sniff(head: &Head<'_>) -> Verdict {
    let mut is_in_metadata = false;
    let verdict = signature::in_json(head, |json| {
        if json.peek()? == b'[' {
            return Ok(json.enter(b'[')? && starts_with_event(json)?);
        }
        json.enter(b'{')?;
        while let Some(key) = json.next_key(&["traceEvents", "metadata"])? {
            if key == "traceEvents" {
                return Ok(true);
            }
            is_in_metadata = true;
            json.skip_value()?;
            is_in_metadata = false;
        }
        Ok(false)
    });
    // DevTools writes its source maps first, and they can be longer than all that detection reads.
    signature::unless_cut_off(verdict, is_in_metadata, head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    METRICS.into_iter().chain([Metric::CALL_COUNT]).for_each(|metric| _ = out.declare(metric));
    let (mut json, mut trace) = (Json::new(input, &mut out.notes)?, Trace::default());
    let has_content = |trace: &Trace| trace.has_spans() || trace.has_samples();
    match read_document(&mut json, &mut trace, out) {
        Ok(()) => json.finish(&mut out.notes)?,
        Err(error) if matches!(error.kind(), ErrorKind::Malformed(_)) && has_content(&trace) => {
            let message = format_args!("{}; kept the events before", error.kind());
            out.notes.skip(WarningKind::Cut, error.line(), message);
            input.skip_rest(&mut out.notes)?;
        }
        Err(error) if json.is_cut => {
            return Err(json.error(format_args!("{}, before any spans", error.kind())));
        }
        Err(error) => return Err(error),
    }
    if !has_content(&trace) {
        let mut warnings = trace.span_notes.warnings().iter().chain(out.notes.warnings());
        let why = warnings.next().map(|first| format!(" ({})", first.message)).unwrap_or_default();
        return Err(Error::malformed(format!(
            "the trace has neither spans nor embedded V8 samples{why}"
        )));
    }

    trace.embedded.retain(|it| it.v8.has_samples());

    let has = [
        trace.embedded.iter().any(|it| it.v8.has_times()),
        trace.has_spans(),
        !trace.embedded.is_empty() || trace.sampled.has_any(),
    ];
    let mut offered: Vec<_> =
        [CPU, TIME, SAMPLES].into_iter().zip(has).filter(|it| it.1).map(|it| it.0).collect();
    // Hermes writes one span of no length beside its samples.
    offered.sort_by_key(|&metric| {
        metric == TIME && trace.spans.has_any() && !trace.spans.has_length()
    });
    // Only spans are counted, and only a report on a build can do without the rest.
    offered.extend(out.request().keep_jobs.then_some(CALL_COUNT));
    out.choose(offered)?;
    trace.fold(out)
}
