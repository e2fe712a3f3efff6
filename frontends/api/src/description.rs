//! What a machine is built from, and finding the files that it names.

use std::path::{Path, PathBuf};

use orrery_assets::{BOARDS, TIMINGS};
use orrery_devices::board::{Board, Text};
use orrery_firmware::Folder;
use orrery_isa::timing::CoreTiming;

use crate::{Architecture, Error, File, LoadError, Options, Program, Size, settings};

const MAX_DESCRIPTION_FILE: Size = Size(1 << 20);

pub struct Description {
    pub program: Program,
    /// A built-in board's name, or a file. By default, the built-in one that suits the program.
    pub board: Option<String>,
    /// In place of the board's amount of RAM, or of the 1 GiB that a hosted program may map.
    pub memory: Option<Size>,
    /// In place of the board's timing description: a built-in one's name, or a file.
    pub timing: Option<String>,
    /// Keys and values that override the board and the timing description.
    pub settings: Vec<(String, String)>,
    /// The only host files that the guest may open.
    pub folder: Option<PathBuf>,
    pub options: Options,
}

impl Description {
    pub fn new(program: Program) -> Self {
        let options = Options::default();
        Self { program, board: None, memory: None, timing: None, settings: Vec::new(), folder: None, options }
    }

    /// The board and its timing, with every override applied and checked.
    pub(crate) fn resolve(&self) -> Result<(Board, CoreTiming), Error> {
        let name = match (&self.board, self.program.architecture()) {
            (Some(name), _) => name,
            (None, Some(Architecture::Arm)) => "virt",
            (None, Some(Architecture::Mips)) => "malta",
            (None, None) => {
                return Err(Error::Setting("a ROM image does not say what it is for: name a board".into()));
            }
        };
        let text = find("board", BOARDS, name, Path::new(""))?;
        let mut board = Board::parse(&text)?;

        let timing_text = match &self.timing {
            Some(name) => find("timing description", TIMINGS, name, Path::new(""))?,
            None => find(
                "timing description",
                TIMINGS,
                &board.timing,
                Path::new(name).parent().unwrap_or(Path::new("")),
            )
            .map_err(|error| text.error_at(&board.timing, error.to_string()))?,
        };
        let mut timing = timing_text.parse()?;
        settings::check_timing(&timing).map_err(|cause| timing_text.error_at_word("issue_width", cause))?;

        let is_hosted = matches!(self.program, Program::Hosted(_));
        board.ram = self.memory.filter(|_| !is_hosted).unwrap_or(board.ram);
        let elf = self.program.elf().filter(|elf| elf.architecture == board.architecture);
        board.big_endian = elf.map_or(board.big_endian, |elf| elf.big_endian);
        for (key, value) in &self.settings {
            settings::apply(key, value, &mut board, &mut timing)
                .map_err(|cause| Error::Setting(format!("cannot set `{key}` to `{value}`: {cause}")))?;
        }
        board.check_settings().map_err(|(_, cause)| Error::Setting(cause))?;
        match elf.filter(|elf| elf.big_endian != board.big_endian) {
            Some(elf) => Err(elf.file.error("its byte order is not the one that `big_endian` sets").into()),
            None => Ok((board, timing)),
        }
    }
}

pub(crate) fn open_folder(path: Option<&Path>) -> Result<Option<Folder>, LoadError> {
    let open = |path: &Path| {
        Folder::new(path).map_err(|cause| LoadError {
            file: path.display().to_string(),
            cause: format!("cannot be opened as a folder: {cause}"),
        })
    };
    path.map(open).transpose()
}

/// A built-in description, or else the file at `name`, starting from `folder`.
fn find(kind: &str, built_in: &[(&str, &str)], name: &str, folder: &Path) -> Result<Text, Error> {
    if let Some((_, source)) = built_in.iter().find(|(known, _)| *known == name) {
        return Ok(Text::new(name, source.as_bytes()));
    }
    let path = folder.join(name);
    if !name.contains(['.', '/']) && !path.exists() {
        let known: Vec<_> = built_in.iter().map(|(known, _)| *known).collect();
        return Err(Error::Setting(format!(
            "there is no {kind} named `{name}`: use {} or a .ron file",
            known.join(", ")
        )));
    }
    let file = File::read(&path, MAX_DESCRIPTION_FILE)?;
    Ok(Text::new(&file.name, &file.bytes))
}
