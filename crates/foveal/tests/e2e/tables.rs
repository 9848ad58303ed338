//! `table` on a page.

use serde_json::json;

use crate::harness::Session;

#[test]
fn a_table_is_given_as_rows_and_as_a_file_in_which_no_cell_is_a_formula() {
    let session = Session::on(
        "<table><tr><th>Name<th>Total<tr><td><a href=#>Ann, \"A\"</a><td>-3<tr><td>=1+1<td></table>
         <table><tr><th>Other<tr><td>Tea</table>",
    );
    let table = session.ok("table");
    assert_eq!(table["columns"], json!(["Name", "Total"]));
    assert_eq!(table["rows"], json!([["Ann, \"A\"", "-3"], ["=1+1", ""]]));
    assert_eq!(session.ok("table --range B1:B1")["rows"], json!([["-3"]]));
    assert_eq!(session.ok("table --text Tea")["rows"], json!([["Tea"]]));
    session.ok("table --out rows.csv");
    let written = std::fs::read_to_string(session.path("rows.csv")).unwrap();
    assert_eq!(written, "Name,Total\n\"Ann, \"\"A\"\"\",-3\n'=1+1,\n");
}
