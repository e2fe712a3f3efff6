//! Keeps a file in the form in which its owner's editor saved it.

const MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Default)]
pub(super) struct Encoding {
    has_mark: bool,
    has_crlf: bool,
    is_latin1: bool,
}

impl Encoding {
    pub(super) fn decode(bytes: &[u8]) -> (String, Self) {
        let body = bytes.strip_prefix(MARK).unwrap_or(bytes);
        let utf8 = str::from_utf8(body);
        let text = utf8.map_or_else(|_| body.iter().copied().map(char::from).collect(), String::from);
        let (has_mark, has_crlf) = (body.len() < bytes.len(), text.contains("\r\n"));
        (text.replace("\r\n", "\n"), Self { has_mark, has_crlf, is_latin1: utf8.is_err() })
    }

    /// A text that no longer fits Latin-1 becomes UTF-8.
    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text.into() };
        let latin1 = self.is_latin1.then(|| text.chars().map(|it| u8::try_from(it).ok()).collect()).flatten();
        [if self.has_mark { MARK } else { &[] }, &latin1.unwrap_or(text.into_bytes())].concat()
    }
}

#[test]
fn files_are_saved_as_they_came() {
    for bytes in [&b"# caf\xe9\r\nnop"[..], b"\xef\xbb\xbf# caf\xc3\xa9\r\nnop", b"# caf\xc3\xa9\nnop"] {
        let (text, encoding) = Encoding::decode(bytes);
        assert_eq!(text, "# café\nnop");
        assert_eq!(encoding.encode(&text), bytes);
    }
}
