//! The registers of each kind of processor that can be unwound.

pub(crate) struct Processor {
    /// By DWARF's number, perf's number.
    pub(crate) registers: &'static [u8],
    pub(crate) stack_pointer: u16,
    pub(crate) frame_pointer: u16,
    pub(crate) return_address: u16,
    /// perf's number.
    pub(crate) program_counter: u8,
    /// Whether a call leaves the return address in a register, and not on the stack.
    pub has_link_register: bool,
    /// The bits of a return address that are no signature.
    pub(crate) address_mask: u64,
}

const X86_64: Processor = Processor {
    registers: &[0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8],
    stack_pointer: 7,
    frame_pointer: 6,
    return_address: 16,
    program_counter: 8,
    has_link_register: false,
    address_mask: u64::MAX,
};

const AARCH64: Processor = Processor {
    registers: &[
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
        25, 26, 27, 28, 29, 30, 31,
    ],
    stack_pointer: 31,
    frame_pointer: 29,
    return_address: 30,
    program_counter: 32,
    has_link_register: true,
    address_mask: (1 << 48) - 1,
};

impl Processor {
    /// A cut recording does not name its architecture, but the registers that perf chose tell.
    pub fn find(architecture: &[u8], registers: u64) -> Option<&'static Self> {
        match (architecture, registers as u32, registers >> 32 & 0b11) {
            (b"x86_64", ..) | (b"", 0xff_0fff, 0) => Some(&X86_64),
            (b"aarch64" | b"arm64", ..) | (b"", u32::MAX, 1) | (b"", 0x4000_0000, 0) => {
                Some(&AARCH64)
            }
            _ => None,
        }
    }
}
