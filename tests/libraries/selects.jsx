// Select widgets that share no markup: searchable, multiple, laid over a hidden <select>, virtualised.
import { Select as AntSelect } from "antd";
import { useEffect } from "react";
import ReactSelect from "react-select";
import installSelect2 from "select2";
import "select2/dist/css/select2.css";
import TomSelect from "tom-select";
import "tom-select/dist/css/tom-select.css";
import $ from "./shared/jquery.js";
import { parts } from "./shared/parts.js";
import { h, mount } from "./shared/react.js";
import { chose } from "./shared/record.js";

const FRUITS = ["Apple", "Banana", "Cherry", "Grape", "Grapefruit", "Mango", "Orange", "Pineapple"];
const TOPPINGS = ["Cheese", "Ham", "Mushrooms", "Olives", "Onions", "Peppers"];
const CITIES = ["Amsterdam", "Berlin", "Lisbon", "London", "New York", "Paris", "Tokyo", "York"];
const ITEMS = Array.from({ length: 2000 }, (_, n) => `Item ${n + 1}`);

/** The browser's own name for each two-letter region code, which spares keeping a list. */
function countries() {
  const regions = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const names = letters.flatMap((first) => letters.map((second) => regions.of(first + second)));
  return [...new Set(names.filter(Boolean))].sort(new Intl.Collator("en").compare);
}

const options = (values) => values.map((value) => ({ value, label: value }));

const labelled = (id, label, control) => (
  <div style={{ width: 250 }}>
    <label htmlFor={id} style={{ display: "block" }}>
      {label}
    </label>
    {control}
  </div>
);

const native = (id, values) => (
  <select id={id}>
    <option value="" />
    {values.map((value) => (
      <option key={value}>{value}</option>
    ))}
  </select>
);

const { page } = parts({
  h,
  button: (name, props) => (
    <button type="button" {...props}>
      {name}
    </button>
  ),
  field: (id, label, onValue) =>
    labelled(id, label, <input id={id} onChange={(event) => onValue(event.target.value)} />),
});

const fruit = (
  <ReactSelect inputId="fruit" options={options(FRUITS)} onChange={({ value }) => chose("page", "Fruit", value)} />
);

const toppings = (
  <ReactSelect
    isMulti
    inputId="toppings"
    options={options(TOPPINGS)}
    onChange={(chosen) =>
      chose(
        "page",
        "Toppings",
        chosen.map(({ value }) => value),
      )
    }
  />
);

const item = (
  <AntSelect
    id="item"
    style={{ width: "100%" }}
    options={options(ITEMS)}
    onChange={(value) => chose("page", "Item", value)}
  />
);

function enhanceNativeSelects() {
  installSelect2(window, $);
  $("#country")
    .select2({ placeholder: "Pick one", width: "100%" })
    .on("change", (event) => chose("page", "Country", event.target.value));
  new TomSelect("#city", { placeholder: "Pick one", onChange: (value) => chose("page", "City", value) });
}

function App() {
  useEffect(enhanceNativeSelects, []);
  return page(
    labelled("fruit", "Fruit", fruit),
    labelled("toppings", "Toppings", toppings),
    labelled("country", "Country", native("country", countries())),
    labelled("city", "City", native("city", CITIES)),
    labelled("item", "Item", item),
  );
}

mount(<App />);
