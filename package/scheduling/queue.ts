import type { Call, TakenChunk } from "./call.js";

/** The order of work. A new call gets its first chunk in before the calls under way, which take turns. */
export class Queue {
  /** The cost of all that waits. */
  cost = 0;
  readonly #fresh = new Set<Call>();
  readonly #started = new Set<Call>();

  add(call: Call) {
    this.#fresh.add(call);
    this.cost += call.remaining;
  }

  remove(call: Call) {
    if (this.#fresh.delete(call) || this.#started.delete(call)) this.cost -= call.remaining;
  }

  take(limit: number): { call: Call; taken: TakenChunk } | undefined {
    const [call] = this.#fresh.size > 0 ? this.#fresh : this.#started;
    if (!call) return undefined;
    this.remove(call);
    const taken = call.take(limit);
    if (call.remaining > 0) this.#started.add(call);
    this.cost += call.remaining;
    return { call, taken };
  }

  calls(): Call[] {
    return [...this.#fresh, ...this.#started];
  }
}
