//! gzip and zstd, known by their first bytes.

use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

use super::peek::Peek;
use crate::diagnostics::Error;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b\x08";

/// How a compressed stream ended badly. Its reader just sees the end, and so keeps what came
/// before; the fault is reported on the side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    Cut,
    #[cfg_attr(not(feature = "gzip"), allow(dead_code))]
    TrailingBytes,
}

pub(super) type FaultSlot = Arc<OnceLock<Fault>>;

pub(super) enum Decompress<R: Read> {
    Plain(Peek<R>),
    /// `None` after the last member.
    #[cfg(feature = "gzip")]
    Gzip(Option<Box<flate2::bufread::GzDecoder<Peek<R>>>>, FaultSlot),
    #[cfg(feature = "zstd")]
    Zstd(Box<zstd::Decoder<'static, Peek<R>>>, FaultSlot),
}

impl<R: Read> Decompress<R> {
    #[cfg_attr(not(any(feature = "gzip", feature = "zstd")), allow(unused_variables))]
    pub fn new(reader: R, fault: &FaultSlot) -> io::Result<Self> {
        let mut reader = Peek::new(reader);
        match reader.peek(4)? {
            start if start.starts_with(GZIP_MAGIC) => {
                #[cfg(not(feature = "gzip"))]
                return Err(Error::malformed("reading gzip needs the feature `gzip`").into());
                #[cfg(feature = "gzip")]
                Ok(Self::Gzip(Some(flate2::bufread::GzDecoder::new(reader).into()), fault.clone()))
            }
            // The second is a skippable frame, which pzstd writes first.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                #[cfg(not(feature = "zstd"))]
                return Err(Error::malformed("reading zstd needs the feature `zstd`").into());
                #[cfg(feature = "zstd")]
                {
                    let mut decoder = zstd::Decoder::with_buffer(reader)?;
                    // `zstd --long=31` is how large logs are packed.
                    decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
                    Ok(Self::Zstd(decoder.into(), fault.clone()))
                }
            }
            _ => Ok(Self::Plain(reader)),
        }
    }

    pub fn is_compressed(&self) -> bool {
        !matches!(self, Self::Plain(_))
    }
}

impl<R: Read> Read for Decompress<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(reader) => reader.read(into),
            #[cfg(feature = "gzip")]
            Self::Gzip(member, fault) => {
                read_members(member, into, fault).or_else(|error| end_at(error, "gzip", fault))
            }
            #[cfg(feature = "zstd")]
            Self::Zstd(decoder, fault) => {
                decoder.read(into).or_else(|error| end_at(error, "zstd", fault))
            }
        }
    }
}

/// `MultiGzDecoder` would fail on padding after the last member, which `gzip -d` accepts.
#[cfg(feature = "gzip")]
fn read_members<R: Read>(
    member: &mut Option<Box<flate2::bufread::GzDecoder<Peek<R>>>>,
    into: &mut [u8],
    fault: &FaultSlot,
) -> io::Result<usize> {
    while let Some(mut decoder) = member.take() {
        let read = decoder.read(into)?;
        if read > 0 || into.is_empty() {
            *member = Some(decoder);
            return Ok(read);
        }
        let mut rest = decoder.into_inner();
        let next = rest.peek(GZIP_MAGIC.len())?;
        if next == GZIP_MAGIC {
            *member = Some(flate2::bufread::GzDecoder::new(rest).into());
        } else if next.iter().any(|&byte| byte != 0) {
            fault.get_or_init(|| Fault::TrailingBytes);
        }
    }
    Ok(0)
}

/// A cut stream just ends. A corrupt one is refused: what it gave so far may be wrong.
#[cfg(any(feature = "gzip", feature = "zstd"))]
fn end_at(error: io::Error, codec: &str, fault: &FaultSlot) -> io::Result<usize> {
    use io::ErrorKind::{InvalidData, InvalidInput, Other, UnexpectedEof};
    match error.kind() {
        UnexpectedEof => {
            fault.get_or_init(|| Fault::Cut);
            Ok(0)
        }
        InvalidData | InvalidInput | Other => {
            let cause = format!("the {codec} stream is corrupt: {error}");
            Err(Error::malformed(cause).caused_by(error).into())
        }
        _ => Err(error),
    }
}
