//! The addresses of cells.

use foveal_core::sheet::{CellAddress, CellRange};
use foveal_test_support::seeded;
use proptest::prelude::*;

#[test]
fn addresses_are_read_as_a_spreadsheet_writes_them() {
    for (text, row, column) in
        [("A1", 0, 0), ("z9", 8, 25), ("AA10", 9, 26), ("$XFD$1048576", 1_048_575, 16_383)]
    {
        assert_eq!(CellAddress::parse(text), Some(CellAddress { row, column }), "{text}");
    }
    for text in ["", "A", "7", "A0", "A01", "A+1", "A-1", "Save1", "A1B", "Ä1"] {
        assert_eq!(CellAddress::parse(text), None, "{text}");
    }
    assert_eq!("c6:a1".parse::<CellRange>().unwrap().to_string(), "A1:C6");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn an_address_survives_being_written(row in 0..u32::MAX, column in 0..18_278u32) {
        let address = CellAddress { row, column };
        prop_assert_eq!(CellAddress::parse(&address.to_string()), Some(address));
    }

    #[test]
    fn any_range_that_parses_has_cells(text in "[A-Za-z$é]{0,4}[0-9]{0,11}(:[A-Z]{0,4}[0-9]{0,11})?") {
        prop_assert!(text.parse::<CellRange>().map_or(true, |it| it.cell_count() > 0));
    }
}
