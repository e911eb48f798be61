//! Finds a chunk's metadata and constants, which may come after the events that need them.
//!
//! The header points to both, but to the last ones, which a cut chunk has lost. So they are found
//! by walking the records.

use std::collections::BTreeSet;

use super::chunks::{Chunk, Ending};
use super::constants::Constants;
use super::cursor::{Cursor, Fault};

use super::schema::Schema;
use crate::diagnostics::{Notes, WarningKind};

const METADATA: u64 = 0;
const CHECKPOINT: u64 = 1;

/// The type and body of each record, as far as they are whole.
pub(crate) fn records<'a>(chunk: &Chunk<'a>) -> impl Iterator<Item = (u64, Cursor<'a>)> + use<'a> {
    let mut cursor = chunk.records();
    std::iter::from_fn(move || cursor.record())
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
    /// The numbers of the known events that it has.
    pub present: BTreeSet<usize>,
    pub has_lost_constants: bool,
}

impl<'a> Contents<'a> {
    pub fn of(chunk: &Chunk<'a>, schema: &'a Schema, notes: &mut Notes) -> Self {
        let mut constants = Constants::new(schema, chunk.bytes);
        let (mut present, mut has_lost_constants, mut last_id) = (BTreeSet::new(), false, METADATA);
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
            } else if type_id != last_id && type_id != METADATA {
                match schema.get(type_id) {
                    Some(of) => {
                        present.extend(of.event.map(|event| event.number));
                        last_id = type_id;
                    }
                    None => {
                        let fault = body.fault("skipped an event of a type that is not declared");
                        notes.skip(WarningKind::BadRecord, None, fault.in_input(chunk.offset));
                    }
                }
            }
        }
        Self { constants, present, has_lost_constants }
    }
}
