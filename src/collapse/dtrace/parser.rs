//! Groups lines into stacks.

use super::line::{self, Kind};
use crate::diagnostics::quote::Excerpt;
use crate::diagnostics::{Result, WarningKind};
use crate::engine::samples::paragraph::{self, split_last_line};
use crate::engine::samples::{
    CallerMemo, Callers, FrameCache, LineKind, OpenStack, ParagraphFinder,
};
use crate::engine::{Builder, Omission, Shard, Stacks};
use crate::input::{Input, Line};
use crate::model::StackEnd;
use crate::names::symbol::split_offset;
use crate::scan::bytes::{contains, is_digits, leading_spaces};
use crate::scan::number;

const SAMPLES: usize = 0;

#[derive(Default)]
pub(super) struct Parser {
    keeps_offsets: bool,
    is_past_preamble: bool,
    cache: FrameCache,
    paragraphs: ParagraphFinder,
    memo: CallerMemo,
    frames: OpenStack,
    /// The line of a number with no frames above it, or of a bad one. The next line tells a name
    /// from a count.
    doubtful: Option<u64>,
    doubtful_text: Vec<u8>,
    /// NUL bytes took some lines of the open stack.
    is_damaged: bool,
    /// The paragraph began without indentation.
    is_in_odd_stack: bool,
}

#[inline]
fn trim(line: &[u8]) -> &[u8] {
    line[leading_spaces(line)..].trim_ascii()
}

impl Parser {
    pub fn new(keeps_offsets: bool) -> Self {
        Self { keeps_offsets, ..Self::default() }
    }

    fn read_line(&mut self, line: &Line<'_>, out: &mut Builder<'_>) -> Result<Kind> {
        let text = trim(line.bytes);
        let kind = line::kind_of(text);
        self.is_damaged |= line.follows_hole;
        self.settle_doubtful(text, out)?;
        if kind == Kind::Message && (contains(text, "drop") || contains(text, "error")) {
            let message = format_args!("samples were lost: {}", Excerpt(text));
            out.notes.warn(WarningKind::MissingWeight, line.number, message);
        }
        // dtrace indents its stacks, so this may be another profile, though it passes for a frame.
        if !self.is_past_preamble
            || (self.frames.is_empty() && text.len() == line.bytes.len())
            || self.is_in_odd_stack
        {
            out.notes.pass_over(line.bytes, line.number);
            self.is_in_odd_stack = kind != Kind::Empty;
        }
        if !self.is_past_preamble {
            self.is_past_preamble =
                kind == Kind::Empty || (kind == Kind::Frame && line::looks_like_frame(text));
        }
        match kind {
            Kind::Empty => return Ok(kind),
            _ if !self.is_past_preamble => {}
            Kind::KeyedCount if !self.frames.is_empty() => {
                let (key, count) = line::split_keyed_count(text).unwrap_or_default();
                self.push_frame(key, out)?;
                self.close(count, line.number, out)?;
            }
            Kind::Frame | Kind::KeyedCount => return self.push_frame(text, out).map(|()| kind),
            Kind::Count if !self.frames.is_empty() => self.close(text, line.number, out)?,
            Kind::Count | Kind::BadCount => {
                self.doubtful = Some(line.number);
                text.clone_into(&mut self.doubtful_text);
            }
            Kind::Message | Kind::Probe => {}
        }
        line.warn_if_unterminated(&mut out.notes);
        Ok(kind)
    }

    fn push_frame(&mut self, text: &[u8], out: &mut Builder<'_>) -> Result<()> {
        let keeps_offset = self.keeps_offsets && !self.frames.is_empty();
        self.frames.push(line::frame(text, keeps_offset, &mut self.cache, &mut out.stacks)?)
    }

    fn settle_doubtful(&mut self, next: &[u8], out: &mut Builder<'_>) -> Result<()> {
        let Some(line) = self.doubtful.take() else { return Ok(()) };
        let text = std::mem::take(&mut self.doubtful_text);
        let is_name = match (is_digits(&text), line::kind_of(next)) {
            (true, next_kind) => next_kind == Kind::Frame && line::looks_like_frame(next),
            (false, Kind::Frame | Kind::Count) => true,
            (false, _) => {
                self.frames.is_empty()
                    && !text.eq_ignore_ascii_case(b"nan")
                    && text.iter().all(u8::is_ascii_alphanumeric)
            }
        };
        let result =
            if is_name { self.push_frame(&text, out) } else { self.close(&text, line, out) };
        self.doubtful_text = text;
        result
    }

