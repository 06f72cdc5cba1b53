import { runVerbs } from "../verbs.js";

const output = document.createElement("output");
output.textContent = await runVerbs();
document.body.append(output);
