//! The ARIA patterns that have no native element, each worked by its visible label.

use crate::harness::Session;

#[test]
fn a_submenu_that_opens_on_hover_is_not_clicked_shut() {
    let session = Session::on(
        r#"<style>ul ul { position: absolute; background: white; margin: 0 } ul ul ul { left: 100%; top: 0 }
          li { position: relative; width: 90px } .site ul { display: none } .site li:hover > ul { display: block }</style>
        <ul class=site style=height:100px><li><a href=/away>Shop</a><ul><li><a href=/away>Tea</a>
          <ul><li><a id=green href=#>Green</a></ul></ul></ul>
        <ul role=menubar><li id=view><span role=menuitem aria-haspopup=true aria-expanded=false>View</span>
          <ul role=menu hidden><li role=menuitem id=zoom>Zoom</ul></ul><p>Text<br>under<br>the menus</p>
        <script>
          const [item, menu] = view.children, show = (isOpen) => (menu.hidden = !(item.ariaExpanded = isOpen));
          view.onmouseenter = () => setTimeout(show, 150, true);
          item.onclick = () => show(menu.hidden);
        </script>"#,
    );
    session.ok("menu 'Shop > Tea > Green'");
    session.ok("menu 'View > Zoom'");
    assert_eq!(session.seen(), ["green", "zoom"]);
}

#[test]
fn spin_buttons_and_tree_grids_are_worked_by_their_keys() {
    let session = Session::on(
        r#"<div role=spinbutton id=day aria-label=Day tabindex=0 aria-valuenow=1>1</div>
        <div role=spinbutton id=month aria-label=Month tabindex=0 aria-valuenow=1 aria-valuetext=February>February</div>
        <div role=spinbutton aria-label=Guests><input id=guests></div>
        <table role=treegrid><tr id=topic aria-expanded=false tabindex=-1><td>Lunch<td>Ada<tr hidden><td>Re: Soup<td>Bob</table>
        <script>
          const stepOf = ({ key }) => ({ ArrowUp: 1, ArrowDown: -1 })[key] ?? 0;
          day.onkeydown = (event) => (day.textContent = day.ariaValueNow = Math.min(9, +day.ariaValueNow + stepOf(event)));
          month.onkeydown = (event) => {
            month.ariaValueNow = (+month.ariaValueNow + stepOf(event) + 3) % 3;
            month.textContent = month.ariaValueText = ["January", "February", "March"][month.ariaValueNow];
          };
          topic.onkeydown = ({ key }) => (topic.nextSibling.hidden = !(topic.ariaExpanded = key == "ArrowRight"));
        </script>"#,
    );
    session.ok("type --target Day --text 4");
    session.ok("set-value --text Month --value January");
    session.ok("type --target Guests --text 2");
    session.fails("set-value --text Month --value Smarch", "value_mismatch");
    assert_eq!(
        session.eval("[day.textContent, month.textContent, guests.value]"),
        serde_json::json!(["4", "January", "2"])
    );
    session.fails("set-value --text Day --value 12", "value_mismatch");

    assert!(session.run("read").text.contains("collapsed"));
    session.ok("action --text Lunch --action expand");
    session.ok("assert --text 'Re: Soup'");
}

