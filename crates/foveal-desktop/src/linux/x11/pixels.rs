//! Reads a drawable's pixels, whatever its depth, through shared memory where the server is local.

use std::fs::File;
use std::os::unix::fs::FileExt;

use foveal_core::error::Code;
use foveal_core::lock;
use x11rb::connection::Connection;
use x11rb::protocol::shm::{ConnectionExt as _, Seg};
use x11rb::protocol::xproto::{
    ConnectionExt as _, Drawable, ImageFormat, ImageOrder, Rectangle, VisualClass, Visualid,
};

use super::call::{Fault, Outcome, unless_refused};
use super::server::Server;
use crate::linux::memory_file;

#[derive(Default)]
pub enum Transport {
    #[default]
    Untried,
    /// The server maps the file and we read it, which needs no `unsafe`.
    Shared {
        file: File,
        segment: Seg,
        size: usize,
    },
    Socket,
}

impl Transport {
    fn make_room(&mut self, server: &Server, needed: usize) -> Outcome<()> {
        match self {
            Self::Socket => return Ok(()),
            Self::Shared { size, .. } if *size >= needed => return Ok(()),
            Self::Shared { segment, .. } => _ = server.conn.shm_detach(*segment)?,
            Self::Untried => {}
        }
        *self = Self::Socket;
        if server.extensions.shm
            && let Ok(file) = memory_file(needed)
            && let Ok(theirs) = file.try_clone()
        {
            let segment = server.conn.generate_id()?;
            if unless_refused(server.conn.shm_attach_fd(segment, theirs, false)?.check())?.is_some() {
                *self = Self::Shared { file, segment, size: needed };
            }
        }
        Ok(())
    }
}

pub struct Pixels {
    bytes: Vec<u8>,
    width: usize,
    stride: usize,
    bytes_each: usize,
    big_endian: bool,
    /// Red, green, blue and alpha. Without alpha, its mask is 0.
    masks: [u32; 4],
}

impl Pixels {
    /// `None` if the drawable is gone, or does not hold the area.
    pub fn read(server: &Server, from: Drawable, visual: Visualid, area: Rectangle) -> Outcome<Option<Self>> {
        let mut pixels = Self::empty(server, visual, area.width.into()).ok_or_else(|| {
            Fault::new(
                Code::Unsupported,
                "the display does not use true colour",
                "start it with a depth of 24",
            )
        })?;
        let size = pixels.stride * usize::from(area.height);
        let (Rectangle { x, y, width, height }, format) = (area, ImageFormat::Z_PIXMAP);
        let mut transport = lock(&server.transport);
        transport.make_room(server, size)?;
        if let Transport::Shared { file, segment, .. } = &*transport {
            let asked =
                server.conn.shm_get_image(from, x, y, width, height, !0, format.into(), *segment, 0)?;
            pixels.bytes = vec![0; size];
            if unless_refused(asked.reply())?.is_some() && file.read_exact_at(&mut pixels.bytes, 0).is_ok() {
                return Ok(Some(pixels));
            }
        }
        let image = unless_refused(server.conn.get_image(format, from, x, y, width, height, !0)?.reply())?;
        Ok(image.filter(|image| image.data.len() >= size).map(|image| Self { bytes: image.data, ..pixels }))
    }

    fn empty(server: &Server, visual: Visualid, width: usize) -> Option<Self> {
        let setup = server.conn.setup();
        let (depth, visual) = setup.roots[server.screen]
            .allowed_depths
            .iter()
            .find_map(|depth| Some((depth.depth, depth.visuals.iter().find(|it| it.visual_id == visual)?)))?;
        let format = setup.pixmap_formats.iter().find(|format| format.depth == depth)?;
        let (bits, pad) = (usize::from(format.bits_per_pixel), usize::from(format.scanline_pad));
        let colour = visual.red_mask | visual.green_mask | visual.blue_mask;
        let direct = [VisualClass::TRUE_COLOR, VisualClass::DIRECT_COLOR].contains(&visual.class);
        (direct && [8, 16, 24, 32].contains(&bits)).then(|| Self {
            bytes: Vec::new(),
            width,
            stride: (width * bits).next_multiple_of(pad) / 8,
            bytes_each: bits / 8,
            big_endian: setup.image_byte_order == ImageOrder::MSB_FIRST,
            masks: [
                visual.red_mask,
                visual.green_mask,
                visual.blue_mask,
                if depth == 32 { !colour } else { 0 },
            ],
        })
    }

    pub fn has_alpha(&self) -> bool {
        self.masks[3] != 0
    }

    pub fn rgb(&self) -> Vec<[u8; 3]> {
        if self.bytes_each == 4 && !self.big_endian && self.masks[..3] == [0xff_0000, 0xff00, 0xff] {
            return self
                .bytes
                .as_chunks()
                .0
                .iter()
                .map(|&[blue, green, red, _]| [red, green, blue])
                .collect();
        }
        let rows = 0..self.bytes.len() / self.stride;
        rows.flat_map(|y| (0..self.width).map(move |x| self.at(x, y).0)).collect()
    }

    /// The colour, which X keeps multiplied by the alpha, and the alpha.
    pub fn at(&self, x: usize, y: usize) -> ([u8; 3], u8) {
        let bytes = self.bytes[y * self.stride + x * self.bytes_each..][..self.bytes_each].iter();
        let push = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
        let value = if self.big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) };
        let [red, green, blue, alpha] = self.masks.map(|mask| match u64::from(mask) {
            0 => u8::MAX,
            mask => ((u64::from(value) & mask) * 255 + mask / 2).div_euclid(mask) as u8,
        });
        ([red, green, blue], alpha)
    }
}
