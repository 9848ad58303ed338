//! Headers as one text, since a long log of maps would take several times the memory.

use foveal_core::text::truncated;
use foveal_protocol::results::Headers;

const LONGEST_VALUE: usize = 8192;

#[derive(Debug, Clone, Default)]
pub struct HeaderLines(Box<str>);

impl HeaderLines {
    /// Leaves out HTTP/2's pseudo-headers, which only repeat the URL and the method.
    pub fn of(headers: &Headers) -> Self {
        let real = headers.iter().filter(|(name, _)| !name.starts_with(':'));
        let lines = real.flat_map(|(name, values)| {
            values
                .split('\n')
                .map(move |value| format!("{}:{}\n", name.to_lowercase(), truncated(value, LONGEST_VALUE)))
        });
        Self(lines.collect())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.lines().filter_map(|line| line.split_once(':'))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.pairs().find(|it| it.0 == name).map(|it| it.1)
    }

    /// Adds the headers whose names it lacks.
    pub fn complete_with(&mut self, other: &Self) {
        let more = other.pairs().filter(|(name, _)| self.get(name).is_none());
        self.0 = self.pairs().chain(more).map(|(name, value)| format!("{name}:{value}\n")).collect();
    }

    pub fn to_map(&self) -> Headers {
        let mut map = Headers::new();
        for (name, value) in self.pairs() {
            map.entry(name.into()).and_modify(|it| it.extend(["\n", value])).or_insert_with(|| value.into());
        }
        map
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }
}
