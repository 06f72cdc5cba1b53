import { useEffect, useState } from "react";
import { load, type Model } from "undertone";

/** The model once it has loaded, or why it could not. */
export function useModel() {
  const [state, setState] = useState<{ model?: Model; error?: Error }>({});

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const loading = load({ signal });
    loading.then(
      (model) => {
        if (!signal.aborted) setState({ model });
      },
      (error: Error) => {
        if (!signal.aborted) setState({ error });
      },
    );
    return () => {
      controller.abort();
      loading.then(
        (model) => model.dispose(),
        () => undefined,
      );
      setState({});
    };
  }, []);

  return state;
}
