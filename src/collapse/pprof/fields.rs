//! The top-level fields of a protobuf message, which prost cannot give one at a time.

use crate::collapse::pprof::schema::LENGTH_DELIMITED;
use crate::diagnostics::Result;

pub(super) struct Field<'a> {
    /// Where it starts in the message.
    pub offset: u64,
    pub number: u64,
    /// `None` unless it is length-delimited.
    pub content: Option<&'a [u8]>,
    /// With its key and length.
    pub encoded: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    Truncated,
    NotProtobuf,
}

fn varint(bytes: &mut &[u8]) -> Result<u64, Fault> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = bytes.split_off_first().ok_or(Fault::Truncated)?;
        value |= u64::from(byte & 0x7f) << shift;
        if *byte < 0x80 {
            return Ok(value);
        }
    }
    Err(Fault::NotProtobuf)
}

fn field<'a>(bytes: &mut &'a [u8], offset: u64) -> Result<Field<'a>, Fault> {
    let start = *bytes;
    let key = varint(bytes)?;
    let (number, wire_type) = (key >> 3, key & 7);
    let length = match (number, wire_type) {
        (1.., LENGTH_DELIMITED) => varint(bytes)?,
        // A profile's tables and its period type are messages or strings.
        (0..=6 | 11, _) => return Err(Fault::NotProtobuf),
        (_, 0) => varint(bytes).map(|_| 0)?,
        (_, 1) => 8,
        (_, 5) => 4,
        _ => return Err(Fault::NotProtobuf),
    };
    let content = usize::try_from(length).ok().and_then(|length| bytes.split_off(..length));
    let content = content.ok_or(Fault::Truncated)?;
    Ok(Field {
        offset,
        number,
        encoded: &start[..start.len() - bytes.len()],
        content: (wire_type == LENGTH_DELIMITED).then_some(content),
    })
}

/// A fault, with the offset of its field, is the last item.
pub(super) fn fields(message: &[u8]) -> impl Iterator<Item = Result<Field<'_>, (Fault, u64)>> {
    let mut rest = message;
    std::iter::from_fn(move || {
        let offset = (message.len() - rest.len()) as u64;
        let next = (!rest.is_empty()).then(|| field(&mut rest, offset))?;
        Some(next.inspect_err(|_| rest = b"").map_err(|fault| (fault, offset)))
    })
}
