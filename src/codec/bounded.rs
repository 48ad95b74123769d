//! A deserializer that limits how deep a value nests and how many elements its lists have.
//!
//! postcard limits neither, so a recursive type could overflow the stack, and a few bytes could
//! announce a list of empty elements that never ends. It also holds a `usize` to 32 bits, so that
//! every processor reads the same values, and notes why a value could not be read.

use std::any::type_name;
use std::cell::Cell;
use std::fmt;
use std::num::NonZero;

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, Expected, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use crate::values::Limit;

/// Why a value cannot be read.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("it is over the limit of {0}")]
    Limit(Limit),
    #[error("it has a usize beyond 32 bits, which a peer in a browser cannot read; use a u64")]
    WideUsize,
    #[error("it has an isize beyond 32 bits, which a peer in a browser cannot read; use an i64")]
    WideIsize,
    #[error("it has an enum with #[serde(tag)]; remove that attribute")]
    Tagged,
    #[error(
        "it has a type that needs a self-describing format, such as an enum with \
         #[serde(untagged)] or #[serde(tag, content)], or a JSON value; use a plain enum or struct"
    )]
    Untagged,
    #[error(
        "it does not decode from its own encoding; look for #[serde(tag, content)], a field that \
         is skipped in one direction only, or a value that its own Deserialize rejects"
    )]
    Mismatched,
}

/// What the decoding of one value may still use.
pub(super) struct Allowance {
    levels: Cell<usize>,
    elements: Cell<usize>,
    cause: Cell<Unreadable>,
}

impl Allowance {
    pub(super) fn new(levels: usize, elements: usize) -> Self {
        Self {
            levels: levels.into(),
            elements: elements.into(),
            cause: Unreadable::Mismatched.into(),
        }
    }

    /// Why the decoding has failed, if it has.
    pub(super) fn cause(&self) -> Unreadable {
        self.cause.get()
    }

    fn fail<E: de::Error>(&self, cause: Unreadable) -> E {
        self.cause.set(cause);
        E::custom(cause)
    }

    pub(super) fn bound<T>(&self, inner: T) -> Bounded<'_, T> {
        Bounded { inner, allowance: self, is_list: false }
    }

    fn spend<E: de::Error>(&self, left: &Cell<usize>, limit: Limit) -> Result<(), E> {
        let Some(rest) = left.get().checked_sub(1) else {
            return Err(self.fail(Unreadable::Limit(limit)));
        };
        left.set(rest);
        Ok(())
    }

    fn nested<T, E: de::Error>(&self, visit: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        self.spend(&self.levels, Limit::Nesting)?;
        let value = visit();
        self.levels.set(self.levels.get() + 1);
        value
    }
}

/// Any of serde's decoding objects, which wraps each that it hands on.
pub(super) struct Bounded<'a, T> {
    inner: T,
    allowance: &'a Allowance,
    /// Whether its length comes from the input, unlike that of a tuple or a struct.
    is_list: bool,
}

impl<T> Bounded<'_, T> {
    fn count<V, E: de::Error>(&self, element: Option<V>) -> Result<Option<V>, E> {
        if self.is_list && element.is_some() {
            self.allowance.spend(&self.allowance.elements, Limit::Elements)?;
        }
        Ok(element)
    }
}

macro_rules! forward {
    ($is_list:literal: $($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Self::Error> {
            let visitor = Bounded { is_list: $is_list, ..self.allowance.bound(visitor) };
            self.inner.$method($($argument,)* visitor)
        }
    )*};
}

macro_rules! forward_scalars {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
            self.inner.$method(visitor)
        }
    )*};
}

/// Whether the visitor `V` makes an `A` or a `B`. serde asks for a `usize` as it does for a `u64`,
/// so only this tells them apart. `TypeId` cannot, since a visitor's value may borrow.
fn makes<'de, V: Visitor<'de>, A, B>() -> bool {
    let made = type_name::<V::Value>();
    made == type_name::<A>() || made == type_name::<B>()
}

type Names = &'static [&'static str];

