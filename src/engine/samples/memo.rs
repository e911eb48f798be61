//! Remembers where the raw text of a sample's callers leads, to skip the work per frame.
//!
//! Return addresses repeat, while the sampled instruction does not; so the leaf is looked up
//! apart. A block of callers is stored as a list of pieces of its lines, each of which is stored once:
//! that keeps the memo small. Its bytes are compared on every hit, never just hashed.
//!
//! The time goes into cache misses, so the layout makes few of them wait for one another.

use hashbrown::HashTable;

use super::frame_cache::FrameCache;
use super::lines::{KnownLines, Piece, ReadLine, follow_plainly};
use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::model::{NodeId, StackEnd, widen};
use crate::scan::vector::{Simd, WIDTH, Window, low_bits, prefetch, sum_of_block, vectorised};

/// When it is this large, the memo starts again.
const BUDGET_BYTES: usize = 24 << 20;
const TRIAL_BLOCKS: usize = 1 << 12;
/// If this many lines are nearly all distinct, the memo is not worth its cost.
const TRIAL_LINES: usize = 1 << 14;
/// After such a trial, this many times as many blocks go without it.
const REST_FACTOR: u64 = 64;

/// Whole lines, leaf first.
#[derive(Clone, Copy)]
pub(crate) struct Callers<'a> {
    /// With whatever follows them in the buffer.
    pub onwards: &'a [u8],
    pub length: usize,
}

impl<'a> Callers<'a> {
    /// Too little follows it to be compared a whole window at a time.
    #[inline(always)]
    fn ends_buffer(&self) -> bool {
        self.length + WIDTH > self.onwards.len()
    }

    #[inline(always)]
    fn text(self) -> &'a [u8] {
        &self.onwards[..self.length]
    }
}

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

#[derive(Clone, Copy, Default)]
struct Block {
    length: u32,
    lines: u32,
    /// Most blocks have one leaf. Having it here saves a look-up, and lets its misses start early.
    first_leaf: Option<Leaf>,
}

/// Where `content` leads from `parent`.
#[derive(Clone, Copy)]
struct Entry<T> {
    hash: u32,
    parent: NodeId,
    node: NodeId,
    depth: u32,
    content: Span,
    more: T,
}

impl<T> Entry<T> {
    fn new(hash: u32, parent: StackEnd, content: Span, end: StackEnd, more: T) -> Self {
        Self { hash, parent: parent.node, node: end.node, depth: end.depth as u32, content, more }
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

#[derive(Default)]
pub(crate) struct CallerMemo {
    lines: KnownLines,
    blocks: Entries<Block>,
    /// Those of every block, leaf first.
    pieces: Vec<Piece>,
    leaves: Entries<()>,
    leaf_hasher: ahash::RandomState,
    /// Of the block that was followed last, if it is stored.
    last_hash: Option<u32>,
    usual_leaf: Option<Leaf>,
    leaf_keys: Vec<u8>,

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
    /// As [`follow_plainly`].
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
            None => self.learn(hash, parent, callers, cache, stacks, read_line)?,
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
        let leaf = Entry::new(hash, parent, Span::new(self.leaf_keys.len(), key.len()), place, ());
        self.leaf_keys.extend_from_slice(key);
        self.leaves.set(leaf);
        if let Some(block) = self
            .last_hash
            .take()
            .and_then(|hash| self.blocks.0.find_mut(widen(hash), |it| it.hash == hash))
        {
            block.more.first_leaf.get_or_insert((leaf.content, leaf.node, leaf.depth));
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
        let Block { length, lines, first_leaf } = block.more;
        if length as usize != callers.length || callers.ends_buffer() {
            return (hash, None);
        }
        if let Some((key, node, _)) = first_leaf {
            prefetch(&self.leaf_keys, key.start as usize);
            prefetch(&self.leaf_keys, (key.start + key.length) as usize);
            stacks.tree().prefetch(node);
        }
        let (known, mut at, mut differences) = (self.lines.table.text(), 0, 0);
        for piece in block.content.of(&self.pieces) {
            let ours = Window::at(simd, known, piece.start());
            differences |=
                ours.unlike(Window::at(simd, callers.onwards, at)) & low_bits(piece.len());
            at += piece.len();
        }
        if differences == 0 {
            (self.last_hash, self.usual_leaf) = (Some(hash), first_leaf);
        }
        (hash, (differences == 0).then(|| (block.place(), lines.into())))
    }

    fn learn(
        &mut self,
        hash: u32,
        parent: StackEnd,
        callers: Callers<'_>,
        cache: &mut FrameCache,
        stacks: &mut Stacks,
        read_line: &mut ReadLine<'_>,
    ) -> Result<Option<(StackEnd, u64)>> {
        // At the end of a buffer, `recall` misses even a block that is stored.
        let (ends_buffer, callers) = (callers.ends_buffer(), callers.text());
        let found = self.lines.follow(parent, callers, cache, stacks, read_line)?;
        let start = self.pieces.len();
        if let Some((place, lines)) = found
            && !ends_buffer
            && self.stores_blocks()
            && self.lines.list_pieces(parent.node, &mut self.pieces)
        {
            let block =
                Block { length: callers.len() as u32, lines: lines as u32, first_leaf: None };
            let pieces = Span::new(start, self.pieces.len() - start);
            self.blocks.set(Entry::new(hash, parent, pieces, place, block));
            self.last_hash = Some(hash);
        }
        self.keep_to_budget();
        Ok(found)
    }

    /// Where lines repeat and whole stacks do not, only the lines are worth keeping.
    fn stores_blocks(&self) -> bool {
        self.blocks.0.len() < TRIAL_BLOCKS + 32 * self.block_hits
    }

    fn keep_to_budget(&mut self) {
        let tables = self.blocks.byte_size() + self.leaves.byte_size();
        let arenas =
            self.lines.table.text().len() + size_of_val(&self.pieces[..]) + self.leaf_keys.len();
        let is_futile = self.lines.table.len() >= TRIAL_LINES
            && 4 * self.lines_seen < 5 * self.lines.table.len() as u64;
        if tables + arenas <= BUDGET_BYTES && !self.lines.table.is_full() && !is_futile {
            return;
        }
        if is_futile {
            self.blocks_to_rest = REST_FACTOR * self.blocks_seen;
        }
        (self.lines_seen, self.blocks_seen, self.block_hits) = (0, 0, 0);
        self.lines = KnownLines::default();
        self.blocks.0.clear();
        self.pieces.clear();
        self.leaves.0.clear();
        self.leaf_keys.clear();

        self.last_hash = None;
    }
}
