//! Teaches detection a new format: a query log, with lines such as `query api/users 12ms`.
//!
//! ```sh
//! echo 'query api/users 12ms' | cargo run --example custom_format
//! ```

use collapse_any::collapse::guess;
use collapse_any::{Collapse, Format, Head, Input, Profile, Result, Unit, Verdict, WarningKind};

struct QueryLog;

fn split(line: &[u8]) -> Option<(&str, u64)> {
    let (route, time) = str::from_utf8(line).ok()?.strip_prefix("query ")?.rsplit_once(' ')?;
    Some((route, time.strip_suffix("ms")?.parse().ok()?))
}

impl Format for QueryLog {
    fn name(&self) -> &'static str {
        "query-log"
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        Verdict::from_signature(head.lines().any(|line| split(line).is_some()), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        profile.stacks.set_unit(Unit::Milliseconds)?;
        while let Some(line) = input.next_line()? {
            match split(line.bytes) {
                Some((route, ms)) => {
                    profile.stacks.insert(route.split('/'), ms)?;
                    profile.notes.records_read += 1;
                }
                None => profile.notes.skip(WarningKind::BadRecord, line.number, "not a query"),
            }
        }
        Ok(())
    }
}

fn main() -> std::io::Result<()> {
    guess::Folder::default().add(QueryLog).collapse_file_to_stdout(std::env::args_os().nth(1))
}
