//! The JSON of a profile. Gecko's tables are rows with a schema, and the processed ones are columns.

use super::libraries::Library;
use crate::diagnostics::Result;
use crate::input::json::Json;

const MOST_NESTED_PROCESSES: usize = 8;
/// What is used of any table. Gecko writes those that matter among the first of each row.
const KEYS: [&str; 18] = [
    "schema",
    "data",
    "weightType",
    "stack",
    "time",
    "timeDeltas",
    "weight",
    "prefix",
    "prefixOffset",
    "frame",
    "location",
    "address",
    "func",
    "name",
    "resource",
    "fileName",
    "lineNumber",
    "lib",
];
const WIDEST_ROW: usize = 12;

#[derive(Default)]
pub(super) struct Table {
    /// Each name with its place in `columns`, where NaN stands for no number.
    names: Vec<(&'static str, usize)>,
    columns: Vec<Vec<f64>>,
    pub weight_type: String,
}

fn number(json: &mut Json<'_, '_>) -> Result<f64> {
    Ok(str::from_utf8(json.value()?).ok().and_then(|it| it.parse().ok()).unwrap_or(f64::NAN))
}

impl Table {
    fn column(&self, name: &str) -> Option<&Vec<f64>> {
        self.columns.get(self.names.iter().find(|it| it.0 == name)?.1)
    }

    pub fn len(&self, name: &str) -> usize {
        self.column(name).map_or(0, Vec::len)
    }

    pub fn get(&self, name: &str, row: usize) -> Option<f64> {
        self.column(name)?.get(row).copied().filter(|it| it.is_finite())
    }

    /// -1 stands for none, as `null` does.
    pub fn index(&self, name: &str, row: usize) -> Option<usize> {
        self.get(name, row).filter(|&it| it >= 0.0).map(|it| it as usize)
    }

    fn read_rows(&mut self, json: &mut Json<'_, '_>) -> Result<()> {
        let mut rows = 0;
        json.for_each_item(|json| {
            let mut at = 0;
            json.for_each_item(|json| {
                let value = number(json)?;
                at += 1;
                self.columns.resize(self.columns.len().max(at.min(WIDEST_ROW)), Vec::new());
                if let Some(column) = self.columns.get_mut(at - 1) {
                    column.resize(rows, f64::NAN);
                    column.push(value);
                }
                Ok(())
            })?;
            rows += 1;
            Ok(())
        })
    }

    fn read(&mut self, json: &mut Json<'_, '_>) -> Result<()> {
        json.for_each_key(&KEYS, |json, key| match key {
            "weightType" => json.string().map(|it| self.weight_type = it),
            "schema" => json.for_each_key(&KEYS, |json, key| {
                json.count("a column's place").map(|it| self.names.push((key, it as usize)))
            }),
            "data" => self.read_rows(json),
            _ => {
                let mut column = Vec::new();
                json.for_each_item(|json| number(json).map(|it| column.push(it)))?;
                self.names.push((key, self.columns.len()));
                self.columns.push(column);
                Ok(())
            }
        })
    }
}

/// What stacks are made of. Newer versions share some or all of it among the threads.
#[derive(Default)]
pub(super) struct Tables {
    pub stacks: Table,
    pub frames: Table,
    pub functions: Table,
    pub resources: Table,
    pub strings: Vec<String>,
}

#[derive(Default)]
pub(super) struct Thread {
    pub name: String,
    pub samples: Table,
    pub tables: Tables,
}

#[derive(Default)]
pub(super) struct Process {
    pub interval_ms: Option<f64>,
    pub start_ms: f64,
    pub libraries: Vec<Library>,
    pub threads: Vec<Thread>,
    pub shared: Tables,
}

impl Thread {
    fn read(json: &mut Json<'_, '_>) -> Result<Self> {
        const KEYS: [&str; 8] = [
            "name",
            "samples",
            "stackTable",
            "frameTable",
            "funcTable",
            "resourceTable",
            "stringArray",
            "stringTable",
        ];
        let mut thread = Self::default();
        json.for_each_key(&KEYS, |json, key| match key {
            "name" => json.string().map(|it| thread.name = it),
            "samples" => thread.samples.read(json),
            "stackTable" => thread.tables.stacks.read(json),
            "frameTable" => thread.tables.frames.read(json),
            "funcTable" => thread.tables.functions.read(json),
            "resourceTable" => thread.tables.resources.read(json),
            _ => json.for_each_item(|json| json.string().map(|it| thread.tables.strings.push(it))),
        })?;
        Ok(thread)
    }
}

impl Process {
    /// Adds the process that comes next to `all`, and those inside it.
    pub fn read(json: &mut Json<'_, '_>, depth: usize, all: &mut Vec<Self>) -> Result<()> {
        let mut process = Self::default();
        json.for_each_key(
            &["meta", "libs", "threads", "shared", "processes"],
            |json, key| match key {
                "meta" => json.for_each_key(&["interval", "startTime"], |json, key| {
                    let ms = Some(number(json)?).filter(|it| it.is_finite());
                    if key == "interval" {
                        process.interval_ms = ms
                    } else {
                        process.start_ms = ms.unwrap_or(0.0)
                    }
                    Ok(())
                }),
                "libs" => json.for_each_item(|json| {
                    let library = serde_json::from_slice(json.value()?);
                    library.map(|it| process.libraries.push(it)).map_err(|it| json.error(it))
                }),
                "threads" => {
                    json.for_each_item(|json| Thread::read(json).map(|it| process.threads.push(it)))
                }
                "shared" => Thread::read(json).map(|it| process.shared = it.tables),
                _ if depth == MOST_NESTED_PROCESSES => {
                    Err(json.error("processes are nested too deeply"))
                }
                _ => json.for_each_item(|json| Self::read(json, depth + 1, all)),
            },
        )?;
        all.push(process);
        Ok(())
    }
}
