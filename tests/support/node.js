import { load } from "undertone";

/** Loads a model for one test, and lists the workers that start during it. */
export async function open(t, options) {
  const workers = [];
  const record = (worker) => workers.push(worker);
  process.on("worker", record);
  t.after(() => process.off("worker", record));
  const model = await load(options);
  t.after(model.dispose);
  return { model, workers };
}
