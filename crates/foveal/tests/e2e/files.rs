//! Uploads, downloads, Markdown, PDF, and what goes wrong on the page meanwhile.

use std::fs;

use serde_json::json;

use crate::harness::{Response, Session};

#[test]
fn files_reach_a_field_a_hidden_field_or_a_chooser() {
    let session = Session::on(
        "<script>const got = async (field) => { for (const file of field.files) saw(`${file.name} ${await file.text()}`) }</script>
         <label>Report <input type=file onchange='got(this)'></label>
         <input class=unseen type=file multiple hidden onchange='got(this)'><button onclick='previousElementSibling.click()'>Add photos</button>
         <button onclick='const it = document.createElement(`input`); it.type = `file`; it.onchange = () => got(it); it.click()'>Import</button>
         <button>Dead</button>",
    );
    fs::write(session.path("ä b.txt"), "one").unwrap();
    fs::write(session.path("c.txt"), "two").unwrap();
    let arrives = |line: &str, files: &[&str]| {
        session.ok(line);
        session.ok("eval 'new Promise((done) => { const check = () => seen.length ? setTimeout(done, 50) : setTimeout(check); check() })'");
        assert_eq!(session.seen(), files, "{line}");
    };
    arrives("upload 'ä b.txt' --target Report", &["ä b.txt one"]);
    arrives("upload c.txt --selector .unseen", &["c.txt two"]);
    arrives("upload 'ä b.txt' c.txt --target 'Add photos'", &["ä b.txt one", "c.txt two"]);
    assert!(session.ok("click --text Import")["note"].as_str().unwrap().contains("upload FILE"));
    arrives("upload c.txt", &["c.txt two"]);

    session.fails("upload c.txt", "ambiguous");
    session.fails("upload c.txt c.txt --target Report", "bad_input");
    session.fails("upload missing.txt --target Report", "io");
    session.fails("upload . --target Report", "bad_input");
    session.fails("upload c.txt --target Dead", "not_found");
    assert!(session.seen().is_empty());
}

#[test]
fn downloads_get_safe_names_and_overwrite_nothing() {
    let session = Session::new();
    let attachment = |path: &str, name: &'static str| {
        session.site.handle(path, move |_| {
            Response::new(200, "a,b")
                .header("Content-Disposition", &format!("attachment; filename=\"{name}\""))
        });
    };
    attachment("/report", "report.csv");
    attachment("/climb", "../../.bashrc");
    session.show(
        "<a href=/report>Export</a> <a href=/climb>Climb</a> <a href=/report target=_blank>In a tab</a> <a href=/missing download>Broken</a> <button>Dead</button>
         <button onclick='Object.assign(document.createElement(`a`), { href: window.URL.createObjectURL(new Blob([`made`])), download: `note.txt` }).click()'>Make</button>",
    );
    fs::create_dir(session.path("out")).unwrap();
    fs::write(session.path("out/report.csv"), "mine").unwrap();
    for (flags, name) in [
        ("Export --out out", "out/report (1).csv"),
        ("'In a tab' --out out/report.csv", "out/report (2).csv"),
    ] {
        assert_eq!(session.ok(&format!("download --text {flags}"))["path"], json!(session.path(name)));
        assert_eq!(fs::read_to_string(session.path(name)).unwrap(), "a,b");
    }
    assert_eq!(fs::read_to_string(session.path("out/report.csv")).unwrap(), "mine");

    for (name, content) in [("Climb", "a,b"), ("Make", "made")] {
        let reply = session.ok(&format!("click --text {name}"));
        let path =
            std::path::Path::new(reply["downloads"][0]["path"].as_str().unwrap_or_else(|| panic!("{reply}")));
        assert_eq!(path.parent().unwrap(), session.path("home/sessions/test/downloads"));
        assert!(!path.file_name().unwrap().to_str().unwrap().starts_with('.'));
        assert_eq!(fs::read_to_string(path).unwrap(), content);
    }
    session.fails("download --text Broken", "io");
    let direct = session.ok(&format!("open {} --downloads mine", session.site.url("/report")));
    assert_eq!(direct["downloads"][0]["path"], json!(session.path("mine/report.csv")), "{direct}");
    assert_eq!(session.fails("download --text Dead --timeout 0.5", "timeout")["acted"], "yes");
}

