//! Remembers where the raw text of a sample's callers leads, to skip the work per frame.
//!
//! Return addresses repeat, while the sampled instruction does not; so the leaf is looked up
//! apart. A block of callers is stored as a list of its lines, each of which is stored once: that
//! keeps the memo small. Its bytes are compared on every hit, never just hashed.
//!
//! The time goes into cache misses, so the layout makes few of them wait for one another.

use hashbrown::HashTable;

use super::frame_cache::{CachedFrame, FrameCache};
use super::paragraph::{split_last_line, without_end};
use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::model::{Interner, NodeId, StackEnd, widen};
use crate::scan::bytes::common_suffix;
use crate::scan::vector::{Simd, WIDTH, are_equal, prefetch, sum_of_block, vectorised};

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

/// Whole lines, leaf first.
#[derive(Clone, Copy)]
pub(crate) struct Callers<'a> {
    /// With whatever follows them in the buffer.
    pub onwards: &'a [u8],
    pub length: usize,
}

impl<'a> Callers<'a> {
    #[inline(always)]
    fn text(self) -> &'a [u8] {
        &self.onwards[..self.length]
    }
}

/// Reads a line that the memo does not know.
pub(crate) type ReadLine<'a> =
    dyn FnMut(&[u8], &mut FrameCache, &mut Stacks) -> Result<LineKind> + 'a;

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

/// A leaf's key, with its node and depth.
type Leaf = (Span, NodeId, u32);

/// Where `content` leads from `parent`.
#[derive(Clone, Copy)]
struct Entry<T> {
    hash: u32,
    parent: NodeId,
    node: NodeId,
    depth: u32,
    content: Span,
    /// Most blocks have one leaf. Having it here saves a look-up, and lets its misses start early.
    first_leaf: T,
}

impl<T: Default> Entry<T> {
    fn new(hash: u32, parent: StackEnd, content: Span, StackEnd { node, depth }: StackEnd) -> Self {
        Self {
            hash,
            parent: parent.node,
            node,
            depth: depth as u32,
            content,
            first_leaf: T::default(),
        }
    }

    #[inline]
    fn place(&self) -> StackEnd {
        StackEnd { node: self.node, depth: self.depth as usize }
    }
}

#[derive(Default)]
struct Entries<T>(HashTable<Entry<T>>);

impl<T> Entries<T> {
    #[inline(always)]
    fn find(&self, hash: u32, parent: StackEnd) -> Option<&Entry<T>> {
        self.0.find(widen(hash), |entry| entry.hash == hash).filter(|it| it.parent == parent.node)
    }

    fn set(&mut self, entry: Entry<T>) {
        self.0
            .entry(widen(entry.hash), |old| old.hash == entry.hash, |old| widen(old.hash))
            .insert(entry);
    }

