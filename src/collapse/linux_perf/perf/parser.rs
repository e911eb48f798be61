//! Groups lines into samples.

use super::fields::{self, is_source_line};
use super::frame;
use super::header::{Header, SIDE_BAND, declared_event};
use super::sources::SampleLines;
use crate::collapse::linux_perf::event_names::period_in;
use crate::collapse::linux_perf::events::{
    Events, PERIOD, Rival, Rule, SAMPLES, warn_of_lost_samples,
};
use crate::collapse::linux_perf::names::{self, Frame, Namer};
use crate::collapse::linux_perf::off_cpu;
use crate::collapse::linux_perf::options::Options;
use crate::diagnostics::{Error, Result, WarningKind};
use crate::engine::samples::{
    CachedFrame, CallerMemo, Callers, FrameCache, LineKind, OpenStack, ParagraphFinder, paragraph,
};
use crate::engine::{Builder, Omission, Shard, Stacks, Time};
use crate::input::{Input, Line};
use crate::model::timeline::ThreadId;
use crate::model::{Detail, NodeId, StackEnd};
use crate::scan::number::{self, Decimal};

/// No tool chatters for longer.
const MOST_DOUBTFUL: usize = 100;
const CHATTER: &str = "skipped a line that ends in a number but is no sample";

/// What was asked for, as far as it changes the work on each sample.
#[derive(Clone, Copy)]
struct Wanted {
    main: usize,
    sources: bool,
    /// Roots for splitting, a time range, or the other metric.
    context: bool,
}

impl Wanted {
    fn of(out: &Builder<'_>) -> Self {
        Self {
            main: if out.is_main(PERIOD) { PERIOD } else { SAMPLES },
            sources: out.stacks.detail() == Detail::Lines,
            context: out.request().wants_threads()
                || out.wants_times()
                || (out.keeps(PERIOD) && out.keeps(SAMPLES)),
        }
    }
}

/// What the context of a sample decides. It is applied only once the sample proves whole.
#[derive(Clone, Copy, Default)]
struct Placement {
    root: StackEnd,
    thread: ThreadId,
    time_ns: Option<u64>,
    period: u64,
}

#[derive(Clone, Copy)]
struct Sample {
    line: u64,
    root: CachedFrame,
    /// `None` if the sample is left out.
    weight: Option<u64>,
    rival: Option<Rival>,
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

    has_unusual_headers: bool,
    has_header: bool,
    has_period: bool,
    /// Whether headers are just `COMM TID`, once a sample has shown it.
    has_bare_headers: Option<bool>,
    /// Until then, such lines without frames could be samples or chatter.
    doubtful: Vec<(Sample, Placement)>,
    /// The open sample has a line with a frame, even if it is left out.
    is_in_chain: bool,
    /// Some sample had no empty line after it, as in a recording without call chains.
    has_lone_headers: bool,
    /// The sample that was open when the input ended, and whether it was in its chain.
    unended: Option<(Sample, bool)>,
    lost_samples: u64,
}

impl<'a> Parser<'a> {
    pub fn new(options: &'a Options, out: &Builder<'_>, has_unusual_headers: bool) -> Self {
        let events = Events::new(Rule::of(options.event_filter.as_deref(), out));
        Self::wanting(Wanted::of(out), events, options, has_unusual_headers)
    }

    fn wanting(
        wanted: Wanted,
        events: Events<'a>,
        options: &'a Options,
        has_unusual_headers: bool,
    ) -> Self {
        Self {
            options,
            wanted,
            has_unusual_headers,
            events,
            namer: Namer::new(options),
            cache: FrameCache::default(),
            paragraphs: ParagraphFinder::default(),
            memos: Default::default(),
            sample: None,
            frames: OpenStack::default(),
            lines: SampleLines::default(),
            placement: Placement::default(),

            has_header: false,
            has_period: false,
            has_bare_headers: None,
            doubtful: Vec::new(),
            is_in_chain: false,
            has_lone_headers: false,
            unended: None,
            lost_samples: 0,
        }
    }

