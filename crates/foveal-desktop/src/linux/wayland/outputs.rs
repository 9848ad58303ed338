//! The monitors: where they are in the layout, and how their pixels lie.

use std::collections::BTreeMap;

use foveal_core::error::Result;
use foveal_core::geometry::Rect;
use wayland_client::protocol::wl_output::{self, Transform, WlOutput};
use wayland_client::{Proxy, QueueHandle, WEnum, delegate_noop};
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_manager_v1::ZxdgOutputManagerV1;
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_v1::{self, ZxdgOutputV1};

use super::link::Link;
use super::state::{State, on_event};

#[derive(Clone, PartialEq)]
pub struct Monitor {
    pub output: WlOutput,
    pub rect: Rect,
    pub scale: f64,
    pub transform: Transform,
}

#[derive(Default)]
pub struct Outputs {
    xdg_manager: Option<ZxdgOutputManagerV1>,
    by_name: BTreeMap<u32, Output>,
    /// How many objects were made to ask about them.
    asked: u64,
}

struct Output {
    proxy: WlOutput,
    logical: Option<ZxdgOutputV1>,
    position: (i32, i32),
    logical_size: Option<(i32, i32)>,
    mode: (i32, i32),
    whole_scale: i32,
    transform: Transform,
}

pub async fn monitors(link: &Link) -> Result<Vec<Monitor>> {
    // An output that is announced during one round trip is described during the next.
    loop {
        let asked = link.state().outputs.asked;
        link.sync().await?;
        let state = link.state();
        if state.outputs.asked == asked {
            return Ok(state.outputs.by_name.values().filter_map(Output::monitor).collect());
        }
    }
}

pub fn largest_scale(monitors: &[Monitor]) -> f64 {
    monitors.iter().map(|monitor| monitor.scale).reduce(f64::max).unwrap_or(1.0)
}

pub fn is_sideways(transform: Transform) -> bool {
    matches!(transform, Transform::_90 | Transform::_270 | Transform::Flipped90 | Transform::Flipped270)
}

/// `wl_output` rounds a scale up, and a logical size is cut to whole units, so neither tells it alone.
/// Scales are usually in 120ths.
fn scale_of(pixels: i32, units: i32) -> f64 {
    let (pixels, units) = (f64::from(pixels), f64::from(units));
    let usual = (pixels / units * 120.0).round() / 120.0;
    if (pixels / usual - units).abs() < 1.0 { usual } else { pixels / units }
}

impl Outputs {
    pub fn add(&mut self, name: u32, proxy: WlOutput, queue: &QueueHandle<State>) {
        let output = Output {
            logical: self
                .xdg_manager
                .as_ref()
                .map(|xdg_manager| xdg_manager.get_xdg_output(&proxy, queue, name)),
            proxy,
            position: (0, 0),
            logical_size: None,
            mode: (0, 0),
            whole_scale: 1,
            transform: Transform::Normal,
        };
        self.by_name.insert(name, output);
        self.asked += 1;
    }

    pub fn set_xdg_manager(&mut self, xdg_manager: ZxdgOutputManagerV1, queue: &QueueHandle<State>) {
        for (name, output) in &mut self.by_name {
            output.logical = Some(xdg_manager.get_xdg_output(&output.proxy, queue, *name));
        }
        self.xdg_manager = Some(xdg_manager);
        self.asked += 1;
    }

    pub fn remove(&mut self, name: u32) {
        let Some(output) = self.by_name.remove(&name) else { return };
        if let Some(logical) = output.logical {
            logical.destroy();
        }
        if output.proxy.version() >= wl_output::REQ_RELEASE_SINCE {
            output.proxy.release();
        }
    }
}

impl Output {
    fn monitor(&self) -> Option<Monitor> {
        let (across, down) = if is_sideways(self.transform) { (self.mode.1, self.mode.0) } else { self.mode };
        let (width, height) = match self.logical {
            Some(_) => self.logical_size?,
            None => (across / self.whole_scale, down / self.whole_scale),
        };
        let rect = Rect::from([self.position.0, self.position.1, width, height].map(f64::from));
        (!rect.is_empty() && across > 0 && down > 0).then(|| Monitor {
            output: self.proxy.clone(),
            rect,
            scale: scale_of(across.max(down), width.max(height)),
            transform: self.transform,
        })
    }
}

on_event!(WlOutput, u32, |state, _, event, name| {
    let Some(output) = state.outputs.by_name.get_mut(name) else { return };
    match event {
        wl_output::Event::Geometry { x, y, transform, .. } => {
            output.transform = transform.into_result().unwrap_or(Transform::Normal);
            if output.logical.is_none() {
                output.position = (x, y);
            }
        }
        wl_output::Event::Mode { flags: WEnum::Value(flags), width, height, .. }
            if flags.contains(wl_output::Mode::Current) =>
        {
            output.mode = (width, height);
        }
        wl_output::Event::Scale { factor } => output.whole_scale = factor.max(1),
        _ => {}
    }
});

on_event!(ZxdgOutputV1, u32, |state, _, event, name| {
    let Some(output) = state.outputs.by_name.get_mut(name) else { return };
    match event {
        zxdg_output_v1::Event::LogicalPosition { x, y } => output.position = (x, y),
        zxdg_output_v1::Event::LogicalSize { width, height } => output.logical_size = Some((width, height)),
        _ => {}
    }
});

delegate_noop!(State: ZxdgOutputManagerV1);
