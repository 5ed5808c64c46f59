import js from "@eslint/js";

// TypeScript knows the globals of the browser and of Node, and finds a name that is neither.
export default [js.configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } }];
