//! `orrery call`.

use std::io::{self, Write};

use orrery_api::{CallError, Value};

use crate::arguments::Run;
use crate::ending::Ending;
use crate::session::{Driver, Session};

/// Parts the program's words from the call's, which start with the prototype.
pub(crate) fn split(mut options: Run) -> Result<Run, Ending> {
    let Some(prototype) = (1..options.program.len()).find(|&index| options.program[index].contains('('))
    else {
        return Err(Ending::Error(
            "give a program, then a prototype such as 'int add(int, int)', then the arguments".into(),
        ));
    };
    options.call = options.program.split_off(prototype);
    Ok(options)
}

pub(crate) fn call<D: Driver>(
    session: &mut Session<D>,
    prototype: &str,
    texts: &[String],
) -> Result<Ending, Ending> {
    let prototype = session.machine.prototype(prototype)?;
    let arguments = texts.iter().enumerate().map(|(index, text)| prototype.parse_argument(index, text));
    let arguments: Vec<_> = arguments.collect::<Result<_, _>>().map_err(CallError::from)?;
    if session.machine.head_for_main() {
        arrive(session)?;
    }
    let entry = session.machine.function(prototype.name())?;
    let call = session.machine.begin_call(entry, &prototype, &arguments)?;
    let shown = |session: &Session<D>, index| {
        call.argument(&session.machine, index, &arguments[index]).map(|value| value.to_string())
    };
    let before: Vec<_> = (0..arguments.len()).map(|index| shown(session, index)).collect::<Result<_, _>>()?;
    arrive(session)?;

    let mut text = match call
        .result(&session.machine, &if prototype.returns_string() { "".into() } else { Value::Void })?
    {
        Value::Void => String::new(),
        result => format!("{result}\n"),
    };
    for (index, before) in before.into_iter().enumerate() {
        let after = shown(session, index)?;
        if after != before || matches!(arguments[index], Value::Buffer(..)) {
            text += &format!("{} = {after}\n", prototype.parameter_name(index));
        }
    }
    call.end(&mut session.machine);
    let ending = if session.machine.skip_main() { session.run() } else { Ending::Exit(0) };
    io::stdout().write_all(text.as_bytes()).map_err(Ending::from_output_error)?;
    Ok(ending)
}

fn arrive(session: &mut Session<impl Driver>) -> Result<(), Ending> {
    match session.run() {
        _ if session.machine.has_arrived() => Ok(()),
        Ending::Exit(status) => Err(Ending::Fault {
            message: format!("the program exited with status {status} before the call returned"),
            status: status.max(1),
        }),
        Ending::PowerOff => Err(Ending::Fault {
            message: "the program powered off before the call returned".into(),
            status: 1,
        }),
        ending => Err(ending),
    }
}

impl From<CallError> for Ending {
    fn from(error: CallError) -> Self {
        Self::Error(error.to_string())
    }
}
