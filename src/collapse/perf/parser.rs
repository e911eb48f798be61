//! Groups lines into samples.

use super::Options;
use super::fields::{self, is_source_line};
use super::frame;
use super::header::{Header, SIDE_BAND};
use super::sources::SampleLines;
use crate::collapse::shared::memo::{CallerMemo, Callers, LineKind};
use crate::collapse::shared::open_stack::OpenStack;
use crate::collapse::shared::paragraph::{self, ParagraphFinder};
use crate::collapse::shared::perf::events::Events;
use crate::collapse::shared::perf::names::{self, Frame, Namer};
use crate::collapse::shared::weights::{extra_weight, weight_or_skip};
use crate::diagnostics::{Error, Notes, Result, WarningKind};
use crate::engine::Shard;
use crate::input::{Input, Line};
use crate::model::{CachedFrame, Detail, FrameCache, NodeId, Occurrences, Profile, StackEnd};
use crate::scan::number::{self, Decimal};

/// No tool chatters for longer.
const MOST_DOUBTFUL: usize = 100;
const CHATTER: &str = "skipped a line that ends in a number but is no sample";

/// What was asked for, as far as it changes the work on each sample.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    periods: bool,
    sources: bool,
    /// Roots for splitting, a time range, or the other metric.
    context: bool,
}

impl Wanted {
    pub fn of(metric: &str, Profile { stacks, context, .. }: &Profile) -> Self {
        Self {
            periods: metric == "period",
            sources: stacks.detail == Detail::Lines,
            context: context.splits_samples()
                || context.time_range.is_some()
                || !stacks.columns.is_empty(),
        }
    }
}

/// What the context of a sample decides. It is applied only once the sample proves whole.
#[derive(Clone, Copy, Default)]
struct Placement {
    root: StackEnd,
    is_outside_range: bool,
    /// In the other metric.
    extra_weight: u64,
}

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
    wanted: Wanted,
    events: Events<'a>,
    namer: Namer<'a>,
    cache: FrameCache,
    paragraphs: ParagraphFinder,
    /// Java's frames are named differently, so they have the second.
    memos: [CallerMemo; 2],
    sample: Option<Sample>,
    frames: OpenStack,
    lines: SampleLines,
    placement: Placement,
    first_time_ns: Option<u64>,
    needs_first_time: bool,
    has_unusual_headers: bool,
    has_header: bool,
    has_period: bool,
    /// Whether headers are just `COMM TID`, once a sample has shown it.
    has_bare_headers: Option<bool>,
    /// Until then, such lines without frames could be samples or chatter.
    doubtful: Vec<(Sample, Placement)>,
}

#[cold]
fn skip_chatter(sample: &Sample, notes: &mut Notes) {
    notes.skip(WarningKind::BadRecord, sample.line, CHATTER);
    notes.book_skipped(sample.weight.unwrap_or(0));
}

