//! Between values and the bytes that stand for them in a guest.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single};

use crate::types::{Kind, MAX_SIZE, TypeId, Types};
use crate::value::convert;
use crate::{AbiError, Result, Target, Value, extend, refuse};

/// The most that one call may put on the stack.
const MAX_STACK: usize = 4 << 20;

/// As in C, an integer may be written with either sign, so long as no bits are lost.
pub(crate) fn fit(integer: i128, size: usize, is_signed: bool) -> Result<i128> {
    if ![false, true].into_iter().any(|sign| extend(integer as u128, size, sign) == integer) {
        refuse!("{integer} does not fit in {} bits", 8 * size);
    }
    Ok(extend(integer as u128, size, is_signed))
}

pub(crate) fn read(target: &dyn Target, address: u64, length: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    target
        .read(address, &mut bytes)
        .ok_or_else(|| AbiError(format!("there is no memory to read at {address:#x}")))?;
    Ok(bytes)
}

pub(crate) fn write(target: &mut dyn Target, address: u64, bytes: &[u8]) -> Result<()> {
    target
        .write(address, bytes)
        .ok_or_else(|| AbiError(format!("there is no memory to write at {address:#x}")))
}

pub(crate) struct Encoder<'a> {
    pub types: &'a Types,
    pub target: &'a mut dyn Target,
    /// What pointers point to goes below this. Only a caller has a stack that lasts long enough.
    pub stack: Option<u64>,
    pub pushed: usize,
}

impl Encoder<'_> {
    pub(crate) fn encode(&mut self, of: TypeId, value: &Value) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.types[of].size];
        self.fill(&mut bytes, of, value).map(|()| bytes)
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) -> Result<u64> {
        let Some(stack) = &mut self.stack else {
            refuse!("this pointer must be an address, as its contents would have nowhere to stay")
        };
        self.pushed += bytes.len();
        if self.pushed > MAX_STACK {
            refuse!("the arguments take more than the limit of {MAX_STACK} bytes");
        }
        *stack = stack.wrapping_sub(bytes.len() as u64) & !15;
        write(self.target, *stack, bytes).map(|()| *stack).map_err(|error| error.within("on the stack"))
    }

    /// Writes from the start of `bytes`, and leaves padding as it is.
    fn fill(&mut self, bytes: &mut [u8], of: TypeId, value: &Value) -> Result<()> {
        let (types, size) = (self.types, self.types[of].size);
        let misfit = || AbiError(format!("{:.60} is not {}", value.to_string(), types.describe(of)));
        let mut parts = |values: &[Value]| {
            values.iter().enumerate().try_for_each(|(index, value)| {
                let (part, offset) = types.part(of, index).ok_or_else(misfit)?;
                self.fill(&mut bytes[offset..], part, value)
            })
        };
        let number = match (&types[of].kind, value) {
            (Kind::Void, _) => return Ok(()),
            (Kind::Integer { .. }, _) => fit(value.as_integer().ok_or_else(misfit)?, size, true)? as u128,
            (Kind::Float, _) => float_bits(value, size).ok_or_else(misfit)?,
            (&Kind::Pointer(to), _) => self.pointer(to, value)?.ok_or_else(misfit)?.into(),
            (Kind::Complex(_), Value::Complex(both)) => return parts(&both[..]),
            (_, Value::List(values)) => return parts(values),
            (Kind::Complex(_), real) => return parts(std::slice::from_ref(real)),
            (Kind::Record { .. }, Value::Members(members)) => {
                return members.iter().try_for_each(|(name, value)| {
                    let Some((part, offset)) = types.member(of, name) else {
                        refuse!("there is no member `{name}`")
                    };
                    self.fill(&mut bytes[offset..], part, value)
                });
            }
            (Kind::Array(..), Value::Text(given) | Value::Bytes(given)) if given.len() <= size => {
                bytes[..given.len()].copy_from_slice(given);
                return Ok(());
            }
            _ => return Err(misfit()),
        };
        bytes[..size].copy_from_slice(&types.abi.bytes(number, size));
        Ok(())
    }

    fn pointer(&mut self, to: TypeId, value: &Value) -> Result<Option<u64>> {
        match value {
            Value::Address(address) => Ok(Some(*address)),
            Value::Integer(address) => {
                Ok(Some(fit(*address, self.types.abi.pointer_size(), self.types.abi.is_mips())? as u64))
            }
            Value::Symbol(name) => address_of(self.target, name).map(Some),
            _ => self.contents(to, value)?.map(|bytes| self.push(&bytes)).transpose(),
        }
    }

    fn contents(&mut self, of: TypeId, value: &Value) -> Result<Option<Vec<u8>>> {
        Ok(Some(match value {
            Value::Text(text) => [text, &[0][..]].concat(),
            Value::Bytes(bytes) => bytes.clone(),
            Value::Members(_) => self.encode(of, value)?,
            Value::List(values) => {
                let mut bytes = vec![0; array_size(self.types, of, values.len())?];
                for (index, value) in values.iter().enumerate() {
                    self.fill(&mut bytes[index * self.types.object(of)?.size..], of, value)?;
                }
                bytes
            }
            Value::Buffer(length, contents) => {
                let size = array_size(self.types, of, *length)?;
                let Some(mut bytes) = self.contents(of, contents)?.filter(|bytes| bytes.len() <= size) else {
                    refuse!("a buffer of {length} cannot hold {:.60}", contents.to_string())
                };
                bytes.resize(size, 0);
                bytes
            }
            _ => return Ok(None),
        }))
    }
}

pub(crate) fn address_of(target: &dyn Target, name: &str) -> Result<u64> {
    target.address_of(name).ok_or_else(|| AbiError(format!("the program has no symbol `{name}`")))
}

