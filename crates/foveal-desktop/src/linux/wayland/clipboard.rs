//! The clipboard, by wlr-data-control, which needs no window and no focus.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, Mutex};

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::task::JoinSet;
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, delegate_noop, event_created_child};
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_device_v1::{
    self as device, ZwlrDataControlDeviceV1,
};
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_manager_v1::ZwlrDataControlManagerV1;
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_offer_v1::{
    self as offer, ZwlrDataControlOfferV1,
};
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_source_v1::{
    self as source, ZwlrDataControlSourceV1,
};

use super::lacks;
use super::link::Link;
use super::state::{State, on_event};
use crate::linux::selection::{MAX_BYTES, check_size, is_worth_saving, latin1};
use crate::screen::ClipboardFormats;

/// The text types, the best first.
const UTF8_TYPES: [&str; 3] = ["text/plain;charset=utf-8", "UTF8_STRING", "text/plain"];
const LATIN1_TYPE: &str = "STRING";

type Types = Mutex<Vec<String>>;

pub struct Clipboard {
    control: ZwlrDataControlManagerV1,
    device: ZwlrDataControlDeviceV1,
}

#[derive(Default)]
pub struct Selection {
    offer: Option<ZwlrDataControlOfferV1>,
    changes: u64,
    /// One for each paste under way, so that a slow reader holds up nothing else.
    pastes: JoinSet<io::Result<()>>,
}

impl Clipboard {
    pub fn new(link: &Link) -> Result<Self> {
        let missing = |what| lacks(what, "use the clipboard");
        let control: ZwlrDataControlManagerV1 = link.bind().ok_or_else(|| missing("wlr-data-control"))?;
        let seat = link.state().seat.clone().ok_or_else(|| missing("a seat"))?;
        Ok(Self { device: control.get_data_device(&seat, &link.queue, ()), control })
    }

    pub async fn read(&self, link: &Link) -> Result<Option<String>> {
        loop {
            link.sync().await?;
            let Some(offer) = link.state().selection.offer.clone() else { return Ok(None) };
            let Some(kind) = text_type(&offer) else { return Ok(None) };
            let bytes = receive(link, &offer, kind)
                .await
                .map_err(|cause| Error::io("read the clipboard", cause).hint("copy the text again"))?;
            check_size(bytes.len())?;
            // An owner that was replaced or ended meanwhile may have written only a part.
            link.sync().await?;
            if offer.is_alive() {
                let text = match kind {
                    LATIN1_TYPE => latin1(&bytes),
                    _ => String::from_utf8_lossy(&bytes).into_owned(),
                };
                return Ok(Some(text).filter(|text| !text.is_empty()));
            }
        }
    }

    pub async fn own(&self, link: &Link, text: &str) -> Result<()> {
        check_size(text.len())?;
        self.offer(link, UTF8_TYPES.map(|kind| (kind.into(), text.into())).into()).await
    }

    pub async fn save(&self, link: &Link) -> Result<ClipboardFormats> {
        link.sync().await?;
        let Some(offer) = link.state().selection.offer.clone() else { return Ok(Vec::new()) };
        let (kinds, mut formats) =
            (offer.data::<Types>().map(|it| lock(it).clone()).unwrap_or_default(), Vec::new());
        for kind in kinds.iter().filter(|kind| is_worth_saving(kind, &kinds)) {
            let bytes =
                receive(link, &offer, kind).await.map_err(|cause| Error::io("read the clipboard", cause))?;
            check_size(bytes.len())?;
            formats.push((kind.clone(), bytes));
        }
        Ok(formats)
    }

    pub async fn offer(&self, link: &Link, formats: ClipboardFormats) -> Result<()> {
        let (changes, formats) = (link.state().selection.changes, Arc::new(formats));
        let source = self.control.create_data_source(&link.queue, formats.clone());
        formats.iter().for_each(|(kind, _)| source.offer(kind.clone()));
        self.device.set_selection(Some(&source));
        link.sync().await?;
        if link.state().selection.changes == changes {
            source.destroy();
            let refusal = Error::new(Code::Denied, "the compositor did not give foveal the clipboard");
            return Err(refusal.hint("type the text instead"));
        }
        Ok(())
    }
}

fn text_type(offer: &ZwlrDataControlOfferV1) -> Option<&'static str> {
    let offered = lock(offer.data::<Types>()?);
    UTF8_TYPES.into_iter().chain([LATIN1_TYPE]).find(|kind| offered.iter().any(|offered| offered == kind))
}

async fn receive(link: &Link, offer: &ZwlrDataControlOfferV1, kind: &str) -> io::Result<Vec<u8>> {
    let (theirs, ours) = pipe::pipe()?;
    offer.receive(kind.into(), theirs.into_blocking_fd()?.as_fd());
    link.flush();
    let mut bytes = Vec::new();
    ours.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

async fn paste(formats: Arc<ClipboardFormats>, kind: String, to: OwnedFd) -> io::Result<()> {
    let bytes = formats.iter().find(|it| it.0 == kind).map_or(&[][..], |it| &it.1);
    rustix::io::ioctl_fionbio(&to, true)?;
    pipe::Sender::from_owned_fd_unchecked(to)?.write_all(bytes).await
}

impl Dispatch<ZwlrDataControlDeviceV1, ()> for State {
    fn event(
        state: &mut Self,
        _: &ZwlrDataControlDeviceV1,
        event: device::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let device::Event::Selection { id } = event {
            state.selection.changes += 1;
            if let Some(old) = std::mem::replace(&mut state.selection.offer, id) {
                old.destroy();
            }
        }
    }

    event_created_child!(State, ZwlrDataControlDeviceV1, [
        device::EVT_DATA_OFFER_OPCODE => (ZwlrDataControlOfferV1, Types::default()),
    ]);
}

on_event!(ZwlrDataControlOfferV1, Types, |_, _, event, types| {
    if let offer::Event::Offer { mime_type } = event {
        lock(types).push(mime_type);
    }
});

on_event!(ZwlrDataControlSourceV1, Arc<ClipboardFormats>, |state, source, event, formats| {
    match event {
        source::Event::Send { fd, mime_type } => {
            let pastes = &mut state.selection.pastes;
            while pastes.try_join_next().is_some() {}
            pastes.spawn(paste(formats.clone(), mime_type, fd));
        }
        source::Event::Cancelled => source.destroy(),
        _ => {}
    }
});

delegate_noop!(State: ZwlrDataControlManagerV1);
