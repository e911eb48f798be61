//! A chunk's metadata: the fields of each type. They differ between JDKs, so none is assumed.
//!
//! The record is a table of strings and then a tree of elements, as in
//! `root > metadata > class(name, id) > field(name, class, constantPool, dimension)`.

use ahash::HashMap;

use super::cursor::{Cursor, Decoded};

use super::value::append_string;

/// Any number of types could share one long name.
const MOST_NAME_BYTES: usize = 256;

/// An event type that the caller knows.
#[derive(Clone, Copy)]
pub(crate) struct KnownEvent {
    /// The caller's number for it.
    pub number: usize,
    /// The field that gets [`Role::Weight`].
    pub weight_field: Option<&'static str>,
}

/// How a value of a type is written.
#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Byte,
    Number,
    /// A float, with its size.
    Fixed(u8),
    String,
    Fields,
}

/// What a field that we read means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Time,
    Thread,
    Stack,
    State,
    /// The class that an event allocated, waited for or threw.
    Subject,
    Weight,
    /// From the event's start to its end, or to the last sample of a batch.
    Duration,
    /// How many events a sampled one stands for.
    Scale,
    Truncated,
    Frames,
    Method,
    Line,
    /// A method's class, or how a frame was running.
    Type,
    /// The text that a constant stands for.
    Name,
    Descriptor,
    JavaName,
    OsName,
    OsId,
    Virtual,
    /// The event type that a setting is for.
    Id,
    /// The value of a setting.
    Setting,
}

impl Role {
    fn of(field: &[u8]) -> Option<Self> {
        Some(match field {
            b"startTime" => Self::Time,
            b"duration" => Self::Duration,
            b"weight" => Self::Scale,
            b"sampledThread" | b"eventThread" => Self::Thread,
            b"stackTrace" => Self::Stack,
            b"state" => Self::State,
            b"objectClass" | b"monitorClass" | b"parkedClass" | b"thrownClass" => Self::Subject,
            b"truncated" => Self::Truncated,
            b"frames" => Self::Frames,
            b"method" => Self::Method,
            b"lineNumber" => Self::Line,
            b"type" => Self::Type,
            b"name" | b"string" | b"description" => Self::Name,
            b"descriptor" => Self::Descriptor,
            b"javaName" => Self::JavaName,
            b"osName" => Self::OsName,
            b"osThreadId" => Self::OsId,
            b"virtual" => Self::Virtual,
            b"id" => Self::Id,
            b"value" => Self::Setting,
            _ => return None,
        })
    }
}

pub(crate) struct Field {
    pub role: Option<Role>,
    pub type_id: u64,
    /// `None` if its type is not declared. The key of a constant is a number.
    pub encoding: Option<Encoding>,
    pub is_constant: bool,
    pub is_array: bool,
}

pub(crate) struct Type {
    /// Its place in the schema.
    pub index: usize,
    pub name: String,
    /// The value of its setting `throttle` unless a recording gives another.
    pub default_throttle: String,
    pub encoding: Encoding,
    pub fields: Vec<Field>,
    pub event: Option<KnownEvent>,
    has_thread: bool,
}

fn bounded(text: &[u8]) -> String {
    String::from_utf8_lossy(&text[..text.len().min(MOST_NAME_BYTES)]).into_owned()
}

impl Type {
    fn named(index: usize, name: &[u8], event: Option<KnownEvent>) -> Self {
        let encoding = match name {
            b"boolean" | b"byte" => Encoding::Byte,
            b"char" | b"short" | b"int" | b"long" => Encoding::Number,
            b"float" => Encoding::Fixed(4),
            b"double" => Encoding::Fixed(8),
            b"java.lang.String" => Encoding::String,
            _ => Encoding::Fields,
        };
        let (default_throttle, fields, has_thread) = Default::default();
        Self { index, name: bounded(name), default_throttle, encoding, fields, event, has_thread }
    }

    pub fn has(&self, role: Role) -> bool {
        self.fields.iter().any(|field| field.role == Some(role))
    }
}

#[derive(Default)]
pub(crate) struct Schema {
    types: HashMap<u64, Type>,
    /// Every type's index is below this.
    pub type_count: usize,
    /// The type whose pool a string may refer to.
    pub string_id: u64,
}

/// An element of the tree, with the attributes that we need.
#[derive(Default)]
struct Element<'a> {
    tag: &'a [u8],
    name: &'a [u8],
    default_value: &'a [u8],
    /// A class's own, or that of a field's class.
    type_id: Option<u64>,
    is_constant: bool,
    is_array: bool,
    children: u64,
}

/// The table of strings, one after another.
struct Strings {
    text: Vec<u8>,
    /// Where each starts, and where the last ends.
    bounds: Vec<usize>,
}

