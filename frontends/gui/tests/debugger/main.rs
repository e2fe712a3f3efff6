//! Drives the debugger by clicks and keys, as a user does.

mod classroom;
mod control;
mod cores;
mod display;
mod editing;
mod inside;
mod user;
