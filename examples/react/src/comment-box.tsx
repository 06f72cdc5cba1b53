import { useState } from "react";
import { useModel } from "./use-model";
import { useSentiment } from "./use-sentiment";

const FEEDBACK: Record<string, string> = {
  positive: "This reads as friendly.",
  neutral: "This reads as matter-of-fact.",
  negative: "This may read as harsh.",
};

export function CommentBox() {
  const [text, setText] = useState("");
  const { model, error: loadError } = useModel();
  const { result, error = loadError } = useSentiment(model, text);
  const feedback = model ? result && FEEDBACK[result.label] : "Loading…";

  return (
    <>
      <label>
        Your comment
        <br />
        <textarea rows={4} cols={50} value={text} onChange={(event) => setText(event.target.value)} />
      </label>
      <p role="status">{error?.message ?? feedback}</p>
    </>
  );
}
