//! Markdown as a flat list that the page builds elements from. No markup crosses over, and every tag is named here.

use pulldown_cmark::{Alignment, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};
use url::Url;

const DEEPEST: usize = 40;
const HEADINGS: [&str; 6] = ["h3", "h4", "h5", "h6", "h6", "h6"];

/// Parses Markdown. In the result a string is text, `{tag, …}` opens an element, and null closes one.
pub fn pieces(text: &str) -> Vec<Value> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut pieces, mut depth, mut table) = (Vec::new(), 0, Table::default());
    for event in Parser::new_ext(text, options) {
        match event {
            Event::Start(tag) => {
                depth += 1;
                if depth <= DEEPEST {
                    pieces.push(opening(tag, &mut table));
                }
            }
            Event::End(tag) => {
                table.is_in_head &= tag != TagEnd::TableHead;
                if depth <= DEEPEST {
                    pieces.push(Value::Null);
                }
                depth -= 1;
            }
            Event::Code(code) => pieces.extend([json!({"tag": "code"}), json!(*code), Value::Null]),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => pieces.push(json!(*text)),
            Event::SoftBreak | Event::HardBreak => pieces.extend([json!({"tag": "br"}), Value::Null]),
            Event::Rule => pieces.extend([json!({"tag": "hr"}), Value::Null]),
            Event::TaskListMarker(is_done) => pieces.push(json!(if is_done { "☑ " } else { "☐ " })),
            _ => {}
        }
    }
    pieces
}

#[derive(Default)]
struct Table {
    alignments: Vec<Alignment>,
    column: usize,
    is_in_head: bool,
}

fn opening(tag: Tag, table: &mut Table) -> Value {
    let name = match tag {
        Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
            return link(&format!("mailto:{dest_url}"), "link");
        }
        Tag::Link { dest_url, .. } => return link(&dest_url, "link"),
        // Loading an image would tell its server what the model put in the address.
        Tag::Image { dest_url, .. } => return link(&dest_url, "image"),
        Tag::List(Some(start)) => return json!({"tag": "ol", "start": start}),
        Tag::HtmlBlock => return json!({"tag": "p", "class": "said"}),
        Tag::TableCell => {
            table.column += 1;
            let class = match table.alignments.get(table.column - 1) {
                Some(Alignment::Right) => "right",
                Some(Alignment::Center) => "center",
                _ => "",
            };
            return json!({"tag": if table.is_in_head { "th" } else { "td" }, "class": class});
        }
        Tag::Table(alignments) => {
            *table = Table { alignments, column: 0, is_in_head: true };
            "table"
        }
        Tag::TableHead | Tag::TableRow => {
            table.column = 0;
            "tr"
        }
        Tag::Paragraph => "p",
        Tag::Heading { level, .. } => HEADINGS[level as usize - 1],
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => "span",
    };
    json!({"tag": name})
}

fn link(address: &str, class: &str) -> Value {
    match Url::parse(address) {
        Ok(url) if ["http", "https", "mailto"].contains(&url.scheme()) => {
            json!({"tag": "a", "href": url.as_str(), "class": class})
        }
        _ => json!({"tag": "span", "class": class}),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_and_mail_addresses_are_links() {
        let text = "[a](javascript:x) [b](JaVa&#9;Script:x) [c](data:text/html,x) [d](/api/stop) ![e](https://e.test)";
        let links: Vec<Value> = pieces(text).iter().filter_map(|it| it.get("href").cloned()).collect();
        assert_eq!(links, ["https://e.test/"]);
    }

    #[test]
    fn nesting_is_bounded_and_keeps_its_text() {
        let pieces = pieces(&format!("{} deep", ">".repeat(5000)));
        assert_eq!((pieces.len(), &pieces[DEEPEST]), (2 * DEEPEST + 1, &json!("deep")));
    }
}
