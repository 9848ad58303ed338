//! `foveal schema`, held against real replies.

use serde_json::Value;

use crate::harness::Session;

/// The schemas that a value must meet, with each reference followed.
fn parts<'a>(all: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
    let referred =
        schema["$ref"].as_str().map(|path| all.pointer(&path[1..]).unwrap_or_else(|| panic!("no {path}")));
    let inner = ["allOf", "anyOf"].into_iter().flat_map(|key| schema[key].as_array().into_iter().flatten());
    referred.into_iter().chain(inner).flat_map(|it| parts(all, it)).chain([schema]).collect()
}

#[test]
fn each_field_of_a_reply_is_in_its_commands_schema() {
    let session = Session::on(
        "<button>Go</button><input aria-label=Name><select aria-label=Size><option>S<option>L</select>
         <a href='data:,x' download=x.txt>Get</a><p style='height: 3000px'>Long",
    );
    let all = session.run("schema").json();
    for line in [
        "read",
        "find --text Go",
        "list",
        "click --text Go",
        "type --target Name --text Ada",
        "select --target Size --option L",
        "drag --from-text Go --to-text Name",
        "download --text Get",
        "scroll down",
        "eval null",
        "tab 1",
        "reload",
        "look --out a.png",
        "diff a.png a.png",
        "assert --text Long --looks-like b.png --update",
        "pixel 1,1",
        "crop",
        "console",
        "markdown",
        "pdf",
        "save-state state.json",
        "open about:blank",
    ] {
        let command = &all["commands"][line.split(' ').next().unwrap()];
        assert!(command["keys"]["properties"]["timeout"].is_object(), "{line}");
        let (reply, parts) = (session.ok(line), parts(&all, &command["result"]));
        for key in reply.as_object().unwrap().keys() {
            assert!(parts.iter().any(|it| it["properties"].get(key).is_some()), "`{line}` has {key}");
        }
        for key in parts.iter().flat_map(|it| it["required"].as_array().into_iter().flatten()) {
            assert!(reply.get(key.as_str().unwrap()).is_some(), "`{line}` lacks {key}");
        }
    }
    assert!(
        parts(&all, &all["commands"]["click"]["result"])
            .iter()
            .all(|it| it["properties"]["scroll"].is_null())
    );
}
