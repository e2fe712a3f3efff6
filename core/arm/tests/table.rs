use orrery_arm::Arm;
use orrery_isa::Guest;

#[test]
fn the_table_has_no_mistakes() {
    assert_eq!(Arm::table().mistakes(), Vec::<String>::new());
}
