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

/** Lists the memory of each of our wasm instances on this thread in `globalThis.memories`, without keeping it alive. */
export function watchMemories() {
  const { instantiate } = WebAssembly;
  globalThis.memories = [];
  WebAssembly.instantiate = async (module, imports) => {
    const instance = await instantiate(module, imports);
    // Node's own `fetch` has an instance too.
    if ("__wbindgen_malloc" in instance.exports) globalThis.memories.push(new WeakRef(instance.exports.memory));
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

/**
 * Records this thread's use of WebGPU in `globalThis.gpu`. Setting `gpu.fault` to "loss" destroys the devices at the
 * next submit; "allocation" makes each new buffer larger than a device can give.
 */
export function watchGpu() {
  const gpu = (globalThis.gpu = { devices: [], buffers: 0, dispatches: 0, submits: 0, fault: undefined });
  const wrap = ({ prototype }, name, wrapper) => {
    const original = prototype[name];
    prototype[name] = function (...args) {
      return wrapper((...changed) => original.apply(this, changed), ...args);
    };
  };
  wrap(GPUAdapter, "requestDevice", async (request, descriptor) => {
    gpu.devices.push(await request(descriptor));
    return gpu.devices.at(-1);
  });
  wrap(GPUDevice, "createBuffer", (create, descriptor) => {
    gpu.buffers++;
    return create(gpu.fault === "allocation" ? { ...descriptor, size: 2 ** 40 } : descriptor);
  });
  wrap(GPUComputePassEncoder, "dispatchWorkgroups", (dispatch, ...grid) => {
    gpu.dispatches++;
    dispatch(...grid);
  });
  wrap(GPUQueue, "submit", (submit, commands) => {
    gpu.submits++;
    submit(commands);
    if (gpu.fault === "loss") for (const device of gpu.devices) device.destroy();
  });
}

/** Makes every adapter describe itself with these fields, and otherwise as a graphics card. */
export function disguiseAdapter(fields) {
  const card = { vendor: "acme", architecture: "", device: "", description: "", isFallbackAdapter: false };
  Object.defineProperty(GPUAdapter.prototype, "info", { get: () => ({ ...card, ...fields }) });
}

/**
 * Stops the page's clock, except that a chunk sent to a worker takes `[fixed, perPost]` milliseconds by its backend.
 * Lists the workers in `globalThis.workers` as `{ backend, chunks, ended }`, where `chunks` counts each one's posts.
 */
export function simulateSpeeds(speeds) {
  const { postMessage, terminate } = Worker.prototype;
  const records = new Map();
  let now = 0;
  globalThis.workers = [];
  performance.now = () => now;
  Worker.prototype.postMessage = function (request, transfer) {
    if (request.open) {
      records.set(this, { backend: request.backend, chunks: [], ended: false });
      globalThis.workers.push(records.get(this));
    } else if (request.run) {
      const { backend, chunks } = records.get(this);
      chunks.push(request.run.posts.length);
      // The first worker answers the test's own calls, which must not count towards the time of another's.
      if (records.get(this) !== globalThis.workers[0]) now += speeds[backend][0] + speeds[backend][1] * chunks.at(-1);
    }
    postMessage.call(this, request, transfer);
  };
  Worker.prototype.terminate = function () {
    if (records.has(this)) records.get(this).ended = true;
    terminate.call(this);
  };
}

/** Hides WGSL's optional features, among them the integer dot product. */
export function hideShaderFeatures() {
  Object.defineProperty(globalThis.GPU.prototype, "wgslLanguageFeatures", { get: () => new Set() });
}
