//! A switch for each optimisation. None changes what a guest sees.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub const ALL: Self = Self::all(true);
    pub const NONE: Self = Self::all(false);

    const fn all(on: bool) -> Self {
        Self {
            simplify: on,
            remove_dead_code: on,
            remove_extensions: on,
            share_lookups: on,
            inline_calls: on,
            movable_code: on,
            link: on,
            host_extensions: on,
        }
    }
}

impl Default for Optimisations {
    fn default() -> Self {
        Self::ALL
    }
}
