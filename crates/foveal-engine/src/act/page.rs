//! Actions with no target: `open`, `press` and `eval`.

use foveal_core::changes::LONGEST_URL;
use foveal_core::command::{Eval, Open, Press};
use foveal_core::error::Result;
use foveal_core::text::shortened;

use super::Act;

impl Act<'_> {
    pub async fn open(&mut self, open: &Open) -> Result<()> {
        let (surface, progress) = (self.job.surface, self.job.progress);
        self.give(async {
            progress.wait_for(format!("{} to answer", shortened(&open.url, LONGEST_URL)));
            surface.navigate(&open.url).await
        })
        .await?;
        self.settle().await?;
        let document = &self.job.scene().await?.tree.document;
        self.reply.url = Some(shortened(&document.url, LONGEST_URL).into());
        Ok(())
    }

    pub async fn press(&mut self, press: &Press) -> Result<()> {
        let scene = self.scene().await?;
        self.turn_to(scene.tree.focused().map(|index| &scene.tree[index]));
        self.press_all(&press.chords()?).await
    }

    pub async fn eval(&mut self, eval: &Eval) -> Result<()> {
        self.quiet_if_unchanged = true;
        self.scene().await?;
        let (surface, progress) = (self.job.surface, self.job.progress);
        let result = self.give(async {
            progress.wait_for("the script to end");
            surface.evaluate(&eval.js).await
        });
        self.reply.result = Some(result.await?);
        Ok(())
    }
}
