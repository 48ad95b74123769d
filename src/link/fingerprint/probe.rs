//! A deserializer that follows a path into a type, notes what the type asks for there, and stops.

use std::any::type_name;

use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};

use super::sample::Samples;
use super::shape::{Names, Shape, Stop};

/// The way from a type into one of its parts.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) index: usize,
    /// Whether a struct is asked for the field by name, which needs no samples of earlier fields.
    pub(super) by_name: bool,
}

/// What is at the end of a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Found {
    pub(super) shape: Shape,
    /// Tells one type from another within this build, and is never hashed. A variant has none,
    /// since the visitors of one enum's variants share a name.
    pub(super) visitor: Option<&'static str>,
}

/// Finds nothing if `T` cannot be led along `path`.
pub(super) fn probe<T: DeserializeOwned>(path: &[Step], samples: &mut Samples) -> Option<Found> {
    loop {
        let mut found = None;
        samples.begin_attempt();
        let _stopped = T::deserialize(Probe { path, samples, found: &mut found });
        if found.is_some() || !samples.has_changed() {
            return found;
        }
    }
}

struct Probe<'a> {
    path: &'a [Step],
    samples: &'a mut Samples,
    found: &'a mut Option<Found>,
}

impl<'a> Probe<'a> {
    /// Takes the next step into a type of this shape, or stops if the path ends at that type.
    fn enter(self, shape: Shape, visitor: Option<&'static str>) -> Result<Parts<'a>, Stop> {
        let Some((&step, path)) = self.path.split_first() else {
            *self.found = Some(Found { shape, visitor });
            return Err(Stop);
        };
        Ok(Parts { step, passed: 0, name: None, probe: Some(Self { path, ..self }) })
    }

    fn enter_type<V>(self, shape: Shape) -> Result<Parts<'a>, Stop> {
        self.enter(shape, Some(type_name::<V>()))
    }

    fn primitive<T>(self, name: &'static str) -> Result<T, Stop> {
        self.enter(Shape::Primitive(name), None)?;
        Err(Stop)
    }
}

macro_rules! primitives {
    ($($method:ident $name:literal)*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
            self.primitive($name)
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Stop;

    primitives! {
        deserialize_bool "bool" deserialize_char "char" deserialize_unit "unit"
        deserialize_i8 "i8" deserialize_i16 "i16" deserialize_i32 "i32" deserialize_i64 "i64"
        deserialize_u8 "u8" deserialize_u16 "u16" deserialize_u32 "u32" deserialize_u64 "u64"
        deserialize_i128 "i128" deserialize_u128 "u128" deserialize_f32 "f32" deserialize_f64 "f64"
        deserialize_str "string" deserialize_string "string" deserialize_identifier "identifier"
        deserialize_bytes "bytes" deserialize_byte_buf "bytes"
        deserialize_any "any" deserialize_ignored_any "any"
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, _: V) -> Result<V::Value, Stop> {
        self.primitive("unit")
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_newtype_struct(self.enter_type::<V>(Shape::Newtype)?.take_probe()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_some(self.enter_type::<V>(Shape::Option)?.take_probe()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.enter_type::<V>(Shape::List)?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_map(self.enter_type::<V>(Shape::Map)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.enter_type::<V>(Shape::tuple(length))?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.enter_type::<V>(Shape::Struct { fields })?.visit_field(fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_enum(self.enter_type::<V>(Shape::Enum { variants })?)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl<'de> VariantAccess<'de> for Probe<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        self.primitive("unit")
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.enter(Shape::tuple(length), None)?)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Stop> {
        self.enter(Shape::Struct { fields }, None)?.visit_field(fields, visitor)
    }
}

/// The parts of a type on the path. One gets the probe, and any that must come first get samples.
struct Parts<'a> {
    step: Step,
    /// How many parts have been asked for.
    passed: usize,
    /// The field to ask a struct for.
    name: Option<&'static str>,
    /// Once it has been handed on there are no more parts, even for a type that ignores errors.
    probe: Option<Probe<'a>>,
}

impl<'a> Parts<'a> {
    fn take_probe(&mut self) -> Result<Probe<'a>, Stop> {
        self.probe.take().ok_or(Stop)
    }

    fn visit_field<'de, V: Visitor<'de>>(
        self,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        if self.step.by_name {
            visitor.visit_map(Self { name: fields.get(self.step.index).copied(), ..self })
        } else {
            visitor.visit_seq(self)
        }
    }
}

impl<'de> SeqAccess<'de> for Parts<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        let Some(probe) = &mut self.probe else { return Ok(None) };
        if self.passed < self.step.index {
            self.passed += 1;
            return probe.samples.make(seed).map(Some);
        }
        seed.deserialize(self.take_probe()?).map(Some)
    }
}

/// A map's key is its part 0, and its value is part 1.
impl<'de> MapAccess<'de> for Parts<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        match self.name.take() {
            Some(name) => seed.deserialize(name.into_deserializer()).map(Some),
            None => self.next_element_seed(seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self.take_probe()?)
    }

    /// Most maps ask for both at once, so that their value is reached with no sample of the key.
    fn next_entry_seed<K: DeserializeSeed<'de>, V: DeserializeSeed<'de>>(
        &mut self,
        key: K,
        value: V,
    ) -> Result<Option<(K::Value, V::Value)>, Stop> {
        let Some(probe) = self.probe.take() else { return Ok(None) };
        if self.step.index == 0 {
            key.deserialize(probe)?;
        } else {
            value.deserialize(probe)?;
        }
        Err(Stop)
    }
}

impl<'a, 'de> EnumAccess<'de> for Parts<'a> {
    type Error = Stop;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        mut self,
        seed: S,
    ) -> Result<(S::Value, Probe<'a>), Stop> {
        let variant = seed.deserialize((self.step.index as u32).into_deserializer())?;
        Ok((variant, self.take_probe()?))
    }
}
