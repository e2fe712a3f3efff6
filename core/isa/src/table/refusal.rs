//! Why some text is no instruction, in words for whoever wrote it.

use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;

use super::reader::Line;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Refusal {
    /// Which bytes of the operands are at fault.
    pub place: Range<usize>,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("there is no such instruction")]
    Mnemonic,
    /// The scope gave no value for the text at fault.
    #[error("this has no value")]
    Expression,
    /// The operands are of the right kinds, but a number or an address does not fit.
    #[error("{0}")]
    Value(String),
    #[error("{0}")]
    Operand(String),
}

/// An operand that would have to be different.
pub(super) struct Fault {
    pub(super) place: Range<usize>,
    pub(super) wanted: Wanted,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Wanted {
    Text(String),
    Numbers(Numbers),
    Unfit(&'static str),
    // Of an address, in bytes.
    Aligned(i64),
    Within(i64),
    InRegion(i64),
}

/// Evenly spaced numbers. A single one has a step of zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Numbers {
    step: i64,
    low: i64,
    high: i64,
}

impl Numbers {
    pub(super) fn only(value: i64) -> Self {
        Self::between(value, value, 0)
    }

    pub(super) fn between(one: i64, other: i64, step: i64) -> Self {
        Self { step: step.abs(), low: one.min(other), high: one.max(other) }
    }

    /// Takes in `next`, which starts no lower, if it continues the series.
    fn absorb(&mut self, next: Self) -> bool {
        let gap = next.low - self.high;
        let step = if self.step == 0 { gap } else { self.step };
        let continues = (next.step == 0 || next.step == step) && (gap <= 0 || gap == step);
        if continues {
            *self = Self { step, low: self.low, high: self.high.max(next.high) };
        }
        continues
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |bytes: i64| match bytes.ilog2() {
            30.. => format!("{} GiB", bytes >> 30),
            20.. => format!("{} MiB", bytes >> 20),
            _ => format!("{} KiB", bytes >> 10),
        };
        match *self {
            Self::Text(ref text) if text.is_empty() => write!(f, "nothing"),
            Self::Text(ref text) => write!(f, "`{}`", text.trim_start_matches([',', ' '])),
            Self::Numbers(Numbers { step: 0, low, .. }) => write!(f, "{low}"),
            Self::Numbers(Numbers { step, low, high }) if low + step == high => write!(f, "{low} or {high}"),
            Self::Numbers(Numbers { step: 1, low, high }) => write!(f, "a number from {low} to {high}"),
            Self::Numbers(Numbers { step, low, high }) => {
                write!(f, "a multiple of {step} from {low} to {high}")
            }
            Self::Unfit(words) => write!(f, "{words}"),
            Self::Aligned(bytes) => write!(f, "an address that is a multiple of {bytes}"),
            Self::Within(bytes) => write!(f, "an address within {} of this instruction", size(bytes)),
            Self::InRegion(bytes) => write!(f, "an address in the same {} as this instruction", size(bytes)),
        }
    }
}

/// What a form needed where it could be read no further.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    End,
    Token(&'static str),
    /// A register whose number follows this, and how many there are.
    Register(&'static str, u32),
    Words(&'static str),
    /// A value for the expression that starts here.
    Expression(usize),
}

impl fmt::Display for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::End | Self::Expression(_) => write!(f, "the end of the instruction"),
            Self::Token(",") => write!(f, "a comma and another operand"),
            Self::Token(token) => write!(f, "`{token}`"),
            Self::Register(prefix, count) => {
                write!(f, "a register from `{prefix}0` to `{prefix}{}`", count - 1)
            }
            Self::Words(words) => write!(f, "{words}"),
        }
    }
}

/// The nearest misses so far.
#[derive(Default)]
pub(super) struct Diagnosis {
    /// The fewest faults, and of those the latest place.
    best: Option<(u8, Range<usize>)>,
    wanted: Vec<Wanted>,
    /// Some form was read to its end, but made no instruction.
    pub(super) is_reserved: bool,
    furthest: usize,
    next: Vec<Next>,
}

impl Diagnosis {
    pub(super) fn add_fault(&mut self, count: u8, fault: &Fault) {
        let rank = |(count, place): &(u8, Range<usize>)| (Reverse(*count), place.start);
        let new = (count, fault.place.clone());
        let (old_rank, new_rank) = (self.best.as_ref().map(rank), Some(rank(&new)));
        if new_rank > old_rank {
            (self.best, self.wanted) = (Some(new), Vec::new());
        }
        if new_rank >= old_rank && !self.wanted.contains(&fault.wanted) {
            self.wanted.push(fault.wanted.clone());
        }
    }

    pub(super) fn add_stop(&mut self, at: usize, next: Next) {
        if at > self.furthest {
            self.furthest = at;
            self.next.clear();
        }
        if at == self.furthest && !self.next.contains(&next) {
            self.next.push(next);
        }
    }

    pub(super) fn refusal(self, line: &Line<'_>) -> Refusal {
        let refusal = |part, reason| Refusal { place: line.place(part), reason };
        if let Some((_, part)) = self.best {
            let is_text = matches!(self.wanted[0], Wanted::Text(_));
            let reason = if is_text { Reason::Operand } else { Reason::Value };
            let part = part.start + usize::from(line.plain[part.clone()].starts_with(','))..part.end;
            return refusal(part.clone(), reason(expected(&merged(self.wanted), line.source(part))));
        }
        if let Some(&Next::Expression(start)) =
            self.next.iter().find(|next| matches!(next, Next::Expression(_)))
        {
            return refusal(start..self.furthest, Reason::Expression);
        }
        if self.is_reserved || self.next.is_empty() {
            return refusal(0..line.plain.len(), Reason::Operand("these operands do not go together".into()));
        }
        let start = self.furthest;
        let is_mark = line.plain[start..].starts_with([',', ']', '}', '(']);
        let part = start..if is_mark { line.plain.len() } else { line.end_of_expression(start) };
        refusal(part.clone(), Reason::Operand(expected(&self.next, line.source(part))))
    }
}

fn merged(wanted: Vec<Wanted>) -> Vec<Wanted> {
    let (mut series, mut others) = (Vec::new(), Vec::new());
    for wanted in wanted {
        match wanted {
            Wanted::Numbers(numbers) => series.push(numbers),
            other => others.push(other),
        }
    }
    series.sort();
    series.dedup_by(|next, last| last.absorb(*next));
    series.into_iter().map(Wanted::Numbers).chain(others).collect()
}

fn expected(options: &[impl fmt::Display], found: &str) -> String {
    const MOST: usize = 16;
    let mut options: Vec<String> = options.iter().map(ToString::to_string).collect();
    if options.len() > MOST {
        options.splice(MOST / 2.., ["the like".into()]);
    }
    let last = options.pop().unwrap_or_default();
    let list = if options.is_empty() { last } else { format!("{} or {last}", options.join(", ")) };
    match found.chars().take(60).collect::<String>().as_str() {
        "" => format!("expected {list}"),
        found => format!("expected {list}, not `{found}`"),
    }
}
