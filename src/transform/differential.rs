//! Compares two profiles: `stack before after`, the input of a differential flame graph.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};
use std::path::Path;

use crate::collapse::folded;
use crate::diagnostics::{Notes, Result};
use crate::engine::Format;
use crate::input::Input;
use crate::model::folded_text::Lines;
use crate::model::view::View;
use crate::model::{Column, NodeId, Occurrences, UnitSize};

/// How to compare.
// Exhaustive, as inferno's is: its callers build it with a struct literal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Scale the first profile to the total of the second, rounding down.
    pub normalize: bool,
    /// Replace every `0x1f2e` with `0x...`, so that addresses do not differ.
    pub strip_hex: bool,
}

/// Every stack of two profiles, with its weight in each.
#[derive(Clone, Debug)]
pub struct Diff {
    /// Lists the stacks of both. Its column `BEFORE` has the earlier weights.
    after: Occurrences,
    is_normalized: bool,
}

const BEFORE: usize = 1;

fn strip_hex(name: &str) -> Cow<'_, str> {
    let (mut stripped, mut rest) = (String::new(), name);
    while let Some((before, after)) = rest.split_once("0x") {
        rest = after.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        stripped.extend([before, if rest.len() < after.len() { "0x..." } else { "0x" }]);
    }
    if stripped.is_empty() { name.into() } else { (stripped + rest).into() }
}

impl Diff {
    /// Fails if their weights are not [alike](Occurrences::merge). Shares of two runs are, if they are normalized.
    pub fn new(mut before: Occurrences, mut after: Occurrences, options: Options) -> Result<Self> {
        if options.normalize {
            // The earlier weights are about to be stated in the later ones' terms.
            let size = Some(UnitSize { size: 1, subject: "", remedy: "" });
            (before.columns[0].unit_size, after.columns[0].unit_size) = (size, size);
        }
        let unit = before.amount(0).shared_metric(&after.amount(0))?.unit;
        before.convert(&unit)?;
        after.convert(&unit)?;
        let mut both = with_column_of(&before, after)?;
        if options.strip_hex {
            both = both.relabelled(|label, frames| {
                let frame = both.frames.get_or_infer(label);
                frames.intern_parts(strip_hex(frame.name).as_bytes(), &frame.into())
            })?;
        }
        if let Cow::Owned(merged) = both.by_name() {
            both = merged;
        }

        Ok(Self { after: both, is_normalized: options.normalize && before.total() > 0 })
    }

    /// What the weights of the earlier profile are to be multiplied and then divided by.
    pub(crate) fn scale(&self) -> [u64; 2] {
        if self.is_normalized {
            [self.after.total(), self.after.tree.total_in(BEFORE)]
        } else {
            [1, 1]
        }
    }

    fn scaled_before(&self, node: NodeId) -> u64 {
        let [times, over] = self.scale().map(u128::from);
        (u128::from(self.after.tree.weight_in(BEFORE, node)) * times / over) as u64
    }

    /// Has a warning if the lines that [`write`](Self::write) gives lose over 1% of the earlier
    /// profile, by rounding each normalized weight down.
    pub fn notes_on_lines(&self) -> Notes {
        let mut notes = Notes::default();
        if self.is_normalized {
            let kept = self.after.tree.ids().map(|node| self.scaled_before(node)).sum();
            let remedy = " once the earlier profile is normalized; a picture scales exactly";
            notes.warn_of_rounding(self.after.total().into(), 1, kept, "counts", remedy);
        }
        notes
    }

    /// The earlier profile, as it is before normalizing. Both views are of one tree, so a node of one is found in the other by
    /// its id.
    pub fn before(&self) -> View<'_> {
        View::new(&self.after, BEFORE)
    }

    /// The later profile, with the stacks that only the earlier one has at weight 0.
    pub fn after(&self) -> View<'_> {
        self.after.view()
    }

    /// Writes `stack before after` lines in bytewise order of the stacks, and flushes.
    pub fn write(&self, mut writer: impl Write) -> io::Result<()> {
        let Occurrences { frames, tree, .. } = &self.after;
        Lines::new(frames, tree, self.after.unit(), |node| {
            [self.scaled_before(node), tree.weight(node)]
        })
        .write(&mut writer)
    }
}

/// `after`, listing the stacks of both, with the weights of `before` as its only further metric.
fn with_column_of(before: &Occurrences, mut after: Occurrences) -> Result<Occurrences> {
    let places = after.tree.graft(&before.tree, &after.frames.adopt(&before.frames)?)?;
    after.keep_further(&[]);
    after.columns.push(Column { name: "before".into(), ..before.columns[0].clone() });
    for node in before.tree.ids().filter(|&node| before.tree.is_listed(node)) {
        after.tree.add_in(BEFORE, places[node.index()], before.tree.weight(node))?;
        after.tree.add(places[node.index()], 0)?;
    }

    Ok(after)
}

fn from_inputs(
    options: Options,
    before: Input<'_>,
    after: Input<'_>,
    writer: impl Write,
) -> io::Result<()> {
    let folder = folded::Folder::default();
    let (before, after) = (folder.read(before)?, folder.read(after)?);
    before.notes.log();
    after.notes.log();
    let diff = Diff::new(before.stacks, after.stacks, options)?;
    diff.notes_on_lines().log();
    diff.write(writer)
}

/// Compares two inputs of folded stacks. For other formats, read each and use [`Diff`].
pub fn from_readers<R1: BufRead, R2: BufRead, W: Write>(
    opt: Options,
    before: R1,
    after: R2,
    writer: W,
) -> io::Result<()> {
    from_inputs(opt, Input::new(before)?, Input::new(after)?, writer)
}

/// Compares two files of folded stacks.
pub fn from_files<P1: AsRef<Path>, P2: AsRef<Path>, W: Write>(
    opt: Options,
    before: P1,
    after: P2,
    writer: W,
) -> io::Result<()> {
    from_inputs(opt, Input::open(before)?, Input::open(after)?, writer)
}
