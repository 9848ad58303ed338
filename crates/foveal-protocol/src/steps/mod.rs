//! Steps: commands as data, with conditions and variables. All of a script is checked before any of it runs.

mod invocation;
mod node;
mod variables;

use std::time::Duration;

use serde_json::Value;

pub use node::{Node, Shape};
pub use variables::{Author, Variables};

use crate::catalogue::Invocation;
use crate::command::Command;
use foveal_core::error::{Cause, Code, Error, Result};
use foveal_core::text::excerpt;

pub const FORMAT_VERSION: u64 = 1;
pub const LARGEST_FILE: usize = 4 << 20;
const MOST_STEPS: usize = 10_000;
const LONGEST_SLEEP_MS: u64 = 3_600_000;
const FORM: &str =
    "write a list of steps such as `- click: {text: Save}`, or a map with version, vars and steps";

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// Its number, counting from 1 in the order that steps are written, including nested ones.
    pub number: usize,
    /// How an error names it, such as `step 3 (line 12)`. It is `None` for a step that stands alone.
    label: Option<String>,
    pub kind: StepKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum StepKind {
    Run(Box<Invocation>),
    /// The test is a `find`.
    If {
        test: Box<Invocation>,
        needs_focus: bool,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// The test is a `find`, and the steps run once for the row of each match.
    ForEach {
        test: Box<Invocation>,
        steps: Vec<Step>,
    },
    /// A failure ends these steps, and not the script.
    Try(Vec<Step>),
    Sleep(Duration),
}

impl Step {
    /// Puts the step's number and line before the error's message.
    pub fn locate(&self, error: Error) -> Error {
        self.label.iter().fold(error, Error::prefixed)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Script {
    pub steps: Vec<Step>,
}

impl Script {
    /// Parses a user's file, in YAML or JSON. The `given` variables override the file's `vars`.
    pub fn parse(text: &str, given: &Variables) -> Result<Self> {
        let root = Node::parse(text)?;
        let (mut variables, mut steps) = (given.clone(), &root);
        if let Shape::Map(_) = root.shape {
            // A later version may have keys of its own, so the version is looked at first.
            root.require_version(FORMAT_VERSION)?;
            root.require_keys(&["version", "vars", "steps"], FORM)?;
            steps = root.get("steps").ok_or_else(|| root.error("there are no steps", FORM))?;
            root.get_set("vars").map(|vars| variables.declare(vars)).transpose()?;
        }
        StepParser { variables: &variables, author: Author::User, count: 0, is_single: false }.script(steps)
    }

    /// Parses a model's list of steps.
    pub fn from_model(steps: &Value, variables: &Variables) -> Result<Self> {
        StepParser { variables, author: Author::Model, count: 0, is_single: false }.script(&Node::of(steps)?)
    }

    /// Parses the list of steps that a library was given.
    pub fn from_program(steps: &Value) -> Result<Self> {
        let variables = &Variables::default();
        StepParser { variables, author: Author::Program, count: 0, is_single: false }
            .script(&Node::of(steps)?)
    }

    /// Parses one step of a model's. Its errors have no step number, so that the caller can say where it stood.
    pub fn single(step: &Value, variables: &Variables) -> Result<Self> {
        let mut parser = StepParser { variables, author: Author::Model, count: 0, is_single: true };
        Ok(Self { steps: vec![parser.step(&Node::of(step)?)?] })
    }

    /// Visits every step, nested ones too, until the visit fails.
    pub fn try_for_each(&mut self, mut visit: impl FnMut(&mut Step) -> Result<()>) -> Result<()> {
        let mut waiting: Vec<&mut Step> = self.steps.iter_mut().rev().collect();
        while let Some(step) = waiting.pop() {
            visit(step)?;
            match &mut step.kind {
                StepKind::If { then, otherwise, .. } => {
                    waiting.extend(then.iter_mut().chain(otherwise).rev())
                }
                StepKind::Try(steps) | StepKind::ForEach { steps, .. } => {
                    waiting.extend(steps.iter_mut().rev())
                }
                StepKind::Run(_) | StepKind::Sleep(_) => {}
            }
        }
        Ok(())
    }
}

/// Parses one command from a model's tool call.
pub fn invocation_from_model(command: &str, keys: &Value, variables: &Variables) -> Result<Invocation> {
    let name = Node::of(&Value::from(command))?;
    invocation::read(&name, &Node::of(keys)?, variables, Author::Model)
}

/// Parses one call of a library's.
pub fn invocation_from_program(command: &str, keys: &Value) -> Result<Invocation> {
    invocation::read(
        &Node::of(&Value::from(command))?,
        &Node::of(keys)?,
        &Variables::default(),
        Author::Program,
    )
}

struct StepParser<'a> {
    variables: &'a Variables,
    author: Author,
    count: usize,
    /// The first step stands alone, and any others are nested in it.
    is_single: bool,
}

impl StepParser<'_> {
    fn script(mut self, steps: &Node) -> Result<Script> {
        match self.steps(steps)? {
            none if none.is_empty() => Err(steps.error("there are no steps", FORM)),
            steps => Ok(Script { steps }),
        }
    }

    fn steps(&mut self, list: &Node) -> Result<Vec<Step>> {
        match &list.shape {
            Shape::List(items) => items.iter().map(|item| self.step(item)).collect(),
            Shape::Null => Ok(Vec::new()),
            _ => Err(list.error("steps must be a list", FORM)),
        }
    }

    fn step(&mut self, node: &Node) -> Result<Step> {
        self.count += 1;
        if self.count > MOST_STEPS {
            return Err(Error {
                code: Code::TooLarge,
                ..node.error(format!("there are over {MOST_STEPS} steps"), "split them over several files")
            });
        }
        let number = self.count;
        let line = node.line.map(|line| format!(" (line {line})")).unwrap_or_default();
        let label = (!self.is_single || number > 1).then(|| format!("step {number}{line}"));
        // If there is no line number, the error names the step's number.
        let kind = self.kind(node).map_err(|error| match &label {
            Some(label) if node.line.is_none() && !error.is(Cause::InNumberedStep) => {
                error.prefixed(label).cause(Cause::InNumberedStep)
            }
            _ => error,
        })?;
        Ok(Step { number, label, kind })
    }

    fn kind(&mut self, node: &Node) -> Result<StepKind> {
        const ONE: &str = "a step is one command with its keys below it, such as `click: {text: Save}`: check the indentation";
        let run = |name: &Node, keys: &Node| {
            Ok(StepKind::Run(Box::new(invocation::read(name, keys, self.variables, self.author)?)))
        };
        if node.text().is_some() {
            return run(node, &Node { line: node.line, shape: Shape::Null });
        }
        let conditions = ["if-exists", "if-focused", "if_exists", "if_focused"];
        if let Some((name, target)) = conditions.into_iter().find_map(|name| Some((name, node.get(name)?))) {
            return self.condition(node, name, target);
        }
        if let Some((name, target)) =
            ["for-each", "for_each"].into_iter().find_map(|name| Some((name, node.get(name)?)))
        {
            const HINT: &str = "write {for-each: TARGET, steps: [STEP, …]}";
            node.require_keys(&[name, "steps"], HINT)?;
            let steps = node.get("steps").ok_or_else(|| node.error("for-each has no `steps`", HINT))?;
            return Ok(StepKind::ForEach { test: self.search(target)?, steps: self.steps(steps)? });
        }
        match node.entries() {
            [(name, steps)] if name.text() == Some("try") => Ok(StepKind::Try(self.steps(steps)?)),
            [(name, time)] if name.text() == Some("sleep") => self.sleep(time),
            [(name, keys)] => run(name, keys),
            [(first, _), (second, _), ..] => {
                let [first_name, second_name] =
                    [first, second].map(|key| excerpt(key.text().unwrap_or_default()));
                Err(second.error(format!("the step has both {first_name} and {second_name}"), ONE))
            }
            [] => Err(node.error("this is not a step", ONE)),
        }
    }

    fn condition(&mut self, node: &Node, name: &str, target: &Node) -> Result<StepKind> {
        const HINT: &str = "write {if-exists: TARGET, then: [STEP, …], else: [STEP, …]}";
        node.require_keys(&[name, "then", "else"], HINT)?;
        if node.get("then").or(node.get("else")).is_none() {
            return Err(node.error(format!("{name} has neither `then` nor `else`"), HINT));
        }
        let test = self.search(target)?;
        let mut branch = |key: &str| node.get(key).map_or(Ok(Vec::new()), |steps| self.steps(steps));
        Ok(StepKind::If {
            test,
            needs_focus: name.ends_with("focused"),
            then: branch("then")?,
            otherwise: branch("else")?,
        })
    }

    /// Parses a target as a `find` of all its matches.
    fn search(&self, target: &Node) -> Result<Box<Invocation>> {
        let find = Node { line: target.line, shape: Shape::Text("find".into()) };
        let mut test = invocation::read(&find, target, self.variables, self.author)?;
        if let Command::Find(find) = &mut test.command {
            find.all = true;
        }
        Ok(Box::new(test))
    }

    fn sleep(&self, time: &Node) -> Result<StepKind> {
        let hint =
            format!("write `sleep: {{ms: 500}}`, with up to {LONGEST_SLEEP_MS}; `wait` is more reliable");
        time.require_keys(&["ms"], &hint)?;
        let given = time.get("ms").ok_or_else(|| time.error("sleep needs `ms`", &hint))?;
        let text = self.variables.fill_in(given, self.author, variables::Destination::Plain)?;
        let ms = text.parse::<f64>().ok().filter(|ms| (0.0..=LONGEST_SLEEP_MS as f64).contains(ms));
        let ms =
            ms.ok_or_else(|| given.error(format!("{} is not a time to sleep", excerpt(&text)), &hint))?;
        Ok(StepKind::Sleep(Duration::from_millis(ms as u64)))
    }
}
