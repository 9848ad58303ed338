// Generated from `foveal schema` by scripts/generate-libraries. Do not edit it.
/// <reference lib="esnext.disposable" />

/** A command was refused, or has failed. */
export class FovealError extends Error {
  private constructor();
  code: Code;
  /** What to do about it. */
  hint: string;
  /** The elements that may have been meant. */
  candidates: ElementView[];
  /** Whether input was given. It is safe to repeat the command only after "no". */
  acted: Acted;
  /** The whole reply, with what any input changed. */
  reply: Reply & Record<string, unknown>;
}

/** Returns the path of the `foveal` command. `FOVEAL_BINARY` names another than this package's. */
export function findBinary(): string;

export interface SessionKeys {
  /** The session's name, as `--session` gives it on the command line. By default it is a new one. */
  session?: string;
}

/** Open a page, starting the browser if need be */
export function open(url: string, options?: OpenKeys & SessionKeys): Promise<Session>;
/** Open a page, starting the browser if need be */
export function open(options?: OpenKeys & SessionKeys & { url?: string }): Promise<Session>;
/** Start a program, and wait for its window */
export function launch(program: string | readonly string[], options?: LaunchKeys & SessionKeys): Promise<Session>;
/** Start a program, and wait for its window */
export function launch(options: LaunchKeys & SessionKeys & { program: string | readonly string[] }): Promise<Session>;

/** A browser or a desktop. It ends with its `await using` block, with `close`, or with this process. */
export class Session {
  /** If a session of this name was open already, only `close` ends it. */
  constructor(name?: string);
  [Symbol.asyncDispose](): Promise<void>;

