//! Ways to make an [`Input`].

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::decode::Encoding;
use super::decompress::{Decompress, FaultSlot};
use super::plain_file::{Counted, PlainFile, Progress};
use super::read_ahead::{Permit, ReadAhead};
use super::reader::Input;
use super::text::TextSource;
use crate::diagnostics::{Error, Result};

/// A pprof file is gzipped already, and gets compressed again in transit.
const MOST_LAYERS: usize = 3;

impl Input<'static> {
    /// Opens a file. Messages will name it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display();
        let file = File::open(&path).map_err(Error::from);
        let input = file.and_then(|file| Self::from_file(file, None));
        Ok(input.map_err(|error| error.in_file(&name))?.named(name.to_string()))
    }

    /// Reads standard input.
    pub fn stdin() -> Result<Self> {
        Ok(Self::from_stdin(None).map_err(|error| error.in_file("stdin"))?.named("stdin"))
    }

    /// As [`Input::new`], for a reader that another thread may take over to decompress it.
    pub fn from_owned(reader: impl Read + Send + 'static) -> Result<Self> {
        Self::from_reader_of(None, reader)
    }

    /// Reads a file from its start.
    pub(super) fn from_file(file: File, progress: Option<Progress>) -> Result<Self> {
        let file = Arc::new(file);
        let reader = Counted(file.clone(), progress.clone());
        Self::from_reader_of(Some(PlainFile { file, progress }), reader)
    }

    pub(super) fn from_stdin(progress: Option<Progress>) -> Result<Self> {
        match PlainFile::stdin(progress.clone()) {
            Some(plain) => Self::from_reader_of(Some(plain.clone()), Counted(plain.file, progress)),
            None => Self::from_owned(Counted(io::stdin(), progress)),
        }
    }

    fn from_reader_of(file: Option<PlainFile>, reader: impl Read + Send + 'static) -> Result<Self> {
        let (fault, read_ahead) = (FaultSlot::default(), Permit::default());
        let outer = Decompress::new(reader, &fault)?;
        if !outer.is_compressed() {
            let mut source = TextSource::new(Box::new(outer));
            source.plain_file = file;
            return Ok(Self::over(source, fault));
        }
        let reader = Box::new(ReadAhead::new(outer, read_ahead.clone()));
        Ok(Self { read_ahead, ..Self::decompressing(reader, fault)? })
    }
}

impl<'r> Input<'r> {
    /// Reads the first few bytes of `reader`, to learn how it is compressed.
    pub fn new(reader: impl Read + 'r) -> Result<Self> {
        Self::decompressing(Box::new(reader), FaultSlot::default())
    }

    fn decompressing(mut reader: Box<dyn Read + 'r>, fault: FaultSlot) -> Result<Self> {
        for _ in 0..MOST_LAYERS {
            let layer = Decompress::new(reader, &fault)?;
            let is_innermost = !layer.is_compressed();
            reader = Box::new(layer);
            if is_innermost {
                break;
            }
        }
        Ok(Self::over(TextSource::new(reader), fault))
    }

    /// Names the text's encoding, such as `windows-1252` or `shift_jis`, before any of it is read.
    /// A byte-order mark overrides it. The labels are those of the WHATWG Encoding Standard.
    pub fn with_encoding(mut self, label: &str) -> Result<Self> {
        self.source.named_encoding = Some(Encoding::named(label)?);
        Ok(self)
    }
}
