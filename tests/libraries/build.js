// Bundles every page in this folder to target/test-pages/NAME.html. Run `npm ci` first.
import { readdir, writeFile } from "node:fs/promises";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(here, "../../target/test-pages");
const pages = (await readdir(here)).filter((file) => /\.jsx?$/.test(file) && file !== "build.js");

// The empty icon spares the browser a request that would fail and log an error.
const html = (name) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${name}.css">
<div id="root"></div>
<script src="${name}.js"></script>
</html>
`;

await build({
  absWorkingDir: here,
  entryPoints: pages,
  outdir,
  bundle: true,
  minify: true,
  jsx: "automatic",
  loader: { ".png": "dataurl", ".ttf": "dataurl" },
  define: {
    "process.env.NODE_ENV": '"production"',
    __VUE_OPTIONS_API__: "true",
    __VUE_PROD_DEVTOOLS__: "false",
    __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
  },
});

for (const { name } of pages.map(parse)) {
  await writeFile(join(outdir, `${name}.html`), html(name));
}
