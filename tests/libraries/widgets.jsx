// Widgets that hide their real control, or take more than a click. `values` holds the libraries' own state.
import { Autocomplete, Slider, TextField } from "@mui/material";
import "@shoelace-style/shoelace/dist/components/tree-item/tree-item.js";
import "@shoelace-style/shoelace/dist/components/tree/tree.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import { Cascader } from "antd";
import { createRoot } from "react-dom/client";

window.values = {};
const option = (value, children) => ({ value, label: value, children });

createRoot(document.getElementById("root")).render(
  <div style={{ display: "grid", gap: 24, margin: 24, width: 400 }}>
    <Slider aria-label="Heat" defaultValue={20} onChange={(_, value) => (window.values.Heat = value)} />
    <Autocomplete
      multiple
      options={["Go", "Rust", "Zig"]}
      onChange={(_, value) => (window.values.Languages = value)}
      renderInput={(params) => <TextField {...params} label="Languages" />}
    />
    <label htmlFor="region">Region</label>
    <Cascader
      id="region"
      options={[option("Europe", [option("France"), option("Spain")]), option("Antarctica")]}
      onChange={(value) => (window.values.Region = value)}
    />
    <sl-tree>
      <sl-tree-item id="docs">
        Docs
        <sl-tree-item>Manual</sl-tree-item>
      </sl-tree-item>
    </sl-tree>
    <label>
      When <input type="datetime-local" onChange={(event) => (window.values.When = event.target.value)} />
    </label>
    <div style={{ height: 3000 }} />
  </div>,
);
