//! Actions with no target: `open`, history, tabs, `press` and `eval`.

use foveal_core::changes::LONGEST_URL;
use foveal_core::error::{Acted, Code, Result};
use foveal_core::surface::HistoryNavigation;
use foveal_core::text::shortened;
use foveal_protocol::command::{Eval, Open, Press, Tab};
use foveal_protocol::results::{EvalDetails, OpenDetails, TabDetails};

use super::Act;

impl Act<'_> {
    pub async fn open(&mut self, open: &Open) -> Result<()> {
        let (navigation, progress) = (self.exec.navigation()?, self.exec.progress);
        self.dispatch_input(async {
            progress.wait_for(format!("{} to answer", shortened(&open.url, LONGEST_URL)));
            navigation.navigate(&open.url).await
        })
        .await?;
        self.settle().await?;
        let document = &self.exec.scene().await?.tree.document;
        self.result.details = OpenDetails { url: Some(shortened(&document.url, LONGEST_URL).into()) }.into();
        Ok(())
    }

    pub async fn navigate_history(&mut self, way: HistoryNavigation) -> Result<()> {
        self.scene().await?;
        let went = self.dispatch_input(self.exec.navigation()?.navigate_history(way)).await;
        if went.as_ref().is_err_and(|error| error.code == Code::NavigationFailed) {
            self.exec.progress.set_acted(Acted::No);
        }
        went
    }

    pub async fn tab(&mut self, tab: &Tab) -> Result<()> {
        let tabs = self.exec.tabs()?;
        let active = tabs.list_tabs().await?.into_iter().find(|it| it.active).map(|it| it.id);
        let id = tab.id.or(active).unwrap_or_default();
        if tab.close && Some(id) != active {
            self.scene().await?;
        }
        self.exec.progress.wait_for(format!("tab {id}"));
        if tab.close {
            tabs.close_tab(id).await?
        } else {
            tabs.activate(id).await?
        }
        self.exec.progress.set_acted(Acted::Yes);
        self.result.details = TabDetails { tabs: Some(tabs.list_tabs().await?) }.into();
        Ok(())
    }

    pub async fn press(&mut self, press: &Press) -> Result<()> {
        self.take_keyboard().await?;
        if self.exec.memory().has_just_typed {
            self.await_the_dialogs_button(&press.chords()?).await?;
        }
        let scene = self.scene().await?;
        self.note_input_target(scene.tree.focused().map(|index| &scene.tree[index]));
        self.press_all(&press.chords()?).await
    }

    pub async fn eval(&mut self, eval: &Eval) -> Result<()> {
        self.quiet_if_unchanged = true;
        self.scene().await?;
        let (scripting, progress) = (self.exec.scripting()?, self.exec.progress);
        let result = self.dispatch_input(async {
            progress.wait_for("the script to end");
            scripting.evaluate(&eval.js).await
        });
        self.result.details = EvalDetails { result: Some(result.await?) }.into();
        Ok(())
    }
}
