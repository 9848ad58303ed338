# Generated from `foveal schema` by scripts/generate-libraries. Do not edit it.
"""What the commands return."""

from __future__ import annotations

from typing import Any, Literal

from ._result import Result

Code = Literal[
    "not_found",
    "ambiguous",
    "covered",
    "disabled",
    "readonly",
    "stale",
    "value_mismatch",
    "assertion_failed",
    "navigation_failed",
    "script_error",
    "timeout",
    "gone",
    "no_surface",
    "unavailable",
    "denied",
    "unsupported",
    "bad_input",
    "too_large",
    "io",
    "model_error",
    "gave_up",
    "limit_reached",
    "stopped",
]
ShortId = int
Role = Literal[
    "btn",
    "txt",
    "lnk",
    "img",
    "input",
    "chk",
    "toggle",
    "radio",
    "select",
    "option",
    "slider",
    "menu",
    "menuitem",
    "tab",
    "list",
    "table",
    "row",
    "cell",
    "group",
    "scroll",
    "toolbar",
    "web",
    "window",
    "other",
]
Acted = Literal["no", "yes", "unknown"]
Size = str
StorageKind = Literal["local", "session"]


class Reply(Result):
    """What every reply has. The fields of the command's result stand beside these."""

    step: int | None
    """Its number in a script."""
    ok: bool
    action: str | None
    """The command's name."""
    event: int | None
    """Its number in a stream. The reply that ends a stream has none."""
    error: ErrorDetails | None
    session: str | None
    """The session's name, in the reply of a command that may have started it."""
    note: str | None
    late_changes: Changes | None
    """What changed between the last reply and this command."""
    reverted: list[ElementView]
    """Fields that an earlier action set, and that hold their old value again."""


class ActionResult(Reply):
    """What every action answers. `D` is what its command adds."""

    overlay: str | None
    """In a step of `do`: the overlay that the step opened."""
    auto_scoped: str | None
    """The overlay that the search for the target was narrowed to."""
    target: ElementView | None
    match: str | None
    """`word` or `substring`, if the name did not match exactly."""
    chosen_by: str | None
    """How a tie between matches was broken."""
    point: list[float] | None
    """Where on the surface a point landed."""
    value: str | None
    """What the target holds now."""
    reformatted: bool | None
    """The field holds what was entered, but in another form."""
    options: list[str]
    """The first options of a list that was clicked."""
    changes: Changes | None
    tabs_opened: list[TabInfo]
    tabs_closed: list[int]
    downloads: list[Downloaded]
    console_errors: list[str]
    failed_requests: list[str]
    flashed: list[str]
    """Messages that came and went while the action settled."""
    settled: bool | None
    """False if the surface was still changing when the wait for it ended."""
    verified: bool | None
    """False if foveal could not check that the action had its effect."""


class ErrorDetails(Result):
    code: Code
    message: str
    hint: str
    """What the user can do about it."""
    candidates: list[ElementView]
    acted: Acted


class ElementView(Result):
    """An element in a reply: its id `i`, role `r`, subrole `sr`, text `t`, value `v`, label `d`, bounds `b`,
    whether it is focused `f`, enabled `e`, selected `s` or expanded `x`, its children `c` and its actions `a`."""

    i: ShortId
    r: Role
    sr: str
    t: str
    v: str | None
    d: str
    p: str
    """The placeholder, where there is a label too."""
    formula: str
    """What a spreadsheet's cell computes its value by."""
    b: list[int]
    f: bool | None
    e: bool | None
    s: bool | None
    x: bool | None
    mixed: bool | None
    """It is half ticked, and so has no `s`."""
    readonly: bool | None
    required: bool | None
    invalid: bool | None
    """The page has marked its value as wrong."""
    struck: bool | None
    """Its text is struck out."""
    ocr: bool | None
    """It was read from pixels."""
    behind: bool | None
    """It is behind a wall, such as a modal dialog."""
    c: list[ShortId]
    a: list[str]


class Changes(Result):
    url: str | None
    title: str | None
    overlay: str | None
    """The overlay that is now in front, or "none" when the last one closed."""
    added: list[ElementView]
    removed: list[ElementView]
    changed: list[ElementView]
    revealed: list[ElementView]
    """What a scroll brought into view."""
    focused: ElementView | None
    """Where the focus went, unless a list above shows it."""
    moved: int | None
    """How many elements changed places."""
    omitted: int | None
    """How many entries the budget left out."""


class OpenResult(ActionResult):
    url: str | None
    """Where the page is after any redirects."""


class TabInfo(Result):
    """A browser tab, as replies list it."""

    id: int
    title: str
    url: str
    active: bool
    """Commands go to this one."""


class Downloaded(Result):
    name: str
    state: str
    """`done`, `running` or `failed`."""
    path: str | None
    bytes: int
    cause: str | None


