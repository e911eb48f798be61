//! Decompresses on another thread, once an input has proved large.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::{Receiver, Sender, bounded};

/// Less than this is not worth a thread.
const SMALL_INPUT_BYTES: usize = 1 << 20;
const BLOCK_BYTES: usize = 256 << 10;
const QUEUED_BLOCKS: usize = 4;

/// Set when a thread may be started.
pub(super) type Permit = Arc<AtomicBool>;

pub(super) struct ReadAhead<R> {
    /// `None` once the thread has it.
    reader: Option<R>,
    permit: Permit,
    bytes_read: usize,
    blocks: Option<Receiver<io::Result<Vec<u8>>>>,
    block: Cursor<Vec<u8>>,
}

/// Sends blocks until the input ends or the receiver is dropped.
fn produce(mut reader: impl Read, blocks: &Sender<io::Result<Vec<u8>>>) {
    loop {
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        let result = (&mut reader).take(BLOCK_BYTES as u64).read_to_end(&mut block);
        let is_heard = block.is_empty() || blocks.send(Ok(block)).is_ok();
        match result {
            Ok(BLOCK_BYTES) if is_heard => {}
            Ok(_) => return,
            Err(error) => return drop(blocks.send(Err(error))),
        }
    }
}

impl<R: Read + Send + 'static> ReadAhead<R> {
    pub fn new(reader: R, permit: Permit) -> Self {
        Self { reader: Some(reader), permit, bytes_read: 0, blocks: None, block: Cursor::default() }
    }

    /// The reader is sent after the thread has started, so that it stays here if none can.
    fn start_thread(&mut self) {
        let (send_reader, get_reader) = bounded::<R>(1);
        let (send_block, blocks) = bounded(QUEUED_BLOCKS);
        let work = move || get_reader.recv().map(|reader| produce(reader, &send_block));
        if std::thread::Builder::new().spawn(work).is_ok() {
            self.reader = self.reader.take().and_then(|it| Some(send_reader.send(it).err()?.0));
            self.blocks = Some(blocks);
        }
    }
}

impl<R: Read + Send + 'static> Read for ReadAhead<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.bytes_read > SMALL_INPUT_BYTES && self.permit.load(Ordering::Relaxed) {
            self.bytes_read = 0;
            self.start_thread();
        }
        if let Some(reader) = &mut self.reader {
            return reader
                .read(into)
                .inspect(|read| self.bytes_read = self.bytes_read.saturating_add(*read));
        }
        if self.block.position() == self.block.get_ref().len() as u64
            && let Some(block) = self.blocks.as_ref().and_then(|blocks| blocks.recv().ok())
        {
            self.block = Cursor::new(block?);
        }
        self.block.read(into)
    }
}
