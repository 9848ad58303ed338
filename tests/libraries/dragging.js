import Sortable from "sortablejs";
import $ from "./shared/jquery.js";
import "jquery-ui/dist/jquery-ui.js";
import "jquery-ui/dist/themes/base/jquery-ui.css";

const list = (id, items) =>
  `<ul id="${id}" style="width: 200px">${items.map((item) => `<li style="padding: 10px">${item}</li>`).join("")}</ul>`;

$("#root").html(
  list("animals", ["Ant", "Bee", "Cat", "Dog"]) +
    list("fruit", ["Fig", "Kiwi", "Lime", "Pear"]) +
    '<div id="slider" style="width: 400px; margin: 40px"></div>',
);
window.values = {};
$("#animals").sortable();
Sortable.create($("#fruit")[0], { animation: 150 });
$("#slider").slider({ max: 10, change: (_, { value }) => (window.values.slider = value) });
