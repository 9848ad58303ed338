# Generated from `foveal schema` by scripts/generate-libraries. Do not edit it.
"""A method for each command."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from . import results

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import keys


class Commands(ABC):
    @abstractmethod
    def _call(self, command: str, keys: dict[str, Any]) -> dict[str, Any]: ...
    def open(self, url: str | PathLike[str] | None = None, **options: Unpack[keys.OpenKeys]) -> results.OpenResult:
        """Open a page, starting the browser if need be."""
        return results.OpenResult(self._call("open", dict(options, url=url)))

    def launch(self, program: str | Sequence[str], **options: Unpack[keys.LaunchKeys]) -> results.LaunchResult:
        """Start a program, and wait for its window."""
        return results.LaunchResult(self._call("launch", dict(options, program=program)))

    def close(self, **options: Unpack[keys.CloseKeys]) -> results.ActionResult:
        """End the session and all that it started; with --app, --window or --pid, close that window only."""
        return results.ActionResult(self._call("close", dict(options)))

    def list(self, **options: Unpack[keys.ListKeys]) -> results.ListResult:
        """List the session's tabs, or the desktop's applications and windows."""
        return results.ListResult(self._call("list", dict(options)))

    def focus(self, **options: Unpack[keys.FocusKeys]) -> results.LaunchResult:
        """Bring an application or a window to the front, and send later commands to it."""
        return results.LaunchResult(self._call("focus", dict(options)))

    def window(self, **options: Unpack[keys.WindowKeys]) -> results.WindowResult:
        """Move, size, maximise or minimise an application's window."""
        return results.WindowResult(self._call("window", dict(options)))

    def tab(self, id: int | None = None, **options: Unpack[keys.TabKeys]) -> results.TabResult:
        """Switch to a tab, or close one."""
        return results.TabResult(self._call("tab", dict(options, id=id)))

    def back(self, **options: Unpack[keys.BackKeys]) -> results.ActionResult:
        """Go back a page."""
        return results.ActionResult(self._call("back", dict(options)))

    def forward(self, **options: Unpack[keys.ForwardKeys]) -> results.ActionResult:
        """Go forward a page."""
        return results.ActionResult(self._call("forward", dict(options)))

    def reload(self, **options: Unpack[keys.ReloadKeys]) -> results.ActionResult:
        """Load the page again."""
        return results.ActionResult(self._call("reload", dict(options)))

    def read(self, **options: Unpack[keys.ReadKeys]) -> results.ReadResult:
        """Show what is there: the front layer and the main content first, within 8 KB."""
        return results.ReadResult(self._call("read", dict(options)))

    def find(self, text: str | None = None, **options: Unpack[keys.FindKeys]) -> results.FindResult:
        """List matching elements, the front layer first."""
        return results.FindResult(self._call("find", dict(options, text=text)))

    def observe(self, **options: Unpack[keys.ObserveKeys]) -> results.ObserveResult:
        """Print each change as it happens, until --count, --timeout or Ctrl-C."""
        return results.ObserveResult(self._call("observe", dict(options)))

    def click(self, text: str | None = None, **options: Unpack[keys.ClickKeys]) -> results.ActionResult:
        """Click an element or a point."""
        return results.ActionResult(self._call("click", dict(options, text=text)))

    def hover(self, text: str | None = None, **options: Unpack[keys.HoverKeys]) -> results.ActionResult:
        """Move the pointer over an element or a point."""
        return results.ActionResult(self._call("hover", dict(options, text=text)))

    def drag(
        self, from_text: str | None = None, to_text: str | None = None, **options: Unpack[keys.DragKeys]
    ) -> results.DragResult:
        """Drag from a point or an element to another."""
        return results.DragResult(self._call("drag", dict(options, from_text=from_text, to_text=to_text)))

    def type(
        self, target: str | None = None, text: str | None = None, **options: Unpack[keys.TypeKeys]
    ) -> results.ActionResult:
        """Type into a field, replacing its text, and check that it arrived."""
        return results.ActionResult(self._call("type", dict(options, target=target, text=text)))

    def select_text(
        self, text: str, target: str | None = None, **options: Unpack[keys.SelectTextKeys]
    ) -> results.SelectTextResult:
        """Select words in a field or a document, or put the caret beside them."""
        return results.SelectTextResult(self._call("select-text", dict(options, text=text, target=target)))

    def set_value(
        self, text: str | None = None, value: str | None = None, **options: Unpack[keys.SetValueKeys]
    ) -> results.ActionResult:
        """Set a field, slider, checkbox or list to a value without typing it."""
        return results.ActionResult(self._call("set-value", dict(options, text=text, value=value)))

    def action(
        self,
        text: str | None = None,
        action: Literal[
            "press", "focus", "show-menu", "check", "uncheck", "expand", "collapse", "increment", "decrement"
        ]
        | None = None,
        **options: Unpack[keys.ActionKeys],
    ) -> results.ActionResult:
        """Perform an element's accessibility action, such as check or expand."""
        return results.ActionResult(self._call("action", dict(options, text=text, action=action)))

    def select(
        self, target: str | None = None, option: str | Sequence[str] | None = None, **options: Unpack[keys.SelectKeys]
    ) -> results.ActionResult:
        """Choose an option of a native or custom list."""
        return results.ActionResult(self._call("select", dict(options, target=target, option=option)))

    def menu(self, path: str, **options: Unpack[keys.MenuKeys]) -> results.ActionResult:
        """Choose a menu's item by its path."""
        return results.ActionResult(self._call("menu", dict(options, path=path)))

    def clipboard(self, **options: Unpack[keys.ClipboardKeys]) -> results.ClipboardResult:
        """Read the clipboard, or put text on it."""
        return results.ClipboardResult(self._call("clipboard", dict(options)))

    def press(self, keys: str, **options: Unpack[keys.PressKeys]) -> results.ActionResult:
        """Press keys."""
        return results.ActionResult(self._call("press", dict(options, keys=keys)))

    def scroll(
        self,
        direction: Literal["up", "down", "left", "right", "top", "bottom"] | None = None,
        text: str | None = None,
        **options: Unpack[keys.ScrollKeys],
    ) -> results.ScrollResult:
        """Scroll the page or an element, or bring an element into view."""
        return results.ScrollResult(self._call("scroll", dict(options, direction=direction, text=text)))

    def wait(self, text: str | None = None, **options: Unpack[keys.WaitKeys]) -> results.ExpectResult:
        """Wait for a condition."""
        return results.ExpectResult(self._call("wait", dict(options, text=text)))

    def assert_(self, text: str | None = None, **options: Unpack[keys.AssertKeys]) -> results.ExpectResult:
        """Check a condition, retrying until the deadline."""
        return results.ExpectResult(self._call("assert", dict(options, text=text)))

    def eval(self, js: str, **options: Unpack[keys.EvalKeys]) -> results.EvalResult:
        """Run a script in the page, and return its last value."""
        return results.EvalResult(self._call("eval", dict(options, js=js)))

    def screenshot(self, **options: Unpack[keys.ScreenshotKeys]) -> results.PictureResult:
        """Save a picture of the viewport, a region, an element or the whole page."""
        return results.PictureResult(self._call("screenshot", dict(options)))

    def look(self, **options: Unpack[keys.LookKeys]) -> results.PictureResult:
        """Save the picture for a model: cropped to what just appeared, marked, with a legend."""
        return results.PictureResult(self._call("look", dict(options)))

    def crop(self, region: Sequence[float] | None = None, **options: Unpack[keys.CropKeys]) -> results.CropResult:
        """Limit the session's pictures and pointer to a region, until it is cleared."""
        return results.CropResult(self._call("crop", dict(options, region=region)))

    def pixel(self, point: Sequence[float] | None = None, **options: Unpack[keys.PixelKeys]) -> results.PixelResult:
        """Report the colour at a point."""
        return results.PixelResult(self._call("pixel", dict(options, point=point)))

    def diff(
        self, a: str | PathLike[str], b: str | PathLike[str], **options: Unpack[keys.DiffKeys]
    ) -> results.Comparison:
        """Compare two pictures; exit 0 if they are the same, 1 if they differ, 2 on an error."""
        return results.Comparison(self._call("diff", dict(options, a=a, b=b)))

    def read_image(self, path: str | PathLike[str], **options: Unpack[keys.ReadImageKeys]) -> results.PictureResult:
        """Crop and shrink an image file for a model."""
        return results.PictureResult(self._call("read-image", dict(options, path=path)))

    def console(self, **options: Unpack[keys.ConsoleKeys]) -> results.ConsoleResult:
        """List the browser's console messages that have not been listed before."""
        return results.ConsoleResult(self._call("console", dict(options)))

    def upload(
        self,
        files: str | PathLike[str] | Sequence[str | PathLike[str]],
        target: str | None = None,
        **options: Unpack[keys.UploadKeys],
    ) -> results.ActionResult:
        """Give files or a folder to a file field, a file chooser or a drop zone."""
        return results.ActionResult(self._call("upload", dict(options, files=files, target=target)))

    def download(self, text: str | None = None, **options: Unpack[keys.DownloadKeys]) -> results.DownloadResult:
        """Click something that starts a download, and wait for the file."""
        return results.DownloadResult(self._call("download", dict(options, text=text)))

    def markdown(self, **options: Unpack[keys.MarkdownKeys]) -> results.MarkdownResult:
        """Return the text of a page, a document or a terminal as Markdown."""
        return results.MarkdownResult(self._call("markdown", dict(options)))

    def table(self, text: str | None = None, **options: Unpack[keys.TableKeys]) -> results.TableResult:
        """Return a table, a grid, a list of cards or a spreadsheet as rows."""
        return results.TableResult(self._call("table", dict(options, text=text)))

    def inspect(self, text: str | None = None, **options: Unpack[keys.InspectKeys]) -> results.InspectResult:
        """Give an element's attributes, computed styles, box, overflow and contrast."""
        return results.InspectResult(self._call("inspect", dict(options, text=text)))

    def network(self, id: int | None = None, **options: Unpack[keys.NetworkKeys]) -> results.NetworkResult:
        """List the page's requests, or give one in full."""
        return results.NetworkResult(self._call("network", dict(options, id=id)))

    def route(self, url: str | None = None, **options: Unpack[keys.RouteKeys]) -> results.RouteResult:
        """Answer, change, delay or abort requests, or list the routes that do."""
        return results.RouteResult(self._call("route", dict(options, url=url)))

    def emulate(self, **options: Unpack[keys.EmulateKeys]) -> results.ActionResult:
        """Change the page's device, size, place, network or clock, with no reload."""
        return results.ActionResult(self._call("emulate", dict(options)))

    def cookies(self, **options: Unpack[keys.CookiesKeys]) -> results.CookiesResult:
        """List, set or remove cookies."""
        return results.CookiesResult(self._call("cookies", dict(options)))

    def storage(self, **options: Unpack[keys.StorageKeys]) -> results.StorageResult:
        """List, set or remove what the page keeps in local and session storage."""
        return results.StorageResult(self._call("storage", dict(options)))

    def record(self, action: Literal["start", "stop"], **options: Unpack[keys.RecordKeys]) -> results.RecordResult:
        """Record the session, for `view` and `replay`."""
        return results.RecordResult(self._call("record", dict(options, action=action)))

    def ask(self, message: str, **options: Unpack[keys.AskKeys]) -> results.AskResult:
        """Wait for a person, as for a login."""
        return results.AskResult(self._call("ask", dict(options, message=message)))

    def pdf(self, **options: Unpack[keys.PdfKeys]) -> results.FileResult:
        """Print the page to a PDF file."""
        return results.FileResult(self._call("pdf", dict(options)))

    def save_state(self, file: str | PathLike[str], **options: Unpack[keys.SaveStateKeys]) -> results.StateResult:
        """Save cookies and storage to a file that only you can read."""
        return results.StateResult(self._call("save-state", dict(options, file=file)))

    def load_state(self, file: str | PathLike[str], **options: Unpack[keys.LoadStateKeys]) -> results.StateResult:
        """Load cookies and storage, from `save-state` or Playwright."""
        return results.StateResult(self._call("load-state", dict(options, file=file)))

    def do(self, steps: Sequence[dict[str, Any]], **options: Unpack[keys.DoKeys]) -> results.ScriptResult:
        """Run steps, each of which waits for its target."""
        return results.ScriptResult(self._call("do", dict(options, steps=steps)))


