//! Calls to one application's objects. A call gives `None` if the object is gone or will not answer it.

use std::collections::HashMap;
use std::sync::Arc;

use foveal_core::geometry::{Point, Rect};
use futures_util::future::join_all;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::connection::Builder;
use zbus::{Connection, DynamicType, Message, OwnedObjectPath, OwnedVariant, Type};

use super::is_a_local_socket;
use super::vocabulary::{
    ACCESSIBLE, ACTION, APPLICATION, COMPONENT, Kind, ROOT, States, TEXT, Toolkit, VALUE,
};
use crate::values::RangeValue;

pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const NULL: &str = "/org/a11y/atspi/null";
const MAX_ACTIONS: i32 = 32;
/// GTK 3 parks what is not shown at the least 32-bit number.
const FARTHEST: i32 = 1 << 24;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Object {
    /// Its application's name on the bus. Embedded content, such as a web view's, has another.
    pub owner: Arc<str>,
    pub path: Arc<str>,
}

/// An object as the bus writes it.
pub type Reference = (String, OwnedObjectPath);

#[derive(Clone)]
pub struct Link {
    shared: Connection,
    /// Straight to the application, which saves the bus's share of every call.
    direct: Option<Connection>,
    direct_address: Option<String>,
    pub root: Object,
    pub toolkit: Toolkit,
}

impl Link {
    pub fn through_the_bus(shared: Connection, owner: Arc<str>) -> Self {
        let root = Object { owner, path: ROOT.into() };
        Self { shared, direct: None, direct_address: None, root, toolkit: Toolkit::Other }
    }

    pub async fn open(shared: Connection, owner: Arc<str>) -> Option<Self> {
        let link = Self::through_the_bus(shared, owner);
        let (name, version, address) = tokio::join!(
            link.property::<String>(&link.root, APPLICATION, "ToolkitName"),
            link.property::<String>(&link.root, APPLICATION, "Version"),
            link.call::<String>(&link.root, APPLICATION, "GetApplicationBusAddress", &()),
        );
        let toolkit = Toolkit::named(&name?, &version.unwrap_or_default());
        let direct_address = address.filter(|it| is_a_local_socket(it));
        Some(Self { toolkit, direct_address, ..link }.reconnected().await)
    }

    /// The same link on a connection of its own. An action that opens a dialog can keep the
    /// application from reading the connection that it came by until that dialog closes.
    pub async fn reconnected(&self) -> Self {
        let direct = match &self.direct_address {
            Some(address) => Builder::address(address.as_str()).p2p().build().await.ok(),
            None => None,
        };
        Self { direct, ..self.clone() }
    }

    /// For the objects of another toolkit in the same application.
    pub fn in_toolkit(&self, toolkit: Toolkit) -> Self {
        Self { toolkit, ..self.clone() }
    }

