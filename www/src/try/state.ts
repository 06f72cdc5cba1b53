// What the user has entered. It outlives a visit to the other view.

import { signal } from "@preact/signals";

export const text = signal("");
export const topics = signal("");
export const picture = signal<File | undefined>(undefined);

export const sarcasm = {
  wanted: signal(false),
  context: signal(""),
  authorHistory: signal(""),
  forumHistory: signal(""),
};
