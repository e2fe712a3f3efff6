//! The transports and the rings, with the two simplest devices behind them.

use super::*;

#[test]
fn each_transport_identifies_its_device() {
    for (name, id) in [("drive0", 2), ("hvc0", 3), ("entropy", 4), ("host", 9)] {
        let mut mmio = Driver::new(BOARDS[0], name);
        assert_eq!([0, 4, 8].map(|offset| mmio.get((offset, 0, 0))), [0x7472_6976, 2, id]);
        for board in &BOARDS[1..] {
            let mut pci = Driver::new(*board, name);
            assert_eq!(pci.configure(0, None), (0x1040 + id) << 16 | 0x1af4);
            assert_eq!(pci.configure(0x10, Some(0xffff_ffff)), 0xffff_f000);
            assert_eq!(Vec::from_iter(pci.capabilities().iter().map(|&(_, kind)| kind)), [1, 2, 3, 4, 5]);
        }
    }
}

#[test]
fn a_driver_must_accept_version_1_and_nothing_that_is_not_offered() {
    for board in BOARDS {
        let mut driver = Driver::new(board, "entropy");
        assert_eq!(driver.features(), VERSION_1 | EVENT_IDX | INDIRECT_DESC);
        assert_eq!(
            [0, VERSION_1 | 1, VERSION_1].map(|features| driver.negotiate(features)),
            [false, false, true]
        );
    }
}

/// These are SplitMix64's first outputs from a seed of zero.
#[test]
fn entropy_follows_from_its_seed_and_goes_on_after_a_reset() {
    for board in BOARDS {
        let mut driver = Driver::new(board, "entropy");
        for expected in [0xe220_a839_7b1d_cdaf_u64, 0x6e78_9e6a_a1b9_65f4] {
            driver.start(0);
            assert_eq!(driver.exchange(0, &[], 8), expected.to_le_bytes());
        }
    }
}

#[test]
fn the_console_keeps_input_until_it_has_a_buffer() {
    for board in BOARDS {
        let mut driver = Driver::new(board, "hvc0");
        driver.rig.type_in(b"early");
        driver.rig.write(driver.structures[3] + 8, 4, b'!'.into());
        driver.start(0);
        driver.exchange(1, b"hello", 0);
        assert_eq!(driver.rig.bus.take_output(), b"!hello");
        driver.describe(driver.areas(0)[0], &[(driver.ram + REPLY, 1, WRITE, 0)]);
        driver.offer(0, 0);
        assert_eq!(driver.collect(0), None);
        driver.rig.wait_microseconds(100_000);
        assert_eq!((driver.collect(0), driver.load(driver.ram + REPLY, 1)), (Some(1), b'e'.into()));
        assert_eq!(driver.exchange(0, &[], 8), b"arly");
        assert!(!driver.rig.bus.wants_input());
        driver.offer(0, 0);
        assert_eq!((driver.collect(0), driver.rig.bus.wants_input()), (None, true));
        driver.rig.type_in(b"go");
        assert_eq!(driver.collect(0), Some(2));
    }
}

#[test]
fn the_driver_chooses_which_buffers_interrupt() {
    for board in BOARDS {
        let mut driver = Driver::new(board, "entropy");
        let [_, available, used] = driver.areas(0);
        let interrupts = |driver: &mut Driver| {
            driver.exchange(0, &[], 1);
            let was_raised = driver.is_interrupting();
            assert_eq!((driver.acknowledge(), driver.is_interrupting()), (was_raised.into(), false));
            was_raised
        };
        driver.start(0);
        assert!(interrupts(&mut driver));
        driver.store(available, &[1]);
        assert!(!interrupts(&mut driver));

        driver.start(EVENT_IDX);
        driver.store(available, &[1]);
        driver.store(available + 4 + 2 * u64::from(SIZE), &[2]);
        assert_eq!([(); 4].map(|()| interrupts(&mut driver)), [false, false, true, false]);
        assert_eq!(driver.load(used + 4 + 8 * u64::from(SIZE), 2), 4);
    }
}

