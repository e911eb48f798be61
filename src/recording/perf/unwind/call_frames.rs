//! A module's call frame information: the tables that say where each function keeps its caller.

use std::sync::OnceLock;

use gimli::{
    BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, EhFrameHdr, EndianSlice,
    EvaluationResult, FrameDescriptionEntry, LittleEndian, Location, Register, RegisterRule,
    UnwindContext, UnwindExpression, UnwindSection, UnwindTableRow, Value, Vendor,
};

use super::processor::Processor;
use super::state::{MOST_SAVED, REGISTERS, Rule, State, Stop};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = FrameDescriptionEntry<Bytes<'a>>;

/// The first address of each function, with the offset of its entry, by address.
type Index = Vec<(u64, usize)>;

const MOST_OPERATIONS: u32 = 1000;

/// Room for reading a table, which each thread keeps.
#[derive(Default)]
pub(crate) struct Scratch(Box<UnwindContext<usize>>);

pub(crate) struct CallFrames {
    bases: BaseAddresses,
    header: Vec<u8>,
    eh_frame: Vec<u8>,
    debug_frame: Vec<u8>,
    /// For `.eh_frame` without a header, and for `.debug_frame`.
    indexes: [OnceLock<Index>; 2],
}

/// What the tables say of one address.
struct UnwindRow<'a> {
    rules: &'a UnwindTableRow<usize>,
    /// The section that its expressions lie in.
    section: &'a [u8],
    entry: Entry<'a>,
}

fn index_of<'a>(section: &impl UnwindSection<Bytes<'a>>, bases: &BaseAddresses) -> Index {
    let (mut entries, mut index) = (section.entries(bases), Index::new());
    while let Ok(Some(entry)) = entries.next() {
        if let CieOrFde::Fde(entry) = entry
            && let Ok(entry) = entry.parse(UnwindSection::cie_from_offset)
        {
            index.push((entry.initial_address(), entry.offset()));
        }
    }
    index.sort_unstable();
    index
}

impl CallFrames {
    /// The first two come with their addresses.
    pub fn new(header: (u64, Vec<u8>), eh_frame: (u64, Vec<u8>), debug_frame: Vec<u8>) -> Self {
        let bases = BaseAddresses::default().set_eh_frame_hdr(header.0).set_eh_frame(eh_frame.0);
        Self {
            bases,
            header: header.1,
            eh_frame: eh_frame.1,
            debug_frame,
            indexes: Default::default(),
        }
    }

