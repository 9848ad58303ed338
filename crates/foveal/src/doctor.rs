//! `foveal doctor`, which tries each thing that foveal needs, and says how to get what is missing.

use foveal_client::{Caller, Client, SessionDir, Settings};
use foveal_core::error::{Code, Error, Result};
use foveal_os::Environment;
use foveal_protocol::command::{Command, Eval, Open};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{Check, DoctorResult};

/// JavaScript that names the writing systems that no installed font can draw.
const MISSING_FONTS: &str = include_str!("../assets/missing-fonts.js");
const DISPLAY_HINT: &str = "use a desktop, `xvfb-run`, or `launch --virtual`";
const FONTS_HINT: &str = match cfg!(target_os = "linux") {
    true => "on Debian: `sudo apt-get install fonts-liberation fonts-noto-cjk fonts-noto-color-emoji`",
    false => "install fonts for them, such as Noto's",
};

struct Findings {
    checks: Vec<Check>,
    /// The first thing missing that foveal cannot work without.
    error: Option<Error>,
}

impl Findings {
    /// Adds a check's outcome, and returns whether it passed. A failure fails `doctor` only if `is_needed`.
    fn add(&mut self, check: &str, outcome: Result<String>, is_needed: bool) -> bool {
        if let Some(error) = outcome.as_ref().err().filter(|_| is_needed) {
            let code = if error.code == Code::Denied { Code::Denied } else { Code::Unavailable };
            self.error.get_or_insert(Error { code, ..error.clone() });
        }
        let ok = outcome.is_ok();
        let (found, fix) =
            outcome.map_or_else(|error| (error.message, Some(error.hint)), |found| (found, None));
        self.checks.push(Check { check: check.into(), ok, found, fix });
        ok
    }

    /// Adds a check that passes whatever it found.
    fn advise(&mut self, check: &str, found: &str, fix: Option<&str>) {
        self.checks.push(Check {
            check: check.into(),
            ok: true,
            found: found.into(),
            fix: fix.map(String::from),
        });
    }
}

/// Runs every check. Those of desktops must pass only if `is_for_desktops`, since many users need only the browser.
pub async fn examine(is_for_desktops: bool) -> Reply {
    let mut findings = Findings { checks: Vec::new(), error: None };
    let caller = Caller::current().unwrap_or_default();
    let dir = SessionDir::temporary("doctor").and_then(|dir| dir.create().map(|()| dir));
    findings.add("home", dir.clone().map(|dir| dir.home().display().to_string()), true);
    if !is_for_desktops {
        let home = foveal_client::home().unwrap_or_default();
        let browsers = foveal_browser::find_browsers(&caller.environment, &caller.folder, &home);
        let listed =
            browsers.map(|all| Vec::from_iter(all.iter().map(|it| it.display().to_string())).join(", "));
        if findings.add("browser", listed, true)
            && let Ok(dir) = &dir
        {
            try_a_page(&Client::tied(dir.clone()), &mut findings).await;
        }
    }
    match caller.has_display() {
        true => findings.advise("display", "there is one, for --headed and --app", None),
        false => findings.advise("display", "none; only --headed and --app need one", Some(DISPLAY_HINT)),
    }
    if let Ok(dir) = &dir {
        for (check, outcome) in foveal_daemon::examine_desktops(&caller, dir).await {
            let is_supported = outcome.as_ref().err().is_none_or(|error| error.code != Code::Unsupported);
            findings.add(check, outcome, is_for_desktops && is_supported);
        }
        dir.remove();
    }
    match crate::install::check_ocr(&caller).transpose() {
        Some(outcome) => drop(findings.add("ocr", outcome, false)),
        None => findings.advise(
            "ocr",
            "no model; only canvases, VNC and windows with no tree need one",
            Some("`foveal install ocr`"),
        ),
    }
    if let Some((found, hint)) = foveal_daemon::missing_toolkit_packages() {
        findings.advise("toolkits", &found, Some(&hint));
    }
    if !is_for_desktops {
        match foveal_model::find_llama_server(&Environment::current()) {
            Ok(path) => findings.advise("llama-server", &path.display().to_string(), None),
            Err(it) => findings.advise("llama-server", "none; only --model local needs one", Some(&it.hint)),
        }
    }
    let Findings { checks, error } = findings;
    Reply {
        ok: error.is_none(),
        action: Some("doctor".into()),
        error,
        ..Reply::with(DoctorResult { checks })
    }
}

async fn try_a_page(client: &Client, findings: &mut Findings) {
    let ask = async |command: Command| {
        let reply = client.send(command, &Settings::default()).await.into_result();
        reply.map(|reply| reply.script_value().and_then(|it| it.as_str()).unwrap_or_default().to_owned())
    };
    let eval = |js: &str| Command::Eval(Eval { js: js.into() });
    let version = async {
        let open = Command::Open(Open { url: "about:blank".into(), ..Open::default() });
        let note = client.send(open, &Settings::default()).await.into_result()?.note;
        let note = note.map(|it| format!("; {it}")).unwrap_or_default();
        let version = ask(eval(r"navigator.userAgent.match(/Chrome\/(\d+)/)?.[1]")).await?;
        Ok(format!("Chromium {version} starts, and opens a page{note}"))
    };
    if findings.add("start", version.await, true) {
        match ask(eval(MISSING_FONTS)).await.as_deref().unwrap_or("unknown") {
            "" => findings.advise("fonts", "Latin, CJK and emoji are all drawn", None),
            missing => findings.advise(
                "fonts",
                &format!("pictures will show boxes for: {missing}"),
                Some(FONTS_HINT),
            ),
        }
    }
    let _ = ask(Command::Close {}).await;
}
