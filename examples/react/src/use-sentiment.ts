import { useEffect, useState } from "react";
import type { Model, Sentiment } from "undertone";

/** The latest result. It stays while the next text is judged, so that the feedback does not flicker. */
export function useSentiment(model: Model | undefined, text: string) {
  const [state, setState] = useState<{ result?: Sentiment; error?: Error }>({});

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    model?.sentiment(text, { signal }).then(
      (result) => setState({ result }),
      (error: Error) => {
        if (!signal.aborted) setState({ error });
      },
    );
    return () => controller.abort();
  }, [model, text]);

  return state;
}
