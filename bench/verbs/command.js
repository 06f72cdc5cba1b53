// Times one operation through the command, over a pipe.

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { COMMAND } from "../../scripts/lib/rust.js";
import { timeLanguage } from "./drive.js";
import { OPERATIONS } from "./operations.js";

/** Only Linux tells another process's peak. */
function peakOf({ pid }) {
  const status = `/proc/${pid}/status`;
  return existsSync(status) ? 1024 * /VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))[1] : 0;
}

/** The figures of `drive.js`. */
export async function driveCommand({ name, texts, pictureFile, seconds }) {
  const { verb, flags = [], picture } = OPERATIONS[name];
  const results = { peak: 0 };
  for (const [language, own] of Object.entries(texts)) {
    const began = performance.now();
    const child = spawn(COMMAND, [verb, ...flags], { stdio: ["pipe", "pipe", "inherit"] });
    const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
    const send = (text) => child.stdin.write(`${JSON.stringify({ text, image: picture && pictureFile })}\n`);
    async function judge(input) {
      const sent = [input].flat().map(send);
      for (let done = 0; done < sent.length; done++) await answers.next();
    }
    await judge(own.batch[0]);
    results.cold ??= performance.now() - began;
    results[language] = await timeLanguage(judge, own, seconds);
    results.peak = Math.max(results.peak, peakOf(child));
    child.stdin.end();
  }
  return results;
}