    /// Returns whether the line opened a sample.
    #[inline]
    fn read_line(&mut self, line: &Line<'_>, out: &mut Builder<'_>) -> Result<bool> {
        let text = line.bytes.trim_ascii_end();
        if line.follows_hole {
            self.drop_sample("NUL bytes", out);
        }
        if !line.is_terminated && self.is_cut(line, out) {
            return Ok(false);
        }
        if text.starts_with(b"#") || text.starts_with(SIDE_BAND) {
            declared_event(text).into_iter().for_each(|event| self.events.declare(event));
            return Ok(false);
        }
        if text.is_empty() {
            return self.close(out).map(|()| false);
        }
        let is_tabbed = frame::is_tabbed(text);
        if !is_tabbed && let Some(header) = Header::timed(text) {
            return self.open(&header, line.number, out);
        }
        if is_tabbed && self.has_unusual_headers && self.sample.is_none() {
            self.open(&Header::default(), line.number, out)?;
        }
        if let Some(sample) = self.sample {
            if !is_tabbed && !self.frames.is_empty() && fields::is_trailer(line.bytes) {
                return self.close(out).map(|()| false);
            }
            let fits = |frame: &Frame<'_>| {
                is_tabbed || (sample.own_frame.is_none() && frame.module.is_some())
            };
            if let Some(frame) = Frame::split(text).filter(fits) {
                self.is_in_chain = true;
                if sample.weight.is_some() {
                    if self.wanted.sources {
                        if self.frames.is_empty() {
                            self.lines.clear();
                        }
                        self.lines.push_frame(text);
                    }
                    let stacks = &mut out.stacks;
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
            return self.open(&fields::any_header(text), line.number, out);
        }
        if !is_tabbed && let Some(header) = Header::untimed(text) {
            return self.open(&header, line.number, out);
        }
        line.skip(&mut out.notes, "it is neither a sample's header nor one of its frames");
        Ok(false)
    }

    /// Judges a last line that has no line break.
    #[cold]
    fn is_cut(&mut self, line: &Line<'_>, out: &mut Builder<'_>) -> bool {
        let (text, is_frame) = (line.bytes.trim_ascii_end(), line.bytes.starts_with(b"\t"));
        if text.starts_with(b"#") || (text.is_empty() && !is_frame) {
            return false;
        }
        if text.ends_with(b")") {
            if is_frame && Frame::split(text).is_none_or(|frame| frame.module.is_none()) {
                line.warn_if_unterminated(&mut out.notes);
            }
            return false;
        }
        if is_frame {
            self.sample.take().inspect(|sample| self.omit(sample, out));
            self.frames.clear();
        }
        line.skip(&mut out.notes, "its sample is incomplete");
        true
    }

    #[cold]
    fn drop_sample(&mut self, cause: &str, out: &mut Builder<'_>) {
        if let Some(sample) = self.sample.take() {
            let message = format_args!("skipped this sample: {cause} took some of its frames");
            self.skip(&sample, message, out);
        }
        self.frames.clear();
    }

    #[cold]
    fn skip(&mut self, sample: &Sample, message: impl std::fmt::Display, out: &mut Builder<'_>) {
        out.notes.skip(WarningKind::BadRecord, sample.line, message);
        self.omit(sample, out);
    }

    fn omit(&mut self, sample: &Sample, out: &mut Builder<'_>) {
        let (main, weight) = (self.wanted.main, sample.weight.unwrap_or(0));
        match sample.rival {
            Some(rival) => self.events.tally(rival).omitted[main].skipped += i128::from(weight),
            None => out.omit(Omission::Damaged, main, weight),
        }
    }

    #[inline]
    fn open(&mut self, header: &Header<'_>, line: u64, out: &mut Builder<'_>) -> Result<bool> {
        self.has_lone_headers |= self.sample.is_some();
        self.close(out)?;
        self.is_in_chain = false;
        if header.is_side_band() {
            self.lost_samples = self.lost_samples.saturating_add(header.lost_samples());
            return Ok(false);
        }
        self.has_header = true;

        let event = self.events.count(header.event)?;
        let timed;
        let header =
            if event.is_timed && header.period.is_empty() && !out.request().inferno_defaults {
                timed = Header {
                    period: period_in(header.tail, header.event).unwrap_or_default(),
                    ..*header
                };
                &timed
            } else {
                header
            };
        let weight = match number::unsigned(header.period) {
            _ if !event.is_kept => None,
            _ if header.period.is_empty() || self.wanted.main == SAMPLES => Some(1),
            Ok(period) => Some(period),
            bad => out.value(PERIOD, bad, header.period, line)?,
        };
        let (has_period, rival) = (weight.is_some() && !header.period.is_empty(), event.rival);
        match rival {
            Some(rival) => self.events.tally(rival).has_periods |= has_period,
            None => self.has_period |= has_period,
        }
        if self.wanted.context {
            self.place_in_context(header, weight.is_some(), line, out)?;
        }
        let stacks = &mut out.stacks;
        let is_java = names::is_java(header.comm);
        let tail = fields::frame_in(header.tail);
        let is_frame =
            |it: &Frame<'_>| !event.may_be_tracepoint || fields::is_surely_frame(tail, it.module);
        let own_frame = match Frame::split(tail).filter(is_frame) {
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
        self.sample = Some(Sample { line, root, weight, rival, own_frame, is_java, is_bare });
        if !is_bare || self.has_unusual_headers {
            self.settle(false, out)?;
        }
        Ok(true)
    }

    #[inline(never)]
    fn place_in_context(
        &mut self,
        header: &Header<'_>,
        is_kept: bool,
        line: u64,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        let time_ns = Decimal::parse(header.time).and_then(|(seconds, _)| seconds.shifted(9).ok());
        out.start_clock(&Time::at_unsigned(time_ns));
        if !is_kept {
            return Ok(());
        }
        off_cpu::check_time(time_ns, out)?;
        let zeros = header.cpu.iter().take_while(|&&digit| digit == b'0').count();
        let cpu = &header.cpu[zeros.min(header.cpu.len().saturating_sub(1))..];
        let labels = [("pid", header.pid), ("tid", header.tid), ("cpu", cpu)];
        let period = match number::unsigned(header.period) {
            _ if header.period.is_empty() => 1,
            Ok(period) => period,
            bad => out.value(PERIOD, bad, header.period, line)?.unwrap_or(0),
        };
        let root = out.root(header.comm, &labels)?;
        self.set_placement(Placement { root, thread: out.thread, time_ns, period });
        Ok(())
    }

    fn set_placement(&mut self, placement: Placement) {
        (self.placement, self.cache.floor) = (placement, placement.root);
    }

    #[inline(always)]
    fn add(&mut self, sample: &Sample, mut node: NodeId, out: &mut Builder<'_>) -> Result<()> {
        let weight = sample.weight.unwrap_or(0);
        if let Some(rival) = sample.rival {
            return self.set_aside(rival, node, weight, out);
        } else if !self.wanted.context {
            return out.add(node, self.wanted.main, weight);
        }
        let Placement { root, thread, time_ns, period } = self.placement;
        out.thread = thread;
        if out.excludes(&Time::at_unsigned(time_ns), &[period, 1]) {
            return Ok(());
        } else if node == root.node {
            node = out.stacks.unknown_below(node)?;
        }
        off_cpu::add_sample(node, period, time_ns, out)
    }

    /// As `add`, for a sample of a late clock.
    #[inline(never)]
    fn set_aside(
        &mut self,
        rival: Rival,
        mut node: NodeId,
        weight: u64,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        let (tally, Placement { root, time_ns, period, .. }) =
            (self.events.tally(rival), self.placement);
        tally.records += 1;
        if out.excludes(&Time::at_unsigned(time_ns), &[0, 0]) {
            tally.omitted[PERIOD].filtered += i128::from(period);
            tally.omitted[SAMPLES].filtered += 1;
            return Ok(());
        } else if node == root.node {
            node = out.stacks.unknown_below(node)?;
        }
        let node = self.events.set_aside(rival, node, out)?;
        match self.wanted.context {
            true => off_cpu::add_sample(node, period, time_ns, out),
            false => out.add(node, self.wanted.main, weight),
        }
    }

    #[inline]
    fn close(&mut self, out: &mut Builder<'_>) -> Result<()> {
        let Some(sample) = self.sample.take() else { return Ok(()) };
        match self.has_bare_headers {
            _ if !sample.is_bare => {}
            None if self.frames.is_empty() && self.doubtful.len() < MOST_DOUBTFUL => {
                self.doubtful.push((sample, self.placement));
                return Ok(());
            }
            Some(false) if self.frames.is_empty() => {
                self.skip(&sample, CHATTER, out);
                return Ok(());
            }
            _ => self.settle(true, out)?,
        }
        if sample.weight.is_none() {
            return Ok(());
        }
        if let Some(frame) = sample.own_frame.filter(|_| self.frames.is_empty()) {
            self.frames.push(frame)?;
        }
        out.notes.records_read += 1;
        let stacks = &mut out.stacks;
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
        self.add(&sample, node, out)
    }

    #[inline]
    fn root(&self, sample: &Sample, stacks: &mut Stacks) -> Result<StackEnd> {
        let mut at = self.cache.floor;
        self.cache.descend(&mut at, sample.root, stacks).map(|()| at)
    }

    /// The first certain sample decides what the doubtful ones were.
    #[inline]
    fn settle(&mut self, is_bare: bool, out: &mut Builder<'_>) -> Result<()> {
        if self.has_bare_headers.is_some() {
            return Ok(());
        }
        self.has_bare_headers = Some(is_bare);
        let open = self.placement;
        for (sample, placement) in std::mem::take(&mut self.doubtful) {
            if is_bare {
                self.set_placement(placement);
                out.notes.records_read += 1;
                let root = self.root(&sample, &mut out.stacks)?;
                self.add(&sample, root.node, out)?;
            } else {
                self.skip(&sample, CHATTER, out);
            }
        }
        self.set_placement(open);
        Ok(())
    }

    /// The fast path: takes all the frames of the open sample at once, if they are ordinary.
    #[inline]
    fn read_call_chain(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        let (Some(sample), Some(_), Some(b'\t')) =
            (self.sample, self.has_bare_headers, input.unread().first())
        else {
            return Ok(());
        };
        let (stacks, is_java) = (&mut out.stacks, sample.is_java);
        if sample.weight.is_none() {
            return Ok(());
        }
        let root = self.root(&sample, stacks)?;
        let Some(chain) = self.paragraphs.find(input)? else { return Ok(()) };
        // The parts of an inlined frame, and of one with a source line, are not on its line alone.
        let sources = self.wanted.sources;
        let is_whole = |frame: &Frame<'_>| !sources || frame.stated_module().is_some();
        let mut read_line = |line: &[u8], cache: &mut FrameCache, stacks: &mut Stacks| {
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
            out.notes.records_read += 1;
            return self.add(&sample, at.node, out);
        }
        let length = chain.length;
        self.paragraphs.pass_over(length, input);
        Ok(())
    }

    /// perf ends each call chain with an empty line. The sample is kept, since an editor or a shell
    /// may have taken only that line.
    fn warn_if_cut(&self, out: &mut Builder<'_>) {
        let Some((sample, is_in_chain)) = self.unended else { return };
        let others_have_chains = !self.has_lone_headers && out.notes.records_read > 1;
        let lacks_chain = others_have_chains && sample.own_frame.is_none() && !sample.is_bare;
        if (is_in_chain || lacks_chain) && !out.notes.has(WarningKind::Cut) {
            let message = "no empty line ends the last sample, so the input may have been cut, \
                           and this stack may lack its callers";
            out.notes.warn(WarningKind::Cut, sample.line, message);
        }
    }

    pub fn finish(mut self, out: &mut Builder<'_>) -> Result<()> {
        self.settle(true, out)?;
        self.warn_if_cut(out);
        warn_of_lost_samples(self.lost_samples, &mut out.notes);
        let notes = &out.notes;
        if !self.has_header && notes.records_skipped > 0 {
            let error = Error::malformed("found no sample; fold the output of `perf script`");
            return Err(error.at_line(notes.warnings().first().and_then(|it| it.line).unwrap_or(1)));
        }
        self.events.finish(self.has_period, out)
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

    fn parse(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        while let Some(line) = input.next_line()? {
            if self.read_line(&line, out)? {
                self.read_call_chain(input, out)?;
            }
        }
        if input.is_paused() {
            return Ok(());
        }
        if input.lost_its_end() && !self.frames.is_empty() {
            self.drop_sample("a cut", out);
        }
        self.unended = self.sample.map(|sample| (sample, self.is_in_chain));
        self.close(out)
    }

    fn end_record(&mut self, out: &mut Builder<'_>) -> Result<()> {
        self.paragraphs.start_again();
        self.has_lone_headers |= self.sample.is_some() | self.unended.take().is_some();
        self.close(out)
    }

    fn fork(&self) -> Option<Self> {
        let events = self.events.fork()?;
        let mut fork = Self::wanting(self.wanted, events, self.options, self.has_unusual_headers);
        fork.has_bare_headers = Some(self.has_bare_headers?);
        Some(fork)
    }

    fn join(&mut self, fork: Self) -> Result<()> {
        self.has_period |= fork.has_period;
        self.has_lone_headers |= fork.has_lone_headers;
        self.lost_samples = self.lost_samples.saturating_add(fork.lost_samples);
        self.events.join(&fork.events)
    }
}
