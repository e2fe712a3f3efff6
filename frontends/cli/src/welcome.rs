//! What `orrery` does with no command.

use orrery_api::asm::{Options, Source};
use orrery_api::{Description, Error, Limits, Machine, WELCOME};

use crate::console::Input;
use crate::ending::{Ending, say};
use crate::session::{Bounds, Session};

/// Opens the welcome example in the debugger, or failing that runs it here.
pub(crate) fn show() -> Result<Ending, Ending> {
    #[cfg(feature = "gui")]
    match orrery_gui::open_window(None) {
        Ok(()) => return Ok(Ending::Exit(0)),
        Err(error) => say(&error.to_string()),
    }
    let assembled = orrery_api::assemble(&[Source::new(WELCOME.file, WELCOME.source)], &Options::default());
    let mut machine = Machine::new(Description::assembled(&assembled.map_err(Error::from)?, &[])?)?;
    let bounds = Bounds { limits: Limits::NONE, deadline: None, reboot: false };
    let ending = Session::new(&mut machine, bounds, Input::none()).run();
    say("that was the welcome example; `orrery --help` tells how to run your own programs");
    Ok(ending)
}
