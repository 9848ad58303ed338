// Gives the same steps to foveal through each of its interfaces.

const POSITIONAL = new Set("url keys direction js file files path id point region a b".split(" "));
const OFFERED_AS_TOOLS = new Set("open read find click type select press scroll wait look".split(" "));

/** Returns a step as the words of a command line. @param {object} step */
export function wordsOf(step) {
  const [[name, flags]] = Object.entries(step);
  const wordsFor = ([key, value]) =>
    POSITIONAL.has(key) ? value : [`--${key.replace("_", "-")}`, ...(value === true ? [] : [String(value)])];
  return [name, ...Object.entries(flags).flatMap(wordsFor)];
}

/** Returns the MCP call for some steps: that of their own tool, if they have one. @param {object[]} steps */
export function callOf(steps) {
  const [[name, input]] = Object.entries(steps[0]);
  return steps.length === 1 && !input.out && OFFERED_AS_TOOLS.has(name) ? [name, input] : ["do", { steps }];
}
