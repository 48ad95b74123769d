//! A serializer that writes nothing, and finds what postcard would write wrongly or not at all.
//!
//! postcard leaves out a skipped field without a word, and the fields behind it can then decode as
//! other values. For most types this check compiles to nothing.

use std::fmt::Display;

use serde::ser::{self, Serialize, Serializer};

/// Why a value cannot be encoded.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unencodable {
    #[error("the field `{0}` is left out by #[serde(skip_serializing_if)]; remove that attribute")]
    Skipped(&'static str),
    #[error("it has a map of unknown length, as #[serde(flatten)] makes; remove that attribute")]
    Flattened,
    #[error("it has a list of unknown length; collect the elements before serializing them")]
    UnknownLength,
    #[error("its Serialize failed: {0}")]
    Custom(String),
}

impl ser::Error for Unencodable {
    fn custom<T: Display>(message: T) -> Self {
        Self::Custom(message.to_string())
    }
}

type Checked<T = ()> = Result<T, Unencodable>;

pub(super) fn check(value: &(impl Serialize + ?Sized)) -> Checked {
    value.serialize(Check)
}

struct Check;

macro_rules! accept {
    ($returned:ty = $value:expr; $($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Checked<$returned> {
            Ok($value)
        }
    )*};
}

macro_rules! check_inner {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $(_: $argument,)* inner: &T) -> Checked {
            check(inner)
        }
    )*};
}

impl Serializer for Check {
    type Ok = ();
    type Error = Unencodable;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    accept! { () = ();
        serialize_bool(bool) serialize_char(char) serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(&str)
        serialize_unit_variant(&str, u32, &str)
    }
    accept! { Self = Self;
        serialize_tuple(usize) serialize_tuple_struct(&str, usize) serialize_struct(&str, usize)
        serialize_tuple_variant(&str, u32, &str, usize)
        serialize_struct_variant(&str, u32, &str, usize)
    }
    check_inner! {
        serialize_some() serialize_newtype_struct(&str) serialize_newtype_variant(&str, u32, &str)
    }

    fn serialize_seq(self, length: Option<usize>) -> Checked<Self> {
        length.map(|_| Self).ok_or(Unencodable::UnknownLength)
    }

    fn serialize_map(self, length: Option<usize>) -> Checked<Self> {
        length.map(|_| Self).ok_or(Unencodable::Flattened)
    }

    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Checked {
        Ok(())
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! check_elements {
    ($($compound:ident: $($method:ident)*;)*) => {$(
        impl ser::$compound for Check {
            type Ok = ();
            type Error = Unencodable;

            $(fn $method<T: Serialize + ?Sized>(&mut self, element: &T) -> Checked {
                check(element)
            })*

            accept! { () = (); end() }
        }
    )*};
}

check_elements! {
    SerializeSeq: serialize_element;
    SerializeTuple: serialize_element;
    SerializeTupleStruct: serialize_field;
    SerializeTupleVariant: serialize_field;
    SerializeMap: serialize_key serialize_value;
}

macro_rules! check_fields {
    ($($compound:ident)*) => {$(
        impl ser::$compound for Check {
            type Ok = ();
            type Error = Unencodable;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, _: &str, field: &T) -> Checked {
                check(field)
            }

            fn skip_field(&mut self, name: &'static str) -> Checked {
                Err(Unencodable::Skipped(name))
            }

            accept! { () = (); end() }
        }
    )*};
}

check_fields!(SerializeStruct SerializeStructVariant);
