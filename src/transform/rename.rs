//! Replaces what patterns match in names.

use std::borrow::Cow;

use super::patterns::compile;
use crate::diagnostics::{ErrorKind, Limit, Result, limits};
use crate::model::{Frame, FrameTable, UNKNOWN};
use crate::scan::pattern::Pattern;

#[derive(Clone, Debug, Default)]
pub(super) struct Renames(Vec<(Pattern, String)>);

/// Puts each group of `text` in braces: the library takes `$1_old` for a group of that name, and
/// replaces a group that does not exist with nothing.
fn checked_replacement(pattern: &Pattern, text: &str) -> Result<String> {
    let (mut checked, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        let end_of = |is_part: fn(char) -> bool| after.find(|c| !is_part(c)).unwrap_or(after.len());
        let group;
        (group, rest) = match after.strip_prefix('{').and_then(|braced| braced.split_once('}')) {
            Some(parts) => parts,
            None if after.starts_with('$') => ("", &after[1..]),
            None if after.starts_with(|c: char| c.is_ascii_digit()) => {
                after.split_at(end_of(|c| c.is_ascii_digit()))
            }
            None => after.split_at(end_of(|c| c.is_ascii_alphanumeric() || c == '_')),
        };
        let is_it = |(number, name)| group.parse() == Ok(number) || name == Some(group);
        if group.is_empty() {
            checked.extend([before, "$$"]);
        } else if pattern.capture_names().enumerate().any(is_it) {
            checked.extend([before, "${", group, "}"]);
        } else {
            let cause = format!(
                "the replacement {text:?} has a group that its pattern lacks; `$$` is a dollar sign"
            );
            return Err(ErrorKind::InvalidOption(cause).into());
        }
    }
    Ok(checked + rest)
}

impl Renames {
    pub fn new(pairs: &[(String, String)]) -> Result<Self> {
        let rename = |(pattern, text): &(String, String)| {
            let pattern = compile(pattern)?;
            checked_replacement(&pattern, text).map(|text| (pattern, text))
        };
        pairs.iter().map(rename).collect::<Result<_>>().map(Self)
    }

    pub fn name<'a>(&self, name: &'a str) -> Result<Cow<'a, str>> {
        let mut name = Cow::Borrowed(name);
        for (pattern, text) in &self.0 {
            if let Cow::Owned(renamed) = pattern.replace_all(&name, text.as_str()) {
                name = if renamed.is_empty() { UNKNOWN.into() } else { renamed.into() };
            }
            if name.len() > limits::NAME_BYTES {
                return Err(Limit::Name.into());
            }
        }
        Ok(name)
    }

    /// The label of what a frame becomes, in its own table.
    pub fn frame(&self, label: u32, frames: &mut FrameTable) -> Result<u32> {
        let name = self.name(frames.names.text(label))?;
        if name == frames.names.text(label) {
            return Ok(label);
        }
        let name = name.into_owned();
        if frames.packed(label).is_empty() {
            return frames.intern(name.as_bytes());
        }
        let Frame { module, file, line, kind, .. } = frames.get(label);
        let [module, file] = [module, file].map(|part| part.map(str::to_owned));
        let (module, file) = (module.as_deref(), file.as_deref());
        let frame = Frame { module, file, line, kind, ..Frame::from_folded_name(&name) };
        frames.intern_parts(name.as_bytes(), &frame.into())
    }
}
