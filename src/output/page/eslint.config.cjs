// For `make lint-page`.
const { configs } = require("@eslint/js");
const { browser } = require("globals");

module.exports = [
  configs.recommended,
  {
    languageOptions: {
      sourceType: "script",
      globals: browser,
      parserOptions: { ecmaFeatures: { impliedStrict: true } },
    },
    rules: {
      eqeqeq: "error",
      "max-depth": ["error", 4],
      "max-lines-per-function": ["error", 70],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      // What the program named must stay text.
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
