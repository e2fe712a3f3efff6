//! Random C types, and values of them both as C text and as the library holds them.

use orrery_api::Value;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

/// Integers by name, size in bits, and sign. Zero bits is a `long`'s, and no sign is a `char`'s.
const INTEGERS: [(&str, u32, Option<bool>); 12] = [
    ("char", 8, None),
    ("signed char", 8, Some(true)),
    ("unsigned char", 8, Some(false)),
    ("short", 16, Some(true)),
    ("uint16_t", 16, Some(false)),
    ("int", 32, Some(true)),
    ("unsigned", 32, Some(false)),
    ("long", 0, Some(true)),
    ("size_t", 0, Some(false)),
    ("long long", 64, Some(true)),
    ("unsigned long long int", 64, Some(false)),
    ("_Bool", 1, Some(false)),
];
const FLOATS: [&str; 3] = ["float", "double", "long double"];

#[derive(Clone)]
pub(crate) enum Type {
    Integer(&'static str, u32, Option<bool>),
    Float(&'static str),
    Complex(&'static str),
    Pointer,
    Array(Box<Type>, usize),
    Record { name: String, members: Vec<Type>, is_union: bool },
}

/// What C leaves to each ABI.
#[derive(Clone, Copy)]
pub(crate) struct Model {
    pub(crate) long_bits: u32,
    pub(crate) char_is_signed: bool,
    /// A pointer of 32 bits is extended by its sign.
    pub(crate) pointer_is_signed: bool,
    pub(crate) has_quad: bool,
}

/// A value, the initialiser that gives it, and its scalars by their paths within it.
pub(crate) struct Sample {
    pub(crate) value: Value,
    pub(crate) initialiser: String,
    pub(crate) scalars: Vec<(String, String)>,
}

pub(crate) struct Generator {
    pub(crate) random: SmallRng,
    pub(crate) model: Model,
    /// Of the records made since this was last taken.
    pub(crate) definitions: String,
    pub(crate) records: usize,
}

impl Type {
    pub(crate) fn declare(&self, name: &str) -> String {
        match self {
            Self::Integer(own, ..) | Self::Float(own) => format!("{own} {name}"),
            Self::Complex(part) => format!("{part} _Complex {name}"),
            Self::Pointer => format!("void *{name}"),
            Self::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            Self::Record { name: own, .. } => format!("{own} {name}"),
        }
    }

    /// As `va_arg` must ask for it.
    pub(crate) fn promoted(&self) -> String {
        match self {
            Self::Integer(_, 1..32, _) => "int".into(),
            Self::Float("float") => "double".into(),
            _ => self.declare(""),
        }
    }
}

impl Generator {
    fn float(&mut self) -> &'static str {
        FLOATS[[0, 0, 1, 1, 1, 2][self.random.random_range(0..6)]]
    }

    /// With `only`, it is made of that kind of float alone, since the conventions have rules for those.
    pub(crate) fn any(&mut self, depth: u32, only: Option<&'static str>) -> Type {
        match (self.random.random_range(if depth == 0 { 3 } else { 0 }..12), only) {
            (0..3, _) => self.record(depth - 1, only),
            (3, _) => Type::Complex(only.unwrap_or_else(|| self.float())),
            (4..8, _) | (_, Some(_)) => Type::Float(only.unwrap_or_else(|| self.float())),
            (8, _) if self.random.random_bool(0.5) => Type::Pointer,
            _ => {
                let &(name, bits, sign) = INTEGERS.choose(&mut self.random).expect("there are some");
                Type::Integer(name, bits, sign)
            }
        }
    }

    pub(crate) fn record(&mut self, depth: u32, only: Option<&'static str>) -> Type {
        let only = only.or_else(|| self.random.random_bool(0.3).then(|| self.float()));
        let count = [1, 1, 2, 2, 2, 3, 4, 5][self.random.random_range(0..8)];
        let member = |_| match self.any(depth, only) {
            // An array of plain `char` would be read back as text.
            member @ Type::Integer(_, _, None) => member,
            member if self.random.random_bool(0.8) => member,
            element => Type::Array(Box::new(element), self.random.random_range(1..4)),
        };
        let members: Vec<_> = (0..count).map(member).collect();
        let is_union = self.random.random_bool(0.15);
        self.records += 1;
        let name = format!("{} r{}", if is_union { "union" } else { "struct" }, self.records);
        let body: String =
            members.iter().enumerate().map(|(at, of)| of.declare(&format!("m{at}")) + "; ").collect();
        self.definitions += &format!("{name} {{ {body}}};\n");
        Type::Record { name, members, is_union }
    }

    pub(crate) fn sample(&mut self, of: &Type) -> Sample {
        let scalar = |value, text: String| Sample {
            value,
            initialiser: text.clone(),
            scalars: vec![(String::new(), text)],
        };
        match of {
            &Type::Integer(_, bits, sign) => {
                let spare = 64 - if bits == 0 { self.model.long_bits } else { bits };
                let raw: u64 = self.random.random();
                match sign.unwrap_or(self.model.char_is_signed) {
                    true => scalar((raw as i64 >> spare).into(), format!("{}LL", raw as i64 >> spare)),
                    false => scalar((raw >> spare).into(), format!("{}ULL", raw >> spare)),
                }
            }
            Type::Pointer => {
                let (bits, unused) = (self.random.random::<i64>(), 64 - self.model.long_bits);
                let address = if self.model.pointer_is_signed {
                    (bits >> unused) as u64
                } else {
                    bits as u64 >> unused
                };
                scalar(Value::Address(address), format!("(void *)(long){address:#x}ULL"))
            }
            Type::Float(name) => {
                let (value, text) = self.real(name);
                scalar(value, text)
            }
            Type::Complex(part) => {
                let [(real, a), (imaginary, b)] = [(); 2].map(|()| self.real(part));
                scalar(Value::Complex(Box::new([real, imaginary])), format!("__builtin_complex({a}, {b})"))
            }
            Type::Array(element, length) => self
                .aggregate((0..*length).map(|at| (format!("[{at}]"), &**element)), |parts| {
                    Value::List(parts.into_iter().map(|(_, value)| value).collect())
                }),
            Type::Record { members, is_union, .. } => {
                let active = self.random.random_range(0..members.len());
                let given = members.iter().enumerate().filter(|&(at, _)| !is_union || at == active);
                self.aggregate(given.map(|(at, of)| (format!(".m{at}"), of)), Value::Members)
            }
        }
    }

    fn aggregate<'a>(
        &mut self,
        parts: impl Iterator<Item = (String, &'a Type)>,
        join: fn(Vec<(String, Value)>) -> Value,
    ) -> Sample {
        let (mut values, mut initialiser, mut scalars) = (Vec::new(), String::new(), Vec::new());
        for (designator, of) in parts {
            let part = self.sample(of);
            initialiser += &format!("{designator} = {}, ", part.initialiser);
            scalars
                .extend(part.scalars.into_iter().map(|(path, text)| (format!("{designator}{path}"), text)));
            values.push((designator[1..].to_owned(), part.value));
        }
        Sample { value: join(values), initialiser: format!("{{ {initialiser}}}"), scalars }
    }

    /// Every bit of its fraction is random.
    fn real(&mut self, name: &str) -> (Value, String) {
        let (bits, exponent) = (self.random.random::<u128>(), self.random.random_range(-20..20));
        let encode = |width: u32, bias: i32| ((bias + exponent) as u128) << width | bits >> (128 - width);
        let (value, width) = match name {
            "float" => (Value::Float(f32::from_bits(encode(23, 127) as u32)), 23),
            "long double" if self.model.has_quad => (Value::LongDouble(encode(112, 16383)), 112),
            _ => (Value::Double(f64::from_bits(encode(52, 1023) as u64)), 52),
        };
        (value, format!("({name})0x1.{:032x}p{exponent}L", bits >> (128 - width) << (128 - width)))
    }
}
