// One frame from the camera, which is on for no longer than that takes.

import { pause } from "./pulse.js";

/** A camera's first frames are dark while it finds its exposure. */
const WARM_UP_MS = 600;
const LONGEST_WAIT_MS = 10_000;
/** @type {Record<string, string>} */
const TROUBLES = {
  NotAllowedError: "The browser refused permission to use the camera. Allow it in the site's settings, and try again.",
  NotFoundError: "No camera was found. Connect one, and try again.",
  NotReadableError: "The camera could not be started. Another program may be using it.",
};

/** @returns {Promise<string>} A JPEG, as a data URL. */
export async function takeFrame() {
  if (!navigator.mediaDevices) throw new Error("This browser gives the page no camera.");
  const wish = { video: { width: { ideal: 1920 }, height: { ideal: 1080 }, facingMode: "environment" } };
  const stream = await navigator.mediaDevices.getUserMedia(wish).catch((error) => {
    const message = TROUBLES[error.name] ?? `The camera could not be used: ${error.message || error.name}`;
    throw Object.assign(new Error(message), { name: error.name });
  });
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, srcObject: stream });
  try {
    await Promise.race([video.play(), pause(LONGEST_WAIT_MS)]);
    await pause(WARM_UP_MS);
    if (!video.videoWidth) throw new Error("The camera gave no picture.");
    const canvas = Object.assign(document.createElement("canvas"), {
      width: video.videoWidth,
      height: video.videoHeight,
    });
    canvas.getContext("2d")?.drawImage(video, 0, 0);
    return canvas.toDataURL("image/jpeg", 0.92);
  } finally {
    for (const track of stream.getTracks()) track.stop();
  }
}
