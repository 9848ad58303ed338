//! The answer to a command: whether it worked, and its result.

use std::path::PathBuf;

use foveal_core::changes::Changes;
use foveal_core::error::{Cause, Code, Error};
use foveal_core::listing::ElementView;
use foveal_core::recording::Recording;
use foveal_core::target::RowKey;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::results::*;

/// What every reply has. The fields of the command's result stand beside these.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reply {
    /// Its number in a script.
    pub step: Option<usize>,
    pub ok: bool,
    /// The command's name.
    pub action: Option<String>,
    /// Its number in a stream. The reply that ends a stream has none.
    pub event: Option<usize>,
    pub error: Option<Error>,
    /// The error's cause, on the daemon's socket only.
    #[schemars(skip)]
    pub cause: Option<Cause>,
    /// What `FOVEAL_LOG` asked for, on the daemon's socket only.
    #[schemars(skip)]
    pub log: Option<Vec<String>>,
    /// In an event, on the daemon's socket only: the command is waiting for a person.
    #[schemars(skip)]
    pub waiting: Option<Waiting>,
    /// The session's name, in the reply of a command that may have started it.
    pub session: Option<String>,
    /// Its type depends on the command, so `Command::parse_reply` reads it.
    #[serde(flatten, skip_deserializing)]
    #[schemars(skip)]
    pub result: CommandResult,
    pub note: Option<String>,
    /// What changed between the last reply and this command.
    pub late_changes: Option<Changes>,
    /// Fields that an earlier action set, and that hold their old value again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reverted: Vec<ElementView>,
    /// In the text format: the lines that stand for the elements and the changes.
    #[schemars(skip)]
    pub outline: Option<String>,
    /// How to repeat the action. Only a run asks for it, for its record.
    #[schemars(skip)]
    pub recording: Option<Recording>,
}

/// Why a command waits for a person. The daemon repeats it, which shows the client that it is alive.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub message: String,
    /// There is a question, and no dashboard shows it.
    pub needs_a_dashboard: bool,
}

/// A type that a [`CommandResult`] can hold.
pub trait Variant: Into<CommandResult> {
    fn of(result: &CommandResult) -> Option<&Self>;
    fn of_mut(result: &mut CommandResult) -> Option<&mut Self>;
}

macro_rules! results {
    ($($variant:ident($result:ty),)+) => {
        /// The part of a reply that depends on its command.
        #[derive(Debug, Clone, Default, PartialEq, Serialize)]
        #[serde(untagged)]
        #[expect(clippy::large_enum_variant, reason = "there is one for each reply, and most are an action's")]
        pub enum CommandResult {
            /// The command failed before it had a result, or has none.
            #[default]
            None,
            $($variant($result),)+
        }

        $(impl From<$result> for CommandResult {
            fn from(result: $result) -> Self {
                Self::$variant(result)
            }
        }

        impl Variant for $result {
            fn of(result: &CommandResult) -> Option<&Self> {
                if let CommandResult::$variant(result) = result { Some(result) } else { None }
            }

            fn of_mut(result: &mut CommandResult) -> Option<&mut Self> {
                if let CommandResult::$variant(result) = result { Some(result) } else { None }
            }
        })+
    };
}

results! {
    Action(ActionResult),
    Diff(Comparison),
    Read(ReadResult),
    Find(FindResult),
    List(ListResult),
    Expect(ExpectResult),
    Picture(PictureResult),
    Crop(CropResult),
    Pixel(PixelResult),
    Console(ConsoleResult),
    Markdown(MarkdownResult),
    Table(TableResult),
    Inspect(InspectResult),
    Network(NetworkResult),
    Route(RouteResult),
    Cookies(CookiesResult),
    Storage(StorageResult),
    Record(RecordResult),
    Ask(AskResult),
    Follow(FollowResult),
    File(FileResult),
    State(StateResult),
    Clipboard(ClipboardResult),
    Observe(ObserveResult),
    Condition(ConditionResult),
    Rows(RowsResult),
    WatchStop(WatchStopResult),
    Script(ScriptResult),
    Doctor(DoctorResult),
}

