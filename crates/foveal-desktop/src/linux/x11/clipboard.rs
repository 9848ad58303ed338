//! The CLIPBOARD selection: asking its owner for its content, and being its owner.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::Code;
use foveal_core::lock;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt as _, EventMask, GetPropertyReply, PropMode, Property,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, Timestamp, Window,
};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::call::{Call, Fault, Outcome, unless_refused};
use super::events::{self, Listener};
use super::server::Server;
use crate::linux::selection::{MAX_BYTES, check_size, is_worth_saving, latin1};
use crate::screen::ClipboardFormats;

/// Fits a request on any server.
const CHUNK: usize = 192 << 10;
/// Readers that stop half way never say so.
const MAX_TRANSFERS: usize = 16;
const RECHECK: Duration = Duration::from_millis(100);

pub fn read(server: &Server, call: &Call) -> Outcome<Option<String>> {
    let (utf8, plain, string) = (server.atoms.UTF8_STRING, server.atoms.PLAIN_UTF8, AtomEnum::STRING.into());
    with_reader(server, call, |reader| {
        for target in [utf8, plain, string] {
            // Some owners answer every question with what they have, be it a picture.
            let text = match reader.convert(target)? {
                Some((kind, bytes)) if kind == string => latin1(&bytes),
                Some((kind, bytes)) if kind == utf8 || kind == plain => {
                    String::from_utf8_lossy(&bytes).into_owned()
                }
                _ => continue,
            };
            return Ok(Some(text).filter(|text| !text.is_empty()));
        }
        Ok(None)
    })
}

pub fn save(server: &Server, call: &Call) -> Outcome<ClipboardFormats> {
    let atoms = &server.atoms;
    let requests = [atoms.TARGETS, atoms.TIMESTAMP, atoms.MULTIPLE, atoms.SAVE_TARGETS, atoms.DELETE];
    with_reader(server, call, |reader| {
        let (_, listed) = reader.convert(atoms.TARGETS)?.unwrap_or_default();
        let mut targets = Vec::new();
        for target in
            listed.as_chunks().0.iter().map(|it| Atom::from_ne_bytes(*it)).filter(|it| !requests.contains(it))
        {
            let name = unless_refused(server.conn.get_atom_name(target)?.reply())?.map(|it| latin1(&it.name));
            targets.extend(name.map(|name| (name, target)));
        }
        let (names, mut formats) = (Vec::from_iter(targets.iter().map(|it| it.0.clone())), Vec::new());
        for (name, target) in targets.into_iter().filter(|(name, _)| is_worth_saving(name, &names)) {
            formats.extend(
                reader.convert(target)?.filter(|(kind, _)| *kind == target).map(|(_, bytes)| (name, bytes)),
            );
        }
        Ok(formats)
    })
}

/// Gives the default if nobody owns the clipboard.
fn with_reader<T: Default>(
    server: &Server,
    call: &Call,
    read: impl FnOnce(&SelectionReader) -> Outcome<T>,
) -> Outcome<T> {
    let owner = server.conn.get_selection_owner(server.atoms.CLIPBOARD)?.reply()?.owner;
    if owner == NONE {
        return Ok(T::default());
    }
    // A window for each read, so that a late answer to one that was given up reaches no other.
    let window = server.hidden_window(server.own)?;
    let outcome = read(&SelectionReader { server, call, window, owner, listener: server.listeners.add() });
    server.conn.destroy_window(window)?;
    server.conn.flush()?;
    outcome
}

struct SelectionReader<'r> {
    server: &'r Server,
    call: &'r Call,
    window: Window,
    owner: Window,
    listener: Listener,
}

impl SelectionReader<'_> {
    fn convert(&self, target: Atom) -> Outcome<Option<(Atom, Vec<u8>)>> {
        let atoms = &self.server.atoms;
        let place = atoms._FOVEAL_TRANSFER;
        self.server.conn.convert_selection(self.window, atoms.CLIPBOARD, target, place, CURRENT_TIME)?;
        let granted = self.await_event(|event| match event {
            Event::SelectionNotify(answer) if answer.requestor == self.window => {
                Some(answer.property != NONE)
            }
            _ => None,
        })?;
        if !granted {
            return Ok(None);
        }
        let first = self.take()?;
        if first.type_ != atoms.INCR {
            return Ok(Some((first.type_, first.value)));
        }
        let (mut bytes, mut size) = (Vec::new(), 0);
        loop {
            self.await_event(|event| match event {
                Event::PropertyNotify(change) if change.window == self.window => {
                    (change.state == Property::NEW_VALUE).then_some(())
                }
                _ => None,
            })?;
            let chunk = self.take()?;
            size += chunk.value.len();
            let is_last = chunk.value.is_empty() && chunk.type_ != NONE;
            // An owner that is left half way may serve nobody again, so a text that is too large is read on too.
            if is_last || size > 16 * MAX_BYTES {
                check_size(size)?;
                return Ok(Some((chunk.type_, bytes)));
            }
            if size <= MAX_BYTES {
                bytes.extend(chunk.value);
            }
        }
    }

    /// Deleting the property asks for the next chunk.
    fn take(&self) -> Outcome<GetPropertyReply> {
        let (place, words) = (self.server.atoms._FOVEAL_TRANSFER, (MAX_BYTES / 4) as u32);
        let reply =
            self.server.conn.get_property(true, self.window, place, AtomEnum::ANY, 0, words)?.reply()?;
        check_size(reply.value.len() + reply.bytes_after as usize)?;
        Ok(reply)
    }

    fn await_event<T>(&self, pick: impl Fn(&Event) -> Option<T>) -> Outcome<T> {
        self.server.conn.flush()?;
        let mut owner_lives = true;
        loop {
            match self.listener.within(self.call, RECHECK, |event, _| pick(event))? {
                Some(picked) => return Ok(picked),
                None if owner_lives => owner_lives = self.server.exists(self.owner)?,
                None => {
                    let message = "the program that held the clipboard ended before it answered";
                    return Err(Fault::new(Code::Io, message, "copy the text again"));
                }
            }
        }
    }
}

