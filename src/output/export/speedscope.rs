//! speedscope's JSON.

use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::listing::Listing;
use crate::collapse::shared::interchange::{EMPTY_NAME_FILE, SPEEDSCOPE_SCHEMA};
use crate::diagnostics::{Result, Unit};
use crate::model::Profile;

#[derive(Serialize)]
struct Document<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    exporter: &'static str,
    name: &'a str,
    profiles: Vec<SampledProfile<'a>>,
    shared: Shared<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "sampled", rename_all = "camelCase")]
struct SampledProfile<'a> {
    name: &'a str,
    unit: &'a str,
    start_value: u64,
    end_value: u64,
    samples: Samples<'a>,
    weights: Vec<u64>,
}

/// Made one at a time as they are written: all together they are far larger than the tree.
struct Samples<'a>(&'a Listing<'a>);

impl Serialize for Samples<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.leaves.iter().map(|&leaf| {
            let mut frames = Vec::from_iter(self.0.frames(leaf));
            frames.reverse();
            frames
        }))
    }
}

#[derive(Serialize)]
struct Shared<'a> {
    frames: Vec<Frame<'a>>,
}

#[derive(Serialize)]
struct Frame<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    name: &'a str,
}

/// Compact JSON, but each sample and each long list starts a line, so that an editor can open it.
#[derive(Default)]
struct LineForEachSample {
    keys_written: usize,
    open_arrays: usize,
    follows_array: bool,
}

impl LineForEachSample {
    /// Those above `profiles`.
    const HEADING_KEYS: usize = 3;
    /// `profiles`, and `samples` in it.
    const ARRAYS_AROUND_A_SAMPLE: usize = 2;
}

impl Formatter for LineForEachSample {
    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        let starts_line =
            std::mem::take(&mut self.follows_array) || self.keys_written == Self::HEADING_KEYS;
        self.keys_written += 1;
        match (first, starts_line) {
            (true, _) => Ok(()),
            (false, true) => out.write_all(b",\n"),
            (false, false) => out.write_all(b","),
        }
    }

    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        let is_sample = self.open_arrays == Self::ARRAYS_AROUND_A_SAMPLE;
        self.open_arrays += 1;
        out.write_all(if is_sample { b"\n[" } else { b"[" })
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        (self.open_arrays, self.follows_array) = (self.open_arrays - 1, true);
        out.write_all(b"]")
    }
}

/// Writes speedscope's JSON, as one sampled profile. Needs the feature `json`.
///
/// speedscope reads numbers as doubles, so it rounds a weight past 2^53.
pub fn speedscope(profile: &Profile, writer: impl Write) -> Result<()> {
    let (stacks, listing) = (&profile.stacks, Listing::new(&profile.stacks));
    let is_known = stacks.unit().nanoseconds().is_some() || *stacks.unit() == Unit::Bytes;
    let name = &format!("{} ({})", profile.notes.formats.join(", "), stacks.unit());
    let sampled = SampledProfile {
        name,
        unit: if is_known { stacks.unit().name() } else { "none" },
        start_value: 0,
        end_value: stacks.total(),
        samples: Samples(&listing),
        weights: listing.leaves.iter().map(|&leaf| stacks.tree.weight(leaf)).collect(),
    };
    let frames = listing
        .names
        .iter()
        .map(|name| Frame { file: name.is_empty().then_some(EMPTY_NAME_FILE), name });
    let document = Document {
        schema: SPEEDSCOPE_SCHEMA,
        exporter: concat!("collapse-any@", env!("CARGO_PKG_VERSION")),
        name,
        profiles: vec![sampled],
        shared: Shared { frames: frames.collect() },
    };

    let mut out = BufWriter::new(writer);
    let mut json = serde_json::Serializer::with_formatter(&mut out, LineForEachSample::default());
    document.serialize(&mut json).map_err(io::Error::from)?;
    out.write_all(b"\n")?;
    Ok(out.flush()?)
}