class AsyncCommands(ABC):
    @abstractmethod
    async def _call(self, command: str, keys: dict[str, Any]) -> dict[str, Any]: ...
    async def open(
        self, url: str | PathLike[str] | None = None, **options: Unpack[keys.OpenKeys]
    ) -> results.OpenResult:
        """Open a page, starting the browser if need be."""
        return results.OpenResult(await self._call("open", dict(options, url=url)))

    async def launch(self, program: str | Sequence[str], **options: Unpack[keys.LaunchKeys]) -> results.LaunchResult:
        """Start a program, and wait for its window."""
        return results.LaunchResult(await self._call("launch", dict(options, program=program)))

    async def close(self, **options: Unpack[keys.CloseKeys]) -> results.ActionResult:
        """End the session and all that it started; with --app, --window or --pid, close that window only."""
        return results.ActionResult(await self._call("close", dict(options)))

    async def list(self, **options: Unpack[keys.ListKeys]) -> results.ListResult:
        """List the session's tabs, or the desktop's applications and windows."""
        return results.ListResult(await self._call("list", dict(options)))

    async def focus(self, **options: Unpack[keys.FocusKeys]) -> results.LaunchResult:
        """Bring an application or a window to the front, and send later commands to it."""
        return results.LaunchResult(await self._call("focus", dict(options)))

    async def window(self, **options: Unpack[keys.WindowKeys]) -> results.WindowResult:
        """Move, size, maximise or minimise an application's window."""
        return results.WindowResult(await self._call("window", dict(options)))

    async def tab(self, id: int | None = None, **options: Unpack[keys.TabKeys]) -> results.TabResult:
        """Switch to a tab, or close one."""
        return results.TabResult(await self._call("tab", dict(options, id=id)))

    async def back(self, **options: Unpack[keys.BackKeys]) -> results.ActionResult:
        """Go back a page."""
        return results.ActionResult(await self._call("back", dict(options)))

    async def forward(self, **options: Unpack[keys.ForwardKeys]) -> results.ActionResult:
        """Go forward a page."""
        return results.ActionResult(await self._call("forward", dict(options)))

    async def reload(self, **options: Unpack[keys.ReloadKeys]) -> results.ActionResult:
        """Load the page again."""
        return results.ActionResult(await self._call("reload", dict(options)))

    async def read(self, **options: Unpack[keys.ReadKeys]) -> results.ReadResult:
        """Show what is there: the front layer and the main content first, within 8 KB."""
        return results.ReadResult(await self._call("read", dict(options)))

    async def find(self, text: str | None = None, **options: Unpack[keys.FindKeys]) -> results.FindResult:
        """List matching elements, the front layer first."""
        return results.FindResult(await self._call("find", dict(options, text=text)))

    async def observe(self, **options: Unpack[keys.ObserveKeys]) -> results.ObserveResult:
        """Print each change as it happens, until --count, --timeout or Ctrl-C."""
        return results.ObserveResult(await self._call("observe", dict(options)))

    async def click(self, text: str | None = None, **options: Unpack[keys.ClickKeys]) -> results.ActionResult:
        """Click an element or a point."""
        return results.ActionResult(await self._call("click", dict(options, text=text)))

    async def hover(self, text: str | None = None, **options: Unpack[keys.HoverKeys]) -> results.ActionResult:
        """Move the pointer over an element or a point."""
        return results.ActionResult(await self._call("hover", dict(options, text=text)))

    async def drag(
        self, from_text: str | None = None, to_text: str | None = None, **options: Unpack[keys.DragKeys]
    ) -> results.DragResult:
        """Drag from a point or an element to another."""
        return results.DragResult(await self._call("drag", dict(options, from_text=from_text, to_text=to_text)))

    async def type(
        self, target: str | None = None, text: str | None = None, **options: Unpack[keys.TypeKeys]
    ) -> results.ActionResult:
        """Type into a field, replacing its text, and check that it arrived."""
        return results.ActionResult(await self._call("type", dict(options, target=target, text=text)))

    async def select_text(
        self, text: str, target: str | None = None, **options: Unpack[keys.SelectTextKeys]
    ) -> results.SelectTextResult:
        """Select words in a field or a document, or put the caret beside them."""
        return results.SelectTextResult(await self._call("select-text", dict(options, text=text, target=target)))

    async def set_value(
        self, text: str | None = None, value: str | None = None, **options: Unpack[keys.SetValueKeys]
    ) -> results.ActionResult:
        """Set a field, slider, checkbox or list to a value without typing it."""
        return results.ActionResult(await self._call("set-value", dict(options, text=text, value=value)))

    async def action(
        self,
        text: str | None = None,
        action: Literal[
            "press", "focus", "show-menu", "check", "uncheck", "expand", "collapse", "increment", "decrement"
        ]
        | None = None,
        **options: Unpack[keys.ActionKeys],
    ) -> results.ActionResult:
        """Perform an element's accessibility action, such as check or expand."""
        return results.ActionResult(await self._call("action", dict(options, text=text, action=action)))

    async def select(
        self, target: str | None = None, option: str | Sequence[str] | None = None, **options: Unpack[keys.SelectKeys]
    ) -> results.ActionResult:
        """Choose an option of a native or custom list."""
        return results.ActionResult(await self._call("select", dict(options, target=target, option=option)))

    async def menu(self, path: str, **options: Unpack[keys.MenuKeys]) -> results.ActionResult:
        """Choose a menu's item by its path."""
        return results.ActionResult(await self._call("menu", dict(options, path=path)))

    async def clipboard(self, **options: Unpack[keys.ClipboardKeys]) -> results.ClipboardResult:
        """Read the clipboard, or put text on it."""
        return results.ClipboardResult(await self._call("clipboard", dict(options)))

    async def press(self, keys: str, **options: Unpack[keys.PressKeys]) -> results.ActionResult:
        """Press keys."""
        return results.ActionResult(await self._call("press", dict(options, keys=keys)))

    async def scroll(
        self,
        direction: Literal["up", "down", "left", "right", "top", "bottom"] | None = None,
        text: str | None = None,
        **options: Unpack[keys.ScrollKeys],
    ) -> results.ScrollResult:
        """Scroll the page or an element, or bring an element into view."""
        return results.ScrollResult(await self._call("scroll", dict(options, direction=direction, text=text)))

    async def wait(self, text: str | None = None, **options: Unpack[keys.WaitKeys]) -> results.ExpectResult:
        """Wait for a condition."""
        return results.ExpectResult(await self._call("wait", dict(options, text=text)))

    async def assert_(self, text: str | None = None, **options: Unpack[keys.AssertKeys]) -> results.ExpectResult:
        """Check a condition, retrying until the deadline."""
        return results.ExpectResult(await self._call("assert", dict(options, text=text)))

    async def eval(self, js: str, **options: Unpack[keys.EvalKeys]) -> results.EvalResult:
        """Run a script in the page, and return its last value."""
        return results.EvalResult(await self._call("eval", dict(options, js=js)))

    async def screenshot(self, **options: Unpack[keys.ScreenshotKeys]) -> results.PictureResult:
        """Save a picture of the viewport, a region, an element or the whole page."""
        return results.PictureResult(await self._call("screenshot", dict(options)))

    async def look(self, **options: Unpack[keys.LookKeys]) -> results.PictureResult:
        """Save the picture for a model: cropped to what just appeared, marked, with a legend."""
        return results.PictureResult(await self._call("look", dict(options)))

    async def crop(self, region: Sequence[float] | None = None, **options: Unpack[keys.CropKeys]) -> results.CropResult:
        """Limit the session's pictures and pointer to a region, until it is cleared."""
        return results.CropResult(await self._call("crop", dict(options, region=region)))

    async def pixel(
        self, point: Sequence[float] | None = None, **options: Unpack[keys.PixelKeys]
    ) -> results.PixelResult:
        """Report the colour at a point."""
        return results.PixelResult(await self._call("pixel", dict(options, point=point)))

    async def diff(
        self, a: str | PathLike[str], b: str | PathLike[str], **options: Unpack[keys.DiffKeys]
    ) -> results.Comparison:
        """Compare two pictures; exit 0 if they are the same, 1 if they differ, 2 on an error."""
        return results.Comparison(await self._call("diff", dict(options, a=a, b=b)))

    async def read_image(
        self, path: str | PathLike[str], **options: Unpack[keys.ReadImageKeys]
    ) -> results.PictureResult:
        """Crop and shrink an image file for a model."""
        return results.PictureResult(await self._call("read-image", dict(options, path=path)))

    async def console(self, **options: Unpack[keys.ConsoleKeys]) -> results.ConsoleResult:
        """List the browser's console messages that have not been listed before."""
        return results.ConsoleResult(await self._call("console", dict(options)))

    async def upload(
        self,
        files: str | PathLike[str] | Sequence[str | PathLike[str]],
        target: str | None = None,
        **options: Unpack[keys.UploadKeys],
    ) -> results.ActionResult:
        """Give files or a folder to a file field, a file chooser or a drop zone."""
        return results.ActionResult(await self._call("upload", dict(options, files=files, target=target)))

    async def download(self, text: str | None = None, **options: Unpack[keys.DownloadKeys]) -> results.DownloadResult:
        """Click something that starts a download, and wait for the file."""
        return results.DownloadResult(await self._call("download", dict(options, text=text)))

    async def markdown(self, **options: Unpack[keys.MarkdownKeys]) -> results.MarkdownResult:
        """Return the text of a page, a document or a terminal as Markdown."""
        return results.MarkdownResult(await self._call("markdown", dict(options)))

    async def table(self, text: str | None = None, **options: Unpack[keys.TableKeys]) -> results.TableResult:
        """Return a table, a grid, a list of cards or a spreadsheet as rows."""
        return results.TableResult(await self._call("table", dict(options, text=text)))

    async def inspect(self, text: str | None = None, **options: Unpack[keys.InspectKeys]) -> results.InspectResult:
        """Give an element's attributes, computed styles, box, overflow and contrast."""
        return results.InspectResult(await self._call("inspect", dict(options, text=text)))

    async def network(self, id: int | None = None, **options: Unpack[keys.NetworkKeys]) -> results.NetworkResult:
        """List the page's requests, or give one in full."""
        return results.NetworkResult(await self._call("network", dict(options, id=id)))

    async def route(self, url: str | None = None, **options: Unpack[keys.RouteKeys]) -> results.RouteResult:
        """Answer, change, delay or abort requests, or list the routes that do."""
        return results.RouteResult(await self._call("route", dict(options, url=url)))

    async def emulate(self, **options: Unpack[keys.EmulateKeys]) -> results.ActionResult:
        """Change the page's device, size, place, network or clock, with no reload."""
        return results.ActionResult(await self._call("emulate", dict(options)))

    async def cookies(self, **options: Unpack[keys.CookiesKeys]) -> results.CookiesResult:
        """List, set or remove cookies."""
        return results.CookiesResult(await self._call("cookies", dict(options)))

    async def storage(self, **options: Unpack[keys.StorageKeys]) -> results.StorageResult:
        """List, set or remove what the page keeps in local and session storage."""
        return results.StorageResult(await self._call("storage", dict(options)))

    async def record(
        self, action: Literal["start", "stop"], **options: Unpack[keys.RecordKeys]
    ) -> results.RecordResult:
        """Record the session, for `view` and `replay`."""
        return results.RecordResult(await self._call("record", dict(options, action=action)))

    async def ask(self, message: str, **options: Unpack[keys.AskKeys]) -> results.AskResult:
        """Wait for a person, as for a login."""
        return results.AskResult(await self._call("ask", dict(options, message=message)))

    async def pdf(self, **options: Unpack[keys.PdfKeys]) -> results.FileResult:
        """Print the page to a PDF file."""
        return results.FileResult(await self._call("pdf", dict(options)))

    async def save_state(self, file: str | PathLike[str], **options: Unpack[keys.SaveStateKeys]) -> results.StateResult:
        """Save cookies and storage to a file that only you can read."""
        return results.StateResult(await self._call("save-state", dict(options, file=file)))

    async def load_state(self, file: str | PathLike[str], **options: Unpack[keys.LoadStateKeys]) -> results.StateResult:
        """Load cookies and storage, from `save-state` or Playwright."""
        return results.StateResult(await self._call("load-state", dict(options, file=file)))

    async def do(self, steps: Sequence[dict[str, Any]], **options: Unpack[keys.DoKeys]) -> results.ScriptResult:
        """Run steps, each of which waits for its target."""
        return results.ScriptResult(await self._call("do", dict(options, steps=steps)))