/// Of `void`, an element is a byte.
fn array_size(types: &Types, element: TypeId, length: usize) -> Result<usize> {
    match types[element].size.max(1).saturating_mul(length) {
        size @ ..=MAX_SIZE => Ok(size),
        _ => refuse!("a buffer is larger than the limit of {MAX_SIZE} bytes"),
    }
}

/// A value of the right format keeps its bits, even as a signalling NaN.
fn float_bits(value: &Value, size: usize) -> Option<u128> {
    Some(match (value, size) {
        (Value::Float(float), 4) => float.to_bits().into(),
        (Value::Double(double), 8) => double.to_bits().into(),
        (_, 4) => convert::<_, Single>(value.as_quad()?).to_bits(),
        (_, 8) => convert::<_, Double>(value.as_quad()?).to_bits(),
        _ => value.as_quad()?.to_bits(),
    })
}

pub(crate) struct Decoder<'a> {
    pub types: &'a Types,
    pub target: &'a dyn Target,
}

impl Decoder<'_> {
    /// Reads from the start of `bytes`, in the shape of `like`: pointers are followed where it has
    /// their contents, and only the parts that it has are read. [`Value::Void`] asks for all of them.
    pub(crate) fn decode(&self, bytes: &[u8], of: TypeId, like: &Value) -> Result<Value> {
        let (types, bytes) = (self.types, &bytes[..self.types[of].size]);
        let number = || types.abi.number(bytes);
        let part = |(part, offset): (TypeId, usize), like| self.decode(&bytes[offset..], part, like);
        let parts = || (0..).map_while(|index| types.part(of, index));
        Ok(match (&types[of].kind, like) {
            (&Kind::Integer { is_signed, .. }, _) => Value::Integer(extend(number(), bytes.len(), is_signed)),
            (Kind::Float, _) => match bytes.len() {
                4 => Value::Float(f32::from_bits(number() as u32)),
                8 => Value::Double(f64::from_bits(number() as u64)),
                _ => Value::LongDouble(number()),
            },
            (&Kind::Pointer(to), _) => self.follow(types.abi.address(bytes), to, like)?,
            (_, Value::List(likes)) => {
                Value::List(parts().zip(likes).map(|(at, like)| part(at, like)).collect::<Result<_>>()?)
            }
            (&Kind::Complex(of), _) => Value::Complex(Box::new([
                part((of, 0), &Value::Void)?,
                part((of, bytes.len() / 2), &Value::Void)?,
            ])),
            (Kind::Array(..), Value::Text(_)) => Value::Text(until_zero(bytes).into()),
            (&Kind::Array(element, _), _) if types[element].is_text() => Value::Bytes(bytes.into()),
            (Kind::Array(..), _) => {
                Value::List(parts().map(|at| part(at, &Value::Void)).collect::<Result<_>>()?)
            }
            (Kind::Record { .. }, Value::Members(likes)) => {
                let known =
                    likes.iter().filter_map(|(name, like)| Some((name, types.member(of, name)?, like)));
                Value::Members(
                    known
                        .map(|(name, at, like)| Ok((name.clone(), part(at, like)?)))
                        .collect::<Result<_>>()?,
                )
            }
            (Kind::Record { members, .. }, _) => {
                let mut found = Vec::new();
                for member in members {
                    match part((member.of, member.offset), &Value::Void)? {
                        Value::Members(inner) if member.name.is_empty() => found.extend(inner),
                        value => found.push((member.name.clone(), value)),
                    }
                }
                Value::Members(found)
            }
            (Kind::Void | Kind::Incomplete(_) | Kind::Function(_), _) => Value::Void,
        })
    }

    /// A pointer that leads nowhere is just its address.
    fn follow(&self, address: u64, to: TypeId, like: &Value) -> Result<Value> {
        let (each, bytes) = (self.types[to].size, |length| read(self.target, address, length).ok());
        let elements = |likes: &mut dyn ExactSizeIterator<Item = &Value>| -> Result<_> {
            let Some(bytes) = bytes(array_size(self.types, to, likes.len())?) else { return Ok(None) };
            let values = likes.enumerate().map(|(index, like)| self.decode(&bytes[index * each..], to, like));
            Ok(Some(Value::List(values.collect::<Result<_>>()?)))
        };
        let found = match like {
            _ if address == 0 => None,
            Value::Symbol(name) if address_of(self.target, name)? == address => Some(like.clone()),
            Value::Text(_) => self.string(address).map(Value::Text),
            Value::Bytes(like) => bytes(like.len()).map(Value::Bytes),
            Value::Members(_) => bytes(each).map(|bytes| self.decode(&bytes, to, like)).transpose()?,
            Value::List(likes) => elements(&mut likes.iter())?,
            &Value::Buffer(length, _) if each == 0 || self.types[to].is_text() => {
                bytes(array_size(self.types, to, length)?).map(Value::Bytes)
            }
            &Value::Buffer(length, _) => elements(&mut std::iter::repeat_n(&Value::Void, length))?,
            _ => None,
        };
        Ok(found.unwrap_or(Value::Address(address)))
    }

    fn string(&self, mut address: u64) -> Option<Vec<u8>> {
        /// No page ends inside an aligned piece of this size.
        const PIECE: u64 = 64;
        let mut text = Vec::new();
        while text.len() < MAX_SIZE {
            let piece = read(self.target, address, (PIECE - address % PIECE) as usize).ok()?;
            text.extend(until_zero(&piece));
            if piece.contains(&0) {
                break;
            }
            address = address.wrapping_add(piece.len() as u64);
        }
        Some(text)
    }
}

fn until_zero(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}