impl<'a> Parser<'a> {
    pub fn new(options: &'a Options, wanted: Wanted, has_unusual_headers: bool) -> Self {
        Self {
            options,
            wanted,
            has_unusual_headers,
            events: Events::new(options.event_filter.as_deref()),
            namer: Namer::new(options),
            cache: FrameCache::default(),
            paragraphs: ParagraphFinder::default(),
            memos: Default::default(),
            sample: None,
            frames: OpenStack::default(),
            lines: SampleLines::default(),
            placement: Placement::default(),
            first_time_ns: None,
            needs_first_time: false,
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
        if is_tabbed && self.has_unusual_headers && self.sample.is_none() {
            self.open(&Header::default(), line.number, profile)?;
        }
        if let Some(sample) = self.sample {
            if !is_tabbed && !self.frames.is_empty() && fields::is_trailer(line.bytes) {
                return self.close(profile).map(|()| false);
            }
            let fits = |frame: &Frame<'_>| {
                is_tabbed || (sample.own_frame.is_none() && frame.module.is_some())
            };
            if let Some(frame) = Frame::split(text).filter(fits) {
                if sample.weight.is_some() {
                    if self.wanted.sources {
                        if self.frames.is_empty() {
                            self.lines.clear();
                        }
                        self.lines.push_frame(text);
                    }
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
            if is_source_line(text) && !(self.has_unusual_headers && fields::has_own_frame(text)) {
                self.lines.push_source(text);
                return Ok(false);
            }
        }
        if fields::is_source_code(text) || (self.sample.is_some() && fields::is_trailer(line.bytes))
        {
            return Ok(false);
        }
        if !is_tabbed && self.has_unusual_headers {
            return self.open(&fields::any_header(text), line.number, profile);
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
            notes.book_skipped(self.sample.take().and_then(|sample| sample.weight).unwrap_or(0));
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
            notes.book_skipped(sample.weight.unwrap_or(0));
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
        let Profile { notes, .. } = profile;
        let event = self.events.count(header.event, 1)?;
        let weight = match number::unsigned(header.period) {
            _ if !event.is_kept => None,
            _ if header.period.is_empty() || !self.wanted.periods => Some(1),
            Ok(period) => Some(period),
            bad => weight_or_skip(bad, header.period, line, notes)?,
        };
        notes.book_read(weight.unwrap_or(0));
        self.has_period |= weight.is_some() && !header.period.is_empty();
        if self.wanted.context {
            self.place_in_context(header, weight.is_some(), line, profile)?;
        }
        let stacks = &mut profile.stacks;
        let is_java = names::is_java(header.comm);
        let tail = fields::frame_in(header.tail);
        let own_frame = match Frame::split(tail).filter(|_| !event.is_tracepoint) {
            Some(frame) => Some(self.namer.frame(&frame, is_java, &mut self.cache, stacks)?),
            None => None,
        };
        if self.wanted.sources {
            self.lines.clear();
            if own_frame.is_some() {
                self.lines.push_frame(tail);
            }
        }
        let root =
            self.namer.root([header.comm, header.pid, header.tid], &mut self.cache, stacks)?;
        // Nearly any line passes for an unusual header, so there only frames make a sample.
        let is_bare = if self.has_unusual_headers {
            own_frame.is_none() && header.is_bare()
        } else {
            header.is_bare()
        };
        self.sample = Some(Sample { line, root, weight, own_frame, is_java, is_bare });
        if !is_bare || self.has_unusual_headers {
            self.settle(false, profile)?;
        }
        Ok(true)
    }

    #[inline(never)]
    fn place_in_context(
        &mut self,
        header: &Header<'_>,
        is_kept: bool,
        line: u64,
        profile: &mut Profile,
    ) -> Result<()> {
        let Profile { stacks, notes, context, .. } = profile;
        let time_ns = Decimal::parse(header.time).and_then(|(seconds, _)| seconds.shifted(9).ok());
        self.first_time_ns = self.first_time_ns.or(time_ns);
        self.needs_first_time = context.time_range.is_some();
        context.has_times |= time_ns.is_some();
        if !is_kept {
            return Ok(());
        }
        let since_first_ns =
            time_ns.zip(self.first_time_ns).map_or(0, |(now, first)| now.saturating_sub(first));
        let zeros = header.cpu.iter().take_while(|&&digit| digit == b'0').count();
        let cpu = &header.cpu[zeros.min(header.cpu.len().saturating_sub(1))..];
        let labels = [("pid", header.pid), ("tid", header.tid), ("cpu", cpu)];
        self.set_placement(Placement {
            root: context.root(header.comm, &labels, stacks)?,
            is_outside_range: context
                .time_range
                .is_some_and(|range| !range.contains(since_first_ns.into())),
            extra_weight: match self.wanted.periods
                || header.period.is_empty()
                || stacks.columns.is_empty()
            {
                true => 1,
                false => extra_weight(number::unsigned(header.period), header.period, line, notes)?,
            },
        });
        Ok(())
    }

    fn set_placement(&mut self, placement: Placement) {
        (self.placement, self.cache.floor) = (placement, placement.root);
    }

    #[inline(always)]
    fn add(
        &self,
        mut node: NodeId,
        weight: u64,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<()> {
        if self.wanted.context {
            let Placement { root, is_outside_range, extra_weight } = self.placement;
            if is_outside_range {
                notes.book_filtered(weight);
                return Ok(());
            }
            if node == root.node {
                node = stacks.unknown_below(node)?;
            }
            (0..stacks.columns.len())
                .try_for_each(|at| stacks.add_extra(at, node, extra_weight))?;
        }
        stacks.add(node, weight)
    }

    #[inline]
    fn close(&mut self, profile: &mut Profile) -> Result<()> {
        let Some(sample) = self.sample.take() else { return Ok(()) };
        match self.has_bare_headers {
            _ if !sample.is_bare => {}
            None if self.frames.is_empty() && self.doubtful.len() < MOST_DOUBTFUL => {
                self.doubtful.push((sample, self.placement));
                return Ok(());
            }
            Some(false) if self.frames.is_empty() => {
                skip_chatter(&sample, &mut profile.notes);
                return Ok(());
            }
            _ => self.settle(true, profile)?,
        }
        let Some(weight) = sample.weight else { return Ok(()) };
        if let Some(frame) = sample.own_frame.filter(|_| self.frames.is_empty()) {
            self.frames.push(frame)?;
        }
        profile.notes.records_read += 1;
        let stacks = &mut profile.stacks;
        if self.wanted.sources {
            self.lines.resolve(
                sample.is_java,
                &mut self.namer,
                &mut self.frames,
                &mut self.cache,
                stacks,
            )?;
        }
        let root = self.root(&sample, stacks)?;
        let node = self.frames.close(root, &self.cache, stacks)?;
        self.add(node, weight, profile)
    }

    #[inline]
    fn root(&self, sample: &Sample, stacks: &mut Occurrences) -> Result<StackEnd> {
        let mut at = self.cache.floor;
        self.cache.descend(&mut at, sample.root, stacks).map(|()| at)
    }

    /// The first certain sample decides what the doubtful ones were.
    #[inline]
    fn settle(&mut self, is_bare: bool, profile: &mut Profile) -> Result<()> {
        if self.has_bare_headers.is_some() {
            return Ok(());
        }
        self.has_bare_headers = Some(is_bare);
        let open = self.placement;
        for (sample, placement) in std::mem::take(&mut self.doubtful) {
            if is_bare {
                self.set_placement(placement);
                profile.notes.records_read += 1;
                let root = self.root(&sample, &mut profile.stacks)?;
                self.add(root.node, sample.weight.unwrap_or(0), profile)?;
            } else {
                skip_chatter(&sample, &mut profile.notes);
            }
        }
        self.set_placement(open);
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
        // The parts of an inlined frame, and of one with a source line, are not on its line alone.
        let sources = self.wanted.sources;
        let is_whole = |frame: &Frame<'_>| !sources || frame.stated_module().is_some();
        let mut read_line = |line: &[u8], cache: &mut FrameCache, stacks: &mut Occurrences| {
            Ok(match Frame::split(line) {
                Some(frame) if line.starts_with(b"\t") && is_whole(&frame) => {
                    LineKind::Frame(self.namer.frame(&frame, is_java, cache, stacks)?)
                }
                None if !sources
                    && is_source_line(line.trim_ascii_end())
                    && Header::timed(line).is_none() =>
                {
                    LineKind::Ignored
                }
                _ => LineKind::Other,
            })
        };
        let memo = &mut self.memos[usize::from(is_java)];
        // On an error, the line-by-line parser meets it again, and knows its line.
        if let Some(leaf) = Frame::split(chain.first_line).filter(is_whole)
            && let Ok(Some((caller, lines))) = memo.follow(
                root,
                Callers { onwards: chain.onwards, length: chain.rest.len() },
                &mut self.cache,
                stacks,
                &mut read_line,
            )
            && let Ok(at) = self.namer.leaf(&leaf, is_java, caller, memo, &mut self.cache, stacks)
        {
            let length = chain.length;
            input.advance_lines(length, lines + 2);
            self.sample = None;
            profile.notes.records_read += 1;
            return self.add(at.node, weight, profile);
        }
        let length = chain.length;
        self.paragraphs.pass_over(length, input);
        Ok(())
    }

    pub fn finish(mut self, profile: &mut Profile) -> Result<()> {
        self.settle(true, profile)?;
        let notes = &profile.notes;
        if !self.has_header && notes.records_skipped > 0 {
            let error = Error::malformed("found no sample; fold the output of `perf script`");
            return Err(error.at_line(notes.warnings().first().and_then(|it| it.line).unwrap_or(1)));
        }
        self.events.finish(self.wanted.periods, self.has_period, profile)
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
            is_header.then_some(start)
        })
    }

    fn parse(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        while let Some(line) = input.next_line()? {
            if self.read_line(&line, profile)? {
                self.read_call_chain(input, profile)?;
            }
        }
        if input.is_paused() {
            return Ok(());
        }
        if input.lost_its_end() && !self.frames.is_empty() {
            self.drop_sample("a cut", &mut profile.notes);
        }
        self.close(profile)
    }

    fn end_record(&mut self, profile: &mut Profile) -> Result<()> {
        self.paragraphs.start_again();
        self.close(profile)
    }

    fn fork(&self) -> Option<Self> {
        let mut fork = Self::new(self.options, self.wanted, self.has_unusual_headers);
        fork.first_time_ns = self.first_time_ns;
        fork.events.chosen = Some(self.events.chosen.clone()?);
        fork.has_bare_headers = Some(self.has_bare_headers?);
        (fork.first_time_ns.is_some() || !self.needs_first_time).then_some(fork)
    }

    fn join(&mut self, fork: Self) -> Result<()> {
        self.has_period |= fork.has_period;
        self.events.join(&fork.events)
    }
}
