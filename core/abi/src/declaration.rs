//! Reads a C prototype, and the definitions that come before it.

use std::collections::HashMap;

use crate::lexer::{Token, Tokens};
use crate::types::{Kind, Member, Signature, TypeId, Types};
use crate::{Abi, Result, refuse};

/// As many as C promises.
const MAX_PARAMETERS: usize = 127;
/// Words that change neither layout nor passing.
const QUALIFIERS: [&str; 8] =
    ["const", "volatile", "restrict", "__restrict", "extern", "static", "inline", "register"];
const ARITHMETIC: [&str; 13] = [
    "void", "_Bool", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double",
    "_Complex", "complex",
];

/// A C function's name and type under one ABI.
#[derive(Clone, Debug)]
pub struct Prototype {
    name: String,
    pub(crate) signature: Signature,
    pub(crate) types: Types,
}

impl Prototype {
    /// Reads any number of `struct`, `union`, `enum` and `typedef` definitions, then one function's
    /// declaration. Types after `...` are those of the variable arguments in this call.
    pub fn parse(text: &str, abi: Abi) -> Result<Self> {
        let prototype = |(name, of, types): (_, _, Types)| {
            let Kind::Function(signature) = types[of].kind.clone() else {
                refuse!("expected a function with its parameters, such as `int add(int, int)`")
            };
            let result = Some(signature.result).filter(|&of| !matches!(types[of].kind, Kind::Void));
            for of in signature.parameters.iter().map(|&(_, of)| of).chain(result) {
                types.object(of)?;
            }
            Ok(Self { name, signature, types })
        };
        declaration(text, abi).and_then(prototype).map_err(|error| error.within("in the prototype"))
    }

    /// Empty if the declaration gave none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the result is a `char *`.
    pub fn returns_string(&self) -> bool {
        matches!(self.types[self.signature.result].kind, Kind::Pointer(to) if self.types[to].is_text())
    }

    /// The name of a parameter, or else its number from 1.
    pub fn parameter_name(&self, index: usize) -> String {
        let name = self.signature.parameters.get(index).map(|(name, _)| name).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| format!("argument {}", index + 1))
    }
}

/// One step from a declaration's base type towards the declared type.
enum Derivation {
    Pointer,
    Array(usize),
    Function { parameters: Vec<(String, TypeId)>, ellipsis: Option<usize> },
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    types: Types,
    /// Typedefs, and tags with their keyword.
    names: HashMap<String, TypeId>,
}

/// The name and type that `text` declares, after any definitions.
pub(crate) fn declaration(text: &str, abi: Abi) -> Result<(String, TypeId, Types)> {
    let mut parser = Parser { tokens: Tokens::new(text)?, types: Types::new(abi), names: HashMap::new() };
    loop {
        let is_typedef = parser.tokens.eat("typedef");
        let base = parser.base_type()?;
        if is_typedef {
            let declared = parser.declarators(base)?;
            parser.names.extend(declared);
        } else if !parser.tokens.eat(";") {
            let (name, of) = parser.declarator(base)?;
            parser.tokens.eat(";");
            return parser.tokens.expect_end().map(|()| (name, of, parser.types));
        }
    }
}

