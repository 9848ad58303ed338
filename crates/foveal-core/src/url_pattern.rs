//! The patterns with which `network` and `route` pick requests.

use url::{Position, Url};
use wildmatch::WildMatch;

use crate::error::{Error, Result};
use crate::text::excerpt;

const LONGEST: usize = 2000;
const MOST_ALTERNATIVES: usize = 64;

/// `*` is any text, `?` any character, and `{a,b}` either text. A URL fits with or without its query.
#[derive(Debug, Clone, PartialEq)]
pub struct UrlPattern(Vec<(WildMatch, Start)>);

/// Where in a URL a pattern begins.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Start {
    Scheme,
    Path,
}

impl UrlPattern {
    /// A pattern that begins with `/` is for the path. One with no scheme may begin anywhere, and a plain word may end
    /// anywhere too.
    pub fn parse(pattern: &str) -> Result<Self> {
        let refusal = |why: &str| {
            let hint = "give a pattern such as \"*/api/items*\" or \"/img/*.{png,jpg}\", in quotes; it is no regular expression";
            Error::bad_input(format!("the pattern {} {why}", excerpt(pattern)), hint)
        };
        let is_an_expression = pattern.starts_with('^') || pattern.ends_with('$') || pattern.contains('\\');
        match pattern {
            "" => return Err(refusal("is empty")),
            _ if pattern.len() > LONGEST => return Err(refusal("is too long")),
            _ if is_an_expression || pattern.contains(char::is_whitespace) => {
                return Err(refusal("fits no URL"));
            }
            _ if pattern.matches('[').count() != pattern.matches(']').count() => {
                return Err(refusal("has an open bracket"));
            }
            _ => {}
        }
        let compiled = |text: &String| match text {
            _ if text.starts_with('/') => (WildMatch::new(text), Start::Path),
            _ if Url::parse(text).is_ok_and(|url| {
                url.has_host() && !text.contains('*') && url.as_str() == format!("{text}/")
            }) =>
            {
                (WildMatch::new(&format!("{text}/")), Start::Scheme)
            }
            _ if text.contains("://") => (WildMatch::new(text), Start::Scheme),
            _ if text.contains('*') => (WildMatch::new(&format!("*{text}")), Start::Scheme),
            _ => (WildMatch::new(&format!("*{text}*")), Start::Scheme),
        };
        Ok(Self(alternatives(pattern).map_err(refusal)?.iter().map(compiled).collect()))
    }

    pub fn matches(&self, url: &str) -> bool {
        let Ok(url) = Url::parse(url) else { return false };
        self.0.iter().any(|(pattern, start)| {
            let start = if *start == Start::Path { Position::BeforePath } else { Position::BeforeScheme };
            [Position::AfterPath, Position::AfterQuery]
                .into_iter()
                .any(|end| pattern.matches(&url[start..end]))
        })
    }
}

fn alternatives(pattern: &str) -> Result<Vec<String>, &'static str> {
    let (mut all, mut rest) = (vec![String::new()], pattern);
    while !rest.is_empty() {
        let (plain, braced) =
            rest.split_once('{').map_or((rest, None), |(plain, braced)| (plain, Some(braced)));
        let (choices, after) =
            braced.map_or(Some(("", "")), |it| it.split_once('}')).ok_or("has an open brace")?;
        if plain.contains('}') || choices.contains('{') {
            return Err("has a stray brace");
        } else if all.len() * choices.split(',').count() > MOST_ALTERNATIVES {
            return Err("has too many alternatives");
        }
        all = all
            .iter()
            .flat_map(|start| choices.split(',').map(move |it| format!("{start}{plain}{it}")))
            .collect();
        rest = after;
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_pattern_fits_a_whole_url_its_path_or_a_part_of_it() {
        let fits = |pattern| {
            UrlPattern::parse(pattern).unwrap().matches("http://shop.test:81/api/items.json?page=2")
        };
        for pattern in
            ["**/api/items.json", "/api/*", "api/*.{xml,json}", "items", "http://shop.test:81/*", "*page=2"]
        {
            assert!(fits(pattern), "{pattern}");
        }
        for pattern in ["*/api/items", "/items.json", "https://*", "http://shop.test:81", "*page=3"] {
            assert!(!fits(pattern), "{pattern}");
        }
        for pattern in ["", "*/{a,b", "a}", "^/api/.*$", "[", "a b"] {
            assert!(UrlPattern::parse(pattern).is_err(), "{pattern}");
        }
    }

    proptest! {
        #![proptest_config(foveal_test_support::seeded(500))]

        #[test]
        fn any_text_is_refused_or_can_be_matched(pattern in "[a/*?{},é\\[\\]:]{0,24}", path in "(/[a-z]{1,4}){1,4}") {
            let url = format!("http://a.test{path}");
            let _ = UrlPattern::parse(&pattern).map(|it| it.matches(&url));
            prop_assert!(UrlPattern::parse(&path).unwrap().matches(&url));
        }
    }
}
