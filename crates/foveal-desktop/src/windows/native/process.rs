//! Another process: its program's names, its integrity level, and a page of its memory.

use std::ffi::c_void;
use std::path::Path;

use foveal_core::error::{Code, Error, Result};
use windows::Win32::Foundation::HANDLE;
use windows::Win32::Security::*;
use windows::Win32::Storage::FileSystem::{GetFileVersionInfoSizeW, GetFileVersionInfoW, VerQueryValueW};
use windows::Win32::System::Diagnostics::Debug::{ReadProcessMemory, WriteProcessMemory};
use windows::Win32::System::Memory::*;
use windows::Win32::System::Threading::*;
use windows::core::{BOOL, HSTRING, Owned, PWSTR};

use super::window::text_of;
use crate::windows::records::PointerWidth;

pub const PAGE_SIZE: usize = 4096;

fn open(pid: u32, rights: PROCESS_ACCESS_RIGHTS) -> windows::core::Result<Owned<HANDLE>> {
    // SAFETY: the handle is new, and is closed by its owner.
    unsafe { OpenProcess(rights | PROCESS_QUERY_LIMITED_INFORMATION, false, pid).map(|it| Owned::new(it)) }
}

fn program_path(pid: u32) -> Option<String> {
    let (process, mut units) = (open(pid, Default::default()).ok()?, [0; 1024]);
    let mut length = units.len() as u32;
    // SAFETY: `length` is the buffer's.
    unsafe {
        QueryFullProcessImageNameW(*process, PROCESS_NAME_WIN32, PWSTR(units.as_mut_ptr()), &mut length)
    }
    .ok()?;
    Some(text_of(&units))
}

/// Such as "notepad.exe".
pub fn program_file(pid: u32) -> Option<String> {
    Some(Path::new(&program_path(pid)?).file_name()?.to_string_lossy().into())
}

/// What the Task Manager calls it, such as "Microsoft Edge".
pub fn description(pid: u32) -> Option<String> {
    let path = HSTRING::from(program_path(pid)?);
    // SAFETY: the block is as long as the call is told, and `path` outlives both calls.
    let block = unsafe {
        let mut block = vec![0_u32; (GetFileVersionInfoSizeW(&path, None) as usize).div_ceil(4)];
        GetFileVersionInfoW(&path, None, size_of_val(&block[..]) as u32, block.as_mut_ptr().cast()).ok()?;
        block
    };
    // A text's length counts characters, and any other bytes.
    let query = |name: &str, per_unit: usize| {
        let (mut start, mut length) = (std::ptr::null_mut(), 0);
        // SAFETY: on success, `start` and `length` tell an aligned part of the block.
        unsafe {
            let is_found =
                VerQueryValueW(block.as_ptr().cast(), &HSTRING::from(name), &mut start, &mut length);
            (is_found.as_bool() && !start.is_null())
                .then(|| std::slice::from_raw_parts(start.cast::<u16>(), length as usize / per_unit).to_vec())
        }
    };
    let [language, code_page, ..] = query(r"\VarFileInfo\Translation", 2)?[..] else { return None };
    let text =
        text_of(&query(&format!(r"\StringFileInfo\{language:04x}{code_page:04x}\FileDescription"), 1)?);
    Some(text.trim().to_owned()).filter(|it| !it.is_empty())
}

pub fn integrity_level(pid: u32) -> Option<u32> {
    let (process, mut token) = (open(pid, Default::default()).ok()?, Owned::<HANDLE>::default());
    let (mut label, mut length) = ([0_usize; 16], 0);
    // SAFETY: the buffer is aligned and as long as the call is told. On success it begins with a label, whose
    // SID lies in it too.
    unsafe {
        OpenProcessToken(*process, TOKEN_QUERY, &mut *token).ok()?;
        let size = size_of_val(&label) as u32;
        GetTokenInformation(*token, TokenIntegrityLevel, Some(label.as_mut_ptr().cast()), size, &mut length)
            .ok()?;
        let sid = (*label.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid;
        Some(*GetSidSubAuthority(sid, u32::from(*GetSidSubAuthorityCount(sid)).checked_sub(1)?))
    }
}

/// A common control answers only into its own process's memory.
pub struct RemotePage {
    process: Owned<HANDLE>,
    start: *mut c_void,
    pub width: PointerWidth,
    /// A message that timed out may still be answered, so the page must stay.
    pub is_awaited: bool,
}

fn closed(cause: windows::core::Error) -> Error {
    Error::new(Code::Unavailable, format!("the control's items cannot be read: {cause}"))
        .hint("work by pixels")
}

impl RemotePage {
    pub fn new(pid: u32) -> Result<Self> {
        let process = open(pid, PROCESS_VM_OPERATION | PROCESS_VM_READ | PROCESS_VM_WRITE).map_err(closed)?;
        let mut is_32_bit = BOOL(0);
        // SAFETY: `is_32_bit` outlives its call, and the system chooses the page's address.
        let start = unsafe {
            IsWow64Process(*process, &mut is_32_bit).map_err(closed)?;
            VirtualAllocEx(*process, None, PAGE_SIZE, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE)
        };
        if start.is_null() {
            return Err(closed(windows::core::Error::from_thread()));
        }
        let width = if is_32_bit.as_bool() { PointerWidth::Bits32 } else { PointerWidth::Bits64 };
        Ok(Self { process, start, width, is_awaited: false })
    }

    pub fn address(&self) -> u64 {
        self.start as u64
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        // SAFETY: no more is written than the slice and the page hold.
        unsafe {
            WriteProcessMemory(
                *self.process,
                self.start,
                bytes.as_ptr().cast(),
                bytes.len().min(PAGE_SIZE),
                None,
            )
        }
        .map_err(closed)
    }

    /// A control may point to its own copy of a text, so the address may lie outside the page.
    pub fn read(&self, address: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0_u8; length];
        // SAFETY: the buffer has that length, and the system checks the address.
        unsafe { ReadProcessMemory(*self.process, address as _, bytes.as_mut_ptr().cast(), length, None) }
            .map_err(closed)?;
        Ok(bytes)
    }
}

impl Drop for RemotePage {
    fn drop(&mut self) {
        if !self.is_awaited {
            // SAFETY: the page is ours, and no message that names it is under way.
            let _ = unsafe { VirtualFreeEx(*self.process, self.start, 0, MEM_RELEASE) };
        }
    }
}
