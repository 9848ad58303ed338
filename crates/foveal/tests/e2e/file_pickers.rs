//! Files that pass through folder fields, drop zones, the file system pickers and blobs.

use std::fs;

use crate::harness::Session;

fn with_files(html: &str) -> Session {
    let session = Session::on(html);
    fs::create_dir_all(session.path("photos/old")).unwrap();
    for (name, text) in [("photos/a.txt", "one"), ("photos/old/b.txt", "two")] {
        fs::write(session.path(name), text).unwrap();
    }
    session
}

#[test]
fn a_folder_goes_to_a_folder_field_and_files_to_a_drop_zone() {
    let session = with_files(
        r#"<label>Album <input type=file webkitdirectory
          onchange="saw([...this.files].map((it) => it.webkitRelativePath).sort().join())"></label>
        <label>One <input type=file></label>
        <p ondragover="event.preventDefault()" ondrop="event.preventDefault(); event.dataTransfer.files[0].text().then(saw)">Drop here</p>
        <p ondragover="event.preventDefault()" ondrop="event.preventDefault()">Deaf zone</p><p>Plain words</p>"#,
    );
    session.fails("upload photos/a.txt --target Album", "bad_input");
    session.fails("upload photos --target One", "bad_input");
    session.ok("upload photos");
    assert!(session.ok("upload photos/a.txt --target 'Drop here'")["verified"].is_null());
    assert_eq!(session.seen(), ["photos/a.txt,photos/old/b.txt", "one"]);
    session.fails("upload photos/a.txt --target 'Deaf zone'", "value_mismatch");
    session.fails("upload photos/a.txt --target 'Plain words'", "not_found");
}

#[test]
fn an_upload_that_the_page_discards_fails() {
    let session = with_files(
        r#"<label>Strict <input type=file onchange="log.append(`${this.files[0].name} is not a picture`); this.value = ''"></label>
        <label>Silent <input type=file onchange="this.value = ''"></label>
        <label>Pictures <input type=file accept="image/*, .svg" onchange="window.refused = this.files[0]; other.textContent = refused.name; this.value = ''"></label>
        <label>Keeping <input type=file onchange="window.kept = [...this.files]; this.value = ''"></label>
        <label>Listing <input type=file onchange="log.textContent = this.files[0].name; this.value = ''"></label><p id=log></p><p id=other></p>"#,
    );
    for name in ["Strict", "Silent", "Pictures"] {
        session.fails(&format!("upload photos/a.txt --target {name}"), "value_mismatch");
    }
    for name in ["Keeping", "Listing"] {
        session.ok(&format!("upload photos/a.txt --target {name}"));
    }
}

#[test]
fn a_chooser_that_was_left_open_gets_no_files_that_are_meant_for_another_place() {
    let session = with_files(
        r#"<button onclick="avatar.click()">Avatar</button><input id=avatar type=file hidden onchange="saw('wrong')">
        <p ondragover="event.preventDefault()" ondrop="event.preventDefault(); event.dataTransfer.files[0].text().then(saw)">Drop here</p>
        <p ondragover="event.preventDefault()" ondrop="event.preventDefault(); log.append(event.dataTransfer.files[0].type + ' is not allowed')">Pictures</p><p id=log></p>"#,
    );
    session.ok("click --text Avatar");
    session.seen();
    session.ok("upload photos/a.txt --target 'Drop here'");
    assert_eq!(session.seen(), ["one"]);
    session.fails("upload photos/a.txt --target Pictures", "value_mismatch");
}

#[test]
fn the_file_system_pickers_upload_and_download() {
    let session = with_files(
        r#"<button onclick="openFile()">Open</button><button onclick="openFolder()">Folder</button>
        <button onclick="save()">Export</button>
        <script>
          async function openFile() {
            const [handle] = await showOpenFilePicker();
            saw(`${handle instanceof FileSystemFileHandle} ${handle.name} ${await (await handle.getFile()).text()}`);
          }
          async function openFolder() {
            const folder = await showDirectoryPicker(), old = await folder.getDirectoryHandle("old");
            for await (const file of old.values()) saw(`${folder.name} ${await (await file.getFile()).text()}`);
          }
          async function save() {
            const stream = await (await showSaveFilePicker({ suggestedName: "a.csv" })).createWritable();
            await stream.write("a,?");
            await stream.write({ type: "write", position: 2, data: new Uint8Array([98]) });
            await stream.close();
          }
        </script>"#,
    );
    session.ok("upload photos/a.txt --target Open");
    session.ok("upload photos --target Folder");
    assert_eq!(session.seen(), ["true a.txt one", "photos two"]);
    session.ok("download --text Export --out .");
    assert_eq!(fs::read_to_string(session.path("a.csv")).unwrap(), "a,b");
}

#[test]
fn a_pdf_in_a_blob_is_saved_and_read() {
    let session = Session::on("<h1>Invoice 17</h1><p>Total due 42.50</p>");
    session.ok("pdf --out made.pdf");
    let made = fs::read(session.path("made.pdf")).unwrap();
    session.show(&format!(
        "<button onclick=\"window.open(window.URL.createObjectURL(new Blob([new Uint8Array({made:?})], {{ type: 'application/pdf' }})))\">View</button>"
    ));
    session.ok("download --text View --out saved.pdf");
    session.ok("tab 2");
    session.ok("wait --text 'Total due 42.50'");
    let text = session.ok("markdown")["markdown"].as_str().unwrap().to_owned();
    assert!(text.contains("Invoice 17") && text.contains("Total due 42.50"), "{text}");
    session.ok("pdf --out again.pdf");
    for name in ["saved.pdf", "again.pdf"] {
        assert_eq!(fs::read(session.path(name)).unwrap(), made, "{name}");
    }
}
