//! Weights as people read them.

use std::sync::LazyLock;

use crate::diagnostics::Unit;

/// In place of a percentage, for a frame that only one side of a comparison has.
pub(super) const NEW: &str = "new";
pub(super) const GONE: &str = "gone";
/// Follows either of those for a call path, if its function is on both sides elsewhere.
pub(super) const HERE: &str = " here";

/// How to write the values from `least` up to the next step.
pub(super) struct Step {
    pub least: f64,
    pub divisor: f64,
    pub decimals: usize,
    pub suffix: &'static str,
}

static TIME_STEPS: LazyLock<Vec<Step>> = LazyLock::new(|| {
    let mut steps = steps_of_thousands(&[" ns", " µs", " ms", " s"]);
    steps.extend([
        Step { least: 999.5e9, divisor: 60e9, decimals: 1, suffix: " min" },
        Step { least: 6000e9, divisor: 3600e9, decimals: 2, suffix: " h" },
        Step { least: 36_000e9, divisor: 3600e9, decimals: 1, suffix: " h" },
    ]);
    steps
});
static SIZE_STEPS: LazyLock<Vec<Step>> =
    LazyLock::new(|| steps_of_thousands(&[" B", " kB", " MB", " GB", " TB", " PB", " EB"]));

/// Three significant digits, in the largest unit that gives at least 1.
fn steps_of_thousands(suffixes: &[&'static str]) -> Vec<Step> {
    let mut steps = vec![Step { least: 0.0, divisor: 1.0, decimals: 0, suffix: suffixes[0] }];
    let mut smaller = 1.0;
    for &suffix in &suffixes[1..] {
        let divisor = 1000.0 * smaller;
        for (least, decimals) in [(999.5, 2), (9995.0, 1), (99_950.0, 0)] {
            steps.push(Step { least: least * smaller, divisor, decimals, suffix });
        }
        smaller = divisor;
    }
    steps
}

/// What to multiply a weight by, and the steps for the product. A count has none.
pub(super) fn scale(unit: &Unit) -> (f64, &'static [Step]) {
    let (base, power) = unit.base();
    let factor = 10f64.powi(power);
    match base {
        Unit::Nanoseconds => (factor, &TIME_STEPS),
        Unit::Bytes => (factor, &SIZE_STEPS),
        Unit::Permille => (factor, &[Step { least: 0.0, divisor: 10.0, decimals: 1, suffix: "%" }]),
        _ => (factor, &[]),
    }
}

/// What a count is of, in the plural.
pub(super) fn noun(unit: &Unit) -> Option<&str> {
    let unit = unit.base().0;
    matches!(unit, Unit::Samples | Unit::Calls | Unit::Count(_)).then(|| unit.name())
}

/// `1.24 s`, `310 MB`, `12.5%` or `1,204 samples`.
pub(super) fn quantity(weight: u64, unit: &Unit) -> String {
    match noun(unit) {
        Some(noun) if weight == 10u64.pow(unit.decimals()) => format!("1 {}", singular(noun)),
        Some(noun) => format!("{} {noun}", in_column(weight, unit)),
        None => in_column(weight, unit),
    }
}

/// A name as short as `us` is no plural.
fn singular(plural: &str) -> String {
    let endings = [("ies", "y"), ("sses", "ss"), ("ches", "ch"), ("ss", "ss"), ("s", "")];
    let rule =
        |(ending, single): (&str, &str)| Some(plural.strip_suffix(ending)?.to_owned() + single);
    endings.into_iter().find_map(rule).filter(|_| plural.len() > 3).unwrap_or_else(|| plural.into())
}

/// As `quantity`, for a table whose heading says what is counted.
pub(super) fn in_column(weight: u64, unit: &Unit) -> String {
    let (factor, steps) = scale(unit);
    let value = weight as f64 * factor;
    match steps.iter().rfind(|step| value >= step.least) {
        Some(step) => format!("{:.*}{}", step.decimals, value / step.divisor, step.suffix),
        None => {
            let (decimals, one) = (unit.decimals() as usize, 10u64.pow(unit.decimals()));
            let fraction = format!(".{:0decimals$}", weight % one);
            grouped(weight / one) + fraction.trim_end_matches('0').trim_end_matches('.')
        }
    }
}

/// What a table or picture says if waiting threads are not in it.
pub(super) fn idle_left_out(idle: u64, kept: u64, unit: &Unit) -> Option<String> {
    let share = percent(idle.into(), u128::from(idle) + u128::from(kept));
    (idle > 0).then(|| format!("idle, left out: {} ({share} of all)", quantity(idle, unit)))
}

/// `1 frame` or `1,200 frames`.
pub(super) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number as u64), if number == 1 { "" } else { "s" })
}

pub(super) fn grouped(number: u64) -> String {
    let mut text = number.to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// A share with one decimal, rounded half up in integers.
pub(super) fn percent(part: u128, whole: u128) -> String {
    let tenths = (2000 * part + whole).checked_div(2 * whole).unwrap_or(0);
    format!("{}.{}%", tenths / 10, tenths % 10)
}

/// As `percent`, but a small share keeps two digits, so that it never reads as nothing.
pub(super) fn fine_percent(part: u128, whole: u128) -> String {
    match 100.0 * part as f64 / whole as f64 {
        share if share > 0.0 && share < 0.1 => {
            format!("{share:.*}%", (1.0 - share.log10().floor()) as usize)
        }
        _ => percent(part, whole),
    }
}

/// As C's `%.3g`.
pub(super) fn three_digits(value: f64) -> String {
    let scientific = format!("{value:.2e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    let trim = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.to_owned(),
    };
    match exponent {
        -4..3 => trim(&format!("{value:.*}", (2 - exponent) as usize)),
        _ => format!("{}e{exponent:+03}", trim(digits)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_digits_matches_printf() {
        let values = [0.0, 0.25, 12.34, 0.000_123_4, 0.000_012, 999.6, 100.0, 0.000_099_99];
        let printed = ["0", "0.25", "12.3", "0.000123", "1.2e-05", "1e+03", "100", "0.0001"];
        assert_eq!(values.map(three_digits), printed);
    }

    #[test]
    fn quantities_use_the_real_unit() {
        assert_eq!(quantity(1240, &Unit::Milliseconds), "1.24 s");
        assert_eq!(quantity(999_600, &Unit::Nanoseconds), "1.00 ms");
        assert_eq!(quantity(310_400_000, &Unit::Bytes), "310 MB");
        assert_eq!(quantity(125, &Unit::Permille), "12.5%");
        assert_eq!(quantity(1_234_567, &Unit::Samples), "1,234,567 samples");
        assert_eq!(quantity(123, &Unit::Unknown), "123");
        assert_eq!(
            [999, 4134, 7200].map(|s| quantity(s * 1000, &Unit::Milliseconds)),
            ["999 s", "68.9 min", "2.00 h"]
        );
        assert_eq!(
            [0, 999, 1000, 9994, 9995, 99_949, 99_950, 999_499, 999_500, u64::MAX]
                .map(|it| quantity(it, &Unit::Bytes))
                .join(", "),
            "0 B, 999 B, 1.00 kB, 9.99 kB, 10.0 kB, 99.9 kB, 100 kB, 999 kB, 1.00 MB, 18.4 EB"
        );
        let ones =
            ["samples", "entries", "cache-misses", "us"].map(|it| quantity(1, &Unit::named(it)));
        assert_eq!(ones, ["1 sample", "1 entry", "1 cache-miss", "1 us"]);
    }
}
