import css from "@eslint/css";
import js from "@eslint/js";
import html from "@html-eslint/eslint-plugin";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig(
  globalIgnores(["build", "build-rock"]),
  {
    files: ["**/*.js"],
    extends: [js.configs.recommended],
    languageOptions: { globals: globals.browser },
    rules: { "eqeqeq": "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["spec/**/*.js"], languageOptions: { globals: globals.node } },
  { files: ["**/*.css"], plugins: { css }, language: "css/css", extends: ["css/recommended"] },
  {
    files: ["lua/**/*.html"],
    plugins: { html },
    language: "html/html",
    extends: ["html/recommended"],
    rules: { "html/attrs-newline": "off", "html/indent": ["error", 2] },
  },
);
