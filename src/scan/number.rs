//! Numbers, read exactly: decimals become scaled integers, never floats.

/// Why a cell gives no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BadNumber {
    Junk,
    TooLarge,
}

pub(crate) type Parsed<T = u64> = std::result::Result<T, BadNumber>;

/// Whether a cell looks like `1.23E+15`.
pub(crate) fn has_lost_digits(cell: &[u8]) -> bool {
    cell.windows(2).any(|pair| pair.eq_ignore_ascii_case(b"E+"))
        && matches!(Decimal::parse(cell), Some((_, [])))
}

/// Whether a cell has a digit other than 0.
#[inline(always)]
pub(crate) fn is_nonzero(cell: &[u8]) -> bool {
    cell.iter().any(|byte| matches!(byte, b'1'..=b'9'))
}

/// Appends a number as LEB128: seven bits to a byte, the lowest first.
#[cfg(any(feature = "html", feature = "json", feature = "pprof"))]
#[inline]
pub(crate) fn push_leb128(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// The greatest.
pub(crate) fn common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The greatest; 0 if all are 0.
pub(crate) fn common_divisor_of(numbers: impl IntoIterator<Item = u64>) -> u64 {
    let mut divisor = 0;
    for number in numbers.into_iter().filter(|&it| it > 0) {
        divisor = common_divisor(number, divisor);
        if divisor == 1 {
            break;
        }
    }
    divisor
}

const EACH: u64 = 0x0101_0101_0101_0101;
const ZEROS: u64 = b'0' as u64 * EACH;

/// The value of eight digits, the first in the lowest byte, if all eight bytes are digits.
#[inline(always)]
fn eight_digits(bytes: u64) -> Option<u64> {
    let digits = bytes ^ ZEROS;
    if (digits | digits.wrapping_add(0x76 * EACH)) & (0x80 * EACH) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours & 0xffff) * 10_000 + (fours >> 32))
}

/// Digits, and nothing else.
#[inline(always)]
pub(crate) fn unsigned(text: &[u8]) -> Parsed {
    // No loop, since the lengths of a row's numbers come in no order that could be predicted.
    // The first bytes are moved up behind zeros.
    let padded = |first: u64, length: usize| {
        (first << (8 * (8 - length))) | (ZEROS >> 8 >> (8 * (length - 1)))
    };
    let four = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
    let eight = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
    let length = text.len();
    let value = match (text.first_chunk(), text.last_chunk(), text.first_chunk(), text.last_chunk())
    {
        (Some(first), Some(last), ..) if (9..=16).contains(&length) => {
            let (high, low) =
                (eight_digits(padded(eight(first), length - 8)), eight_digits(eight(last)));
            high.zip(low).map(|(high, low)| high * 100_000_000 + low)
        }
        (.., Some(first), Some(last)) if length <= 8 => {
            eight_digits(padded(four(first) | four(last) << (8 * (length - 4)), length))
        }
        _ if (1..4).contains(&length) => text.iter().try_fold(0, |value, byte| {
            let digit = byte.wrapping_sub(b'0');
            (digit <= 9).then(|| value * 10 + u64::from(digit))
        }),
        _ => return unsigned_checked(text),
    };
    value.ok_or(BadNumber::Junk)
}

/// The first `length` of eight bytes, as digits after a point: `25` gives 25,000,000.
#[inline(always)]
pub(crate) fn eight_decimals(bytes: &[u8; 8], length: usize) -> Option<u64> {
    let kept = u64::MAX.checked_shl(8 * length.min(8) as u32).map_or(u64::MAX, |high| !high);
    eight_digits(u64::from_le_bytes(*bytes) & kept | ZEROS & !kept)
}

#[inline(never)]
fn unsigned_checked(text: &[u8]) -> Parsed {
    if !super::bytes::is_digits(text) {
        return Err(BadNumber::Junk);
    }
    let push = |value: u64, byte: &u8| value.checked_mul(10)?.checked_add(u64::from(byte - b'0'));
    text.iter().try_fold(0, push).ok_or(BadNumber::TooLarge)
}

