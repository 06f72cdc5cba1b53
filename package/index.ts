export { UndertoneError } from "./errors.js";
export { load } from "./api/load.js";
export type * from "./types.js";
