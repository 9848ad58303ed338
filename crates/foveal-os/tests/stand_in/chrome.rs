//! A `chrome.exe` for Wine, which cannot run Chrome. It takes its pipes as Chromium does on Windows,
//! and relays them over loopback to a Chromium that it starts on the Linux side.
//!
//! It has a helper process, and neither ever ends by itself, so a test sees whether foveal ends them.

#[cfg(not(windows))]
fn main() {
    panic!("this stand-in is for Wine");
}

#[cfg(windows)]
fn main() {
    if std::env::args().all(|it| it != relay::HELPER) {
        relay::start().unwrap();
    }
    loop {
        std::thread::park();
    }
}

#[cfg(windows)]
#[allow(unsafe_code)]
mod relay {
    use std::fs::{self, File};
    use std::io::{self, Read, Write};
    use std::net::TcpListener;
    use std::os::windows::io::{FromRawHandle, RawHandle};
    use std::process::Command;

    pub const HELPER: &str = "--type=renderer";
    /// Chromium ends when its descriptor 3 does. The last `--user-data-dir` counts.
    const ON_LINUX: &str = r#"
        profile=$(mktemp -d)
        exec 3<>"/dev/tcp/127.0.0.1/$0" 4>&3
        [ "$EUID" = 0 ] && set -- "$@" --no-sandbox
        "$STAND_IN_CHROMIUM" "$@" --user-data-dir="$profile" >/dev/null 2>&1
        rm -rf "$profile""#;

    pub fn start() -> io::Result<()> {
        let arguments: Vec<String> = std::env::args().skip(1).collect();
        let value = |flag| arguments.iter().find_map(|it| it.strip_prefix(flag)).expect(flag);
        assert!(arguments.iter().any(|it| it == "--remote-debugging-pipe"));
        let (reads, writes) = value("--remote-debugging-io-pipes=").split_once(',').unwrap();
        let [from_foveal, to_foveal] = [reads, writes].map(|number| {
            // SAFETY: whoever names a handle here has passed it on, and nothing else in this process knows it.
            unsafe { File::from_raw_handle(number.parse::<u32>().unwrap() as usize as RawHandle) }
        });
        fs::create_dir_all(value("--user-data-dir="))?;
        Command::new(std::env::current_exe()?).arg(HELPER).spawn()?;

        let listener = TcpListener::bind("127.0.0.1:0")?;
        let port = listener.local_addr()?.port().to_string();
        // Wine starts a Linux program too, and then knows no more of it.
        Command::new(r"Z:\bin\bash").args(["-c", ON_LINUX, &port]).args(&arguments).spawn()?;
        let (to_chromium, _) = listener.accept()?;
        to_chromium.set_nodelay(true)?;
        pass_on(to_chromium.try_clone()?, to_foveal);
        pass_on(from_foveal, to_chromium);
        Ok(())
    }

    fn pass_on(mut from: impl Read + Send + 'static, mut to: impl Write + Send + 'static) {
        std::thread::spawn(move || io::copy(&mut from, &mut to));
    }
}
