//! The detailed timing models.

mod cores;
mod five_stage;
mod reports;
mod switching;

use serde_json::Value;

use crate::Desk;

impl Desk {
    /// The statistics of a run that must exit cleanly.
    fn measure(&self, options: &str) -> Value {
        let finished = self.run(&format!("run --stats stats.json {options}"));
        assert_eq!(finished.status, 0, "{options}: {}", finished.stderr);
        self.stats()
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn with_lesson(name: &str) -> Self {
        let desk = Self::with(&[]);
        assert_eq!(desk.run(&format!("lesson {name} .")).status, 0);
        desk
    }
}

fn count(stats: &Value, name: &str) -> u64 {
    let value = stats.pointer(&format!("/{}", name.replace('.', "/")));
    value.and_then(Value::as_u64).unwrap_or_else(|| panic!("there is no {name}"))
}

/// A Linux program in A64 that runs `body`. X28 points to a word that points to itself.
fn a64(body: &str) -> String {
    let start =
        ".data\n.balign 64\nself: .quad self\n.space 56\n.text\n.global _start\n_start: ldr x28, =self";
    format!("{start}\n{}\nmov x0, #0\nmov x8, #93\nsvc #0\n", body.replace("; ", "\n"))
}

/// The same for MIPS n32, with `$28`, and with delay slots as they are written.
fn mips(body: &str) -> String {
    let start = ".data\n.balign 8\nself: .word self, 0\n.text\n.set noreorder\n.global __start\n__start: la $28, self";
    format!("{start}\n{}\nli $4, 0\nli $2, 6058\nsyscall\n", body.replace("; ", "\n"))
}

/// How much `name` grows with each repetition of `body`, in hundredths, once `setup` has run.
fn growth(program: fn(&str) -> String, setup: &str, body: &str, options: &str, name: &str) -> u64 {
    let [few, many] = [20, 120].map(|times| {
        let source = program(&format!("{setup}; {}", format!("{body}; ").repeat(times)));
        count(
            &Desk::with(&[("loop.s", source.as_bytes())]).measure(&format!("--dialect gnu {options} loop.s")),
            name,
        )
    });
    many - few
}
