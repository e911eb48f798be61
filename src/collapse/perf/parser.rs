//! Groups lines into samples.

use super::Options;
use super::events::Events;
use super::frame::{self, Frame, Namer};
use super::header::{Header, SIDE_BAND};
use crate::collapse::shared::memo::{CallerMemo, LineKind};
use crate::collapse::shared::open_stack::OpenStack;
use crate::collapse::shared::paragraph::{self, ParagraphFinder};
use crate::collapse::shared::weights::weight_or_skip;
use crate::diagnostics::{Error, Notes, Result, Unit, WarningKind};
use crate::engine::Shard;
use crate::input::{Input, Line};
use crate::model::{CachedFrame, FrameCache, Occurrences, Profile, StackEnd};
use crate::scan::bytes::leading_spaces;
use crate::scan::number;

/// No tool chatters for longer.
const MOST_DOUBTFUL: usize = 100;
const CHATTER: &str = "skipped a line that ends in a number but is no sample";

#[derive(Clone, Copy)]
struct Sample {
    line: u64,
    root: CachedFrame,
    /// `None` if the sample is left out.
    weight: Option<u64>,
    /// The frame on the header line of a recording without call chains.
    own_frame: Option<CachedFrame>,
    is_java: bool,
    is_bare: bool,
}

pub(super) struct Parser<'a> {
    options: &'a Options,
    folds_periods: bool,
    events: Events<'a>,
    namer: Namer<'a>,
    cache: FrameCache,
    paragraphs: ParagraphFinder,
    /// Java's frames are named differently, so they have the second.
    memos: [CallerMemo; 2],
    sample: Option<Sample>,
    frames: OpenStack,
    has_header: bool,
    has_period: bool,
    /// Whether headers are just `COMM TID`, once a sample has shown it.
    has_bare_headers: Option<bool>,
    /// Until then, such lines without frames could be samples or chatter.
    doubtful: Vec<Sample>,
}

/// A `-F +srcline` location.
fn is_source_line(line: &[u8]) -> bool {
    leading_spaces(line) == 2
}

impl<'a> Parser<'a> {
    pub fn new(options: &'a Options, folds_periods: bool) -> Self {
        Self {
            options,
            folds_periods,
            events: Events::new(options.event_filter.as_deref()),
            namer: Namer::new(options),
            cache: FrameCache::default(),
            paragraphs: ParagraphFinder::default(),
            memos: Default::default(),
            sample: None,
            frames: OpenStack::default(),
            has_header: false,
            has_period: false,
            has_bare_headers: None,
            doubtful: Vec::new(),
        }
    }

