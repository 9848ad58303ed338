//! Reads a JUnit report back.

use std::path::Path;

/// Each case's name, and `ok`, `failure` or `error`.
pub fn cases(report: &Path) -> Vec<(String, String)> {
    let xml = std::fs::read_to_string(report).unwrap();
    let report = roxmltree::Document::parse(&xml).unwrap();
    let read = |case: roxmltree::Node| {
        let verdict =
            ["failure", "error"].into_iter().find(|tag| case.children().any(|it| it.has_tag_name(*tag)));
        (case.attribute("name").unwrap().into(), verdict.unwrap_or("ok").into())
    };
    report.descendants().filter(|it| it.has_tag_name("testcase")).map(read).collect()
}

pub fn verdicts(report: &Path) -> Vec<String> {
    cases(report).into_iter().map(|(_, verdict)| verdict).collect()
}
