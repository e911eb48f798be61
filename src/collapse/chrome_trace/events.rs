//! Reads one event at a time.

use std::borrow::Cow;

use serde::Deserialize;

use super::fields::{Event, Field};
use super::jobs::Jobs;
use super::metrics::{CPU, SAMPLES, TIME};
use super::sampled::Sampled;
use super::spans::{Edge, Spans};
use super::sweep::SpanName;
use super::threads::{CATEGORY_KEYS, Threads};
use crate::collapse::v8::profile::{Target, V8Profile};
use crate::diagnostics::{Error, quote::Excerpt};
use crate::diagnostics::{ErrorKind, Notes, Result, WarningKind};
use crate::engine::{Builder, Omission, SplitBy, Time};
use crate::input::Input;
use crate::input::json::Json;
use crate::model::{Interner, Parts, UNKNOWN};
use crate::scan::bytes::join;
use crate::scan::json::{self, Number};
use crate::scan::number::line_number;
use crate::scan::vector::vectorised;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ProfileData<'a> {
    start_time: Field<'a>,
}

pub(super) struct Embedded {
    pub v8: V8Profile,
    thread: u32,
}

#[derive(Default)]
pub(super) struct Trace {
    pub spans: Spans,
    jobs: Jobs,
    /// They are kept only for a split by that label. Each span's name then has its number too.
    categories: Interner,
    /// They matter only if the spans are what gets folded.
    pub span_notes: Notes,
    pub embedded: Vec<Embedded>,
    /// The first time seen. In nanoseconds, a time since 1601 would not fit.
    origin: Option<Number>,
    /// Since `origin`. Events of every kind count only if a time range was asked for.
    first_ns: Option<i64>,
    pub threads: Threads,
    pub sampled: Sampled,
    /// The index in `embedded` of each profile that comes in chunks.
    chunked: Interner,
    chunked_indices: Vec<usize>,
    scratch: Vec<u8>,
}

#[inline]
fn bare_name<'a>(event: &Event<'a>) -> Cow<'a, [u8]> {
    let name = json::text(event.name.raw()).unwrap_or(event.name.raw().into());
    if name.is_empty() { UNKNOWN.as_bytes().into() } else { name }
}

impl Trace {
    pub fn has_samples(&self) -> bool {
        self.sampled.has_any() || self.embedded.iter().any(|it| it.v8.has_samples())
    }

    /// Async spans mostly run around a thread's spans, so they count only in a trace that has nothing else.
    /// dune's own spans wait for its processes.
    fn folds_jobs(&self) -> bool {
        self.jobs.has_any()
            && !self.has_samples()
            && (self.jobs.has_processes || !self.spans.has_any())
    }

    pub fn has_spans(&self) -> bool {
        self.spans.has_any() || self.folds_jobs()
    }

    pub fn read_event(&mut self, json: &mut Json<'_, '_>, out: &mut Builder<'_>) -> Result<()> {
        let (line, mut event) = (json.line(), Event::default());
        let buffered = json.buffered();
        if let Some((length, has_lines)) = vectorised!(simd => event.read_quickly(simd, buffered)) {
            let added = self.add_event(&event, &buffered[..length], line, out);
            json.advance(length, has_lines);
            return added;
        }
        let text = json.value()?;
        let Some(event) = Event::read(text) else {
            let message =
                format_args!("skipped an event that is not valid JSON: {}", Excerpt(text));
            out.notes.skip(WarningKind::BadRecord, line, message);
            return Ok(());
        };
        self.add_event(&event, text, line, out)
    }

