// One frame from the camera, which is on for no longer than that takes.

import { sleep } from "../sleep.js";

/** A camera's first frames are dark while it finds its exposure. */
const WARM_UP_MS = 600;
const COUNT_MS = 800;
const LONGEST_WAIT_MS = 10_000;
/** @type {Record<string, string>} */
const MESSAGES = {
  NotAllowedError: "The browser refused permission to use the camera. Allow it in the site's settings, and try again.",
  NotFoundError: "No camera was found. Connect one, and try again.",
  NotReadableError: "The camera could not be started. Another program may be using it.",
};

/**
 * Shows what the camera sees, so that a page can be held up to it.
 * @param {HTMLVideoElement} video
 */
async function countDown(video) {
  const viewfinder = Object.assign(document.createElement("figure"), { popover: "manual" });
  const count = Object.assign(document.createElement("figcaption"), { role: "status" });
  const look = { padding: "0", border: "0", borderRadius: "12px", background: "#000", color: "#fff" };
  Object.assign(viewfinder.style, look, { inset: "0", margin: "auto", boxShadow: "0 0 0 100vmax #0008" });
  Object.assign(video.style, { display: "block", width: "min(640px, 90vw)", maxHeight: "70vh" });
  Object.assign(count.style, { padding: "0.75rem", textAlign: "center", fontWeight: "600" });
  viewfinder.append(video, count);
  document.body.append(viewfinder);
  viewfinder.showPopover();
  for (const left of [3, 2, 1]) {
    count.textContent = `Taking the picture in ${left}`;
    await sleep(COUNT_MS);
  }
}

/**
 * @param {boolean} isAimed
 * @returns {Promise<string>} A JPEG, as a data URL.
 */
export async function takeFrame(isAimed) {
  if (!navigator.mediaDevices) throw new Error("This browser gives the page no camera.");
  const constraints = { video: { width: { ideal: 1920 }, height: { ideal: 1080 }, facingMode: "environment" } };
  const stream = await navigator.mediaDevices.getUserMedia(constraints).catch((error) => {
    const message = MESSAGES[error.name] ?? `The camera could not be used: ${error.message || error.name}`;
    throw Object.assign(new Error(message), { name: error.name });
  });
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, srcObject: stream });
  try {
    await Promise.race([video.play(), sleep(LONGEST_WAIT_MS)]);
    await (isAimed ? countDown(video) : sleep(WARM_UP_MS));
    if (!video.videoWidth) throw new Error("The camera gave no picture.");
    const canvas = Object.assign(document.createElement("canvas"), {
      width: video.videoWidth,
      height: video.videoHeight,
    });
    canvas.getContext("2d")?.drawImage(video, 0, 0);
    return canvas.toDataURL("image/jpeg", 0.92);
  } finally {
    for (const track of stream.getTracks()) track.stop();
    video.parentElement?.remove();
  }
}