  /** Open a page, starting the browser if need be */
  open(url: string, options?: OpenKeys): Promise<OpenResult>;
  /** Open a page, starting the browser if need be */
  open(options?: OpenKeys & { url?: string }): Promise<OpenResult>;
  /** Start a program, and wait for its window */
  launch(program: string | readonly string[], options?: LaunchKeys): Promise<LaunchResult>;
  /** Start a program, and wait for its window */
  launch(options: LaunchKeys & { program: string | readonly string[] }): Promise<LaunchResult>;
  /** End the session and all that it started; with --app, --window or --pid, close that window only */
  close(options?: CloseKeys): Promise<ActionResult>;
  /** List the session's tabs, or the desktop's applications and windows */
  list(options?: ListKeys): Promise<ListResult>;
  /** Bring an application or a window to the front, and send later commands to it */
  focus(options?: FocusKeys): Promise<LaunchResult>;
  /** Move, size, maximise or minimise an application's window */
  window(options?: WindowKeys): Promise<WindowResult>;
  /** Switch to a tab, or close one */
  tab(id: number, options?: TabKeys): Promise<TabResult>;
  /** Switch to a tab, or close one */
  tab(options?: TabKeys & { id?: number }): Promise<TabResult>;
  /** Go back a page */
  back(options?: BackKeys): Promise<ActionResult>;
  /** Go forward a page */
  forward(options?: ForwardKeys): Promise<ActionResult>;
  /** Load the page again */
  reload(options?: ReloadKeys): Promise<ActionResult>;
  /** Show what is there: the front layer and the main content first, within 8 KB */
  read(options?: ReadKeys): Promise<ReadResult>;
  /** List matching elements, the front layer first */
  find(text: string, options?: FindKeys): Promise<FindResult>;
  /** List matching elements, the front layer first */
  find(options?: FindKeys & { text?: string }): Promise<FindResult>;
  /** Print each change as it happens, until --count, --timeout or Ctrl-C */
  observe(options?: ObserveKeys): Promise<ObserveResult>;
  /** Click an element or a point */
  click(text: string, options?: ClickKeys): Promise<ActionResult>;
  /** Click an element or a point */
  click(options?: ClickKeys & { text?: string }): Promise<ActionResult>;
  /** Move the pointer over an element or a point */
  hover(text: string, options?: HoverKeys): Promise<ActionResult>;
  /** Move the pointer over an element or a point */
  hover(options?: HoverKeys & { text?: string }): Promise<ActionResult>;
  /** Drag from a point or an element to another */
  drag(from_text: string, to_text: string, options?: DragKeys): Promise<DragResult>;
  /** Drag from a point or an element to another */
  drag(from_text: string, options?: DragKeys & { to_text?: string }): Promise<DragResult>;
  /** Drag from a point or an element to another */
  drag(options?: DragKeys & { from_text?: string; to_text?: string }): Promise<DragResult>;
  /** Type into a field, replacing its text, and check that it arrived */
  type(target: string, text: string, options?: TypeKeys): Promise<ActionResult>;
  /** Type into a field, replacing its text, and check that it arrived */
  type(target: string, options: TypeKeys & { text: string }): Promise<ActionResult>;
  /** Type into a field, replacing its text, and check that it arrived */
  type(options: TypeKeys & { target?: string; text: string }): Promise<ActionResult>;
  /** Select words in a field or a document, or put the caret beside them */
  selectText(text: string, target: string, options?: SelectTextKeys): Promise<SelectTextResult>;
  /** Select words in a field or a document, or put the caret beside them */
  selectText(text: string, options?: SelectTextKeys & { target?: string }): Promise<SelectTextResult>;
  /** Select words in a field or a document, or put the caret beside them */
  selectText(options: SelectTextKeys & { text: string; target?: string }): Promise<SelectTextResult>;
  /** Set a field, slider, checkbox or list to a value without typing it */
  setValue(text: string, value: string, options?: SetValueKeys): Promise<ActionResult>;
  /** Set a field, slider, checkbox or list to a value without typing it */
  setValue(text: string, options: SetValueKeys & { value: string }): Promise<ActionResult>;
  /** Set a field, slider, checkbox or list to a value without typing it */
  setValue(options: SetValueKeys & { text?: string; value: string }): Promise<ActionResult>;
  /** Perform an element's accessibility action, such as check or expand */
  action(
    text: string,
    action: "press" | "focus" | "show-menu" | "check" | "uncheck" | "expand" | "collapse" | "increment" | "decrement",
    options?: ActionKeys,
  ): Promise<ActionResult>;
  /** Perform an element's accessibility action, such as check or expand */
  action(
    text: string,
    options?: ActionKeys & {
      action?:
        "press" | "focus" | "show-menu" | "check" | "uncheck" | "expand" | "collapse" | "increment" | "decrement";
    },
  ): Promise<ActionResult>;
  /** Perform an element's accessibility action, such as check or expand */
  action(
    options?: ActionKeys & {
      text?: string;
      action?:
        "press" | "focus" | "show-menu" | "check" | "uncheck" | "expand" | "collapse" | "increment" | "decrement";
    },
  ): Promise<ActionResult>;
  /** Choose an option of a native or custom list */
  select(target: string, option: string | readonly string[], options?: SelectKeys): Promise<ActionResult>;
  /** Choose an option of a native or custom list */
  select(target: string, options: SelectKeys & { option: string | readonly string[] }): Promise<ActionResult>;
  /** Choose an option of a native or custom list */
  select(options: SelectKeys & { target?: string; option: string | readonly string[] }): Promise<ActionResult>;
  /** Choose a menu's item by its path */
  menu(path: string, options?: MenuKeys): Promise<ActionResult>;
  /** Choose a menu's item by its path */
  menu(options: MenuKeys & { path: string }): Promise<ActionResult>;
  /** Read the clipboard, or put text on it */
  clipboard(options?: ClipboardKeys): Promise<ClipboardResult>;
  /** Press keys */
  press(keys: string, options?: PressKeys): Promise<ActionResult>;
  /** Press keys */
  press(options: PressKeys & { keys: string }): Promise<ActionResult>;
  /** Scroll the page or an element, or bring an element into view */
  scroll(
    direction: "up" | "down" | "left" | "right" | "top" | "bottom",
    text: string,
    options?: ScrollKeys,
  ): Promise<ScrollResult>;
  /** Scroll the page or an element, or bring an element into view */
  scroll(
    direction: "up" | "down" | "left" | "right" | "top" | "bottom",
    options?: ScrollKeys & { text?: string },
  ): Promise<ScrollResult>;
  /** Scroll the page or an element, or bring an element into view */
  scroll(
    options?: ScrollKeys & { direction?: "up" | "down" | "left" | "right" | "top" | "bottom"; text?: string },
  ): Promise<ScrollResult>;
  /** Wait for a condition */
  wait(text: string, options?: WaitKeys): Promise<ExpectResult>;
  /** Wait for a condition */
  wait(options?: WaitKeys & { text?: string }): Promise<ExpectResult>;
  /** Check a condition, retrying until the deadline */
  assert(text: string, options?: AssertKeys): Promise<ExpectResult>;
  /** Check a condition, retrying until the deadline */
  assert(options?: AssertKeys & { text?: string }): Promise<ExpectResult>;
  /** Run a script in the page, and return its last value */
  eval(js: string, options?: EvalKeys): Promise<EvalResult>;
  /** Run a script in the page, and return its last value */
  eval(options: EvalKeys & { js: string }): Promise<EvalResult>;
  /** Save a picture of the viewport, a region, an element or the whole page */
  screenshot(options?: ScreenshotKeys): Promise<PictureResult>;
  /** Save the picture for a model: cropped to what just appeared, marked, with a legend */
  look(options?: LookKeys): Promise<PictureResult>;
  /** Limit the session's pictures and pointer to a region, until it is cleared */
  crop(region: readonly number[], options?: CropKeys): Promise<CropResult>;
  /** Limit the session's pictures and pointer to a region, until it is cleared */
  crop(options?: CropKeys & { region?: readonly number[] }): Promise<CropResult>;
  /** Report the colour at a point */
  pixel(point: readonly number[], options?: PixelKeys): Promise<PixelResult>;
  /** Report the colour at a point */
  pixel(options?: PixelKeys & { point?: readonly number[] }): Promise<PixelResult>;
  /** Compare two pictures; exit 0 if they are the same, 1 if they differ, 2 on an error */
  diff(a: string, b: string, options?: DiffKeys): Promise<Comparison>;
  /** Compare two pictures; exit 0 if they are the same, 1 if they differ, 2 on an error */
  diff(a: string, options: DiffKeys & { b: string }): Promise<Comparison>;
  /** Compare two pictures; exit 0 if they are the same, 1 if they differ, 2 on an error */
  diff(options: DiffKeys & { a: string; b: string }): Promise<Comparison>;
  /** Crop and shrink an image file for a model */
  readImage(path: string, options?: ReadImageKeys): Promise<PictureResult>;
  /** Crop and shrink an image file for a model */
  readImage(options: ReadImageKeys & { path: string }): Promise<PictureResult>;
  /** List the browser's console messages that have not been listed before */
  console(options?: ConsoleKeys): Promise<ConsoleResult>;
  /** Give files or a folder to a file field, a file chooser or a drop zone */
  upload(files: string | readonly string[], target: string, options?: UploadKeys): Promise<ActionResult>;
  /** Give files or a folder to a file field, a file chooser or a drop zone */
  upload(files: string | readonly string[], options?: UploadKeys & { target?: string }): Promise<ActionResult>;
  /** Give files or a folder to a file field, a file chooser or a drop zone */
  upload(options: UploadKeys & { files: string | readonly string[]; target?: string }): Promise<ActionResult>;
  /** Click something that starts a download, and wait for the file */
  download(text: string, options?: DownloadKeys): Promise<DownloadResult>;
  /** Click something that starts a download, and wait for the file */
  download(options?: DownloadKeys & { text?: string }): Promise<DownloadResult>;
  /** Return the text of a page, a document or a terminal as Markdown */
  markdown(options?: MarkdownKeys): Promise<MarkdownResult>;
  /** Return a table, a grid, a list of cards or a spreadsheet as rows */
  table(text: string, options?: TableKeys): Promise<TableResult>;
  /** Return a table, a grid, a list of cards or a spreadsheet as rows */
  table(options?: TableKeys & { text?: string }): Promise<TableResult>;
  /** Give an element's attributes, computed styles, box, overflow and contrast */
  inspect(text: string, options?: InspectKeys): Promise<InspectResult>;
  /** Give an element's attributes, computed styles, box, overflow and contrast */
  inspect(options?: InspectKeys & { text?: string }): Promise<InspectResult>;
  /** List the page's requests, or give one in full */
  network(id: number, options?: NetworkKeys): Promise<NetworkResult>;
  /** List the page's requests, or give one in full */
  network(options?: NetworkKeys & { id?: number }): Promise<NetworkResult>;
  /** Answer, change, delay or abort requests, or list the routes that do */
  route(url: string, options?: RouteKeys): Promise<RouteResult>;
  /** Answer, change, delay or abort requests, or list the routes that do */
  route(options?: RouteKeys & { url?: string }): Promise<RouteResult>;
  /** Change the page's device, size, place, network or clock, with no reload */
  emulate(options?: EmulateKeys): Promise<ActionResult>;
  /** List, set or remove cookies */
  cookies(options?: CookiesKeys): Promise<CookiesResult>;
  /** List, set or remove what the page keeps in local and session storage */
  storage(options?: StorageKeys): Promise<StorageResult>;
  /** Record the session, for `view` and `replay` */
  record(action: "start" | "stop", options?: RecordKeys): Promise<RecordResult>;
  /** Record the session, for `view` and `replay` */
  record(options: RecordKeys & { action: "start" | "stop" }): Promise<RecordResult>;
  /** Wait for a person, as for a login */
  ask(message: string, options?: AskKeys): Promise<AskResult>;
  /** Wait for a person, as for a login */
  ask(options: AskKeys & { message: string }): Promise<AskResult>;
  /** Print the page to a PDF file */
  pdf(options?: PdfKeys): Promise<FileResult>;
  /** Save cookies and storage to a file that only you can read */
  saveState(file: string, options?: SaveStateKeys): Promise<StateResult>;
  /** Save cookies and storage to a file that only you can read */
  saveState(options: SaveStateKeys & { file: string }): Promise<StateResult>;
  /** Load cookies and storage, from `save-state` or Playwright */
  loadState(file: string, options?: LoadStateKeys): Promise<StateResult>;
  /** Load cookies and storage, from `save-state` or Playwright */
  loadState(options: LoadStateKeys & { file: string }): Promise<StateResult>;
  /** Run steps, each of which waits for its target */
  do(steps: readonly Record<string, any>[], options?: DoKeys): Promise<ScriptResult>;
  /** Run steps, each of which waits for its target */
  do(options: DoKeys & { steps: readonly Record<string, any>[] }): Promise<ScriptResult>;
}

