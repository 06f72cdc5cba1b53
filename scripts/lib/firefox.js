import { installSystemPackage } from "./apt.js";
import { ScriptError, which } from "./shell.js";

export const findFirefox = () => process.env.FIREFOX ?? which("firefox-esr", "firefox");

/** Installs the system's Firefox if there is none and we may, as in a container. */
export function installFirefox() {
  if (!findFirefox()) installSystemPackage("firefox-esr");
  if (!findFirefox()) throw new ScriptError("Install Firefox on the PATH, or set FIREFOX to its path.");
}
