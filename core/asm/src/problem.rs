//! What is wrong with a statement, before it is known where the statement is.

use crate::text::encoding::{appearance, printable};

pub(crate) type Outcome<T = ()> = Result<T, Problem>;

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub cause: String,
    /// The text to underline. Macros rewrite lines, so it is looked for rather than tracked.
    pub culprit: String,
    pub suggestion: Option<String>,
    /// Nothing is read after a limit has been passed.
    pub is_fatal: bool,
}

impl Problem {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), culprit: String::new(), suggestion: None, is_fatal: false }
    }

    pub(crate) fn fatal(cause: impl Into<String>) -> Self {
        Self { is_fatal: true, ..Self::new(cause) }
    }

    /// A sentence whose subject is the culprit.
    pub(crate) fn about(culprit: &str, predicate: &str) -> Self {
        Self::new(format!("{} {predicate}", quoted(culprit))).at(culprit)
    }

    pub(crate) fn unexpected(found: &str, expected: &str) -> Self {
        match found.chars().next().map(appearance) {
            None => Self::new(format!("{expected} is missing")),
            Some('“' | '”' | '‘' | '’' | '„' | '´') => Self::curly(found),
            Some('–' | '—' | '−') => {
                Self::about(found, "has a dash for a minus sign").suggest("retype it as `-`")
            }
            _ => Self::new(format!("expected {expected}, but found {}", quoted(found))).at(found),
        }
    }

    pub(crate) fn curly(culprit: &str) -> Self {
        Self::new("curly quotes do not make a string or a character")
            .at(culprit)
            .suggest("a word processor put them there; retype them as straight quotes, \" or '")
    }

    pub(crate) fn at(self, culprit: &str) -> Self {
        Self { culprit: culprit.into(), ..self }
    }

    /// The first suggestion stands.
    pub(crate) fn suggest(self, suggestion: impl Into<String>) -> Self {
        Self { suggestion: self.suggestion.or(Some(suggestion.into())), ..self }
    }

    /// Suggests the candidate that the culprit is most likely a slip for.
    pub(crate) fn suggest_nearest<'a>(self, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let word = self.culprit.to_lowercase();
        let tolerance = if word.len() > 5 { 2 } else { 1 };
        let nearest = candidates
            .into_iter()
            .filter(|it| {
                word.len() <= 64 && it.len().abs_diff(word.len()) <= tolerance && *it != self.culprit
            })
            .take(crate::limits::CANDIDATES)
            .map(|it| (strsim::osa_distance(&word, &it.to_lowercase()), it))
            .filter(|&(distance, _)| {
                distance <= tolerance && 2 * distance < word.len() + usize::from(distance == 0)
            })
            .min_by_key(|&(distance, it)| (distance, !it.chars().all(|letter| word.contains(letter)), it));
        match nearest {
            Some((_, nearest)) => self.suggest(format!("did you mean {}?", quoted(nearest))),
            None => self,
        }
    }
}

/// Source text as a message shows it.
pub(crate) fn quoted(text: &str) -> String {
    let end = text.floor_char_boundary(60);
    format!("`{}{}`", printable(&text[..end]), if end < text.len() { "…" } else { "" })
}
