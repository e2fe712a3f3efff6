//! What the panels and the controls share: the link to the machine, the program and the breakpoints.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use orrery_api::{Depth, Direction, Motion, Stride, Trigger};

use crate::action::{Action, Move};
use crate::breakpoints::{Breakpoints, Place};
use crate::link::{Animation, Link, Pending, Session, State};
use crate::panels::Tab;
use crate::project::Project;
use crate::storage::{Settings, Storage};

type Preparation = dyn Fn(&mut Session) + Send + Sync;

pub(crate) struct Desk {
    pub(crate) link: Link,
    pub(crate) storage: Storage,
    pub(crate) settings: Settings,
    pub(crate) project: Option<Project>,
    pub(crate) breakpoints: Breakpoints,
    /// The line or the instruction that the user was at last.
    pub(crate) cursor: Option<Place>,
    /// Steps in a second, or nothing for full speed.
    pub(crate) pace: Option<u32>,
    /// Something that went wrong, to be shown until the next action.
    pub(crate) complaint: Option<String>,
    /// To be performed at the end of the frame.
    pub(crate) actions: Vec<Action>,
    pub(crate) guest_has_keyboard: bool,
    /// The panel that is to take the keyboard.
    pub(crate) focus: Option<Tab>,
    pub(crate) wants_to_find: bool,
    /// Which of the project's documents Save is for.
    pub(crate) shown_document: usize,
    /// Panels to bring to the front.
    pub(crate) raised: Vec<Tab>,
    /// What a panel has done to this program's machine, and wants done again at each restart.
    pub(crate) preparation: Option<Arc<Preparation>>,
    revealed: BTreeMap<Tab, u64>,
    armed: Breakpoints,
    refusal: Pending<Result<(), String>>,
    /// The way that the last run went, if no step has come since.
    running: Option<Direction>,
}

impl Desk {
    pub(crate) fn new(link: Link, storage: Storage) -> Self {
        Self {
            link,
            settings: storage.settings(),
            storage,
            project: None,
            breakpoints: Breakpoints::default(),
            cursor: None,
            pace: None,
            complaint: None,
            actions: Vec::new(),
            guest_has_keyboard: false,
            focus: None,
            wants_to_find: false,
            shown_document: 0,
            raised: Vec::new(),
            preparation: None,
            revealed: BTreeMap::new(),
            armed: Breakpoints::default(),
            refusal: Pending::default(),
            running: None,
        }
    }

    /// Brings a panel to the front, and gives it an address to show.
    pub(crate) fn reveal(&mut self, tab: Tab, address: u64) {
        self.revealed.insert(tab, address);
        self.raised.push(tab);
    }

    /// Shows an instruction in its source if it has any, and in the disassembly.
    pub(crate) fn reveal_code(&mut self, address: u64) {
        let has_source = self.link.status().is_some_and(|status| status.symbols.line_at(address).is_some());
        self.revealed.insert(Tab::Disassembly, address);
        self.reveal(if has_source { Tab::Source } else { Tab::Disassembly }, address);
    }

    pub(crate) fn revealed(&mut self, tab: Tab) -> Option<u64> {
        self.revealed.remove(&tab)
    }

    /// Gives `response` the keyboard, if the user has just asked for its panel.
    pub(crate) fn offer_focus(&mut self, tab: Tab, response: &egui::Response) {
        if self.focus.take_if(|wanted| *wanted == tab).is_some() {
            response.request_focus();
        }
    }

    pub(crate) fn or_tell<T>(&mut self, result: Result<T, impl ToString>) -> Option<T> {
        self.complaint = result.as_ref().err().map(ToString::to_string);
        result.ok()
    }

    /// Changes the machine, and tells the user if that fails.
    pub(crate) fn change(
        &mut self,
        change: impl FnOnce(&mut Session) -> Result<(), String> + Send + 'static,
    ) {
        self.refusal = self.link.task(change);
    }

    pub(crate) fn state(&self) -> Option<State> {
        self.link.status().map(|status| status.state)
    }

    pub(crate) fn open(&mut self, project: Project) {
        self.keep_drafts();
        self.link.load(None);
        (self.project, self.breakpoints, self.cursor) = (Some(project), Breakpoints::default(), None);
        self.revealed.clear();
        (self.shown_document, self.preparation) = (0, None);
        self.restart();
    }

    /// Builds the machine afresh. Returns whether the sources assembled.
    pub(crate) fn restart(&mut self) -> bool {
        self.keep_drafts();
        let Some(project) = &mut self.project else { return false };
        let assembled = project.assemble();
        project.is_stale = project.has_errors();
        if project.is_stale {
            self.raised.push(Tab::Source);
            return false;
        }
        let (build, limits) = (project.launch.build.clone(), project.launch.limits);
        self.link.load(Some(Box::new(move || build(assembled.as_ref()).map_err(|error| error.to_string()))));
        self.link.act(move |session| session.set_limits(limits));
        if let Some(prepare) = self.preparation.clone() {
            self.link.act(move |session| prepare(session));
        }
        self.armed = Breakpoints::default();
        self.arm();
        true
    }

