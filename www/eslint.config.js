import root from "../eslint.config.js";

/** The project's rules, with those for TypeScript applied to TSX as well. */
export default root.map((config) =>
  config.files?.flat().includes("**/*.ts") ? { ...config, files: [...config.files, "**/*.tsx"] } : config,
);