impl<'de, T: Deserializer<'de>> Deserializer<'de> for Bounded<'_, T> {
    type Error = T::Error;

    // postcard refuses `ignored_any`, so nothing nests through that.
    forward_scalars! {
        deserialize_ignored_any deserialize_identifier deserialize_unit
        deserialize_bool deserialize_char deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u128
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
    }
    forward! { true: deserialize_seq() deserialize_map() }
    forward! { false:
        deserialize_option()
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple(length: usize)
        deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_struct(name: &'static str, fields: Names)
        deserialize_enum(name: &'static str, variants: Names)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, T::Error> {
        let number = u64::deserialize(self.inner)?;
        if makes::<V, usize, NonZero<usize>>() && u32::try_from(number).is_err() {
            return Err(self.allowance.fail(Unreadable::WideUsize));
        }
        visitor.visit_u64(number)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, T::Error> {
        let number = i64::deserialize(self.inner)?;
        if makes::<V, isize, NonZero<isize>>() && i32::try_from(number).is_err() {
            return Err(self.allowance.fail(Unreadable::WideIsize));
        }
        visitor.visit_i64(number)
    }

    /// postcard's bytes do not say what they are, so a type that asks cannot be read.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, T::Error> {
        let is_tagged = (&visitor as &dyn Expected).to_string().starts_with("internally tagged");
        Err(self.allowance.fail(if is_tagged { Unreadable::Tagged } else { Unreadable::Untagged }))
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

impl<'de, T: Visitor<'de>> Visitor<'de> for Bounded<'_, T> {
    type Value = T::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_none<E: de::Error>(self) -> Result<T::Value, E> {
        self.inner.visit_none()
    }

    fn visit_unit<E: de::Error>(self) -> Result<T::Value, E> {
        self.inner.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<T::Value, D::Error> {
        self.allowance.nested(|| self.inner.visit_some(self.allowance.bound(from)))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<T::Value, D::Error> {
        self.allowance.nested(|| self.inner.visit_newtype_struct(self.allowance.bound(from)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<T::Value, A::Error> {
        let Self { inner, allowance, is_list } = self;
        allowance.nested(|| inner.visit_seq(Bounded { inner: seq, allowance, is_list }))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T::Value, A::Error> {
        let Self { inner, allowance, is_list } = self;
        allowance.nested(|| inner.visit_map(Bounded { inner: map, allowance, is_list }))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<T::Value, A::Error> {
        self.allowance.nested(|| self.inner.visit_enum(self.allowance.bound(data)))
    }
}

impl<'de, T: DeserializeSeed<'de>> DeserializeSeed<'de> for Bounded<'_, T> {
    type Value = T::Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T::Value, D::Error> {
        self.inner.deserialize(self.allowance.bound(from))
    }
}

impl<'de, T: SeqAccess<'de>> SeqAccess<'de> for Bounded<'_, T> {
    type Error = T::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, T::Error> {
        let element = self.inner.next_element_seed(self.allowance.bound(seed))?;
        self.count(element)
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, T: MapAccess<'de>> MapAccess<'de> for Bounded<'_, T> {
    type Error = T::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, T::Error> {
        let key = self.inner.next_key_seed(self.allowance.bound(seed))?;
        self.count(key)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, T::Error> {
        self.inner.next_value_seed(self.allowance.bound(seed))
    }
}

impl<'a, 'de, T: EnumAccess<'de>> EnumAccess<'de> for Bounded<'a, T> {
    type Error = T::Error;
    type Variant = Bounded<'a, T::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), T::Error> {
        let (name, variant) = self.inner.variant_seed(seed)?;
        Ok((name, self.allowance.bound(variant)))
    }
}

impl<'de, T: VariantAccess<'de>> VariantAccess<'de> for Bounded<'_, T> {
    type Error = T::Error;

    fn unit_variant(self) -> Result<(), T::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, T::Error> {
        self.inner.newtype_variant_seed(self.allowance.bound(seed))
    }

    forward! { false: tuple_variant(length: usize) struct_variant(fields: Names) }
}
