//! `foveal calibrate`, against models that find the target in the picture they are sent.

use serde_json::{Value, json};

use crate::harness::Session;
use crate::harness::model::{Asked, ScriptedModel, streamed};

/// The middle of the red square, on a scale that `extent` gives for each side of the picture.
fn found(asked: &Asked, extent: fn(f64) -> f64) -> [f64; 2] {
    let ((x, y), (width, height)) = (asked.middle_of([220, 20, 20]), asked.picture().dimensions());
    [(x, width), (y, height)].map(|(at, side)| (at + 0.5) / f64::from(side) * extent(side.into()))
}

fn calibrated(model: &ScriptedModel, flags: &str) -> (i32, Value) {
    let outcome = Session::new().run(&format!("calibrate --format json {} {flags}", model.flags()));
    (outcome.status, outcome.json())
}

fn pointing(extent: fn(f64) -> f64, write: fn([f64; 2]) -> String) -> Value {
    let model = ScriptedModel::with(move |_, asked| write(found(asked, extent)));
    let (status, reply) = calibrated(&model, "--targets 4");
    assert_eq!((status, &reply["hits"]), (0, &json!(4)), "{reply}");
    assert!(reply["worst_error_px"].as_f64().unwrap() < 2.0, "{reply}");
    reply
}

#[test]
fn each_convention_is_recognised() {
    let norm =
        pointing(|_| 1000.0, |[x, y]| json!({"box_2d": [y - 9.0, x - 9.0, y + 9.0, x + 9.0]}).to_string());
    let image = pointing(|side| side, |[x, y]| format!("It is at ({x:.0}, {y:.0})."));
    let resized =
        pointing(|side| (side / 28.0).round() * 28.0, |[x, y]| format!("click(start_box='({x:.0},{y:.0})')"));
    for (reply, coords) in [(norm, "norm"), (image, "image"), (resized, "resized")] {
        assert_eq!(
            (&reply["flag"], &reply["note"]),
            (&json!(format!("--coords {coords}")), &Value::Null),
            "{reply}"
        );
        assert_eq!(reply["agrees"], coords == "norm");
    }
}

#[test]
fn swapped_axes_and_fractions_are_remarked_on() {
    let swapped = pointing(|_| 1000.0, |[x, y]| format!("[{y:.0}, {x:.0}]"));
    assert_eq!((&swapped["coords"], &swapped["swapped"]), (&json!("norm"), &json!(true)));
    let fractions = pointing(|_| 1.0, |[x, y]| format!("[{x:.3}, {y:.3}]"));
    assert!(fractions["note"].as_str().unwrap().contains("fractions"));
}

#[test]
fn a_model_between_image_and_resized_is_not_said_to_be_either() {
    let between = |side: f64| side.midpoint((side / 28.0).round() * 28.0);
    let model = ScriptedModel::with(move |_, asked| format!("{:.0?}", found(asked, between)));
    let (status, reply) = calibrated(&model, "");
    assert!(status == 0 && reply["note"].as_str().unwrap().contains("cannot be told apart"), "{reply}");
}

#[test]
fn constant_random_and_unreadable_answers_mean_that_it_cannot_point() {
    for (model, why) in [
        (ScriptedModel::saying(["(500, 500)"]), "same point"),
        (ScriptedModel::with(|at, _| format!("({}, {})", at * 7919 % 1000, at * 3571 % 1000)), "it hit"),
        (ScriptedModel::saying(["Near the top."]), "no point"),
        (ScriptedModel::responding(|_, _| streamed("(412, 2", "length")), "cut off"),
    ] {
        let (status, reply) = calibrated(&model, "--targets 4");
        assert_eq!((status, &reply["ok"], &reply["flag"]), (1, &json!(false), &Value::Null));
        assert!(reply["error"]["message"].as_str().unwrap().contains(why), "{reply}");
    }
}

#[test]
fn the_pictures_are_kept_as_sent_and_the_question_has_no_numbers() {
    let (session, model) = (Session::new(), ScriptedModel::saying(["No idea."]));
    let outcome = session.run(&format!("calibrate {} --targets 3 --out kept", model.flags()));
    assert!(outcome.text.starts_with("error: model_error: the model cannot point"), "{}", outcome.text);
    let last = &model.asked()[2];
    assert_eq!(last.pictures(), [std::fs::read(session.path("kept/target_03.png")).unwrap()]);
    assert!(!last.text().contains(|c: char| c.is_ascii_digit()));
}
