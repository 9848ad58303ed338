//! Asking a common control by a record in its own process.

use foveal_core::error::{Code, Result};
use foveal_core::geometry::Rect;

use crate::windows::coordinates::between;
use crate::windows::native::process::{PAGE_SIZE, RemotePage};
use crate::windows::native::window::{Window, text_of};
use crate::windows::records::{Field, RECORD_SIZE, packed, unpacked};

/// How many characters a control may write. It is told so, or has said that its text is shorter.
pub const TEXT_ROOM: i32 = ((PAGE_SIZE - RECORD_SIZE) / 2 - 1) as i32;

pub struct RemoteControl {
    pub window: Window,
    page: RemotePage,
    place: Box<dyn Fn(Rect) -> Rect>,
}

impl RemoteControl {
    pub fn new(window: Window) -> Result<Self> {
        Ok(Self {
            window,
            page: RemotePage::new(window.thread_and_pid().1)?,
            place: Box::new(window.screen_mapper()),
        })
    }

    /// The place for a text, after the record.
    pub fn buffer(&self) -> Field {
        Field::Pointer(self.page.address() + RECORD_SIZE as u64)
    }

    pub fn pointer_size(&self) -> i32 {
        self.page.width as i32
    }

    /// Gives the control's answer, and the fields as it has left them.
    pub fn ask(&mut self, message: u32, first: usize, fields: &[Field]) -> Result<(isize, Vec<i64>)> {
        let mut record = packed(fields, self.page.width);
        // The text before must not be taken for this one's.
        record.extend([0, 0]);
        self.page.write(&record)?;
        let answer = self.window.ask(message, first, self.page.address() as isize);
        self.page.is_awaited |= answer.as_ref().is_err_and(|it| it.code == Code::Timeout);
        Ok((answer?, unpacked(&self.page.read(self.page.address(), RECORD_SIZE)?, fields, self.page.width)))
    }

    /// `seed` is what the control reads from the rectangle first. Empty if it has none.
    pub fn rect(&mut self, message: u32, first: usize, seed: [i32; 2]) -> Result<Rect> {
        let (answer, sides) = self.ask(message, first, &[seed[0], seed[1], 0, 0].map(Field::Int))?;
        let inside = between(sides[0] as i32, sides[1] as i32, sides[2] as i32, sides[3] as i32);
        Ok(if answer as i32 == 0 { Rect::default() } else { (self.place)(inside) })
    }

    /// The text at an address that the control has left in a record. One that cannot be read is none.
    pub fn text_at(&self, address: i64) -> String {
        let address = address as u64;
        // A page further on may not exist.
        let in_its_page = PAGE_SIZE - address as usize % PAGE_SIZE;
        let is_ours = (address ^ self.page.address()) < PAGE_SIZE as u64;
        let longer = (!is_ours).then(|| self.page.read(address, in_its_page + PAGE_SIZE).ok()).flatten();
        let bytes = longer.or_else(|| self.page.read(address, in_its_page).ok()).unwrap_or_default();
        text_of(&bytes.chunks_exact(2).map(|it| u16::from_le_bytes([it[0], it[1]])).collect::<Vec<_>>())
    }

    /// For a message that writes a text of `length` characters, and is told no limit.
    pub fn text(&mut self, message: u32, first: usize, length: i32) -> Result<String> {
        if !(1..=TEXT_ROOM).contains(&length) {
            return Ok(String::new());
        }
        self.ask(message, first, &[])?;
        Ok(self.text_at(self.page.address() as i64))
    }
}
