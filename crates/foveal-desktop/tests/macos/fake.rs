//! A made-up accessibility object, which keeps a log of what is done to it.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard};

use foveal_core::geometry::{Point, Rect};
use foveal_core::lock;
use foveal_desktop::macos::object::{Fault, Object, Value};

type Effect = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
pub struct ObjectState {
    values: HashMap<&'static str, Value<FakeObject>>,
    pub fault: Option<Fault>,
    /// What it answers an action with, once it has carried that out.
    pub answer: Option<Fault>,
    pub number: Option<u64>,
    /// Of an application: its windows and popups on the screen, the top one last.
    pub surfaces: Vec<FakeObject>,
    effect: Option<Effect>,
    /// Clicks, actions and attributes that were set.
    pub log: Vec<String>,
    pub reads: usize,
}

#[derive(Clone, Default)]
pub struct FakeObject(Arc<Mutex<ObjectState>>);

impl PartialEq for FakeObject {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for FakeObject {}

impl Hash for FakeObject {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// `kind` is a role, or a role and a subrole with a slash between.
pub fn fake(kind: &str, title: &str, frame: [i32; 4]) -> FakeObject {
    let (role, subrole) = kind.split_once('/').unwrap_or((kind, ""));
    FakeObject::default().text("AXRole", role).text("AXSubrole", subrole).text("AXTitle", title).placed(frame)
}

pub fn button(title: &str, x: i32, y: i32) -> FakeObject {
    fake("AXButton", title, [x, y, 80, 24])
}

pub fn label(text: &str, x: i32, y: i32) -> FakeObject {
    fake("AXStaticText", "", [x, y, 80, 24]).text("AXValue", text)
}

pub fn field(description: &str, x: i32, y: i32) -> FakeObject {
    fake("AXTextField", "", [x, y, 200, 24]).text("AXDescription", description).text("AXValue", "")
}

impl FakeObject {
    pub fn inner(&self) -> MutexGuard<'_, ObjectState> {
        lock(&self.0)
    }

    pub fn with(&self, name: &'static str, value: Value<FakeObject>) -> Self {
        self.inner().values.insert(name, value);
        self.clone()
    }

    pub fn text(&self, name: &'static str, text: &str) -> Self {
        self.with(name, Value::Text(text.into()))
    }

    pub fn flag(&self, name: &'static str) -> Self {
        self.with(name, Value::Flag(true))
    }

    pub fn link(&self, name: &'static str, other: &FakeObject) -> Self {
        self.with(name, Value::Object(other.clone()))
    }

    pub fn placed(&self, frame: [i32; 4]) -> Self {
        let [x, y, width, height] = frame.map(f64::from);
        self.with("AXPosition", Value::Pair(x, y)).with("AXSize", Value::Pair(width, height))
    }

    pub fn value(&self, name: &str) -> Value<FakeObject> {
        self.inner().values.get(name).cloned().unwrap_or(Value::Absent)
    }

    pub fn holding<'a>(&self, more: impl IntoIterator<Item = &'a FakeObject>) -> Self {
        let mut children = self.value("AXChildren").objects();
        children.extend(more.into_iter().map(|child| child.link("AXParent", self)));
        self.with("AXChildren", Value::Objects(children))
    }

    pub fn on_press(&self, effect: impl Fn() + Send + Sync + 'static) {
        self.inner().effect = Some(Arc::new(effect));
    }

    pub fn pressed(&self, how: &str) {
        self.inner().log.push(how.into());
        let effect = self.inner().effect.clone();
        effect.inspect(|effect| effect());
    }

    pub fn log(&self) -> Vec<String> {
        self.inner().log.clone()
    }

    pub fn bounds(&self) -> Rect {
        foveal_desktop::macos::object::frame_of(&self.value("AXPosition"), &self.value("AXSize"))
    }

    /// Of children that share a place, the first is the one shown, as in a menu.
    fn hit(&self, point: Point, depth: usize) -> Option<FakeObject> {
        let mut children = self.value("AXChildren").objects();
        children.sort_by_key(|it| !it.value("AXSubrole").text().contains("Dialog"));
        let inner = || children.iter().filter(|_| depth < 16).find_map(|it| it.hit(point, depth + 1));
        self.bounds().contains(point).then(|| inner().unwrap_or(self.clone()))
    }

    fn check(&self) -> Result<(), Fault> {
        self.inner().fault.map_or(Ok(()), Err)
    }
}

impl Object for FakeObject {
    fn read<const N: usize>(&self, names: [&'static str; N]) -> Result<[Value<Self>; N], Fault> {
        self.inner().reads += 1;
        self.check().map(|()| names.map(|name| self.value(name)))
    }

    fn count(&self, name: &'static str) -> Result<usize, Fault> {
        self.check().map(|()| self.value(name).objects().len())
    }

    fn is_settable(&self, name: &'static str) -> Result<bool, Fault> {
        self.check().map(|()| !matches!(self.value(name), Value::Absent))
    }

    fn set(&self, name: &'static str, value: Value<Self>) -> Result<(), Fault> {
        self.inner().log.push(name.into());
        if !self.is_settable(name)? {
            return Err(Fault::Refused);
        }
        self.with(name, value);
        Ok(())
    }

    fn actions(&self) -> Result<Vec<String>, Fault> {
        let is_pressable = ["AXButton", "AXMenuItem"].contains(&self.value("AXRole").text().as_str());
        self.check().map(|()| is_pressable.then(|| "AXPress".into()).into_iter().collect())
    }

    fn perform(&self, action: &'static str) -> Result<(), Fault> {
        self.check()?;
        self.pressed(action);
        self.inner().answer.map_or(Ok(()), Err)
    }

    fn at(&self, point: Point) -> Result<Self, Fault> {
        let surfaces = self.inner().surfaces.clone();
        let mut all = surfaces.into_iter().rev().chain(self.value("AXMenuBar").object());
        all.find_map(|it| it.hit(point, 0)).ok_or(Fault::Refused)
    }

    fn window_number(&self) -> Option<u64> {
        self.inner().number
    }
}