    fn byte_size(&self) -> usize {
        2 * size_of::<Entry<T>>() * self.0.len()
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
    blocks: Entries<Option<Leaf>>,
    /// The lines of every block, leaf first.
    block_lines: Vec<Span>,
    leaves: Entries<()>,
    leaf_hasher: ahash::RandomState,
    /// Of the block that was followed last, if it is stored.
    last_hash: Option<u32>,
    usual_leaf: Option<Leaf>,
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

/// It needs no key and little strength, since blocks that collide replace each other.
#[inline(always)]
fn hash_block<S: Simd>(simd: S, text: &[u8], parent: NodeId) -> u32 {
    sum_of_block(simd, text) ^ (parent.index() as u32).wrapping_mul(0x9e37_79b1)
}

impl CallerMemo {
    /// Follows `callers` down from `parent`. Returns where they
    /// lead and how many lines they are, or `None` if a line is [`LineKind::Other`].
    #[inline]
    pub fn follow(
        &mut self,
        parent: StackEnd,
        callers: Callers<'_>,
        cache: &mut FrameCache,
        stacks: &mut Stacks,
        read_line: &mut ReadLine<'_>,
    ) -> Result<Option<(StackEnd, u64)>> {
        (self.last_hash, self.usual_leaf) = (None, None);
        if self.blocks_to_rest > 0 {
            self.blocks_to_rest -= 1;
            return follow_plainly(parent, callers.text(), cache, stacks, read_line);
        }
        self.blocks_seen += 1;
        let (hash, known) = vectorised!(simd => self.recall(simd, parent, callers, stacks));
        self.block_hits += usize::from(known.is_some());
        let found = match known {
            None => self.learn(hash, parent, callers.text(), cache, stacks, read_line)?,
            known => known,
        };
        self.lines_seen += found.map_or(0, |(_, lines)| lines);
        Ok(found)
    }

    /// Follows the leaf, which `key` identifies, down from where `follow` has just led.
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
        if let Some((content, node, depth)) = self.usual_leaf.take()
            && content.of(&self.leaf_keys) == key
        {
            return Ok(StackEnd { node, depth: depth as usize });
        }
        let hash = self.leaf_hasher.hash_one((key, parent.node)) as u32;
        if let Some(known) = self.leaves.find(hash, parent)
            && known.content.of(&self.leaf_keys) == key
        {
            return Ok(known.place());
        }
        descend(&mut place)?;
        let leaf = Entry::new(hash, parent, Span::new(self.leaf_keys.len(), key.len()), place);
        self.leaf_keys.extend_from_slice(key);
        self.leaves.set(leaf);
        if let Some(block) = self
            .last_hash
            .take()
            .and_then(|hash| self.blocks.0.find_mut(widen(hash), |it| it.hash == hash))
        {
            block.first_leaf.get_or_insert((leaf.content, leaf.node, leaf.depth));
        }
        self.keep_to_budget();
        Ok(place)
    }

    /// The block's hash; and if it is known, where it leads and how many lines it has.
    #[inline(always)]
    fn recall<S: Simd>(
        &mut self,
        simd: S,
        parent: StackEnd,
        callers: Callers<'_>,
        stacks: &Stacks,
    ) -> (u32, Option<(StackEnd, u64)>) {
        let hash = hash_block(simd, callers.text(), parent.node);
        let Some(&block) = self.blocks.find(hash, parent) else { return (hash, None) };
        if let Some((key, node, _)) = block.first_leaf {
            prefetch(&self.leaf_keys, key.start as usize);
            prefetch(&self.leaf_keys, (key.start + key.length) as usize);
            stacks.tree().prefetch(node);
        }
        let (lines, arena) = (block.content.of(&self.block_lines), self.lines.arena());
        let mut length = 0;
        for line in lines {
            prefetch(arena, line.start as usize);
            prefetch(arena, line.start as usize + WIDTH);
            prefetch(arena, (line.start + line.length) as usize);
            length += line.length as usize;
        }
        let (mut is_same, mut at) = (length == callers.length, 0);
        for line in if is_same { lines } else { &[] } {
            let (start, length) = (line.start as usize, line.length as usize);
            let is_padded = start + length + WIDTH <= arena.len()
                && at + length + WIDTH <= callers.onwards.len();
            is_same &= match is_padded {
                true => are_equal(simd, (arena, start), (callers.onwards, at), length),
                false => line.of(arena) == &callers.onwards[at..at + length],
            };
            at += length;
        }
        if is_same {
            (self.last_hash, self.usual_leaf) = (Some(hash), block.first_leaf);
        }
        (hash, is_same.then(|| (block.place(), lines.len() as u64)))
    }

    fn learn(
        &mut self,
        hash: u32,
        parent: StackEnd,
        callers: &[u8],
        cache: &mut FrameCache,
        stacks: &mut Stacks,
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
            self.blocks.set(Entry::new(hash, parent, lines, place));
            self.last_hash = Some(hash);
        }
        self.keep_to_budget();
        Ok(Some((place, lines.length.into())))
    }

    /// Where lines repeat and whole stacks do not, only the lines are worth keeping.
    fn stores_blocks(&self) -> bool {
        self.blocks.0.len() < TRIAL_BLOCKS + 32 * self.block_hits
    }

    fn keep_to_budget(&mut self) {
        let tables = self.blocks.byte_size() + self.leaves.byte_size();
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
        self.last_hash = None;
    }
}

/// Returns false for [`LineKind::Other`].
#[inline]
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

fn follow_plainly(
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
