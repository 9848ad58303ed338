//! macOS's table of processes, through libproc.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::mem::MaybeUninit;

use super::processes::{Process, State, pid};

/// Makes `PROC_PIDTBSDINFO` report zombies too.
const ALSO_IF_ENDED: u64 = 1;
/// For processes that start between counting and listing.
const SPARE_ROWS: usize = 64;

/// # Safety
/// `T` must be the C struct that `flavor` fills in.
unsafe fn info<T>(id: u32, flavor: c_int, argument: u64) -> Option<T> {
    let (mut info, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    // SAFETY: the buffer has the size that is given, and is read only if all of it was filled in.
    unsafe {
        let filled =
            libc::proc_pidinfo(id.try_into().ok()?, flavor, argument, info.as_mut_ptr().cast(), size);
        (filled == size).then(|| info.assume_init())
    }
}

/// Returns `None` for another user's process.
pub(super) fn one(id: u32) -> Option<Process> {
    // SAFETY: this flavor fills in a `proc_bsdinfo`.
    let info: libc::proc_bsdinfo = unsafe { info(id, libc::PROC_PIDTBSDINFO, ALSO_IF_ENDED) }?;
    Some(Process {
        id,
        parent: info.pbi_ppid,
        session: session_of(id).unwrap_or_default(),
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        state: match info.pbi_status {
            libc::SSTOP => State::Stopped,
            libc::SZOMB => State::Ended,
            _ => State::Alive,
        },
    })
}

fn session_of(id: u32) -> Option<u32> {
    // SAFETY: it takes any number. rustix's own would assert that the answer is not 0.
    unsafe { libc::getsid(pid(id)?.as_raw_pid()) }.try_into().ok()
}

pub(super) fn all() -> Vec<Process> {
    // SAFETY: with no buffer it only counts.
    let count = unsafe { libc::proc_listallpids(std::ptr::null_mut(), 0) };
    let mut ids = vec![0_u32; usize::try_from(count).unwrap_or_default() + SPARE_ROWS];
    // SAFETY: the size is the buffer's own, in bytes.
    let count = unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&ids[..]) as c_int) };
    ids.into_iter().take(count.try_into().unwrap_or_default()).filter_map(one).collect()
}

pub fn children_of(id: u32) -> Vec<u32> {
    all().into_iter().filter(|it| it.parent == id).map(|it| it.id).collect()
}

/// Whether one of the process's threads is running or runnable.
pub fn is_busy(id: u32) -> bool {
    // SAFETY: this flavor fills in a `proc_taskinfo`.
    unsafe { info::<libc::proc_taskinfo>(id, libc::PROC_PIDTASKINFO, 0) }
        .is_some_and(|it| it.pti_numrunning > 0)
}

/// Returns the file name of the process's program.
pub fn process_name(id: u32) -> Option<String> {
    let mut path = vec![0_u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the size is the buffer's own.
    let length =
        unsafe { libc::proc_pidpath(id.try_into().ok()?, path.as_mut_ptr().cast(), path.len() as u32) };
    let path = path.get(..length.try_into().ok()?).filter(|it| !it.is_empty())?;
    Some(String::from_utf8_lossy(path).rsplit('/').next()?.to_owned())
}