class LaunchResult(ActionResult):
    app: str | None
    """The application that commands now go to."""
    pid: int | None
    display: str | None
    """A virtual desktop's X display."""
    xauthority: str | None
    """The file with that display's key."""
    output: str | None
    """The file that gets what a launched program writes."""


class ListResult(Reply):
    """The result of `list`."""

    tabs: list[TabInfo]
    apps: list[AppView]
    monitors: list[list[int]]


class AppView(Result):
    name: str
    pid: int
    tree: bool
    """Whether it has elements to read. If not, it can be operated only by pixels."""
    stopped: bool
    windows: list[WindowView]
    """Its windows, the frontmost first."""


class WindowView(Result):
    id: ShortId
    """Also its element's id."""
    title: str
    b: list[int] | None
    dialog: bool
    modal: bool
    active: bool
    """It has the keyboard."""
    hidden: bool
    """Minimised, or on another workspace."""


class WindowResult(ActionResult):
    b: list[int] | None
    """Where the window is now, unless it is minimised."""


class TabResult(ActionResult):
    tabs: list[TabInfo]


class ReadResult(Reply):
    """The result of `read`."""

    url: str | None
    title: str | None
    overlay: str | None
    """The overlay that is in front."""
    elements: list[ElementView]
    omitted: Omitted | None
    """What the budget left out."""


class Omitted(Result):
    """Says what a list left out, and how to see it."""

    count: int
    hint: str


class FindResult(Reply):
    """The result of `find`."""

    overlay: str | None
    """The overlay that is in front."""
    count: int
    """How many elements match, including any that are left out."""
    elements: list[ElementView]
    omitted: Omitted | None
    """What the budget left out."""


class ObserveResult(Reply):
    """An event of `observe`, or the reply that ends it."""

    overlay: str | None
    """The overlay that is in front."""
    count: int | None
    """How many events there were."""
    changes: Changes | None
    events: list[Changes]
    """For a library, which gets no stream: the changes of each event."""


class DragResult(ActionResult):
    to: list[float] | None
    """Where it ended."""
    dropped_on: ElementView | None


class SelectTextResult(ActionResult):
    selection: str | None
    """What is selected now. It is empty after `--caret`."""


class ClipboardResult(Reply):
    """The result of `clipboard`."""

    count: int
    """How many characters it holds."""
    text: str | None


class ScrollResult(ActionResult):
    scroll: Scrolled | None


class Scrolled(Result):
    """How far a scroll moved, where it is now, and its limit. Each pair is x, then y."""

    by: list[int]
    at: list[int]
    max: list[int]


class ExpectResult(Reply):
    """The result of `wait` and `assert`."""

    url: str | None
    title: str | None
    target: ElementView | None
    match: str | None
    """`word` or `substring`, if the name did not match exactly."""
    count: int | None
    same: bool
    sizes: list[Size] | None
    changed_pixels: int | None
    changed_share: float | None
    """From 0 to 1, of the pixels that were compared."""
    regions: list[list[int]]
    highlighted: str | None
    actual: str | None
    """What the page looked like, when that was not its baseline."""
    baseline: str | None
    verified: bool | None
    """False if a part of the surface could not be read."""


class EvalResult(ActionResult):
    result: Any


class PictureResult(Reply):
    """The result of `screenshot`, `look` and `read-image`."""

    url: str | None
    title: str | None
    overlay: str | None
    """The overlay that is in front."""
    image: Image | None
    sha256: str | None
    """The hash of a canvas's own pixels, as RGBA bytes row by row."""
    legend: str | None
    path: str | None
    """The full-sized file of `--out`, if `image` is a smaller one for a model."""


class Image(Result):
    id: int
    path: str
    width: int
    height: int
    clip: list[int]
    focused: bool


class CropResult(Reply):
    """The result of `crop`."""

    crop: list[int] | None


class PixelResult(Reply):
    """The result of `pixel`."""

    point: list[float]
    color: str | None
    rgb: list[int] | None


class Comparison(Reply):
    """How two pictures differ. With `sizes`, they could not be compared further."""

    same: bool
    sizes: list[Size] | None
    changed_pixels: int | None
    changed_share: float | None
    """From 0 to 1, of the pixels that were compared."""
    regions: list[list[int]]
    highlighted: str | None
    actual: str | None
    """What the page looked like, when that was not its baseline."""


class ConsoleResult(Reply):
    """The result of `console`."""

    console: list[str]


class DownloadResult(ActionResult):
    path: str | None
    """Where the file was saved."""


class MarkdownResult(Reply):
    """The result of `markdown`. With `--out` it has `path` instead of the text."""

    url: str
    omitted: Omitted | None
    """What the budget left out."""
    path: str | None
    markdown: str | None


