//! A command that a test acts beside.

use std::process::{Child, Stdio};

use super::{Outcome, Session};

/// Its standard error goes to the file `log`, and it is killed if the test fails.
pub struct Background(Option<Child>);

impl Background {
    pub fn start(session: &Session, line: &str) -> Self {
        let log = std::fs::File::create(session.path("log")).unwrap();
        Self(Some(
            session.command(line).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log).spawn().unwrap(),
        ))
    }

    pub fn id(&self) -> i64 {
        self.0.as_ref().unwrap().id().into()
    }

    pub fn end(mut self) -> Outcome {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        Outcome {
            status: output.status.code().unwrap_or(-1),
            text: String::from_utf8(output.stdout).unwrap(),
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = (child.kill(), child.wait());
        }
    }
}