    fn add_event(
        &mut self,
        event: &Event<'_>,
        text: &[u8],
        line: u64,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        if out.wants_times() && event.ph.bare() != b"M" {
            let time_ns = Number::parse(event.ts.raw()).and_then(|us| self.since_origin_ns(us));
            self.first_ns = self.first_ns.into_iter().chain(time_ns).min();
        }
        if event.ph.bare() == b"M" {
            self.spans.see_metadata();
        }
        match (event.ph.bare(), event.name.bare()) {
            (b"", _) if event.trace_events.is_present() => {
                Err(Error::second_profile("chrome-trace", line))
            }
            (b"M", b"thread_name") => {
                let thread = self.threads.number(event.pid.bare(), event.tid.bare())?;
                self.threads
                    .set_name(thread, &json::text(event.args.name.raw()).unwrap_or_default());
                Ok(())
            }
            (b"P", b"Profile") => {
                let data: ProfileData<'_> =
                    serde_json::from_slice(event.args.data.raw()).unwrap_or_default();
                let embedded = self.embedded_for(event, true, out)?;
                embedded.start_us = Number::parse(data.start_time.raw());
                Ok(())
            }
            (b"X" | b"B" | b"E", _) => self.read_span(event, line, out),
            (b"b" | b"e", _) if event.cat.bare() == b"Source" => self.read_span(event, line, out),
            (b"b" | b"e" | b"S" | b"F", _) if !self.spans.has_any() => {
                self.read_async(event, text, line)
            }
            (_, b"ProfileChunk" | b"CpuProfile") => {
                self.read_samples(event, out).or_else(|error| {
                    let ErrorKind::Malformed(cause) = error.kind() else { return Err(error) };
                    out.notes.skip(
                        WarningKind::BadRecord,
                        line,
                        format_args!("skipped V8 samples: {cause}"),
                    );
                    Ok(())
                })
            }
            _ => Ok(()),
        }
    }

    fn read_async(&mut self, event: &Event<'_>, text: &[u8], line: u64) -> Result<()> {
        let Some(time_ns) = Number::parse(event.ts.raw()).and_then(|us| self.since_origin_ns(us))
        else {
            self.jobs.skip_untimed(line);
            return Ok(());
        };
        match event.ph.bare() {
            b"b" | b"S" => self.jobs.begin(event, &bare_name(event), text, time_ns, line),
            _ => self.jobs.end(event, &bare_name(event), time_ns, line),
        }
    }

    #[inline]
    fn name(&mut self, event: &Event<'_>, out: &mut Builder<'_>) -> Result<SpanName> {
        let (name, args, stacks) = (bare_name(event), &event.args, &mut out.stacks);
        let details = [args.detail, args.path, args.file_name].into_iter();
        let name =
            match details.filter_map(|field| json::text(field.raw())).find(|text| !text.is_empty())
            {
                Some(detail) => stacks.intern(join(&name, b' ', &detail, &mut self.scratch))?,
                // py-spy's spans are calls.
                None if args.source_file.is_present() && event.cat.bare() == b"py-spy" => {
                    let file = json::text(args.source_file.raw()).unwrap_or_default();
                    let parts = || Parts::defined_in(&file, line_number(args.line.raw()));
                    stacks.intern_with(&name, parts)?
                }
                None => stacks.intern(name)?,
            };
        let is_category = |split: &SplitBy| matches!(split, SplitBy::Label(key) if CATEGORY_KEYS.contains(&key.as_str()));
        let category = match out.request().split_by.iter().any(is_category) {
            true => self.categories.intern(&json::text(event.cat.raw()).unwrap_or_default())?,
            false => 0,
        };
        Ok(SpanName { name, category })
    }

    fn read_span(&mut self, event: &Event<'_>, line: u64, out: &mut Builder<'_>) -> Result<()> {
        let (phase, args) = (event.ph.bare(), &event.args);
        // clang's summaries, on threads that do not exist, repeat time that is counted already.
        if phase == b"X" && args.average.is_present() && event.name.bare().starts_with(b"Total ") {
            return Ok(());
        }
        let duration = match [event.dur, event.tdur].into_iter().find(|field| field.is_present()) {
            Some(field) if phase == b"X" => {
                Number::parse(field.raw()).and_then(|us| us.scaled(1000)).filter(|&ns| ns >= 0)
            }
            _ => Some(0),
        };
        let start = Number::parse(event.ts.raw()).and_then(|us| self.since_origin_ns(us));
        let span = start.and_then(|start| Some(start..start.checked_add(duration?)?));
        let Some(span) = span else {
            let message = "skipped a span whose `ts` or `dur` is missing, negative or unreadable";
            self.span_notes.skip(WarningKind::BadWeight, line, message);
            return Ok(());
        };
        match (phase, event.cat.bare()) {
            // Scala lists the collector's pauses as a thread, but they are inside the compiler's spans.
            (b"X", b"scalac") if event.tid.bare() == b"GC" => {
                out.omit(Omission::CountedElsewhere, TIME, span.end - span.start);
                return Ok(());
            }
            (b"X", b"process")
                if self.jobs.add_process(event, &bare_name(event), span.clone())? =>
            {
                return Ok(());
            }
            _ => {}
        }
        let thread = self.threads.number(event.pid.bare(), event.tid.bare())?;
        let edge = match phase {
            b"E" => Edge::End,
            b"e" => Edge::AsyncEnd,
            b"B" => Edge::Begin(self.name(event, out)?),
            b"b" => Edge::AsyncBegin(self.name(event, out)?),
            _ => Edge::Whole(self.name(event, out)?),
        };
        self.span_notes.records_read += 1;
        self.spans.add(thread, span, edge, line, &mut self.span_notes);
        Ok(())
    }

