//! What the user can do in a run's session: preview the whole surface, crop it, and take over.

use foveal_client::{Settings, home};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::geometry::{Rect, Size};
use foveal_core::surface::TabInfo;
use foveal_protocol::command::{Command, Output, Press, Screenshot, Tab};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ActionResult, ListResult};
use url::{Position, Url};

use crate::crop_store::CropStore;
use crate::session::RunSession;
use crate::steering::{Intervention, Steering};

const LARGEST_PREVIEW: Size = Size { width: 1920, height: 1200 };

pub struct Preview {
    pub png: Vec<u8>,
    /// The rectangle of the surface that it shows.
    pub clip: [i64; 4],
}

impl RunSession {
    async fn send_out_of_band(&self, command: Command) -> Result<Reply> {
        let settings = Settings { is_out_of_band: true, ..self.settings.clone() };
        self.client.send(command, &settings).await.into_result()
    }

    pub(crate) fn preview_file(&self) -> std::path::PathBuf {
        self.client.dir().file(&format!("preview-{}.png", std::process::id()))
    }

    /// Captures the whole surface, whatever the crop.
    pub async fn preview(&self) -> Result<Preview> {
        let _turn = self.previewing.lock().await;
        let file = self.preview_file();
        let output = Output { out: Some(file.clone()), size: Some(LARGEST_PREVIEW), ..Output::default() };
        let taken = self
            .send_out_of_band(Command::Screenshot(Screenshot { output, ..Screenshot::default() }))
            .await?;
        let png = std::fs::read(&file).map_err(|error| Error::io("read the preview", error))?;
        let _ = std::fs::remove_file(&file);
        Ok(Preview { png, clip: taken.image().map(|it| it.clip).unwrap_or_default() })
    }

    /// Returns none for a desktop.
    pub async fn tabs(&self) -> Vec<TabInfo> {
        let may_have_tabs = !self.settings.on.is_given();
        let listed = if may_have_tabs { self.send_out_of_band(Command::List {}).await.ok() } else { None };
        listed.and_then(|it| it.take::<ListResult>().tabs).unwrap_or_default()
    }

    /// A browser shows its user the tab that their click has opened.
    async fn follow_into_popup(&self, reply: Reply) -> Result<()> {
        let Some(opened) = reply.take::<ActionResult>().side_effects.tabs_opened.pop() else { return Ok(()) };
        // A popup may have closed itself already.
        let _ = self.send_out_of_band(Command::Tab(Tab { id: Some(opened.id), close: false })).await;
        Ok(())
    }

    pub(crate) async fn name_surface(&self) -> String {
        let (on, at) = (&self.config.on, self.at());
        if let Some(url) = Url::parse(&at).ok().filter(|_| self.is_a_page) {
            return match url.scheme() {
                "file" => url[..Position::AfterPath].into(),
                _ if url.origin().is_tuple() => url.origin().ascii_serialization(),
                scheme => format!("{scheme}:"),
            };
        } else if on.desktop {
            return "the desktop".into();
        }
        let listed = self.send(Command::List {}).await.ok();
        let mut apps = listed.and_then(|it| it.take::<ListResult>().apps).into_iter().flatten();
        let app = apps.find(|app| Some(app.pid) == on.pid || app.windows.iter().any(|it| it.title == at));
        app.map(|it| it.name).or(on.app.clone()).unwrap_or_else(|| "an application".into())
    }

    async fn extent(&self) -> Result<Rect> {
        Ok(self.preview().await?.clip.map(|side| side as f64).into())
    }

    /// Sets the crop, and saves it for the next run. Returns a notice if it could not be saved.
    pub async fn choose_crop(&self, region: Option<Rect>, steering: &Steering) -> Result<Option<String>> {
        let extent = self.extent().await?;
        self.set_crop(region).await?;
        // An action that is held was meant for another view.
        steering.intervene(Intervention::NewCrop);
        let saved = home().and_then(|home| CropStore::under(&home).save(&self.surface, extent, region));
        Ok(saved.err().map(|error| format!("The crop holds for this run only: {error}.")))
    }

    /// Sets the crop that was saved for this surface, and returns a notice for the user.
    pub(crate) async fn recall_crop(&self) -> Option<String> {
        let recalled = async {
            let saved = CropStore::under(&home()?).find(&self.surface, self.extent().await?)?;
            if saved.is_some() {
                self.set_crop(saved).await?;
            }
            Ok::<_, Error>(saved)
        };
        match recalled.await {
            Ok(saved) => {
                saved.map(|crop| format!("The crop {crop} is kept from an earlier run on {}.", self.surface))
            }
            Err(error) => Some(format!("No kept crop is used: {error}.")),
        }
    }

    /// Gives the user's own input to the surface, if the run is paused. No error repeats what was typed.
    pub async fn take_over(&self, command: Command, steering: &Steering) -> Result<()> {
        let _turn = self.user_input.lock().await;
        if !steering.intervene(Intervention::TakeOver) {
            return Err(Error::new(Code::Unsupported, "the run is not paused").hint("pause it to take over"));
        }
        let Command::Type(typing) = &command else {
            return self.follow_into_popup(self.send_out_of_band(command).await?).await;
        };
        let keys = as_keys(&typing.text);
        let outcome = match self.send_out_of_band(command).await {
            // No field takes the text, so it is meant as shortcuts, or for a surface that has no elements.
            Err(error) if error.code == Code::NotFound && error.acted == Acted::No => {
                self.send_out_of_band(Command::Press(Press { keys })).await
            }
            outcome => outcome,
        };
        match outcome {
            // The user sees for themselves what the field has made of it.
            Err(error) if error.code != Code::ValueMismatch => {
                Err(Error::new(error.code, "the text could not be typed")
                    .hint("click a field that takes it first"))
            }
            _ => Ok(()),
        }
    }
}

fn as_keys(text: &str) -> String {
    let key = |letter: char| match letter {
        '\n' => "Enter".into(),
        '\t' => "Tab".into(),
        _ if letter.is_whitespace() => "Space".into(),
        _ => letter.to_string(),
    };
    text.chars().map(key).collect::<Vec<String>>().join(" ")
}
