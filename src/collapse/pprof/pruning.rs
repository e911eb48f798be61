//! `drop_frames`: a profile may ask for its allocator's or its profiler's own frames to be cut off,
//! with all that they call. Their weight goes to the caller.

use super::schema::Tables;

use crate::diagnostics::{Notes, Result, WarningKind};
use crate::scan::pattern::Pattern;

pub(super) struct Pruning {
    drop: Pattern,
    keep: Option<Pattern>,
}

impl Pruning {
    pub fn of(tables: &Tables, notes: &mut Notes) -> Result<Option<Self>> {
        let compile = |index| {
            let text =
                String::from_utf8_lossy(if index == 0 { b"" } else { tables.string(index)? });
            Result::<_>::Ok(
                (!text.is_empty()).then(|| Pattern::new(&format!("^(?:{text})$"))).transpose(),
            )
        };
        Ok(match (compile(tables.drop_frames)?, compile(tables.keep_frames)?) {
            (Ok(drop), Ok(keep)) => drop.map(|drop| Self { drop, keep }),
            (Err(error), _) | (_, Err(error)) => {
                notes.warn(
                    WarningKind::Structure,
                    None,
                    format_args!("kept the frames that `drop_frames` names: {error}"),
                );
                None
            }
        })
    }

    /// The patterns are for a name without its parameters.
    pub fn drops(&self, function: &[u8]) -> bool {
        let name = String::from_utf8_lossy(function.strip_prefix(b".").unwrap_or(function));
        let is_parameters = |&(at, _): &(usize, &str)| {
            let is_call_operator = name[..at].ends_with("operator") && name[at..].starts_with("()");
            !(is_call_operator || name[at..].starts_with("(anonymous namespace)"))
        };
        let name =
            &name[..name.match_indices('(').find(is_parameters).map_or(name.len(), |it| it.0)];
        self.drop.is_match(name) && !self.keep.as_ref().is_some_and(|keep| keep.is_match(name))
    }
}
