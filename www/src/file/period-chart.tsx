import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from "chart.js";
import { useEffect, useRef } from "preact/hooks";
import type { Grain, Period } from "undertone";
import { count, periodName, percent } from "../i18n/index.js";
import { language, scheme } from "../preferences.js";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

interface Props {
  periods: Period[];
  grain: Grain;
  title: string;
  onPick: (period: Period) => void;
}

export function PeriodChart(props: Props) {
  const { periods, title } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<"bar", (number | null)[], string[]>>(null);
  useEffect(() => {
    if (canvas.current) chart.current = new Chart(canvas.current, { type: "bar", data: { datasets: [] } });
    return () => chart.current?.destroy();
  }, []);

  // A subscription, since the colours must change before the browser takes its picture for printing.
  useEffect(
    () =>
      scheme.subscribe(() => {
        if (chart.current) fill(chart.current, props);
      }),
    [periods, title, language.value],
  );
  return (
    <div class="chart">
      <canvas ref={canvas} role="img" aria-label={title} />
    </div>
  );
}

function fill(chart: Chart<"bar", (number | null)[], string[]>, { periods, grain, onPick }: Props) {
  // The style sheet hands the theme's colours over through the canvas's own.
  const { color, accentColor, outlineColor, fontFamily } = getComputedStyle(chart.canvas);
  const font = { family: fontFamily };
  chart.data = {
    labels: periods.map((period) => [
      periodName(period, grain),
      `${count(period.complaints)}/${count(period.reviews)}`,
    ]),
    datasets: [
      {
        data: periods.map(({ complaints, reviews }) => (reviews > 0 ? complaints / reviews : null)),
        backgroundColor: accentColor,
        borderRadius: 3,
        maxBarThickness: 56,
      },
    ],
  };
  chart.options = {
    animation: false,
    maintainAspectRatio: false,
    // Sharp on paper too.
    devicePixelRatio: Math.max(2, devicePixelRatio),
    interaction: { mode: "index", intersect: false },
    onClick(_, [element]) {
      const picked = element && periods[element.index];
      if (picked) onPick(picked);
    },
    plugins: {
      tooltip: {
        displayColors: false,
        callbacks: {
          title: ([item]) => item && chart.data.labels?.[item.dataIndex],
          label: ({ parsed }) => percent(parsed.y ?? 0),
        },
      },
    },
    scales: {
      x: { grid: { display: false }, ticks: { color, font, maxRotation: 0, autoSkipPadding: 8 } },
      y: {
        min: 0,
        suggestedMax: 0.05,
        grid: { color: outlineColor },
        border: { display: false },
        ticks: { color, font, precision: 2, maxTicksLimit: 6, callback: (share) => percent(Number(share)) },
      },
    },
  };
  chart.update();
}
