// A measure of the work in a post, in characters of text.

import type { EngineOptions } from "../engine-types.js";
import type { HeldPost } from "../workers/runner.js";

/** Each prompt counts like a short text. */
const PROMPT = 32;
/** The vision encoder's pass, and the bytes or pixels that are decoded in the time of a character. */
const PICTURE = { encoding: 400, decodedPerCharacter: 2000 };
/** About as many characters as the engine reads of a context and of a history. */
const READ = { context: 256, history: 8000 };
/** How many times faster than the network a history is embedded, and a list of texts is copied to the engine. */
const FASTER = { embedding: 50, copying: 1000 };

/** The characters in each list of texts. Many posts may share one. */
const lengths = new WeakMap<readonly string[], number>();

function lengthOf(texts: readonly string[]): number {
  const length = lengths.get(texts) ?? texts.reduce((sum, text) => sum + text.length + 1, 0);
  lengths.set(texts, length);
  return length;
}

/** The histories in `embedded` are in the chunk already, where the engine embeds each once. This adds the post's. */
export function costOf(post: HeldPost, { sentences, explain }: EngineOptions, embedded?: Set<unknown>): number {
  // Explaining adds a short prompt for each word, and judging sentences reads the text again.
  const passes = 1 + (explain ? 1.5 : 0) + (sentences ? 1 : 0);
  const characters = (post.title?.length ?? 0) + post.text.length;
  let cost = passes * (characters + PROMPT * (1 + (post.aspects?.length ?? 0)));
  if (post.image) cost += PICTURE.encoding + post.image.size / PICTURE.decodedPerCharacter;
  if (post.context) cost += Math.min(lengthOf(post.context), READ.context) + lengthOf(post.context) / FASTER.copying;
  for (const history of [post.authorHistory, post.forumHistory]) {
    if (!history) continue;
    cost += lengthOf(history) / FASTER.copying;
    if (!embedded?.has(history)) cost += Math.min(lengthOf(history), READ.history) / FASTER.embedding;
    embedded?.add(history);
  }
  // Whole numbers add up exactly, so a call's remaining cost ends at zero.
  return Math.ceil(cost);
}
