// CommonJS, because only `require` searches NODE_PATH, which scripts/lint-scripts sets.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  {
    rules: {
      curly: ["error", "multi-line"],
      eqeqeq: "error",
      "no-labels": "error",
      "no-multi-assign": "error",
      "no-nested-ternary": "error",
      "no-return-assign": "error",
      "no-unused-expressions": "error",
      "one-var": ["error", "never"],
      "prefer-const": "error",
    },
  },
  {
    // A page from file:// cannot load modules. Each script says what it takes from the others
    // and what it gives them, in `global` and `exported` comments.
    files: ["**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
];
