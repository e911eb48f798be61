//! The source keeps to the layout that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use walkdir::WalkDir;

/// A file may import from its own folder and from those before it.
const FOLDERS: [&str; 12] = [
    "diagnostics",
    "scan",
    "names",
    "recording",
    "model",
    "input",
    "engine",
    "collapse",
    "detect",
    "transform",
    "output",
    "cli",
];

/// The path of each file under `src/`, and its code without comments, re-exports, features and tests.
fn sources() -> Vec<(Vec<String>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = WalkDir::new(&root).into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let parts = entry.path().strip_prefix(&root).unwrap().iter();
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        let is_code =
            |line: &&str| !["//", "pub use", "#[cfg"].iter().any(|it| line.trim().starts_with(it));
        let code = lines.filter(is_code);
        (
            parts.map(|part| part.to_str().unwrap().into()).collect(),
            code.collect::<Vec<_>>().join("\n"),
        )
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

/// The word after each `prefix`.
fn named_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let is_end = |c: char| !c.is_alphanumeric() && c != '_';
    code.split(prefix).skip(1).map(move |rest| rest.split(is_end).next().unwrap())
}

#[test]
fn imports_follow_the_flow_of_data() {
    let rank = |folder: &str| FOLDERS.iter().position(|known| *known == folder);
    for (path, code) in sources() {
        if matches!(&path[0][..], "lib.rs" | "main.rs") {
            continue;
        }
        let own = rank(&path[0]).unwrap_or_else(|| panic!("{path:?} is in no known folder"));
        for folder in named_after(&code, "crate::") {
            assert!(rank(folder).is_some_and(|rank| rank <= own), "{path:?} imports {folder:?}");
        }
    }
}

#[test]
fn no_format_imports_another_and_no_other_code_spells_its_name() {
    for (path, code) in sources() {
        for name in collapse_any::collapse::formats().iter().map(|info| info.name) {
            let module = name.replace('-', "_");
            let is_own = path.iter().any(|part| part.trim_end_matches(".rs") == module);
            if path[0] == "collapse" && !is_own {
                assert!(
                    named_after(&code, "collapse::").all(|it| it != module),
                    "{path:?}: {name}"
                );
            }
            // These are inferno's program names, and words that only happen to be the same.
            let may_spell = is_own || path.ends_with(&["drop_in.rs".into()]) || name == "sample";
            assert!(may_spell || !code.contains(&format!("\"{name}\"")), "{path:?} spells {name}");
        }
    }
}

#[test]
fn output_reads_stacks_only_through_a_view() {
    let is_output = |path: &[String]| path[0] == "output" && path[path.len() - 1].ends_with(".rs");
    for (path, code) in sources().into_iter().filter(|(path, _)| is_output(path)) {
        // rustfmt may break a line before any dot.
        let code = String::from_iter(code.lines().map(str::trim));
        for rest in code.split("stacks.").skip(1) {
            let after = rest.trim_start_matches(|c: char| c.is_lowercase() || c == '_');
            let member = &rest[..rest.len() - after.len()];
            assert!(member.is_empty() || after.starts_with('('), "{path:?} reads stacks.{member}");
        }
        for inside in ["View::new", "let Occurrences {", "= Occurrences {"] {
            assert!(!code.contains(inside), "{path:?} has `{inside}`");
        }
        let mut words = code.split(|c: char| !c.is_alphanumeric());
        assert_eq!(words.find(|word| ["Column", "Weights"].contains(word)), None, "{path:?}");
    }
}

type Module = Vec<String>;

/// Each path that a piece of code names, with the braces of `use` undone.
fn paths_in(code: &str) -> Vec<Vec<String>> {
    let spaced = code.replace("::", " :: ").replace('{', " { ").replace('}', " } ");
    let words = spaced.split(|c: char| !c.is_alphanumeric() && !"_:{}".contains(c));
    let (mut paths, mut path, mut prefixes) = (Vec::new(), Vec::new(), Vec::<Module>::new());
    let mut continues = false;
    for word in words
        .map(|it| if it == "::" { it } else { it.trim_matches(':') })
        .filter(|it| !it.is_empty())
    {
        match word {
            "::" => {}
            "{" => prefixes.push(if continues { path.clone() } else { Vec::new() }),
            "}" => _ = prefixes.pop(),
            _ if continues => path.push(word.to_owned()),
            _ => {
                let prefix = prefixes.last().cloned().unwrap_or_default();
                paths.push(std::mem::replace(&mut path, [prefix, vec![word.to_owned()]].concat()));
            }
        }
        continues = word == "::";
    }
    paths.into_iter().chain([path]).filter(|path| path.len() > 1).collect()
}

/// The file that defines what a path in the module `from` names, wherever it is re-exported.
fn definer<'a>(
    path: &[String],
    from: &Module,
    files: &'a BTreeMap<Module, String>,
) -> Option<&'a Module> {
    let mut module = if path[0] == "crate" { Vec::new() } else { from.clone() };
    for (at, word) in path.iter().enumerate().filter(|it| !["crate", "self"].contains(&&it.1[..])) {
        if word == "super" {
            module.pop();
        } else if files.contains_key(&[&module[..], std::slice::from_ref(word)].concat()) {
            module.push(word.clone());
        } else if at == 0 {
            return None;
        } else {
            let defines = |code: &str| {
                let kinds = ["struct ", "enum ", "trait ", "type ", "fn ", "const ", "static "];
                kinds.iter().any(|kind| named_after(code, kind).any(|name| name == word))
            };
            let found = files.iter().find(|(it, code)| it.starts_with(&module) && defines(code));
            return Some(found.or(files.get_key_value(&module))?.0);
        }
    }
    Some(files.get_key_value(&module)?.0)
}

#[test]
fn no_files_import_each_other() {
    let module = |(path, code): (Vec<String>, String)| {
        let parts = path
            .iter()
            .filter(|it| *it != "mod.rs")
            .map(|it| it.trim_end_matches(".rs").to_owned());
        path[path.len() - 1].ends_with(".rs").then(|| (parts.collect::<Module>(), code))
    };
    let files = BTreeMap::from_iter(sources().into_iter().filter_map(module));
    let imports_of = |from: &Module| {
        let is_code = |line: &&str| {
            !line.starts_with("pub(crate) use") && !line.starts_with("pub(super) use")
        };
        let paths = paths_in(&Vec::from_iter(files[from].lines().filter(is_code)).join("\n"));
        BTreeSet::from_iter(
            paths.iter().filter_map(|path| definer(path, from, &files)).filter(|it| *it != from),
        )
    };
    let mut imports = BTreeMap::from_iter(files.keys().map(|file| (file, imports_of(file))));
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 1000);
    // What is in no cycle can be peeled off, from one end or from the other.
    loop {
        let before = imports.clone();
        let is_imported = |file| before.values().any(|it| it.contains(file));
        imports
            .retain(|file, it| is_imported(*file) && it.iter().any(|it| before.contains_key(it)));
        if imports.len() == before.len() {
            break;
        }
    }
    let left = Vec::from_iter(imports.keys().copied());
    let in_cycles = imports.iter().map(|(file, it)| {
        format!("{file:?} -> {:?}", Vec::from_iter(it.iter().filter(|it| left.contains(it))))
    });
    assert_eq!(Vec::from_iter(in_cycles), [""; 0]);
}
