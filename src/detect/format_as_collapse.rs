//! Makes every [`Format`] a [`Collapse`]. It is here because `is_applicable` must know the rivals.

use std::io::{self, BufRead, Write};
use std::path::Path;

use super::{guess, ranking, registry};
use crate::collapse::Collapse;
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::Occurrences;

impl<F: Format + ?Sized> Collapse for F {
    fn collapse<R: BufRead, W: Write>(&mut self, reader: R, writer: W) -> io::Result<()> {
        fold(self, Input::new(reader)?, writer)
    }

    fn collapse_into<R: BufRead>(&mut self, reader: R, stacks: &mut Occurrences) -> io::Result<()> {
        let profile = self.read(Input::new(reader)?)?;
        profile.notes.log();
        Ok(stacks.absorb(profile.stacks)?)
    }

    fn is_applicable(&mut self, input: &str) -> Option<bool> {
        let head = Head::new(input.as_bytes(), false);
        let is_another_certain = || guess::Folder::default().sniff(&head) == Verdict::Certain;
        match ranking::verdict_of(self, &head) {
            Verdict::No => Some(false),
            Verdict::Certain => Some(true),
            Verdict::Plausible => {
                Some(registry::find(self.name()).is_none() || !is_another_certain())
            }
            // Any text may precede a signature, but another format's settles the question.
            Verdict::NeedMore => is_another_certain().then_some(false),
        }
    }

    fn collapse_file<P: AsRef<Path>, W: Write>(
        &mut self,
        infile: Option<P>,
        writer: W,
    ) -> io::Result<()> {
        fold(self, infile.map_or_else(Input::stdin, Input::open)?, writer)
    }
}

fn fold(format: &(impl Format + ?Sized), input: Input<'_>, writer: impl Write) -> io::Result<()> {
    let profile = format.read(input)?;
    profile.notes.log();
    profile.stacks.write_on_threads(format.request().nthreads, writer)
}
