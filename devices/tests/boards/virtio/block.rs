use super::*;

const RO: u64 = 1 << 5;
const FLUSH: u64 = 1 << 9;

const IN: u64 = 0;
const OUT: u64 = 1;
const GET_ID: u64 = 8;
const DISCARD: u64 = 11;
const WRITE_ZEROES: u64 = 13;

const OK: u8 = 0;
const IOERR: u8 = 1;
const UNSUPP: u8 = 2;

pub(super) fn record(low: u64, high: u64) -> Vec<u8> {
    [low.to_le_bytes(), high.to_le_bytes()].concat()
}

impl Driver {
    fn request(&mut self, kind: u64, sector: u64, data: &[u8], room: u32) -> (u8, Vec<u8>) {
        let mut reply = self.exchange(0, &[&record(kind, sector), data].concat(), room + 1);
        assert_eq!(reply.len(), room as usize + 1);
        (reply.pop().unwrap(), reply)
    }
}

#[test]
fn writes_reach_the_image_only_if_they_go_through() {
    for (board, write_through) in BOARDS.into_iter().flat_map(|board| [(board, false), (board, true)]) {
        let (mut driver, mut expected) = (Driver::with(board, "drive0", write_through, false), image());
        driver.start(FLUSH);
        assert_eq!([driver.config(0, 4), driver.config(20, 4)], [IMAGE_SECTORS, 512]);
        assert_eq!(driver.request(OUT, 7, &[0xee; 10 * 512], 0).0, OK);
        assert_eq!(driver.request(WRITE_ZEROES, 0, &record(15, 20), 0).0, OK);
        expected[7 * 512..17 * 512].fill(0xee);
        expected[15 * 512..35 * 512].fill(0);
        driver.start(0);
        assert!(driver.request(IN, 1, &[], 63 * 512) == (OK, expected[512..].into()));
        assert!(
            std::fs::read(driver.path("image")).unwrap() == if write_through { expected } else { image() }
        );
    }
}

#[test]
fn a_bad_request_fails_alone() {
    let mut driver = Driver::new(BOARDS[0], "drive0");
    driver.start(FLUSH);
    for (kind, sector, data, room, status) in [
        (IN, IMAGE_SECTORS - 1, vec![], 1024, IOERR),
        (IN, 1 << 55, vec![], 512, IOERR),
        (IN, 0, vec![], 100, IOERR),
        (OUT, IMAGE_SECTORS, vec![0; 512], 0, IOERR),
        (DISCARD, 0, record(IMAGE_SECTORS, 1), 0, IOERR),
        (DISCARD, 0, record(0, 1 << 32 | 1), 0, UNSUPP),
        (WRITE_ZEROES, 0, record(0, 2 << 32 | 1), 0, UNSUPP),
        (99, 0, vec![], 0, UNSUPP),
        (DISCARD, 0, record(0, IMAGE_SECTORS), 0, OK),
    ] {
        assert_eq!(driver.request(kind, sector, &data, room).0, status, "type {kind}, sector {sector}");
    }
    assert_eq!(driver.request(GET_ID, 0, &[], 20), (OK, [&b"drive0"[..], &[0; 14]].concat()));
}

#[test]
fn a_read_only_drive_says_so_and_refuses_writes() {
    let mut driver = Driver::with(BOARDS[0], "drive0", false, true);
    driver.start(RO);
    assert_eq!(driver.request(OUT, 0, &[1; 512], 0).0, IOERR);
    assert_eq!(driver.request(IN, 0, &[], 512), (OK, image()[..512].into()));
}

#[test]
fn what_the_host_cannot_read_is_an_error_for_the_guest() {
    let mut driver = Driver::new(BOARDS[0], "drive0");
    driver.start(0);
    std::fs::write(driver.path("image"), [0; 512]).unwrap();
    assert_eq!([0, 1].map(|sector| driver.request(IN, sector, &[], 512).0), [OK, IOERR]);
}
