//! Output that one thread makes while the calling thread compresses and writes it.

use std::io::{self, BufWriter, Write};
use std::thread;

use crossbeam_channel::bounded;

use super::threads::join;

const BLOCK_BYTES: usize = 128 << 10;
const WAITING_BLOCKS: usize = 32;

/// Passes bytes on in blocks. They are the same on any number of threads, since a compressor's
/// output may depend on them.
struct Blocks<F>(F);

impl<F: FnMut(&[u8]) -> io::Result<()>> Write for Blocks<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let block = &bytes[..bytes.len().min(BLOCK_BYTES)];
        self.0(block).map(|()| block.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes what `make` does to `writer`.
pub(crate) fn make_and_write(
    nthreads: usize,
    make: impl Fn(&mut dyn Write) -> io::Result<()> + Sync,
    writer: &mut dyn Write,
) -> io::Result<()> {
    let make = |take: &mut dyn FnMut(&[u8]) -> io::Result<()>| {
        let mut blocks = BufWriter::with_capacity(BLOCK_BYTES, Blocks(take));
        make(&mut blocks).and_then(|()| blocks.flush())
    };
    thread::scope(|scope| {
        let (sender, blocks) = bounded(WAITING_BLOCKS);
        let mut send = move |block: &[u8]| {
            sender.send(block.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe.into())
        };
        let spawn = || thread::Builder::new().spawn_scoped(scope, move || make(&mut send)).ok();
        let Some(maker) = (nthreads > 1).then(spawn).flatten() else {
            return make(&mut |block| writer.write_all(block));
        };
        let written = blocks.into_iter().try_for_each(|block| writer.write_all(&block));
        written.and(join(maker))
    })
}