export type Code =
  | "not_found"
  | "ambiguous"
  | "covered"
  | "disabled"
  | "readonly"
  | "stale"
  | "value_mismatch"
  | "assertion_failed"
  | "navigation_failed"
  | "script_error"
  | "timeout"
  | "gone"
  | "no_surface"
  | "unavailable"
  | "denied"
  | "unsupported"
  | "bad_input"
  | "too_large"
  | "io"
  | "model_error"
  | "gave_up"
  | "limit_reached"
  | "stopped";
export type ShortId = number;
export type Role =
  | "btn"
  | "txt"
  | "lnk"
  | "img"
  | "input"
  | "chk"
  | "toggle"
  | "radio"
  | "select"
  | "option"
  | "slider"
  | "menu"
  | "menuitem"
  | "tab"
  | "list"
  | "table"
  | "row"
  | "cell"
  | "group"
  | "scroll"
  | "toolbar"
  | "web"
  | "window"
  | "other";
export type Acted = "no" | "yes" | "unknown";
export type Size = string;
export type StorageKind = "local" | "session";

/** The keys that every command takes. */
export interface SharedKeys {
  /** The deadline in seconds */
  timeout?: number;
  /** The most bytes that a reply spends on elements */
  budget?: number;
  /** Give each element's box in the text format */
  boxes?: boolean;
  /** When to read names from pixels; on `open` or `launch`, for later commands too */
  ocr?: "auto" | "always" | "never";
  /** Act on this running application: its exact name, or a unique part of it */
  app?: string;
  /** Act on this window and its dialogs: its id from `list`, or its title */
  window?: string;
  /** Act on the application with this process id */
  pid?: number;
  /** Act on the whole screen */
  desktop?: boolean;
}

/** The keys that say which element is meant. */
export interface TargetKeys {
  /** The element with this id, from `read`, `find` or `look` */
  id?: number;
  /** The elements that this CSS selector picks */
  selector?: string;
  /** The element with this data-testid */
  test_id?: string;
  /** Only these roles or subroles, such as btn,lnk */
  roles?: string | readonly string[];
  /** Match the whole name only */
  exact?: boolean;
  /** Of equal matches, the one in the same row or card as this text */
  near?: string;
  /** Only a match whose own row or card has exactly this text; may be repeated */
  row?: string | readonly string[];
  /** Only elements whose whole name fits this pattern; * is any one word, and # is a word with a digit */
  like?: string;
  /** Of equal matches, this one, counting from 1 */
  nth?: number;
  /** Search inside this element only */
  scope_id?: number;
  /** Only elements in an overlay of this kind, such as dialog or menu; `page` means in no overlay */
  scope?: "page" | "dialog" | "alertdialog" | "sheet" | "popover" | "menu" | "listbox" | "popup";
  /** Search the whole window, even with a dialog in front */
  no_auto_scope?: boolean;
}

export interface OpenKeys extends SharedKeys {
  /** Show the browser's window */
  headed?: boolean;
  /** A phone or tablet, such as "Pixel 7" or "iPhone 15 landscape", on which a click is a tap */
  device?: string;
  /** The size of the page in CSS pixels (WxH) */
  viewport?: string;
  /** The number of device pixels per CSS pixel, from 0.5 to 4 */
  scale?: number;
  /** The language and region, such as de-DE */
  locale?: string;
  /** The time zone, such as Europe/Lisbon */
  timezone?: string;
  /** The colour scheme that the page is told to prefer */
  color_scheme?: "light" | "dark";
  /** The device's place, which pages may then ask for */
  geolocation?: string;
  /** Grant a permission, such as notifications, or refuse it with NAME=denied; may be repeated */
  permission?: string | readonly string[];
  /** Cut the network off; `--offline false` brings it back */
  offline?: boolean;
  /** Slow the network down: slow-3g, 3g, 4g, a number of kilobits a second, or none */
  throttle?: string;
  /** The style sheets to use */
  media?: "screen" | "print";
  /** Tell the page that its user prefers less motion */
  reduced_motion?: boolean;
  /** Stop the page's clock at this moment, such as 2030-01-31T09:00:00Z; its timers still run */
  time?: string;
  /** Use the Chrome that you already run, with its logins */
  attach?: boolean;
  /** With --attach or --cdp: take the open tab with this text in its title or URL */
  tab?: string;
  /** With --attach or --cdp: share no cookies or storage with that browser's other tabs */
  isolated?: boolean;
  /** Open a tab in a running browser, at its DevTools address (http://, ws:// or a port) */
  cdp?: string;
  /** Take the browser from this Selenium Grid, and give it back afterwards */
  grid?: string;
  /** One more argument for the browser; may be repeated */
  browser_arg?: string | readonly string[];
  /** Open the page in a new tab, and switch to it */
  new_tab?: boolean;
  /** Accept any TLS certificate */
  insecure?: boolean;
  /** A header, as "Name: value", for every request to this URL's origin; may be repeated */
  header?: string | readonly string[];
  /** Basic authentication for this URL's origin */
  auth?: string;
  /** The environment variable that holds a VNC server's password */
  secret?: string;
  /** Send everything through this proxy, such as http://user:password@host:3128 or socks5://host:1080 */
  proxy?: string;
  /** Keep logins in this profile: a name, or the path of a folder, which with --attach is your Chrome's own */
  profile?: string;
  /** Load cookies and storage first, from `save-state` or Playwright */
  state?: string;
  /** Reach only this domain and its subdomains, or this origin, until `close`; may be repeated */
  allow_domain?: string | readonly string[];
  /** The folder for downloads */
  downloads?: string;
}

