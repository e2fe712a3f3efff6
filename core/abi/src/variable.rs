//! Data in a guest's memory, by its C declaration.

use crate::declaration::declaration;
use crate::marshal::{Decoder, Encoder, address_of, read, write};
use crate::types::{TypeId, Types};
use crate::{Abi, Result, Target, Value, literal, refuse};

#[derive(Clone, Debug)]
pub struct Variable {
    name: String,
    address: Option<u64>,
    of: TypeId,
    types: Types,
}

impl Variable {
    /// Reads a declaration such as `int table[4]`, which is at the symbol of that name, or such as
    /// `short[2] @ 0x10010000`.
    pub fn parse(text: &str, abi: Abi) -> Result<Self> {
        let (text, address) =
            text.split_once('@').map_or((text, None), |(text, address)| (text, Some(address)));
        let (name, of, mut types) = declaration(text, abi)?;
        types.object(of)?;
        if name.is_empty() && address.is_none() {
            refuse!("`{text}` needs a symbol's name, or `@` and an address");
        }
        let pointer = types.integer(abi.pointer_size(), abi.is_mips());
        let address = address.map(|address| literal::parse(&types, pointer, address)).transpose()?;
        Ok(Self {
            name,
            address: address.and_then(|value| value.as_integer()).map(|value| value as u64),
            of,
            types,
        })
    }

    pub fn parse_value(&self, text: &str) -> Result<Value> {
        literal::parse(&self.types, self.of, text)
    }

    /// Pointers are followed where `like` has their contents; [`Value::Void`] follows none.
    pub fn read(&self, target: &dyn Target, like: &Value) -> Result<Value> {
        let bytes = read(target, self.address(target)?, self.types[self.of].size)?;
        Decoder { types: &self.types, target }.decode(&bytes, self.of, like)
    }

    pub fn write(&self, target: &mut dyn Target, value: &Value) -> Result<()> {
        let bytes = Encoder { types: &self.types, target, stack: None, pushed: 0 }.encode(self.of, value)?;
        let address = self.address(target)?;
        write(target, address, &bytes)
    }

    fn address(&self, target: &dyn Target) -> Result<u64> {
        self.address.map_or_else(|| address_of(target, &self.name), Ok)
    }
}
