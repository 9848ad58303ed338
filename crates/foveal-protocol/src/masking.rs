//! Masks passwords in the parts of a reply that came from a page or an application.
//!
//! The patterns here name every field, so a new field does not compile until it is masked or marked as safe.

use foveal_core::secrets::Masker;
use foveal_core::surface::{SideEffects, TabInfo};

use crate::command::Command;
use crate::reply::{CommandResult, Reply};
use crate::results::*;

impl Reply {
    pub fn mask(&mut self, masker: &Masker, command: &Command) {
        if masker.is_empty() {
            return;
        }
        let asked = &texts_of(command);
        self.note.iter_mut().for_each(|note| masker.mask_message(note, asked));
        self.log.iter_mut().flatten().for_each(|line| masker.mask_message(line, &[]));
        self.error.iter_mut().for_each(|error| masker.mask_error(error, asked));
        self.late_changes.iter_mut().for_each(|changes| masker.mask_changes(changes));
        self.reverted.iter_mut().for_each(|view| masker.mask_view(view));
        let (mask, mask_view) = (|text| masker.mask(text), |view| masker.mask_view(view));
        match &mut self.result {
            CommandResult::Action(result) => mask_action(masker, result, asked),
            CommandResult::Read(ReadResult { url, title, elements, overlay: _, omitted: _ }) => {
                url.iter_mut().chain(title).for_each(mask);
                elements.iter_mut().for_each(mask_view);
            }
            CommandResult::Find(FindResult { elements, overlay: _, count: _, omitted: _ }) => {
                elements.iter_mut().for_each(mask_view)
            }
            CommandResult::List(ListResult { tabs, apps, monitors: _ }) => {
                mask_tabs(masker, tabs.iter_mut().flatten());
                let windows = apps.iter_mut().flatten().flat_map(|app| &mut app.windows);
                windows.map(|it| &mut it.title).for_each(mask);
            }
            CommandResult::Expect(ExpectResult {
                url,
                title,
                target,
                r#match: _,
                count: _,
                comparison: _,
                baseline: _,
                verified: _,
            }) => {
                url.iter_mut().chain(title).for_each(mask);
                target.iter_mut().for_each(mask_view);
            }
            // An outline, a legend and Markdown are masked as they are made.
            CommandResult::Picture(PictureResult {
                url,
                title,
                legend: _,
                overlay: _,
                image: _,
                sha256: _,
                path: _,
            }) => {
                url.iter_mut().chain(title).for_each(mask);
            }
            CommandResult::Markdown(MarkdownResult { url, markdown: _, omitted: _, path: _ }) => mask(url),
            // A table's cells are masked as they are read, since they may go to a file.
            CommandResult::Table(TableResult {
                range: _,
                count: _,
                columns: _,
                rows: _,
                omitted: _,
                path: _,
            }) => {}
            // Attributes and styles are masked before they are cut to size.
            CommandResult::Inspect(InspectResult { target, inspection: _, r#match: _ }) => {
                target.iter_mut().for_each(mask_view)
            }
            CommandResult::Ask(AskResult { answer }) => masker.mask_copy(answer),
            // These are masked before they are cut to size, and requests may go to a file.
            CommandResult::Network(_) | CommandResult::Cookies(_) | CommandResult::Storage(_) => {}
            CommandResult::Console(ConsoleResult { console }) => masker.mask_log(console),
            CommandResult::Clipboard(ClipboardResult { text, count: _ }) => {
                text.iter_mut().for_each(|text| masker.mask_copy(text))
            }
            CommandResult::Observe(ObserveResult { changes, events, overlay: _, count: _ }) => {
                changes
                    .iter_mut()
                    .chain(events.iter_mut().flatten())
                    .for_each(|changes| masker.mask_changes(changes));
            }
            // The client takes the rows out of the reply, and only sends them back.
            CommandResult::Rows(RowsResult { count: _, r#match: _, rows: _ }) => {}
            // These hold foveal's own words, or replies that are masked already.
            CommandResult::None
            | CommandResult::Diff(_)
            | CommandResult::Crop(_)
            | CommandResult::Pixel(_)
            | CommandResult::Route(_)
            | CommandResult::Record(_)
            | CommandResult::Follow(_)
            | CommandResult::File(_)
            | CommandResult::State(_)
            | CommandResult::Condition(_)
            | CommandResult::WatchStop(_)
            | CommandResult::Script(_)
            | CommandResult::Doctor(_) => {}
        }
    }
}

/// Returns every text in a command, such as the name of its target.
fn texts_of(command: &Command) -> Vec<String> {
    let keys = serde_json::to_value(command).unwrap_or_default();
    let values = keys[command.name()].as_object().into_iter().flat_map(|keys| keys.values());
    let values = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    values.filter_map(|value| value.as_str().map(String::from)).collect()
}

fn mask_action(masker: &Masker, result: &mut ActionResult, asked: &[String]) {
    #[rustfmt::skip]
    let ActionResult {
        target, details, value, options, changes, side_effects,
        overlay: _, auto_scoped: _, r#match: _, chosen_by: _, point: _, reformatted: _, settled: _, verified: _,
    } = result;
    let SideEffects {
        tabs_opened,
        downloads,
        console_errors,
        failed_requests,
        flashed,
        tabs_closed: _,
        remarks: _,
    } = side_effects;
    if let Some(value) = value {
        let (id, name) = target.as_ref().map(|it| (it.i, it.d.as_str())).unwrap_or_default();
        masker.mask_value(id, name, value);
    }
    target.iter_mut().for_each(|view| masker.mask_view(view));
    options.iter_mut().flatten().chain(flashed).for_each(|text| masker.mask(text));
    changes.iter_mut().for_each(|changes| masker.mask_changes(changes));
    [console_errors, failed_requests].into_iter().for_each(|lines| masker.mask_log(lines));
    mask_tabs(masker, tabs_opened);
    for download in downloads {
        masker.mask(&mut download.name);
        download.cause.iter_mut().for_each(|cause| masker.mask_message(cause, asked));
    }
    match details {
        Details::Open(OpenDetails { url }) => url.iter_mut().for_each(|url| masker.mask(url)),
        Details::Drag(DragDetails { dropped_on, to: _ }) => {
            dropped_on.iter_mut().for_each(|view| masker.mask_view(view))
        }
        Details::Window(WindowDetails { b: _ }) => {}
        Details::SelectText(SelectTextDetails { selection }) => {
            selection.iter_mut().for_each(|text| masker.mask_copy(text))
        }
        Details::Eval(EvalDetails { result }) => {
            result.iter_mut().for_each(|result| masker.mask_result(result))
        }
        Details::Tab(TabDetails { tabs }) => mask_tabs(masker, tabs.iter_mut().flatten()),
        Details::None | Details::Launch(_) | Details::Scroll(_) | Details::Download(_) => {}
    }
}

fn mask_tabs<'a>(masker: &Masker, tabs: impl IntoIterator<Item = &'a mut TabInfo>) {
    tabs.into_iter().flat_map(|tab| [&mut tab.title, &mut tab.url]).for_each(|text| masker.mask(text));
}
