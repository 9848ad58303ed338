// Reports the user's real presses to the parent. It runs before the applet, and calls only functions saved then.
// Its port is never listened to, so no event can hand it to the applet.

/**
 * @param {object} prototype
 * @param {string} name
 * @returns {(self: unknown, ...args: unknown[]) => any} The method or getter, whatever replaces it later.
 */
function original(prototype, name) {
  const property = Object.getOwnPropertyDescriptor(prototype, name);
  return Function.prototype.call.bind(property?.get ?? property?.value);
}

/**
 * A `click` event would not do: the browser trusts some that a script has caused.
 * @param {MessagePort} port
 * @returns {() => number} How many presses there have been.
 */
export function reportClicks(port) {
  const post = port.postMessage.bind(port);
  const keyOf = original(KeyboardEvent.prototype, "key");
  const repeats = original(KeyboardEvent.prototype, "repeat");
  const targetOf = original(Event.prototype, "target");
  const matches = original(Element.prototype, "matches");
  let presses = 0;
  /**
   * @param {string} type
   * @param {(event: Event) => unknown} listener
   */
  const onReal = (type, listener) => addEventListener(type, (event) => event.isTrusted && listener(event), true);

  onReal("pointerdown", () => post(`down ${++presses}`));
  onReal("pointerup", () => post(`up ${presses}`));
  onReal("keydown", (event) => {
    const key = keyOf(event);
    const activates = key === "Enter" || (key === " " && !matches(targetOf(event), ":read-write"));
    if (activates && !repeats(event)) post(`key ${++presses}`);
  });
  return () => presses;
}
