// Run by `foveal doctor`. Its last value names the scripts that no installed font can draw.

/** @param {string} character */
function drawing(character) {
  const canvas = document.createElement("canvas");
  canvas.getContext("2d")?.fillText(character, 10, 20);
  return canvas.toDataURL();
}

// A missing glyph is drawn like an unassigned character, or not at all.
const undrawn = [drawing("\u{10ffff}"), drawing(" ")];

Object.entries({ Latin: "A", CJK: "語", emoji: "🦊" })
  .filter(([, sample]) => undrawn.includes(drawing(sample)))
  .map(([script]) => script)
  .join(", ");
