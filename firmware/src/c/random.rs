//! `rand`: each number is the sum of those 3 and 31 before it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Random(VecDeque<u32>);

impl Default for Random {
    fn default() -> Self {
        Self::new(1)
    }
}

impl Random {
    pub(crate) fn new(seed: u32) -> Self {
        let next = |&word: &u32| Some((i64::from(word as i32) * 16807).rem_euclid(i32::MAX.into()) as u32);
        let mut random = Self(std::iter::successors(Some(seed.max(1)), next).take(31).collect());
        random.0.rotate_left(3);
        (0..310).for_each(|_| _ = random.next());
        random
    }

    pub(crate) fn next(&mut self) -> u32 {
        let sum = self.0.pop_front().unwrap_or(0).wrapping_add(self.0.get(27).copied().unwrap_or(0));
        self.0.push_back(sum);
        sum >> 1
    }
}

#[test]
fn the_sequence_is_glibcs() {
    let (mut unseeded, mut seeded) = (Random::default(), Random::new(42));
    assert_eq!([(); 3].map(|()| unseeded.next()), [1804289383, 846930886, 1681692777]);
    assert_eq!([(); 2].map(|()| seeded.next()), [71876166, 708592740]);
}
