//! The parts of a frame that other lines of its sample hold.
//!
//! With `-F +srcline`, a line with its file and number follows each frame. An inlined frame has no
//! module of its own: it is in that of the next frame with the same address.

use crate::collapse::linux_perf::names::{Frame, Namer, Source};
use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::engine::samples::{FrameCache, OpenStack};
use crate::scan::bytes::{first_word, lines, rsplit_once};
use crate::scan::number::line_number;

/// The frames of the open sample as text, each followed by a line for its source.
#[derive(Default)]
pub(super) struct SampleLines {
    text: Vec<u8>,
    awaits_source: bool,
}

/// Reads `file.c:12`, perhaps before ` (inlined)`. `??:0` and `libc.so.6[2724a]` name no file.
fn parse_source(line: &[u8]) -> Source<'_> {
    let place = line.strip_suffix(b"(inlined)");
    let (file, number) = rsplit_once(place.unwrap_or(line).trim_ascii(), b':').unwrap_or_default();
    let file = if file == b"??" { b"" } else { file };
    Source {
        module: b"",
        file,
        line: line_number(first_word(number).0),
        is_inlined: place.is_some(),
    }
}

impl SampleLines {
    pub fn clear(&mut self) {
        self.text.clear();
        self.awaits_source = false;
    }

    pub fn push_frame(&mut self, line: &[u8]) {
        self.push_source(b"");
        self.text.extend_from_slice(line);
        self.text.push(b'\n');
        self.awaits_source = true;
    }

    pub fn push_source(&mut self, line: &[u8]) {
        if std::mem::take(&mut self.awaits_source) {
            self.text.extend_from_slice(line);
            self.text.push(b'\n');
        }
    }

    /// Replaces `frames` by the same frames with all their parts.
    pub fn resolve(
        &mut self,
        is_java: bool,
        namer: &mut Namer<'_>,
        frames: &mut OpenStack,
        cache: &mut FrameCache,
        stacks: &mut Stacks,
    ) -> Result<()> {
        self.push_source(b"");
        frames.clear();
        let mut rest = lines(&self.text);
        let mut host: Option<Frame<'_>> = None;
        while let Some((frame, mut source)) =
            rest.next().and_then(Frame::split).zip(rest.next().map(parse_source))
        {
            if frame.stated_module().is_some() {
                host = None;
            } else {
                // One search serves all the frames that were inlined at an address.
                host = host.filter(|host| host.address == frame.address).or_else(|| {
                    let callers = rest.clone().step_by(2).filter_map(Frame::split);
                    let mut same = callers.take_while(|caller| caller.address == frame.address);
                    same.find(|it| it.stated_module().is_some()).or(Some(frame))
                });
                source.module = host.and_then(|host| host.stated_module()).unwrap_or_default();
            }
            frames.push(namer.frame_with_source(&frame, &source, is_java, cache, stacks)?)?;
        }
        Ok(())
    }
}
