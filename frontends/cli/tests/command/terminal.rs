use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{LocalModes, tcgetattr};

use crate::Desk;
use crate::programs::*;

struct Terminal {
    keyboard: File,
    line: File,
    child: Child,
}

impl Terminal {
    fn start(desk: &Desk, command: &str) -> Self {
        let keyboard = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&keyboard).and_then(|()| pty::unlockpt(&keyboard)).unwrap();
        let name = pty::ptsname(&keyboard, Vec::new()).unwrap();
        let line = File::from(rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY, Mode::empty()).unwrap());
        let child = desk.command(command).stdin(line.try_clone().unwrap()).spawn().unwrap();
        let terminal = Self { keyboard: keyboard.into(), line, child };
        let started = Instant::now();
        while terminal.is_cooked() {
            assert!(started.elapsed().as_secs() < 60, "the terminal never became raw");
            std::thread::sleep(Duration::from_millis(5));
        }
        terminal
    }

    fn is_cooked(&self) -> bool {
        tcgetattr(&self.line).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO)
    }

    fn finish(mut self) -> Option<i32> {
        let status = self.child.wait().unwrap().code();
        assert!(self.is_cooked());
        status
    }
}

#[test]
fn keys_reach_the_guest_at_once_and_ctrl_a_x_quits() {
    let desk = Desk::with(&[("echo", &echo())]);
    let (mut terminal, mut echoed) = (Terminal::start(&desk, "run --timeout 60 echo"), [0; 4]);
    terminal.keyboard.write_all(b"a\x03\x01\x01\r").unwrap();
    terminal.child.stdout.as_mut().unwrap().read_exact(&mut echoed).unwrap();
    assert_eq!(&echoed, b"a\x03\x01\r");
    terminal.keyboard.write_all(b"\x01x").unwrap();
    assert_eq!(terminal.finish(), Some(0));
}

#[test]
fn a_signal_restores_the_terminal_and_writes_the_statistics() {
    let desk = Desk::with(&[("spin", &spin())]);
    let terminal = Terminal::start(&desk, "run --memory 4M --timeout 60 --stats stats.json spin");
    kill_process(Pid::from_child(&terminal.child), Signal::TERM).unwrap();
    assert_eq!(terminal.finish(), Some(143));
    assert!(desk.stats()["state_hash"].is_string());
}

#[test]
fn an_idle_guest_keeps_to_the_wall_clock() {
    let desk = Desk::with(&[("asleep", &arm("wfi; b i=-1", &[]))]);
    let started = Instant::now();
    assert_eq!(Terminal::start(&desk, "run --max-cycles 2_000_000_000 asleep").finish(), Some(124));
    assert!(started.elapsed() > Duration::from_millis(1900));
}
