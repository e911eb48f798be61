//! Tooltips and links for frames, from the attribute files of inferno and FlameGraph.

use std::collections::{BTreeSet, HashMap};

use crate::output::report::svg::Text;

/// What to add to the frames of some names.
#[derive(Clone, Debug, Default)]
pub struct Links {
    by_name: HashMap<String, Link>,
    unknown_keys: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Link {
    pub title: Option<String>,
    /// The attributes of an `<a>` around the frame; empty if there are none.
    pub attributes: String,
}

impl Links {
    /// Reads lines of a name and then `KEY=VALUE` pairs, with tabs between them. The keys are
    /// `title`, `href`, `target`, `id` and `class`.
    pub fn parse(text: &str) -> Self {
        let mut links = Self::default();
        for (name, pairs) in text.lines().filter_map(|line| line.split_once('\t')) {
            let pairs = pairs.split('\t').filter(|pair| !pair.trim().is_empty());
            let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
            let mut link = Link::default();
            for (key, value) in std::collections::BTreeMap::from_iter(pairs) {
                let value = value.trim_matches('"');
                match key {
                    "title" => link.title = Some(value.into()),
                    "href" | "target" | "id" | "class" => {
                        link.attributes += &format!(r#" {key}="{}""#, Text(value))
                    }
                    _ => _ = links.unknown_keys.insert(key.into()),
                }
            }
            links.by_name.insert(name.into(), link);
        }
        links
    }

    /// The keys that were passed over.
    pub fn unknown_keys(&self) -> impl Iterator<Item = &str> {
        self.unknown_keys.iter().map(String::as_str)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Link> {
        self.by_name.get(name)
    }
}
