import js from "@eslint/js";
import react from "eslint-plugin-react";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  {
    files: ["**/*.js", "**/*.jsx"],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
    plugins: { react },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "react/jsx-uses-vars": "error",
    },
  },
  {
    files: ["tests/libraries/build.js", "tests/{soak,bench,clients,eval,grid}/*.js", "tests/bench/browser/*.js"],
    languageOptions: { globals: globals.node },
  },
  {
    files: ["packages/npm/*.js", "tests/packages/*.js"],
    languageOptions: { globals: globals.node },
  },
];
