//! Lets gdb drive an [`orrery_api::Debugger`], forwards and backwards.
//!
//! A [`Server`] has no thread. Its owner calls [`Server::poll`] to answer gdb and, while that says
//! that the guest runs, [`Server::advance`], and carries the guest's console in between.

mod layout;
mod link;
mod monitor;
mod motion;
mod server;
mod target;

pub use server::{Options, Server, Status};
