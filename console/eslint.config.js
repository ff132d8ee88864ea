import js from "@eslint/js";
import globals from "globals";

const BECOMES_MARKUP = "/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-restricted-syntax": [
        "error",
        { selector: `Identifier[name=${BECOMES_MARKUP}]`, message: "Text stays text." },
      ],
    },
  },
];
