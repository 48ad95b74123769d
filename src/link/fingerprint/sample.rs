//! Makes up small values. A tuple asks for an element only once it has those before it.

use std::any::type_name;
use std::collections::BTreeMap;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::shape::{Names, Stop};

/// What is offered to a type, in this order, until it accepts one. 1 is first for `NonZero`.
const NUMBERS: [u8; 5] = [1, 0, 2, 10, 100];
const TEXTS: [&str; 4] = ["a", "1", "", "sample"];
/// Ids and keys have 16 or 32 bytes.
const BYTES: [&[u8]; 4] = [&[], &[1], &[1; 16], &[1; 32]];
const LENGTHS: [usize; 2] = [0, 1];

/// Bounds the time that one attempt spends on nested arrays.
const VALUES_PER_ATTEMPT: usize = 1 << 14;

/// Remembers which sample to offer to each type. Types are told apart by their names in this build.
#[derive(Default)]
pub(super) struct Samples {
    /// How many samples each type has rejected.
    rejected: BTreeMap<&'static str, usize>,
    /// The types that are being made, the outermost first.
    making: Vec<&'static str>,
    values_left: usize,
    has_changed: bool,
}

impl Samples {
    pub(super) fn begin_attempt(&mut self) {
        self.values_left = VALUES_PER_ATTEMPT;
        self.has_changed = false;
    }

    /// Whether a sample was rejected in this attempt, and the next would offer another.
    pub(super) fn has_changed(&self) -> bool {
        self.has_changed
    }

    pub(super) fn make<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        self.make_named(type_name::<S::Value>(), |sample| seed.deserialize(sample))
    }

    fn make_named<T>(
        &mut self,
        name: &'static str,
        deserialize: impl FnOnce(Sample<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        // Inside itself a type would get the same sample again, without end.
        if self.making.contains(&name) || self.values_left == 0 {
            return Err(Stop);
        }
        self.values_left -= 1;
        let choice = self.rejected.get(name).copied().unwrap_or(0);
        let mut has_another = false;
        self.making.push(name);
        let value = deserialize(Sample { samples: self, choice, has_another: &mut has_another });
        self.making.pop();

        // Of the types that fail together, the innermost that has another sample moves on to it.
        if value.is_err() && has_another && !self.has_changed && self.values_left > 0 {
            self.rejected.insert(name, choice + 1);
            self.has_changed = true;
        }
        value
    }
}

/// The deserializer of one value.
struct Sample<'a> {
    samples: &'a mut Samples,
    choice: usize,
    has_another: &'a mut bool,
}

impl<'a> Sample<'a> {
    fn choose_index(&mut self, count: usize) -> usize {
        *self.has_another = self.choice + 1 < count;
        self.choice
    }

    fn choose<T: Copy>(&mut self, from: &[T]) -> Result<T, Stop> {
        from.get(self.choose_index(from.len())).copied().ok_or(Stop)
    }

    fn elements(self, left: usize) -> Elements<'a> {
        Elements { samples: self.samples, left }
    }
}

macro_rules! numbers {
    ($($method:ident $visit:ident $type:ty)*) => {$(
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Stop> {
            visitor.$visit(self.choose(&NUMBERS)? as $type)
        }
    )*};
}

macro_rules! choices {
    ($($method:ident $visit:ident $choices:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Stop> {
            visitor.$visit(self.choose(&$choices)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Sample<'_> {
    type Error = Stop;

    numbers! {
        deserialize_i8 visit_i8 i8 deserialize_i16 visit_i16 i16 deserialize_i32 visit_i32 i32
        deserialize_u16 visit_u16 u16 deserialize_u32 visit_u32 u32
        deserialize_i64 visit_i64 i64 deserialize_i128 visit_i128 i128
        deserialize_u64 visit_u64 u64 deserialize_u128 visit_u128 u128
        deserialize_f32 visit_f32 f32 deserialize_f64 visit_f64 f64
    }
    choices! {
        deserialize_u8 visit_u8 NUMBERS;
        deserialize_any visit_u8 NUMBERS;
        deserialize_ignored_any visit_u8 NUMBERS;
        deserialize_bool visit_bool [false, true];
        deserialize_char visit_char ['a', '1'];
        deserialize_str visit_str TEXTS;
        deserialize_string visit_str TEXTS;
        deserialize_identifier visit_str TEXTS;
        deserialize_bytes visit_bytes BYTES;
        deserialize_byte_buf visit_bytes BYTES;
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        // The inner type is not known here, so it goes by the name of the visitor.
        self.samples.make_named(type_name::<V>(), |inner| visitor.visit_newtype_struct(inner))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_none()
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Stop> {
        let length = self.choose(&LENGTHS)?;
        visitor.visit_seq(self.elements(length))
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Stop> {
        let length = self.choose(&LENGTHS)?;
        visitor.visit_map(self.elements(length))
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.elements(length))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.elements(length))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.elements(fields.len()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.choose_index(variants.len());
        visitor.visit_enum(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl<'de> EnumAccess<'de> for Sample<'_> {
    type Error = Stop;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Stop> {
        let variant = seed.deserialize((self.choice as u32).into_deserializer())?;
        Ok((variant, self))
    }
}

impl<'de> VariantAccess<'de> for Sample<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        self.samples.make(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.elements(length))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.elements(fields.len()))
    }
}

struct Elements<'a> {
    samples: &'a mut Samples,
    left: usize,
}

impl<'de> SeqAccess<'de> for Elements<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        self.samples.make(seed).map(Some)
    }
}

impl<'de> MapAccess<'de> for Elements<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        self.samples.make(seed)
    }
}
