//! Remembers where the raw text of a sample's callers leads, to skip the work per frame.
//!
//! Return addresses repeat, while the sampled instruction does not; so the leaf is left out.
//! A block is stored as the numbers of its lines, which keeps the memo small enough to stay in the
//! processor's cache. Its bytes are compared on every hit, never just hashed.

use hashbrown::HashTable;
use memchr::memmem::Finder;

use crate::occurrences::{FrameId, FrameTable, Interner, Place};
use crate::scan::bytes::{count_lines, split_once, trim_line_end};
use crate::{Input, NodeId, Occurrences, Result};

/// When it is this large, the memo starts again.
const BUDGET_BYTES: usize = 24 << 20;
/// After a fill during which few lines repeated, this many times as many blocks go without it.
const REST_FACTOR: u64 = 32;

/// What a line in a block is.
#[derive(Clone, Copy)]
pub(crate) enum LineKind {
    Frame(FrameId),
    Ignored,
    /// Something that only the line-by-line parser can deal with.
    Other,
}

/// Reads a line that the memo does not know.
pub(crate) type ReadLine<'a> =
    dyn FnMut(&[u8], &mut FrameTable, &mut Occurrences) -> Result<LineKind> + 'a;

#[derive(Clone, Copy)]
struct Block {
    hash: u64,
    parent: NodeId,
    place: NodeId,
    depth: u32,
    first_line: u32,
    line_count: u32,
}

#[derive(Default)]
pub(crate) struct CallerMemo {
    /// With their line ends.
    lines: Interner,
    kinds: Vec<LineKind>,
    blocks: HashTable<Block>,
    /// The lines of every block, leaf first.
    block_lines: Vec<u32>,
    lines_seen: u64,
    blocks_seen: u64,
    blocks_to_rest: u64,
}

/// Four independent multiplications at a time: three times as fast as ahash on these kilobytes.
/// It needs no key, since blocks that collide replace each other and never pile up.
#[inline]
fn hash_block(text: &[u8], parent: NodeId) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let mut lanes = [parent.index() as u64, text.len() as u64, 1, 2];
    let mut absorb = |block: &[u8; 64]| {
        for (lane, pair) in lanes.iter_mut().zip(block.as_chunks::<16>().0) {
            let pair = u128::from_le_bytes(*pair);
            *lane = mix(pair as u64 ^ *lane, (pair >> 64) as u64 ^ ODD);
        }
    };
    let (blocks, tail) = text.as_chunks::<64>();
    blocks.iter().for_each(&mut absorb);
    let mut last = [0; 64];
    last[..tail.len()].copy_from_slice(tail);
    absorb(&last);
    lanes.into_iter().fold(0, |hash, lane| mix(hash ^ lane, ODD))
}

impl CallerMemo {
    /// Follows `callers`, which are whole lines, leaf first, down from `parent`. Returns where they
    /// lead and how many lines they are, or `None` if a line is [`LineKind::Other`].
    #[inline]
    pub fn follow(
        &mut self,
        parent: Place,
        callers: &[u8],
        table: &mut FrameTable,
        stacks: &mut Occurrences,
        read_line: &mut ReadLine<'_>,
    ) -> Result<Option<(Place, u64)>> {
        if self.blocks_to_rest > 0 {
            self.blocks_to_rest -= 1;
            return walk(parent, callers, table, stacks, |line, table, stacks| {
                read_line(without_end(line), table, stacks)
            });
        }
        self.blocks_seen += 1;
        let hash = hash_block(callers, parent.node);
        if let Some(block) = self.blocks.find(hash, |block| block.hash == hash)
            && block.parent == parent.node
            && self.spells(block, callers)
        {
            self.lines_seen += u64::from(block.line_count);
            let place = Place { node: block.place, depth: block.depth as usize };
            return Ok(Some((place, block.line_count.into())));
        }
        self.learn(hash, parent, callers, table, stacks, read_line)
    }

    #[inline]
    fn spells(&self, block: &Block, mut text: &[u8]) -> bool {
        let lines = &self.block_lines[block.first_line as usize..][..block.line_count as usize];
        lines
            .iter()
            .all(|&line| text.strip_prefix(self.lines.get(line)).map(|rest| text = rest).is_some())
            && text.is_empty()
    }

