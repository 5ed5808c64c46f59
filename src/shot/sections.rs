//! Shares the keys of one TOML table out among several structs.
//!
//! serde's `flatten` would do that, but it loses the places of the keys, and cannot refuse an unknown one.

use std::ops::Range;

use serde::de::{self, Deserialize, Deserializer, Visitor};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::choices;

/// What is wrong with a shot's text, and where.
pub struct Misread {
    pub span: Range<usize>,
    pub message: String,
}

impl From<toml::de::Error> for Misread {
    fn from(error: toml::de::Error) -> Self {
        Self {
            span: error.span().unwrap_or_default(),
            message: error.message().to_owned(),
        }
    }
}

pub struct Sections<'a> {
    /// The keys that nothing has taken yet.
    left: DeTable<'a>,
    span: Range<usize>,
    /// Every key that has been asked for.
    known: Vec<&'static str>,
}

impl<'a> Sections<'a> {
    pub fn new(table: DeTable<'a>, span: Range<usize>) -> Self {
        Self {
            left: table,
            span,
            known: Vec::new(),
        }
    }

    /// Takes the keys that are the fields of `T`.
    pub fn take<T: Deserialize<'a>>(&mut self) -> Result<T, Misread> {
        let mut fields: &[&str] = &[];
        // This always fails, but only after `T` has said what its fields are.
        let _ = T::deserialize(FieldNames(&mut fields));
        let own = self.remove(fields);
        Ok(T::deserialize(toml::de::Deserializer::from(Spanned::new(
            self.span.clone(),
            own,
        )))?)
    }

    /// Takes a key that holds a list of tables, such as `[[objects]]`.
    pub fn take_tables(&mut self, key: &'static str) -> Result<Vec<Self>, Misread> {
        let misread = |span| Misread {
            span,
            message: format!("this is a list of tables: write each as [[{key}]]"),
        };
        let Some((name, list)) = self.remove(&[key]).into_iter().next() else {
            return Ok(Vec::new());
        };
        let DeValue::Array(elements) = list.into_inner() else {
            return Err(misread(name.span()));
        };
        let section = |element: Spanned<DeValue<'a>>| {
            let span = element.span();
            match element.into_inner() {
                DeValue::Table(table) => Ok(Self::new(table, span)),
                _ => Err(misread(span)),
            }
        };
        elements.into_iter().map(section).collect()
    }

    fn remove(&mut self, keys: &[&'static str]) -> DeTable<'a> {
        self.known.extend(keys);
        let entries = std::mem::take(&mut self.left).into_iter();
        let (removed, left) = entries.partition(|(key, _)| keys.contains(&key.get_ref().as_ref()));
        self.left = left;
        removed
    }

    /// Refuses a key that nothing took.
    pub fn finish(self) -> Result<(), Misread> {
        let Some(key) = self.left.keys().min_by_key(|key| key.span().start) else {
            return Ok(());
        };
        let name = key.get_ref();
        Err(Misread {
            span: key.span(),
            message: format!("there is no key `{name}` here{}", choices(name, self.known)),
        })
    }
}

/// A deserializer with no data, which notes the fields of the struct that asks it for some.
struct FieldNames<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for FieldNames<'_> {
    type Error = de::value::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, _visitor: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("there is no data"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
