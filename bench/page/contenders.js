// Each contender imports and loads itself, and returns a function from a text to its answer. All use one thread.

import { TOPICS } from "../verbs/operations.js";

const MODULES = "/bench/node_modules";
export const MODELS = "/.cache/bench";

async function model(options) {
  const { load } = await import("/dist/index.js");
  return load({ backend: "cpu", workers: 1, ...options });
}

const undertone = async (options) => (await model(options)).sentiment;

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

async function onnxruntime(file) {
  const ort = await import(`${MODULES}/onnxruntime-web/dist/ort.wasm.min.mjs`);
  tuneOnnx(ort.env.wasm, `${MODULES}/onnxruntime-web`);
  const options = { executionProviders: ["wasm"], graphOptimizationLevel: "all" };
  return { ort, network: await ort.InferenceSession.create(`${MODELS}/peers/${file}`, options) };
}

/** Tokenises and encodes. It has no head to run, which is in its favour. */
async function onnxruntimeMiniLm() {
  const { ort, network } = await onnxruntime("minilm/onnx/model_quantized.onnx");
  const tokenizer = await miniLmTokenizer();
  return (text) => network.run(padded(ort, [tokenizer.encode(text).ids]));
}

const SIDE = 224;

/** Opaque pixels that differ with the text. */
function pixelsFor({ length }) {
  const pixels = new Uint32Array(SIDE * SIDE);
  for (let at = 0; at < pixels.length; at++) pixels[at] = (at * length) | 0xff000000;
  return new Uint8ClampedArray(pixels.buffer);
}

/** The encoder alone. What a picture adds to our time also holds the network that joins it with the text. */
async function onnxruntimeVit() {
  const { ort, network } = await onnxruntime("vit/model_quantized.onnx");
  return (text) => {
    const [bytes, values] = [pixelsFor(text), new Float32Array(3 * SIDE * SIDE)];
    for (let channel = 0; channel < 3; channel++)
      for (let at = 0; at < SIDE * SIDE; at++) values[channel * SIDE * SIDE + at] = bytes[4 * at + channel] / 127.5 - 1;
    return network.run({ pixels: new ort.Tensor("float32", values, [1, 3, SIDE, SIDE]) });
  };
}

/** A verb of the shipped model, on the post that `post` makes of each input. */
const calling = (verb, post) => async () => {
  const judge = (await model())[verb];
  return (input) => judge(post(input));
};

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
  "undertone, a picture": calling("sentiment", (text) => ({ text: "ok", image: new ImageData(pixelsFor(text), SIDE) })),
  "without it": calling("sentiment", () => "ok"),
  "onnxruntime-web ViT": onnxruntimeVit,
  "1 topic": calling("aspects", (text) => ({ text, aspects: TOPICS.slice(0, 1) })),
  "6 topics": calling("aspects", (text) => ({ text, aspects: TOPICS })),
  "sentiment of comment and context": calling("sentiment", ({ text, context }) => `${context[0]} ${text}`),
  "sarcasm with a history of 20": calling("sarcasm", (post) => post),
};
