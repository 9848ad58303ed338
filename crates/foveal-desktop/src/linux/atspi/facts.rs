//! The cached properties of an application's objects, which stay valid until an event says otherwise.

use std::collections::HashMap;
use std::sync::Arc;

use zbus::ObjectPath;

use super::link::{Link, Object, Reference};
use super::vocabulary::{ACCESSIBLE, ACTION, EDITABLE_TEXT, IMAGE, Interfaces, Kind, States, TEXT, Toolkit};

/// Beyond this many children, they are not listed but looked for by what is in view.
pub const MANY_CHILDREN: usize = 400;
const LABELLED_BY: u32 = 2;
const POPUP_FOR: u32 = 15;

#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub kind: Kind,
    pub interfaces: Interfaces,
    pub name: String,
    pub description: String,
    pub child_count: usize,
    /// `None` until they have been asked for.
    pub children: Option<Vec<Object>>,
    pub relations: Option<Relations>,
}

#[derive(Debug, Clone, Default)]
pub struct Relations {
    pub label: Option<Object>,
    pub is_popup: bool,
}

impl Facts {
    /// Whether it is a cell of GTK 3's that draws neither text nor a picture. It may draw a tick box.
    pub fn is_a_drawn_cell(&self, toolkit: Toolkit) -> bool {
        let shows_more = self.interfaces.has(TEXT) || self.interfaces.has(IMAGE) || self.child_count > 0;
        toolkit == Toolkit::Gtk3 && self.kind == Kind::Cell && self.interfaces.has(ACTION) && !shows_more
    }

    /// The role and the interfaces are taken from `earlier`, since they last as long as the object.
    pub async fn fetch(link: &Link, object: &Object, earlier: Option<&Facts>) -> Option<Self> {
        let role_and_interfaces = async {
            if let Some(earlier) = earlier {
                return Some((earlier.kind, earlier.interfaces));
            }
            let (role, names) = tokio::join!(
                link.call::<u32>(object, ACCESSIBLE, "GetRole", &()),
                link.call::<Vec<String>>(object, ACCESSIBLE, "GetInterfaces", &()),
            );
            let (kind, interfaces) = (Kind::of_role(role?), Interfaces::of_names(&names?));
            // GTK 4 gives a field that an application has made itself no role.
            let is_a_field =
                kind == Kind::Filler && interfaces.has(EDITABLE_TEXT) && link.toolkit == Toolkit::Gtk4;
            Some((if is_a_field { Kind::Entry } else { kind }, interfaces))
        };
        let (role_and_interfaces, name, count) = tokio::join!(
            role_and_interfaces,
            link.name(object),
            link.property::<i32>(object, ACCESSIBLE, "ChildCount")
        );
        let ((kind, interfaces), name) = (role_and_interfaces?, name.unwrap_or_default());
        let is_described = matches!(
            kind,
            Kind::Button | Kind::Toggle | Kind::Image | Kind::Icon | Kind::Radio | Kind::CheckBox
        ) || kind.is_field();
        let description = match is_described {
            true => link.property(object, ACCESSIBLE, "Description").await.unwrap_or_default(),
            false => String::new(),
        };
        let child_count = count.unwrap_or_default().max(0) as usize;
        let children = (child_count == 0).then(Vec::new);
        Some(Self { kind, interfaces, name, description, child_count, children, relations: None })
    }

    /// Everything that the application's own cache holds, in one call, with the states as they are now.
    pub async fn fetch_all(link: &Link) -> Option<HashMap<Object, (Facts, States)>> {
        type Named<'a> = (&'a str, ObjectPath<'a>);
        type Item<'a> =
            (Named<'a>, Named<'a>, Named<'a>, i32, i32, Vec<&'a str>, &'a str, u32, &'a str, Vec<u32>);
        let cache = Object { owner: link.root.owner.clone(), path: "/org/a11y/atspi/cache".into() };
        let body = link.send(&cache, "org.a11y.atspi.Cache", "GetItems", &()).await?.body();
        let items: Vec<Item> = body.deserialize().ok()?;
        let object =
            |(_, path): &Named| Object { owner: link.root.owner.clone(), path: Arc::from(path.as_str()) };
        let mut children_of: HashMap<&str, Vec<(i32, &Named)>> = HashMap::new();
        for (own, _, parent, place, ..) in &items {
            children_of.entry(parent.1.as_str()).or_default().push((*place, own));
        }
        let mut all = HashMap::with_capacity(items.len());
        for (own, _, _, _, count, interfaces, name, role, description, states) in &items {
            let mut siblings = children_of.remove(own.1.as_str()).unwrap_or_default();
            siblings.sort_by_key(|(place, _)| *place);
            // Some children are not in the cache, and some name another parent than the one that lists them.
            let is_whole = *count >= 0 && siblings.iter().map(|(place, _)| *place).eq(0..*count);
            let facts = Facts {
                kind: Kind::of_role(*role),
                interfaces: Interfaces::of_names(interfaces),
                name: (*name).into(),
                description: (*description).into(),
                child_count: usize::try_from(*count).unwrap_or(usize::MAX),
                children: is_whole.then(|| siblings.iter().map(|(_, child)| object(child)).collect()),
                relations: None,
            };
            all.insert(object(own), (facts, States::of_words(states)));
        }
        Some(all)
    }
}

impl Relations {
    pub async fn fetch(link: &Link, object: &Object) -> Self {
        let relations: Vec<(u32, Vec<Reference>)> =
            link.call(object, ACCESSIBLE, "GetRelationSet", &()).await.unwrap_or_default();
        let first = |kind: u32| relations.iter().find(|it| it.0 == kind)?.1.first();
        Self {
            label: first(LABELLED_BY).and_then(|it| link.object(it)),
            is_popup: first(POPUP_FOR).is_some(),
        }
    }
}