    fn arm(&mut self) {
        if self.armed != self.breakpoints && self.project.as_ref().is_some_and(|project| !project.is_stale) {
            self.armed = self.breakpoints.clone();
            let wanted = self.armed.0.clone();
            self.link.act(|session| session.arm(wanted));
        }
    }

    pub(crate) fn keep_drafts(&mut self) {
        let mut documents = self.project.iter().flat_map(|project| &project.documents);
        if let Err(cause) = documents.try_for_each(|document| document.keep_draft(&self.storage)) {
            self.complaint = Some(format!("unsaved work cannot be kept safe: {cause}"));
        }
    }

    /// Replaces a document's text, and moves its breakpoints with their lines.
    pub(crate) fn edit(&mut self, index: usize, text: String) {
        let Some(project) = &mut self.project else { return };
        let Some(document) = project.documents.get_mut(index).filter(|it| it.text != text) else { return };
        self.breakpoints.follow_edit(&document.path, &document.text, &text);
        document.text = text;
        if project.documents[0].is_editable {
            project.note_edit();
        }
    }

    /// Sees to whatever has happened outside the panels.
    pub(crate) fn tend(&mut self, window: &egui::Context) {
        if let Some(result) = self.refusal.take() {
            self.or_tell(result);
        }
        let documents = self.project.iter_mut().flat_map(|project| project.documents.iter_mut().enumerate());
        let changes: Vec<_> =
            documents.filter_map(|(index, it)| Some((index, it.outside_change()?))).collect();
        changes.into_iter().for_each(|(index, text)| self.edit(index, text));

        let wait = self.project.as_ref().and_then(|it| it.check_due).map(|due| due - Instant::now());
        match wait {
            Some(Duration::ZERO) => self.check(),
            Some(wait) => window.request_repaint_after(wait),
            None => {}
        }
        self.arm();
    }

    /// Finds the errors in what has been typed. A machine with no past to lose takes the new program at once.
    fn check(&mut self) {
        self.keep_drafts();
        let is_sound = self.project.as_mut().is_some_and(|project| project.assemble().is_some());
        if is_sound && self.link.status().is_none_or(|status| status.timeline.furthest == 0) {
            self.restart();
        }
    }

    /// Going forwards starts again if the source has changed. Returns whether there is a way to go.
    fn prepare(&mut self, direction: Direction) -> bool {
        let is_stale = self.project.as_ref().is_some_and(|project| project.is_stale);
        if is_stale && direction == Direction::Forward && !self.restart() {
            self.complaint = Some("the program cannot run until its errors are fixed".into());
            return false;
        }
        self.arm();
        true
    }

    fn stride(&self) -> Stride {
        if self.settings.steps_by_line { Stride::Line } else { Stride::Instruction }
    }

    pub(crate) fn run(&mut self, direction: Direction) {
        if direction == Direction::Forward && matches!(self.state(), Some(State::Finished | State::Failed)) {
            self.restart();
        }
        if self.prepare(direction) {
            let step = Motion::Step(direction, self.stride(), Depth::Into);
            let animation = self.pace.map(|pace| Animation { step, period: Duration::from_secs(1) / pace });
            self.running = Some(direction);
            self.link.act(move |session| match animation {
                Some(animation) => session.animate(animation),
                None => session.start(Motion::Continue(direction)),
            });
        }
    }

    pub(crate) fn set_pace(&mut self, pace: Option<u32>) {
        self.pace = pace;
        if let (Some(direction), Some(State::Running)) = (self.running, self.state()) {
            self.run(direction);
        }
    }

    pub(crate) fn go(&mut self, motion: Motion) {
        self.running = None;
        self.link.act(move |session| session.take_step(motion));
    }

    pub(crate) fn step(&mut self, direction: Direction, distance: Move) {
        if !self.prepare(direction) {
            return;
        }
        self.go(match distance {
            Move::Into => Motion::Step(direction, self.stride(), Depth::Into),
            Move::Over => Motion::Step(direction, self.stride(), Depth::Over),
            Move::Out => Motion::Step(direction, self.stride(), Depth::Out),
            Move::Instruction => Motion::Step(direction, Stride::Instruction, Depth::Into),
            Move::Cycle => Motion::Cycle(direction),
            Move::ToCursor => return self.run_to_cursor(direction),
        });
    }

    fn run_to_cursor(&mut self, direction: Direction) {
        let cursor = self.cursor.clone();
        self.running = None;
        self.change(move |session| {
            if let Trigger::Execute(address) = session.triggers(&cursor.ok_or(NO_CURSOR)?)?[0] {
                session.start(Motion::To(direction, address));
            }
            Ok(())
        });
    }

    pub(crate) fn toggle_breakpoint(&mut self) {
        if let Some(place) = self.or_tell(self.cursor.clone().ok_or(NO_CURSOR)) {
            self.toggle(place);
        }
    }

    /// A breakpoint on a line and one on its instruction are the same to the user.
    pub(crate) fn toggle(&mut self, place: Place) {
        let status = self.link.status();
        let mut standings = status.iter().flat_map(|status| &status.breakpoints);
        let same = standings.find(|it| it.addresses.iter().any(|&address| place == Place::Code(address)));
        self.breakpoints.toggle(same.map_or(place, |standing| standing.place.clone()));
    }
}

const NO_CURSOR: &str = "first click on a line of the source or the disassembly";
