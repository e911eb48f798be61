//! Remembers where the raw text of a sample's callers leads, to skip the work per frame.
//!
//! Return addresses repeat, while the sampled instruction does not; so the leaf is looked up
//! apart. A block of callers is stored as a list of its lines, each of which is stored once: that
//! keeps the memo small. Its bytes are compared on every hit, never just hashed.
//!
//! The time goes into cache misses, so the layout makes few of them wait for one another.

use std::hint::black_box;

use hashbrown::HashTable;
use wide::u64x2;

use super::paragraph::{split_last_line, without_end};
use crate::diagnostics::Result;
use crate::model::{CachedFrame, FrameCache, Interner, NodeId, Occurrences, StackEnd};
use crate::scan::bytes::common_suffix;

/// When it is this large, the memo starts again.
const BUDGET_BYTES: usize = 24 << 20;
const TRIAL_BLOCKS: usize = 1 << 12;
/// If this many lines are nearly all distinct, the memo is not worth its cost.
const TRIAL_LINES: usize = 1 << 14;
/// After such a trial, this many times as many blocks go without it.
const REST_FACTOR: u64 = 64;

/// What a line in a block is.
#[derive(Clone, Copy)]
pub(crate) enum LineKind {
    Frame(CachedFrame),
    Ignored,
    /// Something that only the line-by-line parser can deal with.
    Other,
}

/// Reads a line that the memo does not know.
pub(crate) type ReadLine<'a> =
    dyn FnMut(&[u8], &mut FrameCache, &mut Occurrences) -> Result<LineKind> + 'a;

/// Part of an arena. The budget keeps every position within 32 bits.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    length: u32,
}

impl Span {
    #[inline]
    fn new(start: usize, length: usize) -> Self {
        Self { start: start as u32, length: length as u32 }
    }

    #[inline]
    fn of<T>(self, arena: &[T]) -> &[T] {
        &arena[self.start as usize..][..self.length as usize]
    }
}

/// Where `content` leads from `parent`.
#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    parent: NodeId,
    node: NodeId,
    depth: u32,
    content: Span,
}

#[derive(Default)]
struct Entries(HashTable<Entry>);

impl Entries {
    /// The table takes its tags from the high bits, and its places from the low.
    fn widen(hash: u32) -> u64 {
        u64::from(hash) << 32 | u64::from(hash)
    }

    #[inline]
    fn find(&self, hash: u32, parent: StackEnd) -> Option<(Span, StackEnd)> {
        let entry = self.0.find(Self::widen(hash), |entry| entry.hash == hash)?;
        let place = StackEnd { node: entry.node, depth: entry.depth as usize };
        (entry.parent == parent.node).then_some((entry.content, place))
    }

    fn set(
        &mut self,
        hash: u32,
        parent: StackEnd,
        content: Span,
        StackEnd { node, depth }: StackEnd,
    ) {
        let entry = Entry { hash, parent: parent.node, node, depth: depth as u32, content };
        self.0
            .entry(Self::widen(hash), |old| old.hash == hash, |old| Self::widen(old.hash))
            .insert(entry);
    }
}

/// A line of the last block that was learnt.
#[derive(Clone, Copy)]
struct Step {
    /// From this line's start to the block's end.
    suffix_length: usize,
    line: Span,
    place: StackEnd,
}

#[derive(Default)]
pub(crate) struct CallerMemo {
    /// With their line ends.
    lines: Interner,
    kinds: Vec<LineKind>,
    blocks: Entries,
    /// The lines of every block, leaf first.
    block_lines: Vec<Span>,
    leaves: Entries,
    leaf_keys: Vec<u8>,
    /// A new block usually has the outer frames of the one before.
    last_block: Vec<u8>,
    last_parent: Option<NodeId>,
    last_steps: Vec<Step>,
    lines_seen: u64,
    blocks_seen: u64,
    block_hits: usize,
    blocks_to_rest: u64,
}

