//! A session's remote screen, once one is open, and the engine on it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foveal_client::SessionDir;
use foveal_client::policy::SurfaceFacts;
use foveal_core::error::{Code, Error, Result};
use foveal_engine::Engine;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use foveal_vnc::RemoteScreen;

use crate::engines::Engines;
use crate::session::RequestContext;

pub struct Remote {
    dir: SessionDir,
    engines: Engines,
    engine: RefCell<Option<Rc<Engine>>>,
}

impl Remote {
    pub fn new(dir: SessionDir, engines: Engines) -> Self {
        Self { dir, engines, engine: RefCell::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.engine.borrow().is_none()
    }

    pub async fn run(&self, context: RequestContext<'_>) -> Result<Reply> {
        let RequestContext { request, progress, events } = context;
        request.check_surface(SurfaceFacts { is_a_real_desktop: true, ..SurfaceFacts::default() })?;
        progress.use_desktop_hints();
        match &request.command {
            Command::Open(open) => {
                self.dir
                    .under_domain_list(open, request.settings.permissions.as_ref())?
                    .domains()?
                    .require(&open.url)?;
                progress.wait_for(format!("{} to answer", open.url));
                let password = open.auth.as_ref().and_then(|it| Some(it.split_once(':')?.1));
                let screen =
                    RemoteScreen::connect(&open.url, password, self.engines.storage.element_ids.clone());
                let engine = self.engines.on(Arc::new(progress.limit(screen).await?));
                self.engine.replace(Some(Rc::new(engine)));
            }
            Command::Clipboard(_) => {
                return Err(Error::new(Code::Unsupported, "a remote screen's clipboard is out of reach")
                    .hint("`type` the text"));
            }
            _ => {}
        }
        let engine = self.engine.borrow().clone().ok_or_else(|| self.dir.nothing_is_open())?;
        Ok(engine.run(&request.command, request.options(), progress, events).await)
    }

    pub fn close(&self) {
        self.engine.take();
    }
}
