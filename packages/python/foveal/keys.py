# Generated from `foveal schema` by scripts/generate-libraries. Do not edit it.
"""The keyword arguments of each method."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict


class SharedKeys(TypedDict, total=False):
    """The keys that every command takes."""

    timeout: float
    """The deadline in seconds."""
    budget: int
    """The most bytes that a reply spends on elements."""
    boxes: bool
    """Give each element's box in the text format."""
    ocr: Literal["auto", "always", "never"]
    """When to read names from pixels; on `open` or `launch`, for later commands too."""
    app: str
    """Act on this running application: its exact name, or a unique part of it."""
    window: str
    """Act on this window and its dialogs: its id from `list`, or its title."""
    pid: int
    """Act on the application with this process id."""
    desktop: bool
    """Act on the whole screen."""


class TargetKeys(TypedDict, total=False):
    """The keys that say which element is meant."""

    id: int
    """The element with this id, from `read`, `find` or `look`."""
    selector: str
    """The elements that this CSS selector picks."""
    test_id: str
    """The element with this data-testid."""
    roles: str | Sequence[str]
    """Only these roles or subroles, such as btn,lnk."""
    exact: bool
    """Match the whole name only."""
    near: str
    """Of equal matches, the one in the same row or card as this text."""
    row: str | Sequence[str]
    """Only a match whose own row or card has exactly this text; may be repeated."""
    like: str
    """Only elements whose whole name fits this pattern; * is any one word, and # is a word with a digit."""
    nth: int
    """Of equal matches, this one, counting from 1."""
    scope_id: int
    """Search inside this element only."""
    scope: Literal["page", "dialog", "alertdialog", "sheet", "popover", "menu", "listbox", "popup"]
    """Only elements in an overlay of this kind, such as dialog or menu; `page` means in no overlay."""
    no_auto_scope: bool
    """Search the whole window, even with a dialog in front."""


class OpenKeys(SharedKeys, total=False):
    headed: bool
    """Show the browser's window."""
    device: str
    """A phone or tablet, such as "Pixel 7" or "iPhone 15 landscape", on which a click is a tap."""
    viewport: str
    """The size of the page in CSS pixels (WxH)."""
    scale: float
    """The number of device pixels per CSS pixel, from 0.5 to 4."""
    locale: str
    """The language and region, such as de-DE."""
    timezone: str
    """The time zone, such as Europe/Lisbon."""
    color_scheme: Literal["light", "dark"]
    """The colour scheme that the page is told to prefer."""
    geolocation: str
    """The device's place, which pages may then ask for."""
    permission: str | Sequence[str]
    """Grant a permission, such as notifications, or refuse it with NAME=denied; may be repeated."""
    offline: bool
    """Cut the network off; `--offline false` brings it back."""
    throttle: str
    """Slow the network down: slow-3g, 3g, 4g, a number of kilobits a second, or none."""
    media: Literal["screen", "print"]
    """The style sheets to use."""
    reduced_motion: bool
    """Tell the page that its user prefers less motion."""
    time: str
    """Stop the page's clock at this moment, such as 2030-01-31T09:00:00Z; its timers still run."""
    attach: bool
    """Use the Chrome that you already run, with its logins."""
    tab: str
    """With --attach or --cdp: take the open tab with this text in its title or URL."""
    isolated: bool
    """With --attach or --cdp: share no cookies or storage with that browser's other tabs."""
    cdp: str
    """Open a tab in a running browser, at its DevTools address (http://, ws:// or a port)."""
    grid: str
    """Take the browser from this Selenium Grid, and give it back afterwards."""
    browser_arg: str | Sequence[str]
    """One more argument for the browser; may be repeated."""
    new_tab: bool
    """Open the page in a new tab, and switch to it."""
    insecure: bool
    """Accept any TLS certificate."""
    header: str | Sequence[str]
    """A header, as "Name: value", for every request to this URL's origin; may be repeated."""
    auth: str
    """Basic authentication for this URL's origin."""
    secret: str
    """The environment variable that holds a VNC server's password."""
    proxy: str
    """Send everything through this proxy, such as http://user:password@host:3128 or socks5://host:1080."""
    profile: str
    """Keep logins in this profile: a name, or the path of a folder, which with --attach is your Chrome's own."""
    state: str | PathLike[str]
    """Load cookies and storage first, from `save-state` or Playwright."""
    allow_domain: str | Sequence[str]
    """Reach only this domain and its subdomains, or this origin, until `close`; may be repeated."""
    downloads: str | PathLike[str]
    """The folder for downloads."""


