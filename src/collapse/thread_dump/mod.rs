//! Thread dumps of Java and Go, alone or in a log. Each thread of each dump counts once.
//!
//! ```
//! use collapse_any::collapse::{Collapse, thread_dump};
//!
//! let dump = "goroutine 1 [sleep]:\ntime.Sleep(0x5)\n\t/go/time.go:195 +0x135\nmain.main()\n\t/app/main.go:20 +0x33\n";
//! let mut folded = Vec::new();
//! thread_dump::Folder::default().collapse(dump.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main.main;time.Sleep 1\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod go;
mod java;
mod row;

use crate::diagnostics::{Error, Result, WarningKind};
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input, Line};
use crate::model::{Metric, NameId, check_depth};
use row::Row;

declare_format! {
    name: "thread-dump",
    description: "thread dumps of Java and Go",
    command: "jstack PID > dump.txt",
    metrics: &[Metric::new("threads", "threads")],
    parts: [File, Line, Thread, Label],
}

declare_options! {
    /// `threads`, which is the only one.
    metric,
}

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Java,
    Go,
}

#[derive(Default)]
struct Thread {
    /// `None` between threads.
    language: Option<Language>,
    name: Vec<u8>,
    state: Vec<u8>,
    /// Innermost first.
    frames: Vec<NameId>,
    /// The last line that may be the first of a Go frame's two.
    call: Vec<u8>,
    follows_gap: bool,
}

/// The language, name and state in a thread's first line.
fn header(line: &[u8]) -> Option<(Language, &[u8], &[u8])> {
    let java = java::header(line).map(|(name, state)| (Language::Java, name, state));
    java.or_else(|| go::header(line).map(|(name, state)| (Language::Go, name, state)))
}

impl Thread {
    fn close(&mut self, out: &mut Builder<'_>) -> Result<()> {
        if self.language.take().is_none() {
            return Ok(());
        }
        if self.frames.is_empty() {
            self.frames.push(out.stacks.intern("[no stack]")?);
        }
        let root = out.root(&self.name, &[("state", &self.state)])?;
        let end = out.stacks.descend_all(root, self.frames.drain(..).rev())?;
        out.notes.records_read += 1;
        out.add(end.node, 0, 1)
    }

    fn read_line(&mut self, line: &Line<'_>, out: &mut Builder<'_>) -> Result<()> {
        let text = line.bytes.trim_ascii();
        if let Some((language, name, state)) = header(text) {
            self.close(out)?;
            (self.language, self.follows_gap) = (Some(language), false);
            name.clone_into(&mut self.name);
            state.clone_into(&mut self.state);
            self.call.clear();
            return Ok(());
        }
        let row = match self.language {
            Some(Language::Java) => java::row(text),
            Some(Language::Go) => go::row(text, &mut self.call),
            None => Row::Other,
        };
        let is_other = matches!(row, Row::Other);
        match row {
            Row::Frame(name, parts) => {
                self.frames.push(out.stacks.intern_with(name, || parts)?);
                self.call.clear();
                check_depth(self.frames.len())?;
            }
            Row::State(state) => state.clone_into(&mut self.state),
            Row::End => self.close(out)?,
            // A line of the log may fall inside a thread. After a gap, it may start an exception's trace.
            Row::Other if self.follows_gap && !text.is_empty() => self.close(out)?,
            Row::Detail | Row::Other => {}
        }
        if is_other {
            out.notes.pass_over(line.bytes, line.number);
        }
        self.follows_gap = text.is_empty();
        Ok(())
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    Verdict::from_signature(head.lines().any(|it| header(it.trim_ascii()).is_some()), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut thread, mut has_threads) = (Thread::default(), false);
    while let Some(line) = input.next_line()? {
        thread.read_line(&line, out)?;
        has_threads |= thread.language.is_some();
        if !line.is_terminated && thread.language.is_some() && !line.is_blank() {
            out.notes.warn(
                WarningKind::Cut,
                line.number,
                "the input ends inside a thread, which may lack its outer frames",
            );
        }
    }
    thread.close(out)?;
    if has_threads {
        Ok(())
    } else {
        Err(Error::malformed("found no thread of Java and no goroutine"))
    }
}
