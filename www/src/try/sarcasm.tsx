// Sarcasm, with the conversation and the histories that help to tell it.

import { words } from "../i18n/index.js";
import { model, withAddOn } from "../model.js";
import { Checkbox, TextField } from "../ui/fields.js";
import { ErrorNotice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";
import { VerdictPanel } from "../ui/verdict.js";
import { MAX_TEXT, PAUSE } from "./analyse.js";
import { sarcasm, text } from "./state.js";

const FIELDS = ["context", "authorHistory", "forumHistory"] as const;

export function Sarcasm() {
  const t = words.value.sarcasm;
  const { wanted } = sarcasm;
  return (
    <>
      <Checkbox id="sarcasm-wanted" label={t.check} checked={wanted.value} onChange={(on) => (wanted.value = on)} />
      {wanted.value && <SarcasmResult />}
      {wanted.value &&
        FIELDS.map((field) => (
          <TextField key={field} id={field} label={t[field]} state={sarcasm[field]} rows={2} placeholder={t.perLine} />
        ))}
    </>
  );
}

function SarcasmResult() {
  const current = model.value;
  const lists = FIELDS.map((field) => sarcasm[field].value);
  const [context, authorHistory, forumHistory] = lists.map((list) => list.split("\n").filter((line) => line.trim()));
  const post = { text: text.value, context, authorHistory, forumHistory };
  const wanted = post.text.trim() !== "" && post.text.length <= MAX_TEXT;
  const { result, error, stale, retry } = useAnswer(
    wanted && current ? (signal) => withAddOn(current.sarcasm(post, { signal })) : undefined,
    [current, post.text, ...lists],
    PAUSE,
  );
  return (
    <>
      <ErrorNotice error={error} retry={retry} />
      {result && (
        <div class="card" aria-busy={stale}>
          <VerdictPanel id="sarcasm" title={words.value.sarcasm.title} verdict={{ ...result, score: null }} />
        </div>
      )}
    </>
  );
}
