// Real code editors, a rich-text editor and a terminal. `?name=Ace` shows one, and `held()` returns its own text.
import { python } from "@codemirror/lang-python";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import ace from "ace-builds";
import "ace-builds/src-noconflict/mode-python.js";
import { EditorView, basicSetup } from "codemirror";
import CodeMirror from "codemirror5";
import "codemirror5/addon/edit/closebrackets.js";
import "codemirror5/lib/codemirror.css";
import "codemirror5/mode/python/python.js";
import * as monaco from "monaco-editor";
import Quill from "quill";
import "quill/dist/quill.snow.css";

const OLD_TEXT = Array.from({ length: 300 }, (_, line) => `old_${line} = ${line}`).join("\n");

function monacoIn(box, editContext) {
  window.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob([]))) };
  const editor = monaco.editor.create(box, { value: OLD_TEXT, language: "python", editContext });
  return () => editor.getValue();
}

const EDITORS = {
  CodeMirror5(box) {
    const editor = CodeMirror(box, { value: OLD_TEXT, mode: "python", lineNumbers: true, autoCloseBrackets: true });
    return () => editor.getValue();
  },
  CodeMirror6(parent) {
    const height = EditorView.theme({ "&": { height: "300px" } });
    const editor = new EditorView({ doc: OLD_TEXT, extensions: [basicSetup, python(), height], parent });
    return () => editor.state.doc.toString();
  },
  Monaco: (box) => monacoIn(box, true),
  MonacoTextarea: (box) => monacoIn(box, false),
  Ace(box) {
    const editor = ace.edit(box, { value: OLD_TEXT, mode: "ace/mode/python", useWorker: false });
    return () => editor.getValue();
  },
  Quill(box) {
    const editor = new Quill(box, { theme: "snow" });
    editor.setText(OLD_TEXT);
    window.paragraphs = () => editor.getLines().length;
    // Quill's document always ends with a line break.
    return () => editor.getText().slice(0, -1);
  },
  Terminal(box) {
    const terminal = new Terminal({ rows: 10 });
    let received = "";
    terminal.open(box);
    // The program in it asks for pastes to be marked, as a shell does.
    terminal.write("\x1b[?2004hprompt> ");
    terminal.onData((data) => (received += data));
    return () => received;
  },
};

const root = document.getElementById("root");
root.innerHTML = `<p>Source</p><div style="width: 700px; height: 300px; border: 1px solid"></div><button>Save</button>`;
window.held = EDITORS[new URLSearchParams(location.search).get("name")](root.querySelector("div"));
