//! A loopback port for a program that is told its port, and binds it some time later.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;

use tokio::net::TcpSocket;

/// These lie below the default ephemeral ports of Linux, macOS and Windows. The system could give an ephemeral
/// port to another program before ours has bound it.
const PORTS: Range<u16> = 20_000..30_000;

/// A free TCP port, which neither the system nor another foveal gives away while this is held.
pub struct ReservedPort {
    address: SocketAddr,
    /// The UDP port of the same number is the lock, so that the TCP port stays free to bind.
    _lock: UdpSocket,
}

impl ReservedPort {
    pub fn new() -> io::Result<Self> {
        let start = getrandom::u32().map_err(io::Error::other)? as usize % PORTS.len();
        Self::first_of(PORTS.cycle().skip(start).take(PORTS.len())).ok_or_else(|| {
            let message = format!("no loopback port from {} to {} is free", PORTS.start, PORTS.end - 1);
            io::Error::new(io::ErrorKind::AddrInUse, message)
        })
    }

    fn first_of(ports: impl IntoIterator<Item = u16>) -> Option<Self> {
        ports.into_iter().find_map(|port| {
            let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
            let lock = UdpSocket::bind(address).ok()?;
            // If another thread forks now, its child keeps this socket open until it calls exec. SO_REUSEADDR lets
            // a server bind the port meanwhile. On Windows, that option would hide that a port is in use.
            let probe = TcpSocket::new_v4().ok()?;
            probe.set_reuseaddr(cfg!(unix)).ok()?;
            probe.bind(address).ok()?;
            Some(Self { address, _lock: lock })
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn number(&self) -> u16 {
        self.address.port()
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_reserved_port_can_be_bound_and_is_not_reserved_twice() {
        let reserved = ReservedPort::new().unwrap();
        assert!(ReservedPort::first_of([reserved.number()]).is_none());
        TcpListener::bind(reserved.address()).unwrap();
    }

    #[test]
    fn a_port_that_a_program_listens_on_is_passed_over() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let taken = listener.local_addr().unwrap().port();
        let reserved = ReservedPort::first_of([taken].into_iter().chain(PORTS)).unwrap();
        assert_ne!(reserved.number(), taken);
    }
}
