//! One tree from the windows that the display server stacks and the elements that applications report.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::element::{Element, ElementId};
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use foveal_core::tree::{Document, Tree};
use futures_util::future::join_all;
use tokio::time::timeout;

use super::DesktopSurface;
use super::window_trees::WindowTree;
use crate::accessibility::{Application, Reading};
use crate::app_list::{App, AppList};
use crate::scope::Scope;
use crate::screen::Handle;
use crate::system;

/// On the whole screen, an application that takes longer is shown without its elements.
const PER_APP_TIMEOUT: Duration = Duration::from_millis(1500);

/// Where an element comes from.
#[derive(Clone)]
pub struct Origin {
    pub pid: u32,
    pub client: Option<Arc<dyn Application>>,
    /// The id by which `client` knows it. A window has another in the tree, which it has with no client too.
    pub client_id: ElementId,
    /// The window or popup that it is drawn in.
    pub host: Option<Handle>,
    /// The window that has the keyboard when the element has the focus.
    pub window: Option<Handle>,
}

pub struct Snapshot {
    pub tree: Arc<Tree>,
    /// One for each element.
    pub origins: Vec<Origin>,
    pub app_list: AppList,
    pub is_in_flux: bool,
    /// An application in it says that it has the keyboard.
    pub is_active: bool,
}

pub type Readings = Vec<(Arc<dyn Application>, Arc<Reading>)>;

impl DesktopSurface {
    async fn read_app(&self, app: &App) -> Result<Readings> {
        let is_painting_reported = self.desktop.screen.reports_painting();
        let read = async |client: &Arc<dyn Application>| {
            Ok((
                client.clone(),
                client.read(app.windows_of(client.pid()).as_deref(), is_painting_reported).await?,
            ))
        };
        let all = async { join_all(app.clients.iter().map(read)).await.into_iter().collect() };
        if self.scope != Scope::Screen {
            return all.await;
        }
        let limit = if foveal_os::is_stopped(app.pid) { Duration::ZERO } else { PER_APP_TIMEOUT };
        timeout(limit, all).await.unwrap_or_else(|_| Err(Error::new(Code::Timeout, "it does not answer")))
    }

