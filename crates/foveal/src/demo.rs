//! `foveal demo`: real commands on a built-in mail page or in a text editor, each printed with its reply.

use std::path::{Path, PathBuf};

use clap::Parser;
use foveal_client::{Caller, Client, SessionDir, Settings};
use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::render;
use foveal_core::surface::OcrMode;
use foveal_os::write_whole;
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, DesktopArgs};
use foveal_protocol::reply::Reply;

use crate::install::check_ocr;
use crate::print;

const PAGE: &str = include_str!("../assets/mail.html");
const SCRIPT: &str = include_str!("../assets/mail.js");
const CANVAS_PAGE: &str = include_str!("../assets/canvas.html");
const CANVAS_SCRIPT: &str = include_str!("../assets/canvas.js");

#[derive(clap::Args)]
pub struct Demo {
    /// The folder for the page and the pictures
    #[arg(long, value_name = "DIR", default_value = "foveal-demo")]
    out: PathBuf,
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
}

/// Each step is a remark and a command line, in which `@NAME` is a file in the demo's folder.
const TOUR: [(&str, &str); 11] = [
    ("Open the page. Its inbox is full of the word \"Subject\".", "open @mail.html"),
    ("The first look shows the whole viewport.", "look --out @1-inbox.png"),
    ("An action answers with what it changed.", "click --text Theme"),
    ("The next look is cropped to what just appeared.", "look --out @2-theme.png"),
    ("The name is looked for in the open list first.", "click --text Purple"),
    ("Open the compose dialog.", "click --text Compose"),
    ("\"Subject\" now means the dialog's field, and none of the rows behind it.", "click --text Subject"),
    ("What is typed is read back.", "type --target Subject --text 'Lunch on Friday'"),
    ("The picture holds the dialog, and marks go only on what can be used.", "look --out @3-compose.png"),
    ("Send it.", "click --text Send"),
    ("Check that the page took it.", "assert --text 'Sent: Lunch on Friday'"),
];

const CANVAS_TOUR: [(&str, &str); 7] = [
    ("This page is one canvas, so its elements are read from its pixels.", "open @canvas.html"),
    ("Marks work as on any page.", "look --out @4-canvas.png"),
    ("The dimmed ground shows that a dialog has opened.", "click --text New"),
    ("What is typed is read back from the screen.", "type --target Name --text 'Lunch on Friday'"),
    ("The next look is cropped to the dialog.", "look --out @5-dialog.png"),
    ("\"Save\" means the dialog's button, and not its twin behind.", "click --text Save"),
    ("Check that the page took it.", "assert --text 'Saved: Lunch on Friday'"),
];

const EDITOR: &str = "mousepad";
const NOTE: &str = "Lunch on Friday: café, 寿司 or 🌮?";
const DESKTOP_TOUR: [(&str, &str); 9] = [
    (
        "Start an editor on a private desktop, which takes neither your screen nor your mouse.",
        "launch --virtual -- mousepad",
    ),
    ("The first look shows the application's windows.", "look --out @1-editor.png"),
    ("Any text arrives, whatever the keyboard's layout, and is read back.", "type --text @NOTE"),
    ("An action answers with what it changed.", "click --text File"),
    ("The next look is cropped to the menu.", "look --out @2-menu.png"),
    ("A menu's item can be chosen by its path.", "menu 'File > Save As'"),
    ("The name is looked for in the dialog in front.", "type --target Name --text @note.txt"),
    ("Marks go only on what can be used.", "look --out @3-save-as.png"),
    ("\"Save\" means the dialog's button.", "click --text Save"),
];

/// This tour names no menu or button, since those differ with Notepad's version and language.
const WINDOWS_TOUR: [(&str, &str); 8] = [
    (
        "Windows has no private desktop, so this takes your keyboard for a moment.",
        "launch -- notepad @note.txt",
    ),
    ("Notepad may have other files open, so wait for the empty one.", "wait --roles input --value ''"),
    ("The first look shows the application's windows.", "look --out @1-editor.png"),
    ("Any text arrives, whatever the keyboard's layout, and is read back.", "type --text @NOTE"),
    ("Keys are sent only to that window.", "press Ctrl+S"),
    ("An action answers with what it changed.", "press Ctrl+O"),
    ("Marks go only on what can be used.", "look --out @2-open.png"),
    ("Close the dialog again.", "press Escape"),
];
/// Every version of Notepad saves a file as UTF-8 if it begins with this mark.
const BYTE_ORDER_MARK: char = '\u{feff}';

