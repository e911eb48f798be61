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

use crate::collapse::shared::interchange::{bytes_per, nanoseconds_per};
use crate::collapse::shared::signed_sums::SignedSums;
use crate::diagnostics::{Error, Limit, Result, Unit, WarningKind, limits, quote};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Context, Metric, Occurrences, Profile, Recording, StackEnd};
use fields::{Fault, Field, fields};
use pruning::Pruning;
use schema::{SAMPLE_FIELD, Sample, SampleLabels, Tables};
use symbols::{Symbols, string};

declare_format! {
    name: "pprof",
    description: "pprof protobuf",
    command: "go test -cpuprofile cpu.pprof",
    metrics: &[Metric::new("SAMPLE_TYPE", "UNIT")],
    parts: [Module, File, Line, Thread: "threads are read from the label `thread` or `thread_name`", Label],
    traits: [HasPprofMetricNames],
}

/// How to fold a pprof profile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// One of the file's sample types, such as `alloc_space`. The default is the file's own.
    pub metric: Option<String>,
}

fn invalid(error: prost::DecodeError) -> Error {
    Error::malformed(format_args!(
        "not a valid pprof profile: {}",
        quote::list([error.to_string()])
    ))
    .caused_by(error)
}

/// One of a sample's values, and its sum for each stack.
struct Value {
    index: usize,
    scale: i64,
    /// `None` for the main metric.
    column: Option<usize>,
    sums: SignedSums,
}

/// Which of a sample's values are wanted.
fn choose_values(
    tables: &Tables,
    asked: Option<&str>,
    profile: &mut Profile,
) -> Result<Vec<Value>> {
    let text = |index| string(tables, index).map(String::from_utf8_lossy);
    let names = tables.sample_types.iter().map(|it| text(it.name)).collect::<Result<Vec<_>>>()?;
    let position = |name: &str| names.iter().position(|known| known == name);
    let last = names
        .len()
        .checked_sub(1)
        .ok_or_else(|| Error::malformed("the profile's sample types are missing"))?;
    let main = match asked {
        Some(asked) => position(asked).ok_or_else(|| Error::metric(asked, &names, None))?,
        None if tables.default_sample_type == 0 => last,
        None => position(&text(tables.default_sample_type)?).unwrap_or(last),
    };
    let unit_and_scale = |index: usize| {
        let unit = text(tables.sample_types[index].unit)?;
        Result::<_>::Ok(match (nanoseconds_per(unit.as_bytes()), &*unit) {
            (Some(scale), _) => (Unit::Nanoseconds, scale),
            (None, size) if let Some(scale) = bytes_per(size) => (Unit::Bytes, scale),
            (None, "count" | "") => (Unit::named(&names[index]), 1),
            (None, other) => (Unit::named(other), 1),
        })
    };
    let (unit, scale) = unit_and_scale(main)?;
    profile.set_metric(&names[main], unit)?;
    let mut values = vec![Value { index: main, scale, column: None, sums: SignedSums::default() }];
    for (index, name) in names.iter().enumerate() {
        let Ok((unit, scale)) = unit_and_scale(index) else { continue };
        if let column @ Some(_) = profile.offer_extra(index, name, unit) {
            values.push(Value { index, scale, column, sums: SignedSums::default() });
        }
    }
    Ok(values)
}

fn recording(tables: &Tables) -> Recording {
    let text =
        |index| String::from_utf8_lossy(string(tables, index).unwrap_or_default()).into_owned();
    Recording {
        period_type: tables.period_type.as_ref().map(|it| [text(it.name), text(it.unit)]),
        period: tables.period,
        start_ns: tables.time_nanos,
        duration_ns: tables.duration_nanos,
    }
}

/// Where the stack of an encoded sample starts, when the samples are split.
fn root_of(
    sample: &[u8],
    tables: &Tables,
    context: &mut Context,
    stacks: &mut Occurrences,
) -> Result<StackEnd> {
    let mut labels = Vec::new();
    for label in SampleLabels::decode(sample).map_err(invalid)?.labels {
        let value = match label.text {
            0 => Cow::from(label.number.to_string().into_bytes()),
            text => string(tables, text)?.into(),
        };
        labels.push((string(tables, label.key)?, value));
    }
    let thread =
        labels.iter().find(|(key, _)| matches!(*key, b"thread" | b"thread_name" | b"thread name"));
    context.root(thread.map_or(b"", |(_, name)| name), &labels, stacks)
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

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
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

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let bytes = read_whole(input)?;
        let tables = read_tables(&bytes)?;
        let mut values = choose_values(&tables, self.options.metric.as_deref(), profile)?;
        profile.recording = Some(recording(&tables));
        let mut symbols = Symbols::new(&tables, Pruning::of(&tables, &mut profile.notes)?);
        let (mut has_weight, mut unnamed) = (vec![false; tables.sample_types.len()], 0i128);
        let mut sample = Sample::default();
        let Profile { stacks, notes, context, .. } = profile;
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
            let root = match context.splits_samples() {
                true => root_of(field.content.unwrap_or_default(), &tables, context, stacks)
                    .map_err(place)?,
                false => StackEnd::ROOT,
            };
            let node = symbols.follow(root, &sample.location_ids, stacks).map_err(place)?;
            for Value { index, scale, column, sums } in &mut values {
                let weight = i128::from(sample.values[*index]) * i128::from(*scale);
                sums.add(node, weight, stacks)?;
                if column.is_none() {
                    notes.book_read(weight);
                    unnamed += if symbols.has_named_leaf { 0 } else { weight };
                }
            }
            has_weight.iter_mut().zip(&sample.values).for_each(|(has, &value)| *has |= value > 0);
            notes.records_read += 1;
        }
        for (sample_type, _) in tables.sample_types.iter().zip(has_weight).filter(|it| it.1) {
            notes.saw_weight_in(&String::from_utf8_lossy(string(&tables, sample_type.name)?));
        }
        if unnamed > 0 && 2 * unnamed > notes.account().read {
            let message = "most of the weight is at addresses without names; `pprof -proto BINARY FILE` adds them";
            notes.warn(WarningKind::Structure, None, message);
        }
        values.into_iter().try_for_each(|value| value.sums.move_into(value.column, profile))
    }
}
