//! The files that are built into Orrery. A description is a pair of a name and its RON text.

mod examples;

pub use examples::{EXAMPLES, Example, WELCOME};

pub const BOARDS: &[(&str, &str)] = &[
    ("virt", include_str!("../boards/virt.ron")),
    ("malta", include_str!("../boards/malta.ron")),
    ("classroom", include_str!("../boards/classroom.ron")),
];

pub const TIMINGS: &[(&str, &str)] = &[
    ("cortex-a53", include_str!("../timing/cortex-a53.ron")),
    ("mips-5kf", include_str!("../timing/mips-5kf.ron")),
];
