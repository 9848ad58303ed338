// One small dropdown on a quiet page: the case that a focused picture is for.
import "./shared/layout.css";
import { RadixSelect } from "./shared/radix-select.jsx";
import { mount } from "./shared/react.js";

const THEMES = { Red: "#ef4444", Orange: "#f97316", Green: "#22c55e", Blue: "#3b82f6", Purple: "#a855f7" };

const SWATCH = { display: "inline-block", width: 12, height: 12, marginRight: 8, borderRadius: "50%" };
const swatch = (theme) => <span style={{ ...SWATCH, background: THEMES[theme] }} />;

mount(
  <>
    <header style={{ display: "flex", gap: 24, padding: "16px 48px", borderBottom: "1px solid #e4e4e7" }}>
      <a href="#home">Home</a>
      <a href="#docs">Docs</a>
    </header>
    <main style={{ width: 640, margin: "96px auto" }}>
      <h1>Appearance</h1>
      <p>Choose the accent that buttons, links and charts use. It applies to all of your devices.</p>
      <div style={{ display: "grid", placeItems: "center", height: 280 }}>
        <RadixSelect place="page" label="Theme" options={Object.keys(THEMES)} adorn={swatch} />
      </div>
      <p>Other members of your team keep their own settings, and you can change yours at any time.</p>
    </main>
  </>,
);
