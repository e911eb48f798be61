//! The tree of the outputs' paths.
//!
//! Nearly every file has a name of its own, so the first use of a name needs no search among its siblings.

use ahash::HashMap;

use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::model::{Interner, NameId, NodeId, Parts, check_depth};
use crate::scan::bytes::rsplit_once;

#[derive(Default)]
pub(super) struct Outputs {
    /// By name: the parent and the node of its first use.
    first_uses: Vec<[NodeId; 2]>,
    later_uses: HashMap<(NodeId, NameId), NodeId>,
    directories: Interner,
    directory_nodes: Vec<NodeId>,
}

impl Outputs {
    #[inline]
    fn child(&mut self, parent: NodeId, name: NameId, stacks: &mut Stacks) -> Result<NodeId> {
        let node = match self.first_uses.get(name.0 as usize) {
            Some(&[known, node]) if known == parent => node,
            Some(_) => match self.later_uses.get(&(parent, name)) {
                Some(&node) => node,
                None => *self
                    .later_uses
                    .entry((parent, name))
                    .or_insert(stacks.new_child(parent, name)?),
            },
            None => {
                let node = stacks.new_child(parent, name)?;
                self.first_uses.push([parent, node]);
                node
            }
        };
        Ok(node)
    }

    /// `stacks` must get names and nodes from here alone.
    #[inline]
    pub fn node(&mut self, output: &[u8], stacks: &mut Stacks) -> Result<NodeId> {
        let (directory, file) =
            rsplit_once(output, b'/').filter(|it| !it.1.is_empty()).unwrap_or((b"", output));
        let number = self.directories.intern(directory)? as usize;
        if number == self.directory_nodes.len() {
            let mut node = NodeId::ROOT;
            for (depth, name) in
                directory.split(|&byte| byte == b'/').filter(|it| !it.is_empty()).enumerate()
            {
                check_depth(depth + 2)?;
                node = self.child(node, stacks.intern(name)?, stacks)?;
            }
            self.directory_nodes.push(node);
        }
        let name = stacks.intern_with(file, || Parts {
            file: output,
            start: Some([0, 0]),
            ..Parts::default()
        })?;
        self.child(self.directory_nodes[number], name, stacks)
    }
}
