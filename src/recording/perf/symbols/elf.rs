//! An ELF file, of which only the sections that are asked for are read.

use std::borrow::Cow;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use gimli::{EndianArcSlice, LittleEndian};
use object::{
    Architecture, CompressedData, CompressedFileRange, CompressionFormat, Object, ObjectSection,
    ObjectSegment, ReadCache,
};

use super::files::open_regular;
use crate::recording::perf::file::BuildId;

/// Far more than the symbols of any program take. A few damaged bytes of xz can stand for any amount.
const MOST_EMBEDDED_BYTES: u32 = 512 << 20;

pub(crate) type Bytes = EndianArcSlice<LittleEndian>;

pub(crate) trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

pub(crate) struct Segment {
    offset: u64,
    size: u64,
    address: u64,
}

impl Segment {
    #[cfg(feature = "json")]
    pub fn base(&self) -> u64 {
        self.address.wrapping_sub(self.offset)
    }

    pub fn address_of(&self, offset: u64) -> Option<u64> {
        self.address.checked_add(offset.checked_sub(self.offset).filter(|&it| it < self.size)?)
    }
}

pub(crate) struct Section {
    pub name: String,
    pub index: usize,
    pub address: u64,
    pub size: u64,
    range: Option<CompressedFileRange>,
}

/// Another file that one names for its debug information.
pub(crate) struct Link<Check> {
    pub path: Vec<u8>,
    pub check: Check,
}

pub(crate) struct Elf {
    source: Box<dyn Source>,
    /// Where it was found on this machine, if it is a file.
    pub path: PathBuf,
    pub architecture: Architecture,
    pub is_64_bit: bool,
    pub build_id: Option<BuildId>,
    pub segments: Vec<Segment>,
    pub sections: Vec<Section>,
    /// With that file's CRC.
    pub debug_link: Option<Link<u32>>,
    /// To what `dwz` moved out of several debug files.
    pub shared_link: Option<Link<Option<BuildId>>>,
}

/// The rows of a table; none if it is damaged.
pub(crate) fn entries<T: object::Pod>(bytes: &[u8]) -> &[T] {
    object::slice_from_all_bytes(bytes).unwrap_or_default()
}

/// `.zdebug_info` is an older way to mark `.debug_info` as compressed.
fn plain_name(section: &str) -> String {
    section.strip_prefix(".zdebug_").map_or_else(|| section.into(), |rest| format!(".debug_{rest}"))
}

impl Elf {
    pub fn open(path: &Path) -> Option<Self> {
        Some(Self { path: path.to_owned(), ..Self::parse(open_regular(path)?)? })
    }

    pub fn parse(source: impl Source + 'static) -> Option<Self> {
        let cache = ReadCache::new(Box::new(source) as Box<dyn Source>);
        let file = object::File::parse(&cache).ok().filter(Object::is_little_endian)?;
        let segments = Vec::from_iter(file.segments().map(|segment| {
            let (offset, size) = segment.file_range();
            Segment { offset, size, address: segment.address() }
        }));
        let sections = Vec::from_iter(file.sections().map(|section| Section {
            name: plain_name(section.name().unwrap_or_default()),
            index: section.index().0,
            address: section.address(),
            size: section.size(),
            range: section.compressed_file_range().ok(),
        }));
        let debug_link = file
            .gnu_debuglink()
            .ok()
            .flatten()
            .map(|(path, check)| Link { path: path.into(), check });
        let shared_link = (file.gnu_debugaltlink().ok().flatten())
            .map(|(path, id)| Link { path: path.into(), check: BuildId::new(id) });
        let build_id = file.build_id().ok().flatten().and_then(BuildId::new);
        let (architecture, is_64_bit) = (file.architecture(), file.is_64());
        let source = cache.into_inner();
        let mut file = Self {
            source,
            path: PathBuf::new(),
            architecture,
            is_64_bit,
            build_id,
            segments,
            sections,
            debug_link,
            shared_link,
        };
        file.read_standard_link();
        Some(file)
    }

    /// DWARF 5 has its own link to a shared file. Both ends have the section, with one checksum.
    fn read_standard_link(&mut self) -> Option<()> {
        let section = self.read(".debug_sup");
        let [_, _, is_shared, rest @ ..] = &section[..] else { return None };
        let (path, rest) = rest.split_at(memchr::memchr(0, rest)?);
        // The path's NUL and the checksum's length come first.
        let check = BuildId::new(rest.get(2..)?);
        match is_shared {
            0 => self.shared_link = Some(Link { path: path.into(), check }),
            _ => self.build_id = check,
        }
        Some(())
    }

    /// MiniDebugInfo: a compressed file inside a stripped one, with the symbols that it lost.
    pub fn embedded_symbols(&mut self) -> Option<Self> {
        let (packed, mut image) = (self.read(".gnu_debugdata"), Vec::new());
        let reader =
            lzma_rust2::XzReader::new_mem_limit(&packed[..], false, MOST_EMBEDDED_BYTES >> 10);
        reader.take(MOST_EMBEDDED_BYTES.into()).read_to_end(&mut image).ok()?;
        Self::parse(Cursor::new(image))
    }

    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// A debug file lists the program's sections too, without their bytes.
    pub fn has(&self, name: &str) -> bool {
        self.section(name).and_then(|it| it.range).is_some_and(|it| it.compressed_size > 0)
    }

    /// Empty if the section is missing or damaged.
    pub fn read(&mut self, name: &str) -> Vec<u8> {
        self.section(name)
            .and_then(|it| it.range)
            .and_then(|it| self.read_range(it))
            .unwrap_or_default()
    }

    /// Empty without a name.
    pub fn dwarf_section(&mut self, name: Option<&str>) -> Bytes {
        Bytes::new(name.map(|name| self.read(name)).unwrap_or_default().into(), LittleEndian)
    }

    fn read_range(&mut self, range: CompressedFileRange) -> Option<Vec<u8>> {
        let CompressedFileRange { format, offset, compressed_size, uncompressed_size } = range;
        let length = self.source.seek(SeekFrom::End(0)).ok()?;
        offset.checked_add(compressed_size).filter(|&end| end <= length)?;
        let mut data = Vec::new();
        data.try_reserve_exact(compressed_size.try_into().ok()?).ok()?;
        self.source.seek(SeekFrom::Start(offset)).ok()?;
        self.source.by_ref().take(compressed_size).read_to_end(&mut data).ok()?;
        if format == CompressionFormat::None {
            return Some(data);
        }
        let compressed = CompressedData { format, data: &data, uncompressed_size };
        compressed.decompress().ok().map(Cow::into_owned)
    }

    pub fn crc(&mut self) -> Option<u32> {
        self.source.rewind().ok()?;
        let mut reader = flate2::CrcReader::new(&mut self.source);
        std::io::copy(&mut reader, &mut std::io::sink()).ok().map(|_| reader.crc().sum())
    }
}
