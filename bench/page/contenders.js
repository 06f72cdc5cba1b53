// Each contender imports and loads itself, and returns a function from a text to its answer. All use one thread.

const MODULES = "/bench/node_modules";
export const MODELS = "/.cache/bench";

async function undertone(options) {
  const { load } = await import("/dist/index.js");
  return (await load({ backend: "cpu", workers: 1, ...options })).sentiment;
}

async function withPlainSimd(start) {
  const { hideRelaxedSimd } = await import("/tests/support/patches.js");
  const restore = hideRelaxedSimd();
  return start().finally(restore);
}

/** On the calling thread. The default build is wasm-only: the smallest, and no slower on a CPU than the others. */
function tuneOnnx(wasm, folder, build = "") {
  const base = `${location.origin}${folder}/dist/ort-wasm-simd-threaded${build}`;
  Object.assign(wasm, { numThreads: 1, proxy: false, wasmPaths: { mjs: `${base}.mjs`, wasm: `${base}.wasm` } });
}

async function miniLmTokenizer() {
  const { Tokenizer } = await import(`${MODULES}/@huggingface/tokenizers/dist/tokenizers.min.mjs`);
  const json = async (name) => (await fetch(`${MODELS}/peers/minilm/${name}.json`)).json();
  return new Tokenizer(await json("tokenizer"), await json("tokenizer_config"));
}

/** The network's inputs for rows of token ids, the longest last. */
function padded(ort, rows) {
  const { length } = rows.at(-1);
  const tensor = (value) => {
    const data = new BigInt64Array(rows.length * length);
    for (const [row, ids] of rows.entries()) data.set(ids.map(value), row * length);
    return new ort.Tensor("int64", data, [rows.length, length]);
  };
  return { input_ids: tensor(BigInt), attention_mask: tensor(() => 1n), token_type_ids: tensor(() => 0n) };
}

/** Tokenises and encodes. It has no head to run, which is in its favour. */
async function onnxruntimeMiniLm() {
  const ort = await import(`${MODULES}/onnxruntime-web/dist/ort.wasm.min.mjs`);
  tuneOnnx(ort.env.wasm, `${MODULES}/onnxruntime-web`);
  const tokenizer = await miniLmTokenizer();
  const network = await ort.InferenceSession.create(`${MODELS}/peers/minilm/onnx/model_quantized.onnx`, {
    executionProviders: ["wasm"],
    graphOptimizationLevel: "all",
  });
  return (text) => network.run(padded(ort, [tokenizer.encode(text).ids]));
}

/** Texts in one run of the peer. A larger batch is sorted by length and cut, which spares it most of its padding. */
const PEER_BATCH = 64;

/** Takes an array of texts. Its output stays on the GPU, which is in its favour. Needs `watchGpu`. */
export async function onnxruntimeOnGpu(file) {
  const ort = await import(`${MODULES}/onnxruntime-web/dist/ort.webgpu.min.mjs`);
  tuneOnnx(ort.env.wasm, `${MODULES}/onnxruntime-web`, ".asyncify");
  ort.env.webgpu.powerPreference = "high-performance";
  const tokenizer = await miniLmTokenizer();
  const network = await ort.InferenceSession.create(`${MODELS}/peers/minilm/onnx/${file}.onnx`, {
    executionProviders: ["webgpu"],
    graphOptimizationLevel: "all",
    preferredOutputLocation: "gpu-buffer",
  });
  const { queue } = globalThis.gpu.devices.at(-1);
  return async (texts) => {
    const rows = texts.map((text) => tokenizer.encode(text).ids).sort((a, b) => a.length - b.length);
    const outputs = [];
    for (let first = 0; first < rows.length; first += PEER_BATCH)
      outputs.push(...Object.values(await network.run(padded(ort, rows.slice(first, first + PEER_BATCH)))));
    await queue.onSubmittedWorkDone();
    for (const output of outputs) output.dispose();
  };
}

async function transformersJs() {
  const folder = `${MODULES}/@huggingface/transformers`;
  const { env, pipeline } = await import(`${folder}/dist/transformers.min.js`);
  Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, localModelPath: `${MODELS}/peers/` });
  // It pins a version of its own.
  tuneOnnx(env.backends.onnx.wasm, `${folder}/node_modules/onnxruntime-web`);
  return pipeline("sentiment-analysis", "distilbert", { device: "wasm", dtype: "q8" });
}

const miniLm = (options) => undertone({ model: `${MODELS}/minilm.safetensors`, ...options });

/** On the calling thread, like the peer, where its dispatches can be counted. */
export const undertoneOnGpu = () => miniLm({ backend: "webgpu", workers: 0 });

export const contenders = {
  "undertone MiniLM, relaxed SIMD": miniLm,
  "undertone MiniLM, plain SIMD": () => withPlainSimd(miniLm),
  "onnxruntime-web MiniLM": onnxruntimeMiniLm,
  undertone,
  "undertone, plain SIMD": () => withPlainSimd(undertone),
  "transformers.js DistilBERT": transformersJs,
};