impl Demo {
    pub async fn run(&self, settings: &Settings) -> Result<Reply> {
        write_whole(&self.out.join("mail.html"), PAGE.replace("/* mail.js */", SCRIPT).as_bytes())?;
        let mut tour = TOUR.to_vec();
        let has_ocr = settings.reply.ocr != Some(OcrMode::Never) && check_ocr(&Caller::current()?)?.is_some();
        if has_ocr {
            write_whole(
                &self.out.join("canvas.html"),
                CANVAS_PAGE.replace("/* canvas.js */", CANVAS_SCRIPT).as_bytes(),
            )?;
            tour.extend(CANVAS_TOUR);
        }
        self.show(&tour, &self.out, settings).await?;
        let mut reply = self.finished("the page");
        if !has_ocr {
            reply.add_note("after `foveal install ocr`, the tour goes on to a canvas");
        }
        Ok(reply)
    }

    pub async fn run_on_a_desktop(&self, settings: &Settings) -> Result<Reply> {
        refuse_if(
            self.headed,
            "the desktop tour has no window to show",
            "leave out --headed: its pictures show it",
        )?;
        if !cfg!(any(target_os = "linux", windows)) {
            return Err(Error::new(Code::Unsupported, "the desktop tour is for Linux and Windows")
                .hint("leave out --desktop, or try `foveal list --desktop`"));
        }
        let caller = Caller::current()?;
        if !cfg!(windows) && caller.environment.find_program(EDITOR, &caller.folder).is_none() {
            return Err(Error::new(Code::Unavailable, format!("the desktop tour needs the editor {EDITOR}"))
                .hint("on Debian: `sudo apt-get install mousepad xvfb dbus openbox at-spi2-core`"));
        }
        let folder = caller.folder.join(&self.out);
        // If an earlier tour's note were still there, the editor would ask before replacing it.
        let note = folder.join("note.txt");
        let saved = || {
            let text = std::fs::read_to_string(&note).ok()?;
            Some(text.trim_start_matches(BYTE_ORDER_MARK).trim_end().to_owned())
        };
        match saved().as_deref() {
            Some("" | NOTE) => std::fs::remove_file(&note)
                .map_err(|error| Error::io("remove the last tour's note", error))?,
            _ if note.exists() => {
                return Err(Error::bad_input(
                    format!("{} is in the way", note.display()),
                    "use another --out",
                ));
            }
            _ => {}
        }
        if cfg!(windows) {
            write_whole(&note, BYTE_ORDER_MARK.to_string().as_bytes())?;
        }
        self.show(if cfg!(windows) { &WINDOWS_TOUR } else { &DESKTOP_TOUR }, &folder, settings).await?;
        if saved().as_deref() == Some(NOTE) {
            return Ok(self.finished("the saved note"));
        }
        let message = format!("the editor did not save the note as {}", note.display());
        Err(Error::new(Code::AssertionFailed, message).hint("see the pictures beside it"))
    }

    fn finished(&self, made: &str) -> Reply {
        let note = format!("{made} and the pictures are in {}", self.out.display());
        Reply { action: Some("demo".into()), note: Some(note), ..Reply::done() }
    }

    async fn show(&self, tour: &[(&str, &str)], folder: &Path, settings: &Settings) -> Result<()> {
        let settings = &Settings { on: DesktopArgs::default(), ..settings.clone() };
        let dir = SessionDir::temporary("demo")?;
        let client = Client::tied(dir.clone());
        let outcome = async {
            for (remark, line) in tour {
                let mut words: Vec<String> =
                    shlex::Shlex::new(line).map(|word| filled_in(word, folder)).collect();
                if self.headed && words[0] == "open" {
                    words.push("--headed".into());
                }
                words.insert(0, "foveal".into());
                let shown = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
                let command = Invocation::try_parse_from(&words[1..]).map_err(crate::cli::explain)?.command;
                print(&format!("# {remark}\n$ {shown}\n"));
                let reply = client.send(command, settings).await.into_result()?;
                print(&(render::document(&reply, settings.format) + "\n"));
            }
            Ok(())
        };
        let outcome = outcome.await;
        client.send(Command::Close {}, settings).await;
        dir.remove();
        outcome
    }
}

fn filled_in(word: String, folder: &Path) -> String {
    match word.strip_prefix('@') {
        Some("NOTE") => NOTE.into(),
        Some(name) => folder.join(name).display().to_string(),
        None => word,
    }
}
