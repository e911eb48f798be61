//! Which phase ran inside which. A row's figures include those of the phases inside it.
//!
//! A log marks the start of each phase, though with `-j` those of several modules are mixed. A
//! `.dump-timings` file marks none, so there the known cases are inferred: splices and the
//! check of type families run inside the type checker, and preprocessors inside the search for dependencies.

use super::line::Phase;

use crate::diagnostics::{Limit, Result};
use crate::engine::{Builder, Callees, Stacks};
use crate::model::{NameId, NodeId, Parts};
use crate::scan::bytes::rsplit_once;

const PARSER: &[u8] = b"Parser";
const TYPE_CHECKER: &[u8] = b"Renamer/typechecker";
const CONSISTENCY_CHECK: &[u8] = b"ConsistencyCheck";
const DEPENDENCIES: &[u8] = b"Chasing dependencies";
const PREPROCESSORS: [&[u8]; 3] = [b"systool:cpp", b"systool:unlit", b"systool:pp"];
/// These follow a module's last phase.
const ASSEMBLERS: [&[u8]; 2] = [b"systool:as", b"systool:merge-objects"];
/// More than GHC ever has open. A phase that fails never ends.
const MOST_OPEN: usize = 256;
/// Half of the last printed digit of a time.
const ROUNDING_NS: u64 = 500;

#[derive(Clone, Copy, PartialEq)]
struct Key {
    name: NameId,
    module: Option<NameId>,
}

struct Open {
    key: Key,
    node: NodeId,
    /// The node of the phase that it is inside.
    outer: Option<NodeId>,
    inner_weights: [u64; 2],
    inner_rows: u64,
    /// `None` if its start was inferred.
    line: Option<u64>,
}

#[derive(Default)]
pub(super) struct Phases {
    open: Vec<Open>,
    /// Phases of two modules have been open at once.
    is_parallel: bool,
    /// Preprocessors whose start was not marked, until the next row shows where they belong.
    waiting: Vec<(NameId, [u64; 2])>,
    /// That of the last phase, since many in a row have the same.
    module: Option<NameId>,
    /// An end mostly follows its own start.
    last: Option<Key>,
}

fn add_to(sums: &mut [u64; 2], weights: [u64; 2]) {
    *sums = [0, 1].map(|at| sums[at].saturating_add(weights[at]));
}

/// The module of `dist/Data/Tree.hi`. The last one seen tells where its name starts, and is all there
/// is to go on for a `Main` in a file of any name.
fn module_of_interface(path: &[u8], last: &[u8]) -> Vec<u8> {
    let stem = rsplit_once(path, b'.').map_or(path, |it| it.0);
    let parts = stem.rsplit(|byte| b"/\\".contains(byte));
    let mut names =
        Vec::from_iter(parts.take_while(|it| it.first().is_some_and(u8::is_ascii_uppercase)));
    names.reverse();
    let whole = names.join(&b'.');
    let is_last = whole.strip_suffix(last).is_some_and(|before| before.ends_with(b"."));
    if is_last || whole.is_empty() || last == b"Main" { last.to_vec() } else { whole }
}

impl Phases {
    #[inline]
    fn key(
        &mut self,
        Phase { name, mut module, interface }: Phase<'_>,
        stacks: &mut Stacks,
    ) -> Result<Key> {
        let written;
        if !interface.is_empty() {
            written = module_of_interface(interface, self.module.map_or(b"", |it| stacks.name(it)));
            module = &written;
        }
        let is = |id: Option<NameId>, text| id.map_or(&b""[..], |it| stacks.name(it)) == text;
        if let Some(last) =
            self.last.filter(|last| is(Some(last.name), name) && is(last.module, module))
        {
            return Ok(last);
        }
        let parts = || Parts { module, ..Parts::default() };
        if !module.is_empty() && !is(self.module, module) {
            self.module = Some(stacks.intern_with(module, parts)?);
        }
        let module = self.module.filter(|_| !module.is_empty());
        Ok(*self.last.insert(Key { name: stacks.intern_with(name, parts)?, module }))
    }

    fn outer_of(&self, phase: Phase<'_>, key: Key, stacks: &Stacks) -> Option<NodeId> {
        let is_assembler = ASSEMBLERS.contains(&phase.name);
        let can_hold = |outer: &&Open| match (key.module, stacks.name(outer.key.name)) {
            (Some(_), _) => {
                key.module == outer.key.module
                    && (outer.line.is_some() || phase.name == CONSISTENCY_CHECK)
            }
            (None, TYPE_CHECKER | b"Desugar") => !is_assembler,
            (None, b"CodeGen") => !self.is_parallel,
            // With -v, GHC announces tools in the same way, and never their end.
            (None, name) => {
                !self.is_parallel
                    && !is_assembler
                    && (outer.key.module.is_some() || name == DEPENDENCIES)
            }
        };
        self.open.iter().rfind(can_hold).map(|outer| outer.node)
    }

