//! The actions that the user may switch on and off: those of the run's mode, within its `--only`.

use foveal_agent::Only;
use foveal_agent::record::Run;
use foveal_core::error::{Error, Result};

pub fn offered(run: &Run) -> Vec<&'static str> {
    let ceiling =
        run.options.only.as_ref().and_then(|names| Only::parse(names, run.mode).ok()).unwrap_or_default();
    Only::choices(run.mode).into_iter().filter(|name| ceiling.permits(name)).collect()
}

pub fn only(run: &Run, names: &[String]) -> Result<Only> {
    let (only, all, offered) = (Only::parse(names, run.mode)?, Only::choices(run.mode), offered(run));
    match all.iter().find(|name| only.permits(name) && !offered.contains(name)) {
        Some(name) => Err(Error::bad_input(
            format!("{name} is beyond the run's --only"),
            format!("choose among: {}", offered.join(", ")),
        )),
        None if all.iter().all(|name| only.permits(name)) => Ok(Only::default()),
        None => Ok(only),
    }
}
