//! The step `for-each`, and the replies of steps in the text format.

use crate::harness::Session;

/// Cards with no roles, which are all drawn anew after each change.
const ORDERS: &str = "<button onclick=saw('toolbar')>Delete</button> <button>Draft</button><div></div><p role=status id=said></p>
    <dialog><button onclick='finish()'>Confirm</button></dialog>
    <script>
      let finish, ask = document.querySelector('dialog'), orders = [['Ann', 'Draft'], ['Bob', 'Paid'], ['Cem', 'Draft'], ['Dee', 'Not draft'], ['Eve', 'Draft']];
      const draw = () => document.querySelector('div').innerHTML = orders.map(([name, state], at) => `<div style='display: flex; gap: 20px'>
        <span>${at + 1}</span><span>${name}</span><span>${state}</span>${name == 'Eve' ? '' : `<button onclick=drop(${at})>Delete</button>`}
        <button onclick=send(${at})>Send</button></div>`).join('');
      const drop = (at) => { saw('delete ' + orders.splice(at, 1)[0][0]); draw() };
      const send = (at) => {
        ask.showModal();
        finish = () => { saw('send ' + orders[at][0]); said.textContent = 'Sent to ' + orders[at][0]; orders[at][1] = 'Sent'; ask.close(); draw() };
      };
      draw();
    </script>";

fn play(session: &Session, steps: &str) -> String {
    std::fs::write(session.path("steps.yaml"), steps).unwrap();
    session.run("do steps.yaml").text
}

#[test]
fn the_steps_run_in_each_matching_row_and_in_the_dialog_that_they_open() {
    let session = Session::on(ORDERS);
    let reply = play(
        &session,
        "- for-each: Draft\n  steps: [click: Send, click: Confirm, wait: Sent to, assert: Sent]",
    );
    assert_eq!(session.seen(), ["send Ann", "send Cem", "send Eve"], "{reply}");
    assert!(reply.starts_with("ok: do") && reply.contains("Eve | Sent"), "{reply}");
    assert_eq!(reply.matches("status: Sent to Eve").count(), 1, "{reply}");
}

#[test]
fn a_name_that_the_row_lacks_never_reaches_another_row_or_the_toolbar() {
    let session = Session::on(ORDERS);
    let reply = play(&session, "- for-each: Draft\n  steps: [click: {text: Delete, timeout: 0.2}]");
    assert_eq!(session.seen(), ["delete Ann", "delete Cem"]);
    assert!(reply.starts_with("error: not_found: row 3 of 3: step 2"), "{reply}");
}

#[test]
fn no_match_is_an_answer_and_the_end_leaves_out_what_a_step_showed() {
    let session = Session::on(ORDERS);
    let reply = play(
        &session,
        "- find: Nobody\n- for-each: Nobody\n  steps: [click: Delete]\n- click: {text: Send, row: Ann}\n- click: Confirm\n- read",
    );
    assert!(reply.starts_with("ok: do") && reply.matches("count: 0").count() == 2, "{reply}");
    assert_eq!(reply.matches("Ann | Sent").count(), 1, "{reply}");
}

#[test]
fn a_text_that_passes_to_another_row_does_not_lead_the_steps_there() {
    let session = Session::on(
        "<ul></ul><script>
          const queue = [['Ann', 'Draft'], ['Bob', 'Paid'], ['Cy', 'Draft']];
          const draw = () => document.querySelector('ul').innerHTML = queue.map(([name, state], at) =>
            `<li><b>${at ? 'Queued' : 'Next up'}</b><div>${name}</div><div>${state}</div>
             <button onclick='queue.push(...queue.splice(${at}, 1)); draw()'>Defer</button><button onclick=saw('${name}')>Send</button>`).join('');
          draw();
        </script>",
    );
    let reply = play(&session, "- for-each: Draft\n  steps: [click: Defer, click: Send]");
    assert_eq!(session.seen(), ["Ann", "Cy"], "{reply}");
}
