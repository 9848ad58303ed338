//! Asks the surface for a capability, and tells the user what to do instead if it has none.

use foveal_core::error::{Code, Error, Result};
use foveal_core::surface::{
    Documents, Dom, Files, NativeWindows, Navigation, Scripting, Tabs, TextSelection,
};

use crate::execution::Execution;

/// `what` begins a sentence that ends with "only in a browser".
pub fn require<T>(capability: Option<T>, what: &str, hint: &str) -> Result<T> {
    capability.ok_or_else(|| {
        Error::new(Code::Unsupported, format!("{what} only in a browser, and this is a desktop")).hint(hint)
    })
}

impl<'a> Execution<'a> {
    pub fn tabs(&self) -> Result<&'a dyn Tabs> {
        let hint = "`list` shows the windows, and `focus --window ID` switches to one";
        require(self.surface.tabs(), "there are tabs to switch", hint)
    }

    pub fn navigation(&self) -> Result<&'a dyn Navigation> {
        let hint = "use the application's own controls, or `open` a page";
        require(self.surface.navigation(), "there are pages to go to", hint)
    }

    pub fn files(&self) -> Result<&'a dyn Files> {
        require(self.surface.files(), "files are passed this way", "use the application's file chooser")
    }

    pub fn selectors(&self) -> Result<&'a dyn Dom> {
        require(self.surface.dom(), "--selector and --test-id work", "name the element with --text or --id")
    }

    pub fn text_selection(&self) -> Result<&'a dyn TextSelection> {
        require(self.surface.text_selection(), "words are selected", "`drag` over them")
    }

    pub fn documents(&self) -> Result<&'a dyn Documents> {
        self.surface.documents().ok_or_else(|| {
            Error::new(Code::Unsupported, "only an application's documents are read this way")
                .hint("use `read --all`")
        })
    }

    pub fn scripting(&self) -> Result<&'a dyn Scripting> {
        require(self.surface.scripting(), "scripts run", "`read` and `find` tell what an application shows")
    }

    pub fn native_windows(&self) -> Result<&'a dyn NativeWindows> {
        self.surface.native_windows().ok_or_else(|| {
            Error::new(Code::Unsupported, "only a desktop has windows").hint("`tab` switches and closes tabs")
        })
    }

    /// Whether something with this name exists but is not shown, as far as the surface can tell.
    pub async fn has_hidden(&self, name: &str) -> bool {
        match self.surface.dom() {
            Some(dom) => dom.has_hidden(name).await,
            None => false,
        }
    }
}
