use foveal_core::error::Code;
use foveal_desktop::screen::Screen;
use foveal_test_support::poll_until;

use crate::desktop::{App, Stopped, TestDesktop, stays_pending};

#[tokio::test]
async fn text_goes_both_ways() {
    let desktop = TestDesktop::start("").await;
    assert_eq!(desktop.screen.clipboard().await.unwrap(), None);
    let long = "é中🙂\n".repeat(50_000);
    desktop.screen.set_clipboard(&long).await.unwrap();
    assert!(desktop.pasted().await == long);
    assert!(desktop.screen.clipboard().await.unwrap() == Some(long));

    let _owner = App::start(&desktop.sway, &["wl-copy", "--foreground", "naïve"]);
    poll_until(async || desktop.screen.clipboard().await.unwrap(), |text| text.as_deref() == Some("naïve"))
        .await;
    let _owner = App::start(&desktop.sway, &["wl-copy", "--foreground", "--type", "image/png", "pixels"]);
    poll_until(async || desktop.screen.clipboard().await.unwrap(), Option::is_none).await;
}

#[tokio::test]
async fn over_eight_megabytes_is_too_large() {
    let desktop = TestDesktop::start("").await;
    let text = "a".repeat((8 << 20) + 1);
    assert_eq!(desktop.screen.set_clipboard(&text).await.unwrap_err().code, Code::TooLarge);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let copy = "exec wl-copy --foreground --type text/plain < \"$0\"";
    let _owner = App::start(&desktop.sway, &["sh", "-c", copy, file.path().to_str().unwrap()]);
    let read = async || desktop.screen.clipboard().await.map(drop).map_err(|error| error.code);
    poll_until(read, |read| *read == Err(Code::TooLarge)).await.unwrap_err();
}

#[tokio::test]
async fn a_stopped_owner_holds_up_nothing_else() {
    let desktop = TestDesktop::start("").await;
    let owner = App::start(&desktop.sway, &["wl-copy", "--foreground", "theirs"]);
    poll_until(async || desktop.screen.clipboard().await.unwrap(), Option::is_some).await;
    let _stopped = Stopped::new(owner.pid()).await;
    let mut reading = desktop.screen.clipboard();
    stays_pending(&mut reading).await;
    desktop.screen.set_clipboard("ours").await.unwrap();
    assert_eq!(desktop.pasted().await, "ours");
}