class LaunchKeys(SharedKeys, total=False):
    virtual: bool
    """Start it on a private desktop with no screen, which ends with the session."""
    viewport: str
    """The size of the virtual desktop (WxH)."""


class CloseKeys(SharedKeys, total=False):
    pass


class ListKeys(SharedKeys, total=False):
    pass


class FocusKeys(SharedKeys, total=False):
    pass


class WindowKeys(SharedKeys, total=False):
    move: Sequence[float]
    """Put its top left corner here (X,Y)."""
    size: str
    """Give it this size, with its title bar (WxH)."""
    maximize: bool
    """Have it fill the screen."""
    minimize: bool
    """Hide it, until `focus` or input brings it back."""


class TabKeys(SharedKeys, total=False):
    close: bool
    """Close the tab instead of switching to it."""


class BackKeys(SharedKeys, total=False):
    pass


class ForwardKeys(SharedKeys, total=False):
    pass


class ReloadKeys(SharedKeys, total=False):
    pass


class ReadKeys(SharedKeys, total=False):
    all: bool
    """List every element with its whole text, however long the reply gets."""
    more: bool
    """Go on with what the last reply left out."""
    scope_id: int
    """List only this element and what is inside it."""


class FindKeys(SharedKeys, TargetKeys, total=False):
    all: bool
    """List every match with its whole text, however long the reply gets."""


class ObserveKeys(SharedKeys, total=False):
    count: int
    """End after this many changes."""


class ClickKeys(SharedKeys, TargetKeys, total=False):
    double: bool
    """Click twice."""
    triple: bool
    """Click three times, which selects a line or a paragraph."""
    right: bool
    """Use the right button; short for --button right."""
    button: Literal["left", "right", "middle"]
    """The mouse button."""
    modifiers: str
    """Keys to hold during the click, such as Shift or Ctrl+Alt."""
    hold: float
    """Keep the button down for this long."""
    point: Sequence[float]
    """The point, measured from the top left corner; the same as --x and --y (X,Y)."""
    x: float
    """Distance from the left."""
    y: float
    """Distance from the top."""
    space: Literal["surface", "image", "norm"]
    """What x and y are measured in."""
    image: int
    """The picture that the point is in."""


class HoverKeys(SharedKeys, TargetKeys, total=False):
    point: Sequence[float]
    """The point, measured from the top left corner; the same as --x and --y (X,Y)."""
    x: float
    """Distance from the left."""
    y: float
    """Distance from the top."""
    space: Literal["surface", "image", "norm"]
    """What x and y are measured in."""
    image: int
    """The picture that the point is in."""


class DragKeys(SharedKeys, TargetKeys, total=False):
    from_: Sequence[float]
    """The point to drag from (X,Y)."""
    from_x: float
    """Its distance from the left, in place of --from."""
    from_y: float
    """Its distance from the top, in place of --from."""
    from_id: int
    """The id of the element to drag."""
    from_selector: str
    """The CSS selector of the element to drag."""
    to: Sequence[float]
    """The point to drop at (X,Y)."""
    to_x: float
    """Its distance from the left, in place of --to."""
    to_y: float
    """Its distance from the top, in place of --to."""
    to_id: int
    """The id of the element to drop on."""
    to_selector: str
    """The CSS selector of the element to drop on."""
    via: Sequence[float] | Sequence[Sequence[float]]
    """A point to pass through on the way; repeat it for a path (X,Y)."""
    modifiers: str
    """Keys to hold during the drag, such as Shift or Ctrl+Alt."""
    space: Literal["surface", "image", "norm"]
    """What the points are measured in."""
    image: int
    """The picture that the points are in."""


class TypeKeys(SharedKeys, TargetKeys, total=False):
    key: str
    """Keys to press afterwards, such as Enter."""
    append: bool
    """Add to the field's text instead of replacing it."""
    paste: bool
    """Insert the text whole, as a paste; text with a line break always goes this way."""


class SelectTextKeys(SharedKeys, TargetKeys, total=False):
    caret: Literal["before", "after"]
    """Put the caret beside the words, and select nothing."""


class SetValueKeys(SharedKeys, TargetKeys, total=False):
    pass