#[test]
fn lists_are_chosen_from_by_their_labels_and_may_stay_open() {
    let session = Session::on(
        r#"<style>[role=listbox] { position: absolute; background: white; margin: 0 } a { display: block }
          i { display: inline-block; width: 9px; height: 9px; background: green; visibility: hidden } .x i { visibility: visible }</style>
        <input placeholder=Metal> <span id=caption>Metal:</span>
        <button id=metal aria-haspopup=listbox aria-labelledby="caption metal">Tin</button>
        <ul role=listbox id=metals hidden><li role=option>Tin<li role=option>Zinc</ul>
        <div id=labels role=combobox aria-expanded=false>Labels</div>
        <div role=listbox id=list hidden><a href=#>Clear labels</a><a href=#><i></i>bug</a><a href=#><i></i>docs</a></div>
        <script>
          metal.onclick = () => (metals.hidden = !metals.hidden);
          metals.onclick = ({ target }) => ([metal.textContent, metals.hidden] = [target.textContent, true]);
          labels.onclick = () => (labels.ariaExpanded = !(list.hidden = !list.hidden));
          list.onclick = ({ target }) => target.children.length ? target.classList.toggle("x") : saw("cleared");
          const ticked = () => [...list.querySelectorAll(".x")].map((it) => it.textContent);
        </script>"#,
    );
    assert_eq!(session.ok("select --target Metal --option Zinc")["value"], "Zinc");
    assert!(session.run("read").text.contains(r#"combobox "Metal:" = "Zinc""#));
    for options in ["--option bug", "--option bug --option docs"] {
        assert!(session.ok(&format!("select --target Labels {options}"))["verified"].is_null());
    }
    assert_eq!(session.eval("[ticked(), list.hidden]"), serde_json::json!([["bug", "docs"], true]));
    session.seen();
    session.ok("click --text Labels");
    session.ok("click --text Labels");
    assert_eq!(session.seen(), ["labels", "labels"]);
}

#[test]
fn a_half_ticked_box_is_neither_checked_nor_unchecked() {
    let session = Session::on(
        r#"<label><input type=checkbox id=all> All</label>
        <div role=checkbox id=some aria-checked=mixed
          onclick="this.ariaChecked = { mixed: 'true', true: 'false', false: 'mixed' }[this.ariaChecked]">Some</div>
        <script>all.indeterminate = true</script>"#,
    );
    for name in ["All", "Some"] {
        let found = &session.ok(&format!("find --text {name}"))["elements"][0];
        assert!(found["mixed"] == true && found["s"].is_null(), "{found}");
        session.fails(&format!("assert --text {name} --checked false --timeout 0.1"), "assertion_failed");
        session.ok(&format!("action --text {name} --action uncheck"));
    }
    assert_eq!(
        session.eval("[all.indeterminate, all.checked, some.ariaChecked]"),
        serde_json::json!([false, false, "false"])
    );
    session.ok("set-value --text Some --value true");
    assert_eq!(session.eval("some.ariaChecked"), "true");
}

#[test]
fn a_list_holds_all_of_the_options_or_select_fails() {
    let options = "<li role=option aria-selected=false>Red<li role=option aria-selected=false>Green<li role=option aria-selected=false>Blue";
    let session = Session::on(&format!(
        r#"<ul id=paints role=listbox aria-label=Paints onclick="if (!event.ctrlKey) for (const it of children) it.ariaSelected = false; event.target.ariaSelected = true">{options}</ul>
        <ul role=listbox aria-label=Pair onclick="event.target.ariaSelected = true; firstElementChild.ariaSelected = !querySelector(':last-child[aria-selected=true]')">{options}</ul>"#
    ));
    session.ok("select --target Paints --option Red --option Blue");
    assert_eq!(session.eval("[...paints.children].map((it) => it.ariaSelected).join()"), "true,false,true");
    session.fails("select --target Pair --option Red --option Green --option Blue", "value_mismatch");
}

#[test]
fn a_command_in_the_middle_of_a_menu_path_is_not_run() {
    let session = Session::on(
        r#"<div role=menubar><button role=menuitem aria-haspopup=true onclick="list.hidden = false">File</button></div>
        <div id=list role=menu hidden style="position:absolute;background:#eee"><div id=remove role=menuitem>Delete</div></div>"#,
    );
    session.fails("menu 'File > Delete > Old ones'", "not_found");
    assert!(!session.seen().contains(&"remove".to_owned()));
}

#[test]
fn a_day_that_a_month_shows_twice_is_ambiguous() {
    let session = Session::on(
        "<table role=grid onclick='saw(1)'><tr><td>30<td>1<td tabindex=0>2<tr><td>3<td>4<td>5<tr><td>30<td>31<td>1</table>",
    );
    session.fails("click --text 1", "ambiguous");
}

#[test]
fn a_drop_that_the_page_refuses_fails() {
    let session = Session::on("<div draggable=true>Card</div><div style='margin-top:100px'>Nowhere</div>");
    session.fails("drag --from-text Card --to-text Nowhere", "value_mismatch");
}