#[test]
fn markdown_holds_what_is_shown_and_marks_its_cut() {
    let session = Session::on(
        "<h1>Title</h1><p>Some <b>bold</b> and a <a href=/there>link</a>.</p><p hidden>ghost</p><ul><li>One<li>Two</ul>
         <table id=t><thead><tr><th>A<th>B<tbody><tr><td>1<td>2</table><div id=host></div><iframe srcdoc='<p>Framed'></iframe>
         <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<p>Shadowed'</script>",
    );
    let table = "| A | B |\n| - | - |\n| 1 | 2 |";
    let link = session.site.url("/there");
    let whole = format!(
        "# Title\n\nSome **bold** and a [link]({link}).\n\n- One\n- Two\n\n{table}\n\nShadowed\n\n* * *\n\nFramed\n"
    );
    assert_eq!(session.ok("markdown")["markdown"], whole);
    assert_eq!(session.ok("markdown --selector '#t'")["markdown"], format!("{table}\n"));

    session.eval("document.body.innerHTML = '<p>語 words</p>'.repeat(9000)");
    let cut = session.ok("markdown");
    assert!(
        cut["markdown"].as_str().unwrap().len() <= 32_001
            && cut["omitted"]["count"].as_u64().unwrap() > 60_000
    );
    session.ok("markdown --out page.md");
    assert_eq!(fs::read_to_string(session.path("page.md")).unwrap().matches("語 words").count(), 9000);
}

#[test]
fn markdown_keeps_each_cell_in_its_column_and_each_figure_its_meaning() {
    let session = Session::new();
    for (html, lines) in [
        (
            "<table><tr><th>Name<th>Age<tr><th scope=row>Ada<td>36<tr><td hidden>x<th>Total<th>36</table>",
            ["| Name | Age |", "| Ada | 36 |", "| Total | 36 |"].as_slice(),
        ),
        (
            "<table><thead><tr><th rowspan=2>Team<th colspan=2>Q1<tr><th>Jan<th>Feb
             <tbody><tr><td rowspan=2>Red<td>1<td>2<tr><td>3<td>4</table>",
            &["| Team | Q1 | |", "| Team | Jan | Feb |", "| Red | 1 | 2 |", "| Red | 3 | 4 |"],
        ),
        (
            "<table><caption>Order</caption><tr><th>Number<td>1234<tr><th>Status<td>Sent</table>",
            &["Order", "| | |", "| Number | 1234 |", "| Status | Sent |"],
        ),
        (
            "<style>b::before { content: 'Sold out' }</style><p><input type=checkbox checked> Paid <input value=Ada>
             <input type=password value=abc> <svg aria-label=late></svg> <b></b>",
            &["☑ Paid Ada late **Sold out**"],
        ),
        ("<table><tr><td>Tea<td>2<tr><td>Milk<td>1</table>", &["Tea 2", "Milk 1"]),
        (
            "<p><del>€20</del> <i style='text-decoration: line-through'>€15</i> €10 for 10<sup>3</sup><ol start=5><li>Go</ol>",
            &["~~€20~~ *~~€15~~* €10 for 10^3", "5. Go"],
        ),
    ] {
        session.show(html);
        let reply = session.ok("markdown");
        let all =
            reply["markdown"].as_str().unwrap().lines().filter(|it| !it.is_empty() && !it.starts_with("| -"));
        assert_eq!(all.map(foveal_core::text::one_line).collect::<Vec<_>>(), lines);
    }
}

#[test]
fn a_file_that_the_browser_would_only_show_is_downloaded() {
    let session = Session::on("<p>Manual");
    session.ok("pdf --out made.pdf");
    let pdf = fs::read(session.path("made.pdf")).unwrap();
    for (name, kind, bytes) in [("a.pdf", "application/pdf", pdf), ("a.txt", "text/plain", b"plain".to_vec())]
    {
        let body = bytes.clone();
        session.site.handle(&format!("/{name}"), move |_| {
            Response::new(200, body.clone()).header("Content-Type", kind)
        });
        session.show(&format!("<a href=/{name}>Get</a>"));
        session.ok(&format!("download --text Get --out {name}"));
        assert_eq!(fs::read(session.path(name)).unwrap(), bytes, "{name}");
    }
}

#[test]
fn a_pdf_has_the_pages_of_the_document() {
    let session = Session::on("<p style='break-after:page'>One</p><p>Two</p>");
    session.ok("pdf --out page.pdf");
    let pdf = String::from_utf8_lossy(&fs::read(session.path("page.pdf")).unwrap()).into_owned();
    assert!(pdf.starts_with("%PDF-") && pdf.contains("/Count 2") && pdf.trim_end().ends_with("%%EOF"));
}