    fn close(&mut self, count: &[u8], line: u64, out: &mut Builder<'_>) -> Result<()> {
        if std::mem::take(&mut self.is_damaged) {
            out.notes.skip(WarningKind::BadRecord, line, "skipped a stack that NUL bytes damaged");
            out.omit(Omission::Damaged, SAMPLES, number::unsigned(count).unwrap_or(0));
        } else if let Some(weight) = out.value(SAMPLES, number::unsigned(count), count, line)? {
            let node = self.frames.close(StackEnd::ROOT, &self.cache, &mut out.stacks)?;
            out.add(node, SAMPLES, weight)?;
        }
        self.frames.clear();
        Ok(())
    }

    /// The fast path: takes a whole stack and the empty line after it, if it is ordinary.
    #[inline]
    fn read_stack(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<bool> {
        let Some(stack) = self.paragraphs.find(input)? else { return Ok(false) };
        let (stacks, length) = (&mut out.stacks, stack.length);
        let mut read_caller = |line: &[u8], cache: &mut FrameCache, stacks: &mut Stacks| {
            let text = trim(line);
            Ok(match line::kind_of(text) {
                Kind::Frame => {
                    LineKind::Frame(line::frame(text, self.keeps_offsets, cache, stacks)?)
                }
                _ => LineKind::Other,
            })
        };
        let ((callers, count), leaf) = (split_last_line(stack.rest), trim(stack.first_line));
        // On an error, the line-by-line parser meets it again, and knows its line.
        if let (Ok(weight), Kind::Frame) = (number::unsigned(trim(count)), line::kind_of(leaf))
            && leaf.len() < stack.first_line.len()
            && let Ok(Some((caller, lines))) = self.memo.follow(
                StackEnd::ROOT,
                Callers { onwards: stack.onwards, length: callers.len() },
                &mut self.cache,
                stacks,
                &mut read_caller,
            )
            && let Ok(at) = self.memo.follow_leaf(caller, split_offset(leaf).0, |at| {
                let frame = line::frame(leaf, false, &mut self.cache, stacks)?;
                self.cache.descend(at, frame, stacks)
            })
            && out.add(at.node, SAMPLES, weight).is_ok()
        {
            input.advance_lines(length, lines + 3);
            out.notes.records_read += 1;

            return Ok(true);
        }
        Ok(false)
    }
}

impl Shard for Parser {
    fn last_boundary(text: &[u8]) -> Option<usize> {
        // An empty line also stands between the kernel's and the user's part of one stack.
        let follows_count = |&(start, _): &(usize, usize)| {
            let (above, last) = split_last_line(&text[..start]);
            !above.is_empty() && is_digits(trim(last))
        };
        paragraph::empty_lines_backwards(text).find(follows_count).map(|(_, end)| end)
    }

    fn parse(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        while let Some(line) = input.next_line()? {
            if self.read_line(&line, out)? == Kind::Empty
                && self.frames.is_empty()
                && !self.is_damaged
            {
                while !matches!(input.unread(), [b'\n' | b'\r', ..])
                    && self.read_stack(input, out)?
                {}
            }
        }
        if input.is_paused() {
            return Ok(());
        }
        self.settle_doubtful(b"", out)?;
        if !self.frames.is_empty() {
            let message = "the input ends inside a stack; dtrace prints the hottest stacks last, \
                           so those are the ones missing";
            out.notes.skip(WarningKind::Cut, input.current_line(), message);
        }
        Ok(())
    }

    fn end_record(&mut self, _: &mut Builder<'_>) -> Result<()> {
        self.paragraphs.start_again();
        Ok(())
    }

    fn fork(&self) -> Option<Self> {
        self.is_past_preamble
            .then(|| Self { is_past_preamble: true, ..Self::new(self.keeps_offsets) })
    }
}
