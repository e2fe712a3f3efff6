//! Makes a failing case as small as it can be while it still fails.

use orrery_isa::Guest;

use crate::case::Case;
use crate::compare::{Comparer, Endings};
use crate::referee::{Referee, Verdict};
use crate::{Error, Target};

pub(crate) fn shrink<T: Target>(
    comparer: &mut Comparer<T>,
    referee: &mut Referee<T>,
    mut failure: (Case, Endings),
) -> Result<(Case, Endings), Error> {
    loop {
        let case = &failure.0;
        let mut smaller: Vec<Case> = [lone_instructions(referee, case), shorter(referee, case)].concat();
        // Each try of a case that hangs takes seconds.
        if failure.1.are_complete() {
            smaller.extend(zeroed(case));
        }
        smaller.retain(|other| size::<T>(other) < size::<T>(case) && referee.objection(other).is_none());
        smaller.sort_by_cached_key(size::<T>);
        let endings = comparer.run(&smaller)?;
        match smaller.into_iter().zip(endings).find(|(_, endings)| !endings.agree()) {
            Some(found) => failure = found,
            None => return Ok(failure),
        }
    }
}

fn size<T: Target>(case: &Case) -> [usize; 3] {
    let working = case.filled::<T>().filter(|&index| case.code[index] != T::NOP);
    [working.count(), case.filled::<T>().count(), case.start.cells().filter(|&value| value != 0).count()]
}

/// Each instruction that runs, with the case as it would be if it started there.
fn restarts<T: Target>(referee: &mut Referee<T>, case: &Case) -> Vec<(usize, Case)> {
    let mut restarts = Vec::new();
    referee.begin(case.clone());
    while let Some(index) = referee.position() {
        let mut start = referee.runner.state();
        start.pc = referee.runner.cpu().registers().pc;
        restarts.push((index, Case { start, code: case.code.clone() }));
        if referee.step().0 != Verdict::Continues {
            break;
        }
    }
    restarts
}

fn lone_instructions<T: Target>(referee: &mut Referee<T>, case: &Case) -> Vec<Case> {
    let alone = |(index, mut case): (usize, Case)| {
        let kept = case.places::<T>(index);
        case.code[..kept.start].fill(T::TRAP);
        case.code[kept.end..].fill(T::TRAP);
        case
    };
    restarts(referee, case).into_iter().map(alone).collect()
}

/// Without its beginning, without its end, or without one instruction.
fn shorter<T: Target>(referee: &mut Referee<T>, case: &Case) -> Vec<Case> {
    let edit = |mut case: Case, places: std::ops::Range<usize>, word| {
        case.code[places].fill(word);
        case
    };
    let tails = restarts(referee, case).into_iter().map(|(index, case)| edit(case, 0..index, T::TRAP));
    let cuts = case.filled::<T>().flat_map(|index| {
        [
            (index..case.code.len(), T::TRAP),
            (case.places::<T>(index), T::TRAP),
            (case.places::<T>(index), T::NOP),
        ]
        .map(|(places, word)| edit(case.clone(), places, word))
    });
    tails.chain(cuts).collect()
}

/// With runs of its registers and data cleared, from all of them down to one.
fn zeroed(case: &Case) -> Vec<Case> {
    let cells: Vec<usize> =
        case.start.cells().enumerate().filter(|&(_, value)| value != 0).map(|(cell, _)| cell).collect();
    let runs = (0..8).flat_map(|power| cells.chunks(1 << power));
    runs.map(|run| {
        let mut case = case.clone();
        run.iter().for_each(|&cell| case.start.set_cell(cell, 0));
        case
    })
    .collect()
}
