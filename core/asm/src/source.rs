//! Source files.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A file of assembly language, in any encoding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub text: Vec<u8>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), text: text.into() }
    }

    pub fn read(path: impl Into<PathBuf>) -> io::Result<Self> {
        let path = path.into();
        Ok(Self { text: std::fs::read(&path)?, path })
    }
}
