//! Bit strings such as `001001 sssss ttttt iiiiiiiiiiiiiiii`, and their fields.

/// `0` and `1` are fixed, a letter belongs to the field of that name, and spaces are for the reader.
/// `-` and `+` are ignored, and encoded as zero and one. A pattern of 16 bits has zeros above it.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    text: &'static str,
    pub mask: u32,
    pub value: u32,
    /// Bits that must not all be one, if there are any.
    reserved: u32,
}

impl Pattern {
    pub const fn new(text: &'static str) -> Self {
        let value = bits_marked(text, b'1');
        let above = !ones(length(text));
        Self { text, mask: above | value | bits_marked(text, b'0'), value, reserved: 0 }
    }

    /// Leaves out the words in which this letter's field is all ones.
    pub const fn unless_ones(self, letter: u8) -> Self {
        Self { reserved: self.mask_of(letter), ..self }
    }

    pub const fn text(&self) -> &'static str {
        self.text
    }

    #[inline]
    pub const fn matches(&self, word: u32) -> bool {
        word & self.mask == self.value && (self.reserved == 0 || !word & self.reserved != 0)
    }

    /// The word to encode, before its fields are filled in.
    pub const fn blank(&self) -> u32 {
        self.value | self.mask_of(b'+')
    }

    /// The bits that belong to this letter's field, or those ignored for `-` or `+`.
    pub const fn mask_of(&self, letter: u8) -> u32 {
        bits_marked(self.text, letter)
    }

    /// Each field's letter, from the top bit down.
    pub fn letters(&self) -> impl Iterator<Item = char> {
        let text = self.text;
        text.char_indices()
            .filter(move |&(at, c)| c.is_ascii_alphabetic() && text.find(c) == Some(at))
            .map(|(_, c)| c)
    }

    /// The runs of bits that are set apart by spaces or belong to different fields, from the top
    /// down, each as its marks and its lowest bit.
    pub fn groups(&self) -> impl Iterator<Item = (&'static [u8], u32)> {
        let together = |a: &u8, b: &u8| a == b || a.is_ascii_digit() && b.is_ascii_digit();
        let groups = self.text.split(' ').flat_map(move |group| group.as_bytes().chunk_by(together));
        groups.scan(length(self.text), |low, marks| {
            *low -= marks.len() as u32;
            Some((marks, *low))
        })
    }

    /// The bits of each letter in `name`, joined with the first letter highest.
    pub const fn field(&self, name: &str) -> Field {
        let mut field = Field { runs: [(0, 0); _], width: 0 };
        let (mut letter, mut run) = (0, 0);
        while letter < name.len() {
            let mut mask = self.mask_of(name.as_bytes()[letter]);
            assert!(mask != 0, "the pattern has no such field");
            while mask != 0 {
                let width = (mask << mask.leading_zeros()).leading_ones();
                let shift = 32 - mask.leading_zeros() - width;
                field.runs[run] = (shift as u8, width as u8);
                field.width += width;
                mask &= !(ones(width) << shift);
                run += 1;
            }
            letter += 1;
        }
        field
    }
}

#[inline(always)]
const fn ones(width: u32) -> u32 {
    ((1u64 << width) - 1) as u32
}

const fn bits_marked(text: &str, mark: u8) -> u32 {
    let (mut at, mut bits) = (0, 0);
    while at < text.len() {
        if text.as_bytes()[at] != b' ' {
            bits = bits << 1 | (text.as_bytes()[at] == mark) as u32;
        }
        at += 1;
    }
    bits
}

const fn length(text: &str) -> u32 {
    let (mut at, mut count) = (0, 0);
    while at < text.len() {
        count += (text.as_bytes()[at] != b' ') as u32;
        at += 1;
    }
    assert!(count == 32 || count == 16, "a pattern has 32 or 16 bits");
    count
}

/// Where a field lies in a word: runs of bits as (shift, width), highest first.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    runs: [(u8, u8); 5],
    pub width: u32,
}

impl Field {
    #[inline(always)]
    pub const fn extract(self, word: u32) -> Bits {
        #[inline(always)]
        const fn join(high: u32, word: u32, (shift, width): (u8, u8)) -> u32 {
            ((high as u64) << width) as u32 | word >> shift & ones(width as u32)
        }
        let [a, b, c, d, e] = self.runs;
        let value = join(join(join(join(join(0, word, a), word, b), word, c), word, d), word, e);
        Bits { value, width: self.width }
    }

    /// `word` with the low bits of `value` in this field.
    pub fn insert(self, mut word: u32, mut value: u64) -> u32 {
        for (shift, width) in self.runs.into_iter().rev() {
            word = word & !(ones(width.into()) << shift) | (value as u32 & ones(width.into())) << shift;
            value >>= width;
        }
        word
    }

    pub(super) fn mask(self) -> u32 {
        self.insert(0, u64::MAX)
    }
}

/// A word that is being put together.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub(super) word: u32,
    known: u32,
}

impl Draft {
    pub(super) fn new(pattern: &Pattern) -> Self {
        Self { word: pattern.blank(), known: pattern.mask | pattern.blank() }
    }

    pub(super) fn set(self, field: Field, value: u32) -> Self {
        Self { word: field.insert(self.word, value.into()), known: self.known | field.mask() }
    }

    /// The same, unless it contradicts what is known.
    pub(super) fn agreeing(self, field: Field, value: u32) -> Option<Self> {
        Some(self.set(field, value)).filter(|new| (new.word ^ self.word) & self.known == 0)
    }

    pub(super) fn unknown(self, fields: &[Field]) -> u32 {
        fields.iter().fold(0, |mask, field| mask | field.mask()) & !self.known
    }

    /// The word with no unknown bit set, with each one, and with all. A guard takes one of these if it takes any.
    pub(super) fn samples(self) -> impl Iterator<Item = u32> {
        let each = crate::set_bits(!self.known).map(|bit| 1 << bit);
        [0, !self.known].into_iter().chain(each).map(move |bits| self.word | bits)
    }

    /// Each way to settle the unknown bits of `mask`, zeros first.
    pub(super) fn completions(self, mask: u32) -> impl Iterator<Item = Self> {
        let free = mask & !self.known;
        let next = move |&bits: &u32| Some(bits.wrapping_sub(free) & free).filter(|&next| next != 0);
        std::iter::successors(Some(0), next)
            .map(move |bits| Self { word: self.word | bits, known: self.known | free })
    }
}

/// A field's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub value: u32,
    pub width: u32,
}

impl Bits {
    #[inline(always)]
    pub const fn signed(self) -> i64 {
        (self.value as i64) << (64 - self.width) >> (64 - self.width)
    }
}

/// A type in which semantics can receive a field. Only `i64` extends the sign.
pub trait FromField {
    fn from_field(bits: Bits) -> Self;
}

macro_rules! from_field {
    ($($type:ty: |$bits:ident| $value:expr;)*) => {$(
        impl FromField for $type {
            #[inline(always)]
            fn from_field($bits: Bits) -> Self {
                $value
            }
        }
    )*};
}

from_field! {
    Bits: |bits| bits;
    bool: |bits| bits.value != 0;
    u8: |bits| bits.value as u8;
    u32: |bits| bits.value;
    u64: |bits| bits.value.into();
    i64: |bits| bits.signed();
    crate::Size: |bits| Self::from_log2(bits.value);
    crate::Width: |bits| if bits.value == 0 { Self::W32 } else { Self::W64 };
}
