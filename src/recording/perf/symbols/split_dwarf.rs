//! The units that `-gsplit-dwarf` leaves in `.dwo` files, or that `dwp` has packed into one.

use std::path::{Path, PathBuf};

use addr2line::SplitDwarfLoad;
use gimli::{Dwarf, DwarfPackage, LittleEndian};

use super::elf::{Bytes, Elf};
use super::files::as_path;
use super::search::Search;

pub(crate) struct SplitDwarf {
    /// On the recorded machine.
    program: PathBuf,
    /// On this machine.
    debug_file: PathBuf,
    /// `None` until a unit is needed.
    packages: Option<Vec<DwarfPackage<Bytes>>>,
}

fn open_package(path: &Path) -> Option<DwarfPackage<Bytes>> {
    let (mut file, empty) = (Elf::open(path)?, Bytes::new([].into(), LittleEndian));
    DwarfPackage::load(|id| gimli::Result::Ok(file.dwarf_section(id.dwo_name())), empty).ok()
}

/// `None` if the file is from another build.
fn open_unit(path: &Path, wanted: &SplitDwarfLoad<Bytes>) -> Option<Dwarf<Bytes>> {
    let mut file = Elf::open(path)?;
    let mut dwarf = Dwarf::load(|id| gimli::Result::Ok(file.dwarf_section(id.dwo_name()))).ok()?;
    dwarf.make_dwo(&wanted.parent);
    let id = dwarf.unit(dwarf.units().next().ok()??).ok()?.dwo_id;
    (id == Some(wanted.dwo_id)).then_some(dwarf)
}

impl SplitDwarf {
    pub fn new(program: &Path, debug_file: &Path) -> Self {
        Self { program: program.to_owned(), debug_file: debug_file.to_owned(), packages: None }
    }

    pub fn find(
        &mut self,
        wanted: &SplitDwarfLoad<Bytes>,
        search: &Search,
    ) -> Option<Dwarf<Bytes>> {
        let Self { program, debug_file, packages } = self;
        let packages = packages.get_or_insert_with(|| {
            let mut paths = search.places(&program.with_added_extension("dwp"), true);
            paths.push(debug_file.with_extension("dwp"));
            paths.dedup();
            paths.iter().filter_map(|path| open_package(path)).collect()
        });
        let packed =
            packages.iter().find_map(|it| it.find_cu(wanted.dwo_id, &wanted.parent).ok()?);
        packed.or_else(|| {
            let name = as_path(wanted.path.as_ref()?)?;
            let built_in =
                wanted.comp_dir.as_ref().and_then(|it| as_path(it)).unwrap_or("".as_ref());
            // A build's directory may be relative, or may have moved with the program.
            let beside = program.parent()?;
            let paths = [beside.join(built_in), beside.to_owned()].map(|it| it.join(name));
            let paths = paths.into_iter().chain(name.file_name().map(|it| beside.join(it)));
            paths.flat_map(|it| search.places(&it, true)).find_map(|it| open_unit(&it, wanted))
        })
    }
}