    fn learn(
        &mut self,
        hash: u64,
        parent: Place,
        callers: &[u8],
        table: &mut FrameTable,
        stacks: &mut Occurrences,
        read_line: &mut ReadLine<'_>,
    ) -> Result<Option<(Place, u64)>> {
        let first_line = self.block_lines.len();
        let found = walk(parent, callers, table, stacks, |line, table, stacks| {
            let id = match self.lines.find(line) {
                Some(id) => id,
                None => {
                    self.kinds.push(read_line(without_end(line), table, stacks)?);
                    self.lines.push(line)?
                }
            };
            self.block_lines.push(id);
            Ok(self.kinds[id as usize])
        })?;
        if let Some((place, line_count)) = found {
            self.block_lines[first_line..].reverse();
            self.lines_seen += line_count;
            let block = Block {
                hash,
                parent: parent.node,
                place: place.node,
                depth: place.depth as u32,
                first_line: first_line as u32,
                line_count: line_count as u32,
            };
            self.blocks.entry(hash, |old| old.hash == hash, |old| old.hash).insert(block);
        }
        let blocks_size = 2 * size_of::<Block>() * self.blocks.len() + 4 * self.block_lines.len();
        if self.lines.byte_size() + blocks_size > BUDGET_BYTES {
            self.start_again();
        }
        Ok(found)
    }

    #[cold]
    fn start_again(&mut self) {
        if self.lines_seen < 2 * self.lines.len() as u64 {
            self.blocks_to_rest = REST_FACTOR * self.blocks_seen;
        }
        (self.lines_seen, self.blocks_seen) = (0, 0);
        self.lines.clear();
        self.kinds.clear();
        self.blocks.clear();
        self.block_lines.clear();
    }
}

fn without_end(line: &[u8]) -> &[u8] {
    trim_line_end(line.strip_suffix(b"\n").unwrap_or(line))
}

/// Goes through the lines from the last, which is the outermost frame.
#[inline]
fn walk(
    mut at: Place,
    mut callers: &[u8],
    table: &mut FrameTable,
    stacks: &mut Occurrences,
    mut kind_of: impl FnMut(&[u8], &mut FrameTable, &mut Occurrences) -> Result<LineKind>,
) -> Result<Option<(Place, u64)>> {
    let mut line_count = 0;
    while let Some((_, before_end)) = callers.split_last() {
        let line;
        (callers, line) =
            callers.split_at(memchr::memrchr(b'\n', before_end).map_or(0, |at| at + 1));
        match kind_of(line, table, stacks)? {
            LineKind::Frame(frame) => table.descend(&mut at, frame, stacks)?,
            LineKind::Ignored => {}
            LineKind::Other => return Ok(None),
        }
        line_count += 1;
    }
    Ok(Some((at, line_count)))
}

/// The lines up to an empty one.
pub(crate) struct Paragraph<'a> {
    pub first_line: &'a [u8],
    /// Whole lines, with their ends.
    pub rest: &'a [u8],
    /// With the empty line.
    pub length: usize,
}

/// Finds the paragraph that starts at an input's next line, if it is all in the buffer.
pub(crate) struct ParagraphFinder {
    lf: Finder<'static>,
    crlf: Finder<'static>,
    /// No search starts above this line, so that text which does not suit is not searched again.
    resume_line: u64,
}

impl Default for ParagraphFinder {
    fn default() -> Self {
        Self { lf: Finder::new(b"\n\n"), crlf: Finder::new(b"\n\r\n"), resume_line: 0 }
    }
}

impl ParagraphFinder {
    /// The lengths of the paragraph's first line, of all its lines, and of the empty line.
    #[inline]
    fn measure(&self, text: &[u8]) -> Option<[usize; 3]> {
        let (first, _) = split_once(text, b'\n')?;
        let finder = if first.ends_with(b"\r") { &self.crlf } else { &self.lf };
        let last_break = first.len() + finder.find(&text[first.len()..])?;
        Some([first.len() + 1, last_break + 1, finder.needle().len() - 1])
    }

    #[inline]
    pub fn find<'a>(&mut self, input: &'a mut Input<'_>) -> Result<Option<Paragraph<'a>>> {
        let line = input.line_ahead();
        if line < self.resume_line {
            return Ok(None);
        }
        let mut found = self.measure(input.unread());
        if found.is_none() && input.top_up()? {
            found = self.measure(input.unread());
        }
        let text = input.unread();
        match found {
            Some([first, lines, empty]) if !input.has_hole_in(lines) => Ok(Some(Paragraph {
                first_line: without_end(&text[..first]),
                rest: &text[first..lines],
                length: lines + empty,
            })),
            _ => {
                self.resume_line =
                    line + count_lines(&text[..found.map_or(text.len(), |it| it[1])]);
                Ok(None)
            }
        }
    }

    /// Leaves a paragraph of `length` bytes to the line-by-line parser.
    pub fn pass_over(&mut self, length: usize, input: &mut Input<'_>) {
        self.resume_line = input.line_ahead() + count_lines(&input.unread()[..length]);
    }
}

/// Where each empty line of `text` starts and ends, from the last.
pub(crate) fn empty_lines_backwards(text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    memchr::memrchr_iter(b'\n', text).filter_map(|at| {
        let before = trim_line_end(&text[..at]);
        before.ends_with(b"\n").then_some((before.len(), at + 1))
    })
}
