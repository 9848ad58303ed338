// Has the page draw what it would leave for when it is scrolled to, for a picture of all of it.

import { beginAction, endAction, nextFrame, roots } from "./activity.js";
import { askHooks } from "./hooks-channel.js";
import { pageScroller } from "./walk/clip.js";
import { infoOf } from "./walk/element-info.js";

/** Each step overlaps the last, since some content waits until it is well inside the view. */
const STEP_SHARE = 0.8;

/** The animations that keep skipped content drawn. They change nothing in the document. @type {Animation[]} */
let drawingOverrides = [];

const everyElement = () => [...roots].flatMap((root) => [...root.querySelectorAll("*")]);

/**
 * @param {number} longest How long to scroll for, in milliseconds.
 * @returns {Promise<boolean | null>} Whether all was reached in time; null if nothing waits for scrolling.
 */
export async function drawLazyContent(longest) {
  const scroller = pageScroller();
  if (scroller.scrollHeight <= innerHeight) return null;
  const elements = everyElement();
  const skipped = elements.filter((element) => infoOf(element).style.contentVisibility === "auto");
  const hasLazyFiles = elements.some(
    (it) => it.matches("[loading=lazy]") && !(it instanceof HTMLImageElement && it.complete),
  );
  if (!skipped.length && !hasLazyFiles && !askHooks("watchesScrolling")) return null;

  beginAction();
  askHooks("holdExits");
  drawingOverrides = skipped.map((it) =>
    it.animate({ contentVisibility: "visible" }, { duration: 0, fill: "forwards" }),
  );
  // A feed grows as it is scrolled, so the end is fixed first.
  const [start, end, deadline] = [scrollY, scroller.scrollHeight, performance.now() + longest];
  let top = 0;
  for (; top < end - innerHeight * (1 - STEP_SHARE) && performance.now() < deadline; top += innerHeight * STEP_SHARE) {
    scrollTo({ top, behavior: "instant" });
    await nextFrame();
    await nextFrame();
  }
  scrollTo({ top: start, behavior: "instant" });
  return performance.now() < deadline;
}

export function releaseLazyContent() {
  for (const override of drawingOverrides.splice(0)) override.cancel();
  askHooks("releaseExits");
  endAction();
}