/// The result of `do`, for one file or several.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScriptResult {
    /// How many steps a file that passed has run, where several files ran.
    pub count: Option<usize>,
    /// The JUnit report.
    pub path: Option<PathBuf>,
    pub console: Option<Vec<String>>,
    pub file: Option<PathBuf>,
    /// What the surface showed after a failure.
    pub picture: Option<PathBuf>,
    pub console_log: Option<PathBuf>,
    /// The steps that ran, in order.
    pub steps: Option<Vec<Reply>>,
    /// One reply for each of several files.
    pub files: Option<Vec<Reply>>,
    pub changes: Option<Changes>,
}

impl Reply {
    pub fn done() -> Self {
        Self { ok: true, ..Self::default() }
    }

    pub fn with(result: impl Into<CommandResult>) -> Self {
        Self { result: result.into(), ..Self::done() }
    }

    /// Returns the result, if it is of this type.
    pub fn get<T: Variant>(&self) -> Option<&T> {
        T::of(&self.result)
    }

    pub fn get_mut<T: Variant>(&mut self) -> Option<&mut T> {
        T::of_mut(&mut self.result)
    }

    /// Takes the result out, or returns an empty one if it is of another type.
    pub fn take<T: Variant + Default>(mut self) -> T {
        self.get_mut().map(std::mem::take).unwrap_or_default()
    }

    /// What an action or a script changed.
    pub fn changes(&self) -> Option<&Changes> {
        match &self.result {
            CommandResult::Action(result) => result.changes.as_ref(),
            CommandResult::Script(result) => result.changes.as_ref(),
            _ => None,
        }
    }

    /// The element that an action or a check was about.
    pub fn target(&self) -> Option<&ElementView> {
        match &self.result {
            CommandResult::Action(result) => result.target.as_ref(),
            CommandResult::Expect(result) => result.target.as_ref(),
            _ => None,
        }
    }

    /// Where on the surface an action's point landed.
    pub fn point(&self) -> Option<[f64; 2]> {
        self.get::<ActionResult>()?.point
    }

    /// What the script of `eval` returned.
    pub fn script_value(&self) -> Option<&serde_json::Value> {
        let Details::Eval(eval) = &self.get::<ActionResult>()?.details else { return None };
        eval.result.as_ref()
    }

    pub fn image(&self) -> Option<&Image> {
        self.get::<PictureResult>()?.image.as_ref()
    }

    /// How two pictures differ, for `diff` and for a baseline.
    pub fn comparison(&self) -> Option<&Comparison> {
        match &self.result {
            CommandResult::Diff(comparison) => Some(comparison),
            CommandResult::Expect(result) => result.comparison.as_ref(),
            _ => None,
        }
    }

    /// Makes a `diff` that found a difference a failure, as it is when it runs as a step.
    pub fn fail_if_pictures_differ(&mut self) {
        if self.ok && self.comparison().is_some_and(|it| !it.same) {
            let error = Error::new(Code::AssertionFailed, "the pictures differ");
            (self.ok, self.error) = (false, Some(error.hint("see the step's `regions` and `highlighted`")));
        }
    }

    /// Takes out the rows of a `for-each` step, which no reply shows.
    pub fn take_rows(&mut self) -> Vec<RowKey> {
        self.get_mut::<RowsResult>().and_then(|it| it.rows.take()).unwrap_or_default().into_keys()
    }

    /// The replies of a script's steps. Any other reply has none.
    pub fn steps(&self) -> &[Self] {
        match &self.result {
            CommandResult::Script(result) => result.steps.as_deref().unwrap_or_default(),
            _ => &[],
        }
    }

    pub fn add_note(&mut self, note: impl Into<String>) {
        self.note = Some(match self.note.take() {
            Some(earlier) => format!("{earlier}; {}", note.into()),
            None => note.into(),
        });
    }

    pub fn into_result(mut self) -> Result<Self, Error> {
        self.error.take().map_or(Ok(self), Err)
    }

    /// Returns 0 if done, 1 if refused or failed, and 2 for bad usage. For `diff`, 1 is a difference and 2 any error.
    pub fn exit_status(&self) -> u8 {
        match &self.error {
            Some(error) if error.code == Code::BadInput || self.action.as_deref() == Some("diff") => 2,
            _ => u8::from(!self.ok || self.comparison().is_some_and(|it| !it.same)),
        }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}
