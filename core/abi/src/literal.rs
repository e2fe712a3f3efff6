//! Reads values as C would write them, guided by their types.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Quad, Single};

use crate::lexer::{Token, Tokens};
use crate::marshal::fit;
use crate::types::{Kind, TypeId, Types};
use crate::{Prototype, Result, Value, refuse};

impl Prototype {
    /// Reads an argument as it is typed at a shell, where a string needs no quotes of its own. A
    /// variable argument whose type is not given is an integer, a double or a string, by its looks.
    pub fn parse_argument(&self, index: usize, text: &str) -> Result<Value> {
        let parsed = match self.signature.parameters.get(index) {
            Some(&(_, of)) => parse(&self.types, of, text),
            None => {
                let mut types = Types::new(self.types.abi);
                let character = types.character();
                let candidates = [types.integer(8, true), types.simple(Kind::Float, 8)];
                let string = types.pointer(character);
                let number = candidates.into_iter().find_map(|of| parse(&types, of, text).ok());
                number.map_or_else(|| parse(&types, string, text), Ok)
            }
        };
        parsed.map_err(|error| error.within(self.parameter_name(index)))
    }

    pub fn parse_result(&self, text: &str) -> Result<Value> {
        parse(&self.types, self.signature.result, text).map_err(|error| error.within("the result"))
    }
}

pub(crate) fn parse(types: &Types, of: TypeId, text: &str) -> Result<Value> {
    let is_string = matches!(types[of].kind, Kind::Pointer(to) | Kind::Array(to, _) if types[to].is_text());
    if is_string && !text.starts_with(['"', '{', '[', '&']) && text != "NULL" {
        return Ok(text.into());
    }
    let mut reader = Reader { tokens: Tokens::new(text)?, types };
    let value = reader.value(of)?;
    reader.tokens.expect_end().map(|()| value)
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    types: &'a Types,
}

