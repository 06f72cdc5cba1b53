// Changes to a JavaScript realm. Each stands alone, so that its source can be sent to a page or a worker.

/** Makes the engine trap in the middle of a call that has the text "trap!". */
export function armTrap() {
  const { instantiate } = WebAssembly;
  const armed =
    (original) =>
    (...args) => {
      if (args.includes("trap!")) throw new WebAssembly.RuntimeError("unreachable");
      return original(...args);
    };
  WebAssembly.instantiate = (module, imports) => {
    for (const namespace of Object.values(imports)) {
      for (const [name, value] of Object.entries(namespace)) {
        if (typeof value === "function") namespace[name] = armed(value);
      }
    }
    return instantiate(module, imports);
  };
}

/** Lists the memory of each wasm instance made on this thread in `globalThis.memories`, without keeping it alive. */
export function watchMemories() {
  const { instantiate } = WebAssembly;
  globalThis.memories = [];
  WebAssembly.instantiate = async (module, imports) => {
    const instance = await instantiate(module, imports);
    globalThis.memories.push(new WeakRef(instance.exports.memory));
    return instance;
  };
}

/** Refuses modules with the relaxed dot product, as Safari does. Returns a function that undoes it. */
export function hideRelaxedSimd() {
  const { validate } = WebAssembly;
  WebAssembly.validate = (bytes) => !bytes.join().includes([0xfd, 0x93, 0x02].join()) && validate(bytes);
  return () => {
    WebAssembly.validate = validate;
  };
}
