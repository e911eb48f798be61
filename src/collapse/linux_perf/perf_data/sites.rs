//! Addresses in modules, each named once.

use std::ops::Range;
use std::sync::Arc;

use ahash::HashMap;

use crate::collapse::linux_perf::names::{Frame, Namer, Source};
use crate::collapse::linux_perf::options::Options;
use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::engine::samples::{CachedFrame, FrameCache, OpenStack};
use crate::model::UNKNOWN;
use crate::recording::perf::memory::Mapping;
use crate::recording::perf::symbols::{Place, Search};
use crate::recording::perf::unwind::{Processor, Rule, Scratch, State, Stop};

/// A return address follows a call, which may be the last instruction of its function or line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Interrupted,
    ReturnInChain,
    ReturnUnwound,
}

/// An address in a stack.
#[derive(Clone, Copy)]
pub(super) struct Address<'a> {
    pub value: u64,
    pub mapping: Option<&'a Mapping>,
    pub role: Role,
    pub is_java: bool,
}

impl Address<'_> {
    pub const UNKNOWN: Self =
        Self { value: u64::MAX, mapping: None, role: Role::Interrupted, is_java: false };

    #[inline]
    fn offset(&self) -> u64 {
        self.value.wrapping_add(self.mapping.map_or(0, |mapping| mapping.shift))
    }

    /// The instruction's address, as the module's tables have it.
    fn in_tables(&self, search: &Search) -> Option<u64> {
        let offset = self.offset().wrapping_sub((self.role != Role::Interrupted).into());
        self.mapping?.module.contents(search).address_of(offset)
    }

    fn function(&self, search: &Search) -> Option<Arc<[u8]>> {
        let (module, at) = (&self.mapping?.module, self.in_tables(search)?);
        // Code can return to a label, as a signal handler does. perf shows that label in a chain.
        let label = || {
            let next = at.checked_add(1).filter(|_| self.role != Role::Interrupted)?;
            module.contents(search).has_label_at(next).then(|| module.function_at(next, search))?
        };
        match self.role {
            Role::ReturnInChain => label().or_else(|| module.function_at(at, search)),
            _ => module.function_at(at, search).or_else(label),
        }
    }
}

pub(super) struct Site {
    /// In `Sites::frames`, innermost first.
    frames: Range<u32>,
    pub has_symbol: bool,
    /// `None` until it is needed.
    rule: Option<Rule>,
}

pub(super) struct Sites<'a> {
    options: &'a Options,
    search: &'a Search,
    pub namer: Namer<'a>,
    pub cache: FrameCache,
    /// By offset, and by module with the address's role and language.
    places: HashMap<(u64, u64), u32>,
    sites: Vec<Site>,
    frames: Vec<CachedFrame>,
    scratch: Scratch,
}

/// Its place among the sites.
#[derive(Clone, Copy)]
pub(super) struct SiteId(u32);

impl<'a> Sites<'a> {
    pub fn new(options: &'a Options, search: &'a Search) -> Self {
        Self {
            options,
            search,
            namer: Namer::new(options),
            cache: FrameCache::default(),
            places: HashMap::default(),
            sites: Vec::new(),
            frames: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    pub fn get(&self, SiteId(id): SiteId) -> &Site {
        &self.sites[id as usize]
    }

    /// Puts the frames of an address on `stack`.
    #[inline]
    pub fn push(
        &mut self,
        address: Address<'_>,
        stack: &mut OpenStack,
        stacks: &mut Stacks,
    ) -> Result<SiteId> {
        let module = address.mapping.map_or(0, |mapping| mapping.module.id);
        // A broken chain has any number of addresses, and they are all one frame.
        let offset = if module == 0 && !self.options.include_addrs { 0 } else { address.offset() };
        let flags = (address.role as u64) << 33 | u64::from(address.is_java) << 32;
        let key = (offset, u64::from(module) | flags);
        let id = match self.places.get(&key) {
            Some(&id) => SiteId(id),
            None => self.add(key, address, stacks)?,
        };
        let Range { start, end } = self.get(id).frames;
        self.frames[start as usize..end as usize]
            .iter()
            .try_for_each(|&frame| stack.push(frame))?;
        Ok(id)
    }

    #[inline(never)]
    fn add(
        &mut self,
        key: (u64, u64),
        address: Address<'_>,
        stacks: &mut Stacks,
    ) -> Result<SiteId> {
        let (search, module) = (self.search, address.mapping.map(|mapping| &*mapping.module));
        let found = module.zip(address.in_tables(search));
        let function = address.function(search);
        let mut places = found
            .map(|(module, at)| module.contents(search).places(at, search))
            .unwrap_or_default();
        if !self.options.inline {
            places.truncate(1);
        }
        let outermost = places.pop().unwrap_or_default();
        let spelled = if self.options.include_addrs {
            format!("{:x}", address.offset())
        } else {
            String::new()
        };
        let module = Some(module.map_or(UNKNOWN.as_bytes(), |module| &module.name));
        let start = self.frames.len() as u32;
        let inlined = places.iter().map(|place| (&place.function[..], place, true));
        let own = (function.as_deref().unwrap_or_default(), &outermost, false);
        for (symbol, Place { file, line, .. }, is_inlined) in inlined.chain([own]) {
            let symbol = if symbol.is_empty() { UNKNOWN.as_bytes() } else { symbol };
            let frame = Frame { address: spelled.as_bytes(), symbol, module };
            let source = Source { module: b"", file: file.as_bytes(), line: *line, is_inlined };
            let Self { namer, cache, frames, .. } = self;
            frames.push(namer.frame_with_source(
                &frame,
                &source,
                address.is_java,
                cache,
                stacks,
            )?);
        }
        let id = self.sites.len() as u32;
        let frames = start..self.frames.len() as u32;
        self.sites.push(Site { frames, has_symbol: function.is_some(), rule: None });
        self.places.insert(key, id);
        Ok(SiteId(id))
    }

    #[inline]
    pub fn rule(
        &mut self,
        SiteId(id): SiteId,
        address: Address<'_>,
        processor: &Processor,
    ) -> &Rule {
        let Self { sites, search, scratch, .. } = self;
        sites[id as usize].rule.get_or_insert_with(|| {
            let tables =
                address.mapping.and_then(|it| it.module.contents(search).call_frames.as_ref());
            let found = tables.zip(address.in_tables(search));
            found.map_or(Rule::Missing, |(tables, at)| tables.rule(at, processor, scratch))
        })
    }

    /// Moves `state` from `address` to its caller.
    #[inline]
    pub fn step(
        &mut self,
        id: SiteId,
        address: Address<'_>,
        state: &mut State<'_>,
    ) -> Result<(), Stop> {
        let rule = self.rule(id, address, state.processor);
        if !matches!(rule, Rule::Intricate) {
            return state.step(rule);
        }
        let tables =
            address.mapping.and_then(|it| it.module.contents(self.search).call_frames.as_ref());
        let (tables, at) = tables.zip(address.in_tables(self.search)).ok_or(Stop::Lost)?;
        tables.step(at, state, &mut self.scratch)
    }
}