impl Strings {
    fn read(cursor: &mut Cursor<'_>) -> Decoded<Self> {
        let (mut text, mut bounds) = (Vec::new(), vec![0]);
        for _ in 0..cursor.number()? {
            append_string(cursor, &mut text)?;
            bounds.push(text.len());
        }
        Ok(Self { text, bounds })
    }

    fn get(&self, index: u64) -> Option<&[u8]> {
        let &[start, end] = self.bounds.get(usize::try_from(index).ok()?..)?.first_chunk()?;
        Some(&self.text[start..end])
    }
}

fn read_element<'a>(cursor: &mut Cursor<'_>, strings: &'a Strings) -> Decoded<Element<'a>> {
    let string = |cursor: &mut Cursor<'_>| {
        let found = strings.get(cursor.number()?);
        found.ok_or_else(|| cursor.fault("the metadata refers to a string that it does not have"))
    };
    let mut element = Element { tag: string(cursor)?, ..Element::default() };
    for _ in 0..cursor.number()? {
        match (string(cursor)?, string(cursor)?) {
            (b"name", name) => element.name = name,
            (b"defaultValue", value) => element.default_value = value,
            (b"id" | b"class", digits) if digits.len() <= 20 => {
                element.type_id = str::from_utf8(digits).ok().and_then(|it| it.parse().ok())
            }
            (b"constantPool", value) => element.is_constant = value == b"true",
            (b"dimension", value) => element.is_array = value != b"0",
            _ => {}
        }
    }
    element.children = cursor.number()?;
    Ok(element)
}

impl Schema {
    /// From the body of a metadata record.
    pub fn read(mut cursor: Cursor<'_>, known: fn(&[u8]) -> Option<KnownEvent>) -> Decoded<Self> {
        // Its time, duration and serial number.
        (0..3).try_for_each(|_| cursor.number().map(drop))?;
        let strings = Strings::read(&mut cursor)?;
        let (mut schema, mut class_id, mut elements_left) = (Self::default(), 0, 1u64);
        // The elements come in preorder, so a field belongs to the last class.
        while elements_left > 0 {
            let element = read_element(&mut cursor, &strings)?;
            elements_left = (elements_left - 1).saturating_add(element.children);
            match (element.tag, element.type_id) {
                (b"class", Some(id)) => {
                    let class = Type::named(schema.type_count, element.name, known(element.name));
                    schema.add_class(id, class);
                    class_id = id;
                }
                (b"field", Some(id)) => schema.add_field(class_id, id, &element),
                (b"setting", _) if element.name == b"throttle" => {
                    if let Some(class) = schema.types.get_mut(&class_id) {
                        class.default_throttle = bounded(element.default_value);
                    }
                }
                (b"class" | b"field", None) => {
                    return Err(cursor.fault("a class or field in the metadata has no type"));
                }
                _ => {}
            }
        }
        schema.settle_encodings();
        Ok(schema)
    }

    fn add_class(&mut self, id: u64, class: Type) {
        if matches!(class.encoding, Encoding::String) {
            self.string_id = id;
        }
        self.types.insert(id, class);
        self.type_count += 1;
    }

    fn add_field(&mut self, class_id: u64, type_id: u64, element: &Element<'_>) {
        let Some(class) = self.types.get_mut(&class_id) else { return };
        let Element { name, is_constant, is_array, .. } = *element;
        let weight = class.event.and_then(|event| event.weight_field);
        let is_weight = weight.is_some_and(|it| it.as_bytes() == name);
        let mut role = if is_weight { Some(Role::Weight) } else { Role::of(name) };
        // Beside the thread that was sampled, that of the event is the sampler's.
        if name == b"eventThread" && std::mem::replace(&mut class.has_thread, true) {
            role = None;
        } else if name == b"sampledThread" {
            class.has_thread = true;
        } else if name == b"timeSpan" && class.event.is_some() {
            role = Some(Role::Duration);
        }
        class.fields.push(Field { role, type_id, encoding: None, is_constant, is_array });
    }

    /// A field's type may be declared after it.
    fn settle_encodings(&mut self) {
        let encodings: HashMap<_, _> =
            self.types.iter().map(|(id, it)| (*id, it.encoding)).collect();
        for field in self.types.values_mut().flat_map(|it| &mut it.fields) {
            field.encoding = match field.is_constant {
                true => Some(Encoding::Number),
                false => encodings.get(&field.type_id).copied(),
            };
        }
    }

    /// The type of a field of a known event.
    pub fn type_of_field(&self, event: usize, role: Role) -> Option<u64> {
        let types = self.types.values().filter(|it| it.event.is_some_and(|it| it.number == event));
        let fields = types.flat_map(|it| &it.fields).filter(|field| field.role == Some(role));
        fields.map(|field| field.type_id).min()
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.types.values()
    }

    #[inline]
    pub fn get(&self, type_id: u64) -> Option<&Type> {
        self.types.get(&type_id)
    }
}
