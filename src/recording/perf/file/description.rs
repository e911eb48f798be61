//! What a recording says of its events and its machine, in its header or in perf's own records.

use std::time::Duration;

use ahash::HashMap;

use super::attribute::{Attribute, has};
use super::fields::{Fields, until_nul};
use super::kind;
use super::refusal::{hardware_trace, refusal};
use super::tape::Record;
use crate::diagnostics::Result;

const BUILD_IDS: u64 = 2;
const KERNEL_RELEASE: u64 = 4;
const ARCHITECTURE: u64 = 6;
const EVENT_NAMES: u64 = 12;
const DIRECTORY: u64 = 24;
const CLOCK_DATA: u64 = 29;
const NAME_UPDATE: u64 = 2;
const GUEST_MODES: [u16; 2] = [4, 5];
const STATES_ID_LENGTH: u16 = 1 << 15;

/// The first 20 bytes of a build id, padded with zeros: all that perf keeps.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BuildId([u8; 20]);

impl BuildId {
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let id = std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
        (id != [0; 20]).then_some(Self(id))
    }

    /// As paths spell it. Linkers make ids of 8, 16 or 20 bytes.
    pub fn hex(&self) -> String {
        let is_padding = |from: &usize| self.0[*from..].iter().all(|&byte| byte == 0);
        let length = [8, 16].into_iter().find(is_padding).unwrap_or(20);
        self.0[..length].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

#[derive(Default)]
pub(crate) struct Description {
    pub attributes: Vec<Attribute>,
    /// By an event's id, its place in `attributes`.
    places: HashMap<u64, usize>,
    /// By path. `None` if the path stood for several files, as it may in containers.
    pub build_ids: HashMap<Vec<u8>, Option<BuildId>>,
    pub kernel_release: Vec<u8>,
    pub architecture: Vec<u8>,
    /// A reading of the recording's clock, and the time since the Unix epoch then. Only `-k` gives it.
    pub time_of_day: Option<(u64, Duration)>,
    pub(crate) has_several_files: bool,
}

impl Description {
    pub(crate) fn add_attribute(&mut self, attribute: &[u8], ids: &[u8]) -> Result<()> {
        let attribute =
            Attribute::parse(attribute).ok_or_else(|| refusal("an event's setup is damaged"))?;
        if attribute.has_stacks_of_branches() {
            return Err(refusal("call stacks from LBR are not supported"));
        }
        let place = self.attributes.len();
        self.places.extend(ids.as_chunks().0.iter().map(|id| (u64::from_le_bytes(*id), place)));
        self.attributes.push(attribute);
        Ok(())
    }

    pub(crate) fn needs_feature(feature: u64) -> bool {
        [BUILD_IDS, KERNEL_RELEASE, ARCHITECTURE, EVENT_NAMES, DIRECTORY, CLOCK_DATA]
            .contains(&feature)
    }

    /// Returns `None` if it is damaged.
    pub(crate) fn add_feature(&mut self, feature: u64, mut fields: Fields<'_>) -> Option<()> {
        match feature {
            BUILD_IDS => {
                while !fields.0.is_empty() {
                    let (_kind, misc, size) = (fields.u32()?, fields.u16()?, fields.u16()?);
                    self.add_build_id(misc, Fields(fields.bytes(size.checked_sub(8)?.into())?))?;
                }
            }
            KERNEL_RELEASE => self.kernel_release = fields.counted_text()?.to_vec(),
            ARCHITECTURE => self.architecture = fields.counted_text()?.to_vec(),
            DIRECTORY => self.has_several_files = fields.u64()? > 0,
            CLOCK_DATA => {
                let (_version, _clock_id) = (fields.u32()?, fields.u32()?);
                let since_epoch = Duration::from_nanos(fields.u64()?);
                self.time_of_day = Some((fields.u64()?, since_epoch));
            }
            EVENT_NAMES => {
                let (count, attribute_bytes) = (fields.u32()?, fields.u32()?);
                for place in 0..count as usize {
                    fields.bytes(attribute_bytes.into())?;
                    let (id_count, name) = (fields.u32()?, fields.counted_text()?);
                    let id = Fields(fields.words(id_count.into())?).u64();
                    self.rename(id.and_then(|id| self.place_of(id)).unwrap_or(place), name);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn rename(&mut self, place: usize, name: &[u8]) {
        if let Some(attribute) = self.attributes.get_mut(place).filter(|_| !name.is_empty()) {
            attribute.name = String::from_utf8_lossy(name).into_owned().into();
        }
    }

    fn add_build_id(&mut self, misc: u16, mut fields: Fields<'_>) -> Option<()> {
        let (_pid, id) = (fields.u32()?, fields.bytes(24)?);
        // A guest's kernel and files have the same paths as the host's.
        if GUEST_MODES.contains(&(misc & 7)) {
            return Some(());
        }
        let length = if misc & STATES_ID_LENGTH == 0 { 20 } else { id[20].min(20) };
        let id = BuildId::new(&id[..length.into()]);
        let known = self.build_ids.entry(until_nul(fields.0).to_vec()).or_insert(id);
        *known = known.filter(|_| *known == id);
        Some(())
    }

    /// Takes one of the records that stand in for the header in a pipe.
    pub(crate) fn see(&mut self, record: &Record) -> Result<()> {
        let mut fields = record.fields();
        let read = match record.kind {
            kind::ATTRIBUTE => {
                let length = fields.0.get(4..).and_then(|it| Fields(it).u32()).unwrap_or(0);
                let attribute = fields.bytes(length.into()).unwrap_or_default();
                return self.add_attribute(attribute, fields.0);
            }
            kind::TRACE_INFO | kind::TRACE => return Err(hardware_trace()),
            kind::BUILD_ID => self.add_build_id(record.misc, fields),
            kind::FEATURE => fields.u64().and_then(|feature| self.add_feature(feature, fields)),
            kind::EVENT_UPDATE => fields.u64().zip(fields.u64()).map(|(update, id)| {
                if let Some(place) = self.place_of(id).filter(|_| update == NAME_UPDATE) {
                    self.rename(place, until_nul(fields.0));
                }
            }),
            _ => Some(()),
        };
        read.ok_or_else(|| refusal("a record of the header is damaged"))
    }

    #[inline]
    pub fn place_of(&self, id: u64) -> Option<usize> {
        self.places.get(&id).copied()
    }

    /// The place of the event that wrote a record. All events have their id in the same field.
    #[inline]
    pub(crate) fn place_of_writer(&self, record: &Record) -> Option<usize> {
        let [first, others @ ..] = &self.attributes[..] else { return None };
        if others.is_empty() || !first.has(has::IDENTIFIER | has::ID) {
            return Some(0);
        }
        let body = record.body();
        let at = match (record.kind == kind::SAMPLE, first.has(has::IDENTIFIER)) {
            (true, true) => 0,
            (true, false) => first.bytes_of(has::IP | has::TID | has::TIME | has::ADDRESS),
            (false, true) => body.len().checked_sub(8)?,
            (false, false) => {
                body.len().checked_sub(first.bytes_of(has::ID | has::STREAM | has::CPU))?
            }
        };
        match Fields(body.get(at..)?).u64()? {
            // perf makes up records for what was there before it started.
            0 => Some(0),
            id => self.place_of(id),
        }
    }

    /// `None` if records are to be taken in the order of the file.
    #[inline]
    pub(crate) fn time_of(&self, record: &Record) -> Option<u64> {
        let attribute = &self.attributes[self.place_of_writer(record)?];
        let body = Some(record.body()).filter(|_| attribute.can_be_sorted())?;
        let at = if record.kind == kind::SAMPLE {
            attribute.bytes_of(has::IDENTIFIER | has::IP | has::TID)
        } else {
            let from_time = has::TIME | has::ID | has::STREAM | has::CPU | has::IDENTIFIER;
            body.len().checked_sub(attribute.bytes_of(from_time))?
        };
        Fields(body.get(at..)?).u64().filter(|&time| time != u64::MAX)
    }
}
