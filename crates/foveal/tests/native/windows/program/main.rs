//! A small Win32 program for the tests. It writes what it gets to `seen.txt` in its working folder.
//!
//! With `elsewhere COMMAND-LINE`, it runs that on a desktop which does not have the screen instead.
#![allow(unsafe_code)]

#[cfg(windows)]
mod canvas;
#[cfg(windows)]
mod elsewhere;
#[cfg(windows)]
mod form;
#[cfg(windows)]
mod menus;
#[cfg(windows)]
mod views;
#[cfg(windows)]
mod widgets;

fn main() {
    #[cfg(windows)]
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [verb, line] if verb == "elsewhere" => elsewhere::run(line),
        words => form::run(words.first().map_or("Form", String::as_str)),
    }
}
