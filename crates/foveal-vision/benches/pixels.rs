//! The two goals, decoding aside: heat and markers on 512x288 in 2 ms, and a diff of 1440x900 in 10 ms.

#[allow(dead_code, reason = "shared with the tests, which use the rest")]
#[path = "../tests/vision/sketch.rs"]
mod sketch;

use divan::Bencher;
use foveal_core::geometry::{Point, Rect, Size};
use foveal_vision::{DiffOptions, PointerAction, draw_heat, draw_markers};
use sketch::{BLACK, Sketch, WHITE};

fn main() {
    divan::main();
}

/// A header over a full table, whose cells are moved by `dx` and `dy`.
fn page(dx: f32, dy: f32) -> Sketch {
    let mut page = Sketch::new(1440, 900, WHITE);
    page.fill(Rect::new(0.0, 0.0, 1440.0, 60.0), [30, 50, 80]);
    for row in 0..26u8 {
        let baseline = 90.0 + 30.0 * f32::from(row) + dy;
        page.fill(Rect::new(20.0, f64::from(baseline) + 10.0, 1400.0, 1.0), [210; 3]);
        for column in 0..6u8 {
            let left = 30.0 + 230.0 * f32::from(column) + dx;
            page.text(&format!("Order {row}{column}, sent today"), (left, baseline), BLACK);
        }
    }
    page
}

#[divan::bench(args = ["one click", "three clicks and a long drag"])]
fn heat_and_markers(bencher: Bencher, case: &str) {
    let at = |x, y| Point { x, y };
    let actions = [
        PointerAction::Click(at(100.0, 80.0)),
        PointerAction::DoubleClick(at(250.0, 90.0)),
        PointerAction::RightClick(at(420.0, 70.0)),
        PointerAction::Drag(at(50.0, 240.0), at(460.0, 170.0)),
    ];
    let actions = if case == "one click" { &actions[..1] } else { &actions };
    let picture = page(0.0, 0.0).picture().fitted(Size { width: 512, height: 512 }).cropped(0, 0, 512, 288);
    bencher.with_inputs(|| picture.clone()).bench_refs(|picture| {
        draw_heat(picture, actions, &[]);
        draw_markers(picture, actions);
    });
}

#[divan::bench(args = ["same", "one word", "scrolled", "every pixel", "all text moved 0.3 px"])]
fn diff(bencher: Bencher, case: &str) {
    let mut after = page(0.0, 0.0);
    let before = after.picture();
    match case {
        "one word" => after.text("Paid", (200.0, 300.0), BLACK),
        "scrolled" => after = page(0.0, 13.0),
        "every pixel" => after.fill(Rect::new(0.0, 0.0, 1440.0, 900.0), [120, 160, 120]),
        "all text moved 0.3 px" => after = page(0.3, 0.0),
        _ => {}
    }
    let after = after.picture();
    bencher.bench(|| foveal_vision::diff(&before, &after, &DiffOptions::default()));
}
