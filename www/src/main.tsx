import { render } from "preact";
import { App } from "./app.js";
import { acceptDrops } from "./drops.js";
import { model, openModel } from "./model.js";

const root = document.getElementById("app");
if (root) render(<App />, root);
acceptDrops();
void openModel();

// Only once the model is there, so that it has the connection to itself.
model.subscribe((loaded) => {
  if (!loaded || !("serviceWorker" in navigator)) return;
  // Where this is refused, as in some private windows, the page still works online.
  navigator.serviceWorker.register("service-worker.js").catch(() => undefined);
});
