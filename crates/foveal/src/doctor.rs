//! `foveal doctor`: tries what foveal needs, for real, and says how to get what is missing.

use foveal_client::{Caller, Client, SessionDir, Settings};
use foveal_core::error::{Code, Error, Result};
use foveal_os::Environment;
use foveal_protocol::command::{Command, Eval, Open};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{Check, DoctorResult};

/// Names the scripts that come out as the box of a missing glyph, or as nothing.
const MISSING_FONTS: &str = include_str!("../assets/missing-fonts.js");
const FONTS_HINT: &str = match cfg!(target_os = "linux") {
    true => "on Debian: `sudo apt-get install fonts-liberation fonts-noto-cjk fonts-noto-color-emoji`",
    false => "install fonts for them, such as Noto's",
};

struct Findings {
    checks: Vec<Check>,
    /// The first thing missing that foveal cannot work without.
    fault: Option<Error>,
}

impl Findings {
    fn require<T>(&mut self, check: &str, outcome: Result<(T, String)>) -> Option<T> {
        let (value, found, fix) = match outcome {
            Ok((value, found)) => (Some(value), found, None),
            Err(error) => {
                let code = if error.code == Code::Denied { Code::Denied } else { Code::Unavailable };
                self.fault.get_or_insert(Error { code, ..error.clone() });
                (None, error.message, Some(error.hint))
            }
        };
        self.checks.push(Check { check: check.into(), ok: value.is_some(), found, fix });
        value
    }

    fn advise(&mut self, check: &str, found: String, fix: Option<&str>) {
        self.checks.push(Check { check: check.into(), ok: true, found, fix: fix.map(String::from) });
    }
}

/// What a desktop lacks is a fault only if `is_for_desktops`: many need the browser alone.
pub async fn examine(is_for_desktops: bool) -> Reply {
    let mut findings = Findings { checks: Vec::new(), fault: None };
    let caller = Caller::current().unwrap_or_default();
    let dir = SessionDir::temporary("doctor").and_then(|dir| dir.create().map(|()| dir));
    let dir = findings.require("home", dir.map(|dir| (dir.clone(), dir.home().display().to_string())));
    if !is_for_desktops {
        let browser = findings.require(
            "browser",
            foveal_browser::find_browser(&caller.environment, &caller.folder)
                .map(|path| ((), path.display().to_string())),
        );
        if let (Some(dir), Some(())) = (&dir, browser) {
            try_a_page(&Client::tied(dir.clone()), &mut findings).await;
        }
    }
    match caller.has_display() {
        true => findings.advise("display", "there is one, for --headed and --app".into(), None),
        false => findings.advise(
            "display",
            "none; only --headed and --app need one".into(),
            Some("use a desktop, `xvfb-run`, or `launch --virtual`"),
        ),
    }
    if let Some(dir) = &dir {
        for (check, outcome) in foveal_daemon::examine_desktops(&caller, dir).await {
            let is_needed =
                is_for_desktops && outcome.as_ref().is_err_and(|error| error.code != Code::Unsupported);
            match outcome {
                Err(error) if !is_needed => {
                    findings.checks.push(Check {
                        check: check.into(),
                        ok: false,
                        found: error.message,
                        fix: Some(error.hint),
                    });
                }
                outcome => findings.require(check, outcome.map(|found| ((), found))).unwrap_or_default(),
            }
        }
        dir.remove();
    }
    if !is_for_desktops {
        match foveal_model::find_llama_server(&Environment::current()) {
            Ok(path) => findings.advise("llama-server", path.display().to_string(), None),
            Err(error) => {
                findings.advise(
                    "llama-server",
                    "none; only --model local needs one".into(),
                    Some(&error.hint),
                );
            }
        }
    }
    let Findings { checks, fault } = findings;
    Reply {
        ok: fault.is_none(),
        action: Some("doctor".into()),
        error: fault,
        result: DoctorResult { checks }.into(),
        ..Reply::default()
    }
}

async fn try_a_page(client: &Client, findings: &mut Findings) {
    let ask = async |command: Command| {
        let reply = client.send(command, &Settings::default()).await;
        reply
            .into_result()
            .map(|reply| reply.script_value().and_then(|it| it.as_str()).unwrap_or_default().to_owned())
    };
    let eval = |js: &str| Command::Eval(Eval { js: js.into() });
    let version = async {
        ask(Command::Open(Open { url: "about:blank".into(), ..Open::default() })).await?;
        let version = ask(eval(r"navigator.userAgent.match(/Chrome\/(\d+)/)?.[1]")).await?;
        Ok(((), format!("Chromium {version} starts, and opens a page")))
    };
    if findings.require("start", version.await).is_some() {
        match ask(eval(MISSING_FONTS)).await.as_deref() {
            Ok("") => findings.advise("fonts", "Latin, CJK and emoji are all drawn".into(), None),
            missing => findings.advise(
                "fonts",
                format!("pictures will show boxes for: {}", missing.unwrap_or("unknown")),
                Some(FONTS_HINT),
            ),
        }
    }
    let _ = ask(Command::Close {}).await;
}