class ActionKeys(SharedKeys, TargetKeys, total=False):
    pass


class SelectKeys(SharedKeys, TargetKeys, total=False):
    pass


class MenuKeys(SharedKeys, total=False):
    on: str
    """Use the context menu of the element with this text."""


class ClipboardKeys(SharedKeys, total=False):
    set: str
    """Put this text on the clipboard, instead of reading it."""
    all: bool
    """Return all of the text, however long it is."""


class PressKeys(SharedKeys, total=False):
    pass


class ScrollKeys(SharedKeys, TargetKeys, total=False):
    amount: int
    """How far, in pixels."""
    point: Sequence[float]
    """The point, measured from the top left corner; the same as --x and --y (X,Y)."""
    x: float
    """Distance from the left."""
    y: float
    """Distance from the top."""
    space: Literal["surface", "image", "norm"]
    """What x and y are measured in."""
    image: int
    """The picture that the point is in."""


class WaitKeys(SharedKeys, TargetKeys, total=False):
    gone: bool
    """Nothing on the whole surface matches."""
    value: str
    """It holds exactly this value."""
    checked: bool
    """The element is checked or selected; `--checked false` for the opposite."""
    enabled: bool
    """The element is enabled; `--enabled false` for the opposite."""
    before: str
    """The element comes before the one with exactly this name, in reading order."""
    count: int
    """Exactly this many elements match."""
    url: str
    """The whole URL fits this pattern, in which * is anything."""
    title: str
    """The whole title of the page or the window fits this pattern."""
    brought: Literal["dialog", "alert", "download", "tab"] | Sequence[Literal["dialog", "alert", "download", "tab"]]
    """The last action caused each of these; only for `assert`."""
    not_brought: Literal["dialog", "alert", "download", "tab"] | Sequence[Literal["dialog", "alert", "download", "tab"]]
    """The last action caused none of these; only for `assert`."""
    looks_like: str | PathLike[str]
    """The viewport, or the target, looks like this picture."""
    update: bool
    """Save the baseline instead of comparing with it."""
    mask: str | Sequence[str]
    """Leave the elements that this CSS selector picks out of the comparison; may be repeated."""
    mask_text: str | Sequence[str]
    """Leave the elements with this name out of the comparison; may be repeated."""
    threshold: float
    """How far apart two colours may be and count as the same, from 0 to 1."""
    max_changed: float
    """The share of pixels that may change, from 0 to 1."""
    count_antialiasing: bool
    """Also count pixels that differ only in anti-aliasing."""
    ignore: Sequence[float] | Sequence[Sequence[float]]
    """Leave out this rectangle of the picture; may be repeated (X,Y,W,H)."""


class AssertKeys(SharedKeys, TargetKeys, total=False):
    gone: bool
    """Nothing on the whole surface matches."""
    value: str
    """It holds exactly this value."""
    checked: bool
    """The element is checked or selected; `--checked false` for the opposite."""
    enabled: bool
    """The element is enabled; `--enabled false` for the opposite."""
    before: str
    """The element comes before the one with exactly this name, in reading order."""
    count: int
    """Exactly this many elements match."""
    url: str
    """The whole URL fits this pattern, in which * is anything."""
    title: str
    """The whole title of the page or the window fits this pattern."""
    brought: Literal["dialog", "alert", "download", "tab"] | Sequence[Literal["dialog", "alert", "download", "tab"]]
    """The last action caused each of these; only for `assert`."""
    not_brought: Literal["dialog", "alert", "download", "tab"] | Sequence[Literal["dialog", "alert", "download", "tab"]]
    """The last action caused none of these; only for `assert`."""
    looks_like: str | PathLike[str]
    """The viewport, or the target, looks like this picture."""
    update: bool
    """Save the baseline instead of comparing with it."""
    mask: str | Sequence[str]
    """Leave the elements that this CSS selector picks out of the comparison; may be repeated."""
    mask_text: str | Sequence[str]
    """Leave the elements with this name out of the comparison; may be repeated."""
    threshold: float
    """How far apart two colours may be and count as the same, from 0 to 1."""
    max_changed: float
    """The share of pixels that may change, from 0 to 1."""
    count_antialiasing: bool
    """Also count pixels that differ only in anti-aliasing."""
    ignore: Sequence[float] | Sequence[Sequence[float]]
    """Leave out this rectangle of the picture; may be repeated (X,Y,W,H)."""


