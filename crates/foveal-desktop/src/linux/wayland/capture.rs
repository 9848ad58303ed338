//! Copies of the outputs' pixels, by wlr-screencopy.

use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, OnceLock};

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_vision::Picture;
use futures_util::future::try_join_all;
use wayland_client::protocol::wl_buffer::WlBuffer;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::protocol::wl_shm_pool::WlShmPool;
use wayland_client::{WEnum, delegate_noop};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{
    Event, Flags, ZwlrScreencopyFrameV1,
};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

use super::lacks;
use super::link::Link;
use super::outputs::{self, Monitor};
use super::pixels::{self, OutputBuffer, PixelFormat};
use super::state::{State, on_event};
use crate::linux::memory_file;
use crate::screen::off_screen;
use crate::threads;

pub struct Screencopy {
    manager: ZwlrScreencopyManagerV1,
    shm: WlShm,
}

/// What the compositor has said of one frame.
#[derive(Default)]
struct FrameEvents {
    wanted: OnceLock<BufferLayout>,
    y_inverted: OnceLock<bool>,
    copied: OnceLock<bool>,
}

#[derive(Clone, Copy)]
struct BufferLayout {
    format: WEnum<Format>,
    width: u32,
    height: u32,
    stride: u32,
}

/// Frees the compositor's side even when the capture is dropped half way.
struct FrameGuard<'a> {
    link: &'a Link,
    frame: ZwlrScreencopyFrameV1,
    buffer: Option<WlBuffer>,
}

impl Screencopy {
    pub fn new(link: &Link) -> Result<Self> {
        let missing = |what| lacks(what, "capture the screen");
        Ok(Self {
            manager: link.bind().ok_or_else(|| missing("wlr-screencopy"))?,
            shm: link.bind().ok_or_else(|| missing("wl_shm"))?,
        })
    }

    pub async fn capture(&self, link: &Link, region: Rect) -> Result<Picture> {
        let mut monitors = outputs::monitors(link).await?;
        loop {
            let around = Rect::around(monitors.iter().map(|monitor| monitor.rect));
            if region.is_empty() || !around.is_some_and(|around| around.encloses(&region)) {
                return Err(off_screen(region));
            }
            let touched = monitors.iter().filter(|monitor| monitor.rect.intersection(&region).is_some());
            let buffers = try_join_all(touched.map(|monitor| self.copy_output(link, monitor))).await;
            // Pixels from after a change of mode or scale would be put in the wrong place.
            let before = std::mem::replace(&mut monitors, outputs::monitors(link).await?);
            if before == monitors {
                let (buffers, scale) = (buffers?, outputs::largest_scale(&monitors));
                let stitched = threads::run(move || pixels::stitch(&buffers, region, scale)).await?;
                return stitched.ok_or_else(|| off_screen(region));
            }
        }
    }

    async fn copy_output(&self, link: &Link, monitor: &Monitor) -> Result<OutputBuffer> {
        let progress = Arc::new(FrameEvents::default());
        let frame = self.manager.capture_output(0, &monitor.output, &link.queue, progress.clone());
        let mut guard = FrameGuard { link, frame, buffer: None };
        link.until(|| (progress.wanted.get().is_some() || progress.copied.get().is_some()).then_some(()))
            .await?;
        let BufferLayout { format, width, height, stride } = *progress.wanted.get().ok_or_else(refused)?;
        let (format, pixel_format) = (format.into_result().ok())
            .and_then(|format| Some((format, PixelFormat::of(format)?)))
            .ok_or_else(|| {
                lacks(&format!("a usual pixel format (it has {format:?})"), "capture the screen")
            })?;
        let size = i32::try_from(u64::from(stride) * u64::from(height))
            .ok()
            .filter(|&size| size > 0 && width > 0 && width as usize * pixel_format.size() <= stride as usize)
            .ok_or_else(refused)?;

        let memory = memory_file(size as usize).map_err(no_memory)?;
        let pool = self.shm.create_pool(memory.as_fd(), size, &link.queue, ());
        let buffer =
            pool.create_buffer(0, width as i32, height as i32, stride as i32, format, &link.queue, ());
        pool.destroy();
        guard.frame.copy(guard.buffer.insert(buffer));
        if !link.until(|| progress.copied.get().copied()).await? {
            return Err(refused());
        }

        let bytes = threads::run(move || {
            let mut bytes = vec![0; size as usize];
            memory.read_exact_at(&mut bytes, 0).map(|()| bytes)
        });
        Ok(OutputBuffer {
            bytes: bytes.await?.map_err(no_memory)?,
            pixel_format,
            width: width as usize,
            height: height as usize,
            stride: stride as usize,
            y_inverted: progress.y_inverted.get() == Some(&true),
            rect: monitor.rect,
            scale: monitor.scale,
            transform: monitor.transform,
        })
    }
}

fn no_memory(cause: impl std::fmt::Display) -> Error {
    Error::io("keep a copy of the screen", cause).hint("free some memory, and try again")
}

fn refused() -> Error {
    Error::new(Code::Unavailable, "the compositor would not copy a monitor's pixels")
        .hint("wake the monitor if it is off, or use `launch --virtual`")
}

impl Drop for FrameGuard<'_> {
    fn drop(&mut self) {
        self.frame.destroy();
        if let Some(buffer) = &self.buffer {
            buffer.destroy();
        }
        self.link.flush();
    }
}

on_event!(ZwlrScreencopyFrameV1, Arc<FrameEvents>, |_, _, event, progress| {
    match event {
        Event::Buffer { format, width, height, stride } => {
            progress.wanted.get_or_init(|| BufferLayout { format, width, height, stride });
        }
        Event::Flags { flags: WEnum::Value(flags) } => {
            progress.y_inverted.get_or_init(|| flags.contains(Flags::YInvert));
        }
        Event::Ready { .. } | Event::Failed => {
            progress.copied.get_or_init(|| matches!(event, Event::Ready { .. }));
        }
        _ => {}
    }
});

delegate_noop!(State: ZwlrScreencopyManagerV1);
delegate_noop!(State: WlShmPool);
delegate_noop!(State: ignore WlShm);
delegate_noop!(State: ignore WlBuffer);
