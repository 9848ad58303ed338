// Just enough of PNG to check a screenshot: 8-bit RGB or RGBA, not interlaced.
import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";

const INSET = 10;

/** @type {(left: number, up: number, corner: number) => number} */
function paeth(left, up, corner) {
  const [a, b, c] = [Math.abs(up - corner), Math.abs(left - corner), Math.abs(left + up - 2 * corner)];
  return a <= b && a <= c ? left : b <= c ? up : corner;
}

/**
 * Its size, and the colours along the end of a row near its foot.
 * @param {Buffer} png
 */
export function inspect(png) {
  assert.equal(png.toString("latin1", 1, 4), "PNG");
  const [width, height, step] = [png.readUInt32BE(16), png.readUInt32BE(20), png[25] === 6 ? 4 : 3];
  const parts = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  const [bytes, length] = [inflateSync(Buffer.concat(parts)), width * step];
  let above = Buffer.alloc(length);
  for (let y = 0; y < height - INSET; y++) {
    const [filter, row] = [bytes[y * (length + 1)], bytes.subarray(y * (length + 1) + 1, (y + 1) * (length + 1))];
    for (let x = 0; filter && x < length; x++) {
      const left = x < step ? 0 : row[x - step];
      if (filter === 1) row[x] += left;
      else if (filter === 2) row[x] += above[x];
      else if (filter === 3) row[x] += (left + above[x]) >> 1;
      else row[x] += paeth(left, above[x], x < step ? 0 : above[x - step]);
    }
    above = row;
  }
  const pixel = (/** @type {number} */ x) => above.subarray(x * step, x * step + 3).join();
  return { width, height, corner: Array.from({ length: 2 * INSET }, (_, at) => pixel(width - 1 - at)) };
}
