// For the React pages.
import { createElement, useState } from "react";
import { createRoot } from "react-dom/client";

export const h = createElement;

export const mount = (node) => createRoot(document.getElementById("root")).render(node);

/** The state of an overlay. */
export function useOpen() {
  const [open, setOpen] = useState(false);
  return { open, setOpen, show: () => setOpen(true), close: () => setOpen(false) };
}
