//! Subscribes to the events of the browser and of each tab, and reports them to the state in `page`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::connection::{BROWSER, Event};
use super::interception::handle_paused_request;
use super::network::handle_network_event;
use super::runtime::WORLD_NAME;
use super::workers::{attach_shared_worker, prepare_worker};
use super::{CdpError, Context, FileInput, Session, SessionKind, Settings, text_of, without_stack};
use crate::bundle;
use crate::page::console_log::ConsoleLog;
use crate::page::dialog::Dialog;
use crate::page::navigation::LoadState;
use crate::page::tab::{Tab, TabState};
use crate::page::tabs::Tabs;
use crate::page::uploads::FileChooser;
use crate::page::world::World;

/// What the hooks' reports on the console begin with.
const REPORT_MARK: &str = "foveal: report";
const PRINT_DIALOG_URL: &str = "chrome://print";

/// Starts to follow the browser's tabs and downloads.
pub async fn attach_browser(tabs: &Arc<Tabs>) -> Result<(), CdpError> {
    let (browser, weak) = (tabs.connection.browser(), Arc::downgrade(tabs));
    tabs.connection.listen(BROWSER, move |event| {
        if let Some(tabs) = weak.upgrade() {
            handle_browser_event(&tabs, event);
            tabs.changed.send_replace(());
        }
    });
    if tabs.is_ours {
        // New tabs start paused, so that a popup runs nothing before our scripts.
        let filter = json!([{"type": "page"}, {"type": "shared_worker"}, {"exclude": true}]);
        let params =
            json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter});
        browser.run("Target.setAutoAttach", params).await?;
        // A print dialog begins as a target of another type, and so is not attached as a tab is.
        let filter = json!([{"type": "page"}, {"type": "other"}, {"exclude": true}]);
        browser.post("Target.setDiscoverTargets", json!({"discover": true, "filter": filter}));
    } else {
        let params = json!({"discover": true, "filter": [{"type": "page"}, {"exclude": true}]});
        browser.run("Target.setDiscoverTargets", params).await?;
    }
    let downloads = &tabs.shared().downloads;
    let params = match &downloads.folders {
        None => return Ok(()),
        Some(_) if downloads.is_refused => json!({"behavior": "deny", "eventsEnabled": true}),
        Some((path, _)) => json!({"behavior": "allowAndName", "downloadPath": path, "eventsEnabled": true}),
    };
    browser.post("Browser.setDownloadBehavior", params);
    Ok(())
}

fn handle_browser_event(tabs: &Arc<Tabs>, event: &Event) -> Option<()> {
    let params: Value = event.params()?;
    let (info, guid) = (&params["targetInfo"], params["guid"].as_str());
    let target = info["targetId"].as_str();
    match event.method {
        "Target.attachedToTarget" if tabs.shared().ignored_targets.contains(target?) => {}
        "Target.attachedToTarget" if tabs.shared().print_dialogs.contains(target?) => {}
        "Target.attachedToTarget" if info["type"] == "page" => {
            tabs.add(target?, params["sessionId"].as_str()?)
        }
        "Target.attachedToTarget" if info["type"] == "shared_worker" => {
            attach_shared_worker(tabs, &tabs.connection.session(params["sessionId"].as_str()?))
        }
        "Target.targetCreated" => {
            let is_our_popup = tabs.shared().tabs.iter().any(|tab| info["openerId"] == tab.target);
            tabs.adopt_if_needed(target.filter(|_| is_our_popup)?);
            // The browser has shown the popup, and given it the keyboard.
            let front = tabs.shared().users_front_tab.clone()?;
            tabs.connection.activate(&front);
        }
        "Target.targetInfoChanged" => {
            let is_a_tab = tabs.shared().tabs.iter().any(|tab| info["targetId"] == tab.target);
            // In someone else's browser, a print dialog could be that person's own.
            if tabs.is_ours && !is_a_tab && info["url"].as_str()?.starts_with(PRINT_DIALOG_URL) {
                tabs.shared().print_dialogs.insert(target?.to_owned());
            }
        }
        "Target.targetDestroyed" => tabs.shared().print_dialogs.retain(|it| params["targetId"] != *it),
        "Target.detachedFromTarget" => {
            let worker = tabs.shared().worker_sessions.extract_if(.., |it| params["sessionId"] == *it).next();
            worker.inspect(|session| tabs.connection.abandon(session));
            let tab = tabs.shared().tabs.iter().find(|tab| params["sessionId"] == tab.session.id).cloned()?;
            tabs.note_closed(&tab);
        }
        "Browser.downloadWillBegin" => {
            tabs.shared().downloads.begin(guid?, params["suggestedFilename"].as_str()?)
        }
        "Browser.downloadProgress" => {
            let (bytes, state) = (params["receivedBytes"].as_f64()? as u64, params["state"].as_str()?);
            let succeeded = matches!(state, "completed" | "canceled").then_some(state == "completed");
            let completed = tabs.shared().downloads.update(guid?, bytes, succeeded)?;
            tabs.store_download(guid?, completed);
        }
        _ => {}
    }
    Some(())
}

