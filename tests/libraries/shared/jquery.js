// Plugins look for a global jQuery as they load, so import this before them.
import $ from "jquery";

window.jQuery = $;

export default $;
