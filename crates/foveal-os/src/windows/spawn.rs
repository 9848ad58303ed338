//! Starts a process with just the handles that are meant for it, and inside its job from the first moment.
//! The standard library can do neither: its children get every handle that this process inherited.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::os::windows::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::ptr::{null, null_mut};

use tokio::sync::oneshot;
use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_UNICODE_ENVIRONMENT, CreateProcessW, DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT,
    GetExitCodeProcess, INFINITE, InitializeProcThreadAttributeList, LPPROC_THREAD_ATTRIBUTE_LIST,
    PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROC_THREAD_ATTRIBUTE_JOB_LIST, PROCESS_INFORMATION,
    STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute, WaitForSingleObject,
};

use super::job::JobObject;
use super::win32::{owned, succeeded, wide};
use crate::Environment;

const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

/// Drop it once the child runs, or a pipe's other end will not see the child end.
pub struct Spawn<'a> {
    pub program: &'a Path,
    pub arguments: Vec<OsString>,
    pub environment: &'a Environment,
    pub folder: Option<&'a Path>,
    /// Its standard input, output and error, and then any others.
    pub handles: Vec<OwnedHandle>,
    pub job: Option<&'a JobObject>,
}

pub struct Child {
    pub id: u32,
    process: OwnedHandle,
}

/// Opens `NUL`, for a standard stream that is not used.
pub fn null_device() -> io::Result<OwnedHandle> {
    File::options().read(true).write(true).open(r"\\.\NUL").map(OwnedHandle::from)
}

impl Spawn<'_> {
    /// `flags` are those of `CreateProcessW`.
    pub fn start(&self, flags: u32) -> io::Result<Child> {
        // A batch file would be given to cmd.exe, which reads quotes in its own way.
        if self
            .program
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("bat") || it.eq_ignore_ascii_case("cmd"))
        {
            return Err(io::Error::other("it is a batch file: name the program itself"));
        }
        let (program, folder) = (wide(self.program)?, self.folder.map(wide).transpose()?);
        let mut line = command_line(self.program.as_os_str(), &self.arguments)?;
        let variables = environment_block(self.environment)?;
        let handles: Vec<HANDLE> = self.handles.iter().map(AsRawHandle::as_raw_handle).collect();
        for &handle in &handles {
            // SAFETY: the handle is open.
            succeeded(unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
        }
        let jobs: Vec<HANDLE> = self.job.iter().map(|it| it.as_handle().as_raw_handle()).collect();
        let mut attributes = Attributes::new()?;
        attributes.add(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &handles)?;
        attributes.add(PROC_THREAD_ATTRIBUTE_JOB_LIST, &jobs)?;

        let mut startup = STARTUPINFOEXW { lpAttributeList: attributes.list(), ..Default::default() };
        let info = &mut startup.StartupInfo;
        (info.cb, info.dwFlags) = (size_of::<STARTUPINFOEXW>() as u32, STARTF_USESTDHANDLES);
        (info.hStdInput, info.hStdOutput, info.hStdError) = (handles[0], handles[1], handles[2]);
        let mut made = PROCESS_INFORMATION::default();
        // SAFETY: each text ends in a zero, all that is pointed to outlives the call, and both handles are new.
        unsafe {
            succeeded(CreateProcessW(
                program.as_ptr(),
                line.as_mut_ptr(),
                null(),
                null(),
                1,
                flags | EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT,
                variables.as_ptr().cast(),
                folder.as_ref().map_or(null(), Vec::as_ptr),
                (&raw const startup).cast(),
                &mut made,
            ))?;
            drop(owned(made.hThread));
            Ok(Child { id: made.dwProcessId, process: owned(made.hProcess)? })
        }
    }
}

impl Child {
    /// Waits on a thread of its own, since the runtime would wait for one of its pool before it ends.
    pub async fn exited(&self) -> io::Result<ExitStatus> {
        let (process, (tell, status)) = (self.process.try_clone()?, oneshot::channel());
        std::thread::spawn(move || {
            let mut code = 0;
            // SAFETY: the handle is open.
            let outcome = unsafe {
                WaitForSingleObject(process.as_raw_handle(), INFINITE);
                succeeded(GetExitCodeProcess(process.as_raw_handle(), &mut code))
            };
            tell.send(outcome.map(|()| ExitStatus::from_raw(code)))
        });
        status.await.map_err(io::Error::other)?
    }
}

/// A list of attributes for a new process, which points to the handles that it is given.
struct Attributes<'a>(Vec<usize>, std::marker::PhantomData<&'a [HANDLE]>);

impl<'a> Attributes<'a> {
    const MOST: u32 = 2;

    fn new() -> io::Result<Self> {
        let mut size = 0;
        // SAFETY: the first call only measures, and the second gets a buffer of that size.
        unsafe {
            InitializeProcThreadAttributeList(null_mut(), Self::MOST, 0, &mut size);
            let mut room = vec![0_usize; size.div_ceil(size_of::<usize>())];
            succeeded(InitializeProcThreadAttributeList(room.as_mut_ptr().cast(), Self::MOST, 0, &mut size))?;
            Ok(Self(room, std::marker::PhantomData))
        }
    }

    fn list(&mut self) -> LPPROC_THREAD_ATTRIBUTE_LIST {
        self.0.as_mut_ptr().cast()
    }

    fn add(&mut self, attribute: u32, handles: &'a [HANDLE]) -> io::Result<()> {
        if handles.is_empty() {
            return Ok(());
        }
        let (value, size) = (handles.as_ptr().cast(), size_of_val(handles));
        // SAFETY: the list is initialised, and the handles outlive it.
        succeeded(unsafe {
            UpdateProcThreadAttribute(self.list(), 0, attribute as usize, value, size, null_mut(), null())
        })
    }
}

impl Drop for Attributes<'_> {
    fn drop(&mut self) {
        // SAFETY: the list is initialised.
        unsafe { DeleteProcThreadAttributeList(self.list()) };
    }
}

/// Quoted for the C runtime's parser, to which backslashes are special only before a quote.
fn command_line(program: &OsStr, arguments: &[OsString]) -> io::Result<Vec<u16>> {
    let mut line = Vec::new();
    for word in std::iter::once(program).chain(arguments.iter().map(OsString::as_os_str)) {
        let mut backslashes = 0;
        line.push(QUOTE);
        for unit in wide(word)? {
            match unit {
                0 => line.extend(std::iter::repeat_n(BACKSLASH, backslashes)),
                QUOTE => line.extend(std::iter::repeat_n(BACKSLASH, backslashes + 1).chain([QUOTE])),
                _ => line.push(unit),
            }
            backslashes = if unit == BACKSLASH { backslashes + 1 } else { 0 };
        }
        line.extend(OsStr::new("\" ").encode_wide());
    }
    line.pop();
    line.push(0);
    Ok(line)
}

/// Sorted without regard to case, as Windows expects.
fn environment_block(environment: &Environment) -> io::Result<Vec<u16>> {
    let mut variables: Vec<_> = environment.iter().collect();
    variables.sort_by_key(|(name, _)| name.to_uppercase());
    let mut block = Vec::new();
    for (name, value) in variables {
        block.extend(wide(format!("{name}={value}"))?);
    }
    block.extend([0, 0]);
    Ok(block)
}