/// Injects the scripts into a new tab, applies the settings, and starts to follow its events.
pub fn attach_tab(tab: &Arc<Tab>, tabs: &Tabs) {
    // The page must act as if it had the focus, even in the background or with no window.
    tab.session.post("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
    if !tabs.is_ours {
        // A tab behind another is painted once a second, unless it is being filmed. The frames themselves are not needed.
        tab.session
            .post("Page.startScreencast", json!({"maxWidth": 8, "maxHeight": 8, "everyNthFrame": i32::MAX}));
    }
    prepare_session(tab, tabs, &tab.session);
}

fn listen_for_tab(tab: &Arc<Tab>, session: &Session) {
    let weak = Arc::downgrade(tab);
    tab.connection.listen(&session.id, move |event| {
        if let Some((tab, tabs)) = weak.upgrade().and_then(|tab| tab.tabs().ok().map(|tabs| (tab, tabs))) {
            handle_tab_event(&tab, &tabs, event);
            tabs.changed.send_replace(());
        }
    });
}

/// Sets up the tab's own session, or that of a frame in another process.
fn prepare_session(tab: &Arc<Tab>, tabs: &Tabs, session: &Session) {
    listen_for_tab(tab, session);
    // Scripts also run immediately, in the blank document that a popup or an adopted tab already has.
    let script =
        |source: &str, world: &str| json!({"source": source, "worldName": world, "runImmediately": true});
    let children =
        json!([{"type": "iframe"}, {"type": "worker"}, {"type": "service_worker"}, {"exclude": true}]);
    let steps = [
        ("Inspector.enable", json!({})),
        ("Page.enable", json!({})),
        ("Runtime.enable", json!({})),
        ("Performance.enable", json!({})),
        ("Page.addScriptToEvaluateOnNewDocument", script(&bundle::HOOKS, "")),
        ("Page.addScriptToEvaluateOnNewDocument", script(&bundle::ISOLATED, WORLD_NAME)),
        (
            "Target.setAutoAttach",
            json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": children}),
        ),
    ];
    let is_a_tab = session.id == tab.session.id;
    session.follow_requests(is_a_tab);
    steps.into_iter().for_each(|(method, params)| session.post(method, params));
    let kind = if is_a_tab { SessionKind::Tab } else { SessionKind::Frame };
    tabs.shared().settings.post_changes(&Settings::default(), session, kind);
    session.post("Runtime.runIfWaitingForDebugger", json!({}));
}

fn handle_tab_event(tab: &Arc<Tab>, tabs: &Tabs, event: &Event) -> Option<()> {
    match event.method.split_once('.')? {
        ("Network", _) => handle_network_event(tabs, Some(tab), event)?,
        ("Page", "javascriptDialogOpening") => {
            let params: Value = event.params()?;
            let texts = ["type", "message", "defaultPrompt"].map(|key| text_of(&params[key]));
            let dialog = Dialog::new(event.session, tab.id, texts, &*tab.ids)?;
            tabs.shared().dialogs.push_back(dialog);
        }
        ("Page", "javascriptDialogClosed") => {
            let position = tabs.shared().dialogs.iter().position(|dialog| dialog.session == event.session)?;
            let dialog = tabs.shared().dialogs.remove(position)?;
            if dialog.asks_before_leaving() && event.params::<Value>()?["result"] == false {
                tab.state().load.state = LoadState::Ready;
            }
        }
        ("Page", "fileChooserOpened") => tab.state().chooser = file_chooser(tab, event),
        ("Page", "windowOpen") => {
            tab.state().popups_asked_for += 1;
            tabs.note_popup_request(event.params::<Value>()?["url"].as_str()?);
        }
        ("Page", _) if event.session == tab.session.id => {
            let loader = handle_load_event(tab, event)?;
            tabs.shared().request_log.begin_page(tab.id, &loader);
        }
        ("Runtime", "consoleAPICalled" | "exceptionThrown") => {
            let params: Value = event.params()?;
            match hooks_report(&params) {
                Some("print") => tabs.note_print_request(),
                Some(permission) => tabs.note_permission_request(permission),
                None => _ = log_console_event(&mut tabs.shared().console_log, &params),
            }
            // Otherwise the browser keeps every logged object alive for this client.
            tab.connection.session(event.session).post("Runtime.discardConsoleEntries", json!({}));
        }
        ("Runtime", _) => {
            let origin = handle_context_event(tab, event)?;
            tabs.shared().origins.extend(Some(origin).filter(|origin| origin.starts_with("http")));
        }
        ("Fetch", _) if tab.state().is_stub => {
            let params = json!({"requestId": event.params::<Value>()?["requestId"], "responseCode": 200, "body": "PHA+"});
            tab.connection.session(event.session).post("Fetch.fulfillRequest", params);
        }
        ("Fetch", _) => handle_paused_request(tabs, tab.connection.session(event.session), event)?,
        ("Target", "attachedToTarget") => {
            let params: Value = event.params()?;
            let (info, session) =
                (&params["targetInfo"], tab.connection.session(params["sessionId"].as_str()?));
            if info["type"] != "iframe" {
                listen_for_tab(tab, &session);
                tab.state().worker_sessions.push(session.id.clone());
                prepare_worker(tabs, &session);
            } else {
                prepare_session(tab, tabs, &session);
                tab.state().frame_sessions.insert(info["targetId"].as_str()?.to_owned(), session.id);
            }
        }
        ("Target", "detachedFromTarget") => tab.drop_session(event.params::<Value>()?["sessionId"].as_str()?),
        // An idle service worker is stopped in this way, and keeps its session.
        ("Inspector", _) if tab.state().worker_sessions.iter().any(|it| it == event.session) => {
            tab.connection.session(event.session).post("Runtime.runIfWaitingForDebugger", json!({}))
        }
        ("Inspector", "targetCrashed" | "detached") => {
            tab.drop_session(event.session);
            tabs.shared().dialogs.retain(|dialog| dialog.session != event.session);
        }
        _ => {}
    }
    Some(())
}

/// Returns the loader of a main document that has just begun.
fn handle_load_event(tab: &Tab, event: &Event) -> Option<String> {
    let TabState { load, requests, scripts_to_remove, .. } = &mut *tab.state();
    let params: Value = event.params()?;
    let is_main = params["frameId"] == tab.target || params["frame"]["id"] == tab.target;
    match event.method {
        "Page.frameRequestedNavigation" if is_main && params["disposition"] == "currentTab" => {
            load.state = LoadState::Requested;
        }
        "Page.frameStartedNavigating" => {
            load.navigation_count += 1;
            if is_main {
                load.state = LoadState::Requested;
            }
        }
        "Page.frameNavigated" if is_main => {
            load.state = LoadState::Parsing;
            load.url = params["frame"]["url"].as_str()?.to_owned();
            load.unreachable = params["frame"]["unreachableUrl"].as_str().map(String::from);
            let loader = params["frame"]["loaderId"].as_str()?;
            requests.forget_earlier_documents(loader);
            return Some(loader.into());
        }
        "Page.navigatedWithinDocument" if is_main && load.state == LoadState::Requested => {
            load.state = LoadState::Ready
        }
        "Page.domContentEventFired" => {
            if load.state == LoadState::Parsing {
                load.state = LoadState::Ready;
            }
            for script in scripts_to_remove.drain(..) {
                tab.session.post("Page.removeScriptToEvaluateOnNewDocument", script.0);
            }
        }
        "Page.frameStoppedLoading" if is_main => load.state = LoadState::Ready,
        "Page.frameDetached" => requests.forget_frame(params["frameId"].as_str()?),
        _ => {}
    }
    None
}

/// Keeps the tab's worlds up to date. Returns the origin of a document that has just begun.
fn handle_context_event(tab: &Tab, event: &Event) -> Option<String> {
    let worlds = &mut tab.state().worlds;
    match event.method {
        "Runtime.executionContextCreated" => {
            let context = &event.params::<Value>()?["context"];
            if context["name"] != WORLD_NAME {
                return context["origin"].as_str().map(String::from);
            }
            let (id, unique_id) = (context["id"].as_u64()?, context["uniqueId"].as_str()?.to_owned());
            let world = World::new(Context { session: tab.connection.session(event.session), id, unique_id });
            worlds.insert(context["auxData"]["frameId"].as_str()?.to_owned(), Arc::new(world));
        }
        "Runtime.executionContextDestroyed" => {
            let params = event.params::<Value>()?;
            worlds.retain(|_, world| params["executionContextUniqueId"] != world.context.unique_id);
        }
        "Runtime.executionContextsCleared" => worlds.retain(|_, it| it.context.session.id != event.session),
        _ => {}
    }
    None
}

fn log_console_event(log: &mut ConsoleLog, params: &Value) -> Option<()> {
    let words = |value: &Value| {
        let text = value["value"].as_str().or(value["description"].as_str());
        let text = text.map_or_else(|| value["value"].to_string(), String::from);
        without_stack(&text).to_owned()
    };
    let (level, line) = match params["type"].as_str() {
        Some(level) => (level, params["args"].as_array()?.iter().map(words).collect::<Vec<_>>().join(" ")),
        None => {
            let details = &params["exceptionDetails"];
            ("error", format!("{} {}", details["text"].as_str()?, words(&details["exception"])))
        }
    };
    log.add_message(level, &line);
    Some(())
}

/// Returns what the hooks report in a console event, unless that is a message of the page's.
fn hooks_report(params: &Value) -> Option<&str> {
    params["args"][1]["value"].as_str().filter(|_| params["args"][0]["value"] == REPORT_MARK)
}

fn file_chooser(tab: &Tab, event: &Event) -> Option<FileChooser> {
    let params: Value = event.params()?;
    let input =
        FileInput { session: tab.connection.session(event.session), node: params["backendNodeId"].as_u64()? };
    Some(FileChooser { input, is_unreported: true })
}
