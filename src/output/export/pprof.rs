//! pprof's protobuf.

use std::io::{self, Write};

use ahash::HashMap;
use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;

use super::pprof_samples;
use crate::collapse::pprof::schema::{Function, Line, Location, Mapping, Tables, ValueType};
use crate::detect::registry;
use crate::diagnostics::{Error, Result, Unit};
use crate::engine::Property;
use crate::engine::hand_over::make_and_write;
use crate::model::EMPTY_NAME_FILE;
use crate::model::view::{Frame, View};
use crate::model::{Profile, Quantity, Recording};

struct SampleType<'a> {
    name: String,
    view: View<'a>,
    is_default: bool,
    /// Its place among the metrics of the input.
    rank: usize,
}

impl SampleType<'_> {
    fn scale(&self) -> u64 {
        self.view.unit().nanoseconds().unwrap_or(1)
    }

    fn unit(&self) -> &str {
        match self.view.unit() {
            unit if unit.nanoseconds().is_some() => "nanoseconds",
            Unit::Bytes => "bytes",
            Unit::Unknown => "count",
            unit if unit.name() == self.name => "count",
            unit => unit.name(),
        }
    }
}

/// What pprof's tools would call the main metric.
fn name_of_main(Profile { stacks, notes, .. }: &Profile) -> &str {
    let only_metric = match &notes.metrics[..] {
        [metric] => Some(metric.as_str()),
        _ => None,
    };
    let is_cpu_time = stacks.quantity() == Quantity::CpuTime;
    match (stacks.unit(), only_metric) {
        (_, Some(metric))
            if registry::is_one_with(&notes.formats, Property::HasPprofMetricNames) =>
        {
            metric
        }
        (unit, _) if unit.nanoseconds().is_some() => {
            if is_cpu_time {
                "cpu"
            } else {
                "time"
            }
        }
        (Unit::Bytes, _) if matches!(stacks.quantity(), Quantity::Live | Quantity::Leaked) => {
            "inuse_space"
        }
        (Unit::Bytes, _) => "alloc_space",
        (Unit::Unknown, _) => "samples",
        (unit, _) => unit.name(),
    }
}

/// In the input's own order, which `pprof -diff_base` needs.
fn sample_types(profile: &Profile) -> Vec<SampleType<'_>> {
    let main = name_of_main(profile);
    let types = profile.stacks.views().map(|(view, other_name, rank)| {
        let name = match other_name {
            Some(name) if name == main => format!("{main}_{}", view.unit()),
            name => name.unwrap_or(main).into(),
        };
        SampleType { name, view, is_default: other_name.is_none(), rank }
    });
    let mut types = Vec::from_iter(types);
    types.sort_by(|a, b| (a.rank, &a.name).cmp(&(b.rank, &b.name)));
    types
}

/// The tables that follow the samples, with each string, function and module once.
#[derive(Default)]
struct TableBuilder<'a> {
    tables: Tables,
    strings: HashMap<&'a str, i64>,
    functions: HashMap<[i64; 2], u64>,
    mappings: HashMap<i64, u64>,
}

impl<'a> TableBuilder<'a> {
    fn string(&mut self, text: &'a str) -> i64 {
        *self.strings.entry(text).or_insert_with(|| {
            self.tables.strings.push(text.into());
            self.tables.strings.len() as i64 - 1
        })
    }

    fn add_location(&mut self, frame: &Frame<'a>) {
        let file =
            if frame.name.is_empty() { EMPTY_NAME_FILE } else { frame.file.unwrap_or_default() };
        let key @ [name, filename] = [frame.name, file].map(|text| self.string(text));
        let module = frame.module.map(|module| self.string(module));
        let Tables { functions, mappings, locations, .. } = &mut self.tables;
        let function_id = *self.functions.entry(key).or_insert_with(|| {
            let id = functions.len() as u64 + 1;
            // `system_name` stays unset: pprof shortens a C++ name that equals it.
            functions.push(Function { id, name, system_name: 0, filename });
            id
        });
        let mapping_id = module.map_or(0, |filename| {
            *self.mappings.entry(filename).or_insert_with(|| {
                let id = mappings.len() as u64 + 1;
                mappings.push(Mapping { id, filename, has_functions: true });
                id
            })
        });
        let lines = vec![Line { function_id, line: frame.line.unwrap_or(0).into() }];
        locations.push(Location { id: locations.len() as u64 + 1, mapping_id, lines });
    }

    fn set_recording(&mut self, recording: &'a Recording) {
        let period_type = recording.period_type.as_ref();
        self.tables.period_type = period_type
            .map(|[name, unit]| ValueType { name: self.string(name), unit: self.string(unit) });
        self.tables.period = recording.period;
        (self.tables.time_nanos, self.tables.duration_nanos) =
            (recording.start_ns, recording.duration_ns);
    }
}

/// Writes a gzipped pprof profile, with times in nanoseconds. Needs the feature `pprof`.
///
/// It has every metric, module, file and line that was read, and the main metric is its default.
/// pprof's values are signed, so a total past 2^63 - 1 is refused before anything is written.
pub fn pprof(profile: &Profile, writer: impl Write) -> Result<()> {
    pprof_on_threads(profile, 1, writer)
}

/// As [`pprof`], on at most `nthreads` threads. The bytes never depend on that.
pub fn pprof_on_threads(profile: &Profile, nthreads: usize, writer: impl Write) -> Result<()> {
    let types = sample_types(profile);
    let fits = |it: &SampleType<'_>| {
        it.view
            .root()
            .total()
            .checked_mul(it.scale())
            .is_some_and(|total| i64::try_from(total).is_ok())
    };
    if !types.iter().all(fits) {
        return Err(Error::malformed("the total is past pprof's limit of 2^63 - 1"));
    }
    let mut packer = GzEncoder::new(writer, Compression::fast());
    make_and_write(nthreads, |out| encode(profile, &types, out), &mut packer)?;
    Ok(packer.finish()?.flush()?)
}

fn encode(profile: &Profile, types: &[SampleType<'_>], out: &mut dyn Write) -> io::Result<()> {
    let mut builder = TableBuilder::default();
    builder.string("");
    let sample_types = types
        .iter()
        .map(|it| ValueType { name: builder.string(&it.name), unit: builder.string(it.unit()) })
        .collect();

    out.write_all(&Tables { sample_types, ..Tables::default() }.encode_to_vec())?;

    let (views, scales): (Vec<_>, Vec<_>) =
        types.iter().map(|it| (it.view.clone(), it.scale())).unzip();
    let frames = pprof_samples::write(&views, &scales, out)?;

    // Always there, since detection knows our files by it and by their sample types coming first.
    builder.string(EMPTY_NAME_FILE);
    frames.iter().for_each(|frame| builder.add_location(frame));
    profile.recording.iter().for_each(|recording| builder.set_recording(recording));
    if let Some(main) = types.iter().find(|it| it.is_default && types.len() > 1) {
        builder.tables.default_sample_type = builder.string(&main.name);
    }
    out.write_all(&builder.tables.encode_to_vec())
}
