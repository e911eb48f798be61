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
pub(crate) mod schema;

use std::io::Read;

use ahash::HashMap;
use prost::Message;

use crate::collapse::pprof::schema::{Location, SAMPLE_FIELD, Sample, Tables};
use crate::collapse::shared::interchange::{EMPTY_NAME_FILE, nanoseconds_per};
use crate::collapse::shared::signed_sums::SignedSums;
use crate::diagnostics::{Error, Limit, Result, Unit, limits, quote};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{CachedFrame, FrameCache, Metric, Occurrences, Profile, StackEnd, UNKNOWN};
use fields::{Fault, fields};

declare_format! {
    name: "pprof",
    description: "pprof protobuf",
    command: "go test -cpuprofile cpu.pprof",
    metrics: &[Metric::new("SAMPLE_TYPE", "UNIT")],
    traits: [HasPprofMetricNames],
}

/// How to fold a pprof profile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// One of the file's sample types, such as `alloc_space`. The default is the file's own.
    pub metric: Option<String>,
}

fn missing(what: &str, id: impl std::fmt::Display) -> Error {
    Error::malformed(format_args!("the profile refers to {what} {id}, which is missing"))
}

fn invalid(error: prost::DecodeError) -> Error {
    Error::malformed(format_args!(
        "not a valid pprof profile: {}",
        quote::list([error.to_string()])
    ))
    .caused_by(error)
}

fn string(tables: &Tables, index: i64) -> Result<&[u8]> {
    let found = usize::try_from(index).ok().and_then(|index| tables.strings.get(index));
    found.map(Vec::as_slice).ok_or_else(|| missing("string", index))
}

/// Returns which of a sample's values to fold, and what to multiply it by.
fn choose_value(
    tables: &Tables,
    asked: Option<&str>,
    profile: &mut Profile,
) -> Result<(usize, i64)> {
    let text = |index| string(tables, index).map(String::from_utf8_lossy);
    let names = tables.sample_types.iter().map(|it| text(it.name)).collect::<Result<Vec<_>>>()?;
    let position = |name: &str| names.iter().position(|known| known == name);
    let last = names
        .len()
        .checked_sub(1)
        .ok_or_else(|| Error::malformed("the profile's sample types are missing"))?;
    let index = match asked {
        Some(asked) => position(asked).ok_or_else(|| Error::metric(asked, &names, None))?,
        None if tables.default_sample_type == 0 => last,
        None => position(&text(tables.default_sample_type)?).unwrap_or(last),
    };
    let unit = text(tables.sample_types[index].unit)?;
    let scale = nanoseconds_per(unit.as_bytes());
    let unit = match &*unit {
        _ if scale.is_some() => Unit::Nanoseconds,
        "count" | "" => Unit::named(&names[index]),
        other => Unit::named(other),
    };
    profile.set_metric(&names[index], unit)?;
    Ok((index, scale.unwrap_or(1)))
}

/// Resolves references, each location once.
struct Symbols<'a> {
    tables: &'a Tables,
    locations: HashMap<u64, usize>,
    functions: HashMap<u64, usize>,
    mappings: HashMap<u64, usize>,
}

impl<'a> Symbols<'a> {
    fn new(tables: &'a Tables) -> Self {
        Self {
            tables,
            locations: tables.locations.iter().map(|it| it.id).zip(0..).collect(),
            functions: tables.functions.iter().map(|it| it.id).zip(0..).collect(),
            mappings: tables.mappings.iter().map(|it| it.id).zip(0..).collect(),
        }
    }

    fn function_name(&self, id: u64) -> Result<Option<&'a [u8]>> {
        let function = match self.functions.get(&id) {
            Some(&at) => &self.tables.functions[at],
            None if id == 0 => return Ok(None),
            None => return Err(missing("function", id)),
        };
        Ok(
            match (string(self.tables, function.name)?, string(self.tables, function.system_name)?)
            {
                ([], []) => (string(self.tables, function.filename)? == EMPTY_NAME_FILE.as_bytes())
                    .then_some(b""),
                ([], name) | (name, _) => Some(name),
            },
        )
    }

    fn name_of_unnamed(&self, location: &Location) -> Result<Vec<u8>> {
        let mapping = self.mappings.get(&location.mapping_id).map(|&at| &self.tables.mappings[at]);
        let file = mapping.map_or(Ok(&b""[..]), |mapping| string(self.tables, mapping.filename))?;
        Ok(match file.rsplit(|&byte| byte == b'/').next() {
            None | Some([]) => UNKNOWN.into(),
            Some(base) => [b"[", base, b"]"].concat(),
        })
    }

    fn frame(
        &self,
        id: u64,
        cache: &mut FrameCache,
        stacks: &mut Occurrences,
    ) -> Result<CachedFrame> {
        cache.get_or_add(&id.to_le_bytes(), stacks, |names| {
            let location = &self.tables.locations
                [*self.locations.get(&id).ok_or_else(|| missing("location", id))?];
            let functions = location.lines.iter().rev().map(|line| line.function_id);
            functions.chain(location.lines.is_empty().then_some(0)).try_for_each(|id| {
                match self.function_name(id)? {
                    Some(name) => names.push(name),
                    None => names.push(&self.name_of_unnamed(location)?),
                }
            })
        })
    }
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
        let tables = Tables::decode(&bytes[..]).map_err(invalid)?;
        let (index, scale) = choose_value(&tables, self.options.metric.as_deref(), profile)?;
        let (symbols, mut cache) = (Symbols::new(&tables), FrameCache::default());
        let (mut sample, mut sums) = (Sample::default(), SignedSums::default());
        let Profile { stacks, notes, .. } = profile;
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
            let mut at = StackEnd::ROOT;
            for &id in sample.location_ids.iter().rev() {
                let frame = symbols.frame(id, &mut cache, stacks).map_err(place)?;
                cache.descend(&mut at, frame, stacks)?;
            }
            sums.add(at.node, i128::from(sample.values[index]) * i128::from(scale), stacks)?;
            notes.records_read += 1;
        }
        sums.move_into(profile)
    }
}
