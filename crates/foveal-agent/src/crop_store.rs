//! `crop.json`: the crop that the user last chose for each surface, at each of its sizes.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::text_file::read_text;
use foveal_os::write_whole;
use serde::Deserialize;
use serde_json::{Value, json};

const VERSION: u64 = 1;
const LARGEST_FILE: usize = 4 << 20;

pub struct CropStore(PathBuf);

/// Entries stay as JSON, so that a damaged one does not spoil the others.
enum Content {
    Entries(Vec<Value>),
    Damaged,
}

impl CropStore {
    pub fn under(home: &Path) -> Self {
        Self(home.join("crop.json"))
    }

    fn read(&self) -> Result<Content> {
        let (name, file) = (self.0.display().to_string(), File::open(&self.0));
        if file.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(Content::Entries(Vec::new()));
        }
        let text = read_text(file, &name, LARGEST_FILE).unwrap_or_default();
        let mut whole: Value = serde_json::from_str(&text).unwrap_or_default();
        match (whole["version"].as_u64(), whole.get_mut("crops").map(Value::take)) {
            (Some(VERSION), Some(Value::Array(entries))) => Ok(Content::Entries(entries)),
            (Some(version), _) if version > VERSION => Err(Error::bad_input(
                format!("{name} has version {version}, and this foveal reads version {VERSION}"),
                "use the foveal that wrote it, or delete it",
            )),
            _ => Ok(Content::Damaged),
        }
    }

    /// Returns the saved crop. It is stored relative to `extent`, the surface's bounds, since a window may move.
    pub fn find(&self, surface: &str, extent: Rect) -> Result<Option<Rect>> {
        let unusable = |why: String| Error::bad_input(why, "drag a new one");
        let damaged = || unusable(format!("{} is damaged", self.0.display()));
        let Content::Entries(mut entries) = self.read()? else { return Err(damaged()) };
        entries.retain(|entry| entry["surface"] == surface);
        let Some(entry) = entries.iter().find(|entry| entry["size"] == size(extent)) else {
            let Rect { width, height, .. } = extent;
            let why =
                format!("the crop for {surface} was made at another size, and does not fit {width}x{height}");
            return if entries.is_empty() { Ok(None) } else { Err(unusable(why)) };
        };
        Ok(Some(Rect::deserialize(&entry["crop"]).map_err(|_| damaged())?.moved(extent.x, extent.y)))
    }

    /// Saves a crop. `None` removes the surface's crops at all sizes.
    pub fn save(&self, surface: &str, extent: Rect, crop: Option<Rect>) -> Result<()> {
        let failed = |error| Error::io(format!("write {}", self.0.display()), error);
        // Another run may be saving its crop at the same time.
        let lock_file = File::create(self.0.with_extension("lock")).map_err(failed)?;
        lock_file.lock().map_err(failed)?;
        let mut entries = match self.read()? {
            Content::Entries(entries) => entries,
            Content::Damaged => {
                fs::rename(&self.0, self.0.with_extension("json.damaged")).map_err(failed)?;
                Vec::new()
            }
        };
        entries
            .retain(|entry| entry["surface"] != surface || (crop.is_some() && entry["size"] != size(extent)));
        let from_the_corner = crop.map(|crop| crop.moved(-extent.x, -extent.y).rounded());
        entries.extend(
            from_the_corner.map(|crop| json!({"surface": surface, "size": size(extent), "crop": crop})),
        );
        write_whole(&self.0, format!("{}\n", json!({"version": VERSION, "crops": entries})).as_bytes())
    }
}

fn size(extent: Rect) -> Value {
    json!(extent.rounded()[2..])
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: Rect = Rect::new(100.0, 50.0, 800.0, 600.0);
    const CROP: Rect = Rect::new(110.0, 70.0, 300.0, 200.0);

    #[test]
    fn a_crop_follows_its_window_and_is_not_used_at_another_size() {
        let home = tempfile::tempdir().unwrap();
        let crops = CropStore::under(home.path());
        crops.save("editor", WINDOW, Some(CROP)).unwrap();
        assert_eq!(crops.find("editor", WINDOW.moved(5.0, 5.0)), Ok(Some(CROP.moved(5.0, 5.0))));
        assert_eq!(crops.find("desktop", WINDOW), Ok(None));
        assert!(crops.find("editor", WINDOW.padded(10.0)).is_err());
        crops.save("editor", WINDOW, None).unwrap();
        assert_eq!(crops.find("editor", WINDOW), Ok(None));
    }

    #[test]
    fn damage_loses_nothing_that_was_there() {
        let home = tempfile::tempdir().unwrap();
        let crops = CropStore::under(home.path());
        let entry =
            |surface: &str, crop: Value| json!({"surface": surface, "size": [800, 600], "crop": crop});
        let entries = json!([7, entry("bad", "?".into()), entry("good", json!([10, 20, 300, 200]))]);
        fs::write(&crops.0, json!({"version": 1, "crops": entries}).to_string()).unwrap();
        assert!(crops.find("bad", WINDOW).is_err());
        crops.save("bad", WINDOW, Some(CROP)).unwrap();
        assert_eq!(["bad", "good"].map(|it| crops.find(it, WINDOW)), [Ok(Some(CROP)), Ok(Some(CROP))]);

        fs::write(&crops.0, "{\"version\": 1, \"cro").unwrap();
        crops.save("new", WINDOW, Some(CROP)).unwrap();
        assert_eq!(fs::read(home.path().join("crop.json.damaged")).unwrap(), b"{\"version\": 1, \"cro");

        fs::write(&crops.0, "{\"version\": 2}").unwrap();
        assert!(crops.save("new", WINDOW, Some(CROP)).is_err());
        assert_eq!(fs::read(&crops.0).unwrap(), b"{\"version\": 2}");
    }
}