class EvalKeys(SharedKeys, total=False):
    pass


class ScreenshotKeys(SharedKeys, total=False):
    clip: Sequence[float]
    """Capture only this rectangle, measured from the viewport's top left corner (X,Y,W,H)."""
    selector: str
    """Capture only the element that this CSS selector picks; a canvas gives its own pixels and their SHA-256."""
    full_page: bool
    """Capture the whole page, not just the viewport."""
    marks: bool
    """Number the controls, and add a legend."""
    out: str | PathLike[str]
    """Where to save the picture, as .png or .jpg."""
    size: str
    """Shrink it to fit inside this size, keeping its shape (WxH)."""
    zoom: float
    """Render the picture at this many times the resolution, from 1 to 8."""
    heat: bool
    """Draw a glow where the pointer has clicked or dragged since the last picture with --heat."""
    image_format: Literal["png", "jpeg"]
    """The file's format."""
    quality: int
    """The quality of a JPEG, from 1 to 100."""


class LookKeys(SharedKeys, total=False):
    focus: Literal["tree", "pixels"]
    """How to find changes."""
    no_focus: bool
    """Show the whole viewport, whatever appeared."""
    out: str | PathLike[str]
    """Where to save the picture, as .png or .jpg."""
    size: str
    """Shrink it to fit inside this size, keeping its shape (WxH)."""
    zoom: float
    """Render the picture at this many times the resolution, from 1 to 8."""
    heat: bool
    """Draw a glow where the pointer has clicked or dragged since the last picture with --heat."""
    image_format: Literal["png", "jpeg"]
    """The file's format."""
    quality: int
    """The quality of a JPEG, from 1 to 100."""


class CropKeys(SharedKeys, total=False):
    clear: bool
    """Remove the crop."""


class PixelKeys(SharedKeys, total=False):
    x: float
    """Distance from the left."""
    y: float
    """Distance from the top."""
    space: Literal["surface", "image", "norm"]
    """What x and y are measured in."""
    image: int
    """The picture that the point is in."""


class DiffKeys(SharedKeys, total=False):
    out: str | PathLike[str]
    """Where to save the picture that highlights the changes."""
    threshold: float
    """How far apart two colours may be and count as the same, from 0 to 1."""
    max_changed: float
    """The share of pixels that may change, from 0 to 1."""
    count_antialiasing: bool
    """Also count pixels that differ only in anti-aliasing."""
    ignore: Sequence[float] | Sequence[Sequence[float]]
    """Leave out this rectangle of the picture; may be repeated (X,Y,W,H)."""


class ReadImageKeys(SharedKeys, total=False):
    region: Sequence[float]
    """Only this rectangle, in the image's own pixels (X,Y,W,H)."""
    size: str
    """Shrink it to fit inside this size, keeping its shape (WxH)."""


class ConsoleKeys(SharedKeys, total=False):
    level: Literal["debug", "info", "warning", "error"]
    """Only messages of this level or above; a failed request is an error."""
    all: bool
    """List the last 200 messages, including those that have been listed before."""


class UploadKeys(SharedKeys, TargetKeys, total=False):
    pass


class DownloadKeys(SharedKeys, TargetKeys, total=False):
    out: str | PathLike[str]
    """A folder, or a file's path; a name that is taken gets a number."""


class MarkdownKeys(SharedKeys, total=False):
    selector: str
    """Convert only the element that this CSS selector picks."""
    all: bool
    """Return all of the text, with the navigation that an earlier page had too, instead of the first 32 KB."""
    out: str | PathLike[str]
    """Save all of the text to this file, instead of returning it."""


class TableKeys(SharedKeys, TargetKeys, total=False):
    range: str
    """Only these cells, such as A1:C6."""
    formulas: bool
    """Give a cell's formula in place of its value."""
    out: str | PathLike[str]
    """Save the rows to a .csv or .json file, instead of returning them."""


class InspectKeys(SharedKeys, TargetKeys, total=False):
    style: str | Sequence[str]
    """Give this computed style, or --custom property, in place of the usual ones; may be repeated."""