/// A source line's number; 0 if it is none.
pub(crate) fn line_number(text: &[u8]) -> u32 {
    unsigned(text).ok().and_then(|line| line.try_into().ok()).unwrap_or(0)
}

/// A [`count`], perhaps after a minus sign.
#[inline(always)]
pub(crate) fn signed(text: &[u8]) -> Parsed<i64> {
    match unsigned(text).map(i64::try_from) {
        Ok(Ok(value)) => Ok(value),
        _ => signed_slowly(text),
    }
}

#[cold]
fn signed_slowly(text: &[u8]) -> Parsed<i64> {
    let value = match text {
        [b'-', digits @ ..] => 0i64.checked_sub_unsigned(count(digits)?),
        digits => count(digits)?.try_into().ok(),
    };
    value.ok_or(BadNumber::TooLarge)
}

/// Digits, plain or in groups of three with one separator throughout: `10,838,241`.
#[inline]
pub(crate) fn grouped(text: &[u8]) -> Parsed {
    match unsigned(text) {
        Err(BadNumber::Junk) => grouped_slowly(text),
        plain => plain,
    }
}

/// A whole number as a spreadsheet may spell it: grouped, with a fraction of zeros (`12.0`), or
/// with an exponent that hides no digit (`1.25E+02`).
#[inline]
pub(crate) fn count(text: &[u8]) -> Parsed {
    match grouped(text) {
        Err(BadNumber::Junk) => respelled_count(text).unwrap_or(Err(BadNumber::Junk)),
        plain => plain,
    }
}

#[cold]
fn respelled_count(text: &[u8]) -> Option<Parsed> {
    if let Some((Decimal { digits, exponent }, [])) = Decimal::parse(text) {
        let power =
            POWERS_OF_TEN.get(usize::try_from(-exponent).ok().or((digits == 0).then_some(0))?)?;
        return digits.is_multiple_of(*power).then(|| Ok(digits / power));
    }
    let mark = text.iter().rposition(|&byte| byte != b'0')?;
    (b".,".contains(&text[mark]) && mark + 1 < text.len()).then(|| grouped(&text[..mark]))
}

fn grouped_slowly(text: &[u8]) -> Parsed {
    const SEPARATORS: [&str; 7] = [",", ".", "'", " ", "\u{A0}", "\u{202F}", "\u{2019}"];
    let (first, mut rest) = text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count());
    let separator = SEPARATORS.map(str::as_bytes).into_iter().find(|mark| rest.starts_with(mark));
    // `0.500` is a fraction, not five hundred.
    let (Some(separator), [b'1'..=b'9', ..], 1..=3) = (separator, first, first.len()) else {
        return Err(BadNumber::Junk);
    };
    let mut value = unsigned(first)?;
    while !rest.is_empty() {
        let group = rest.strip_prefix(separator).and_then(|rest| rest.split_at_checked(3));
        let (digits, after) = group.ok_or(BadNumber::Junk)?;
        let digits = unsigned(digits)?;
        let shifted = value.checked_mul(1000).and_then(|value| value.checked_add(digits));
        (value, rest) = (shifted.ok_or(BadNumber::TooLarge)?, after);
    }
    Ok(value)
}

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut n = 1;
    while n < powers.len() {
        powers[n] = powers[n - 1] * 10;
        n += 1;
    }
    powers
};

/// `digits` times ten to the `exponent`. It keeps 19 significant digits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decimal {
    digits: u64,
    exponent: i64,
}

impl Decimal {
    /// Reads digits, an optional fraction after `.` or `,`, and an optional exponent.
    /// Returns what follows, too.
    #[inline(always)]
    pub fn parse(text: &[u8]) -> Option<(Self, &[u8])> {
        let mut number = Self { digits: 0, exponent: 0 };
        let mut rest = number.push_digits(text, 0);
        if let [b'.' | b',', fraction @ ..] = rest {
            rest = number.push_digits(fraction, -1);
            if rest.len() + 1 == text.len() {
                return None;
            }
        } else if rest.len() == text.len() {
            return None;
        }
        if let [b'e' | b'E', exponent @ ..] = rest {
            let (sign, exponent) = match exponent {
                [b'-', digits @ ..] => (-1, digits),
                [b'+', digits @ ..] | digits => (1, digits),
            };
            let digits;
            (digits, rest) =
                exponent.split_at(exponent.iter().take_while(|b| b.is_ascii_digit()).count());
            number.exponent += sign * unsigned(digits).ok()?.min(1 << 32) as i64;
        }
        Some((number, rest))
    }

