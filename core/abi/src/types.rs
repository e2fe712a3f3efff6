//! C's types, and how each lies in memory.

use std::ops::Index;

use crate::{Abi, Result, refuse};

/// The most bytes in an object, and the most scalars, which in a union can be more.
pub(crate) const MAX_SIZE: usize = 1 << 20;
const MAX_DEPTH: usize = 32;

/// A structure may point to its own kind, so types refer to each other by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TypeId(usize);

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Void,
    /// A structure or union that has been named, but not defined.
    Incomplete(String),
    /// Plain `char` is text.
    Integer {
        is_signed: bool,
        is_text: bool,
    },
    Float,
    Complex(TypeId),
    Pointer(TypeId),
    Array(TypeId, usize),
    Record {
        members: Vec<Member>,
        is_union: bool,
    },
    Function(Signature),
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// Empty for an anonymous structure or union.
    pub name: String,
    pub of: TypeId,
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub result: TypeId,
    pub parameters: Vec<(String, TypeId)>,
    /// How many parameters stand before `...`, if it is there.
    pub ellipsis: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Type {
    pub kind: Kind,
    /// Zero for all that is not an object.
    pub size: usize,
    pub alignment: usize,
    /// If it is made only of floats of one size, that size.
    pub float_size: Option<usize>,
    scalars: usize,
    depth: usize,
}

impl Type {
    pub(crate) fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Integer { is_text: true, .. })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Types {
    pub abi: Abi,
    all: Vec<Type>,
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.all[id.0]
    }
}

impl Types {
    pub(crate) fn new(abi: Abi) -> Self {
        Self { abi, all: Vec::new() }
    }

    fn add(&mut self, new: Type) -> TypeId {
        self.all.push(new);
        TypeId(self.all.len() - 1)
    }

    /// A type that has no parts, and is aligned to its size.
    pub(crate) fn simple(&mut self, kind: Kind, size: usize) -> TypeId {
        let float_size = matches!(kind, Kind::Float).then_some(size);
        self.add(Type { kind, size, alignment: size.max(1), float_size, scalars: 1, depth: 0 })
    }

    pub(crate) fn integer(&mut self, size: usize, is_signed: bool) -> TypeId {
        self.simple(Kind::Integer { is_signed, is_text: false }, size)
    }

    pub(crate) fn character(&mut self) -> TypeId {
        self.simple(Kind::Integer { is_signed: self.abi.is_mips(), is_text: true }, 1)
    }

    pub(crate) fn long_double(&mut self) -> TypeId {
        self.simple(Kind::Float, 2 * self.abi.slot_size())
    }

    pub(crate) fn pointer(&mut self, to: TypeId) -> TypeId {
        self.simple(Kind::Pointer(to), self.abi.pointer_size())
    }

    pub(crate) fn complex(&mut self, part: TypeId) -> TypeId {
        self.add(Type { kind: Kind::Complex(part), size: 2 * self[part].size, ..self[part] })
    }

    pub(crate) fn array(&mut self, element: TypeId, length: usize) -> Result<TypeId> {
        let each = self.object(element)?;
        let (size, scalars) = (each.size.saturating_mul(length), each.scalars.saturating_mul(length));
        let array =
            Type { kind: Kind::Array(element, length), size, scalars, depth: each.depth + 1, ..*each };
        Ok(self.add(within_limits(array)?))
    }

    /// Lays out the members of a record that until now was incomplete.
    pub(crate) fn define(&mut self, record: TypeId, mut members: Vec<Member>, is_union: bool) -> Result<()> {
        let Some(first) = members.first() else { refuse!("a structure or union needs a member") };
        let mut whole = Type { kind: Kind::Void, size: 0, scalars: 0, ..self[first.of] };
        for member in &mut members {
            let part = self.object(member.of).map_err(|error| error.within(&member.name))?;
            member.offset = if is_union { 0 } else { whole.size.next_multiple_of(part.alignment) };
            whole.size = whole.size.max(member.offset + part.size);
            whole.alignment = whole.alignment.max(part.alignment);
            whole.float_size = whole.float_size.filter(|_| whole.float_size == part.float_size);
            whole.scalars += part.scalars;
            whole.depth = whole.depth.max(part.depth + 1);
        }
        let size = whole.size.next_multiple_of(whole.alignment);
        self.all[record.0] = within_limits(Type { kind: Kind::Record { members, is_union }, size, ..whole })?;
        Ok(())
    }

    /// The type, if there can be values of it.
    pub(crate) fn object(&self, id: TypeId) -> Result<&Type> {
        match &self[id].kind {
            Kind::Void => refuse!("`void` has no values"),
            Kind::Function(_) => refuse!("a function is not a value; a pointer to one is"),
            Kind::Incomplete(name) => refuse!("`{name}` is not defined: define it first, as `{name} {{…}};`"),
            _ if self[id].size == 0 => refuse!("an array needs a length"),
            _ => Ok(&self[id]),
        }
    }

    /// The types and offsets of the parts of a record, an array or a complex number.
    pub(crate) fn part(&self, whole: TypeId, index: usize) -> Option<(TypeId, usize)> {
        let repeated = |of, length| (index < length).then(|| (of, index * self[of].size));
        match &self[whole].kind {
            Kind::Record { members, .. } => members.get(index).map(|member| (member.of, member.offset)),
            &Kind::Array(element, length) => repeated(element, length),
            &Kind::Complex(part) => repeated(part, 2),
            _ => None,
        }
    }

    /// Looks inside anonymous members too.
    pub(crate) fn member(&self, record: TypeId, name: &str) -> Option<(TypeId, usize)> {
        let Kind::Record { members, .. } = &self[record].kind else { return None };
        members.iter().find_map(|member| match &member.name[..] {
            "" => self.member(member.of, name).map(|(of, offset)| (of, member.offset + offset)),
            own => (own == name).then_some((member.of, member.offset)),
        })
    }

    /// What the type is, for messages.
    pub(crate) fn describe(&self, id: TypeId) -> String {
        match &self[id].kind {
            Kind::Void => "`void`".into(),
            Kind::Incomplete(name) => format!("`{name}`"),
            Kind::Integer { .. } => format!("an integer of {} bits", 8 * self[id].size),
            Kind::Float => "a floating-point number".into(),
            Kind::Complex(_) => "a complex number".into(),
            Kind::Pointer(_) => "a pointer".into(),
            Kind::Array(_, length) => format!("an array of {length}"),
            Kind::Record { members, is_union: false } => format!("a structure of {}", members.len()),
            Kind::Record { .. } => "a union".into(),
            Kind::Function(_) => "a function".into(),
        }
    }
}

fn within_limits(new: Type) -> Result<Type> {
    if new.size.max(new.scalars) > MAX_SIZE {
        refuse!("a type is larger than the limit of {MAX_SIZE} bytes or scalars");
    }
    if new.depth > MAX_DEPTH {
        refuse!("types nest more than {MAX_DEPTH} deep");
    }
    Ok(new)
}
