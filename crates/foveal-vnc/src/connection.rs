//! The connection to the server. A task keeps the framebuffer up to date, and ends when this is dropped.

use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use url::Url;
use vnc::{PixelFormat, VncClient, VncConnector, VncEncoding, VncError, VncEvent, X11Event};

use crate::framebuffer::Framebuffer;

const USUAL_PORT: u16 = 5900;
/// None of these loses detail, and with the last two the pointer stays out of the picture and the screen may be resized.
const ENCODINGS: [VncEncoding; 5] = [
    VncEncoding::Zrle,
    VncEncoding::CopyRect,
    VncEncoding::Raw,
    VncEncoding::CursorPseudo,
    VncEncoding::DesktopSizePseudo,
];
/// A server answers a request for changes only once it has some. An answer may also hold nothing that is passed on.
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(50);

pub struct Connection {
    input: mpsc::UnboundedSender<X11Event>,
    screen: watch::Receiver<Framebuffer>,
}

impl Connection {
    pub async fn open(address: &str, password: Option<&str>) -> Result<Self> {
        let url = Url::parse(address).ok().filter(|it| it.host_str().is_some_and(|host| !host.is_empty()));
        let url =
            url.ok_or_else(|| Error::bad_input("the VNC server has no host", "write vnc://HOST:PORT"))?;
        let place = format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(USUAL_PORT));
        let unreachable = |cause: String| {
            Error::new(Code::NavigationFailed, format!("no VNC server answers at {place}: {cause}"))
                .hint("check that it runs, and its port: the display :1 has 5901")
        };
        let stream = TcpStream::connect(&place).await.map_err(|error| unreachable(error.to_string()))?;
        let _ = stream.set_nodelay(true);
        let given = password.map(String::from);
        let connector =
            VncConnector::new(stream).set_auth_method(async move { given.ok_or(VncError::NoPassword) });
        let connector = ENCODINGS.into_iter().fold(connector, VncConnector::add_encoding);
        let connected = async {
            connector
                .allow_shared(true)
                .set_pixel_format(PixelFormat::rgba())
                .build()?
                .try_start()
                .await?
                .finish()
        };
        let client = connected.await.map_err(|error| match error {
            VncError::NoPassword => {
                Error::new(Code::Denied, format!("the VNC server at {place} asks for a password"))
                    .hint("put it in an environment variable, and give --secret NAME")
            }
            VncError::IoError(error) => unreachable(error.to_string()),
            VncError::InvalidSecurityTyep(_) => Error::new(
                Code::Unsupported,
                format!("the VNC server at {place} offers no login that foveal knows"),
            )
            .hint("allow the security type VncAuth or None, and reach it through an SSH tunnel"),
            other => {
                Error::new(Code::Denied, format!("the VNC server at {place} refused the connection: {other}"))
                    .hint("check the password, and that it allows the security type VncAuth or None")
            }
        })?;
        let ((input, inputs), (screens, mut screen)) =
            (mpsc::unbounded_channel(), watch::channel(Framebuffer::default()));
        tokio::spawn(async move {
            let end = relay(&client, inputs, &screens).await.err().map(|error| error.to_string());
            screens.send_modify(|it| it.end = Some(end.unwrap_or_default()));
            let _ = client.close().await;
        });
        let _ = screen.wait_for(|it| it.is_whole() || it.end.is_some()).await;
        let connection = Self { input, screen };
        connection.screen()?;
        Ok(connection)
    }

    pub fn screen(&self) -> Result<watch::Ref<'_, Framebuffer>> {
        let screen = self.screen.borrow();
        match &screen.end {
            Some(cause) => {
                Err(Error::new(Code::Gone, format!("the connection to the VNC server has ended: {cause}"))
                    .hint("`open` it again"))
            }
            None => Ok(screen),
        }
    }

    pub fn send(&self, event: X11Event) -> Result<()> {
        let _ = self.input.send(event);
        self.screen().map(drop)
    }

    /// Returns whether something was drawn in that time.
    pub async fn await_drawing(&self, longest: Duration) -> Result<bool> {
        let (seen, mut screen) = (self.screen()?.drawings, self.screen.clone());
        let has_drawn =
            timeout(longest, screen.wait_for(|it| it.drawings != seen || it.end.is_some())).await.is_ok();
        self.screen().map(|_| has_drawn)
    }
}

async fn relay(
    client: &VncClient,
    mut inputs: mpsc::UnboundedReceiver<X11Event>,
    screen: &watch::Sender<Framebuffer>,
) -> Result<(), VncError> {
    loop {
        let mut next = tokio::select! {
            biased;
            input = inputs.recv() => match input {
                Some(event) => { client.input(event).await?; continue }
                None => return Ok(()),
            },
            event = timeout(ASK_AGAIN_AFTER, client.recv_event()) => event.ok().transpose()?,
        };
        while let Some(event) = next {
            match event {
                VncEvent::SetResolution(size) => {
                    screen.send_modify(|it| it.resize(size.width.into(), size.height.into()))
                }
                VncEvent::RawImage(area, bytes) => {
                    screen.send_modify(|it| {
                        it.draw(
                            area,
                            bytes.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]),
                        )
                    });
                }
                VncEvent::Copy(to, from) => screen.send_modify(|it| it.copy(to, from)),
                VncEvent::Error(cause) => return Err(VncError::General(cause)),
                _ => {}
            }
            next = client.poll_event().await?;
        }
        client.input(X11Event::Refresh).await?;
    }
}
