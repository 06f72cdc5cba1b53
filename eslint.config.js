import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

export default defineConfig(
  globalIgnores(["**/dist", ".cache", "target"]),
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: globals.node } },
  { files: ["**/*.jsx"], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },
  // These hold code that runs in a page.
  {
    files: ["tests/browser/**", "tests/support/**", "tests/install/apps/**", "bench/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["**/*.ts"],
    ignores: ["examples/**"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
  },
  // React's types are not installed here. The install tests check these files against them.
  { files: ["examples/**/*.{ts,tsx}"], extends: [ts.configs.strict] },
);
