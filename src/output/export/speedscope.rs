//! speedscope's JSON.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};
use serde_json::Number;
use serde_json::ser::Formatter;

use super::listing::{Listing, ancestry};
use crate::collapse::speedscope::SCHEMA;
use crate::diagnostics::{Result, Unit};
use crate::model::EMPTY_NAME_FILE;
use crate::model::Profile;
use crate::model::view::{FrameKind, Node};

#[derive(Serialize)]
struct Document<'l, 'v, 'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    /// Detection knows our files by this, so it stays near the start.
    exporter: &'static str,
    name: &'l str,
    profiles: Vec<SampledProfile<'l, 'v, 'a>>,
    shared: Shared<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "sampled", rename_all = "camelCase")]
struct SampledProfile<'l, 'v, 'a> {
    name: String,
    unit: &'a str,
    start_value: u64,
    end_value: Number,
    samples: Samples<'l, 'v, 'a>,
    weights: Vec<Number>,
}

/// Made one at a time as they are written: all together they are far larger than the tree.
struct Samples<'l, 'v, 'a> {
    listing: &'l Listing<'v, 'a>,
    leaves: Vec<Node<'v, 'a>>,
}

impl Serialize for Samples<'_, '_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.leaves.iter().map(|&leaf| {
            let mut frames = Vec::from_iter(self.listing.numbers(leaf));
            frames.reverse();
            frames
        }))
    }
}

#[derive(Serialize)]
struct Shared<'a> {
    frames: Vec<SharedFrame<'a>>,
}

#[derive(Serialize)]
struct SharedFrame<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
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

/// The stacks below each path of split roots. Reversing moves those roots, so they are not looked
/// for only at the start.
fn by_split_roots<'v, 'a>(
    leaves: &[Node<'v, 'a>],
    is_root: impl Fn(Node<'v, 'a>) -> bool,
) -> BTreeMap<Vec<&'a str>, Vec<Node<'v, 'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &leaf in leaves {
        let mut roots: Vec<_> =
            ancestry(leaf).filter(|&it| is_root(it)).map(|it| it.name()).collect();
        roots.reverse();
        groups.entry(roots).or_default().push(leaf);
    }
    groups
}

/// Writes speedscope's JSON, with the files and lines that were read. Needs the feature `json`.
///
/// It has one sampled profile, or one for each thread if the stacks were split by thread with more
/// [detail](crate::collapse::Detail) than names. speedscope reads numbers as doubles, so it rounds
/// a weight past 2^53.
pub fn speedscope(profile: &Profile, writer: impl Write) -> Result<()> {
    let view = profile.stacks.view();
    let mut is_root: Vec<_> = view.frames().map(|frame| frame.kind.is_split_root()).collect();
    // Without its root, a stack that a filter cut down to that would be empty, and so idle.
    let is_bare = |(node, _): (Node<'_, '_>, _)| {
        node.own() > 0 && ancestry(node).all(|it| it.frame().kind.is_split_root())
    };
    if !view.frames().any(|frame| frame.kind == FrameKind::Thread) || view.walk().any(is_bare) {
        is_root.fill(false);
    }
    let is_root = |node: Node<'_, '_>| node.frame_index().is_some_and(|index| is_root[index]);
    let listing = Listing::new(&view, |node| !is_root(node));

    let unit = view.unit();
    let one = 10f64.powi(unit.decimals() as i32);
    let number = |weight: u64| {
        Number::from_f64(weight as f64 / one).filter(|_| one > 1.0).unwrap_or(weight.into())
    };
    let unit = if one > 1.0 { unit.base().0 } else { unit };
    let name = &format!("{} ({unit})", profile.notes.formats.join(", "));
    let mut groups = by_split_roots(&listing.leaves, is_root);
    if groups.is_empty() {
        groups.insert(Vec::new(), Vec::new());
    }
    let profiles = groups.into_iter().map(|(roots, leaves)| SampledProfile {
        name: if roots.is_empty() { name.clone() } else { roots.join(", ") },
        unit: if unit.nanoseconds().is_some() || *unit == Unit::Bytes {
            unit.name()
        } else {
            "none"
        },
        start_value: 0,
        end_value: number(leaves.iter().map(Node::own).sum()),
        weights: leaves.iter().map(Node::own).map(number).collect(),
        samples: Samples { listing: &listing, leaves },
    });
    let frames = listing.frames.iter().map(|frame| SharedFrame {
        file: if frame.name.is_empty() { Some(EMPTY_NAME_FILE) } else { frame.file },
        line: frame.line,
        name: frame.name,
    });
    let document = Document {
        schema: SCHEMA,
        exporter: concat!("collapse-any@", env!("CARGO_PKG_VERSION")),
        name,
        profiles: profiles.collect(),
        shared: Shared { frames: frames.collect() },
    };

    let mut out = BufWriter::new(writer);
    let mut json = serde_json::Serializer::with_formatter(&mut out, LineForEachSample::default());
    document.serialize(&mut json).map_err(io::Error::from)?;
    out.write_all(b"\n")?;
    Ok(out.flush()?)
}