export interface LaunchKeys extends SharedKeys {
  /** Start it on a private desktop with no screen, which ends with the session */
  virtual?: boolean;
  /** The size of the virtual desktop (WxH) */
  viewport?: string;
}

export interface CloseKeys extends SharedKeys {}

export interface ListKeys extends SharedKeys {}

export interface FocusKeys extends SharedKeys {}

export interface WindowKeys extends SharedKeys {
  /** Put its top left corner here (X,Y) */
  move?: readonly number[];
  /** Give it this size, with its title bar (WxH) */
  size?: string;
  /** Have it fill the screen */
  maximize?: boolean;
  /** Hide it, until `focus` or input brings it back */
  minimize?: boolean;
}

export interface TabKeys extends SharedKeys {
  /** Close the tab instead of switching to it */
  close?: boolean;
}

export interface BackKeys extends SharedKeys {}

export interface ForwardKeys extends SharedKeys {}

export interface ReloadKeys extends SharedKeys {}

export interface ReadKeys extends SharedKeys {
  /** List every element with its whole text, however long the reply gets */
  all?: boolean;
  /** Go on with what the last reply left out */
  more?: boolean;
  /** List only this element and what is inside it */
  scope_id?: number;
}

export interface FindKeys extends SharedKeys, TargetKeys {
  /** List every match with its whole text, however long the reply gets */
  all?: boolean;
}

export interface ObserveKeys extends SharedKeys {
  /** End after this many changes */
  count?: number;
}

export interface ClickKeys extends SharedKeys, TargetKeys {
  /** Click twice */
  double?: boolean;
  /** Click three times, which selects a line or a paragraph */
  triple?: boolean;
  /** Use the right button; short for --button right */
  right?: boolean;
  /** The mouse button */
  button?: "left" | "right" | "middle";
  /** Keys to hold during the click, such as Shift or Ctrl+Alt */
  modifiers?: string;
  /** Keep the button down for this long */
  hold?: number;
  /** The point, measured from the top left corner; the same as --x and --y (X,Y) */
  point?: readonly number[];
  /** Distance from the left */
  x?: number;
  /** Distance from the top */
  y?: number;
  /** What x and y are measured in */
  space?: "surface" | "image" | "norm";
  /** The picture that the point is in */
  image?: number;
}

export interface HoverKeys extends SharedKeys, TargetKeys {
  /** The point, measured from the top left corner; the same as --x and --y (X,Y) */
  point?: readonly number[];
  /** Distance from the left */
  x?: number;
  /** Distance from the top */
  y?: number;
  /** What x and y are measured in */
  space?: "surface" | "image" | "norm";
  /** The picture that the point is in */
  image?: number;
}

export interface DragKeys extends SharedKeys, TargetKeys {
  /** The point to drag from (X,Y) */
  from?: readonly number[];
  /** Its distance from the left, in place of --from */
  from_x?: number;
  /** Its distance from the top, in place of --from */
  from_y?: number;
  /** The id of the element to drag */
  from_id?: number;
  /** The CSS selector of the element to drag */
  from_selector?: string;
  /** The point to drop at (X,Y) */
  to?: readonly number[];
  /** Its distance from the left, in place of --to */
  to_x?: number;
  /** Its distance from the top, in place of --to */
  to_y?: number;
  /** The id of the element to drop on */
  to_id?: number;
  /** The CSS selector of the element to drop on */
  to_selector?: string;
  /** A point to pass through on the way; repeat it for a path (X,Y) */
  via?: readonly number[] | readonly (readonly number[])[];
  /** Keys to hold during the drag, such as Shift or Ctrl+Alt */
  modifiers?: string;
  /** What the points are measured in */
  space?: "surface" | "image" | "norm";
  /** The picture that the points are in */
  image?: number;
}

export interface TypeKeys extends SharedKeys, TargetKeys {
  /** Keys to press afterwards, such as Enter */
  key?: string;
  /** Add to the field's text instead of replacing it */
  append?: boolean;
  /** Insert the text whole, as a paste; text with a line break always goes this way */
  paste?: boolean;
}

export interface SelectTextKeys extends SharedKeys, TargetKeys {
  /** Put the caret beside the words, and select nothing */
  caret?: "before" | "after";
}

export interface SetValueKeys extends SharedKeys, TargetKeys {}

export interface ActionKeys extends SharedKeys, TargetKeys {}

export interface SelectKeys extends SharedKeys, TargetKeys {}

export interface MenuKeys extends SharedKeys {
  /** Use the context menu of the element with this text */
  on?: string;
}

export interface ClipboardKeys extends SharedKeys {
  /** Put this text on the clipboard, instead of reading it */
  set?: string;
  /** Return all of the text, however long it is */
  all?: boolean;
}

export interface PressKeys extends SharedKeys {}

export interface ScrollKeys extends SharedKeys, TargetKeys {
  /** How far, in pixels */
  amount?: number;
  /** The point, measured from the top left corner; the same as --x and --y (X,Y) */
  point?: readonly number[];
  /** Distance from the left */
  x?: number;
  /** Distance from the top */
  y?: number;
  /** What x and y are measured in */
  space?: "surface" | "image" | "norm";
  /** The picture that the point is in */
  image?: number;
}

