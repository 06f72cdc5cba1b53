export { UndertoneError } from "./errors.js";
export { load } from "./load.js";
export type * from "./types.js";
