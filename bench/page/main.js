import { webgpu } from "./webgpu.js";

const [button, output] = ["button", "pre"].map((tag) => document.querySelector(tag));

button.addEventListener("click", async () => {
  button.disabled = true;
  const onStep = (step) => (output.textContent = `${step}…`);
  output.textContent = await webgpu({ onStep }).catch((error) => `Failed: ${error.message ?? error}`);
});