    /// As `parse`, with the digits before the fraction in groups: `1,234.5`, `1.234,5` or `1 234,5`.
    #[cold]
    pub fn parse_grouped(text: &[u8]) -> Option<(Self, &[u8])> {
        let (number, rest) = text.split_at(text.iter().rposition(u8::is_ascii_digit)? + 1);
        let mark = number.iter().rposition(|byte| b".,".contains(byte));
        // A mark that comes twice separates groups.
        let mark = mark.filter(|&at| !number[..at].contains(&number[at]));
        let (whole, fraction) =
            mark.map_or((number, &b""[..]), |at| (&number[..at], &number[at + 1..]));
        let mut decimal = Self { digits: grouped_slowly(whole).ok()?, exponent: 0 };
        decimal.push_digits(fraction, -1).is_empty().then_some((decimal, rest))
    }

    /// Half of what its last digit is worth: the most by which printing it can have rounded.
    pub fn half_step(self) -> Self {
        Self { digits: 5, exponent: self.exponent - 1 }
    }

    /// `shift` is what a kept digit does to the exponent: 0 before the point, -1 after it.
    #[inline]
    fn push_digits<'a>(&mut self, mut text: &'a [u8], shift: i64) -> &'a [u8] {
        while let [byte @ b'0'..=b'9', rest @ ..] = text {
            if self.digits < POWERS_OF_TEN[18] {
                self.digits = self.digits * 10 + u64::from(byte - b'0');
                self.exponent += shift;
            } else {
                self.exponent += shift + 1;
            }
            text = rest;
        }
        text
    }

    /// The number times ten to the `power`, rounded half up.
    #[inline]
    pub fn shifted(self, power: i64) -> Parsed {
        Self { exponent: self.exponent + power, ..self }.times(1)
    }

    /// The number times `factor`, rounded half up.
    #[inline]
    pub fn times(self, factor: u64) -> Parsed {
        let power = POWERS_OF_TEN.get(self.exponent.unsigned_abs().min(20) as usize);
        match (self.digits.checked_mul(factor), power) {
            (Some(value), Some(&power)) if self.exponent >= 0 => {
                value.checked_mul(power).ok_or(BadNumber::TooLarge)
            }
            (Some(value), Some(&power)) => {
                Ok(value / power + u64::from(value % power >= power / 2))
            }
            _ => self.times_in_128_bits(factor),
        }
    }

    #[cold]
    fn times_in_128_bits(self, factor: u64) -> Parsed {
        let value = u128::from(self.digits) * u128::from(factor);
        let power = 10u128.checked_pow(self.exponent.unsigned_abs().min(99) as u32);
        match power {
            _ if value == 0 => Ok(0),
            _ if self.exponent >= 0 => Err(BadNumber::TooLarge),
            None => Ok(0),
            Some(power) => (value / power + u128::from(value % power >= power / 2))
                .try_into()
                .map_err(|_| BadNumber::TooLarge),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unsigned_matches_the_standard_library() {
        for length in 0..=22 {
            let digits = &"1844674407370955161597"[..length];
            assert_eq!(unsigned(digits.as_bytes()).ok(), digits.parse().ok(), "{digits}");
            for (at, byte) in (0..length).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
                let mut text = digits.as_bytes().to_vec();
                text[at] = byte;
                let expected = str::from_utf8(&text)
                    .ok()
                    .filter(|_| byte != b'+')
                    .and_then(|t| t.parse().ok());
                assert_eq!(unsigned(&text).ok(), expected, "{text:?}");
            }
        }
    }
}
