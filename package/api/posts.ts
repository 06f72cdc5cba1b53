// Turns what callers pass into plain data that can cross to a worker. The engine checks limits and spans.

import { isFailure, refuse } from "../errors.js";
import { holdImage } from "../pictures/held-image.js";
import type { AspectQuery, Failure } from "../types.js";
import type { HeldPost } from "../workers/runner.js";

type Fields = Record<string, unknown>;

/** Reads the fields that the verb uses. `pictures` says whether the model reads those. */
export function readPosts(posts: unknown[], verb: string, pictures: boolean): (HeldPost | Failure)[] {
  const readTexts = textsReader();
  return Array.from(posts, (given) => {
    if (typeof given === "string") return { text: given };
    const fields = fieldsOf(given);
    const post = readTitleAndText(fields);
    if (isFailure(post) || ["embed", "classify", "report"].includes(verb)) return post;
    if (verb === "findings") return withAspects(post, fields);
    if (verb === "sarcasm") return withConversation(post, fields, readTexts);
    const asked = verb === "aspects" ? withAspects(post, fields) : post;
    return isFailure(asked) ? asked : withImage(asked, fields, pictures);
  });
}

function readTitleAndText({ title, text }: Fields): HeldPost | Failure {
  if (typeof text !== "string")
    return refuse("invalid-input", "A post is a string, or an object with a string `text`.");
  if (title == null) return { text };
  return typeof title === "string" ? { title, text } : refuse("invalid-input", "`title` is a string.");
}

function withImage(post: HeldPost, { image }: Fields, pictures: boolean): HeldPost | Failure {
  if (image == null) return post;
  if (!pictures) return refuse("unsupported-task", "This model was not trained to read pictures.");
  const held = holdImage(image);
  return isFailure(held) ? held : { ...post, image: held };
}

function withConversation(post: HeldPost, fields: Fields, readTexts: ReturnType<typeof textsReader>) {
  for (const name of ["context", "authorHistory", "forumHistory"] as const) {
    const given = fields[name];
    if (given == null) continue;
    const texts = readTexts(given);
    if (!texts) return refuse("invalid-input", `\`${name}\` is a string, or an array of strings.`);
    post[name] = texts;
  }
  return post;
}

/** Reads equal lists into one array, so that a history that many posts share is kept, sent and counted once. */
function textsReader() {
  const byIdentity = new Map<unknown, string[]>();
  const byContents = new Map<string, string[]>();
  return (given: unknown): string[] | undefined => {
    if (byIdentity.has(given)) return byIdentity.get(given);
    const list: unknown[] = Array.isArray(given) ? Array.from(given) : [given];
    if (!list.every((text) => typeof text === "string")) return undefined;
    const contents = JSON.stringify(list);
    const texts = byContents.get(contents) ?? list;
    byContents.set(contents, texts);
    byIdentity.set(given, texts);
    return texts;
  };
}

function withAspects(post: HeldPost, { aspects }: Fields): HeldPost | Failure {
  if (aspects == null) return post;
  const queries = Array.isArray(aspects) ? Array.from(aspects, readAspect) : undefined;
  if (queries?.every((query) => query !== undefined)) return { ...post, aspects: queries };
  return refuse("invalid-input", "`aspects` is an array of names and of spans, each with a whole `start` and `end`.");
}

function readAspect(aspect: unknown): AspectQuery | undefined {
  if (typeof aspect === "string") return aspect;
  const { term, start, end } = fieldsOf(aspect);
  if (!isOffset(start) || !isOffset(end)) return undefined;
  if (term == null) return { start, end };
  return typeof term === "string" ? { term, start, end } : undefined;
}

function isOffset(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}
