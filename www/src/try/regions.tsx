// A picture with the regions that the model looked at. It attends to those almost evenly, so they are not ranked.

import { useEffect, useRef } from "preact/hooks";
import type { Region } from "undertone";
import { words } from "../i18n/index.js";
import { Notice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";

const LONGEST_SIDE = 1000;

export function Regions({ image, regions }: { image: File; regions?: Region[] }) {
  const t = words.value.try;
  const canvas = useRef<HTMLCanvasElement>(null);
  // On a canvas, since a strict content security policy forbids a `blob:` URL in an `<img>`.
  const { result: bitmap, error } = useAnswer(() => createImageBitmap(image), [image]);
  useEffect(() => {
    if (canvas.current && bitmap) draw(canvas.current, bitmap, regions);
  }, [bitmap, regions]);
  useEffect(() => () => bitmap?.close(), [bitmap]);

  if (error !== undefined) return <Notice>{t.undrawable}</Notice>;
  return (
    <figure id="regions" class="stack">
      <canvas ref={canvas} role="img" aria-label={t.regionsPicture} />
      {regions && <figcaption>{t.regions}</figcaption>}
    </figure>
  );
}

/** Dims the picture outside the regions. */
function draw(canvas: HTMLCanvasElement, bitmap: ImageBitmap, regions?: Region[]) {
  const scale = LONGEST_SIDE / Math.max(bitmap.width, bitmap.height);
  canvas.width = Math.max(1, Math.round(scale * bitmap.width));
  canvas.height = Math.max(1, Math.round(scale * bitmap.height));
  const pen = canvas.getContext("2d");
  pen?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  if (!pen || !regions) return;
  pen.rect(0, 0, canvas.width, canvas.height);
  for (const { x, y, width, height } of regions) pen.rect(scale * x, scale * y, scale * width, scale * height);
  pen.fillStyle = "rgb(0 0 0 / 55%)";
  pen.fill("evenodd");
}