    /// Returns whether the line opened a sample.
    #[inline]
    fn read_line(&mut self, line: &Line<'_>, profile: &mut Profile) -> Result<bool> {
        let text = line.bytes.trim_ascii_end();
        if line.follows_hole {
            self.drop_sample("NUL bytes", &mut profile.notes);
        }
        if !line.is_terminated && self.is_cut(line, &mut profile.notes) {
            return Ok(false);
        }
        if text.starts_with(b"#") || text.starts_with(SIDE_BAND) {
            return Ok(false);
        }
        if text.is_empty() {
            return self.close(profile).map(|()| false);
        }
        let is_tabbed = frame::is_tabbed(text);
        if !is_tabbed && let Some(header) = Header::timed(text) {
            return self.open(&header, line.number, profile);
        }
        if let Some(sample) = self.sample {
            let fits = |frame: &Frame<'_>| {
                is_tabbed || (sample.own_frame.is_none() && frame.module.is_some())
            };
            if let Some(frame) = Frame::split(text).filter(fits) {
                if sample.weight.is_some() {
                    let stacks = &mut profile.stacks;
                    self.frames.push(self.namer.frame(
                        &frame,
                        sample.is_java,
                        &mut self.cache,
                        stacks,
                    )?)?;
                }
                return Ok(false);
            }
            if is_source_line(text) {
                return Ok(false);
            }
        }
        if !is_tabbed && let Some(header) = Header::untimed(text) {
            return self.open(&header, line.number, profile);
        }
        line.skip(&mut profile.notes, "it is neither a sample's header nor one of its frames");
        Ok(false)
    }

    /// Judges a last line that has no line break.
    #[cold]
    fn is_cut(&mut self, line: &Line<'_>, notes: &mut Notes) -> bool {
        let (text, is_frame) = (line.bytes.trim_ascii_end(), line.bytes.starts_with(b"\t"));
        if text.starts_with(b"#") || (text.is_empty() && !is_frame) {
            return false;
        }
        if text.ends_with(b")") {
            if is_frame && Frame::split(text).is_none_or(|frame| frame.module.is_none()) {
                line.warn_if_unterminated(notes);
            }
            return false;
        }
        if is_frame {
            self.sample = None;
            self.frames.clear();
        }
        line.skip(notes, "its sample is incomplete");
        true
    }

    #[cold]
    fn drop_sample(&mut self, cause: &str, notes: &mut Notes) {
        if let Some(sample) = self.sample.take() {
            let message = format_args!("skipped this sample: {cause} took some of its frames");
            notes.skip(WarningKind::BadRecord, sample.line, message);
        }
        self.frames.clear();
    }

    #[inline]
    fn open(&mut self, header: &Header<'_>, line: u64, profile: &mut Profile) -> Result<bool> {
        self.close(profile)?;
        if header.is_side_band() {
            return Ok(false);
        }
        self.has_header = true;
        let Profile { stacks, notes, .. } = profile;
        let event = self.events.count(header.event, 1)?;
        let weight = match number::unsigned(header.period) {
            _ if !event.is_kept => None,
            _ if header.period.is_empty() || !self.folds_periods => Some(1),
            Ok(period) => Some(period),
            bad => weight_or_skip(bad, header.period, line, notes)?,
        };
        self.has_period |= weight.is_some() && !header.period.is_empty();
        let is_java = header.comm.starts_with(b"java");
        let own_frame = match Frame::split(header.tail).filter(|_| !event.is_tracepoint) {
            Some(frame) => Some(self.namer.frame(&frame, is_java, &mut self.cache, stacks)?),
            None => None,
        };
        let root = self.namer.root(header, &mut self.cache, stacks)?;
        self.sample =
            Some(Sample { line, root, weight, own_frame, is_java, is_bare: header.is_bare() });
        if !header.is_bare() {
            self.settle(false, profile)?;
        }
        Ok(true)
    }

    #[inline]
    fn close(&mut self, profile: &mut Profile) -> Result<()> {
        let Some(sample) = self.sample.take() else { return Ok(()) };
        match self.has_bare_headers {
            _ if !sample.is_bare => {}
            None if self.frames.is_empty() && self.doubtful.len() < MOST_DOUBTFUL => {
                self.doubtful.push(sample);
                return Ok(());
            }
            Some(false) if self.frames.is_empty() => {
                profile.notes.skip(WarningKind::BadRecord, sample.line, CHATTER);
                return Ok(());
            }
            _ => self.settle(true, profile)?,
        }
        let Some(weight) = sample.weight else { return Ok(()) };
        if let Some(frame) = sample.own_frame.filter(|_| self.frames.is_empty()) {
            self.frames.push(frame)?;
        }
        profile.notes.records_read += 1;
        let root = self.root(&sample, &mut profile.stacks)?;
        self.frames.close(root, weight, &self.cache, &mut profile.stacks)
    }

    #[inline]
    fn root(&self, sample: &Sample, stacks: &mut Occurrences) -> Result<StackEnd> {
        let mut at = StackEnd::ROOT;
        self.cache.descend(&mut at, sample.root, stacks).map(|()| at)
    }

    /// The first certain sample decides what the doubtful ones were.
    #[inline]
    fn settle(&mut self, is_bare: bool, profile: &mut Profile) -> Result<()> {
        if self.has_bare_headers.is_some() {
            return Ok(());
        }
        self.has_bare_headers = Some(is_bare);
        for sample in std::mem::take(&mut self.doubtful) {
            if is_bare {
                profile.notes.records_read += 1;
                let root = self.root(&sample, &mut profile.stacks)?;
                profile.stacks.add(root.node, 1)?;
            } else {
                profile.notes.skip(WarningKind::BadRecord, sample.line, CHATTER);
            }
        }
        Ok(())
    }

    /// The fast path: takes all the frames of the open sample at once, if they are ordinary.
    #[inline]
    fn read_call_chain(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let (Some(sample), Some(_), Some(b'\t')) =
            (self.sample, self.has_bare_headers, input.unread().first())
        else {
            return Ok(());
        };
        let (stacks, is_java) = (&mut profile.stacks, sample.is_java);
        let Some(weight) = sample.weight else { return Ok(()) };
        let root = self.root(&sample, stacks)?;
        let Some(chain) = self.paragraphs.find(input)? else { return Ok(()) };
        let mut read_line = |line: &[u8], cache: &mut FrameCache, stacks: &mut Occurrences| {
            Ok(match Frame::split(line) {
                Some(frame) if line.starts_with(b"\t") => {
                    LineKind::Frame(self.namer.frame(&frame, is_java, cache, stacks)?)
                }
                None if is_source_line(line.trim_ascii_end()) && Header::timed(line).is_none() => {
                    LineKind::Ignored
                }
                _ => LineKind::Other,
            })
        };
        let memo = &mut self.memos[usize::from(is_java)];
        // On an error, the line-by-line parser meets it again, and knows its line.
        if let Some(leaf) = Frame::split(chain.first_line)
            && let Ok(Some((caller, lines))) =
                memo.follow(root, chain.rest, &mut self.cache, stacks, &mut read_line)
            && let Ok(at) = self.namer.leaf(&leaf, is_java, caller, memo, &mut self.cache, stacks)
        {
            let length = chain.length;
            input.advance_lines(length, lines + 2);
            self.sample = None;
            profile.notes.records_read += 1;
            return stacks.add(at.node, weight);
        }
        let length = chain.length;
        self.paragraphs.pass_over(length, input);
        Ok(())
    }

    pub fn finish(mut self, profile: &mut Profile) -> Result<()> {
        self.settle(true, profile)?;
        let Profile { stacks, notes, .. } = profile;
        if !self.has_header && notes.records_skipped > 0 {
            let error = Error::malformed("found no sample; fold the output of `perf script`");
            return Err(error.at_line(notes.warnings().first().and_then(|it| it.line).unwrap_or(1)));
        }
        self.events.report(notes.records_read > 0, notes)?;
        stacks.unit = match self.folds_periods && self.has_period {
            _ if notes.records_read == 0 => Unit::Unknown,
            true => self.events.unit(),
            false => Unit::Samples,
        };
        Ok(())
    }
}

