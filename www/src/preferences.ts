// The language and the theme, and how a choice is remembered between visits.

import { effect, type Signal, signal } from "@preact/signals";

/** Without `values`, any text is a choice. */
export function remembered<Value extends string>(
  name: string,
  fallback: Value,
  values?: readonly Value[],
): Signal<Value> {
  const key = `undertone-${name}`;
  // Storage may be forbidden, which only costs the memory of a choice.
  const stored = (use: (storage: Storage) => unknown) => {
    try {
      return use(localStorage);
    } catch {
      return undefined;
    }
  };
  const saved = stored((storage) => storage.getItem(key));
  const isChoice = (value: unknown): value is Value => values?.includes(value as Value) ?? typeof value === "string";
  const state = signal(isChoice(saved) ? saved : fallback);
  state.subscribe((value) =>
    stored((storage) => {
      if (value === fallback) storage.removeItem(key);
      else storage.setItem(key, value);
    }),
  );
  return state;
}

export const LANGUAGES = ["en", "zh", "vi"] as const;
export type Language = (typeof LANGUAGES)[number];

const [spoken = "en"] = navigator.languages.flatMap((tag) => LANGUAGES.filter((each) => tag.split("-")[0] === each));
export const language = remembered("language", spoken, LANGUAGES);

effect(() => {
  document.documentElement.lang = language.value;
});

export const THEMES = ["auto", "light", "dark"] as const;
export const theme = remembered("theme", "auto", THEMES);

/** The colours in force. It changes after the styles have, so that a canvas can read them. */
export const scheme = signal<"light" | "dark">("light");

const system = matchMedia("(prefers-color-scheme: dark)");
const prefersDark = signal(system.matches);
const printing = signal(false);
system.addEventListener("change", () => (prefersDark.value = system.matches));
addEventListener("beforeprint", () => (printing.value = true));
addEventListener("afterprint", () => (printing.value = false));

effect(() => {
  const dark = !printing.value && (theme.value === "auto" ? prefersDark.value : theme.value === "dark");
  scheme.value = document.documentElement.dataset.scheme = dark ? "dark" : "light";
});
