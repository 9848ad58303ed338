// Fields that a framework or a mask controls. `values` holds React's state, not the DOM's.
import IMask from "imask";
import { useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import "jquery-ui/dist/themes/base/theme.css";

window.values = {};

function Controlled({ name, type = "text", initial = "", accept = (text) => text }) {
  const [value, setValue] = useState(initial);
  window.values[name] = value;
  return (
    <label>
      {name} <input type={type} value={value} onChange={(event) => setValue(accept(event.target.value))} />
    </label>
  );
}

function Masked({ name, mask }) {
  const input = useRef(null);
  useEffect(() => {
    const masked = IMask(input.current, { mask, lazy: false });
    masked.on("accept", () => (window.values[name] = masked.unmaskedValue));
  }, [name, mask]);
  return <input aria-label={name} ref={input} />;
}

function Code() {
  const [digits, setDigits] = useState("");
  const boxes = useRef([]);
  useEffect(() => {
    if (digits) boxes.current[digits.length]?.focus();
  }, [digits]);
  window.values.Code = digits;
  return [0, 1, 2, 3, 4, 5].map((at) => (
    <input
      key={at}
      aria-label={`Digit ${at + 1}`}
      size={1}
      value={digits[at] ?? ""}
      ref={(box) => void (boxes.current[at] = box)}
      onChange={(event) => setDigits(digits.slice(0, at) + event.target.value.slice(-1))}
    />
  ));
}

createRoot(document.getElementById("root")).render(
  <>
    <Controlled name="Name" initial="old" />
    <Controlled name="Letters" accept={(text) => text.replace(/\d/g, "")} />
    <Controlled name="Day" type="date" />
    <Controlled name="Count" type="number" initial="7" />
    <Controlled name="Level" type="range" initial="0" />
    <Controlled name="Tint" type="color" initial="#000000" />
    <Masked name="Phone" mask="(000) 000-0000" />
    <p>
      <Code />
    </p>
  </>,
);