    fn indexed<'a, S: UnwindSection<Bytes<'a>>>(
        &self,
        section: &S,
        index: &OnceLock<Index>,
        address: u64,
    ) -> Option<Entry<'a>> {
        let index = index.get_or_init(|| index_of(section, &self.bases));
        let &(_, offset) = index[..index.partition_point(|it| it.0 <= address)].last()?;
        let entry = section.fde_from_offset(&self.bases, offset.into(), S::cie_from_offset);
        entry.ok().filter(|entry| entry.contains(address))
    }

    fn row<'a>(&'a self, address: u64, Scratch(context): &'a mut Scratch) -> Option<UnwindRow<'a>> {
        let mut eh_frame = EhFrame::new(&self.eh_frame, LittleEndian);
        let mut debug_frame = DebugFrame::new(&self.debug_frame, LittleEndian);
        eh_frame.set_address_size(8);
        debug_frame.set_address_size(8);
        // This only adds an instruction, which x86-64 does not use.
        eh_frame.set_vendor(Vendor::AArch64);
        debug_frame.set_vendor(Vendor::AArch64);
        let header = EhFrameHdr::new(&self.header, LittleEndian).parse(&self.bases, 8).ok();
        let entry = match header.as_ref().and_then(|header| header.table()) {
            Some(table) => table
                .fde_for_address(&eh_frame, &self.bases, address, EhFrame::cie_from_offset)
                .ok(),
            None => self.indexed(&eh_frame, &self.indexes[0], address),
        };
        if let Some(entry) = entry {
            let rules = entry.unwind_info_for_address(&eh_frame, &self.bases, context, address);
            return Some(UnwindRow { rules: rules.ok()?, section: &self.eh_frame, entry });
        }
        let entry = self.indexed(&debug_frame, &self.indexes[1], address)?;
        let rules = entry.unwind_info_for_address(&debug_frame, &self.bases, context, address);
        Some(UnwindRow { rules: rules.ok()?, section: &self.debug_frame, entry })
    }

    pub fn rule(&self, address: u64, processor: &Processor, scratch: &mut Scratch) -> Rule {
        let Some(row) = self.row(address, scratch) else { return Rule::Missing };
        match row.rules.register(Register(processor.return_address)) {
            Some(RegisterRule::Undefined) => Rule::Outermost,
            None if !processor.has_link_register => Rule::Outermost,
            _ => row.as_saved().unwrap_or(Rule::Intricate),
        }
    }

    /// Steps by an intricate rule.
    pub fn step(
        &self,
        address: u64,
        state: &mut State<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), Stop> {
        let row = self.row(address, scratch).ok_or(Stop::Lost)?;
        let (callee, stack_pointer) = (state.clone(), state.processor.stack_pointer);
        let frame = match row.rules.cfa() {
            CfaRule::RegisterAndOffset { register, offset } => {
                callee.get(register.0)?.wrapping_add_signed(*offset)
            }
            CfaRule::Expression(expression) => row.evaluate(expression, None, &callee)?,
        };
        state.set(stack_pointer, Some(frame));
        for &(Register(register), ref rule) in row.rules.registers() {
            match rule {
                RegisterRule::Offset(offset) => {
                    state.restore(register, frame.wrapping_add_signed(*offset))?;
                }
                RegisterRule::Expression(slot) => match row.evaluate(slot, Some(frame), &callee) {
                    Ok(slot) => state.restore(register, slot)?,
                    Err(_) => state.set(register, None),
                },
                RegisterRule::ValOffset(offset) => {
                    state.set(register, Some(frame.wrapping_add_signed(*offset)));
                }
                RegisterRule::ValExpression(value) => {
                    state.set(register, row.evaluate(value, Some(frame), &callee).ok());
                }
                RegisterRule::Register(other) => state.set(register, callee.get(other.0).ok()),
                RegisterRule::SameValue => {}
                _ => state.set(register, None),
            }
        }
        let to = state.get(stack_pointer)?;
        state.enter_caller(callee.get(stack_pointer)?, to, row.entry.is_signal_trampoline())
    }
}

impl UnwindRow<'_> {
    fn as_saved(&self) -> Option<Rule> {
        let &CfaRule::RegisterAndOffset { register: base, offset } = self.rules.cfa() else {
            return None;
        };
        let (mut registers, mut slots, mut count) = ([0; MOST_SAVED], [0; MOST_SAVED], 0);
        for (register, rule) in self.rules.registers().filter(|it| usize::from(it.0.0) < REGISTERS)
        {
            match rule {
                RegisterRule::Offset(slot) if count < MOST_SAVED => {
                    (registers[count], slots[count]) = (register.0 as u8, (*slot).try_into().ok()?);
                    count += 1;
                }
                RegisterRule::SameValue => {}
                _ => return None,
            }
        }
        let (base, offset) = (base.0.try_into().ok()?, offset.try_into().ok()?);
        let rule = Rule::Saved { base, count: count as u8, offset, registers, slots };
        (!self.entry.is_signal_trampoline()).then_some(rule)
    }

    fn evaluate(
        &self,
        expression: &UnwindExpression<usize>,
        frame: Option<u64>,
        state: &State<'_>,
    ) -> Result<u64, Stop> {
        let lost = |_| Stop::Lost;
        let expression = expression.get(&EhFrame::new(self.section, LittleEndian)).map_err(lost)?;
        let mut evaluation = expression.evaluation(self.entry.cie().encoding());
        evaluation.set_max_iterations(MOST_OPERATIONS);
        frame.into_iter().for_each(|frame| evaluation.set_initial_value(frame));
        let mut progress = evaluation.evaluate();
        loop {
            progress = match progress.map_err(lost)? {
                EvaluationResult::Complete => break,
                EvaluationResult::RequiresRegister { register, .. } => {
                    evaluation.resume_with_register(Value::Generic(state.get(register.0)?))
                }
                EvaluationResult::RequiresMemory { address, size: 8, .. } => {
                    evaluation.resume_with_memory(Value::Generic(state.read(address)?))
                }
                _ => return Err(Stop::Lost),
            };
        }
        match evaluation.as_result().first().map(|piece| &piece.location) {
            Some(&Location::Address { address }) => Ok(address),
            _ => Err(Stop::Lost),
        }
    }
}
