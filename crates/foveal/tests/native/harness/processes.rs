//! The system's processes, read with none of foveal's own code.

/// Returns the process's descendants whose parents are still running.
pub fn descendants(root: u32) -> Vec<u32> {
    let (mut others, mut found, mut next) = (system::with_parents(), vec![root], 0);
    while let Some(&parent) = found.get(next) {
        found.extend(others.extract_if(.., |it| it.1 == parent && it.0 != root).map(|it| it.0));
        next += 1;
    }
    found.split_off(1)
}

pub use system::kill;

#[cfg(unix)]
mod system {
    use std::process::Command;

    pub fn with_parents() -> Vec<(u32, u32)> {
        let listing = Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output().unwrap().stdout;
        let listing = String::from_utf8(listing).unwrap();
        let ids: Vec<u32> = listing.split_whitespace().map(|it| it.parse().unwrap()).collect();
        ids.chunks(2).map(|row| (row[0], row[1])).collect()
    }

    /// Kills the process, with no chance for it to tidy up.
    pub fn kill(id: u32) {
        assert!(Command::new("kill").args(["-KILL", &id.to_string()]).status().unwrap().success());
    }
}

#[cfg(windows)]
#[allow(unsafe_code)]
mod system {
    use windows_sys::Win32::Foundation::{CloseHandle, FILETIME};
    use windows_sys::Win32::System::Diagnostics::ToolHelp::{
        CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
    };
    use windows_sys::Win32::System::Threading::{
        GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_TERMINATE, TerminateProcess,
    };

    /// A process keeps the id of a parent that has ended, and a later process may be given that id.
    pub fn with_parents() -> Vec<(u32, u32)> {
        let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
        let mut found = Vec::new();
        // SAFETY: the entry states its size, and the snapshot is closed once.
        unsafe {
            let snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
            let mut has_one = Process32FirstW(snapshot, &mut entry);
            while has_one != 0 {
                found.push((entry.th32ProcessID, entry.th32ParentProcessID));
                has_one = Process32NextW(snapshot, &mut entry);
            }
            CloseHandle(snapshot);
        }
        found.retain(|&(id, parent)| started(id) >= started(parent));
        found
    }

    fn started(id: u32) -> (u32, u32) {
        let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: each call only fails on a handle that could not be opened.
        unsafe {
            let process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id);
            GetProcessTimes(process, &mut start, &mut end, &mut kernel, &mut user);
            CloseHandle(process);
        }
        (start.dwHighDateTime, start.dwLowDateTime)
    }

    /// Kills the process, with no chance for it to tidy up.
    pub fn kill(id: u32) {
        // SAFETY: each call only fails on a handle that could not be opened.
        unsafe {
            let process = OpenProcess(PROCESS_TERMINATE, 0, id);
            assert_ne!(TerminateProcess(process, 1), 0);
            CloseHandle(process);
        }
    }
}