#[test]
fn indices_wrap() {
    let mut driver = Driver::new(BOARDS[0], "entropy");
    driver.start(EVENT_IDX);
    assert!((0..0x1_0010).all(|_| driver.exchange(0, &[], 1).len() == 1));
}

#[test]
fn a_chain_may_end_in_an_indirect_table() {
    let mut driver = Driver::new(BOARDS[0], "hvc0");
    let (text, table) = (driver.ram + REQUEST, driver.ram + REPLY);
    driver.start(INDIRECT_DESC);
    driver.store(text, b"abcdef");
    driver.describe(driver.areas(1)[0], &[(text + 4, 2, NEXT, 1), (table, 48, INDIRECT | WRITE, 0)]);
    driver.describe(table, &[(text + 2, 2, NEXT, 2), (0, 0, 0, 0), (text, 2, 0, 0)]);
    driver.offer(1, 0);
    assert_eq!((driver.collect(1), driver.rig.bus.take_output()), (Some(0), b"efcdab".into()));
}

#[test]
fn a_broken_chain_stops_the_device_until_it_is_reset() {
    for (board, rom) in BOARDS.into_iter().zip([0, 0x1fc0_0000, 0x1fc0_0000]) {
        let mut driver = Driver::new(board, "entropy");
        let (table, data) = (driver.areas(0)[0], driver.ram + REPLY);
        let chains: [&[_]; _] = [
            &[(data, 1, WRITE | NEXT, 0)],
            &[(data, 1, WRITE | NEXT, SIZE)],
            &[(data, 1, WRITE | NEXT, 1), (data, 1, 0, 0)],
            &[(driver.ram + RAM - 1, 2, WRITE, 0)],
            &[(u64::MAX, 2, WRITE, 0)],
            &[(rom, 1, WRITE, 0)],
            &[(driver.structures[0], 4, WRITE, 0)],
            &[(table, 16, INDIRECT, 0)],
            &[(data, 0, INDIRECT, 0)],
            &[(table + 16, 24, INDIRECT, 0), (data, 1, WRITE, 0)],
            &[(table + 16, 16, INDIRECT | NEXT, 1), (data, 1, WRITE, 0)],
        ];
        for chain in chains {
            driver.start(INDIRECT_DESC);
            assert_eq!(driver.exchange(0, &[], 1).len(), 1);
            driver.acknowledge();
            driver.describe(table, chain);
            driver.offer(0, 0);
            let seen = (driver.collect(0), driver.get(STATUS) & NEEDS_RESET, driver.acknowledge());
            assert_eq!(seen, (None, NEEDS_RESET, 2), "{chain:x?}");
        }
    }
}

#[test]
fn the_command_register_holds_back_dma_and_interrupts() {
    for board in &BOARDS[1..] {
        let mut driver = Driver::new(*board, "entropy");
        driver.start(0);
        driver.configure(0x04, Some(0x402));
        driver.describe(driver.areas(0)[0], &[(driver.ram + REPLY, 4, WRITE, 0)]);
        driver.offer(0, 0);
        assert_eq!(driver.collect(0), None);
        driver.configure(0x04, Some(0x406));
        assert_eq!((driver.collect(0), driver.is_interrupting()), (Some(4), false));
        assert_eq!((driver.configure(0x04, Some(6)) >> 19 & 1, driver.is_interrupting()), (1, true));
    }
}

#[test]
fn configuration_space_has_a_window_on_the_bar() {
    let mut driver = Driver::new(BOARDS[2], "drive0");
    let (window, _) = driver.capabilities()[4];
    driver.configure(window + 8, Some(driver.structures[3] - BAR));
    driver.configure(window + 12, Some(4));
    assert_eq!(driver.configure(window + 16, None), IMAGE_SECTORS);
    driver.configure(window + 8, Some(driver.place(STATUS).0 - BAR));
    driver.configure(window + 12, Some(1));
    driver.configure(window + 16, Some(ACKNOWLEDGE_AND_DRIVER));
    assert_eq!(driver.get(STATUS), ACKNOWLEDGE_AND_DRIVER);
}
