//! Follows a block of callers line by line, and reads each distinct line once.

use super::frame_cache::{CachedFrame, FrameCache};
use super::paragraph::{split_last_line, without_end};
use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::engine::text_table::{self, Entry, Key, TextTable};
use crate::model::{NodeId, StackEnd};
use crate::scan::bytes::common_suffix;
use crate::scan::marks::{Marks, Span};
use crate::scan::vector::WIDTH;

/// The samples of this many threads can take turns, and each still shares callers with its last.
const RECENT_BLOCKS: usize = 8;

/// What a line in a block is.
#[derive(Clone, Copy)]
pub(crate) enum LineKind {
    Frame(CachedFrame),
    Ignored,
    /// Something that only the line-by-line parser can deal with.
    Other,
}

impl LineKind {
    const IGNORED: u32 = u32::MAX;
    const OTHER: u32 = u32::MAX - 1;

    fn to_number(self) -> u32 {
        match self {
            Self::Frame(CachedFrame(number)) => number,
            Self::Ignored => Self::IGNORED,
            Self::Other => Self::OTHER,
        }
    }

    #[inline(always)]
    fn from_number(number: u32) -> Self {
        match number {
            Self::IGNORED => Self::Ignored,
            Self::OTHER => Self::Other,
            _ => Self::Frame(CachedFrame(number)),
        }
    }
}

/// Reads a line that is not known.
pub(crate) type ReadLine<'a> =
    dyn FnMut(&[u8], &mut FrameCache, &mut Stacks) -> Result<LineKind> + 'a;

/// Up to 64 bytes of a known line. Lines of any length are then compared without a branch.
#[derive(Clone, Copy)]
pub(super) struct Piece(u32);

impl Piece {
    fn new(start: usize, length: usize) -> Self {
        const { assert!(3 * text_table::BUDGET_BYTES * WIDTH <= u32::MAX as usize) };
        Self((start * WIDTH + length - 1) as u32)
    }

    #[inline(always)]
    pub fn start(self) -> usize {
        self.0 as usize / WIDTH
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0 as usize % WIDTH + 1
    }
}

/// A line of a recent block.
#[derive(Clone, Copy)]
struct Step {
    /// From this line's start to the block's end.
    suffix_length: usize,
    /// In the table. It is empty if the line is not there.
    line: Span,
    place: StackEnd,
}

#[derive(Default)]
struct RecentBlock {
    parent: Option<NodeId>,
    /// With padding at both ends.
    text: Vec<u8>,
    /// Outermost first.
    steps: Vec<Step>,
}

impl RecentBlock {
    /// Keeps the steps that the new block shares with the old.
    fn replace(&mut self, parent: NodeId, callers: &[u8]) {
        let shared = match self.parent.replace(parent) == Some(parent) {
            true => common_suffix(&self.text[WIDTH..self.text.len() - WIDTH], callers),
            false => 0,
        };
        // A line is shared only if the line break before it is too.
        self.steps.truncate(self.steps.partition_point(|step| step.suffix_length < shared));
        self.text.clear();
        for bytes in [&[0; WIDTH], callers, &[0; WIDTH]] {
            self.text.extend_from_slice(bytes);
        }
    }
}

#[derive(Default)]
pub(super) struct KnownLines {
    /// The kind of each line, with its line end.
    pub table: TextTable,
    /// By parent.
    recent: [RecentBlock; RECENT_BLOCKS],
    marks: Marks,
    keys: Vec<Key>,
    entries: Vec<Option<Entry>>,
}

impl KnownLines {
    /// As [`follow_plainly`].
    pub fn follow(
        &mut self,
        parent: StackEnd,
        callers: &[u8],
        cache: &mut FrameCache,
        stacks: &mut Stacks,
        read_line: &mut ReadLine<'_>,
    ) -> Result<Option<(StackEnd, u64)>> {
        let Self { table, recent, marks, keys, entries } = self;
        let block = &mut recent[parent.node.index() % RECENT_BLOCKS];
        block.replace(parent.node, callers);
        let RecentBlock { text, steps, .. } = block;
        let (shared, mut place) =
            steps.last().map_or((0, parent), |it| (it.suffix_length, it.place));

        let (mut start, block_end) = (WIDTH as u32, WIDTH + callers.len());
        keys.clear();
        keys.extend(marks.find(text, WIDTH..block_end - shared, [b'\n']).iter().map(|&at| {
            let line = Span { start: std::mem::replace(&mut start, at + 1), end: at + 1 };
            Key { pieces: [line, Span::default()], hash: 0 }
        }));
        entries.clear();
        entries.resize(keys.len(), None);
        table.look_up(text, keys, entries, |found, entry| *found = Some(entry));

        for (&key, entry) in keys.iter().zip(entries).rev() {
            let line = key.pieces[0];
            // It may have come earlier in this block.
            let (kind, entry) = match entry.or_else(|| table.get(key, text)) {
                Some(entry) => (LineKind::from_number(entry.value), Some(entry)),
                None => {
                    let kind = read_line(without_end(line.of(text)), cache, stacks)?;
                    (kind, table.insert(key, kind.to_number(), text))
                }
            };
            if !descend(kind, &mut place, cache, stacks)? {
                return Ok(None);
            }
            let suffix_length = block_end - line.start as usize;
            let line = entry.map(|entry| entry.pieces[0]).unwrap_or_default();
            steps.push(Step { suffix_length, line, place });
        }
        Ok(Some((place, steps.len() as u64)))
    }

    /// Appends the pieces of the last block below `parent`, leaf first, if all its lines are known.
    pub fn list_pieces(&self, parent: NodeId, pieces: &mut Vec<Piece>) -> bool {
        let steps = &self.recent[parent.index() % RECENT_BLOCKS].steps;
        let is_known = steps.iter().all(|step| step.line.len() > 0);
        for line in steps.iter().rev().filter(|_| is_known).map(|step| step.line.range()) {
            for start in line.clone().step_by(WIDTH) {
                pieces.push(Piece::new(start, WIDTH.min(line.end - start)));
            }
        }
        is_known
    }
}

/// Returns false for [`LineKind::Other`].
#[inline(always)]
fn descend(
    kind: LineKind,
    at: &mut StackEnd,
    cache: &FrameCache,
    stacks: &mut Stacks,
) -> Result<bool> {
    match kind {
        LineKind::Frame(frame) => cache.descend(at, frame, stacks).map(|()| true),
        LineKind::Ignored => Ok(true),
        LineKind::Other => Ok(false),
    }
}

/// Follows `callers` down from `at`. Returns where they lead and how many lines they are, or `None`
/// if a line is [`LineKind::Other`].
pub(super) fn follow_plainly(
    mut at: StackEnd,
    mut callers: &[u8],
    cache: &mut FrameCache,
    stacks: &mut Stacks,
    read_line: &mut ReadLine<'_>,
) -> Result<Option<(StackEnd, u64)>> {
    let mut line_count = 0;
    while !callers.is_empty() {
        let line;
        (callers, line) = split_last_line(callers);
        if !descend(read_line(without_end(line), cache, stacks)?, &mut at, cache, stacks)? {
            return Ok(None);
        }
        line_count += 1;
    }
    Ok(Some((at, line_count)))
}
