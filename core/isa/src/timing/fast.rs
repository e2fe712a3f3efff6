//! The `fast` model. An instruction's cost depends only on itself and the few words before it in
//! its page, so it is the same in the interpreter and in a region of any shape.

use super::{Class, ClassTiming, CoreTiming, TICKS_PER_CYCLE, Ticks, Unit};
use crate::Summary;

/// How many earlier words can delay an instruction.
pub const LOOK_BACK: usize = 3;

const CLASSES: usize = Class::ALL.len();

#[derive(Clone, Debug)]
pub struct FastTiming {
    issue: Ticks,
    classes: [ClassTiming; CLASSES],
    pub taken_branch: Ticks,
    pub exception: Ticks,
}

fn ticks(cycles: u8) -> Ticks {
    Ticks::from(cycles) * TICKS_PER_CYCLE
}

impl FastTiming {
    pub fn new(core: &CoreTiming) -> Self {
        let mut classes = [ClassTiming::ONE_CYCLE; CLASSES];
        core.classes.iter().for_each(|(&class, &timing)| classes[class as usize] = timing);
        let issue = TICKS_PER_CYCLE / Ticks::from(core.issue_width).clamp(1, TICKS_PER_CYCLE);
        Self {
            issue,
            classes,
            taken_branch: ticks(core.taken_branch),
            exception: ticks(core.exception).max(1),
        }
    }

    /// For an encoding that cannot be read backwards: the time for which the class keeps its unit.
    pub fn cost_alone(&self, class: Class) -> Ticks {
        let timing = self.classes[class as usize];
        if timing.unit == Unit::Alu { self.issue } else { ticks(timing.repeat).max(self.issue) }
    }

    /// How long after its predecessor the last instruction of `window` issues, when the window runs
    /// through an empty pipeline. That is never zero.
    pub fn cost(&self, window: &[(Class, Summary)]) -> Ticks {
        // Nothing falls through a jump that is always taken and has no delay slot.
        let ends_flow = |(_, summary): &(Class, Summary)| {
            summary.flow.is_some_and(|flow| flow.taken == Some(true) && !flow.branch.runs_slot(true))
        };
        let start = window[..window.len() - 1].iter().rposition(ends_flow).map_or(0, |jump| jump + 1);
        let window = &window[start..];

        let mut issued = [0; LOOK_BACK + 2];
        for (index, (class, summary)) in window.iter().enumerate() {
            let unit = self.classes[*class as usize].unit;
            let (mut time, mut awaited) = (issued[index] + self.issue, summary.reads);
            for (earlier, (class, summary)) in window[..index].iter().enumerate().rev() {
                let (timing, start) = (self.classes[*class as usize], issued[earlier + 1]);
                if summary.writes & awaited != 0 {
                    time = time.max(start + ticks(timing.latency));
                }
                if timing.unit == unit && unit != Unit::Alu {
                    time = time.max(start + ticks(timing.repeat));
                }
                awaited &= !summary.writes;
            }
            issued[index + 1] = time;
        }
        issued[window.len()] - issued[window.len() - 1]
    }
}
