//! Masks passwords in the parts of a reply that came from a page or an application.

use crate::command::Command;
use crate::reply::Reply;
use foveal_core::secrets::Masker;
use foveal_core::surface::SideEffects;

impl Reply {
    pub fn mask(&mut self, masker: &Masker, command: &Command) {
        if masker.is_empty() {
            return;
        }
        let asked = &command.texts();
        // Every field is named, so that a new one does not compile until it is placed here.
        #[rustfmt::skip]
        let Reply {
            error, url, title, target, dropped_on, value, options, result, elements, tabs, apps, text, console,
            changes, side_effects, note,
            // These are masked as they are made.
            legend: _, markdown: _, recording: _, steps: _, files: _,
            // These are foveal's own.
            step: _, ok: _, cause: _, action: _, event: _, session: _, app: _, pid: _, display: _, xauthority: _, output: _,
            overlay: _, auto_scoped: _, r#match: _, chosen_by: _, point: _, to: _, reformatted: _, scroll: _,
            count: _, omitted: _, monitors: _, image: _, sha256: _, crop: _, color: _, rgb: _, comparison: _,
            baseline: _, checks: _, path: _, cookies: _, origins: _, file: _, picture: _, console_log: _,
            settled: _, verified: _,
        } = self;
        let SideEffects {
            tabs_opened,
            downloads,
            console_errors,
            failed_requests,
            flashed,
            tabs_closed: _,
            remarks: _,
        } = side_effects;

        let windows = apps.iter_mut().flatten().flat_map(|app| &mut app.windows).map(|it| &mut it.title);
        let tabs =
            tabs.iter_mut().flatten().chain(tabs_opened).flat_map(|tab| [&mut tab.title, &mut tab.url]);
        let texts = url.iter_mut().chain(title).chain(options.iter_mut().flatten()).chain(flashed);
        let names = downloads.iter_mut().map(|it| &mut it.name);
        texts.chain(windows).chain(tabs).chain(names).for_each(|text| masker.mask(text));

        if let Some(value) = value {
            let (id, name) = target.as_ref().map(|it| (it.i, it.d.as_str())).unwrap_or_default();
            masker.mask_value(id, name, value);
        }
        let views = target.iter_mut().chain(dropped_on).chain(elements.iter_mut().flatten());
        views.for_each(|view| masker.mask_view(view));
        changes.iter_mut().for_each(|changes| masker.mask_changes(changes));
        console.iter_mut().chain([console_errors, failed_requests]).for_each(|lines| masker.mask_log(lines));
        text.iter_mut().for_each(|text| masker.mask_copy(text));
        result.iter_mut().for_each(|result| masker.mask_result(result));
        let causes = downloads.iter_mut().flat_map(|it| &mut it.cause);
        note.iter_mut().chain(causes).for_each(|message| masker.mask_message(message, asked));
        error.iter_mut().for_each(|error| masker.mask_error(error, asked));
    }
}