export interface WaitKeys extends SharedKeys, TargetKeys {
  /** Nothing on the whole surface matches */
  gone?: boolean;
  /** It holds exactly this value */
  value?: string;
  /** The element is checked or selected; `--checked false` for the opposite */
  checked?: boolean;
  /** The element is enabled; `--enabled false` for the opposite */
  enabled?: boolean;
  /** The element comes before the one with exactly this name, in reading order */
  before?: string;
  /** Exactly this many elements match */
  count?: number;
  /** The whole URL fits this pattern, in which * is anything */
  url?: string;
  /** The whole title of the page or the window fits this pattern */
  title?: string;
  /** The last action caused each of these; only for `assert` */
  brought?: "dialog" | "alert" | "download" | "tab" | readonly ("dialog" | "alert" | "download" | "tab")[];
  /** The last action caused none of these; only for `assert` */
  not_brought?: "dialog" | "alert" | "download" | "tab" | readonly ("dialog" | "alert" | "download" | "tab")[];
  /** The viewport, or the target, looks like this picture */
  looks_like?: string;
  /** Save the baseline instead of comparing with it */
  update?: boolean;
  /** Leave the elements that this CSS selector picks out of the comparison; may be repeated */
  mask?: string | readonly string[];
  /** Leave the elements with this name out of the comparison; may be repeated */
  mask_text?: string | readonly string[];
  /** How far apart two colours may be and count as the same, from 0 to 1 */
  threshold?: number;
  /** The share of pixels that may change, from 0 to 1 */
  max_changed?: number;
  /** Also count pixels that differ only in anti-aliasing */
  count_antialiasing?: boolean;
  /** Leave out this rectangle of the picture; may be repeated (X,Y,W,H) */
  ignore?: readonly number[] | readonly (readonly number[])[];
}

export interface AssertKeys extends SharedKeys, TargetKeys {
  /** Nothing on the whole surface matches */
  gone?: boolean;
  /** It holds exactly this value */
  value?: string;
  /** The element is checked or selected; `--checked false` for the opposite */
  checked?: boolean;
  /** The element is enabled; `--enabled false` for the opposite */
  enabled?: boolean;
  /** The element comes before the one with exactly this name, in reading order */
  before?: string;
  /** Exactly this many elements match */
  count?: number;
  /** The whole URL fits this pattern, in which * is anything */
  url?: string;
  /** The whole title of the page or the window fits this pattern */
  title?: string;
  /** The last action caused each of these; only for `assert` */
  brought?: "dialog" | "alert" | "download" | "tab" | readonly ("dialog" | "alert" | "download" | "tab")[];
  /** The last action caused none of these; only for `assert` */
  not_brought?: "dialog" | "alert" | "download" | "tab" | readonly ("dialog" | "alert" | "download" | "tab")[];
  /** The viewport, or the target, looks like this picture */
  looks_like?: string;
  /** Save the baseline instead of comparing with it */
  update?: boolean;
  /** Leave the elements that this CSS selector picks out of the comparison; may be repeated */
  mask?: string | readonly string[];
  /** Leave the elements with this name out of the comparison; may be repeated */
  mask_text?: string | readonly string[];
  /** How far apart two colours may be and count as the same, from 0 to 1 */
  threshold?: number;
  /** The share of pixels that may change, from 0 to 1 */
  max_changed?: number;
  /** Also count pixels that differ only in anti-aliasing */
  count_antialiasing?: boolean;
  /** Leave out this rectangle of the picture; may be repeated (X,Y,W,H) */
  ignore?: readonly number[] | readonly (readonly number[])[];
}

export interface EvalKeys extends SharedKeys {}

export interface ScreenshotKeys extends SharedKeys {
  /** Capture only this rectangle, measured from the viewport's top left corner (X,Y,W,H) */
  clip?: readonly number[];
  /** Capture only the element that this CSS selector picks; a canvas gives its own pixels and their SHA-256 */
  selector?: string;
  /** Capture the whole page, not just the viewport */
  full_page?: boolean;
  /** Number the controls, and add a legend */
  marks?: boolean;
  /** Where to save the picture, as .png or .jpg */
  out?: string;
  /** Shrink it to fit inside this size, keeping its shape (WxH) */
  size?: string;
  /** Render the picture at this many times the resolution, from 1 to 8 */
  zoom?: number;
  /** Draw a glow where the pointer has clicked or dragged since the last picture with --heat */
  heat?: boolean;
  /** The file's format */
  image_format?: "png" | "jpeg";
  /** The quality of a JPEG, from 1 to 100 */
  quality?: number;
}

export interface LookKeys extends SharedKeys {
  /** How to find changes */
  focus?: "tree" | "pixels";
  /** Show the whole viewport, whatever appeared */
  no_focus?: boolean;
  /** Where to save the picture, as .png or .jpg */
  out?: string;
  /** Shrink it to fit inside this size, keeping its shape (WxH) */
  size?: string;
  /** Render the picture at this many times the resolution, from 1 to 8 */
  zoom?: number;
  /** Draw a glow where the pointer has clicked or dragged since the last picture with --heat */
  heat?: boolean;
  /** The file's format */
  image_format?: "png" | "jpeg";
  /** The quality of a JPEG, from 1 to 100 */
  quality?: number;
}

export interface CropKeys extends SharedKeys {
  /** Remove the crop */
  clear?: boolean;
}

export interface PixelKeys extends SharedKeys {
  /** Distance from the left */
  x?: number;
  /** Distance from the top */
  y?: number;
  /** What x and y are measured in */
  space?: "surface" | "image" | "norm";
  /** The picture that the point is in */
  image?: number;
}

export interface DiffKeys extends SharedKeys {
  /** Where to save the picture that highlights the changes */
  out?: string;
  /** How far apart two colours may be and count as the same, from 0 to 1 */
  threshold?: number;
  /** The share of pixels that may change, from 0 to 1 */
  max_changed?: number;
  /** Also count pixels that differ only in anti-aliasing */
  count_antialiasing?: boolean;
  /** Leave out this rectangle of the picture; may be repeated (X,Y,W,H) */
  ignore?: readonly number[] | readonly (readonly number[])[];
}

export interface ReadImageKeys extends SharedKeys {
  /** Only this rectangle, in the image's own pixels (X,Y,W,H) */
  region?: readonly number[];
  /** Shrink it to fit inside this size, keeping its shape (WxH) */
  size?: string;
}

export interface ConsoleKeys extends SharedKeys {
  /** Only messages of this level or above; a failed request is an error */
  level?: "debug" | "info" | "warning" | "error";
  /** List the last 200 messages, including those that have been listed before */
  all?: boolean;
}

export interface UploadKeys extends SharedKeys, TargetKeys {}

export interface DownloadKeys extends SharedKeys, TargetKeys {
  /** A folder, or a file's path; a name that is taken gets a number */
  out?: string;
}

export interface MarkdownKeys extends SharedKeys {
  /** Convert only the element that this CSS selector picks */
  selector?: string;
  /** Return all of the text, with the navigation that an earlier page had too, instead of the first 32 KB */
  all?: boolean;
  /** Save all of the text to this file, instead of returning it */
  out?: string;
}

