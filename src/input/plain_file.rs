//! A regular file whose bytes need no decompression, so that any thread can read any part of it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

/// Is told the size of each read.
#[derive(Clone)]
pub(super) struct Progress(pub Arc<dyn Fn(u64) + Send + Sync>);

impl std::fmt::Debug for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Progress")
    }
}

pub(super) struct Counted<R>(pub R, pub Option<Progress>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(into)?;
        self.1.iter().for_each(|progress| progress.0(length as u64));
        Ok(length)
    }
}

impl<R: Seek> Seek for Counted<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[derive(Clone)]
pub(crate) struct PlainFile {
    pub(super) file: Arc<File>,
    pub(super) progress: Option<Progress>,
}

impl PlainFile {
    /// Standard input, if it is a regular file of which nothing has been read.
    pub(super) fn stdin(progress: Option<Progress>) -> Option<Self> {
        #[cfg(unix)]
        {
            use std::os::fd::AsFd;
            let mut file = File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
            let is_unread = file.metadata().ok()?.is_file() && file.stream_position().ok()? == 0;
            is_unread.then(|| Self { file: file.into(), progress })
        }
        #[cfg(not(unix))]
        progress.and(None)
    }

    pub(super) const CAN_READ_ANYWHERE: bool = cfg!(any(unix, windows));

    pub(super) fn reader_at(&self, offset: u64) -> impl Read {
        Counted(At(&self.file, offset), self.progress.clone())
    }
}

struct At<'a>(&'a File, u64);

impl Read for At<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let length = std::os::unix::fs::FileExt::read_at(self.0, into, self.1)?;
        #[cfg(windows)]
        let length = std::os::windows::fs::FileExt::seek_read(self.0, into, self.1)?;
        #[cfg(not(any(unix, windows)))]
        let length = self.0.read(&mut into[..0])?;
        self.1 += length as u64;
        Ok(length)
    }
}
