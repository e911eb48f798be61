//! Adds the rows of a pass profile to the stacks.

use super::parse::{Present, Reader, Row};
use super::scout::{Brief, Facts, RowScout};
use crate::collapse::shared::batch::Batch;
use crate::collapse::shared::grafter::Grafter;
use crate::collapse::shared::ocaml_folding::Passes;
use crate::diagnostics::Result;
use crate::engine::{Run, Stitch, parse_in_blocks};
use crate::input::Input;
use crate::model::{
    CachedFrame, Detail, FrameCache, NodeId, Occurrences, Parts, Profile, StackEnd, check_depth,
};

struct Parser<'a, 'p> {
    reader: Reader,
    passes: &'a mut Passes<'p>,
    paths: Paths,
    grafter: Grafter,
}

pub(super) fn fold(
    input: &mut Input<'_>,
    passes: &mut Passes<'_>,
    nthreads: usize,
    profile: &mut Profile,
) -> Result<Present> {
    let reader = Reader::new(input, &mut profile.notes)?;
    let mut parser =
        Parser { reader, passes, paths: Paths::default(), grafter: Grafter::default() };
    parse_in_blocks(&mut parser, input, profile, nthreads)?;
    Ok(parser.reader.present)
}

impl Stitch for Parser<'_, '_> {
    type Scout = RowScout;

    fn parse(
        &mut self,
        input: &mut Input<'_>,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<()> {
        self.reader.read(input, notes, |row, notes| {
            self.passes.add(self.paths.node(row, stacks)?, &row.values, row.line, stacks, notes)
        })
    }

    fn scout(&self, Profile { stacks, .. }: &Profile) -> Option<RowScout> {
        self.passes.sole_metric(stacks).filter(|_| stacks.detail < Detail::Lines).map(RowScout::new)
    }

    fn brief(&mut self, _: &Profile) -> Brief {
        Brief { names: self.grafter.brief(), header: self.reader.header }
    }

    fn stitch(
        &mut self,
        run: Run<Facts>,
        batch: &mut Batch,
        text: &[u8],
        _: u64,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<bool> {
        let Facts { rows, header, rounding } = run.facts;
        let intern =
            |[name, _]: [&[u8]; 2], stacks: &mut Occurrences| stacks.intern(name).map(Some);
        if header != self.reader.header
            || self.grafter.resolve(batch, rows.clone(), text, stacks, intern)?.is_none()
        {
            return Ok(false);
        }
        let rows = &batch.rows[rows];
        self.grafter.add(
            rows,
            [NodeId::ROOT].into_iter(),
            &mut stacks.tree,
            |at, node, was_listed| {
                if was_listed && rows[at].is_listed {
                    self.passes.count_repeat(node);
                }
                Ok(())
            },
        )?;
        self.passes.see_rounding(rounding);
        notes.records_read += run.lines;
        Ok(true)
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
