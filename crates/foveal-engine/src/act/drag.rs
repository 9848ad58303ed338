//! `drag`: press, move in steps as a hand would, linger, let go.

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::listing::ElementView;
use foveal_core::resolve::Wanted;
use foveal_core::surface::{Delivery, Gesture, Intent};
use foveal_protocol::command::{Drag, DragEnd};
use foveal_protocol::results::{Details, DragDetails};
use foveal_vision::PointerAction;

use super::Act;
use super::pointer::{Requirements, check_usable};
use crate::picture::CROP_WAY_OUT;

/// Far enough for any library, and for the browser, to take it for a drag.
const FIRST_PULL: f64 = 12.0;
const STRIDE: f64 = 24.0;
const MOST_STRIDES: f64 = 16.0;
/// A sortable list swaps two items once the pointer is past the other's middle.
const PAST_THE_MIDDLE: f64 = 4.0;

impl Act<'_> {
    fn drag_details(&mut self) -> &mut DragDetails {
        if !matches!(self.result.details, Details::Drag(_)) {
            self.result.details = DragDetails::default().into();
        }
        let Details::Drag(details) = &mut self.result.details else { unreachable!("it has just been set") };
        details
    }

    pub async fn drag(&mut self, drag: &Drag) -> Result<()> {
        let (exec, [start, end]) = (self.exec, drag.ends());
        // Both ends are checked before anything is pressed or scrolled.
        let (from, to) = (self.point_of(&start).await?, self.point_of(&end).await?);
        let landing = match to {
            Some(_) => None,
            None => Some(self.landing(&end).await?),
        };
        let (scene, under, from, grabbed) = match from {
            Some(point) => {
                let scene = self.scene().await?;
                (scene.clone(), scene.element_at(point), point, None)
            }
            None => loop {
                let (scene, index) = self.resolve(start.target(), Wanted::Anything).await?;
                check_usable(&scene, index, Requirements::PRESS)?;
                if let Some(point) = self.aim(&scene, index, &Intent::Point { words: None }).await? {
                    break (scene.clone(), Some(index), point, Some(scene.tree[index].id));
                }
            },
        };
        if to.is_some() && grabbed.is_some() {
            // Bringing the element into view may have made the other end's picture stale.
            self.point_of(&end).await?;
        }
        if let Some(index) = under {
            self.name_target(&scene, index);
        }
        let in_view = match landing {
            Some(id) => exec.scene().await?.tree.get(id).and_then(|it| it.visible),
            None => None,
        };
        let to = to.map(Ok).or_else(|| in_view.map(|bounds| self.drop_point(from, bounds))).transpose()?;
        if let Some((to, windows)) = to.zip(exec.surface.native_windows()) {
            windows.check_drop_point(to).await?;
        }

        self.note_gesture(under.map(|index| &scene.tree[index]), &Gesture::DragStart);
        if self.dispatch_input(exec.surface.point(from, &Gesture::DragStart, grabbed)).await?
            != Delivery::Delivered
        {
            return Err(Error::new(
                Code::Covered,
                "something else came under the pointer at the drag's start",
            )
            .hint("`look`, and try again"));
        }
        let pulled = toward(from, to.unwrap_or(Point { y: from.y + FIRST_PULL, ..from }), FIRST_PULL);
        self.carry(&[toward(from, pulled, FIRST_PULL / 2.0), pulled]).await?;
        self.pause().await?;
        let to = match (to, landing) {
            (Some(to), _) => to,
            (None, id) => self.scroll_to_landing(from, id.unwrap_or_default()).await?,
        };
        let length = distance(pulled, to);
        let strides = (length / STRIDE).ceil().clamp(1.0, MOST_STRIDES);
        self.carry(
            &(1..=strides as usize)
                .map(|nth| toward(pulled, to, length * nth as f64 / strides))
                .collect::<Vec<_>>(),
        )
        .await?;
        // A drop zone accepts on its second event, and some only after a frame.
        self.pause().await?;
        self.carry(&[to]).await?;
        self.dispatch_input(exec.surface.point(to, &Gesture::DragEnd, None)).await?;

        (self.result.point, self.drag_details().to) = (Some(from.shown()), Some(to.shown()));
        exec.add_heat(PointerAction::Drag(from, to), &scene, under);
        Ok(())
    }

    async fn point_of(&self, end: &DragEnd) -> Result<Option<Point>> {
        match end.spot.coordinates() {
            Some(_) => self.exec.locate(&end.spot).await.map(Some),
            None => Ok(None),
        }
    }

    async fn landing(&mut self, end: &DragEnd) -> Result<ElementId> {
        let queried = self.exec.query(end.target()).await?;
        let index = queried.search(end.target(), Wanted::Anything).one()?.index;
        check_usable(&queried.scene, index, Requirements::HOVER)?;
        self.drag_details().dropped_on =
            Some(ElementView::brief(&queried.scene, index, self.exec.options.format));
        Ok(queried.scene.tree[index].id)
    }

    /// Scrolls with the button held, as a person does during a drag.
    async fn scroll_to_landing(&mut self, from: Point, id: ElementId) -> Result<Point> {
        self.dispatch_input(self.exec.surface.reveal(id)).await?;
        self.pause().await?;
        let visible = self.exec.scene().await?.tree.get(id).and_then(|it| it.visible);
        self.drop_point(from, visible.ok_or_else(|| Error::stale(id))?)
    }

    fn drop_point(&self, from: Point, bounds: Rect) -> Result<Point> {
        let crop = self.exec.crop().unwrap_or(bounds);
        let bounds = bounds.intersection(&crop).ok_or_else(|| {
            Error::new(Code::Denied, format!("the drag would end outside the crop, {crop}"))
                .hint(CROP_WAY_OUT)
        })?;
        let (middle, further) =
            (bounds.center(), |gap: f64, room: f64| PAST_THE_MIDDLE.min(room / 4.0).copysign(gap));
        let (across, down) = (middle.x - from.x, middle.y - from.y);
        Ok(match down.abs() > bounds.height / 2.0 {
            true => Point { y: middle.y + further(down, bounds.height), ..middle },
            false => Point { x: middle.x + further(across, bounds.width), ..middle },
        })
    }

    async fn carry(&mut self, path: &[Point]) -> Result<()> {
        for &point in path {
            self.dispatch_input(self.exec.surface.point(point, &Gesture::DragMove, None)).await?;
        }
        Ok(())
    }
}

fn distance(a: Point, b: Point) -> f64 {
    (b.x - a.x).hypot(b.y - a.y)
}

/// The point that far along the way, and no further than its end.
fn toward(from: Point, to: Point, length: f64) -> Point {
    let share = (length / distance(from, to)).min(1.0);
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}
