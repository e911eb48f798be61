//! pprof's `profile.proto`, gzipped or bare, as Go, Pyroscope and pprof-rs write it.
//!
//! The names may come last, so the file is held in memory: 2 GiB at most, after decompression.
//!
//! ```
//! use collapse_any::collapse::{Collapse, pprof};
//!
//! let mut options = pprof::Options::default();
//! options.metric = Some("samples".into());
//! let mut folded = Vec::new();
//! let path = "flamegraph-fixtures/pprof/go-cpu.pprof";
//! pprof::Folder::from(options).collapse_file(Some(path), &mut folded)?;
//! assert!(String::from_utf8_lossy(&folded).contains("runtime.main;main.main"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod fields;
mod pruning;
pub(crate) mod schema;
mod symbols;

use std::borrow::Cow;
use std::io::Read;

use prost::Message;

use crate::diagnostics::{Error, Limit, Result, Unit, WarningKind, limits, quote};
use crate::engine::{Builder, Time, Verdict};
use crate::input::{Head, Input};
use crate::model::{Column, Metric, Quantity, Recording, StackEnd};
use fields::{Fault, Field, fields};
use pruning::Pruning;
use schema::{SAMPLE_FIELD, Sample, SampleLabels, Tables};
use symbols::Symbols;

declare_format! {
    name: "pprof",
    description: "pprof protobuf",
    command: "go test -cpuprofile cpu.pprof",
    metrics: &[Metric::new("SAMPLE_TYPE", "UNIT")],
    parts: [Module, File, Line, Thread: "threads are read from the label `thread` or `thread_name`", Label],
    properties: [HasPprofMetricNames, IsBareBinary],
}

declare_options! {
    /// One of the file's sample types, such as `alloc_space`. The default is the file's own.
    metric,
}

fn invalid(error: prost::DecodeError) -> Error {
    Error::malformed(format_args!(
        "not a valid pprof profile: {}",
        quote::list([error.to_string()])
    ))
    .caused_by(error)
}

fn quantity_of(sample_type: &str) -> Quantity {
    match sample_type {
        "cpu" => Quantity::CpuTime,
        "wall" => Quantity::WallTime,
        "delay" => Quantity::Waiting,
        "alloc_space" => Quantity::Allocated,
        "inuse_space" => Quantity::Live,
        _ => Quantity::Unknown,
    }
}

/// Offers each sample type as a metric. Returns the main one, and what to multiply the values of each by.
fn offer(tables: &Tables, out: &mut Builder<'_>) -> Result<(usize, Vec<i64>)> {
    let text = |index| tables.string(index).map(String::from_utf8_lossy);
    let last = tables.sample_types.len().checked_sub(1);
    out.set_default(
        last.ok_or_else(|| Error::malformed("the profile's sample types are missing"))?,
    );
    let mut scales = Vec::new();
    for sample_type in &tables.sample_types {
        let (name, unit) = (text(sample_type.name)?, text(sample_type.unit)?);
        let (unit, scale) = match &*unit {
            "count" | "" => (Unit::named(&name), 1),
            unit => Unit::parse(unit),
        };
        let metric =
            out.declare_named(Column { quantity: quantity_of(&name), ..Column::new(&*name, unit) });
        if tables.default_sample_type != 0 && name == text(tables.default_sample_type)? {
            out.set_default(metric);
        }
        scales.push(scale);
    }
    Ok((out.choose(0..scales.len())?, scales))
}

fn recording(tables: &Tables) -> Recording {
    let text =
        |index| String::from_utf8_lossy(tables.string(index).unwrap_or_default()).into_owned();
    Recording {
        period_type: tables.period_type.as_ref().map(|it| [text(it.name), text(it.unit)]),
        period: tables.period,
        start_ns: tables.time_nanos,
        duration_ns: tables.duration_nanos,
    }
}

const THREAD_KEYS: [&[u8]; 3] = [b"thread", b"thread_name", b"thread name"];

/// Where the stack of an encoded sample starts, when the samples are split.
fn root_of(sample: &[u8], tables: &Tables, out: &mut Builder<'_>) -> Result<StackEnd> {
    let mut labels = Vec::new();
    for label in SampleLabels::decode(sample).map_err(invalid)?.labels {
        let value = match label.text {
            0 => Cow::from(label.number.to_string().into_bytes()),
            text => tables.string(text)?.into(),
        };
        labels.push((tables.string(label.key)?, value));
    }
    let thread = labels.iter().find(|(key, _)| THREAD_KEYS.contains(key));
    out.root(thread.map_or(b"", |(_, name)| name), &labels)
}

