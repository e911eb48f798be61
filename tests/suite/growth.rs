//! Inputs whose result, or the work on them, could grow with the square of their size.

use collapse_any::transform::{self, Transform};
use collapse_any::{ErrorKind, Limit, Result};

use crate::support::*;

fn is_refused_for_growth<T>(result: Result<T>) -> bool {
    result.is_err_and(|error| matches!(error.kind(), ErrorKind::Limit(Limit::Growth)))
}

#[test]
fn reversing_a_deep_chain_is_refused() {
    let opened = (0..30_000).map(|n| format!("<call function='f{n}' info=''>\n"));
    let closed = (1..=30_000).map(|n| format!("<total time='{n}e-3' />\n</call>\n"));
    let xml = format!("<timings>\n{}</timings>\n", opened.chain(closed).collect::<String>());
    let mut options = transform::Options::default();
    options.reverse = true;
    assert!(is_refused_for_growth(
        Transform::new(&options).unwrap().apply(&mut read(xml).unwrap())
    ));
}

#[cfg(feature = "json")]
#[test]
fn staggered_spans_are_linear_with_one_name_and_refused_with_many() {
    let trace = |name: fn(u32) -> String| {
        let span = |n| format!(r#"{{"ph":"X","name":"{}","ts":{n},"dur":20000}}"#, name(n));
        format!("[{}]", (0..20_000).map(span).collect::<Vec<_>>().join(","))
    };
    assert_eq!(read(trace(|_| "request".into())).unwrap().stacks.total(), 39_999_000);
    assert!(is_refused_for_growth(read(trace(|n| format!("job{n}")))));
}
