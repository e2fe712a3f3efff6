//! An array on the heap. Its length is in its type, so an index that is taken modulo it needs no check.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Clone, Debug)]
pub(crate) struct Table<T, const N: usize>(Box<[T; N]>);

impl<T: Clone + Default, const N: usize> Default for Table<T, N> {
    fn default() -> Self {
        Self(vec![T::default(); N].try_into().unwrap_or_else(|_| unreachable!("it has that length")))
    }
}

impl<T, const N: usize> Deref for Table<T, N> {
    type Target = [T; N];

    #[inline]
    fn deref(&self) -> &[T; N] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for Table<T, N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T; N] {
        &mut self.0
    }
}

impl<T: Serialize, const N: usize> Serialize for Table<T, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_slice().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for Table<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = Vec::deserialize(deserializer)?.try_into();
        items.map(Self).map_err(|items: Vec<T>| de::Error::invalid_length(items.len(), &"a full table"))
    }
}
