//! Weights as people read them.

use crate::diagnostics::Unit;

const TIME_UNITS: [&str; 4] = ["ns", "µs", "ms", "s"];
const SIZE_UNITS: [&str; 7] = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];

/// `1.24 s`, `310 MB`, `12.5%` or `1,204 samples`.
pub(super) fn quantity(weight: u64, unit: &Unit) -> String {
    match (unit, unit.nanoseconds()) {
        (_, Some(ns)) => match weight as f64 * ns as f64 {
            ns @ ..999.5e9 => scaled(ns, &TIME_UNITS),
            ns @ ..6000e9 => format!("{:.1} min", ns / 60e9),
            ns @ ..36_000e9 => format!("{:.2} h", ns / 3600e9),
            ns => format!("{:.1} h", ns / 3600e9),
        },
        (Unit::Bytes, _) => scaled(weight as f64, &SIZE_UNITS),
        (Unit::Permille, _) => format!("{}.{}%", weight / 10, weight % 10),
        (Unit::Unknown, _) => grouped(weight),
        _ if weight == 1 => format!("1 {}", singular(unit.name())),
        _ => format!("{} {unit}", grouped(weight)),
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
    match unit {
        Unit::Samples | Unit::Calls | Unit::Count(_) => grouped(weight),
        _ => quantity(weight, unit),
    }
}

/// `1 frame` or `1,200 frames`.
pub(super) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number as u64), if number == 1 { "" } else { "s" })
}

/// Three significant digits, in the largest of `units` that gives at least 1.
fn scaled(mut value: f64, units: &[&str]) -> String {
    let mut step = 0;
    while value >= 999.5 && step + 1 < units.len() {
        (value, step) = (value / 1000.0, step + 1);
    }
    let decimals = match value {
        _ if step == 0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {}", units[step])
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
        let ones =
            ["samples", "entries", "cache-misses", "us"].map(|it| quantity(1, &Unit::named(it)));
        assert_eq!(ones, ["1 sample", "1 entry", "1 cache-miss", "1 us"]);
    }
}
