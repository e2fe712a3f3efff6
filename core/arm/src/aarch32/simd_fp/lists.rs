//! Lists of SIMD&FP registers in braces.

use std::fmt;

use orrery_isa::table::{Operand, Reader, Reading, Stuck};

use super::neon::structures::{Part, Structures};
use super::number;
use super::operands::register;

const LIST: &str = "a list of evenly spaced registers such as `{d0-d3}`";

/// Evenly spaced S or D registers.
#[derive(Clone, Copy)]
struct List {
    letter: char,
    first: u32,
    count: u32,
    stride: u32,
    part: Part,
}

impl List {
    fn consecutive(letter: char, first: u32, count: u32) -> Self {
        Self { letter, first, count, stride: 1, part: Part::Whole }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Stuck> {
        let wrong = Stuck::Expected(LIST);
        if !reader.eat("{") {
            return Err(wrong);
        }
        let (letter, mut numbers, part) = item(reader)?;
        while !reader.eat("}") {
            let is_range = reader.eat("-");
            if !is_range && !reader.eat(",") {
                return Err(wrong);
            }
            let (next_letter, next, next_part) = item(reader)?;
            let last = numbers[numbers.len() - 1];
            if (next_letter, next_part) != (letter, part) || next[0] <= last {
                return Err(wrong);
            }
            numbers.extend((last + 1..next[0]).filter(|_| is_range).chain(next));
        }
        let stride = numbers.get(1).map_or(1, |second| second - numbers[0]);
        let list = Self { letter, first: numbers[0], count: numbers.len() as u32, stride, part };
        numbers.windows(2).all(|pair| pair[1] - pair[0] == stride).then_some(list).ok_or(wrong)
    }
}

/// A register, as the numbers of the S or D registers in it.
fn item(reader: &mut Reader<'_>) -> Result<(char, Vec<u32>, Part), Stuck> {
    let (letter, number) = register(reader.word()).ok_or(Stuck::Expected(LIST))?;
    let part = match reader.eat("[") {
        false => Part::Whole,
        true if reader.eat("]") => Part::AllLanes,
        true => {
            let index = u8::try_from(reader.number()?).ok().filter(|_| reader.eat("]"));
            Part::Lane(index.ok_or(Stuck::Expected("an index and `]`"))?)
        }
    };
    Ok(if letter == 'q' {
        ('d', vec![2 * number, 2 * number + 1], part)
    } else {
        (letter, vec![number], part)
    })
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |at: u32| {
            let (letter, number) = (self.letter, self.first + at * self.stride);
            match self.part {
                Part::Whole => format!("{letter}{number}"),
                Part::Lane(index) => format!("{letter}{number}[{index}]"),
                Part::AllLanes => format!("{letter}{number}[]"),
            }
        };
        if self.count > 1 && self.stride == 1 && !matches!(self.part, Part::Lane(_)) {
            return write!(f, "{{{}-{}}}", name(0), name(self.count - 1));
        }
        write!(f, "{{{}}}", (0..self.count).map(name).collect::<Vec<_>>().join(","))
    }
}

/// `{run:z,D,d,i}`, where `i` counts words.
pub(super) fn run(operand: &Operand<'_>) -> String {
    let [double, apart, four, words] = operand.values();
    let first = number(double != 0, apart as u8, four as u8);
    List::consecutive(if double == 0 { 's' } else { 'd' }, first.into(), words >> double).to_string()
}

pub(super) fn read_run(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let list @ List { first, count, .. } = List::read(reader)?;
    let fields = if list.letter == 'd' {
        [1, first >> 4, first & 15, 2 * count]
    } else {
        [0, first & 1, first >> 1, count]
    };
    fields.into_iter().enumerate().for_each(|(index, value)| reader.set(index, value));
    Ok(Reading::Text(list.to_string()))
}

/// `{spaced_run:d,i}`, where `i` counts doublewords.
pub(super) fn spaced_run(operand: &Operand<'_>) -> String {
    let [first, count] = operand.values();
    List::consecutive('d', first, count).to_string()
}

pub(super) fn read_spaced_run(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let list = List::read(reader)?;
    reader.set(0, list.first);
    reader.set(1, list.count);
    Ok(Reading::Text(list.to_string()))
}

/// `{table:Nn,l}`.
pub(super) fn table(operand: &Operand<'_>) -> String {
    let [first, last] = operand.values();
    List::consecutive('d', first, last + 1).to_string()
}

/// `{structures:af,Dd}`.
pub(super) fn structures(operand: &Operand<'_>) -> String {
    let [field, first] = operand.values();
    let list = |Structures { registers, stride, part, .. }| {
        List { letter: 'd', first, count: registers.into(), stride: stride.into(), part }.to_string()
    };
    Structures::new(field).map(list).unwrap_or_default()
}

/// A list whose first register has this field to itself.
pub(super) fn read_list<const FIELD: usize>(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let list = List::read(reader)?;
    reader.set(FIELD, list.first);
    Ok(Reading::Text(list.to_string()))
}
