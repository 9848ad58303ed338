//! The shell of a self-contained HTML page.

use foveal_core::text::shortened;
use maud::{Markup, PreEscaped, html};

/// The colours, type and basic components that all of foveal's pages share.
pub const THEME: &str = include_str!("../../assets/theme.css");
const LAYOUT: &str = include_str!("../../assets/report.css");
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

pub const CLOSING: &str = "</main></body></html>\n";

pub fn opening(title: &str) -> String {
    let head = html! {
        head {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(POLICY);
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (shortened(title, 80)) " · foveal" }
            style { (PreEscaped(THEME)) (PreEscaped(LAYOUT)) }
        }
    };
    format!("<!doctype html>\n<html lang=\"en\">{}<body><main class=\"stack\">", head.0)
}

/// Returns a collapsed section with the text cut to `limit` characters, or nothing for empty text.
pub fn fold(label: &str, text: &str, limit: usize) -> Markup {
    let shown = shortened(text.trim(), limit);
    html! {
        @if !shown.is_empty() {
            details {
                summary { (label) }
                pre.said { (shown) }
                @if shown != text.trim() { p.muted { "Cut short here. The record beside this file has all of it." } }
            }
        }
    }
}