export interface TableKeys extends SharedKeys, TargetKeys {
  /** Only these cells, such as A1:C6 */
  range?: string;
  /** Give a cell's formula in place of its value */
  formulas?: boolean;
  /** Save the rows to a .csv or .json file, instead of returning them */
  out?: string;
}

export interface InspectKeys extends SharedKeys, TargetKeys {
  /** Give this computed style, or --custom property, in place of the usual ones; may be repeated */
  style?: string | readonly string[];
}

export interface NetworkKeys extends SharedKeys {
  /** Only URLs that fit this pattern, in which * is anything */
  url?: string;
  /** Only requests that got no answer, or a status of 400 or more */
  failed?: boolean;
  /** Only requests with this method */
  method?: string;
  /** Only requests of these kinds; fetch includes XMLHttpRequest */
  type?:
    | "document"
    | "fetch"
    | "script"
    | "stylesheet"
    | "image"
    | "font"
    | "media"
    | "websocket"
    | "eventsource"
    | "other"
    | readonly (
        | "document"
        | "fetch"
        | "script"
        | "stylesheet"
        | "image"
        | "font"
        | "media"
        | "websocket"
        | "eventsource"
        | "other"
      )[];
  /** Include earlier pages and other tabs; with an id, give the whole bodies */
  all?: boolean;
  /** Save the requests to this HAR file, instead of listing them */
  har?: string;
}

export interface RouteKeys extends SharedKeys {
  /** Answer with this status, and do not ask the server */
  status?: number;
  /** Answer with this text */
  body?: string;
  /** Answer with this file */
  file?: string;
  /** A header of the response, as "Name: value"; by itself it changes the server's response; may be repeated */
  header?: string | readonly string[];
  /** A header to send to the server; may be repeated */
  request_header?: string | readonly string[];
  /** Hold each request for this many milliseconds first */
  delay?: number;
  /** Fail the requests, as a broken connection would; with --har, fail those that it lacks */
  abort?: boolean;
  /** Answer from this HAR file */
  har?: string;
  /** Only requests with this method */
  method?: string;
  /** Only this many requests */
  times?: number;
  /** Remove all routes, or those with this pattern */
  clear?: boolean;
}

export interface EmulateKeys extends SharedKeys {
  /** A phone or tablet, such as "Pixel 7" or "iPhone 15 landscape", on which a click is a tap */
  device?: string;
  /** The size of the page in CSS pixels (WxH) */
  viewport?: string;
  /** The number of device pixels per CSS pixel, from 0.5 to 4 */
  scale?: number;
  /** The language and region, such as de-DE */
  locale?: string;
  /** The time zone, such as Europe/Lisbon */
  timezone?: string;
  /** The colour scheme that the page is told to prefer */
  color_scheme?: "light" | "dark";
  /** The device's place, which pages may then ask for */
  geolocation?: string;
  /** Grant a permission, such as notifications, or refuse it with NAME=denied; may be repeated */
  permission?: string | readonly string[];
  /** Cut the network off; `--offline false` brings it back */
  offline?: boolean;
  /** Slow the network down: slow-3g, 3g, 4g, a number of kilobits a second, or none */
  throttle?: string;
  /** The style sheets to use */
  media?: "screen" | "print";
  /** Tell the page that its user prefers less motion */
  reduced_motion?: boolean;
  /** Stop the page's clock at this moment, such as 2030-01-31T09:00:00Z; its timers still run */
  time?: string;
  /** First end all emulation, also that of `open` */
  reset?: boolean;
}

export interface CookiesKeys extends SharedKeys {
  /** Set an item; may be repeated */
  set?: string | readonly string[];
  /** Remove the item with this name; may be repeated */
  delete?: string | readonly string[];
  /** First remove all items */
  clear?: boolean;
  /** Only the cookies that this host gets; with --set, the new cookie's domain */
  domain?: string;
  /** The new cookie's path */
  path?: string;
  /** The new cookie ends after this many seconds */
  max_age?: number;
  /** Hide the new cookie from the page's scripts */
  http_only?: boolean;
  /** Send the new cookie only over HTTPS */
  secure?: boolean;
  /** When other sites' requests carry the new cookie */
  same_site?: "Strict" | "Lax" | "None";
}

export interface StorageKeys extends SharedKeys {
  /** Set an item; may be repeated */
  set?: string | readonly string[];
  /** Remove the item with this name; may be repeated */
  delete?: string | readonly string[];
  /** First remove all items */
  clear?: boolean;
  /** Only this storage */
  kind?: "local" | "session";
}

export interface RecordKeys extends SharedKeys {
  /** The folder for the record */
  out?: string;
  /** What the job is for, which names its report and its test */
  goal?: string;
}

export interface AskKeys extends SharedKeys {
  /** If nobody watches the session, serve its dashboard on this port of 127.0.0.1 */
  port?: number;
  /** Print the dashboard's URL, and do not open it */
  no_open?: boolean;
}

export interface PdfKeys extends SharedKeys {
  /** Where to save the PDF */
  out?: string;
  /** Print in landscape orientation */
  landscape?: boolean;
}

export interface SaveStateKeys extends SharedKeys {}

export interface LoadStateKeys extends SharedKeys {}

export interface DoKeys {}

/** What every reply has. The fields of the command's result stand beside these. */
export interface Reply {
  /** Its number in a script. */
  step?: number;
  ok: boolean;
  /** The command's name. */
  action?: string;
  /** Its number in a stream. The reply that ends a stream has none. */
  event?: number;
  error?: ErrorDetails;
  /** The session's name, in the reply of a command that may have started it. */
  session?: string;
  note?: string;
  /** What changed between the last reply and this command. */
  late_changes?: Changes;
  /** Fields that an earlier action set, and that hold their old value again. */
  reverted?: ElementView[];
}

/** What every action answers. `D` is what its command adds. */
export interface ActionResult extends Reply {
  /** In a step of `do`: the overlay that the step opened. */
  overlay?: string;
  /** The overlay that the search for the target was narrowed to. */
  auto_scoped?: string;
  target?: ElementView;
  /** `word` or `substring`, if the name did not match exactly. */
  match?: string;
  /** How a tie between matches was broken. */
  chosen_by?: string;
  /** Where on the surface a point landed. */
  point?: [number, number];
  /** What the target holds now. */
  value?: string;
  /** The field holds what was entered, but in another form. */
  reformatted?: boolean;
  /** The first options of a list that was clicked. */
  options: string[];
  changes?: Changes;
  tabs_opened: TabInfo[];
  tabs_closed: number[];
  downloads: Downloaded[];
  console_errors: string[];
  failed_requests: string[];
  /** Messages that came and went while the action settled. */
  flashed: string[];
  /** False if the surface was still changing when the wait for it ended. */
  settled?: boolean;
  /** False if foveal could not check that the action had its effect. */
  verified?: boolean;
}