impl Reader<'_> {
    fn value(&mut self, of: TypeId) -> Result<Value> {
        let types = self.types;
        let size = types.object(of)?.size;
        let value = match types[of].kind {
            Kind::Integer { is_signed, .. } => {
                self.integer().map(|own| fit(own, size, is_signed)).transpose()?.map(Value::Integer)
            }
            Kind::Float => self.real(size, ""),
            Kind::Pointer(to) => self.pointer(to)?,
            _ if self.tokens.open("{")? => {
                Some(self.braced(of, |index| types.part(of, index).map(|(part, _)| part))?)
            }
            Kind::Complex(part) => self.complex(types[part].size),
            Kind::Array(element, _) if types[element].size == 1 => self.text(),
            _ => None,
        };
        value.ok_or_else(|| self.tokens.expected(&types.describe(of)))
    }

    /// Takes any sign, and gives whether it was a minus.
    fn is_negative(&mut self) -> bool {
        !self.tokens.eat("+") && self.tokens.eat("-")
    }

    fn integer(&mut self) -> Option<i128> {
        let sign = if self.is_negative() { -1 } else { 1 };
        let truth = ["false", "true"].into_iter().position(|word| self.tokens.eat(word));
        Some(sign * truth.map(|truth| truth as i128).or_else(|| self.tokens.integer().map(i128::from))?)
    }

    /// The digits are rounded once, to the format that is wanted.
    fn real(&mut self, size: usize, suffix: &str) -> Option<Value> {
        fn read<F: Float>(text: &str, is_negative: bool) -> Option<u128> {
            let number = match &text.to_ascii_lowercase()[..] {
                "inf" | "infinity" => F::INFINITY,
                "nan" => F::NAN,
                text if text.starts_with("0x") && !text.contains('p') => format!("{text}p0").parse().ok()?,
                text => text.trim_end_matches(['f', 'l']).parse().ok()?,
            };
            Some(if is_negative { -number } else { number }.to_bits())
        }
        let is_negative = self.is_negative();
        self.tokens.take(|token| {
            let (Token::Number(text) | Token::Word(text)) = token else { return None };
            let text = text.strip_suffix(suffix)?;
            Some(match size {
                4 => Value::Float(f32::from_bits(read::<Single>(text, is_negative)? as u32)),
                8 => Value::Double(f64::from_bits(read::<Double>(text, is_negative)? as u64)),
                _ => Value::LongDouble(read::<Quad>(text, is_negative)?),
            })
        })
    }

    fn complex(&mut self, size: usize) -> Option<Value> {
        let is_imaginary = |tokens: &Tokens| {
            let after_sign = usize::from(matches!(tokens.peek(0), Token::Mark("+" | "-")));
            matches!(tokens.peek(after_sign), Token::Number(text) | Token::Word(text) if text.ends_with('i'))
        };
        let zero = || Some(Value::Double(0.0));
        let real = if is_imaginary(&self.tokens) { zero() } else { self.real(size, "") }?;
        let imaginary = if is_imaginary(&self.tokens) { self.real(size, "i") } else { zero() }?;
        Some(Value::Complex(Box::new([real, imaginary])))
    }

    fn text(&mut self) -> Option<Value> {
        self.tokens
            .take(|token| if let Token::Text(text) = token { Some(Value::Text(text.clone())) } else { None })
    }

    fn pointer(&mut self, to: TypeId) -> Result<Option<Value>> {
        if self.tokens.eat("NULL") {
            return Ok(Some(Value::Address(0)));
        }
        if self.tokens.eat("&") {
            return Ok(self.tokens.word().map(|name| Value::Symbol(name.into())));
        }
        if self.tokens.eat("[") {
            let length = self.tokens.integer().ok_or_else(|| self.tokens.expected("a length"))?;
            self.tokens.expect("]")?;
            let contents = self.contents(to)?.unwrap_or(Value::List(Vec::new()));
            return Ok(Some(Value::Buffer(length as usize, Box::new(contents))));
        }
        let size = self.types.abi.pointer_size();
        match self.integer() {
            Some(address) => Ok(Some(Value::Address(fit(address, size, self.types.abi.is_mips())? as u64))),
            None => self.contents(to),
        }
    }

    /// What a pointer points to: a string, a list of elements, or the members of one record.
    fn contents(&mut self, of: TypeId) -> Result<Option<Value>> {
        if !self.tokens.open("{")? {
            return Ok(self.text().filter(|_| self.types[of].size <= 1));
        }
        let types = self.types;
        let is_one_record =
            matches!(types[of].kind, Kind::Record { .. }) && *self.tokens.peek(0) != Token::Mark("{");
        let value = self.braced(of, |index| {
            if is_one_record { types.part(of, index).map(|(part, _)| part) } else { Some(of) }
        })?;
        Ok(Some(if is_one_record { Value::List(vec![value]) } else { value }))
    }

    /// After an opening brace: values in order, or else all by name.
    fn braced(&mut self, whole: TypeId, part: impl Fn(usize) -> Option<TypeId>) -> Result<Value> {
        let (mut values, mut members) = (Vec::new(), Vec::new());
        while !self.tokens.close("}") {
            if self.tokens.eat(".") {
                let name = self.tokens.word().ok_or_else(|| self.tokens.expected("a member's name"))?;
                let Some((of, _)) = self.types.member(whole, name) else {
                    refuse!("there is no member `{name}`")
                };
                self.tokens.expect("=")?;
                members.push((name.into(), self.value(of)?));
            } else {
                let Some(of) = part(values.len()) else {
                    refuse!("too many values for {}", self.types.describe(whole))
                };
                values.push(self.value(of)?);
            }
            self.tokens.separator("}")?;
        }
        match (values.is_empty(), members.is_empty()) {
            (_, true) => Ok(Value::List(values)),
            (true, _) => Ok(Value::Members(members)),
            _ => refuse!("name all of the members that are given, or none"),
        }
    }
}
