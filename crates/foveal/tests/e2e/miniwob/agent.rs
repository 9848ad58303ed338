//! What a solver can see and do. Each command and reply is printed, so a failure shows the whole episode.

use serde_json::Value;

use crate::harness::Session;

/// Every task draws its instruction in this corner, with the score board to the right of it.
const TASK_WIDTH: f64 = 160.0;
const INSTRUCTION_HEIGHT: f64 = 50.0;

#[derive(Clone, Debug)]
pub struct Element {
    pub id: u64,
    pub role: String,
    pub subrole: String,
    pub text: String,
    pub label: String,
    pub value: String,
    pub x: f64,
    pub y: f64,
}

impl Element {
    pub fn list(list: &Value) -> Vec<Self> {
        let element = |item: &Value| {
            let key = |key: &str| item[key].as_str().unwrap_or_default().to_owned();
            Self {
                id: item["i"].as_u64().unwrap(),
                role: key("r"),
                subrole: key("sr"),
                text: key("t"),
                label: key("d"),
                value: key("v"),
                x: item["b"][0].as_f64().unwrap(),
                y: item["b"][1].as_f64().unwrap(),
            }
        };
        list.as_array().into_iter().flatten().map(element).collect()
    }
}

pub struct Agent<'a> {
    session: &'a Session,
    pub instruction: String,
}

impl<'a> Agent<'a> {
    pub fn new(session: &'a Session) -> Self {
        let elements = Element::list(&session.ok("read")["elements"]);
        let in_corner = |it: &Element| it.role == "txt" && it.x < TASK_WIDTH && it.y < INSTRUCTION_HEIGHT;
        let parts: Vec<String> = elements.into_iter().filter(in_corner).map(|it| it.text).collect();
        let instruction = parts.join(" ");
        println!("{instruction}");
        Self { session, instruction }
    }

    /// What the instruction has in place of each `{}`.
    #[track_caller]
    pub fn asked<const N: usize>(&self, pattern: &str) -> [&str; N] {
        self.maybe_asked(pattern).unwrap_or_else(|| panic!("`{}` is not `{pattern}`", self.instruction))
    }

    pub fn maybe_asked<const N: usize>(&self, pattern: &str) -> Option<[&str; N]> {
        blanks(&self.instruction, pattern)
    }

    /// The reply of a command that must succeed.
    #[track_caller]
    pub fn run(&self, words: &[&str]) -> Value {
        let line = shlex::try_join(words.iter().copied()).unwrap();
        let reply = self.session.ok(&line);
        println!("$ {line}\n{reply}");
        reply
    }

    /// Like `ok`, but a refusal with this one code is allowed.
    #[track_caller]
    pub fn run_unless(&self, code: &str, words: &[&str]) -> Result<Value, Value> {
        let line = shlex::try_join(words.iter().copied()).unwrap();
        let reply = self.session.run(&format!("{line} --format json")).json();
        println!("$ {line}\n{reply}");
        assert!(reply["ok"] == true || reply["error"]["code"] == code, "`{line}` failed: {reply}");
        if reply["ok"] == true { Ok(reply) } else { Err(reply) }
    }

    /// The task's own elements of one role, from the top down.
    #[track_caller]
    pub fn read(&self, role: &str) -> Vec<Element> {
        let mut elements = Element::list(&self.run(&["read", "--all"])["elements"]);
        elements.retain(|it| it.role == role && it.x < TASK_WIDTH && it.text != self.instruction);
        elements.sort_by(|a, b| a.y.total_cmp(&b.y));
        elements
    }

    #[track_caller]
    pub fn texts(&self, role: &str) -> Vec<String> {
        self.read(role).into_iter().map(|it| it.text).collect()
    }

    #[track_caller]
    pub fn find(&self, target: &[&str]) -> Vec<Element> {
        let reply = self.run_unless("not_found", &[&["find"], target].concat());
        reply.map(|reply| Element::list(&reply["elements"])).unwrap_or_default()
    }

    #[track_caller]
    pub fn click(&self, name: &str) -> Value {
        self.run(&["click", "--text", name])
    }

    #[track_caller]
    pub fn click_id(&self, id: u64) -> Value {
        self.run(&["click", "--id", &id.to_string()])
    }

    /// For random names, which may repeat or differ only in case: a tie is settled from its candidates.
    #[track_caller]
    pub fn click_as_spelled(&self, name: &str) {
        if let Err(reply) = self.run_unless("ambiguous", &["click", "--text", name]) {
            let candidates = Element::list(&reply["error"]["candidates"]);
            self.click_id(candidates.iter().find(|it| it.text == name || it.label == name).unwrap().id);
        }
    }

    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) -> Value {
        self.run(&["type", "--target", name, "--text", text])
    }

    #[track_caller]
    pub fn fill_id(&self, id: u64, text: &str) -> Value {
        self.run(&["type", "--id", &id.to_string(), "--text", text])
    }

    /// Types into the page's only field, and submits.
    #[track_caller]
    pub fn answer(&self, text: &str) {
        self.run(&["type", "--roles", "input", "--text", text]);
        self.click("Submit");
    }
}

/// What `text` has in place of each `{}`, if it starts like the pattern.
pub fn blanks<'a, const N: usize>(text: &'a str, pattern: &str) -> Option<[&'a str; N]> {
    let mut literals = pattern.split("{}");
    let mut rest = text.strip_prefix(literals.next()?)?;
    let mut found = Vec::new();
    for literal in literals {
        let (blank, after) = if literal.is_empty() { (rest, "") } else { rest.split_once(literal)? };
        found.push(blank);
        rest = after;
    }
    found.try_into().ok()
}

/// The first whole number in a text such as "3rd" or "Book for $12".
#[track_caller]
pub fn number(text: &str) -> i64 {
    let mut runs = text.split(|c: char| !c.is_ascii_digit() && c != '-');
    runs.find_map(|run| run.parse().ok()).unwrap_or_else(|| panic!("no number in `{text}`"))
}

/// The index that an ordinal such as "3rd" stands for.
#[track_caller]
pub fn index(ordinal: &str) -> usize {
    usize::try_from(number(ordinal) - 1).unwrap()
}

/// What an action brought up.
pub fn added(reply: &Value) -> Vec<Element> {
    Element::list(&reply["changes"]["added"])
}

/// What an action altered, without the score board's clock.
pub fn changed(reply: &Value) -> Vec<Element> {
    Element::list(&reply["changes"]["changed"]).into_iter().filter(|it| it.x < TASK_WIDTH).collect()
}