export interface ErrorDetails {
  code: Code;
  message: string;
  /** What the user can do about it. */
  hint: string;
  candidates?: ElementView[];
  acted: Acted;
}

/** An element in a reply: its id `i`, role `r`, subrole `sr`, text `t`, value `v`, label `d`, bounds `b`, whether it is focused `f`, enabled `e`, selected `s` or expanded `x`, its children `c` and its actions `a`. */
export interface ElementView {
  i: ShortId;
  r: Role;
  sr?: string;
  t?: string;
  v?: string;
  d?: string;
  /** The placeholder, where there is a label too. */
  p?: string;
  /** What a spreadsheet's cell computes its value by. */
  formula?: string;
  b: [number, number, number, number];
  f?: boolean;
  e?: boolean;
  s?: boolean;
  x?: boolean;
  /** It is half ticked, and so has no `s`. */
  mixed?: boolean;
  readonly?: boolean;
  required?: boolean;
  /** The page has marked its value as wrong. */
  invalid?: boolean;
  /** Its text is struck out. */
  struck?: boolean;
  /** It was read from pixels. */
  ocr?: boolean;
  /** It is behind a wall, such as a modal dialog. */
  behind?: boolean;
  c?: ShortId[];
  a?: string[];
}

export interface Changes {
  url?: string;
  title?: string;
  /** The overlay that is now in front, or "none" when the last one closed. */
  overlay?: string;
  added: ElementView[];
  removed: ElementView[];
  changed: ElementView[];
  /** What a scroll brought into view. */
  revealed?: ElementView[];
  /** Where the focus went, unless a list above shows it. */
  focused?: ElementView;
  /** How many elements changed places. */
  moved?: number;
  /** How many entries the budget left out. */
  omitted?: number;
}

export interface OpenResult extends ActionResult {
  /** Where the page is after any redirects. */
  url?: string;
}

/** A browser tab, as replies list it. */
export interface TabInfo {
  id: number;
  title: string;
  url: string;
  /** Commands go to this one. */
  active: boolean;
}

export interface Downloaded {
  name: string;
  /** `done`, `running` or `failed`. */
  state: string;
  path?: string;
  bytes: number;
  cause?: string;
}

export interface LaunchResult extends ActionResult {
  /** The application that commands now go to. */
  app?: string;
  pid?: number;
  /** A virtual desktop's X display. */
  display?: string;
  /** The file with that display's key. */
  xauthority?: string;
  /** The file that gets what a launched program writes. */
  output?: string;
}

/** The result of `list`. */
export interface ListResult extends Reply {
  tabs: TabInfo[];
  apps: AppView[];
  monitors: [number, number, number, number][];
}

export interface AppView {
  name: string;
  pid: number;
  /** Whether it has elements to read. If not, it can be operated only by pixels. */
  tree: boolean;
  stopped?: boolean;
  /** Its windows, the frontmost first. */
  windows: WindowView[];
}

export interface WindowView {
  /** Also its element's id. */
  id: ShortId;
  title: string;
  b?: [number, number, number, number];
  dialog?: boolean;
  modal?: boolean;
  /** It has the keyboard. */
  active?: boolean;
  /** Minimised, or on another workspace. */
  hidden?: boolean;
}

export interface WindowResult extends ActionResult {
  /** Where the window is now, unless it is minimised. */
  b?: [number, number, number, number];
}

export interface TabResult extends ActionResult {
  tabs: TabInfo[];
}

/** The result of `read`. */
export interface ReadResult extends Reply {
  url?: string;
  title?: string;
  /** The overlay that is in front. */
  overlay?: string;
  elements: ElementView[];
  /** What the budget left out. */
  omitted?: Omitted;
}

/** Says what a list left out, and how to see it. */
export interface Omitted {
  count: number;
  hint: string;
}

/** The result of `find`. */
export interface FindResult extends Reply {
  /** The overlay that is in front. */
  overlay?: string;
  /** How many elements match, including any that are left out. */
  count: number;
  elements: ElementView[];
  /** What the budget left out. */
  omitted?: Omitted;
}

/** An event of `observe`, or the reply that ends it. */
export interface ObserveResult extends Reply {
  /** The overlay that is in front. */
  overlay?: string;
  /** How many events there were. */
  count?: number;
  changes?: Changes;
  /** For a library, which gets no stream: the changes of each event. */
  events: Changes[];
}

export interface DragResult extends ActionResult {
  /** Where it ended. */
  to?: [number, number];
  dropped_on?: ElementView;
}

export interface SelectTextResult extends ActionResult {
  /** What is selected now. It is empty after `--caret`. */
  selection?: string;
}

/** The result of `clipboard`. */
export interface ClipboardResult extends Reply {
  /** How many characters it holds. */
  count: number;
  text?: string;
}

export interface ScrollResult extends ActionResult {
  scroll?: Scrolled;
}

/** How far a scroll moved, where it is now, and its limit. Each pair is x, then y. */
export interface Scrolled {
  by: [number, number];
  at: [number, number];
  max: [number, number];
}

/** The result of `wait` and `assert`. */
export interface ExpectResult extends Reply {
  url?: string;
  title?: string;
  target?: ElementView;
  /** `word` or `substring`, if the name did not match exactly. */
  match?: string;
  count?: number;
  same?: boolean;
  sizes?: [Size, Size];
  changed_pixels?: number;
  /** From 0 to 1, of the pixels that were compared. */
  changed_share?: number;
  regions: [number, number, number, number][];
  highlighted?: string;
  /** What the page looked like, when that was not its baseline. */
  actual?: string;
  baseline?: string;
  /** False if a part of the surface could not be read. */
  verified?: boolean;
}

export interface EvalResult extends ActionResult {
  result?: any;
}

/** The result of `screenshot`, `look` and `read-image`. */
export interface PictureResult extends Reply {
  url?: string;
  title?: string;
  /** The overlay that is in front. */
  overlay?: string;
  image?: Image;
  /** The hash of a canvas's own pixels, as RGBA bytes row by row. */
  sha256?: string;
  legend?: string;
  /** The full-sized file of `--out`, if `image` is a smaller one for a model. */
  path?: string;
}

