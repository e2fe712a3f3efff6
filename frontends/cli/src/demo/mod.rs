use crate::ending::Ending;
pub(crate) fn show() -> Result<Ending, Ending> {
    Err(Ending::Error("give a command".into()))
}
