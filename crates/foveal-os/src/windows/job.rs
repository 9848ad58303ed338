//! A job object: its processes, and all that they start, end when it is dropped or this process dies.

use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::System::JobObjects::{
    CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};

use super::win32::{owned, succeeded};

const MAX_LISTED: usize = 1024;
const KILLED: u32 = 1;
const RECHECK: Duration = Duration::from_millis(20);

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for the ids.
#[repr(C)]
struct Members {
    assigned: u32,
    listed: u32,
    ids: [usize; MAX_LISTED],
}

pub struct JobObject(OwnedHandle);

impl JobObject {
    pub fn new() -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the handle is new, and the limits are of the class and size that are given.
        unsafe {
            let job = owned(CreateJobObjectW(null(), null()))?;
            succeeded(SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size))?;
            Ok(Self(job))
        }
    }

    pub fn processes(&self) -> Vec<u32> {
        let mut members = Members { assigned: 0, listed: 0, ids: [0; MAX_LISTED] };
        let (class, size) = (JobObjectBasicProcessIdList, size_of_val(&members) as u32);
        // SAFETY: the list is of the class and size that are given. One that is too short is filled all the same.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                class,
                (&raw mut members).cast(),
                size,
                null_mut(),
            )
        };
        members.ids.iter().take(members.listed as usize).map(|&id| id as u32).collect()
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), KILLED) };
    }

    /// Waits until the job has no processes. It polls, since Windows does not guarantee the job's notification.
    pub async fn emptied(&self) {
        while !self.processes().is_empty() {
            tokio::time::sleep(RECHECK).await;
        }
    }
}

impl AsHandle for JobObject {
    fn as_handle(&self) -> BorrowedHandle<'_> {
        self.0.as_handle()
    }
}
