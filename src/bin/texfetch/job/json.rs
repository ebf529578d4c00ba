//! JSON that keeps the order of its keys and all 64 bits of an integer, and refuses a key that comes twice.

use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;

use anyhow::{Result, anyhow};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::console::unknown;

/// Errors give the path of keys, the line and the column.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let parsed = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let is_inside = error.path().iter().len() > 0;
        explain(error.inner(), if is_inside { format!(", in {}", error.path()) } else { String::new() })
    })?;
    reader.end().map_err(|error| explain(&error, String::new()))?;
    Ok(parsed)
}

/// Puts the place first, and turns serde's list of the names that it knows into a suggestion.
fn explain(error: &serde_json::Error, path: String) -> anyhow::Error {
    let (line, column, text) = (error.line(), error.column(), error.to_string());
    let text = text.trim_end_matches(&format!(" at line {line} column {column}"));
    if !error.is_data() {
        let may_be_a_comment = matches!(text, "expected value" | "key must be a string");
        let hint = if may_be_a_comment { " (JSON has no comments, single quotes, NaN or Infinity)" } else { "" };
        return anyhow!("line {line}, column {column}: this is not JSON: {text}{hint}");
    }
    let suggestion = [("unknown field `", "field"), ("unknown variant `", "value")].iter().find_map(|(start, kind)| {
        let (name, known) = text.strip_prefix(start)?.rsplit_once("`, expected ")?;
        Some(unknown(kind, name, known.split('`').skip(1).step_by(2)))
    });
    // Both can quote a name of any length.
    anyhow!("line {line}, column {column}{path:.500}: {:.1000}", suggestion.as_deref().unwrap_or(text))
}

/// The entries of an object.
pub struct Named<T> {
    entries: Vec<(String, T)>,
    positions: HashMap<String, usize>,
}

impl<T> Named<T> {
    pub fn iter(&self) -> std::slice::Iter<'_, (String, T)> {
        self.entries.iter()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(name, _)| name.as_str())
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.positions.get(name).map(|&at| &self.entries[at].1)
    }

    /// As `get`, with an error that calls the entries `kind`.
    pub fn find(&self, kind: &str, name: &str) -> Result<&T> {
        self.get(name).ok_or_else(|| anyhow!(unknown(kind, name, self.names())))
    }

    /// The same names with other values. An error names its entry, as a `kind`.
    pub fn try_map<'a, U>(&'a self, kind: &str, mut make: impl FnMut(&'a T) -> Result<U>) -> Result<Named<U>> {
        let entries = self.iter().map(|(name, value)| match make(value) {
            Ok(made) => Ok((name.clone(), made)),
            Err(error) => Err(error.context(format!("{kind} `{name}`"))),
        });
        Ok(Named { entries: entries.collect::<Result<_>>()?, positions: self.positions.clone() })
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), positions: HashMap::new() }
    }
}

impl<'a, T> IntoIterator for &'a Named<T> {
    type Item = &'a (String, T);
    type IntoIter = std::slice::Iter<'a, (String, T)>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(NamedVisitor(PhantomData))
    }
}

struct NamedVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for NamedVisitor<T> {
    type Value = Named<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of names")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Named<T>, A::Error> {
        let mut named = Named::default();
        while let Some(name) = map.next_key::<String>()? {
            if named.positions.insert(name.clone(), named.entries.len()).is_some() {
                return Err(de::Error::custom(format_args!("duplicate name `{name}`")));
            }
            named.entries.push((name, map.next_value()?));
        }
        Ok(named)
    }
}

/// An argument, a constant or a macro's value.
pub enum Value {
    Null,
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(String),
    List(Vec<Self>),
    Object(Named<Self>),
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Signed(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Unsigned(number))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Value, A::Error> {
        Named::deserialize(MapAccessDeserializer::new(fields)).map(Value::Object)
    }
}