    #[inline]
    fn opened(&mut self, phase: Phase<'_>, line: Option<u64>, stacks: &mut Stacks) -> Result<Open> {
        let key = self.key(phase, stacks)?;
        if phase.name == PARSER {
            self.open.retain(|it| it.key.module.is_some() && it.key.module != key.module);
        }
        // A tool is started again before the first has ended only on another thread.
        let is_beside =
            |it: &Open| it.key == key || key.module.zip(it.key.module).is_some_and(|(a, b)| a != b);
        self.is_parallel |= self.open.iter().any(is_beside);
        let outer = self.outer_of(phase, key, stacks);
        let parent = match (outer, key.module) {
            (None, Some(module)) => stacks.child(NodeId::ROOT, module)?,
            _ => outer.unwrap_or(NodeId::ROOT),
        };
        Ok(Open {
            key,
            node: stacks.child(parent, key.name)?,
            outer,
            inner_weights: [0; 2],
            inner_rows: 0,
            line,
        })
    }

    #[inline]
    fn push(&mut self, open: Open) {
        if self.open.len() == MOST_OPEN {
            self.open.clear();
        }
        self.open.push(open);
    }

    #[inline]
    pub fn start(&mut self, phase: Phase<'_>, line: u64, stacks: &mut Stacks) -> Result<()> {
        self.opened(phase, Some(line), stacks).map(|open| self.push(open))
    }

    fn place_waiting(&mut self, parent: NodeId, out: &mut Builder<'_>) -> Result<[u64; 2]> {
        let mut sums = [0; 2];
        for (name, weights) in self.waiting.drain(..) {
            let node = out.stacks.child(parent, name)?;
            out.add_each(node, &weights)?;
            add_to(&mut sums, weights);
        }
        Ok(sums)
    }

    #[inline]
    pub fn end(
        &mut self,
        phase: Phase<'_>,
        weights: [u64; 2],
        line: u64,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        let Builder { stacks, notes, .. } = out;
        let key = self.key(phase, stacks)?;
        let mut ended = match self.open.iter().rposition(|it| it.key == key) {
            Some(at) => self.open.remove(at),
            None => self.opened(phase, None, stacks)?,
        };
        notes.records_read += 1;

        if ended.line.is_none() && ended.outer.is_none() && PREPROCESSORS.contains(&phase.name) {
            match self.waiting.iter_mut().find(|it| it.0 == key.name) {
                Some((_, sums))
                    if (0..2)
                        .any(|at| out.keeps(at) && sums[at].checked_add(weights[at]).is_none()) =>
                {
                    return Err(Limit::Sum.into());
                }
                Some((_, sums)) => add_to(sums, weights),
                None => self.waiting.push((key.name, weights)),
            }
            return Ok(());
        } else if phase.name == DEPENDENCIES {
            add_to(&mut ended.inner_weights, self.place_waiting(ended.node, out)?);
        } else if !self.waiting.is_empty() {
            self.place_waiting(NodeId::ROOT, out)?;
        }

        let inner = ended.inner_weights;
        for (metric, kept) in inner.into_iter().enumerate() {
            let callees =
                Callees { stated: kept, kept, rounding: ROUNDING_NS * (ended.inner_rows + 2) };
            let own = out.own_weight(ended.node, metric, weights[metric], callees, line);
            out.add(ended.node, metric, own)?;
        }
        if let Some(outer) = self.open.iter_mut().rfind(|it| Some(it.node) == ended.outer) {
            add_to(&mut outer.inner_weights, [0, 1].map(|at| weights[at].max(inner[at])));
            outer.inner_rows += 1;
        }
        if phase.name == PARSER && ended.line.is_none() && key.module.is_some() {
            let open = self.opened(Phase { name: TYPE_CHECKER, ..phase }, None, &mut out.stacks)?;
            self.push(open);
        }
        Ok(())
    }

    /// Returns the line of a phase with a module that began and did not end.
    pub fn finish(mut self, out: &mut Builder<'_>) -> Result<Option<u64>> {
        self.place_waiting(NodeId::ROOT, out)?;
        Ok(self.open.iter().filter(|it| it.key.module.is_some()).find_map(|it| it.line))
    }
}
