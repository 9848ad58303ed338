//! Pixels of the virtual screen, by BitBlt.

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_vision::Picture;
use windows::Win32::Graphics::Gdi::*;

pub fn capture(region: Rect) -> Result<Picture> {
    let [x, y, width, height] = region.rounded().map(|it| it as i32);
    let header = BITMAPINFOHEADER {
        biSize: size_of::<BITMAPINFOHEADER>() as u32,
        biWidth: width,
        // Negative, for rows from the top.
        biHeight: -height,
        biPlanes: 1,
        biBitCount: 32,
        ..Default::default()
    };
    let (info, mut bits) = (BITMAPINFO { bmiHeader: header, ..Default::default() }, std::ptr::null_mut());
    // SAFETY: the section holds four bytes for each pixel, and is read after the copy is flushed and before it
    // is deleted. Each object is released once, the bitmap after the context that held it.
    let picture = unsafe {
        let screen = GetDC(None);
        let memory = CreateCompatibleDC(Some(screen));
        let bitmap = CreateDIBSection(Some(screen), &info, DIB_RGB_COLORS, &mut bits, None, 0);
        let picture = bitmap.clone().and_then(|bitmap| {
            SelectObject(memory, bitmap.into());
            // Without CAPTUREBLT, layered windows such as menus may be missing.
            BitBlt(memory, 0, 0, width, height, Some(screen), x, y, SRCCOPY | CAPTUREBLT)?;
            let _ = GdiFlush();
            let pixels = std::slice::from_raw_parts(bits.cast::<[u8; 4]>(), width as usize * height as usize);
            Ok(Picture::from_pixels(
                width as u32,
                height as u32,
                pixels.iter().map(|&[b, g, r, _]| [r, g, b]),
            ))
        });
        let _ = DeleteDC(memory);
        let _ = bitmap.map(|it| DeleteObject(it.into()));
        ReleaseDC(None, screen);
        picture
    };
    let failed = |cause: String| {
        Error::new(Code::Unavailable, format!("the screen could not be captured: {cause}"))
            .hint("a remote desktop has no picture while its window is minimised")
    };
    picture.map_err(|it| failed(it.to_string()))?.ok_or_else(|| failed("the region is empty".into()))
}