#[test]
fn new_console_errors_and_failed_requests_are_in_the_reply_once() {
    let session = Session::on(
        "<button onclick='console.log(`fine`); console.error(`Bad`, 7); fetch(`/missing`); fetch(`http://127.0.0.1:1/`).catch(() => {}); nope()'>Break</button>
         <button onclick='for (let i = 0; i < 50; i++) console.error(i)'>Flood</button><button>Dead</button>",
    );
    let reply = session.ok("click --text Break");
    assert_eq!(reply["console_errors"], json!(["Bad 7", "Uncaught ReferenceError: nope is not defined"]));
    let failed = [
        format!("GET {}: 404 (request 2): not here", session.site.url("/missing")),
        "GET http://127.0.0.1:1/: net::ERR_UNSAFE_PORT (request 3)".to_owned(),
    ];
    let mut lines: Vec<String> = serde_json::from_value(reply["failed_requests"].clone()).unwrap();
    lines.sort_by_key(|line| line.contains("net::"));
    assert_eq!(lines, failed);
    let quiet = session.ok("click --text Dead");
    assert!(quiet["console_errors"].is_null() && quiet["failed_requests"].is_null());
    assert_eq!(session.ok("click --text Flood")["console_errors"][5], "… and 45 more");
}

#[test]
fn a_full_disk_or_an_unwritable_folder_is_an_error_that_damages_nothing() {
    let session = Session::on("<h1>Page</h1>");
    fs::write(session.path("file"), "kept").unwrap();
    for command in ["screenshot --out", "look --out", "pdf --out", "markdown --out", "save-state"] {
        assert!(
            session.fails(&format!("{command} /dev/full"), "io")["message"]
                .as_str()
                .unwrap()
                .contains("No space left")
        );
        session.fails(&format!("{command} file/inside"), "io");
    }
    assert_eq!(fs::read_to_string(session.path("file")).unwrap(), "kept");

    // A limit on file size stops a write part of the way, as a full disk does.
    session.ok("screenshot --out a.png");
    fs::write(session.path("earlier.png"), "earlier").unwrap();
    let script = format!(
        "trap '' XFSZ; ulimit -f 1; {} diff a.png a.png --out earlier.png",
        env!("CARGO_BIN_EXE_foveal")
    );
    let outcome = crate::harness::Outcome::of(
        std::process::Command::new("bash").args(["-c", &script]).current_dir(session.path("")),
    );
    assert!(outcome.status == 2 && outcome.text.starts_with("error: io: "), "{}", outcome.text);
    assert_eq!(fs::read_to_string(session.path("earlier.png")).unwrap(), "earlier");
    assert!(
        !fs::read_dir(session.path("")).unwrap().any(|it| it
            .unwrap()
            .file_name()
            .to_string_lossy()
            .ends_with(".part"))
    );

    let homeless = crate::harness::Outcome::of(
        session.command("open about:blank").env("FOVEAL_HOME", session.path("file/home")),
    );
    assert!(homeless.status == 1 && homeless.text.contains("FOVEAL_HOME"), "{}", homeless.text);
}

#[test]
fn a_web_page_in_place_of_a_download_is_a_failure_and_does_not_take_the_files_name() {
    const ERROR: &str = "\n<!DOCTYPE html><title>Sign in</title><p>Your session has expired";
    let session = Session::new();
    let page = |name: &str, body: &'static str| {
        session.site.handle("/file", move |_| Response::new(200, body).header("Content-Type", "text/html"));
        session.show(&format!("<a href=/file download={name}>Export</a>"));
    };
    for (name, flags) in
        [("report.csv", ""), ("report.pdf", "--out saved"), ("export", "--out saved/report.xls")]
    {
        page(name, ERROR);
        let error = session.fails(&format!("download --text Export {flags}"), "io");
        let kept = error["message"].as_str().unwrap().rsplit_once("it is at ").unwrap().1;
        assert!(kept.ends_with(".html") && fs::read_to_string(kept).unwrap() == ERROR, "{error}");
        assert!(
            !session.path("saved").exists()
                && !session.path("home/sessions/test/downloads").join(name).exists()
        );
    }
    assert_eq!(session.ok("click --text Export")["downloads"][0]["state"], "done");
    page("report.csv", ERROR);
    assert_eq!(session.ok("click --text Export")["downloads"][0]["state"], "failed");
    for (name, body) in
        [("page.html", ERROR), ("sheet.xls", "<html><table><tr><td>1"), ("tags.csv", "<b>,bold")]
    {
        page(name, body);
        assert_eq!(
            fs::read_to_string(session.ok("download --text Export")["path"].as_str().unwrap()).unwrap(),
            body
        );
    }
}
