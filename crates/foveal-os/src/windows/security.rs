//! Who this process runs as, and descriptors that let nobody else in.

use std::ffi::c_void;
use std::io;
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_FILE_OBJECT, SetNamedSecurityInfoW,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetSecurityDescriptorDacl, GetTokenInformation, OWNER_SECURITY_INFORMATION,
    PROTECTED_DACL_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES, TOKEN_INFORMATION_CLASS, TOKEN_QUERY,
    TokenIntegrityLevel, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::win32::{no_error, owned, succeeded, wide};

pub const ADMINISTRATORS: &str = "S-1-5-32-544";

/// Memory that the system allocated for us.
struct Local(*mut c_void);

impl Drop for Local {
    fn drop(&mut self) {
        // SAFETY: it came from `LocalAlloc`, or is null.
        unsafe { LocalFree(self.0) };
    }
}

/// # Safety
/// `sid` must point to a SID.
unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: on success `text` is ours to free, and ends in a zero.
    unsafe {
        succeeded(ConvertSidToStringSidW(sid, &mut text))?;
        let _owner = Local(text.cast());
        let length = (0..).take_while(|&at| *text.add(at) != 0).count();
        Ok(String::from_utf16_lossy(std::slice::from_raw_parts(text, length)))
    }
}

fn own_sid(class: TOKEN_INFORMATION_CLASS) -> io::Result<String> {
    // The longest SID has 68 bytes.
    let (mut token, mut answer, mut length) = (null_mut(), [0_usize; 32], 0);
    // SAFETY: the size is the buffer's own. Both classes that are asked for begin with a pointer to a SID in it.
    unsafe {
        succeeded(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let (token, size, answer) = (owned(token)?, size_of_val(&answer) as u32, answer.as_mut_ptr());
        succeeded(GetTokenInformation(token.as_raw_handle(), class, answer.cast(), size, &mut length))?;
        sid_text(*answer.cast::<PSID>())
    }
}

pub fn user() -> io::Result<String> {
    own_sid(TokenUser)
}

/// Returns the SID of the owner of a file, a folder or a pipe.
pub fn owner_of(handle: BorrowedHandle) -> io::Result<String> {
    let (mut owner, mut whole) = (null_mut(), Local(null_mut()));
    // SAFETY: the handle is open, and `owner` points into `whole`, which outlives its use.
    unsafe {
        no_error(GetSecurityInfo(
            handle.as_raw_handle(),
            SE_FILE_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut whole.0,
        ))?;
        if owner.is_null() { Ok(String::new()) } else { sid_text(owner) }
    }
}

pub struct Descriptor(Local);

impl Descriptor {
    /// Grants access only to the user and the system. Whatever is created inside inherits that.
    pub fn for_files() -> io::Result<Self> {
        let user = user()?;
        Self::parse(&format!("O:{user}D:P(A;OICI;FA;;;{user})(A;OICI;FA;;;SY)"))
    }

    /// For the user alone. The label keeps the user's ordinary programs from commanding an elevated daemon.
    pub fn for_a_pipe() -> io::Result<Self> {
        let (user, level) = (user()?, own_sid(TokenIntegrityLevel)?);
        Self::parse(&format!("O:{user}D:P(A;;FA;;;{user})S:(ML;;NWNR;;;{level})"))
    }

    fn parse(text: &str) -> io::Result<Self> {
        let (text, mut made) = (wide(text)?, Local(null_mut()));
        // SAFETY: the text ends in a zero, and what is made is ours to free.
        succeeded(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut made.0,
                null_mut(),
            )
        })?;
        Ok(Self(made))
    }

    /// The result points into `self`, so it must not outlive it.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: self.0.0,
            bInheritHandle: 0,
        }
    }

    /// Replaces who may use a file or folder, and cuts off what it had from its parent.
    pub fn apply_to(&self, path: &std::path::Path) -> io::Result<()> {
        let (path, mut list, mut is_present, mut is_default) = (wide(path)?, null_mut(), 0, 0);
        let parts = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
        // SAFETY: `list` points into `self`, and the path ends in a zero.
        unsafe {
            succeeded(GetSecurityDescriptorDacl(self.0.0, &mut is_present, &mut list, &mut is_default))?;
            no_error(SetNamedSecurityInfoW(
                path.as_ptr(),
                SE_FILE_OBJECT,
                parts,
                null_mut(),
                null_mut(),
                list,
                null(),
            ))
        }
    }
}
