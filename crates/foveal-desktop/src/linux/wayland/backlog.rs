//! How much each of the compositor's clients has not read yet.
//!
//! Wayland lets no client ask another, and a compositor ends a client whose socket is full.
//! The kernel tells any user, by sock_diag, which is what `ss -x` reads.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;

use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

use super::link::Peer;

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const NLMSG_DONE: u16 = 3;
const NLM_F_REQUEST_DUMP: u16 = 0x301;
const ESTABLISHED: u32 = 1 << 1;
const SHOW_NAME_PEER_RQLEN: u32 = 0x01 | 0x04 | 0x10;
const ATTRIBUTE_NAME: u16 = 0;
const ATTRIBUTE_PEER: u16 = 2;
const ATTRIBUTE_RQLEN: u16 = 4;
/// The size of `nlmsghdr`, and also of `unix_diag_msg`.
const HEADER: usize = 16;

#[derive(Clone, Copy)]
pub struct Backlog {
    /// The inode of the client's end.
    pub socket: u32,
    /// Bytes as the kernel counts them. A socket holds about 200 KB.
    pub unread: u32,
}

/// `None` if the kernel does not tell.
pub fn of_clients(compositor: &Peer) -> Option<Vec<Backlog>> {
    let address = compositor.address.as_ref()?.as_os_str().as_bytes();
    // Xwayland is started on a pair of sockets, which has no address.
    let own = compositor.pid.map(|pid| sockets_of(pid as u32)).unwrap_or_default();
    let mut backlogs = Vec::new();
    let visit = |message: &[u8]| {
        let (inode, name, backlog) = parse(message)?;
        if name.map_or_else(|| own.contains(&inode), |name| name == address) {
            backlogs.push(backlog);
        }
        Some(())
    };
    dump(visit).ok()?;
    // Not even our own connection: the compositor is in another network namespace.
    (!backlogs.is_empty()).then_some(backlogs)
}

/// Returns the inodes of a process's sockets. There are none if it has ended, or is another user's.
pub fn sockets_of(pid: u32) -> HashSet<u32> {
    let inode = |entry: io::Result<fs::DirEntry>| {
        let target = fs::read_link(entry.ok()?.path()).ok()?;
        target.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
    };
    fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().filter_map(inode).collect()
}

/// Whether the process's main thread is at work, rather than waiting for events.
pub fn is_busy(pid: u32) -> bool {
    let status = fs::read(format!("/proc/{pid}/stat")).unwrap_or_default();
    matches!(status.rsplit(|&byte| byte == b')').next(), Some([b' ', b'R' | b'D', ..]))
}

fn dump(mut visit: impl FnMut(&[u8]) -> Option<()>) -> io::Result<()> {
    let kernel = net::socket_with(
        AddressFamily::NETLINK,
        SocketType::RAW,
        SocketFlags::CLOEXEC,
        Some(netlink::SOCK_DIAG),
    )?;
    let request: [&[u8]; 9] = [
        &40_u32.to_ne_bytes(),
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &NLM_F_REQUEST_DUMP.to_ne_bytes(),
        &[0; 8],
        &[AddressFamily::UNIX.as_raw() as u8, 0, 0, 0],
        &ESTABLISHED.to_ne_bytes(),
        &[0; 4],
        &SHOW_NAME_PEER_RQLEN.to_ne_bytes(),
        &[0; 8],
    ];
    net::send(&kernel, &request.concat(), SendFlags::empty())?;
    let mut buffer = vec![0; 32 << 10];
    loop {
        // The kernel writes each part during the call before, so there is nothing to wait for.
        let (length, _) = net::recv(&kernel, &mut buffer[..], RecvFlags::DONTWAIT)?;
        let mut rest = &buffer[..length];
        while let (Some(length), Some(kind)) = (word(rest, 0), half(rest, 4)) {
            match (kind, rest.get(HEADER..length as usize)) {
                (NLMSG_DONE, _) => return Ok(()),
                (SOCK_DIAG_BY_FAMILY, Some(message)) => visit(message),
                _ => return Err(io::ErrorKind::Unsupported.into()),
            };
            rest = rest.get((length as usize).next_multiple_of(4)..).unwrap_or_default();
        }
    }
}

/// A socket's inode, its address, and what it has sent that is unread.
fn parse(message: &[u8]) -> Option<(u32, Option<&[u8]>, Backlog)> {
    let (mut name, mut peer, mut unread) = (None, None, None);
    let mut rest = message.get(HEADER..)?;
    while let (Some(length), Some(kind)) = (half(rest, 0), half(rest, 2)) {
        let value = rest.get(4..length.into())?;
        match kind {
            ATTRIBUTE_NAME => name = value.split(|&byte| byte == 0).next(),
            ATTRIBUTE_PEER => peer = word(value, 0),
            ATTRIBUTE_RQLEN => unread = word(value, 4),
            _ => {}
        }
        rest = rest.get(usize::from(length).next_multiple_of(4)..).unwrap_or_default();
    }
    Some((word(message, 4)?, name, Backlog { socket: peer?, unread: unread? }))
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_ne_bytes)
}

fn half(bytes: &[u8], at: usize) -> Option<u16> {
    bytes.get(at..)?.first_chunk().copied().map(u16::from_ne_bytes)
}
