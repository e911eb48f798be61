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

pub(crate) use parse::{Row, read_rows};

use crate::collapse::shared::ocaml_folding::Passes;
use crate::collapse::shared::ocaml_passes::METRICS;
use crate::diagnostics::{Result, WarningKind};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{
    CachedFrame, Detail, FrameCache, NodeId, Occurrences, Parts, Profile, StackEnd, check_depth,
};

declare_format! {
    name: "pass-csv",
    description: "OxCaml pass profile, as CSV",
    command: "OCAMLPARAM=_,profile=1,dump-into-csv=1,dump-dir=DIR dune build",
    metrics: METRICS,
    parts: [File],
}

/// How to fold a pass profile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `time` (the default), `alloc` or `counter:NAME`.
    pub metric: Option<String>,
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        Verdict::from_signature(head.lines().any(parse::is_header), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let mut passes = Passes::new(self.options.metric.as_deref(), &profile.request);
        let mut paths = Paths::default();
        let Profile { stacks, notes, .. } = profile;
        let columns = read_rows(input, notes, |row, notes| {
            passes.add(paths.node(row, stacks)?, &row.values, row.line, stacks, notes)
        })?;
        (passes.has_time, passes.has_alloc) = (columns.time > 0, columns.alloc > 0);
        let with_metric = match self.options.metric.as_deref() {
            None | Some("time") => columns.time,
            Some("alloc") => columns.alloc,
            Some(_) => columns.counters,
        };
        if with_metric < columns.headers {
            let message = "some of the joined files lack the metric's column, and add no weight";
            notes.warn(WarningKind::MissingWeight, None, message);
        }
        passes.finish(profile)
    }
}

/// Finds the node of a row. A build has the same few passes for each of many files.
#[derive(Default)]
struct Paths {
    last_file: Vec<u8>,
    last_file_node: Option<NodeId>,
    passes: FrameCache,
    last_passes: CachedFrame,
}

impl Paths {
    #[inline]
    fn node(&mut self, row: &Row<'_>, stacks: &mut Occurrences) -> Result<NodeId> {
        if stacks.detail == Detail::Lines {
            return node_with_file(row, stacks);
        }
        let node = match (row.file, self.last_file_node) {
            (None, _) => Occurrences::ROOT,
            (Some(file), Some(node)) if file == self.last_file => node,
            (Some(file), _) => {
                file.clone_into(&mut self.last_file);
                *self.last_file_node.insert(stacks.child_named(Occurrences::ROOT, file)?)
            }
        };
        self.last_passes = match self.passes.find_after(self.last_passes, row.path) {
            Some(known) => known,
            None => self.passes.get_or_add(row.path, stacks, |names| {
                row.passes().try_for_each(|pass| names.push(pass))
            })?,
        };
        let mut at = StackEnd { node, depth: usize::from(row.file.is_some()) };
        self.passes.descend(&mut at, self.last_passes, stacks)?;
        Ok(at.node)
    }
}

/// With files kept, a pass is another frame in each file, so there is nothing to remember.
#[inline(never)]
fn node_with_file(row: &Row<'_>, stacks: &mut Occurrences) -> Result<NodeId> {
    let parts = || Parts { file: row.file.unwrap_or_default(), ..Parts::default() };
    let mut names = row.file.into_iter().chain(row.passes()).zip(1..);
    names.try_fold(Occurrences::ROOT, |node, (name, depth)| {
        check_depth(depth)?;
        let name = stacks.intern_with(name, parts)?;
        stacks.child(node, name)
    })
}
