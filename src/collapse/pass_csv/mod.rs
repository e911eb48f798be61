//! Pass profiles of the OxCaml compiler, as CSV.
//!
//! ```text
//! OCAMLPARAM=_,profile=1,dump-into-csv=1,dump-dir=DIR dune build
//! ```
//!
//! ```
//! use collapse_any::collapse::{Collapse, pass_csv};
//!
//! let csv = "pass name,time\nfile=a.ml/,0.010s\nfile=a.ml//typing,0.003s\n";
//! let mut folded = Vec::new();
//! pass_csv::Folder::default().collapse(csv.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"a.ml 7000000\na.ml;typing 3000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod parse;

use std::sync::Arc;

pub(crate) use parse::{Row, read_rows};

use super::FormatInfo;
use super::ocaml_passes::{METRICS, Passes};
use crate::occurrences::{Interner, check_depth};
use crate::{Format, Head, Input, NameId, NodeId, Occurrences, Profile, Result, Verdict};

pub(crate) const INFO: FormatInfo = FormatInfo {
    name: "pass-csv",
    description: "OxCaml pass profile, as CSV",
    command: "OCAMLPARAM=_,profile=1,dump-into-csv=1,dump-dir=DIR dune build",
    metrics: METRICS,
    build: |all| Arc::new(Folder::from(Options { metric: all.metric.clone() })),
};

/// How to fold a pass profile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `time` (the default), `alloc` or `counter:NAME`.
    pub metric: Option<String>,
}

declare_folder!();

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        Verdict::from_signature(head.lines().any(parse::is_header), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let mut passes = Passes::new(self.options.metric.as_deref());
        let mut paths = Paths::default();
        let Profile { stacks, notes, .. } = profile;
        let columns = read_rows(input, notes, |row, notes| {
            passes.add(paths.node(row, stacks)?, &row.values, row.line, stacks, notes)
        })?;
        (passes.has_time, passes.has_alloc) = (columns.time, columns.alloc);
        passes.finish(profile)
    }
}

/// Finds the node of a row. A build has the same few passes for each of many files.
#[derive(Default)]
struct Paths {
    last_file: Vec<u8>,
    last_file_node: Option<NodeId>,
    /// Pass paths as written, and where the names of each end in `names`.
    known: Interner,
    ends: Vec<usize>,
    names: Vec<NameId>,
}

impl Paths {
    #[inline]
    fn node(&mut self, row: &Row<'_>, stacks: &mut Occurrences) -> Result<NodeId> {
        let mut node = match (row.file, self.last_file_node) {
            (None, _) => Occurrences::ROOT,
            (Some(file), Some(node)) if file == self.last_file => node,
            (Some(file), _) => {
                file.clone_into(&mut self.last_file);
                *self.last_file_node.insert(stacks.child_named(Occurrences::ROOT, file)?)
            }
        };
        let path = self.known.intern(row.path)? as usize;
        let start = path.checked_sub(1).map_or(0, |before| self.ends[before]);
        if path == self.ends.len() {
            for pass in row.passes() {
                self.names.push(stacks.intern(pass)?);
            }
            self.ends.push(self.names.len());
        }
        check_depth(self.ends[path] - start + usize::from(row.file.is_some()))?;
        for name in &self.names[start..self.ends[path]] {
            node = stacks.tree.child(node, name.0)?;
        }
        Ok(node)
    }
}
