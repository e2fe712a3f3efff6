//! Stores words as they are in memory. Many are addresses, which are slow to read as numbers of varying length.

use serde::{Deserialize, Deserializer, Serializer};

pub(crate) fn serialize<S: Serializer>(words: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(words))
}

pub(crate) fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Box<[u64]>, D::Error> {
    let (words, _) = <&[u8]>::deserialize(deserializer)?.as_chunks();
    Ok(words.iter().map(|&word| u64::from_ne_bytes(word)).collect())
}
