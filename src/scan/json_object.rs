//! The fast path for a small JSON object: its members, found and checked in one pass.
//!
//! It gives up on whatever is not plainly valid, or is near the text's end. serde_json is its twin.

use super::json::Extent;
use super::vector::{Simd, WIDTH, Window};

/// A key of up to eight bytes, as a number that can be matched.
pub(crate) const fn key(name: &str) -> u64 {
    let mut bytes = [0; 8];
    bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    u64::from_le_bytes(bytes)
}

/// Stands for any longer key.
pub(crate) const LONG_KEY: u64 = u64::MAX;

pub(crate) struct Members<'a, S> {
    simd: S,
    text: &'a [u8],
    pub at: usize,
    /// Whether it may have passed a line break.
    pub has_lines: bool,
    /// The last key, if it is long.
    pub long_key: &'a [u8],
}

impl<'a, S: Simd> Members<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, text: &'a [u8]) -> Self {
        Self { simd, text, at: 0, has_lines: false, long_key: b"" }
    }

    #[inline(always)]
    fn window(&self) -> Option<Window<S>> {
        (self.at + WIDTH <= self.text.len()).then(
            #[inline(always)]
            || Window::at(self.simd, self.text, self.at),
        )
    }

    /// Skips white space, and shows the next byte.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                byte @ b'!'.. => return Some(byte),
                b' ' | b'\t' | b'\r' => self.at += 1,
                b'\n' => (self.at, self.has_lines) = (self.at + 1, true),
                _ => return None,
            }
        }
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> Option<bool> {
        let is_next = self.peek()? == byte;
        if is_next {
            self.at += 1;
        }
        Some(is_next)
    }

    /// Enters an object, and returns whether it has members.
    #[inline(always)]
    pub fn enter(&mut self) -> Option<bool> {
        self.eat(b'{')?.then_some(())?;
        Some(!self.eat(b'}')?)
    }

    /// After a value: returns whether another member follows, or else leaves the object.
    #[inline(always)]
    pub fn has_more(&mut self) -> Option<bool> {
        if self.eat(b',')? { Some(true) } else { self.eat(b'}')?.then_some(false) }
    }

    /// Reads up to a member's value.
    #[inline(always)]
    pub fn key(&mut self) -> Option<u64> {
        self.eat(b'"')?.then_some(())?;
        let start = self.at;
        // Keys repeat, so branching on their bytes is quicker than waiting for a vector.
        let bytes = self.text.get(start..)?.first_chunk::<9>()?;
        let (word, length) = (
            u64::from_le_bytes(*bytes.first_chunk()?),
            bytes.iter().position(|&it| it <= b'"' || it == b'\\'),
        );
        let key = match length.filter(|&length| length > 0 && bytes[length] == b'"') {
            Some(length) => {
                self.at += length + 1;
                word & u64::MAX >> (64 - 8 * length)
            }
            None => {
                self.rest_of_string()?;
                self.long_key =
                    Some(&self.text[start..self.at - 1]).filter(|it| !it.contains(&b'\\'))?;
                LONG_KEY
            }
        };
        self.eat(b':')?.then_some(key)
    }

    #[inline(always)]
    fn rest_of_string(&mut self) -> Option<()> {
        loop {
            let window = self.window()?;
            let special = window.equal_to(b'"') | window.equal_to(b'\\') | window.within(0, 0x1f);
            self.at += special.trailing_zeros() as usize;
            match self.text[self.at..] {
                _ if special == 0 => {}
                [b'"', ..] => break self.at += 1,
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => self.at += 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => {
                    self.at += 6
                }
                _ => return None,
            }
        }
        Some(())
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<usize> {
        let count = self.window()?.digits().trailing_ones() as usize;
        self.at += count;
        (1..WIDTH).contains(&count).then_some(count)
    }

    /// The next value as it is written.
    #[inline(always)]
    pub fn value(&mut self) -> Option<&'a [u8]> {
        let (first, start) = (self.peek()?, self.at);
        if first == b'"' {
            self.at += 1;
            self.rest_of_string()?;
        } else if first.is_ascii_digit() {
            (self.digits()? == 1 || first != b'0').then_some(())?;
            if self.text[self.at] == b'.' {
                self.at += 1;
                self.digits()?;
            }
        } else {
            self.at += length_of_any(&self.text[start..])?;
            self.has_lines = true;
        }
        Some(&self.text[start..self.at])
    }
}

#[inline(never)]
fn length_of_any(text: &[u8]) -> Option<usize> {
    let length = Extent::default().feed(text)?;
    serde_json::from_slice::<serde::de::IgnoredAny>(&text[..length]).ok().map(|_| length)
}
