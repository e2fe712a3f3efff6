//! Which parts of an AArch32 file's code are A32, T32 and data.

/// What the bytes at an address are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    A32,
    T32,
    Data,
}

#[derive(Default)]
pub(crate) struct Mapping {
    /// From `$a`, `$t` and `$d`.
    marks: Vec<(u64, Content)>,
    /// From whether each function's address is odd. A stripped file has only these.
    functions: Vec<(u64, Content)>,
}

impl Mapping {
    /// Takes in a symbol of a code section, and gives its true address.
    pub(crate) fn note(&mut self, name: &str, value: u64, is_function: bool) -> u64 {
        match name.split('.').next() {
            Some("$a") => self.marks.push((value, Content::A32)),
            Some("$t") => self.marks.push((value, Content::T32)),
            Some("$d") => self.marks.push((value, Content::Data)),
            _ if is_function => {
                self.functions.push((value & !1, if value & 1 == 0 { Content::A32 } else { Content::T32 }));
                return value & !1;
            }
            _ => {}
        }
        value
    }

    /// Where each stretch starts, in order.
    pub(crate) fn starts(self) -> Vec<(u64, Content)> {
        let mut starts = if self.marks.is_empty() { self.functions } else { self.marks };
        starts.sort_by_key(|&(address, content)| (address, content != Content::Data));
        starts
    }
}