impl Shard for Parser<'_> {
    fn last_boundary(text: &[u8]) -> Option<usize> {
        let after_empty_line = paragraph::empty_lines_backwards(text).next().map(|(_, end)| end);
        // A recording without call chains has no empty lines, but a timed header ends a sample too.
        after_empty_line.or_else(|| {
            let mut ends = memchr::memrchr_iter(b'\n', text);
            let (end, start) = (ends.next()?, ends.next()? + 1);
            let line = text[start..end].trim_ascii_end();
            let is_header =
                !matches!(line, [b'\t' | b'#' | b'P', ..]) && Header::timed(line).is_some();
            (is_header && memchr::memchr(0, text).is_none()).then_some(start)
        })
    }

    fn parse(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        while let Some(line) = input.next_line()? {
            if self.read_line(&line, profile)? {
                self.read_call_chain(input, profile)?;
            }
        }
        if input.lost_its_end() && !self.frames.is_empty() {
            self.drop_sample("a cut", &mut profile.notes);
        }
        self.close(profile)
    }

    fn fork(&self) -> Option<Self> {
        let mut fork = Self::new(self.options, self.folds_periods);
        fork.events.chosen = Some(self.events.chosen.clone()?);
        fork.has_bare_headers = Some(self.has_bare_headers?);
        Some(fork)
    }

    fn join(&mut self, fork: Self) -> Result<()> {
        self.has_period |= fork.has_period;
        self.events.join(&fork.events)
    }
}
