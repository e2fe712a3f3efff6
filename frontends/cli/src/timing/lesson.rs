//! `orrery lesson`: lists the built-in lessons, or copies one out.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValuesParser;
use orrery_api::{LESSONS, write_file};

use crate::ending::{Ending, say};

#[derive(Args)]
pub(crate) struct LessonOptions {
    /// With none, the lessons are listed
    #[arg(value_parser = PossibleValuesParser::new(LESSONS.iter().map(|lesson| lesson.name)))]
    name: Option<String>,
    /// Where its program, question and model go [default: a new folder with the lesson's name]
    folder: Option<PathBuf>,
}

impl LessonOptions {
    pub(crate) fn run(&self) -> Result<Ending, Ending> {
        let Some(lesson) = LESSONS.iter().find(|lesson| Some(lesson.name) == self.name.as_deref()) else {
            let listed =
                LESSONS.iter().try_for_each(|it| writeln!(io::stdout(), "{:10} {}", it.name, it.title()));
            return listed.map(|()| Ending::Exit(0)).map_err(Ending::from_output_error);
        };
        let folder = self.folder.as_deref().unwrap_or(Path::new(lesson.name));
        let files = lesson.files().map(|(name, text)| (folder.join(name), text));
        if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
            return Err(Ending::Error(format!("{} is there already", path.display())));
        }
        std::fs::create_dir_all(folder)
            .map_err(|cause| Ending::Error(format!("{}: {cause}", folder.display())))?;
        files.iter().try_for_each(|(path, text)| write_file(path, |out| out.write_all(text.as_bytes())))?;
        say(&format!("start with {}", folder.join("question.md").display()));
        Ok(Ending::Exit(0))
    }
}
