//! The encoding table.

use orrery_isa::Guest;
use orrery_mips::Mips;

#[test]
fn rows_are_distinct_and_reachable() {
    assert_eq!(Mips::table().mistakes(), Vec::<String>::new());
}
