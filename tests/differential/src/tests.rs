//! What can be checked without QEMU.

use orrery_machine::Engine;

use crate::case::Case;
use crate::coverage::Coverage;
use crate::generate::Generator;
use crate::referee::Referee;
use crate::runner::Runner;
use crate::{A32, A64, Error, Mips, T32, Target};

fn engines_agree_on_every_row(target: impl Target) {
    let (mut generator, mut coverage) = (Generator::new(target, 1).unwrap(), Coverage::new(target));
    let [mut interpreter, mut jit] =
        [Engine::Interpreter, Engine::Jit].map(|engine| Runner::new(target, engine, false).unwrap());
    let mut referee = Referee::new(target).unwrap();
    for _ in 0..1500 {
        let (case, trace) = generator.case(&coverage.short_of(1));
        coverage.add(trace);
        let line = case.line(target);
        assert_eq!(Case::parse(target, &line).unwrap(), case);
        assert_eq!(referee.objection(&case), None, "{line}");
        let ending = interpreter.run_case(&case);
        assert!(ending.is_some() && ending == jit.run_case(&case), "{line}");
    }
    let missed: Vec<_> = coverage.short_of(1).iter().map(|row| coverage.rows[*row].syntax).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn a64_engines_agree_on_every_row() {
    engines_agree_on_every_row(A64);
}

#[test]
fn aarch32_engines_agree_on_every_row() {
    engines_agree_on_every_row(A32);
    engines_agree_on_every_row(T32);
}

#[test]
fn mips_engines_agree_on_every_row() {
    [Mips::Little, Mips::Big, Mips::O32].into_iter().for_each(engines_agree_on_every_row);
}

#[test]
fn the_referee_keeps_out_what_has_no_right_answer() {
    let objection = |line| Referee::new(Mips::Big).unwrap().objection(&Case::parse(Mips::Big, line).unwrap());
    // addu $3, $1, $2
    assert_eq!(objection("@18001f60=00221821 r1=ffffffff80000000"), None);
    assert!(
        objection("@18001f60=00221821 r1=80000000").is_some_and(|reason| reason.contains("sign-extended"))
    );
    // sw $0, 0($1)
    assert_eq!(objection("@18001f60=ac200000 r1=18004000"), None);
    assert!(objection("@18001f60=ac200000 r1=5500000000").is_some_and(|reason| reason.contains("address")));
    // syscall, and a branch to itself
    assert!(objection("@18001f60=0000000c").is_some_and(|reason| reason.contains("host")));
    assert!(objection("@18001f60=1000ffff,0").is_some_and(|reason| reason.contains("too long")));
}

#[test]
fn a_bad_case_names_the_item() {
    for item in ["x32=1", "x0", "x0=10000000000000000", "pc=0", "@18001f61=0", "@1800205c=0,0", "m01=0"] {
        assert!(matches!(Case::parse(A64, &format!("x1=1 {item}")), Err(Error::BadCase(bad)) if bad == item));
    }
}
