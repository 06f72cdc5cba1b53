// Times one operation through the command, over a pipe.

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { executable, inRoot } from "../../scripts/lib/shell.js";
import { median, timed } from "../report.js";
import { within } from "./drive.js";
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
  for (const [language, { batch, long }] of Object.entries(texts)) {
    const began = performance.now();
    const child = spawn(inRoot("target/release", executable("undertone")), [verb, ...flags], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
    const send = (text) => child.stdin.write(`${JSON.stringify({ text, image: picture && pictureFile })}\n`);
    const judge = (text) => timed(() => (send(text), answers.next()));
    await judge(batch[0]);
    results.cold ??= performance.now() - began;

    const times = [];
    for (const text of batch.slice(-15)) times.push(await judge(text));
    results[language] = { sentence: median(times), long: await judge(long) };
    const posts = within(batch, seconds, median(times));
    const ms = await timed(async () => {
      posts.forEach(send);
      for (let done = 0; done < posts.length; done++) await answers.next();
    });
    results[language].batch = (1000 * posts.length) / ms;
    results.peak = Math.max(results.peak, peakOf(child));
    child.stdin.end();
  }
  return results;
}
