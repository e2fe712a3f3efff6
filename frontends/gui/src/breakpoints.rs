//! Breakpoints as the user set them. One on a line stays with it through edits and restarts.

use std::path::{Path, PathBuf};

use orrery_api::Watch;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    Line { file: PathBuf, line: u32 },
    Code(u64),
    Data(Watch),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Breakpoint {
    pub(crate) place: Place,
    pub(crate) condition: String,
    pub(crate) enabled: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Breakpoints(pub(crate) Vec<Breakpoint>);

impl Breakpoints {
    pub(crate) fn at(&self, place: &Place) -> Option<&Breakpoint> {
        self.0.iter().find(|breakpoint| breakpoint.place == *place)
    }

    pub(crate) fn add(&mut self, place: Place) {
        if self.at(&place).is_none() {
            self.0.push(Breakpoint { place, condition: String::new(), enabled: true });
        }
    }

    pub(crate) fn toggle(&mut self, place: Place) {
        if self.0.extract_if(.., |breakpoint| breakpoint.place == place).count() == 0 {
            self.add(place);
        }
    }

    /// Moves each with its line. One whose line has gone, goes.
    pub(crate) fn follow_edit(&mut self, edited: &Path, old: &str, new: &str) {
        let (old, new): (Vec<_>, Vec<_>) = (old.split('\n').collect(), new.split('\n').collect());
        let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let ends = old[same_start..].iter().rev().zip(new[same_start..].iter().rev());
        let same_end = ends.take_while(|(a, b)| a == b).count();
        self.0.retain_mut(|breakpoint| match &mut breakpoint.place {
            Place::Line { file, line } if file == edited && *line as usize > old.len() - same_end => {
                *line = (*line as usize + new.len() - old.len()) as u32;
                true
            }
            Place::Line { file, line } if file == edited => *line as usize <= new.len() - same_end,
            _ => true,
        });
    }
}

#[test]
fn breakpoints_stay_with_their_lines() {
    let after = |new| {
        let mut breakpoints = Breakpoints::default();
        (1..=3).for_each(|line| breakpoints.add(Place::Line { file: "a.s".into(), line }));
        breakpoints.follow_edit("a.s".as_ref(), "a\nb\nc", new);
        let line = |it: &Breakpoint| if let Place::Line { line, .. } = it.place { line } else { 0 };
        breakpoints.0.iter().map(line).collect::<Vec<_>>()
    };
    assert_eq!(after("a\n\nb\nc"), [1, 3, 4]);
    assert_eq!(after("a\nbb\nc"), [1, 2, 3]);
    assert_eq!(after("a\nc"), [1, 2]);
    assert_eq!(after("a\nb\nc\nd"), [1, 2, 3]);
}
