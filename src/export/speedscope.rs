use std::io::{BufWriter, Write};

use serde_json::json;

use super::for_each_stack;
use crate::schema::{EMPTY_NAME_FILE, SPEEDSCOPE_SCHEMA};
use crate::{Profile, Result, Unit};

fn write_list<T: std::fmt::Display>(
    items: impl Iterator<Item = T>,
    out: &mut impl Write,
) -> Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.enumerate() {
        write!(out, "{}{item}", if index > 0 { "," } else { "" })?;
    }
    Ok(out.write_all(b"]")?)
}

/// Writes speedscope's JSON, as one sampled profile. Needs the feature `json`.
///
/// speedscope reads numbers as doubles, so it rounds a weight past 2^53.
pub fn speedscope(profile: &Profile, writer: impl Write) -> Result<()> {
    let (stacks, notes) = (&profile.stacks, &profile.notes);
    let is_known = stacks.unit().nanoseconds().is_some() || *stacks.unit() == Unit::Bytes;
    let unit = if is_known { stacks.unit().name() } else { "none" };
    let name = json!(format!("{} ({})", notes.formats.join(", "), stacks.unit()));
    let (version, total) = (env!("CARGO_PKG_VERSION"), stacks.total());

    let mut out = BufWriter::new(writer);
    writeln!(
        out,
        r#"{{"$schema":"{SPEEDSCOPE_SCHEMA}","exporter":"collapse-any@{version}","name":{name},"#
    )?;
    write!(
        out,
        r#""profiles":[{{"type":"sampled","name":{name},"unit":"{unit}","startValue":0,"endValue":{total},"samples":["#
    )?;
    let mut weights = Vec::new();
    let names = for_each_stack(stacks, |frames, weight| {
        out.write_all(if weights.is_empty() { b"\n" } else { b",\n" })?;
        weights.push(weight);
        write_list(frames.iter().rev(), &mut out)
    })?;
    out.write_all(b"],\n\"weights\":")?;
    write_list(weights.iter(), &mut out)?;
    out.write_all(b"}],\n\"shared\":{\"frames\":")?;
    let frame = |name: &str| match name {
        "" => json!({ "name": name, "file": EMPTY_NAME_FILE }),
        _ => json!({ "name": name }),
    };
    write_list(names.into_iter().map(frame), &mut out)?;
    out.write_all(b"}}\n")?;
    Ok(out.flush()?)
}