/// Fletcher's sums, in lanes that the compiler makes into vectors: blocks run to kilobytes.
/// It needs no key and little strength, since blocks that collide replace each other.
#[inline]
fn hash_block(text: &[u8], parent: NodeId) -> u32 {
    let (mut sums, mut weighted) = ([u64x2::ZERO; 2], [u64x2::ZERO; 2]);
    let mut absorb = |block: &[u8; 32]| {
        for (lane, half) in block.as_chunks::<16>().0.iter().enumerate() {
            let half = u128::from_le_bytes(*half);
            sums[lane] += u64x2::from([half as u64, (half >> 64) as u64]);
            weighted[lane] += sums[lane];
        }
    };
    match text.last_chunk() {
        Some(last) => text.as_chunks().0.iter().chain([last]).for_each(absorb),
        None => absorb(&std::array::from_fn(|at| text.get(at).copied().unwrap_or(0))),
    }
    let mix = |hash: u64, lane: u64| {
        let product = u128::from(hash ^ lane) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    let lanes = sums.into_iter().chain(weighted).flat_map(|pair| pair.to_array());
    lanes.fold(mix(parent.index() as u64, (text.len() as u64) << 32), mix) as u32
}

impl CallerMemo {
    /// Follows `callers`, which are whole lines, leaf first, down from `parent`. Returns where they
    /// lead and how many lines they are, or `None` if a line is [`LineKind::Other`].
    #[inline]
    pub fn follow(
        &mut self,
        parent: StackEnd,
        callers: &[u8],
        cache: &mut FrameCache,
        stacks: &mut Occurrences,
        read_line: &mut ReadLine<'_>,
    ) -> Result<Option<(StackEnd, u64)>> {
        if self.blocks_to_rest > 0 {
            self.blocks_to_rest -= 1;
            return follow_plainly(parent, callers, cache, stacks, read_line);
        }
        self.blocks_seen += 1;
        let hash = hash_block(callers, parent.node);
        let found = match self.blocks.find(hash, parent) {
            Some((lines, place)) if self.spells(lines, callers) => {
                self.block_hits += 1;
                Some((place, lines.length.into()))
            }
            _ => self.learn(hash, parent, callers, cache, stacks, read_line)?,
        };
        self.lines_seen += found.map_or(0, |(_, lines)| lines);
        Ok(found)
    }

    /// Follows the leaf, which `key` identifies, down from its caller.
    #[inline]
    pub fn follow_leaf(
        &mut self,
        parent: StackEnd,
        key: &[u8],
        descend: impl FnOnce(&mut StackEnd) -> Result<()>,
    ) -> Result<StackEnd> {
        let mut place = parent;
        if self.blocks_to_rest > 0 || !self.stores_blocks() {
            return descend(&mut place).map(|()| place);
        }
        let hash = hash_block(key, parent.node);
        if let Some((known, place)) = self.leaves.find(hash, parent)
            && known.of(&self.leaf_keys) == key
        {
            return Ok(place);
        }
        descend(&mut place)?;
        self.leaves.set(hash, parent, Span::new(self.leaf_keys.len(), key.len()), place);
        self.leaf_keys.extend_from_slice(key);
        self.keep_to_budget();
        Ok(place)
    }

    #[inline]
    fn spells(&self, lines: Span, mut text: &[u8]) -> bool {
        let (lines, arena) = (lines.of(&self.block_lines), self.lines.arena());
        // Touching every line first lets their cache misses overlap.
        black_box(lines.iter().fold(0, |sum, line| sum ^ arena[line.start as usize]));
        lines.iter().all(|line| text.strip_prefix(line.of(arena)).map(|rest| text = rest).is_some())
            && text.is_empty()
    }

    fn learn(
        &mut self,
        hash: u32,
        parent: StackEnd,
        callers: &[u8],
        cache: &mut FrameCache,
        stacks: &mut Occurrences,
        read_line: &mut ReadLine<'_>,
    ) -> Result<Option<(StackEnd, u64)>> {
        let has_same_parent = self.last_parent.replace(parent.node) == Some(parent.node);
        let shared = if has_same_parent { common_suffix(&self.last_block, callers) } else { 0 };
        // A line is shared only if the line break before it is too.
        self.last_steps
            .truncate(self.last_steps.partition_point(|step| step.suffix_length < shared));
        callers.clone_into(&mut self.last_block);

        let (done, mut place) =
            self.last_steps.last().map_or((0, parent), |it| (it.suffix_length, it.place));
        let mut rest = &callers[..callers.len() - done];
        while !rest.is_empty() {
            let line;
            (rest, line) = split_last_line(rest);
            let id = match self.lines.find(line) {
                Some(id) => id,
                None => {
                    self.kinds.push(read_line(without_end(line), cache, stacks)?);
                    self.lines.push(line)?
                }
            };
            if !descend(self.kinds[id as usize], &mut place, cache, stacks)? {
                self.keep_to_budget();
                return Ok(None);
            }
            let line = Span::new(self.lines.start_of(id), line.len());
            self.last_steps.push(Step { suffix_length: callers.len() - rest.len(), line, place });
        }
        let lines = Span::new(self.block_lines.len(), self.last_steps.len());
        if self.stores_blocks() {
            self.block_lines.extend(self.last_steps.iter().rev().map(|step| step.line));
            self.blocks.set(hash, parent, lines, place);
        }
        self.keep_to_budget();
        Ok(Some((place, lines.length.into())))
    }

    /// Where lines repeat and whole stacks do not, only the lines are worth keeping.
    fn stores_blocks(&self) -> bool {
        self.blocks.0.len() < TRIAL_BLOCKS + 32 * self.block_hits
    }

    fn keep_to_budget(&mut self) {
        let tables = 2 * size_of::<Entry>() * (self.blocks.0.len() + self.leaves.0.len());
        let arenas =
            self.lines.byte_size() + size_of_val(&self.block_lines[..]) + self.leaf_keys.len();
        let is_futile =
            self.lines.len() >= TRIAL_LINES && 4 * self.lines_seen < 5 * self.lines.len() as u64;
        if tables + arenas <= BUDGET_BYTES && !is_futile {
            return;
        }
        if is_futile {
            self.blocks_to_rest = REST_FACTOR * self.blocks_seen;
        }
        (self.lines_seen, self.blocks_seen, self.block_hits) = (0, 0, 0);
        self.lines.clear();
        self.kinds.clear();
        self.blocks.0.clear();
        self.block_lines.clear();
        self.leaves.0.clear();
        self.leaf_keys.clear();
        self.last_steps.clear();
    }
}

/// Returns false for [`LineKind::Other`].
#[inline]
fn descend(
    kind: LineKind,
    at: &mut StackEnd,
    cache: &FrameCache,
    stacks: &mut Occurrences,
) -> Result<bool> {
    match kind {
        LineKind::Frame(frame) => cache.descend(at, frame, stacks).map(|()| true),
        LineKind::Ignored => Ok(true),
        LineKind::Other => Ok(false),
    }
}

fn follow_plainly(
    mut at: StackEnd,
    mut callers: &[u8],
    cache: &mut FrameCache,
    stacks: &mut Occurrences,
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
