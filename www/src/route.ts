// Which of the two views is shown. The address's fragment holds it, which works on any static host.

import { signal } from "@preact/signals";

export const VIEWS = ["try", "file"] as const;
type View = (typeof VIEWS)[number];

const inAddress = (): View => (location.hash === "#file" ? "file" : "try");

export const view = signal(inAddress());
addEventListener("hashchange", () => (view.value = inAddress()));

export function show(next: View) {
  if (view.value !== next) location.hash = view.value = next;
}