    #[inline]
    fn since_origin_ns(&mut self, us: Number) -> Option<i64> {
        us.since(*self.origin.get_or_insert(us))?.scaled(1000)
    }

    /// The profile that an event starts, or continues. It belongs to the thread that started it.
    fn embedded_for(
        &mut self,
        event: &Event<'_>,
        is_chunked: bool,
        out: &Builder<'_>,
    ) -> Result<&mut V8Profile> {
        let mut index = self.embedded.len();
        if is_chunked {
            let chunked = self.chunked.intern(join(
                event.pid.bare(),
                b'\n',
                event.id.bare(),
                &mut self.scratch,
            ))?;
            self.chunked_indices.resize(self.chunked.len(), index);
            index = self.chunked_indices[chunked as usize];
        }
        if index == self.embedded.len() {
            let thread = self.threads.number(event.pid.bare(), event.tid.bare())?;
            self.embedded.push(Embedded { v8: V8Profile::new(out), thread });
        }
        Ok(&mut self.embedded[index].v8)
    }

    pub fn fold(mut self, out: &mut Builder<'_>) -> Result<()> {
        let folds_jobs = self.folds_jobs();
        self.origin = self.origin.or(self.sampled.times_us().next());
        let origin = self.origin;
        let since_origin_ns = |us: Number| us.since(origin?)?.scaled(1000);
        let first_ns = self
            .first_ns
            .into_iter()
            .chain(self.sampled.times_us().filter_map(since_origin_ns))
            .min()
            .unwrap_or(0);
        out.start_clock(&Time::At(first_ns));
        if out.keeps(SAMPLES) {
            self.sampled.fold(&self.threads, since_origin_ns, out)?;
        }
        for Embedded { v8, thread } in std::mem::take(&mut self.embedded) {
            if out.keeps(CPU) || out.keeps(SAMPLES) {
                let start_ns =
                    v8.start_us.and_then(|us| self.since_origin_ns(us)).unwrap_or(first_ns);
                let root = self.threads.root(thread, out)?;
                v8.fold(
                    &Target { time: CPU, samples: SAMPLES, root, may_lack_parents: true, start_ns },
                    out,
                )?;
            }
        }
        if out.is_main(TIME) {
            out.notes.interleave(self.span_notes);
        }
        match folds_jobs {
            _ if !out.keeps(TIME) => Ok(()),
            true => self.jobs.fold(out),
            false => self.spans.fold(&self.threads, &self.categories, out),
        }
    }

    fn read_samples(&mut self, event: &Event<'_>, out: &Builder<'_>) -> Result<()> {
        if event.args.whole.is_empty() {
            return Ok(());
        }
        let v8 = self.embedded_for(event, event.name.bare() == b"ProfileChunk", out)?;
        let whole_samples = v8.sample_count();
        let read = Json::new(&mut Input::new(event.args.whole)?, &mut Notes::default())?
            .for_each_key(&["data"], |json, _| {
                json.for_each_key(&["cpuProfile", "timeDeltas", "lines"], |json, key| match key {
                    "cpuProfile" => v8.read(json),
                    "lines" => v8.read_lines(json, whole_samples),
                    _ => v8.read_deltas(json),
                })
            });
        read.inspect_err(|_| v8.truncate_samples(whole_samples))
    }
}
