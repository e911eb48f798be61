//! The fields of one event, as they are written.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::diagnostics::Result;
use crate::scan::json;
use crate::scan::json_object::{LONG_KEY, Members, key};
use crate::scan::vector::Simd;

/// Producers disagree about types, so none is assumed. It is empty if it is missing or `null`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Field<'a>(&'a [u8]);

impl<'de: 'a, 'a> Deserialize<'de> for Field<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Option::<&RawValue>::deserialize(deserializer)?;
        Ok(Self(value.map_or(b"", |value| value.get().as_bytes())))
    }
}

impl<'a> Field<'a> {
    #[inline]
    pub fn is_present(self) -> bool {
        !self.0.is_empty()
    }

    #[inline]
    pub fn raw(self) -> &'a [u8] {
        self.0
    }

    #[inline]
    pub fn bare(self) -> &'a [u8] {
        json::without_quotes(self.0)
    }

    /// serde_json has its own ways with `null` and with a key that comes twice.
    #[inline(always)]
    fn set(&mut self, value: &'a [u8]) -> Option<()> {
        (std::mem::replace(&mut self.0, value).is_empty() && value[0] != b'n').then_some(())
    }
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Event<'a> {
    pub ph: Field<'a>,
    pub name: Field<'a>,
    pub cat: Field<'a>,
    pub ts: Field<'a>,
    pub dur: Field<'a>,
    pub tdur: Field<'a>,
    pub pid: Field<'a>,
    pub tid: Field<'a>,
    pub id: Field<'a>,
    pub id2: Field<'a>,
    #[serde(rename = "traceEvents")]
    pub trace_events: Field<'a>,
    #[serde(deserialize_with = "any_args")]
    pub args: Args<'a>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Args<'a> {
    pub detail: Field<'a>,
    pub path: Field<'a>,
    #[serde(rename = "fileName")]
    pub file_name: Field<'a>,
    #[serde(rename = "filename")]
    pub source_file: Field<'a>,
    pub line: Field<'a>,
    #[serde(rename = "avg ms")]
    pub average: Field<'a>,
    pub name: Field<'a>,
    pub data: Field<'a>,
    /// The object itself; empty if it is none.
    #[serde(skip)]
    pub whole: &'a [u8],
}

fn any_args<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Args<'de>, D::Error> {
    Ok(match Field::deserialize(deserializer)?.raw() {
        raw @ [b'{', ..] => Args { whole: raw, ..serde_json::from_slice(raw).unwrap_or_default() },
        _ => Args::default(),
    })
}

impl<'a> Args<'a> {
    #[inline(always)]
    fn read_quickly<S: Simd>(&mut self, members: &mut Members<'a, S>) -> Option<()> {
        let mut has_more = members.enter()?;
        while has_more {
            let (name, value) = (members.key()?, members.value()?);
            match name {
                _ if name == const { key("detail") } => self.detail.set(value)?,
                _ if name == const { key("path") } => self.path.set(value)?,
                _ if name == const { key("fileName") } => self.file_name.set(value)?,
                _ if name == const { key("name") } => self.name.set(value)?,
                _ if name == const { key("filename") } => self.source_file.set(value)?,
                _ if name == const { key("line") } => self.line.set(value)?,
                _ if name == const { key("data") } => self.data.set(value)?,
                LONG_KEY if members.long_key == b"avg ms" => self.average.set(value)?,
                _ => {}
            }
            has_more = members.has_more()?;
        }
        Some(())
    }
}

impl<'a> Event<'a> {
    /// `None` unless `text` is one valid object.
    pub fn read(text: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(text).ok().filter(|_| text.starts_with(b"{"))
    }

    /// Fills an empty event from the start of `text`, and returns its length and whether it may
    /// span lines. `None` means that only `read` can tell.
    #[inline(always)]
    pub fn read_quickly<S: Simd>(&mut self, simd: S, text: &'a [u8]) -> Option<(usize, bool)> {
        let mut members = Members::new(simd, text);
        let (mut has_more, mut has_args) = (members.enter()?, false);
        while has_more {
            let name = members.key()?;
            if name == const { key("args") } {
                (!std::mem::replace(&mut has_args, true)).then_some(())?;
                members.peek()?;
                let start = members.at;
                self.args.read_quickly(&mut members)?;
                self.args.whole = &text[start..members.at];
            } else {
                let value = members.value()?;
                match name {
                    _ if name == const { key("ph") } => self.ph.set(value)?,
                    _ if name == const { key("name") } => self.name.set(value)?,
                    _ if name == const { key("ts") } => self.ts.set(value)?,
                    _ if name == const { key("dur") } => self.dur.set(value)?,
                    _ if name == const { key("pid") } => self.pid.set(value)?,
                    _ if name == const { key("tid") } => self.tid.set(value)?,
                    _ if name == const { key("cat") } => self.cat.set(value)?,
                    _ if name == const { key("tdur") } => self.tdur.set(value)?,
                    _ if name == const { key("id") } => self.id.set(value)?,
                    _ if name == const { key("id2") } => self.id2.set(value)?,
                    LONG_KEY if members.long_key == b"traceEvents" => return None,
                    _ => {}
                }
            }
            has_more = members.has_more()?;
        }
        Some((members.at, members.has_lines))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::scan::vector::vectorised;

    const EVENT: &str = r#"{"ph":"X", "ts": 10.5,"dur":3,"cat":"a\"é\u00e9","other key":[1,{"a":null}],"args":{"avg ms":0,"detail":"d","x":-1e3}}"#;

    fn quickly(text: &[u8]) -> Option<(Event<'_>, usize)> {
        let mut event = Event::default();
        vectorised!(simd => event.read_quickly(simd, text)).map(|(length, _)| (event, length))
    }

    proptest! {
        #![proptest_config(crate::scan::seeded(5000))]

        #[test]
        fn what_the_fast_path_takes_serde_json_reads_alike(
            at in 0..EVENT.len(), removed in 0..3usize, inserted in r#"[0 ,:.e"\\{}\t-]{0,2}|,"ts":1|null"#
        ) {
            let whole = format!("{EVENT}{:99}", "");
            prop_assert_eq!(quickly(whole.as_bytes()), Event::read(EVENT.as_bytes()).zip(Some(EVENT.len())));
            let mut text = whole.into_bytes();
            text.splice(at..at + removed, inserted.bytes());
            let text = String::from_utf8_lossy(&text);
            if let Some((event, length)) = quickly(text.as_bytes()) {
                prop_assert_eq!(Event::read(text.as_bytes()[..length].trim_ascii()), Some(event));
            }
        }
    }
}