/// The whole file, checked to be a sequence of fields.
fn read_whole(input: &mut Input<'_>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.raw_bytes()?.take(limits::WHOLE_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::WHOLE_INPUT_BYTES {
        return Err(Limit::WholeInput.into());
    }
    let cut = input.was_cut().then_some((Fault::Truncated, bytes.len() as u64));
    let Some((fault, offset)) = fields(&bytes).find_map(Result::err).or(cut) else {
        return Ok(bytes);
    };
    let cause = match fault {
        Fault::Truncated => "the profile is truncated, and its names are lost",
        Fault::NotProtobuf => "not a pprof protobuf; `pprof -proto` converts older forms",
    };
    Err(Error::malformed(cause).at_offset(offset))
}

fn read_tables(bytes: &[u8]) -> Result<Tables> {
    let mut tables = Tables::default();
    // An empty mapping, location or function has no id, so nothing can refer to it.
    let is_needed = |field: &Field<'_>| match field.number {
        SAMPLE_FIELD => false,
        3..=5 => field.content != Some(b""),
        _ => true,
    };
    for field in fields(bytes).flatten().filter(is_needed) {
        tables.merge(field.encoded).map_err(|error| invalid(error).at_offset(field.offset))?;
    }
    Ok(tables)
}

fn sniff(head: &Head<'_>) -> Verdict {
    // There is no magic number. Text can pass for a few fields, but has no bytes this low.
    let is_binary = !head.is_utf16() && head.raw().iter().any(|&byte| byte < b'\t');
    let mut tables = 0;
    for field in fields(head.raw()) {
        match field {
            Ok(field) => tables += usize::from(field.number <= 6),
            Err((Fault::Truncated, _)) => break,
            Err((Fault::NotProtobuf, _)) => return Verdict::No,
        }
    }
    Verdict::from_signature(is_binary && tables >= 2, head).weakened()
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let bytes = read_whole(input)?;
    let tables = read_tables(&bytes)?;
    let (main, scales) = offer(&tables, out)?;
    out.recording = Some(recording(&tables));
    let mut symbols = Symbols::new(&tables, Pruning::of(&tables, &mut out.notes)?);
    let (mut all, mut unnamed) = (0i128, 0i128);
    let mut sample = Sample::default();
    let has_threads = tables.strings.iter().any(|it| THREAD_KEYS.contains(&&it[..]));
    let has_roots = !out.request().split_by.is_empty() || (has_threads && out.wants_timeline());

    for field in fields(&bytes).flatten().filter(|field| field.number == SAMPLE_FIELD) {
        sample.clear();
        let place = |error: Error| error.at_offset(field.offset);
        sample.merge(field.content.unwrap_or_default()).map_err(invalid).map_err(place)?;
        if sample.values.len() != tables.sample_types.len() {
            let (values, types) = (sample.values.len(), tables.sample_types.len());
            return Err(place(Error::malformed(format_args!(
                "a sample has {values} values for {types} sample types"
            ))));
        }
        let root = match has_roots {
            true => root_of(field.content.unwrap_or_default(), &tables, out).map_err(place)?,
            false => StackEnd::ROOT,
        };
        let node = symbols.follow(root, &sample.location_ids, &mut out.stacks).map_err(place)?;
        let weight = |metric: usize| i128::from(sample.values[metric]) * i128::from(scales[metric]);
        (0..scales.len()).try_for_each(|metric| out.add_exact(node, metric, weight(metric)))?;
        for metric in (0..scales.len()).filter(|_| has_threads) {
            out.plot(
                node.index(),
                metric,
                weight(metric).try_into().unwrap_or(0),
                &Time::Unknown,
                None,
            )?;
        }
        all = all.saturating_add(weight(main));
        unnamed = unnamed.saturating_add(if symbols.has_named_leaf { 0 } else { weight(main) });
        out.notes.records_read += 1;
    }
    if unnamed > 0 && unnamed > all / 2 {
        let message = "most of the weight is at addresses without names; `pprof -proto BINARY FILE` adds them";
        out.notes.warn(WarningKind::Structure, None, message);
    }
    Ok(())
}