class TableResult(Reply):
    """The result of `table`."""

    range: str | None
    """The cells of a spreadsheet that the rows are from."""
    count: int
    """How many rows there are in all."""
    columns: list[str]
    """The headings, or a spreadsheet's column letters."""
    rows: list[list[str]]
    omitted: Omitted | None
    """What the budget left out."""
    path: str | None


class InspectResult(Reply):
    """The result of `inspect`."""

    target: ElementView | None
    """It is missing for an element that is not shown."""
    match: str | None
    """`word` or `substring`, if the name did not match exactly."""
    tag: str
    hidden: str | None
    """Why it is not shown."""
    attributes: dict[str, str]
    styles: dict[str, str]
    box: list[float]
    """Its border box in its own frame: x, y, width and height."""
    overflow: Overflow
    contrast: Contrast | None
    """It is missing if the element has no text, or if that lies on an image or a gradient."""


class Overflow(Result):
    """In CSS pixels."""

    x: int
    """How much wider its content is than it has room for."""
    y: int
    """How much taller its content is."""
    clipped: bool
    """Some of its content, or of the element itself, is cut off where nobody can scroll to it."""
    beyond_viewport: bool
    """It reaches past the left or right edge of the viewport."""


class Contrast(Result):
    ratio: float
    """By WCAG 2, from 1 to 21."""
    level: str
    """The level that it meets for its size of text: `AAA`, `AA` or `none`."""
    color: str
    background: str


class NetworkResult(Reply):
    """The result of `network`: a list, the path of a HAR file, or one request."""

    count: int | None
    """How many requests match, including any that are left out."""
    requests: list[RequestSummary]
    path: str | None
    request: RequestDetails | None
    response: ResponseDetails | None
    timing: Timing | None
    messages: list[SocketMessage]
    """Those of a WebSocket or an event stream."""
    omitted: Omitted | None
    """What the budget left out."""


class RequestSummary(Result):
    id: int
    method: str
    url: str
    status: int | None
    """It is missing until a response has come."""
    type: str
    error: str | None
    """Why it broke off."""
    bytes: int | None
    """The size of the response's body."""
    ms: int | None
    routed: bool | None
    """A route has answered or changed it."""


class RequestDetails(Result):
    id: int
    method: str
    url: str
    type: str
    headers: dict[str, str]
    body: str | None


class ResponseDetails(Result):
    status: int | None
    error: str | None
    """Why it broke off."""
    routed: bool | None
    bytes: int
    headers: dict[str, str]
    body: str | None
    """It is missing if it is no text, or was not kept."""


class Timing(Result):
    """In milliseconds. A phase that did not take place is missing."""

    blocked: float | None
    dns: float | None
    connect: float | None
    """It includes `ssl`."""
    ssl: float | None
    send: float | None
    wait: float | None
    receive: float | None
    total: float


class SocketMessage(Result):
    direction: str
    """`sent` or `received`."""
    ms: int
    """Since the request began."""
    binary: bool
    """If so, `data` is in Base64."""
    data: str


class RouteResult(Reply):
    """The result of `route`."""

    routes: list[RouteView]
    """The newest comes first, and is the one that counts where several fit."""


class RouteView(Result):
    url: str
    does: str
    hits: int
    """How many requests it has handled."""


class CookiesResult(Reply):
    """The result of `cookies`."""

    count: int
    cookies: list[CookieView]
    omitted: Omitted | None
    """What the budget left out."""


class CookieView(Result):
    name: str
    value: str
    domain: str
    path: str
    expires: str | None
    """In RFC 3339. A cookie without it ends with the browser."""
    http_only: bool
    secure: bool
    same_site: str


class StorageResult(Reply):
    """The result of `storage`."""

    origin: str
    count: int
    storage: list[StoredItem]
    omitted: Omitted | None
    """What the budget left out."""


class StoredItem(Result):
    kind: StorageKind
    name: str
    value: str


class RecordResult(Reply):
    """The result of `record`."""

    path: str
    """The record's folder."""
    turns: int | None
    report: str | None


class AskResult(Reply):
    """The result of `ask`."""

    answer: str
    """What the person wrote, or "done"."""


class FileResult(Reply):
    """The result of a command that only writes or shows a file, such as `pdf`."""

    path: str


class StateResult(Reply):
    """The result of `save-state` and `load-state`."""

    path: str | None
    cookies: int
    origins: int


class ScriptResult(Reply):
    """The result of `do`, for one file or several."""

    count: int | None
    """How many steps a file that passed has run, where several files ran."""
    path: str | None
    """The JUnit report."""
    console: list[str]
    file: str | None
    picture: str | None
    """What the surface showed after a failure."""
    console_log: str | None
    steps: list[dict[str, Any]]
    """The steps that ran, in order."""
    files: list[Reply]
    """One reply for each of several files."""
    changes: Changes | None
