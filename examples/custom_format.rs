//! Teaches detection a new format: a query log, with lines such as `query 1500 worker-1 api/users 12ms`.
//! The first number is when the query began, in milliseconds.
//!
//! The format has no code for `--time-range` or `--split-by`. It says what each line holds, and the
//! builder does the rest.
//!
//! ```sh
//! echo 'query 1500 worker-1 api/users 12ms' | cargo run --example custom_format -- --split-by thread
//! ```

use collapse_any::collapse::{Metric, Quantity, guess};
use collapse_any::{
    Builder, Collapse, Error, Format, Head, Input, Request, Result, Time, Verdict, WarningKind,
};

pub(crate) struct QueryLog;

struct Query<'a> {
    start_ms: u32,
    worker: &'a str,
    route: &'a str,
    length_ms: u32,
}

fn split(line: &str) -> Option<Query<'_>> {
    let mut words = line.strip_prefix("query ")?.split(' ');
    Some(Query {
        start_ms: words.next()?.parse().ok()?,
        worker: words.next()?,
        route: words.next()?,
        length_ms: words.next()?.strip_suffix("ms")?.parse().ok()?,
    })
}

impl Format for QueryLog {
    fn name(&self) -> &'static str {
        "query-log"
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let is_query = |line| str::from_utf8(line).is_ok_and(|line| split(line).is_some());
        Verdict::from_signature(head.lines().any(is_query), head)
    }

    fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        out.offer(&[
            Metric::new("time", "milliseconds").of(Quantity::WallTime),
            Metric::new("queries", "calls"),
        ])?;
        while let Some(line) = input.next_line()? {
            let Some(Query { start_ms, worker, route, length_ms }) = split(line.text()) else {
                out.notes.skip(WarningKind::BadRecord, line.number, "not a query");
                continue;
            };
            let [start_ns, length_ns] = [start_ms, length_ms].map(|ms| i64::from(ms) * 1_000_000);
            let time = Time::During(start_ns..start_ns + length_ns);
            out.sample(worker, &[], time, route.split('/'), &[length_ms.into(), 1])?;
        }
        Ok(())
    }
}

fn main() -> std::io::Result<()> {
    let (mut request, mut path, mut words) = (Request::default(), None, std::env::args().skip(1));
    while let Some(word) = words.next() {
        let mut value =
            || words.next().ok_or_else(|| Error::malformed(format!("{word} needs a value")));
        match word.as_str() {
            "--metric" => request.metric = Some(value()?),
            "--split-by" => request.split_by.push(value()?.parse()?),
            "--time-range" => request.time_range = Some(value()?.parse()?),
            _ => path = Some(word),
        }
    }
    guess::Folder::from(request).add(QueryLog).collapse_file_to_stdout(path)
}
