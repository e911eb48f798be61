//! V8's sampled heap profiles, as `node --heap-prof` writes them.
//!
//! ```
//! use collapse_any::collapse::{Collapse, heapprofile};
//!
//! let json = r#"{"head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0,
//!                         "children": [{"callFrame": {"functionName": "load"}, "selfSize": 4096}]}}"#;
//! let mut folded = Vec::new();
//! heapprofile::Folder::default().collapse(json.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"load 4096\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use super::profile::{Target, V8Profile};
use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Verdict, signature};
use crate::input::json::Json;
use crate::input::{Head, Input};
use crate::model::{Metric, Quantity, StackEnd};

declare_format! {
    name: "heapprofile",
    description: "V8 sampled heap profile",
    command: "node --heap-prof app.js",
    metrics: &[Metric::new("bytes", "bytes").of(Quantity::Live)],
    parts: [File, Line],
}

declare_options! {
    /// `bytes`, which is the only one.
    metric,
}

pub(super) fn sniff(head: &Head<'_>) -> Verdict {
    signature::in_json(head, |json| {
        json.enter(b'{')?;
        Ok(json.next_key(&["head"])?.is_some()
            && json.enter(b'{')?
            && json.next_key(&["selfSize"])?.is_some())
    })
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut json, mut v8) = (Json::new(input, &mut out.notes)?, V8Profile::new(out));
    v8.is_of_heap = true;
    json.for_each_key(&["head"], |json, _| v8.read_node(json))?;
    json.finish(&mut out.notes)?;
    if !v8.has_nodes() {
        return Err(Error::malformed("the profile's `head` is missing"));
    }
    v8.fold(
        &Target { time: 0, samples: 0, root: StackEnd::ROOT, may_lack_parents: false, start_ns: 0 },
        out,
    )
}