    pub async fn send(
        &self,
        object: &Object,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType + Sync),
    ) -> Option<Message> {
        let direct = self.direct.as_ref().filter(|_| object.owner == self.root.owner);
        let destination = direct.is_none().then_some(&*object.owner);
        let connection = direct.unwrap_or(&self.shared);
        connection.call_method(destination, &*object.path, Some(interface), method, body).await.ok()
    }

    pub async fn call<T: DeserializeOwned + Type>(
        &self,
        object: &Object,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType + Sync),
    ) -> Option<T> {
        self.send(object, interface, method, body).await?.body().deserialize().ok()
    }

    pub async fn property<T: TryFrom<OwnedVariant>>(
        &self,
        object: &Object,
        interface: &str,
        name: &str,
    ) -> Option<T> {
        self.call::<OwnedVariant>(object, PROPERTIES, "Get", &(interface, name)).await?.try_into().ok()
    }

    pub async fn range_value(&self, object: &Object) -> Option<RangeValue> {
        let get = |name| self.property::<f64>(object, VALUE, name);
        let (current, min, max) = tokio::join!(get("CurrentValue"), get("MinimumValue"), get("MaximumValue"));
        Some(RangeValue { current: current?, min: min?, max: max? })
    }

    pub fn object(&self, (owner, path): &Reference) -> Option<Object> {
        let is_own = owner.is_empty() || *owner == *self.root.owner;
        let owner = if is_own { self.root.owner.clone() } else { owner.as_str().into() };
        (path.as_str() != NULL).then(|| Object { owner, path: path.as_str().into() })
    }

    /// A call that answers with an object.
    pub async fn related(
        &self,
        object: &Object,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType + Sync),
    ) -> Option<Object> {
        self.object(&self.call(object, interface, method, body).await?)
    }

    pub async fn children(&self, object: &Object) -> Vec<Object> {
        let children = self.call::<Vec<Reference>>(object, ACCESSIBLE, "GetChildren", &()).await;
        children.iter().flatten().filter_map(|child| self.object(child)).collect()
    }

    pub async fn parent(&self, object: &Object) -> Option<Object> {
        self.object(&self.property(object, ACCESSIBLE, "Parent").await?)
    }

    pub async fn name(&self, object: &Object) -> Option<String> {
        self.property(object, ACCESSIBLE, "Name").await
    }

    pub async fn states(&self, object: &Object) -> Option<States> {
        self.call::<Vec<u32>>(object, ACCESSIBLE, "GetState", &()).await.map(|words| States::of_words(&words))
    }

    pub async fn attributes(&self, object: &Object) -> HashMap<String, String> {
        self.call(object, ACCESSIBLE, "GetAttributes", &()).await.unwrap_or_default()
    }

    /// GTK 4 knows places within its window only.
    fn coordinates(&self) -> u32 {
        u32::from(self.toolkit == Toolkit::Gtk4)
    }

    /// In the toolkit's own units. `None` for what is parked.
    pub async fn extents(&self, object: &Object) -> Option<Rect> {
        let (x, y, width, height): (i32, i32, i32, i32) =
            self.call(object, COMPONENT, "GetExtents", &self.coordinates()).await?;
        let is_parked = x < -FARTHEST || y < -FARTHEST;
        (!is_parked).then(|| Rect::new(x.into(), y.into(), width.max(0).into(), height.max(0).into()))
    }

    pub async fn at_point(&self, object: &Object, point: Point) -> Option<Object> {
        let place = (point.x as i32, point.y as i32, self.coordinates());
        self.related(object, COMPONENT, "GetAccessibleAtPoint", &place).await
    }

    /// Returns the object's first target in this relation.
    pub async fn relative(&self, object: &Object, relation: u32) -> Option<Object> {
        let relations: Vec<(u32, Vec<Reference>)> =
            self.call(object, ACCESSIBLE, "GetRelationSet", &()).await?;
        self.object(relations.iter().find(|it| it.0 == relation)?.1.first()?)
    }

    pub async fn kind(&self, object: &Object) -> Option<Kind> {
        self.call(object, ACCESSIBLE, "GetRole", &()).await.map(Kind::of_role)
    }

    pub async fn action_names(&self, object: &Object) -> Vec<String> {
        let count = self.property::<i32>(object, ACTION, "NActions").await.unwrap_or(0).min(MAX_ACTIONS);
        let name = async |at| self.call::<String>(object, ACTION, "GetName", &at).await.unwrap_or_default();
        join_all((0..count).map(name)).await
    }

    /// `offset` is in the toolkit's own units of text.
    pub async fn character_extents(&self, object: &Object, offset: i32) -> Option<Rect> {
        let place = (offset, self.coordinates());
        let (x, y, width, height): (i32, i32, i32, i32) =
            self.call(object, TEXT, "GetCharacterExtents", &place).await?;
        (height > 0).then(|| Rect::new(x.into(), y.into(), width.into(), height.into()))
    }

    pub async fn text_length(&self, object: &Object) -> Option<i32> {
        self.property(object, TEXT, "CharacterCount").await
    }

    /// GTK 4 does not take -1 for the end.
    pub async fn text(&self, object: &Object, longest: i32) -> Option<String> {
        match self.text_length(object).await?.min(longest) {
            ..=0 => Some(String::new()),
            // Firefox pads each emoji with one of these, to keep its offsets.
            end => {
                Some(self.call::<String>(object, TEXT, "GetText", &(0, end)).await?.replace('\u{feff}', ""))
            }
        }
    }
}
