//! What Linux's client would never ask. Its own requests are in the system tests.

use super::*;

pub(super) enum Field<'a> {
    Short(u16),
    Word(u32),
    Long(u64),
    Name(&'a [u8]),
}
use Field::*;

const LOPEN: u8 = 12;
const LCREATE: u8 = 14;
const READDIR: u8 = 40;
const UNLINKAT: u8 = 76;
const VERSION: u8 = 100;
const ATTACH: u8 = 104;
const WALK: u8 = 110;
const READ: u8 = 116;

pub(super) fn message(kind: u8, fields: &[Field]) -> Vec<u8> {
    let body = fields.iter().flat_map(|field| match field {
        Short(value) => value.to_le_bytes().into(),
        Word(value) => value.to_le_bytes().into(),
        Long(value) => value.to_le_bytes().into(),
        Name(name) => [&(name.len() as u16).to_le_bytes(), *name].concat(),
    });
    let body = Vec::from_iter(body);
    [&(7 + body.len() as u32).to_le_bytes()[..], &[kind, 0x34, 0x12], &body].concat()
}

impl Driver {
    /// The body of the reply, or the error's number.
    fn ask(&mut self, kind: u8, fields: &[Field]) -> Result<Vec<u8>, u8> {
        let reply = self.exchange(0, &message(kind, fields), 4096);
        assert_eq!((&reply[..4], &reply[5..7]), (&(reply.len() as u32).to_le_bytes()[..], &[0x34, 0x12][..]));
        if reply[4] == kind + 1 { Ok(reply[7..].into()) } else { Err(reply[7]) }
    }

    /// Makes fid 0 the top of the folder, and gives its qid.
    pub(super) fn mount(&mut self) -> Vec<u8> {
        self.start(1);
        self.ask(VERSION, &[Word(1024), Name(b"9P2000.L")]).unwrap();
        self.ask(ATTACH, &[Word(0), Word(!0), Name(b""), Name(b"/etc"), Word(0)]).unwrap()
    }

    fn walk(&mut self, new: u32, names: &[&str]) -> Result<Vec<u8>, u8> {
        let fields = [Word(0), Word(new), Short(names.len() as u16)].into_iter();
        self.ask(WALK, &Vec::from_iter(fields.chain(names.iter().map(|name| Name(name.as_bytes())))))
    }
}

#[test]
fn a_session_agrees_on_a_version_and_a_size() {
    let mut driver = Driver::new(BOARDS[0], "host");
    assert_eq!([driver.config(0, 2), driver.config(2, 4)], [4, u32::from_le_bytes(*b"host").into()]);
    std::fs::write(driver.path("shared/file"), [7; 2000]).unwrap();
    driver.mount();
    driver.walk(1, &["file"]).and(driver.ask(LOPEN, &[Word(1), Word(0)])).unwrap();
    assert_eq!(driver.ask(READ, &[Word(1), Long(0), Word(!0)]).unwrap().len(), 1024 - 7);
    assert_eq!(driver.ask(VERSION, &[Word(512), Name(b"9P2000.u")]).unwrap(), b"\0\x02\0\0\x07\0unknown");
    assert_eq!(driver.ask(READ, &[Word(1), Long(0), Word(1)]), Err(9));
}

#[test]
fn errors_have_the_numbers_of_the_boards_own_kernel() {
    for (board, not_empty) in BOARDS.into_iter().zip([39, 93]) {
        let mut driver = Driver::new(board, "host");
        std::fs::create_dir_all(driver.path("shared/a/b")).unwrap();
        driver.mount();
        assert_eq!(driver.ask(UNLINKAT, &[Word(0), Name(b"a"), Word(0x200)]), Err(not_empty));
    }
}

#[test]
fn a_listing_misses_nothing_when_files_are_removed_meanwhile() {
    let mut driver = Driver::new(BOARDS[0], "host");
    ["a", "b", "c"].iter().for_each(|name| std::fs::write(driver.path("shared").join(name), "").unwrap());
    driver.mount();
    let names = (0..6).map(|offset| {
        let reply = driver.ask(READDIR, &[Word(0), Long(offset), Word(30)]).unwrap();
        let name = reply.get(28..).unwrap_or_default();
        _ = driver.ask(UNLINKAT, &[Word(0), Name(name), Word(0)]);
        String::from_utf8(name.into()).unwrap()
    });
    assert_eq!(Vec::from_iter(names), [".", "..", "a", "b", "c", ""]);
}

#[cfg(unix)]
#[test]
fn nothing_leads_out_of_the_folder() {
    let mut driver = Driver::new(BOARDS[0], "host");
    for (name, target) in [("up", "..".into()), ("out", "../secret".into()), ("far", driver.path("secret"))] {
        std::os::unix::fs::symlink::<PathBuf, _>(target, driver.path("shared").join(name)).unwrap();
    }
    let top = driver.mount();
    assert_eq!(driver.walk(1, &[".."]).unwrap()[2..], top);
    for names in [["..", "secret"], ["up", "secret"]] {
        assert_eq!(driver.walk(2, &names).unwrap()[0], 1);
    }
    assert_eq!(driver.walk(2, &["../secret"]), Err(22));
    for (fid, name) in [(2, "out"), (3, "far")] {
        driver.walk(fid, &[name]).unwrap();
        assert_eq!(driver.ask(LOPEN, &[Word(fid), Word(0)]), Err(40));
        assert_eq!(
            driver.ask(LCREATE, &[Word(1), Name(name.as_bytes()), Word(0o1002), Word(0o644)]),
            Err(40)
        );
    }
    driver.walk(4, &["up"]).unwrap();
    assert!(driver.ask(LCREATE, &[Word(4), Name(b"secret"), Word(0o1002), Word(0o644)]).is_err());
    assert_eq!(std::fs::read(driver.path("secret")).unwrap(), SECRET);
}
