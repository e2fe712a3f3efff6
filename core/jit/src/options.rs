//! A switch for each optimisation. None changes what a guest sees.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Optimisations {
    /// Algebra and known bits: drops repeated extensions, masks and alignment checks.
    pub simplify: bool,
    /// Drops flags and other writes that nothing can see.
    pub remove_dead_code: bool,
    /// Drops sign extensions whose upper half is not used.
    pub remove_extensions: bool,
    /// One page lookup for neighbouring accesses.
    pub share_lookups: bool,
    /// Small functions become part of their callers' regions.
    pub inline_calls: bool,
    /// Code that is mapped at several addresses is compiled once.
    pub movable_code: bool,
    /// Jumps between regions stay in generated code.
    pub link: bool,
    /// Host instructions past the baseline, where the host has them.
    pub host_extensions: bool,
}

impl Optimisations {
    pub const ALL: Self = Self {
        simplify: true,
        remove_dead_code: true,
        remove_extensions: true,
        share_lookups: true,
        inline_calls: true,
        movable_code: true,
        link: true,
        host_extensions: true,
    };

    /// Leaves the IR as the instructions' semantics wrote it.
    pub(crate) const PLAIN_IR: Self = Self {
        simplify: false,
        remove_dead_code: false,
        remove_extensions: false,
        share_lookups: false,
        ..Self::ALL
    };
}

impl Default for Optimisations {
    fn default() -> Self {
        Self::ALL
    }
}
