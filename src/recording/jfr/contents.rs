//! Finds a chunk's metadata and constants, which may come after the events that need them.
//!
//! The header points to both, but to the last ones, which a cut chunk has lost. So they are found
//! by walking the records.

use super::chunks::{Chunk, Ending};
use super::constants::Constants;
use super::cursor::{Cursor, Fault};
use super::schema::{Schema, Type};
use crate::diagnostics::{Notes, WarningKind};

const METADATA: u64 = 0;
const CHECKPOINT: u64 = 1;

/// The type and body of each record, as far as they are whole.
pub(crate) fn records<'a>(chunk: &Chunk<'a>) -> impl Iterator<Item = (u64, Cursor<'a>)> + use<'a> {
    let mut cursor = chunk.records();
    std::iter::from_fn(move || cursor.record())
}

/// The bodies of the events of one type.
pub(crate) fn events_of<'a>(
    chunk: &Chunk<'a>,
    schema: &'a Schema,
    of: &'a Type,
) -> impl Iterator<Item = Cursor<'a>> + use<'a> {
    let is_wanted =
        move |id| id > CHECKPOINT && schema.get(id).is_some_and(|it| it.index == of.index);
    records(chunk).filter(move |it| is_wanted(it.0)).map(|it| it.1)
}

/// What is known of a chunk before its types are.
pub(crate) struct Outline<'a> {
    /// The last, since each declares all that those before it did.
    pub metadata: Option<Cursor<'a>>,
    /// Where the chunk stops short, if it does.
    pub gap: Option<Fault>,
}

impl<'a> Outline<'a> {
    pub fn of(chunk: &Chunk<'a>) -> Self {
        let (mut cursor, mut metadata) = (chunk.records(), None);
        while let Some((type_id, body)) = cursor.record() {
            metadata = if type_id == METADATA { Some(body) } else { metadata };
        }
        let cause = match chunk.ending {
            Ending::Cut => Some("the recording is cut in a chunk"),
            Ending::Unfinished => {
                Some("a chunk was never finished, as when its process is killed or still running")
            }
            Ending::Whole => (cursor.at < chunk.bytes.len())
                .then_some("a record has an impossible size, so the rest of its chunk is lost"),
        };
        Self { metadata, gap: cause.map(|cause| cursor.fault(cause)) }
    }
}

pub(crate) struct Contents<'a> {
    pub constants: Constants<'a>,
    /// The types of which it has events, with how many, in the order of the metadata.
    pub present: Vec<(&'a Type, u64)>,
    pub has_lost_constants: bool,
}

impl<'a> Contents<'a> {
    pub fn of(chunk: &Chunk<'a>, schema: &'a Schema, notes: &mut Notes) -> Self {
        let mut constants = Constants::new(schema, chunk.bytes);
        let (mut counts, mut has_lost_constants) = (vec![0; schema.type_count], false);
        let mut last = (METADATA, None);
        for (type_id, body) in records(chunk) {
            if type_id == CHECKPOINT {
                if let Err(fault) = constants.add_checkpoint(body) {
                    let error = fault.in_input(chunk.offset);
                    notes.warn(
                        WarningKind::BadRecord,
                        None,
                        format_args!("{error}; some constants are lost"),
                    );
                    has_lost_constants = true;
                }
            } else if type_id != METADATA {
                if type_id != last.0 {
                    last = (type_id, schema.get(type_id));
                }
                match last.1 {
                    Some(of) => counts[of.index] += 1,
                    None => {
                        let fault = body.fault("skipped an event of a type that is not declared");
                        notes.skip(WarningKind::BadRecord, None, fault.in_input(chunk.offset));
                    }
                }
            }
        }
        let mut present =
            Vec::from_iter(schema.types().map(|it| (it, counts[it.index])).filter(|it| it.1 > 0));
        present.sort_unstable_by_key(|it| it.0.index);
        Self { constants, present, has_lost_constants }
    }
}
