//! pprof's protobuf.

use std::io::{BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;

use super::listing::Listing;
use crate::collapse::pprof::schema::{
    Function, LENGTH_DELIMITED, Line, Location, SAMPLE_FIELD, Sample, Tables, ValueType,
};
use crate::collapse::shared::interchange::EMPTY_NAME_FILE;
use crate::detect::registry;
use crate::diagnostics::{Error, Result, Unit};
use crate::engine::Trait;
use crate::model::Profile;

/// The sample type's name and unit.
fn sample_type(profile: &Profile) -> (&str, &'static str) {
    let (unit, notes) = (profile.stacks.unit(), &profile.notes);
    let only_metric = match &notes.metrics[..] {
        [metric] => Some(metric.as_str()),
        _ => None,
    };
    let is_cpu_time =
        only_metric == Some("cpu") || registry::is_one_with(&notes.formats, Trait::MeasuresCpuTime);
    let (name, unit) = match unit {
        _ if unit.nanoseconds().is_some() => {
            (if is_cpu_time { "cpu" } else { "time" }, "nanoseconds")
        }
        Unit::Bytes => ("alloc_space", "bytes"),
        Unit::Unknown => ("samples", "count"),
        _ => (unit.name(), "count"),
    };
    let keeps_name = registry::is_one_with(&notes.formats, Trait::HasPprofMetricNames);
    (only_metric.filter(|_| keeps_name).unwrap_or(name), unit)
}

/// Writes a gzipped pprof profile, with times in nanoseconds. Needs the feature `pprof`.
///
/// pprof's values are signed, so a total past 2^63 - 1 is refused before anything is written.
pub fn pprof(profile: &Profile, writer: impl Write) -> Result<()> {
    let scale = profile.stacks.unit().nanoseconds().unwrap_or(1);
    if profile.stacks.total().checked_mul(scale).is_none_or(|total| i64::try_from(total).is_err()) {
        return Err(Error::malformed("the total is past pprof's limit of 2^63 - 1"));
    }
    let (name, unit) = sample_type(profile);
    let mut out = BufWriter::new(GzEncoder::new(writer, Compression::fast()));
    let sample_types = vec![ValueType { name: 1, unit: 2 }];
    out.write_all(&Tables { sample_types, ..Tables::default() }.encode_to_vec())?;

    let (mut sample, mut encoded) = (Sample::default(), Vec::new());
    let listing = Listing::new(&profile.stacks);
    for &leaf in &listing.leaves {
        sample.clear();
        sample.location_ids.extend(listing.frames(leaf).map(|frame| frame + 1));
        sample.values.push((profile.stacks.tree.weight(leaf) * scale) as i64);
        encoded.clear();
        encoded.push((SAMPLE_FIELD << 3 | LENGTH_DELIMITED) as u8);
        sample.encode_length_delimited(&mut encoded).map_err(Error::malformed)?;
        out.write_all(&encoded)?;
    }

    // `system_name` stays unset: pprof shortens a C++ name that equals it.
    let mut tables = Tables {
        strings: ["", name, unit, EMPTY_NAME_FILE].map(Vec::from).into(),
        ..Tables::default()
    };
    for (name, id) in listing.names.into_iter().zip(1..) {
        let filename = if name.is_empty() { 3 } else { 0 };
        tables.functions.push(Function {
            id,
            name: tables.strings.len() as i64,
            system_name: 0,
            filename,
        });
        tables.locations.push(Location {
            id,
            mapping_id: 0,
            lines: vec![Line { function_id: id }],
        });
        tables.strings.push(name.into());
    }
    out.write_all(&tables.encode_to_vec())?;
    Ok(out.into_inner().map_err(|failed| failed.into_error())?.finish()?.flush()?)
}