export interface Image {
  id: number;
  path: string;
  width: number;
  height: number;
  clip: [number, number, number, number];
  focused: boolean;
}

/** The result of `crop`. */
export interface CropResult extends Reply {
  crop?: [number, number, number, number];
}

/** The result of `pixel`. */
export interface PixelResult extends Reply {
  point: [number, number];
  color?: string;
  rgb?: [number, number, number];
}

/** How two pictures differ. With `sizes`, they could not be compared further. */
export interface Comparison extends Reply {
  same: boolean;
  sizes?: [Size, Size];
  changed_pixels?: number;
  /** From 0 to 1, of the pixels that were compared. */
  changed_share?: number;
  regions: [number, number, number, number][];
  highlighted?: string;
  /** What the page looked like, when that was not its baseline. */
  actual?: string;
}

/** The result of `console`. */
export interface ConsoleResult extends Reply {
  console: string[];
}

export interface DownloadResult extends ActionResult {
  /** Where the file was saved. */
  path?: string;
}

/** The result of `markdown`. With `--out` it has `path` instead of the text. */
export interface MarkdownResult extends Reply {
  url: string;
  /** What the budget left out. */
  omitted?: Omitted;
  path?: string;
  markdown?: string;
}

/** The result of `table`. */
export interface TableResult extends Reply {
  /** The cells of a spreadsheet that the rows are from. */
  range?: string;
  /** How many rows there are in all. */
  count: number;
  /** The headings, or a spreadsheet's column letters. */
  columns: string[];
  rows: string[][];
  /** What the budget left out. */
  omitted?: Omitted;
  path?: string;
}

/** The result of `inspect`. */
export interface InspectResult extends Reply {
  /** It is missing for an element that is not shown. */
  target?: ElementView;
  /** `word` or `substring`, if the name did not match exactly. */
  match?: string;
  tag: string;
  /** Why it is not shown. */
  hidden?: string;
  attributes: Record<string, string>;
  styles: Record<string, string>;
  /** Its border box in its own frame: x, y, width and height. */
  box: [number, number, number, number];
  overflow: Overflow;
  /** It is missing if the element has no text, or if that lies on an image or a gradient. */
  contrast?: Contrast;
}

/** In CSS pixels. */
export interface Overflow {
  /** How much wider its content is than it has room for. */
  x: number;
  /** How much taller its content is. */
  y: number;
  /** Some of its content, or of the element itself, is cut off where nobody can scroll to it. */
  clipped?: boolean;
  /** It reaches past the left or right edge of the viewport. */
  beyond_viewport?: boolean;
}

export interface Contrast {
  /** By WCAG 2, from 1 to 21. */
  ratio: number;
  /** The level that it meets for its size of text: `AAA`, `AA` or `none`. */
  level: string;
  color: string;
  background: string;
}

/** The result of `network`: a list, the path of a HAR file, or one request. */
export interface NetworkResult extends Reply {
  /** How many requests match, including any that are left out. */
  count?: number;
  requests: RequestSummary[];
  path?: string;
  request?: RequestDetails;
  response?: ResponseDetails;
  timing?: Timing;
  /** Those of a WebSocket or an event stream. */
  messages: SocketMessage[];
  /** What the budget left out. */
  omitted?: Omitted;
}

export interface RequestSummary {
  id: number;
  method: string;
  url: string;
  /** It is missing until a response has come. */
  status?: number;
  type: string;
  /** Why it broke off. */
  error?: string;
  /** The size of the response's body. */
  bytes?: number;
  ms?: number;
  /** A route has answered or changed it. */
  routed?: boolean;
}

export interface RequestDetails {
  id: number;
  method: string;
  url: string;
  type: string;
  headers: Record<string, string>;
  body?: string;
}

export interface ResponseDetails {
  status?: number;
  /** Why it broke off. */
  error?: string;
  routed?: boolean;
  bytes: number;
  headers: Record<string, string>;
  /** It is missing if it is no text, or was not kept. */
  body?: string;
}

/** In milliseconds. A phase that did not take place is missing. */
export interface Timing {
  blocked?: number;
  dns?: number;
  /** It includes `ssl`. */
  connect?: number;
  ssl?: number;
  send?: number;
  wait?: number;
  receive?: number;
  total: number;
}

export interface SocketMessage {
  /** `sent` or `received`. */
  direction: string;
  /** Since the request began. */
  ms: number;
  /** If so, `data` is in Base64. */
  binary?: boolean;
  data: string;
}

/** The result of `route`. */
export interface RouteResult extends Reply {
  /** The newest comes first, and is the one that counts where several fit. */
  routes: RouteView[];
}

export interface RouteView {
  url: string;
  does: string;
  /** How many requests it has handled. */
  hits: number;
}

/** The result of `cookies`. */
export interface CookiesResult extends Reply {
  count: number;
  cookies: CookieView[];
  /** What the budget left out. */
  omitted?: Omitted;
}

export interface CookieView {
  name: string;
  value: string;
  domain: string;
  path: string;
  /** In RFC 3339. A cookie without it ends with the browser. */
  expires?: string;
  http_only?: boolean;
  secure?: boolean;
  same_site: string;
}

/** The result of `storage`. */
export interface StorageResult extends Reply {
  origin: string;
  count: number;
  storage: StoredItem[];
  /** What the budget left out. */
  omitted?: Omitted;
}

export interface StoredItem {
  kind: StorageKind;
  name: string;
  value: string;
}

/** The result of `record`. */
export interface RecordResult extends Reply {
  /** The record's folder. */
  path: string;
  turns?: number;
  report?: string;
}

/** The result of `ask`. */
export interface AskResult extends Reply {
  /** What the person wrote, or "done". */
  answer: string;
}

/** The result of a command that only writes or shows a file, such as `pdf`. */
export interface FileResult extends Reply {
  path: string;
}

/** The result of `save-state` and `load-state`. */
export interface StateResult extends Reply {
  path?: string;
  cookies: number;
  origins: number;
}

/** The result of `do`, for one file or several. */
export interface ScriptResult extends Reply {
  /** How many steps a file that passed has run, where several files ran. */
  count?: number;
  /** The JUnit report. */
  path?: string;
  console: string[];
  file?: string;
  /** What the surface showed after a failure. */
  picture?: string;
  console_log?: string;
  /** The steps that ran, in order. */
  steps: Record<string, any>[];
  /** One reply for each of several files. */
  files: Reply[];
  changes?: Changes;
}