/// The content that we offer to other programs.
#[derive(Default)]
pub struct Offer {
    formats: Vec<(Atom, Arc<[u8]>)>,
    since: Timestamp,
    transfers: Vec<Transfer>,
}

/// A text too large for one property, on its way.
struct Transfer {
    to: (Window, Atom),
    kind: Atom,
    bytes: Arc<[u8]>,
    sent: usize,
}

pub fn own(server: &Server, call: &Call, text: String) -> Outcome<()> {
    check_size(text.len())?;
    let atoms = &server.atoms;
    let latin1 = text.chars().map(|it| u8::try_from(it).unwrap_or(b'?')).collect();
    let utf8 = Arc::<[u8]>::from(text.into_bytes());
    let formats = [atoms.UTF8_STRING, atoms.PLAIN_UTF8, atoms.TEXT].map(|target| (target, utf8.clone()));
    offer(server, call, formats.into_iter().chain([(AtomEnum::STRING.into(), latin1)]).collect())
}

pub fn restore(server: &Server, call: &Call, formats: ClipboardFormats) -> Outcome<()> {
    let with_atom = |(name, bytes): (String, Vec<u8>)| {
        Ok((server.conn.intern_atom(false, name.as_bytes())?.reply()?.atom, bytes.into()))
    };
    offer(server, call, formats.into_iter().map(with_atom).collect::<Outcome<_>>()?)
}

fn offer(server: &Server, call: &Call, formats: Vec<(Atom, Arc<[u8]>)>) -> Outcome<()> {
    let now = events::catch_up(server, call)?;
    {
        let mut offer = lock(&server.offer);
        (offer.formats, offer.since) = (formats, now);
    }
    server.conn.set_selection_owner(server.own, server.atoms.CLIPBOARD, now)?;
    if server.conn.get_selection_owner(server.atoms.CLIPBOARD)?.reply()?.owner != server.own {
        return Err(Fault::new(
            Code::Io,
            "another program took the clipboard at the same moment",
            "try again",
        ));
    }
    Ok(())
}

/// Runs on the thread that reads events, so it must not wait for a reply.
pub fn serve(server: &Server, event: &Event) -> Outcome<()> {
    match event {
        Event::SelectionRequest(request) => {
            // Very old programs name no property.
            let place = if request.property == NONE { request.target } else { request.property };
            let granted = lock(&server.offer).answer(server, request, place)?;
            let answer = SelectionNotifyEvent {
                response_type: SELECTION_NOTIFY_EVENT,
                sequence: 0,
                time: request.time,
                requestor: request.requestor,
                selection: request.selection,
                target: request.target,
                property: if granted { place } else { NONE },
            };
            server.conn.send_event(false, request.requestor, EventMask::NO_EVENT, answer)?;
        }
        Event::PropertyNotify(change) if change.state == Property::DELETE => {
            lock(&server.offer).send_more(server, (change.window, change.atom))?;
        }
        Event::DestroyNotify(end) => {
            lock(&server.offer).transfers.retain(|transfer| transfer.to.0 != end.window)
        }
        _ => return Ok(()),
    }
    Ok(server.conn.flush()?)
}

impl Offer {
    fn answer(&mut self, server: &Server, request: &SelectionRequestEvent, place: Atom) -> Outcome<bool> {
        let (conn, atoms, window) = (&server.conn, &server.atoms, request.requestor);
        let numbers = |kind: Atom, numbers: &[u32]| {
            conn.change_property32(PropMode::REPLACE, window, place, kind, numbers)?;
            Ok(true)
        };
        if request.target == atoms.TARGETS {
            let all = [atoms.TARGETS, atoms.TIMESTAMP].into_iter().chain(self.formats.iter().map(|it| it.0));
            return numbers(AtomEnum::ATOM.into(), &Vec::from_iter(all));
        } else if request.target == atoms.TIMESTAMP {
            return numbers(AtomEnum::INTEGER.into(), &[self.since]);
        }
        let Some((target, bytes)) = self.formats.iter().find(|it| it.0 == request.target).cloned() else {
            return Ok(false);
        };
        let kind = if target == atoms.TEXT { atoms.UTF8_STRING } else { target };
        self.transfers.retain(|transfer| transfer.to != (window, place));
        if bytes.len() <= CHUNK {
            conn.change_property8(PropMode::REPLACE, window, place, kind, &bytes)?;
            return Ok(true);
        }
        // Our own windows report their properties already, and must not count as activity.
        if server.client_of(window) != server.client_of(server.own) {
            events::follow(server, window)?;
        }
        if self.transfers.len() == MAX_TRANSFERS {
            self.transfers.remove(0);
        }
        let size = bytes.len() as u32;
        self.transfers.push(Transfer { to: (window, place), kind, bytes, sent: 0 });
        numbers(atoms.INCR, &[size])
    }

    fn send_more(&mut self, server: &Server, to: (Window, Atom)) -> Outcome<()> {
        let Some(at) = self.transfers.iter().position(|transfer| transfer.to == to) else { return Ok(()) };
        let transfer = &mut self.transfers[at];
        let chunk = transfer.bytes[transfer.sent..].chunks(CHUNK).next().unwrap_or_default();
        server.conn.change_property8(PropMode::REPLACE, to.0, to.1, transfer.kind, chunk)?;
        transfer.sent += chunk.len();
        if chunk.is_empty() {
            self.transfers.remove(at);
        }
        Ok(())
    }
}
