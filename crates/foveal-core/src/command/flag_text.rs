//! Keys of a step whose value may also be written as it is after the flag.

use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected the flag's text, or a list of its parts")]
enum Written<T> {
    Text(String),
    Data(T),
}

pub fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(match Written::deserialize(from)? {
        Written::Text(one) => vec![one],
        Written::Data(many) => many,
    })
}

pub fn comma_separated<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(one_or_many(from)?.iter().flat_map(|text| text.split(',')).map(String::from).collect())
}
