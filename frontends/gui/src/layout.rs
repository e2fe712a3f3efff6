//! The three arrangements of panels that a user starts from.

use egui_dock::{DockState, NodeIndex};
use serde::{Deserialize, Serialize};

use crate::panels::Tab;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Layout {
    Classroom,
    Systems,
    Jit,
}

/// The upper part's share of the height, its panels, and those below.
type Column<'a> = (f32, &'a [Tab], &'a [Tab]);

impl Layout {
    pub(crate) const ALL: [Self; 3] = [Self::Classroom, Self::Systems, Self::Jit];

    pub(crate) fn name(self) -> &'static str {
        ["Classroom", "Systems", "JIT"][self as usize]
    }

    /// Two columns, of which the left has the share `width`.
    pub(crate) fn dock(self) -> DockState<Tab> {
        use Tab::*;
        let (width, columns): (f32, [Column; 2]) = match self {
            Self::Classroom => (
                0.53,
                [
                    (0.68, &[Source, Disassembly, Pipeline, Caches], &[Console, Breakpoints]),
                    (0.52, &[Registers], &[Memory, Stack, Display]),
                ],
            ),
            Self::Systems => (
                0.56,
                [
                    (0.45, &[Disassembly, Source, Display], &[Console, Breakpoints]),
                    (0.6, &[Registers, Mmu, Devices], &[Memory, Stack]),
                ],
            ),
            Self::Jit => (
                0.68,
                [
                    (0.8, &[Generated, Disassembly], &[Console, Breakpoints]),
                    (0.5, &[Source], &[Registers, Memory]),
                ],
            ),
        };
        let [left, right] = columns;
        let mut dock = DockState::new(left.1.to_vec());
        let tree = dock.main_surface_mut();
        let nodes = tree.split_right(NodeIndex::root(), width, right.1.to_vec());
        for (node, (height, _, below)) in nodes.into_iter().zip(columns) {
            tree.split_below(node, height, below.to_vec());
        }
        dock
    }
}
