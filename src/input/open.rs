//! Ways to make an [`Input`].

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::decode::Encoding;
use super::decompress::{Decompress, FaultSlot};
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
        let input = file.and_then(|file| Self::from_file(file, |reader| reader));
        Ok(input.map_err(|error| error.in_file(&name))?.named(name.to_string()))
    }

    /// Reads standard input.
    pub fn stdin() -> Result<Self> {
        Ok(Self::from_owned(io::stdin()).map_err(|error| error.in_file("stdin"))?.named("stdin"))
    }

    /// As [`Input::new`], for a reader that another thread may take over to decompress it.
    pub fn from_owned(reader: impl Read + Send + 'static) -> Result<Self> {
        Self::from_reader_of(None, reader)
    }

    /// Reads a file from its start, through whatever `wrap` puts around it.
    pub(super) fn from_file<R: Read + Send + 'static>(
        file: File,
        wrap: impl FnOnce(Arc<File>) -> R,
    ) -> Result<Self> {
        let file = Arc::new(file);
        Self::from_reader_of(Some(file.clone()), wrap(file))
    }

    fn from_reader_of(file: Option<Arc<File>>, reader: impl Read + Send + 'static) -> Result<Self> {
        let (fault, read_ahead) = (FaultSlot::default(), Permit::default());
        let outer = Decompress::new(reader, &fault)?;
        if !outer.is_compressed() {
            let source = TextSource::new(Box::new(outer));
            return Ok(Self { plain_file: file, ..Self::over(source, fault) });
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
