import { runVerbs } from "./verbs.js";

console.log(await runVerbs());
