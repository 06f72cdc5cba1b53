import { existsSync } from "node:fs";
import { chromium } from "playwright-core";
import { installSystemPackage } from "./apt.js";
import { ScriptError, tool, which } from "./shell.js";

function findChromium() {
  const downloaded = chromium.executablePath();
  return (
    process.env.CHROMIUM ??
    which("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome") ??
    (existsSync(downloaded) ? downloaded : undefined)
  );
}

/** Installs Chromium if there is none: the system's where we may, as in a container, and else Playwright's. */
export function installChromium() {
  const installers = [
    () => installSystemPackage("chromium"),
    () => tool("playwright-core/cli.js", ["install", "chromium", "--no-shell"]),
  ];
  for (const install of installers) {
    if (findChromium()) return;
    try {
      install();
    } catch (error) {
      console.error(error.message);
    }
  }
  if (!findChromium()) throw new ScriptError("Install Chromium or Chrome on the PATH, or set CHROMIUM to its path.");
}

export const launchOptions = (...flags) => ({ executablePath: findChromium(), args: ["--disable-quic", ...flags] });
