// A picture with the regions that the model looked at.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Region } from "undertone";
import { percent, words } from "../i18n/index.js";
import { Select } from "../ui/fields.js";
import { Notice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";
import type { Analysis } from "./analyse.js";

const LONGEST_SIDE = 1000;
const OUTLINED = 3;
/** The side of the square that holds a region's number. */
const TAG = 42;

export function Regions({ image, analysis }: { image: File; analysis: Analysis }) {
  const t = words.value.try;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [chosen, choose] = useState(0);
  const subjects = [
    { name: t.wholePost, regions: analysis.sentiment.regions ?? [] },
    ...analysis.aspects.flatMap(({ name, term, regions }) => (regions ? { name: name ?? term, regions } : [])),
  ];
  const shown = chosen < subjects.length ? chosen : 0;
  const regions = subjects[shown]?.regions ?? [];
  // On a canvas, since a strict content security policy forbids a `blob:` URL in an `<img>`.
  const { result: bitmap, error } = useAnswer(() => createImageBitmap(image), [image]);
  useEffect(() => {
    if (canvas.current && bitmap) draw(canvas.current, bitmap, regions);
  }, [bitmap, regions]);
  useEffect(() => () => bitmap?.close(), [bitmap]);

  if (error !== undefined) return <Notice>{t.undrawable}</Notice>;
  const weights = regions.slice(0, OUTLINED).map(({ weight }, index) => `${index + 1}:\u00A0${percent(weight)}`);
  return (
    <figure id="regions" class="stack">
      {subjects.length > 1 && (
        <Select
          id="regions-for"
          label={t.regionsFor}
          value={shown}
          options={subjects.map(({ name }, index) => [index, name])}
          onChange={choose}
        />
      )}
      <canvas ref={canvas} role="img" aria-label={t.regionsPicture} />
      {regions.length > 0 && <figcaption>{t.regions(weights.join(" · "))}</figcaption>}
    </figure>
  );
}

/** Dims the picture, lights each region by how much it counted, and numbers the heaviest. */
function draw(canvas: HTMLCanvasElement, bitmap: ImageBitmap, regions: Region[]) {
  const scale = LONGEST_SIDE / Math.max(bitmap.width, bitmap.height);
  canvas.width = Math.max(1, Math.round(scale * bitmap.width));
  canvas.height = Math.max(1, Math.round(scale * bitmap.height));
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const paint = () => {
    pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  };
  paint();
  const [heaviest] = regions;
  if (!heaviest) return;
  pen.fillStyle = "rgb(0 0 0 / 55%)";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  const box = ({ x, y, width, height }: Region) => [scale * x, scale * y, scale * width, scale * height] as const;
  for (const region of regions) {
    pen.save();
    pen.beginPath();
    pen.rect(...box(region));
    pen.clip();
    pen.globalAlpha = region.weight / heaviest.weight;
    paint();
    pen.restore();
  }
  pen.font = "bold 36px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.lineWidth = 4;
  for (const [index, region] of regions.slice(0, OUTLINED).entries()) {
    const [x, y, width, height] = box(region);
    const top = y >= TAG ? y - TAG : y + height;
    pen.strokeStyle = pen.fillStyle = "#ffd23f";
    pen.strokeRect(x + 2, y + 2, width - 4, height - 4);
    pen.fillRect(x, top, TAG, TAG);
    pen.fillStyle = "#000";
    pen.fillText(String(index + 1), x + TAG / 2, top + 0.8 * TAG);
  }
}
