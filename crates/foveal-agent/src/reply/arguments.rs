//! Parses the arguments of a call, which may only be literals, by position or by name.

use std::collections::VecDeque;

use foveal_core::text::excerpt;
use serde_json::{Map, Value};

use super::point::{self, Pair};

/// What is wrong, for a message that goes on to show the right form.
pub type ParseError = String;

const UNCLOSED: &str = "a quote or a parenthesis is not closed on its line";

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: VecDeque<Value>,
    pub named: Map<String, Value>,
}

impl Arguments {
    /// Reads up to the closing parenthesis, and returns what follows it too.
    pub fn parse(text: &str) -> Result<(Self, &str), ParseError> {
        let (mut arguments, mut cursor) = (Self::default(), Cursor(text));
        while !cursor.eat(')') {
            match (cursor.name(), cursor.value(0)?) {
                (Some(name), _) if arguments.named.contains_key(&name) => {
                    return Err(format!("{} is given twice", excerpt(&name)));
                }
                (Some(name), value) => drop(arguments.named.insert(name, value)),
                (None, value) => arguments.positional.push_back(value),
            }
            cursor.separator(')')?;
        }
        Ok((arguments, cursor.0))
    }

    pub fn by_name(&mut self, names: &[&str]) -> Option<Value> {
        names.iter().find_map(|name| self.named.shift_remove(*name).filter(|it| !it.is_null()))
    }

    /// Removes the argument with any of these names, or else the next positional one.
    pub fn take(&mut self, names: &[&str]) -> Option<Value> {
        self.by_name(names).or_else(|| self.positional.pop_front())
    }

    pub fn number(&mut self, names: &[&str]) -> Result<Option<f64>, ParseError> {
        let read = |it| point::number(&it).ok_or_else(|| format!("{} is not a number", shown(&it)));
        self.take(names).map(read).transpose()
    }

    /// Removes a point that is given under one of the names in `whole`, or as two numbers.
    pub fn point(&mut self, whole: &[&str], xs: &[&str], ys: &[&str]) -> Result<Option<Pair>, ParseError> {
        let is_whole = self.positional.front().is_some_and(|it| point::under("", it).is_some());
        let named = whole.iter().find_map(|key| Some((*key, self.by_name(&[key])?)));
        if let Some((key, value)) =
            named.or_else(|| Some(("", is_whole.then(|| self.positional.pop_front())??)))
        {
            return point::under(key, &value)
                .map(Some)
                .ok_or_else(|| format!("{} is not a point", shown(&value)));
        }
        match (self.number(xs)?, self.number(ys)?) {
            (Some(x), Some(y)) => Ok(Some([x, y])),
            (None, None) => Ok(None),
            _ => Err("a number is missing".into()),
        }
    }

    /// Fails if an argument is left over, since it may change the call's meaning in some unknown way.
    pub fn finish(&self) -> Result<(), ParseError> {
        match (self.positional.front(), self.named.iter().find(|it| !it.1.is_null())) {
            (Some(value), _) => Err(format!("{} is one argument too many", shown(value))),
            (_, Some((name, _))) => Err(format!("it takes no {}", excerpt(name))),
            _ => Ok(()),
        }
    }
}

fn shown(value: &Value) -> String {
    excerpt(&super::builder::as_text(value))
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn eat(&mut self, c: char) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(c).map(|rest| self.0 = rest).is_some()
    }

    fn separator(&mut self, closing: char) -> Result<(), ParseError> {
        if self.eat(',') || self.0.starts_with(closing) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> ParseError {
        match self.0 {
            "" => UNCLOSED.into(),
            rest => format!("only plain numbers and quoted text can be read, and not {}", excerpt(rest)),
        }
    }

    fn name(&mut self) -> Option<String> {
        let rest = self.0.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let name = &self.0[..self.0.len() - rest.len()];
        self.0 =
            rest.trim_start().strip_prefix(['=', ':']).filter(|_| name.starts_with(char::is_alphabetic))?;
        Some(name.to_lowercase())
    }

    fn value(&mut self, depth: usize) -> Result<Value, ParseError> {
        for (opening, closing) in [('(', ')'), ('[', ']')] {
            if depth < 2 && self.eat(opening) {
                let mut items = Vec::new();
                while !self.eat(closing) {
                    items.push(self.value(depth + 1)?);
                    self.separator(closing)?;
                }
                return Ok(items.into());
            }
        }
        for (opening, closing) in [('"', '"'), ('\'', '\''), ('“', '”'), ('”', '”'), ('‘', '’')] {
            if self.eat(opening) {
                return self.string(closing).map(Value::from).ok_or_else(|| UNCLOSED.into());
            }
        }
        let end = self.0.find([',', ')', ']']).unwrap_or(self.0.len());
        let number =
            self.0[..end].trim_end().replace('−', "-").parse().ok().filter(|it: &f64| it.is_finite());
        let number = number.ok_or_else(|| self.unexpected())?;
        self.0 = &self.0[end..];
        Ok(point::written(number))
    }

    fn string(&mut self, closing: char) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.next()? {
                '\\' => self.escape(&mut text)?,
                // The apostrophe of "it's" closes nothing.
                c @ ('\'' | '’') if self.0.starts_with(char::is_alphabetic) => text.push(c),
                c if c == closing => return Some(text),
                c => text.push(c),
            }
        }
    }

    fn next(&mut self) -> Option<char> {
        let c = self.0.chars().next()?;
        self.0 = &self.0[c.len_utf8()..];
        Some(c)
    }

    fn escape(&mut self, text: &mut String) -> Option<()> {
        match self.next()? {
            'n' => text.push('\n'),
            't' => text.push('\t'),
            'r' => text.push('\r'),
            c @ ('\\' | '/' | '"' | '\'' | '“' | '”' | '‘' | '’') => text.push(c),
            'u' => {
                // One code unit, or the two of a surrogate pair.
                let decode = |length| serde_json::from_str(&format!("\"\\u{}\"", self.0.get(..length)?)).ok();
                let (decoded, length): (String, _) =
                    [4, 10].into_iter().find_map(|it| Some((decode(it)?, it))).unwrap_or(("\\u".into(), 0));
                text.push_str(&decoded);
                self.0 = &self.0[length..];
            }
            c => text.extend(['\\', c]),
        }
        Some(())
    }
}
