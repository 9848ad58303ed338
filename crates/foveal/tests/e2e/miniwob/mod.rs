//! MiniWoB++ tasks, which score themselves, solved through foveal's commands alone.
//!
//! A solver learns the instruction and the page only from replies. It has no `eval`, and uses a
//! selector only for an icon that has no name.

mod agent;

mod choices;
mod clicks;
mod dates;
mod feeds;
mod forms;
mod overlays;
mod panels;
mod reading;
mod shopping;
mod typing;
mod widgets;

use serde_json::json;

use crate::harness::{Session, installed};
use agent::Agent;

fn solve(task: &str, solver: impl Fn(&Agent)) {
    solve_on([1, 2, 3], task, solver);
}

/// For a task that the usual seeds make trivial or unsolvable.
fn solve_on(seeds: [u32; 3], task: &str, solver: impl Fn(&Agent)) {
    let session = Session::new();
    let page = installed("miniwob").join(format!("miniwob/html/miniwob/{task}.html"));
    for seed in seeds {
        println!("{task}, seed {seed}");
        session.ok(&format!("open {}", shlex::try_quote(&format!("file://{}", page.display())).unwrap()));
        // The usual ten seconds would make the reward depend on the machine's load.
        session.eval(&format!(
            "Math.seedrandom('{seed}'); core.EPISODE_MAX_TIME = 600000; core.startEpisodeReal()"
        ));
        let agent = Agent::new(&session);
        solver(&agent);
        let outcome = session.eval("({ done: WOB_DONE_GLOBAL, reward: WOB_RAW_REWARD_GLOBAL })");
        assert_eq!(outcome, json!({ "done": true, "reward": 1 }), "seed {seed}: {}", agent.instruction);
    }
}
