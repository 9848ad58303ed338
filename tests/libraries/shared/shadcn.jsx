// The plain controls that go with shadcn.css.
import "./shadcn.css";

export const button = (name, props) => (
  <button type="button" className="button" {...props}>
    {name}
  </button>
);

export const field = (id, label, onValue) => (
  <div className="field">
    <label htmlFor={id}>{label}</label>
    <input id={id} className="input" onChange={(event) => onValue(event.target.value)} />
  </div>
);

const icon = (path) => (
  <svg width="16" height="16" viewBox="0 0 24 24" fill="none" stroke="currentColor" strokeWidth="2" aria-hidden>
    <path d={path} />
  </svg>
);

export const chevron = icon("m6 9 6 6 6-6");
export const tick = icon("M20 6 9 17l-5-5");
