//! Compares two profiles: `stack before after`, the input of a differential flame graph.
//!
//! ```
//! use collapse_any::differential::{Options, from_readers};
//!
//! let mut lines = Vec::new();
//! from_readers(Options::default(), &b"a;b 1\na;c 2\n"[..], &b"a;b 5\n"[..], &mut lines)?;
//! assert_eq!(lines, b"a;b 1 5\na;c 2 0\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use std::borrow::Cow;
use std::io::{self, BufRead, Write};
use std::path::Path;

use crate::collapse::folded;
use crate::diagnostics::Result;
use crate::engine::Format;
use crate::input::Input;
use crate::model::Occurrences;
use crate::model::folded_text::write_rows;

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
    /// Lists the stacks of both.
    pub(crate) after: Occurrences,
    /// By the index of a node in `after`.
    pub(crate) before: Vec<u64>,
}

fn strip_hex(name: &str) -> Cow<'_, str> {
    let (mut stripped, mut rest) = (String::new(), name);
    while let Some((before, after)) = rest.split_once("0x") {
        rest = after.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        stripped.extend([before, if rest.len() < after.len() { "0x..." } else { "0x" }]);
    }
    if stripped.is_empty() { name.into() } else { (stripped + rest).into() }
}

impl Diff {
    /// Fails if the two have different known units.
    pub fn new(mut before: Occurrences, mut after: Occurrences, options: Options) -> Result<Self> {
        before.set_unit(after.unit().clone())?;
        after.set_unit(before.unit().clone())?;
        if options.strip_hex {
            (before, after) = (before.renamed(strip_hex)?, after.renamed(strip_hex)?);
        }
        let places = after.tree.graft(&before.tree, &after.names.adopt(&before.names)?)?;
        let mut weights = vec![0; after.tree.len()];
        for node in before.tree.ids().filter(|&node| before.tree.is_listed(node)) {
            let (place, mut weight) = (places[node.index()], before.tree.weight(node));
            if options.normalize && before.total() > 0 {
                weight = (u128::from(weight) * u128::from(after.total())
                    / u128::from(before.total())) as u64;
            }
            weights[place.index()] = weight;
            after.tree.add(place, 0)?;
        }
        Ok(Self { after, before: weights })
    }

    /// Writes `stack before after` lines in bytewise order of the stacks, and flushes.
    pub fn write(&self, mut writer: impl Write) -> io::Result<()> {
        write_rows(&self.after, &mut writer, |node| {
            [self.before[node.index()], self.after.tree.weight(node)]
        })
    }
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
    Diff::new(before.stacks, after.stacks, options)?.write(writer)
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
