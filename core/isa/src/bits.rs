//! Words as sets.

/// The position of each one in `set`, from the lowest.
#[inline(always)]
pub fn set_bits(set: impl Into<u128>) -> impl Iterator<Item = u8> {
    let mut left = set.into();
    std::iter::from_fn(move || {
        let lowest = (left != 0).then(|| left.trailing_zeros() as u8);
        left &= left.wrapping_sub(1);
        lowest
    })
}
