//! The part of Python's marshal format that pstats uses: numbers, strings, tuples and dictionaries.

use std::io::{self, Read};
use std::rc::Rc;

use crate::diagnostics::{Error, Limit, Result, limits};

/// The value may be referred to later, by its place among those that have this flag.
pub(super) const IS_NUMBERED: u8 = 0x80;
/// pstats nests four deep.
const DEEPEST: usize = 6;

#[derive(Clone)]
pub(super) enum Value {
    /// It ends a dictionary.
    Null,
    Number(f64),
    Text(Rc<str>),
    Tuple(Rc<[Value]>),
    /// Keys and values in turn. It cannot be referred to, or a small file could stand for a vast one.
    Dictionary(Rc<[Value]>),
}

pub(super) struct Reader<R> {
    bytes: R,
    pub offset: u64,
    numbered: Vec<Value>,
}

impl<R: Read> Reader<R> {
    pub fn new(bytes: R) -> Self {
        Self { bytes, offset: 0, numbered: Vec::new() }
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::malformed(cause).at_offset(self.offset)
    }

    fn fill(&mut self, buffer: &mut [u8]) -> Result<()> {
        match self.bytes.read_exact(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(self.error("the input is cut short"))
            }
            read => Ok(read.map(|()| self.offset += buffer.len() as u64)?),
        }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn length(&mut self, is_short: bool) -> Result<usize> {
        Ok(if is_short {
            self.array::<1>()?[0].into()
        } else {
            u32::from_le_bytes(self.array()?) as usize
        })
    }

    pub fn is_at_end(&mut self) -> bool {
        self.array::<1>().is_err()
    }

    pub fn value(&mut self, depth: usize) -> Result<Value> {
        let [code] = self.array()?;
        let place = (code & IS_NUMBERED > 0).then_some(self.numbered.len());
        self.numbered.extend(place.map(|_| Value::Null));
        let value = match code & !IS_NUMBERED {
            _ if depth > DEEPEST => {
                return Err(self.error("values are nested more deeply than in a profile"));
            }
            b'0' => Value::Null,
            b'i' => Value::Number(i32::from_le_bytes(self.array()?).into()),
            b'I' => Value::Number(i64::from_le_bytes(self.array()?) as f64),
            b'g' => Value::Number(f64::from_le_bytes(self.array()?)),
            // Digits of 15 bits, the least first. The sign is that of their count.
            b'l' => {
                let (count, mut sum) = (i32::from_le_bytes(self.array()?), 0.0);
                for place in 0..count.saturating_abs() {
                    sum += f64::from(u16::from_le_bytes(self.array()?)) * 32768f64.powi(place);
                }
                Value::Number(sum.copysign(count.into()))
            }
            code @ (b's' | b't' | b'u' | b'a' | b'A' | b'z' | b'Z') => {
                let length = self.length(matches!(code, b'z' | b'Z'))?;
                let mut text =
                    vec![
                        0;
                        Some(length).filter(|&it| it <= limits::NAME_BYTES).ok_or(Limit::Name)?
                    ];
                self.fill(&mut text)?;
                Value::Text(String::from_utf8_lossy(&text).into())
            }
            code @ (b'(' | b')') => {
                let items = (0..self.length(code == b')')?).map(|_| self.value(depth + 1));
                Value::Tuple(items.collect::<Result<Vec<_>>>()?.into())
            }
            b'{' => {
                let mut items = Vec::new();
                loop {
                    match self.value(depth + 1)? {
                        Value::Null => return Ok(Value::Dictionary(items.into())),
                        key => items.extend([key, self.value(depth + 1)?]),
                    }
                }
            }
            b'r' => {
                let place = self.length(false)?;
                let has_dictionary = |it: &[Value]| {
                    it.len() > 5 || it.iter().any(|it| matches!(it, Value::Dictionary(_)))
                };
                match self.numbered.get(place) {
                    None | Some(Value::Null) => {
                        return Err(self.error("a reference leads to no value"));
                    }
                    Some(Value::Tuple(items)) if has_dictionary(items) => {
                        return Err(self.error("two functions share one record"));
                    }
                    Some(value) => value.clone(),
                }
            }
            code => {
                return Err(self
                    .error(format_args!("no profile has a value of type {:?}", char::from(code))));
            }
        };
        place.inspect(|&it| self.numbered[it] = value.clone());
        Ok(value)
    }
}
