//! Captures what the model is shown of the surface in one turn.

use std::sync::Arc;

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Size;
use foveal_core::reply_text;
use foveal_model::VisionProfile;
use foveal_protocol::command::{Command, Look, Output, Read, Screenshot};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{Image, PictureResult};

use crate::record::Mode;
use crate::session::RunSession;

pub struct Observer {
    pub mode: Mode,
    pub within: Size,
    pub vision: VisionProfile,
    pub has_heat: bool,
    pub has_focus: bool,
}

#[derive(Default)]
pub struct Observation {
    /// The legend or the elements.
    pub text: String,
    pub picture: Option<(Image, Arc<[u8]>)>,
}

impl Observer {
    pub async fn observe(&self, session: &RunSession, wants_it_whole: bool) -> Result<Observation> {
        // A service that shrinks a picture by itself would give points in a size that foveal does not know.
        let size = Some(self.vision.largest(self.within));
        let output = Output { size, heat: self.has_heat, ..Output::default() };
        let command = match self.mode {
            Mode::Sight => {
                Command::Look(Look { no_focus: wants_it_whole || !self.has_focus, output, focus: None })
            }
            Mode::Tree => Command::Read(Read::default()),
            Mode::Pixels => Command::Screenshot(Screenshot { output, ..Screenshot::default() }),
        };
        let reply = session.send(command).await?;
        session.note(&reply);
        let Some(image) = reply.image().cloned() else {
            return Ok(Observation { text: elements(reply), picture: None });
        };
        let bytes =
            std::fs::read(&image.path).map_err(|error| Error::io("read the turn's picture", error))?;
        let _ = std::fs::remove_file(&image.path);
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
        })
    }
}

fn elements(read: Reply) -> String {
    reply_text::details(
        serde_json::to_value(read).unwrap_or_default().as_object().unwrap_or(&Default::default()),
    )
}
