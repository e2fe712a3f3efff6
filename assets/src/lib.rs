//! The description files that are built into Orrery, as pairs of a name and its RON text.

pub const BOARDS: &[(&str, &str)] =
    &[("virt", include_str!("../boards/virt.ron")), ("malta", include_str!("../boards/malta.ron"))];

pub const TIMINGS: &[(&str, &str)] = &[
    ("cortex-a53", include_str!("../timing/cortex-a53.ron")),
    ("mips-5kf", include_str!("../timing/mips-5kf.ron")),
];