impl<'a> Parser<'a> {
    fn keyword(&mut self, among: &[&str]) -> Option<&'a str> {
        self.tokens.take(|token| match *token {
            Token::Word(word) if among.contains(&word) => Some(word),
            _ => None,
        })
    }

    fn skip_qualifiers(&mut self) {
        while self.keyword(&QUALIFIERS).is_some() {}
    }

    fn base_type(&mut self) -> Result<TypeId> {
        let mut words = Vec::new();
        self.skip_qualifiers();
        while let Some(word) = self.keyword(&ARITHMETIC) {
            words.push(word);
            self.skip_qualifiers();
        }
        if !words.is_empty() {
            return self.arithmetic(words);
        }
        let base = match self.tokens.word().ok_or_else(|| self.tokens.expected("a type"))? {
            keyword @ ("struct" | "union") => self.record(keyword)?,
            "enum" => self.enumeration()?,
            name => match self.names.get(name).copied().or_else(|| self.standard_typedef(name)) {
                Some(known) => known,
                None => refuse!("`{name}` is not a type; a `typedef` before the function can make it one"),
            },
        };
        self.skip_qualifiers();
        Ok(base)
    }

    fn arithmetic(&mut self, mut words: Vec<&str>) -> Result<TypeId> {
        let spelling = words.join(" ");
        let mut take = |word| words.iter().position(|&own| own == word).map(|at| words.remove(at)).is_some();
        let sign = if take("unsigned") { Some(false) } else { take("signed").then_some(true) };
        let (is_int, is_complex) = (take("int"), take("_Complex") || take("complex"));
        words.sort_unstable();
        let (types, is_signed) = (&mut self.types, sign.unwrap_or(true));
        let is_plain = sign.is_none() && !is_int;
        let real = match words[..] {
            ["float"] if is_plain => types.simple(Kind::Float, 4),
            ["double"] if is_plain => types.simple(Kind::Float, 8),
            ["double", "long"] if is_plain => types.long_double(),
            _ if is_complex => refuse!("`{spelling}` is not a type"),
            ["void"] if is_plain => types.simple(Kind::Void, 0),
            ["_Bool" | "bool"] if is_plain => types.integer(1, false),
            ["char"] if is_plain => types.character(),
            ["char"] if !is_int => types.integer(1, is_signed),
            ["short"] => types.integer(2, is_signed),
            [] => types.integer(4, is_signed),
            ["long"] => types.integer(types.abi.pointer_size(), is_signed),
            ["long", "long"] => types.integer(8, is_signed),
            _ => refuse!("`{spelling}` is not a type"),
        };
        Ok(if is_complex { types.complex(real) } else { real })
    }

    fn standard_typedef(&mut self, name: &str) -> Option<TypeId> {
        let Self { types, .. } = self;
        let (long, is_signed) = (types.abi.pointer_size(), !name.starts_with('u'));
        Some(match name {
            "int8_t" | "uint8_t" => types.integer(1, is_signed),
            "int16_t" | "uint16_t" => types.integer(2, is_signed),
            "int32_t" | "uint32_t" => types.integer(4, is_signed),
            "int64_t" | "uint64_t" | "intmax_t" | "uintmax_t" => types.integer(8, is_signed),
            "intptr_t" | "uintptr_t" | "ptrdiff_t" | "ssize_t" | "off_t" | "time_t" => {
                types.integer(long, is_signed)
            }
            "size_t" => types.integer(long, false),
            "wchar_t" => types.integer(4, types.abi.is_mips()),
            "FILE" => types.simple(Kind::Incomplete(name.into()), 0),
            _ => return None,
        })
    }

    fn record(&mut self, keyword: &str) -> Result<TypeId> {
        let tag = self.tokens.word().map(|tag| format!("{keyword} {tag}"));
        let mut declare = |name: &str| self.types.simple(Kind::Incomplete(name.into()), 0);
        let record = match &tag {
            Some(tag) => *self.names.entry(tag.clone()).or_insert_with(|| declare(tag)),
            None => declare(keyword),
        };
        if self.tokens.open("{")? {
            let mut members = Vec::new();
            while !self.tokens.close("}") {
                let base = self.base_type()?;
                members.extend(self.declarators(base)?.into_iter().map(|(name, of)| Member {
                    name,
                    of,
                    offset: 0,
                }));
            }
            if self.types[record].size != 0 {
                refuse!("`{}` is defined twice", tag.unwrap_or_default());
            }
            self.types.define(record, members, keyword == "union")?;
        }
        Ok(record)
    }

    /// Its constants have no bearing on a call.
    fn enumeration(&mut self) -> Result<TypeId> {
        self.tokens.word();
        if self.tokens.eat("{") {
            while !matches!(self.tokens.peek(0), Token::Mark("}") | Token::End) {
                self.tokens.skip();
            }
            self.tokens.expect("}")?;
        }
        Ok(self.types.integer(4, true))
    }

    /// Up to a semicolon, which the last member of a record may leave out.
    fn declarators(&mut self, base: TypeId) -> Result<Vec<(String, TypeId)>> {
        let mut declared = vec![self.declarator(base)?];
        while self.tokens.eat(",") {
            declared.push(self.declarator(base)?);
        }
        match self.tokens.peek(0) {
            Token::Mark(":") => refuse!("bit-fields are not supported: declare the integer that holds them"),
            Token::Mark("}") => {}
            _ => self.tokens.expect(";")?,
        }
        Ok(declared)
    }

    fn declarator(&mut self, mut of: TypeId) -> Result<(String, TypeId)> {
        let (name, derivations) = self.derivations()?;
        for derivation in derivations {
            of = match derivation {
                Derivation::Pointer => self.types.pointer(of),
                Derivation::Array(length) => self.types.array(of, length)?,
                Derivation::Function { .. } if matches!(self.types[of].kind, Kind::Array(..)) => {
                    refuse!("a function cannot return an array")
                }
                Derivation::Function { parameters, ellipsis } => {
                    self.types.simple(Kind::Function(Signature { result: of, parameters, ellipsis }), 0)
                }
            };
        }
        Ok((name.into(), of))
    }

    fn derivations(&mut self) -> Result<(&'a str, Vec<Derivation>)> {
        let mut derivations = Vec::new();
        while self.tokens.eat("*") {
            derivations.push(Derivation::Pointer);
            self.skip_qualifiers();
        }
        // What is in parentheses applies last, and what follows the name applies from the right.
        let (name, mut later) = if *self.tokens.peek(1) == Token::Mark("*") && self.tokens.open("(")? {
            let (name, mut inner) = self.derivations()?;
            if !self.tokens.close(")") {
                return Err(self.tokens.expected("`)`"));
            }
            inner.reverse();
            (name, inner)
        } else {
            (self.tokens.word().unwrap_or_default(), Vec::new())
        };
        loop {
            if self.tokens.eat("[") {
                later.push(Derivation::Array(self.tokens.integer().unwrap_or(0) as usize));
                self.tokens.expect("]")?;
            } else if self.tokens.open("(")? {
                later.push(self.parameters()?);
            } else {
                derivations.extend(later.into_iter().rev());
                return Ok((name, derivations));
            }
        }
    }

    fn parameters(&mut self) -> Result<Derivation> {
        let (mut parameters, mut ellipsis) = (Vec::new(), None);
        if *self.tokens.peek(1) == Token::Mark(")") {
            self.tokens.eat("void");
        }
        while !self.tokens.close(")") {
            if ellipsis.is_none() && self.tokens.eat("...") {
                ellipsis = Some(parameters.len());
            } else if parameters.len() == MAX_PARAMETERS {
                refuse!("a function has at most {MAX_PARAMETERS} parameters");
            } else {
                let base = self.base_type()?;
                let (name, of) = self.declarator(base)?;
                parameters.push((name, self.as_passed(of, ellipsis.is_some())));
            }
            self.tokens.separator(")")?;
        }
        Ok(Derivation::Function { parameters, ellipsis })
    }

    /// Arrays and functions decay to pointers, and variable arguments are promoted.
    fn as_passed(&mut self, of: TypeId, is_variable: bool) -> TypeId {
        match (&self.types[of].kind, self.types[of].size) {
            (&Kind::Array(element, _), _) => self.types.pointer(element),
            (Kind::Function(_), _) => self.types.pointer(of),
            (Kind::Float, 4) if is_variable => self.types.simple(Kind::Float, 8),
            (Kind::Integer { .. }, ..4) if is_variable => self.types.integer(4, true),
            _ => of,
        }
    }
}
