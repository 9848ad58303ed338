// Keeps the page from opening the print dialog.

import { Event, addEventListener, apply, dispatchEvent, intercept, report } from "./intercept.js";

let isPrinting = false;

/**
 * Stands in for the print dialog, which stops the page until a person closes it. The page gets the events of a
 * dialog that was cancelled.
 * @param {Window} view
 */
function dismissPrinting(view) {
  if (isPrinting) return;
  report("print");
  const fireEvents = () => {
    isPrinting = true;
    for (const type of ["beforeprint", "afterprint"]) apply(dispatchEvent, view, [new Event(type)]);
    isPrinting = false;
  };
  // The browser, too, puts printing off until the page has loaded.
  if (view.document.readyState === "complete") fireEvents();
  else apply(addEventListener, view, ["load", fireEvents, { once: true }]);
}

intercept(window, "print", (_native, self) => dismissPrinting(self ?? window));
intercept(Document.prototype, "execCommand", (native, self, args) => {
  if (`${args[0]}`.toLowerCase() !== "print") return apply(native, self, args);
  if (self.defaultView) dismissPrinting(self.defaultView);
  return true;
});