class NetworkKeys(SharedKeys, total=False):
    url: str
    """Only URLs that fit this pattern, in which * is anything."""
    failed: bool
    """Only requests that got no answer, or a status of 400 or more."""
    method: str
    """Only requests with this method."""
    type: (
        Literal[
            "document", "fetch", "script", "stylesheet", "image", "font", "media", "websocket", "eventsource", "other"
        ]
        | Sequence[
            Literal[
                "document",
                "fetch",
                "script",
                "stylesheet",
                "image",
                "font",
                "media",
                "websocket",
                "eventsource",
                "other",
            ]
        ]
    )
    """Only requests of these kinds; fetch includes XMLHttpRequest."""
    all: bool
    """Include earlier pages and other tabs; with an id, give the whole bodies."""
    har: str | PathLike[str]
    """Save the requests to this HAR file, instead of listing them."""


class RouteKeys(SharedKeys, total=False):
    status: int
    """Answer with this status, and do not ask the server."""
    body: str
    """Answer with this text."""
    file: str | PathLike[str]
    """Answer with this file."""
    header: str | Sequence[str]
    """A header of the response, as "Name: value"; by itself it changes the server's response; may be repeated."""
    request_header: str | Sequence[str]
    """A header to send to the server; may be repeated."""
    delay: int
    """Hold each request for this many milliseconds first."""
    abort: bool
    """Fail the requests, as a broken connection would; with --har, fail those that it lacks."""
    har: str | PathLike[str]
    """Answer from this HAR file."""
    method: str
    """Only requests with this method."""
    times: int
    """Only this many requests."""
    clear: bool
    """Remove all routes, or those with this pattern."""


class EmulateKeys(SharedKeys, total=False):
    device: str
    """A phone or tablet, such as "Pixel 7" or "iPhone 15 landscape", on which a click is a tap."""
    viewport: str
    """The size of the page in CSS pixels (WxH)."""
    scale: float
    """The number of device pixels per CSS pixel, from 0.5 to 4."""
    locale: str
    """The language and region, such as de-DE."""
    timezone: str
    """The time zone, such as Europe/Lisbon."""
    color_scheme: Literal["light", "dark"]
    """The colour scheme that the page is told to prefer."""
    geolocation: str
    """The device's place, which pages may then ask for."""
    permission: str | Sequence[str]
    """Grant a permission, such as notifications, or refuse it with NAME=denied; may be repeated."""
    offline: bool
    """Cut the network off; `--offline false` brings it back."""
    throttle: str
    """Slow the network down: slow-3g, 3g, 4g, a number of kilobits a second, or none."""
    media: Literal["screen", "print"]
    """The style sheets to use."""
    reduced_motion: bool
    """Tell the page that its user prefers less motion."""
    time: str
    """Stop the page's clock at this moment, such as 2030-01-31T09:00:00Z; its timers still run."""
    reset: bool
    """First end all emulation, also that of `open`."""


class CookiesKeys(SharedKeys, total=False):
    set: str | Sequence[str]
    """Set an item; may be repeated."""
    delete: str | Sequence[str]
    """Remove the item with this name; may be repeated."""
    clear: bool
    """First remove all items."""
    domain: str
    """Only the cookies that this host gets; with --set, the new cookie's domain."""
    path: str
    """The new cookie's path."""
    max_age: int
    """The new cookie ends after this many seconds."""
    http_only: bool
    """Hide the new cookie from the page's scripts."""
    secure: bool
    """Send the new cookie only over HTTPS."""
    same_site: Literal["Strict", "Lax", "None"]
    """When other sites' requests carry the new cookie."""


class StorageKeys(SharedKeys, total=False):
    set: str | Sequence[str]
    """Set an item; may be repeated."""
    delete: str | Sequence[str]
    """Remove the item with this name; may be repeated."""
    clear: bool
    """First remove all items."""
    kind: Literal["local", "session"]
    """Only this storage."""


class RecordKeys(SharedKeys, total=False):
    out: str | PathLike[str]
    """The folder for the record."""
    goal: str
    """What the job is for, which names its report and its test."""


class AskKeys(SharedKeys, total=False):
    port: int
    """If nobody watches the session, serve its dashboard on this port of 127.0.0.1."""
    no_open: bool
    """Print the dashboard's URL, and do not open it."""


class PdfKeys(SharedKeys, total=False):
    out: str | PathLike[str]
    """Where to save the PDF."""
    landscape: bool
    """Print in landscape orientation."""


class SaveStateKeys(SharedKeys, total=False):
    pass


class LoadStateKeys(SharedKeys, total=False):
    pass


class DoKeys(TypedDict, total=False):
    pass
