use object::{Object, ObjectSection};

pub(crate) fn read_note(elf: &[u8]) -> Option<crate::Target> {
    let note = object::File::parse(elf).ok()?.section_by_name(".note.orrery")?.data().ok()?;
    ron::de::from_bytes(note.get(20..)?).ok()
}
