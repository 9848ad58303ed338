//! Which session a call goes to, and with which folders and domains.

use std::path::PathBuf;
use std::sync::Arc;

use foveal_client::{Client, SessionDir, Settings, is_a_working_folder};
use foveal_core::domains::Domains;
use foveal_core::error::Result;
use foveal_protocol::permissions::Permissions;

use crate::Server;

impl Server {
    /// `session` is the name that the model gave, and `roots` are the client's.
    pub(crate) async fn route(
        &self,
        session: Option<&str>,
        roots: Vec<PathBuf>,
    ) -> Result<(Arc<Client>, Settings)> {
        let folder =
            roots.iter().find(|root| !self.has_a_working_folder && is_a_working_folder(root)).cloned();
        if let Some(folder) = folder.as_ref().filter(|_| !self.is_session_named) {
            let dir = SessionDir::of_project(folder)?;
            self.sessions.project.get_or_init(|| Arc::new(Client::tied(dir)));
        }
        let own = self.sessions.project.get().unwrap_or(&self.sessions.own).clone();
        let mut permissions = Permissions { roots, ..self.permissions.clone() };
        let client = match session.filter(|&name| !name.is_empty() && name != own.dir().name()) {
            Some(name) => {
                // The list of the model's own session binds every other that it names.
                let list = own.dir().allowed_domains()?;
                if Domains::parse(&list)?.is_within(&Domains::parse(&permissions.allow_domain)?) {
                    permissions.allow_domain = list;
                }
                permissions.is_guest = true;
                self.sessions.guest(name).await?
            }
            None => own,
        };
        Ok((client, Settings { permissions: Some(permissions), folder, ..self.settings.clone() }))
    }
}
