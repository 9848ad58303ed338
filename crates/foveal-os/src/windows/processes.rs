//! Facts about any process.

use std::io::{self, ErrorKind};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use windows_sys::Wdk::System::SystemInformation::{NtQuerySystemInformation, SystemProcessInformation};
use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::{STATUS_INFO_LENGTH_MISMATCH, WAIT_TIMEOUT};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_NAME_WIN32, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
    PROCESS_TERMINATE, QueryFullProcessImageNameW, TerminateProcess, WaitForSingleObject,
};
use windows_sys::Win32::System::WindowsProgramming::{SYSTEM_PROCESS_INFORMATION, SYSTEM_THREAD_INFORMATION};

use super::win32::{owned, succeeded};

/// Of `KTHREAD_STATE`: ready, running, on standby, and ready but deferred.
const RUNNABLE: [u32; 4] = [1, 2, 3, 7];
const WAITING: u32 = 5;
/// Of `KWAIT_REASON`.
const SUSPENDED: u32 = 5;
/// Windows lists the threads of all processes or of none, and each application is asked about in turn.
const STOPPED_CACHE_TIME: Duration = Duration::from_millis(100);

fn open(id: u32, access: u32) -> io::Result<OwnedHandle> {
    // SAFETY: it takes any id, and the handle is new.
    unsafe { owned(OpenProcess(access, 0, id)) }
}

pub fn is_running(id: u32) -> bool {
    match open(id, PROCESS_SYNCHRONIZE) {
        // SAFETY: the handle is open.
        Ok(process) => unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT },
        Err(error) => error.kind() == ErrorKind::PermissionDenied,
    }
}

pub fn kill(id: u32) {
    if let Ok(process) = open(id, PROCESS_TERMINATE) {
        // SAFETY: the handle is open.
        unsafe { TerminateProcess(process.as_raw_handle(), 1) };
    }
}

/// Returns the file name of the process's program, without `.exe`.
pub fn process_name(id: u32) -> Option<String> {
    let (process, mut path) = (open(id, PROCESS_QUERY_LIMITED_INFORMATION).ok()?, vec![0; 1 << 15]);
    let (process, mut length) = (process.as_raw_handle(), path.len() as u32);
    // SAFETY: the handle is open, and the length is the buffer's own.
    succeeded(unsafe {
        QueryFullProcessImageNameW(process, PROCESS_NAME_WIN32, path.as_mut_ptr(), &mut length)
    })
    .ok()?;
    let path = String::from_utf16_lossy(path.get(..length as usize)?);
    Some(Path::new(&path).file_stem()?.to_string_lossy().into_owned())
}

/// Windows does not forget the id of a parent that has ended.
pub fn parent_of(id: u32) -> Option<u32> {
    let process = open(id, PROCESS_QUERY_LIMITED_INFORMATION).ok()?;
    let mut facts = [0_usize; 6];
    // SAFETY: the handle is open, and the buffer has the size of the basic information, whose last field is the parent.
    let status = unsafe {
        let (buffer, size) = (facts.as_mut_ptr().cast(), size_of_val(&facts) as u32);
        NtQueryInformationProcess(
            process.as_raw_handle(),
            ProcessBasicInformation,
            buffer,
            size,
            std::ptr::null_mut(),
        )
    };
    (status >= 0).then_some(facts[5] as u32)
}

/// Whether the process's first thread is running or runnable.
pub fn is_busy(id: u32) -> bool {
    let threads =
        threads_by_process().into_iter().find(|it| id_of(&it.0) == id).map(|it| it.1).unwrap_or_default();
    threads.first().is_some_and(|it| RUNNABLE.contains(&it.ThreadState))
}

/// Whether all its threads are suspended, as by a debugger, or by Windows for a hidden Store application.
pub fn is_stopped(id: u32) -> bool {
    static LATEST: Mutex<Option<(Instant, Vec<u32>)>> = Mutex::new(None);
    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    latest.take_if(|(at, _)| at.elapsed() > STOPPED_CACHE_TIME);
    let (_, stopped) = latest.get_or_insert_with(|| {
        let is_suspended =
            |it: &SYSTEM_THREAD_INFORMATION| (it.ThreadState, it.WaitReason) == (WAITING, SUSPENDED);
        let all = threads_by_process().into_iter();
        let stopped = all.filter(|(_, threads)| !threads.is_empty() && threads.iter().all(is_suspended));
        (Instant::now(), stopped.map(|it| id_of(&it.0)).collect())
    });
    stopped.contains(&id)
}

pub fn children_of(id: u32) -> Vec<u32> {
    // The field after a process's own id holds its parent's.
    threads_by_process()
        .iter()
        .filter(|it| it.0.Reserved2.addr() as u32 == id)
        .map(|it| id_of(&it.0))
        .collect()
}

fn id_of(process: &SYSTEM_PROCESS_INFORMATION) -> u32 {
    process.UniqueProcessId.addr() as u32
}

/// Each process's entry is followed by those of its threads.
fn threads_by_process() -> Vec<(SYSTEM_PROCESS_INFORMATION, Vec<SYSTEM_THREAD_INFORMATION>)> {
    let (table, mut found, mut at) = (system_table(), Vec::new(), 0);
    // SAFETY: both structs are plain numbers and pointers, and no pointer is followed.
    while let Some(process) = unsafe { read::<SYSTEM_PROCESS_INFORMATION>(&table, at) } {
        let places = (at + size_of_val(&process)..).step_by(size_of::<SYSTEM_THREAD_INFORMATION>());
        // SAFETY: as above.
        let threads =
            places.take(process.NumberOfThreads as usize).map_while(|at| unsafe { read(&table, at) });
        found.push((process, threads.collect()));
        if process.NextEntryOffset == 0 {
            break;
        }
        at += process.NextEntryOffset as usize;
    }
    found
}

/// # Safety
/// Any bytes must make a `T`.
unsafe fn read<T>(table: &[u64], at: usize) -> Option<T> {
    // SAFETY: all of it is within the table.
    (at + size_of::<T>() <= size_of_val(table))
        .then(|| unsafe { table.as_ptr().byte_add(at).cast::<T>().read_unaligned() })
}

fn system_table() -> Vec<u64> {
    let mut needed = 1 << 19;
    loop {
        // With room for processes that start in the meantime.
        let mut table = vec![0_u64; needed as usize / size_of::<u64>() * 2];
        let size = size_of_val(&table[..]) as u32;
        // SAFETY: the size is the buffer's own.
        match unsafe {
            NtQuerySystemInformation(SystemProcessInformation, table.as_mut_ptr().cast(), size, &mut needed)
        } {
            STATUS_INFO_LENGTH_MISMATCH => needed = needed.max(size),
            0.. => return table,
            _ => return Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_process_is_followed_from_its_start_to_its_end() {
        let mut child = Command::new("cmd").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let id = child.id();
        assert_eq!(process_name(id).as_deref(), Some("cmd"));
        assert!(is_running(id) && !is_stopped(id));
        let listed = threads_by_process().into_iter().find(|it| it.0 == id).unwrap();
        assert_eq!(listed.1[0].ClientId.UniqueProcess.addr(), id as usize);

        child.kill().unwrap();
        child.wait().unwrap();
        // Its id is still taken, since `child` holds a handle.
        assert!(!is_running(id));
    }
}
