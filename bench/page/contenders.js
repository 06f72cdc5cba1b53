// Each contender imports and loads itself, and returns a function from a text to its answer. All use one thread.

const MODULES = "/bench/node_modules";
const MODELS = "/.cache/bench";

async function undertone(options) {
  const { load } = await import("/dist/index.js");
  return (await load({ backend: "cpu", workers: 1, ...options })).sentiment;
}

async function withPlainSimd(start) {
  const { hideRelaxedSimd } = await import("/tests/support/patches.js");
  const restore = hideRelaxedSimd();
  return start().finally(restore);
}

/** The wasm-only build, on the calling thread: of onnxruntime-web's builds, the smallest, and no slower on a CPU than the others. */
function tuneOnnx(wasm, folder) {
  const base = `${location.origin}${folder}/dist/ort-wasm-simd-threaded`;
  Object.assign(wasm, { numThreads: 1, proxy: false, wasmPaths: { mjs: `${base}.mjs`, wasm: `${base}.wasm` } });
}

/** Tokenises and encodes. It has no head to run, which is in its favour. */
async function onnxruntimeMiniLm() {
  const ort = await import(`${MODULES}/onnxruntime-web/dist/ort.wasm.min.mjs`);
  const { Tokenizer } = await import(`${MODULES}/@huggingface/tokenizers/dist/tokenizers.min.mjs`);
  tuneOnnx(ort.env.wasm, `${MODULES}/onnxruntime-web`);
  const json = async (name) => (await fetch(`${MODELS}/peers/minilm/${name}.json`)).json();
  const tokenizer = new Tokenizer(await json("tokenizer"), await json("tokenizer_config"));
  const network = await ort.InferenceSession.create(`${MODELS}/peers/minilm/onnx/model_quantized.onnx`, {
    executionProviders: ["wasm"],
    graphOptimizationLevel: "all",
  });
  return (text) => {
    const { ids } = tokenizer.encode(text);
    const row = (value) => new ort.Tensor("int64", BigInt64Array.from(ids, value), [1, ids.length]);
    return network.run({ input_ids: row(BigInt), attention_mask: row(() => 1n), token_type_ids: row(() => 0n) });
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

const miniLm = () => undertone({ model: `${MODELS}/minilm.safetensors` });

export const contenders = {
  "undertone MiniLM, relaxed SIMD": miniLm,
  "undertone MiniLM, plain SIMD": () => withPlainSimd(miniLm),
  "onnxruntime-web MiniLM": onnxruntimeMiniLm,
  undertone,
  "undertone, plain SIMD": () => withPlainSimd(undertone),
  "transformers.js DistilBERT": transformersJs,
};
