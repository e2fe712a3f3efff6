//! Short lessons on timing, in the order in which they are best taken.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lesson {
    /// Its folder, which holds the next three as `program.s`, `question.md` and `model.ron`.
    pub name: &'static str,
    pub program: &'static str,
    /// Markdown, which ends with the answer under a heading of its own.
    pub question: &'static str,
    pub model: &'static str,
}

impl Lesson {
    /// The question's heading.
    pub fn title(&self) -> &'static str {
        self.question.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    /// Each file's name and contents.
    pub fn files(&self) -> [(&'static str, &'static str); 3] {
        [("program.s", self.program), ("question.md", self.question), ("model.ron", self.model)]
    }
}

macro_rules! lessons {
    ($($name:literal),*) => {
        pub const LESSONS: &[Lesson] = &[$(Lesson {
            name: $name,
            program: include_str!(concat!("../lessons/", $name, "/program.s")),
            question: include_str!(concat!("../lessons/", $name, "/question.md")),
            model: include_str!(concat!("../lessons/", $name, "/model.ron")),
        }),*];
    };
}

lessons!("hazards", "branches", "unrolling", "blocking", "tlb", "jit");
