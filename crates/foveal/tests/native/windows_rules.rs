//! What Windows does in its own way: who may open a pipe or a file, inherited handles, jobs and names.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::ptr::{null, null_mut};

use foveal_os::is_running;
use serde_json::json;
use windows_sys::Win32::Foundation::{
    HANDLE, HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE, SetHandleInformation,
};
use windows_sys::Win32::Security::Authorization::{
    ConvertSecurityDescriptorToStringSecurityDescriptorW,
    ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo, SDDL_REVISION_1, SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, OWNER_SECURITY_INFORMATION, SECURITY_ATTRIBUTES,
};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_BACKUP_SEMANTICS, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Pipes::CreateNamedPipeW;
use windows_sys::Win32::System::Threading::CREATE_SUSPENDED;
use windows_sys::w;

use crate::harness::{Session, eventually};

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// The owner, and each entry's trustee, as the system's own notation has them.
fn owner_and_admitted(path: &Path) -> (String, Vec<String>) {
    let file = File::options().read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path).unwrap();
    let (parts, none) = (OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, null_mut());
    let (handle, mut found, mut text, mut length) = (file.as_raw_handle(), null_mut(), null_mut(), 0);
    // SAFETY: the handle is open, and the text is read only if it was made.
    let text = unsafe {
        assert_eq!(
            GetSecurityInfo(handle, SE_FILE_OBJECT, parts, none, none, null_mut(), null_mut(), &mut found),
            0
        );
        let revision = SDDL_REVISION_1;
        assert_ne!(
            ConvertSecurityDescriptorToStringSecurityDescriptorW(
                found,
                revision,
                parts,
                &mut text,
                &mut length
            ),
            0
        );
        String::from_utf16_lossy(std::slice::from_raw_parts(text, length as usize))
    };
    let (owner, list) = text.strip_prefix("O:").unwrap().split_once("D:").unwrap();
    let trustees = list.split('(').skip(1).map(|it| it.split([';', ')']).nth(5).unwrap().to_owned());
    (owner.into(), trustees.collect())
}

#[test]
fn the_pipe_the_sessions_folder_and_a_saved_login_admit_the_user_alone() {
    let session = Session::new();
    session.ok("open about:blank");
    session.ok("save-state login.json");
    let pipe = fs::read_to_string(session.path("home/sessions/test/pipe")).unwrap();
    let (user, admitted) = owner_and_admitted(pipe.as_ref());
    // An account's own SID, or the built-in administrator's.
    assert!(user.starts_with("S-1-5-21-") || user.starts_with("S-1-12-") || user == "LA", "{user}");
    assert_eq!(admitted, [&*user]);
    for name in ["home", "home/sessions/test", "login.json"] {
        let (_, mut admitted) = owner_and_admitted(&session.path(name));
        admitted.retain(|it| it != "SY");
        admitted.dedup();
        assert_eq!(admitted, [&*user], "{name}");
    }
}

#[test]
fn a_pipe_with_another_owner_is_denied() {
    let session = Session::new();
    let name = format!(r"\\.\pipe\foveal-{:x}", std::process::id());
    let wide_name: Vec<u16> = name.encode_utf16().chain([0]).collect();
    let mut attributes =
        SECURITY_ATTRIBUTES { nLength: size_of::<SECURITY_ATTRIBUTES>() as u32, ..Default::default() };
    // SAFETY: both texts end in a zero, and the handle is new.
    let _pipe = unsafe {
        let (text, made) = (w!("O:BAD:(A;;FA;;;WD)"), &mut attributes.lpSecurityDescriptor);
        ConvertStringSecurityDescriptorToSecurityDescriptorW(text, SDDL_REVISION_1, made, null_mut());
        let pipe = CreateNamedPipeW(wide_name.as_ptr(), PIPE_ACCESS_DUPLEX, 0, 1, 0, 0, 0, &attributes);
        assert_ne!(pipe, INVALID_HANDLE_VALUE, "only an elevated test can give a pipe to the administrators");
        OwnedHandle::from_raw_handle(pipe)
    };
    fs::create_dir_all(session.path("home/sessions/test")).unwrap();
    fs::write(session.path("home/sessions/test/pipe"), name).unwrap();
    let error = session.fails("look", "denied");
    assert!(error["message"].as_str().unwrap().contains("belongs to another user"), "{error}");
}

#[test]
fn the_daemon_inherits_no_stray_handle_and_leaves_its_callers_job_where_it_may() {
    for may_leave in [true, false] {
        let session = Session::new();
        let (stray_reader, stray) = io::pipe().unwrap();
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = if may_leave { JOB_OBJECT_LIMIT_BREAKAWAY_OK } else { 0 };
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        let mut first = session.command("open about:blank");
        // SAFETY: each handle is open, and the limits are of the class and size that are given.
        let (job, mut first) = unsafe {
            assert_ne!(
                SetHandleInformation(stray.as_raw_handle(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT),
                0
            );
            let job = OwnedHandle::from_raw_handle(CreateJobObjectW(null(), null()));
            assert_ne!(
                SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size),
                0
            );
            let first = first.stdout(Stdio::null()).creation_flags(CREATE_SUSPENDED).spawn().unwrap();
            assert_ne!(AssignProcessToJobObject(job.as_raw_handle(), first.as_raw_handle()), 0);
            assert_eq!(NtResumeProcess(first.as_raw_handle()), 0);
            (job, first)
        };
        drop(stray);
        assert!(first.wait().unwrap().success());
        let reading = std::thread::spawn(move || io::read_to_string(stray_reader));
        eventually("nobody holds the stray pipe", || reading.is_finished());
        assert_eq!(session.ok("eval 1+1")["result"], 2);

        // SAFETY: the handle is open.
        assert_ne!(unsafe { TerminateJobObject(job.as_raw_handle(), 1) }, 0);
        match may_leave {
            true => assert_eq!(session.ok("eval 1+2")["result"], 3),
            false => eventually("the daemon has ended with the job", || !is_running(session.daemon())),
        }
    }
}

#[test]
fn a_sessions_name_is_one_in_any_case_and_never_a_devices() {
    let session = Session::new();
    session.ok("open data:text/html,<title>One</title>");
    assert_eq!(session.ok("eval document.title --session TEST")["result"], json!("One"));
    for name in ["nul", "Con.x", "test."] {
        session.fails(&format!("open about:blank --session {name}"), "bad_input");
    }
}
