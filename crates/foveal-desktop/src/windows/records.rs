//! The structures that common controls take by address, laid out for a 32-bit or a 64-bit program.

#[derive(Debug, Clone, Copy)]
pub enum Field {
    Int(i32),
    Pointer(u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PointerWidth {
    Bits32 = 4,
    Bits64 = 8,
}

/// Longer than any of the structures, so the fields that are not given are zero.
pub const RECORD_SIZE: usize = 128;

/// As C lays them out: each field at a multiple of its size.
pub fn packed(fields: &[Field], width: PointerWidth) -> Vec<u8> {
    let mut bytes = Vec::new();
    for field in fields {
        let (size, number) = match *field {
            Field::Int(number) => (4, number as u64),
            Field::Pointer(address) => (width as usize, address),
        };
        bytes.resize(bytes.len().next_multiple_of(size), 0);
        bytes.extend(&number.to_le_bytes()[..size]);
    }
    bytes.resize(RECORD_SIZE.max(bytes.len()), 0);
    bytes
}

/// The fields again, with what the control has written into them.
pub fn unpacked(bytes: &[u8], fields: &[Field], width: PointerWidth) -> Vec<i64> {
    let mut end: usize = 0;
    let read = |field: &Field| {
        let size = if matches!(field, Field::Int(_)) { 4 } else { width as usize };
        let start = end.next_multiple_of(size);
        end = start + size;
        let number =
            bytes.get(start..end).unwrap_or_default().iter().rfold(0, |all, &it| all << 8 | u64::from(it));
        if matches!(field, Field::Int(_)) { i64::from(number as i32) } else { number as i64 }
    };
    fields.iter().map(read).collect()
}
