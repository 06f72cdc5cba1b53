// Files dropped or pasted anywhere on the page go to the view that can use them.

import { signal } from "@preact/signals";
import { openModel } from "./model.js";
import { show, view } from "./route.js";
import { picture } from "./try/state.js";

/** A table that waits for the file view, whose code is loaded on first use. */
export const droppedTable = signal<File | undefined>(undefined);
/** What was taught before, for every analysis from now on. */
export const taughtFile = signal<File | undefined>(undefined);
export const dragging = signal(false);

function accept(file: File) {
  if (/\.safetensors$/i.test(file.name)) {
    void openModel(file);
  } else if (/\.taught$/i.test(file.name)) {
    taughtFile.value = file;
    show("file");
  } else if (file.type.startsWith("image/")) {
    picture.value = file;
    show("try");
  } else {
    droppedTable.value = file;
    show("file");
  }
}

export function acceptDrops() {
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    dragging.value = true;
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) dragging.value = false;
  });
  addEventListener("drop", (event) => {
    dragging.value = false;
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    accept(file);
  });
  addEventListener("paste", (event) => {
    const data = event.clipboardData;
    const file = data?.files[0];
    const text = data?.getData("text/plain");
    // Excel and Word put a picture of the selection beside its text, and a file manager the file's name.
    if (!file || (text && text !== file.name) || view.value !== "try") return;
    event.preventDefault();
    accept(file);
  });
}
