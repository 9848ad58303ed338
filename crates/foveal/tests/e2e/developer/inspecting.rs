//! `inspect`.

use serde_json::json;

use crate::harness::Session;

#[test]
fn an_element_has_its_attributes_styles_box_overflow_and_contrast() {
    let session = Session::on(
        "<div style='background: rgb(0 0 0 / 0.2)'><button class='a b' data-n=3 style='position: absolute; left: 10px; top: 20px; width: 80px; height: 30px;
           color: #777; background: white; --accent: teal'>Save</button><p style='margin-top: 80px; color: black'>Shaded</p></div>
         <p style='width: 50px; overflow: hidden; white-space: nowrap; font: 20px monospace'>A long line that is cut</p>
         <p style='width: 2000px'>Too wide</p><p id=gone style='display: none'>Unseen</p>
         <input type=password aria-label=Password value=otter-9-moons>",
    );
    let save = session.ok("inspect --text Save --style position --style=--accent");
    assert_eq!(
        (&save["tag"], &save["attributes"]["class"], &save["attributes"]["data-n"]),
        (&json!("button"), &json!("a b"), &json!("3"))
    );
    assert_eq!(save["styles"], json!({"position": "absolute", "--accent": "teal"}));
    assert_eq!(save["box"], json!([10.0, 20.0, 80.0, 30.0]));
    assert_eq!((&save["contrast"]["ratio"], &save["contrast"]["level"]), (&json!(4.47), &json!("none")));
    let shaded = session.ok("inspect --text Shaded");
    assert_eq!(
        (&shaded["contrast"]["background"], &shaded["styles"]["color"]),
        (&json!("#cccccc"), &json!("rgb(0, 0, 0)"))
    );

    let cut = session.ok("inspect --text 'A long line'")["overflow"].clone();
    assert!(cut["x"].as_u64() > Some(200) && cut["clipped"] == true, "{cut}");
    assert_eq!(session.ok("inspect --text 'Too wide'")["overflow"]["beyond_viewport"], true);
    assert!(session.ok("inspect --selector '#gone'")["hidden"].as_str().unwrap().contains("display"));
    assert!(!session.run("inspect --text Password").text.contains("otter"));
    session.fails("inspect --text Save --style colour", "bad_input");
    session.fails("inspect --text Nothing", "not_found");
}
