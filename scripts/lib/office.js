import { installSystemPackage } from "./apt.js";
import { ScriptError, which } from "./shell.js";

export const findOffice = () => process.env.SOFFICE ?? which("soffice", "libreoffice");

/** Installs LibreOffice Calc, in which the tests open exports, if there is none and we may, as in a container. */
export function installOffice() {
  if (!findOffice()) installSystemPackage("libreoffice-calc-nogui", "--no-install-recommends");
  if (!findOffice()) throw new ScriptError("Install LibreOffice on the PATH, or set SOFFICE to its path.");
}