    pub(super) async fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let app_list = self.desktop.app_list().await?;
        let apps: Vec<&App> = self.in_scope(&app_list).rev().collect();
        let read = join_all(apps.iter().map(async |app| tokio::join!(self.read_app(app), app.name()))).await;
        let mut document = Document {
            serial: 1,
            viewport: app_list.screen(),
            short_ids: self.desktop.short_ids(),
            ..Document::default()
        };
        let (mut elements, mut origins, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut is_in_flux, mut is_active) = (false, false);
        let own: Vec<Handle> = self.own_windows(&app_list).iter().map(|it| it.handle).collect();
        for (app, (readings, name)) in apps.iter().zip(read) {
            let readings = match readings {
                Ok(readings) => readings,
                Err(error) if error.code == Code::Gone => continue,
                Err(error) if error.code == Code::Denied && self.scope != Scope::Screen => return Err(error),
                Err(error) => {
                    document.has_gaps = true;
                    warnings.push(format!("{} is shown without its elements: {error}", excerpt(&name)));
                    Vec::new()
                }
            };
            for (_, reading) in &readings {
                is_in_flux |= reading.is_in_flux;
                is_active |= reading.is_active;
                document.secrets.extend(reading.secrets.iter().cloned());
                warnings.extend(reading.warnings.iter().cloned());
            }
            let mut trees = self.window_trees(app, &readings)?;
            if let Scope::Window(_, id) = self.scope {
                let is_in =
                    |it: &WindowTree| it.handle().map_or(it.window().id == id, |it| own.contains(&it));
                let is_open = trees.iter().any(|it| it.window().id == id);
                trees.retain(|it| is_open && (is_in(it) || it.window().layer.modal));
            }
            let mut treeless = trees.iter().filter(|it| it.client.is_none());
            if let Some(window_tree) = treeless.next().filter(|_| self.scope != Scope::Screen) {
                is_in_flux |= !app.clients.is_empty();
                warnings.push(self.why_no_tree(app, &name, window_tree));
            }
            if self.scope != Scope::Screen {
                self.state().name = name.clone();
                let named = trees.iter().find(|it| self.scope == Scope::Window(app.pid, it.window().id));
                let front = trees.iter().rev().find(|it| !it.window().layer.floating);
                let main = named.or(front).or(trees.first()).map(WindowTree::window);
                (document.title, document.window) =
                    (main.map(|it| it.text.clone()).unwrap_or_default(), main.map(|it| it.id));
                document.has_no_tree = !trees.is_empty() && trees.iter().all(|it| it.client.is_none());
            }
            if !trees.is_empty() {
                self.join(app, name, trees, &app_list, &mut elements, &mut origins)?;
            }
        }
        if elements.is_empty() && self.scope != Scope::Screen {
            warnings.push(self.why_empty()?);
        } else if self.scope == Scope::Screen {
            document.has_no_tree = !origins.iter().any(|it| it.client.is_some());
            warnings.extend(
                self.desktop
                    .accessibility_error()
                    .map(|why| format!("no application has a tree, since {why}")),
            );
        }
        warnings.extend(self.describe_newcomers(&app_list).await);
        (document.why_incomplete, document.revision) =
            ((!warnings.is_empty()).then(|| warnings.join("; ")), self.state().revision);
        document.refusal = self.desktop.accessibility_error().filter(|why| why.code == Code::Denied).cloned();
        let snapshot = Snapshot {
            tree: Arc::new(Tree::new(document, elements)),
            origins,
            app_list,
            is_in_flux,
            is_active,
        };
        Ok(self.state().snapshot.insert(Arc::new(snapshot)).clone())
    }

    /// Explains an empty tree. It is an error, unless an action has just ended the application or closed the window.
    fn why_empty(&self) -> Result<String> {
        let message = match self.scope {
            _ if !self.scope.pid().is_some_and(foveal_os::is_running) => {
                format!("{} has ended", self.title())
            }
            Scope::Window(_, id) => format!("the window {} has closed", self.desktop.short_ids().of(id)),
            _ => return Ok(format!("{} shows no window", self.title())),
        };
        let mut state = self.state();
        if state.action.settle.is_none() {
            drop(state);
            return Err(self.gone(message));
        }
        state.remarks = vec![message.clone()];
        Ok(message)
    }

    fn why_no_tree(&self, app: &App, name: &str, window_tree: &WindowTree) -> String {
        let cause = match self.desktop.accessibility_error() {
            Some(error) => format!("there are no elements, since {error}"),
            None if app.clients.is_empty() => {
                let remedy = match system::missing_packages(Some(app.pid)).join(" and ") {
                    packages if packages.is_empty() => {
                        "Chromium, Electron, Qt, GTK 2 and Swing offer one if `launch` starts them".into()
                    }
                    packages => format!("it needs {packages}"),
                };
                format!(
                    "there are no elements, since {} offers no accessibility tree ({remedy})",
                    excerpt(name)
                )
            }
            None => format!(
                "the window {} is not in the application's accessibility tree",
                excerpt(&window_tree.window().text)
            ),
        };
        format!("{cause}: work by pixels, with `look`, `click --x --y`, `type --text` and `press`")
    }
}

impl Snapshot {
    /// The modal dialog or popup that keeps input from the element.
    pub fn blocker_of(&self, index: usize) -> Option<&Element> {
        let (tree, z) = (&self.tree, self.tree[index].layer.z);
        let modal_root = |at: usize| tree.self_and_ancestors(at).last();
        let blocks = |&at: &usize| tree[at].layer.modal && tree[at].layer.native && tree[at].layer.z > z;
        let mut blockers = tree.indices().filter(blocks);
        blockers.find(|&at| modal_root(at) == modal_root(index) && !tree.holds(index, at)).map(|at| &tree[at])
    }

    /// The application that can operate the element, unless something modal is in the way.
    pub fn unblocked_client(&self, index: usize) -> Result<Option<&dyn Application>> {
        match self.blocker_of(index) {
            Some(blocker) => {
                Err(Error::new(Code::Covered, format!("{} is blocked by {blocker}", self.tree[index]))
                    .hint("answer or close that first; `look` shows it"))
            }
            None => Ok(self.origins[index].client.as_deref()),
        }
    }

    pub fn element_in(&self, window: Handle) -> Option<ElementId> {
        self.origins.iter().position(|it| it.host == Some(window)).map(|at| self.tree[at].id)
    }
}
