//! Captures what the model is shown of the surface in one turn.

use std::sync::Arc;

use foveal_client::Settings;
use foveal_core::error::{Error, Result};
use foveal_core::geometry::Size;
use foveal_core::render::Format;
use foveal_core::reply_text;
use foveal_model::VisionProfile;
use foveal_protocol::command::{Command, Look, Output, Read, Screenshot};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{Image, PictureResult, ReadResult};
use foveal_vision::Picture;

use crate::record::Mode;
use crate::session::RunSession;

/// What becomes of a picture for a model that needs a certain size to point.
#[derive(Clone, Copy, PartialEq)]
pub enum Resizing {
    Never,
    Enlarge,
    /// A larger picture is shrunk to that size too.
    Exactly,
}

pub struct Observer {
    pub mode: Mode,
    pub within: Size,
    pub vision: VisionProfile,
    pub has_heat: bool,
    pub has_focus: bool,
    pub resizing: Resizing,
    /// In `choose` mode, a picture is optional.
    pub adds_a_picture: bool,
}

#[derive(Default)]
pub struct Observation {
    /// The legend or the elements.
    pub text: String,
    pub picture: Option<(Image, Arc<[u8]>)>,
    /// The picture has another size than the one that the session knows it by.
    pub is_resized: bool,
    /// In `choose` mode, all the elements.
    pub read: ReadResult,
}

impl Observer {
    pub async fn observe(&self, session: &RunSession, wants_it_whole: bool) -> Result<Observation> {
        if self.mode != Mode::Choose {
            return self.capture(session, wants_it_whole).await;
        }
        let settings = Settings { format: Format::Json, ..session.settings.clone() };
        let read = session
            .client
            .send(Command::Read(Read { all: true, ..Read::default() }), &settings)
            .await
            .into_result()?;
        session.note(&read);
        let pictured =
            if self.adds_a_picture { self.capture(session, true).await? } else { Observation::default() };
        Ok(Observation { read: read.take(), ..pictured })
    }

    async fn capture(&self, session: &RunSession, wants_it_whole: bool) -> Result<Observation> {
        // A service that shrinks a picture by itself would give points in a size that foveal does not know.
        let size = Some(self.vision.largest(self.within));
        let output = Output { size, heat: self.has_heat, ..Output::default() };
        let command = match self.mode {
            Mode::Sight => {
                Command::Look(Look { no_focus: wants_it_whole || !self.has_focus, output, focus: None })
            }
            Mode::Tree => Command::Read(Read::default()),
            Mode::Pixels | Mode::Choose | Mode::Native => {
                Command::Screenshot(Screenshot { output, ..Screenshot::default() })
            }
        };
        let reply = session.send(command).await?;
        session.note(&reply);
        let Some(mut image) = reply.image().cloned() else {
            return Ok(Observation { text: elements(reply), ..Observation::default() });
        };
        let mut bytes = take_file(&image)?;
        let taken = Size { width: image.width, height: image.height };
        let wanted = match self.resizing {
            Resizing::Never => taken,
            Resizing::Enlarge => self.vision.enlarged(taken),
            Resizing::Exactly => self.vision.for_pointing(taken).unwrap_or(taken),
        };
        if wanted != taken {
            (bytes, image.width, image.height) = (resized(&bytes, wanted)?, wanted.width, wanted.height);
        }
        // The outline has what came after the last action's reply, such as a message that the picture is cropped away from.
        let late = reply
            .outline
            .clone()
            .filter(|it| !it.is_empty())
            .map(|it| format!("\nSince your last step:\n{it}"));
        Ok(Observation {
            text: reply
                .take::<PictureResult>()
                .legend
                .map(|legend| legend + &late.unwrap_or_default())
                .unwrap_or_default(),
            picture: Some((image, bytes.into())),
            is_resized: wanted != taken,
            ..Observation::default()
        })
    }
}

/// Reads a picture's file, and removes it.
pub fn take_file(image: &Image) -> Result<Vec<u8>> {
    let bytes = std::fs::read(&image.path).map_err(|error| Error::io("read the turn's picture", error))?;
    let _ = std::fs::remove_file(&image.path);
    Ok(bytes)
}

pub fn resized(png: &[u8], size: Size) -> Result<Vec<u8>> {
    Picture::decode(png)
        .and_then(|it| it.resized(size).to_png())
        .map_err(|error| Error::io("resize the turn's picture", error))
}

fn elements(read: Reply) -> String {
    reply_text::details(
        serde_json::to_value(read).unwrap_or_default().as_object().unwrap_or(&Default::default()),
    )
}
