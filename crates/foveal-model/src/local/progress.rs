//! A download's progress: a bar on a terminal, and otherwise a line at each tenth.

use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};

use crate::Tell;

const LAYOUT: &str =
    "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";

pub(super) struct DownloadProgress<'a> {
    bar: ProgressBar,
    size: u64,
    tell: Tell<'a>,
}

impl<'a> DownloadProgress<'a> {
    pub fn new(name: &str, start: u64, size: u64, tell: Tell<'a>) -> Self {
        let resumed =
            if start > 0 { format!(", resuming at {}", DecimalBytes(start)) } else { String::new() };
        tell(&format!("downloading {name} ({}){resumed}", DecimalBytes(size)));
        let style = ProgressStyle::with_template(LAYOUT).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(size)
            .with_style(style)
            .with_position(start)
            .with_finish(ProgressFinish::AndClear);
        // Otherwise the bytes that were there already would count toward the speed.
        bar.reset_eta();
        Self { bar, size, tell }
    }

    pub fn reach(&self, position: u64) {
        let tenths = |position: u64| position * 10 / self.size.max(1);
        if self.bar.is_hidden() && tenths(position) > tenths(self.bar.position()) {
            (self.tell)(&format!("{}0% of {}", tenths(position), DecimalBytes(self.size)));
        }
        self.bar.set_position(position);
    }
}
