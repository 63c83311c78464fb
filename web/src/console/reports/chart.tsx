import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { t } from "../../shared/text";
import { colour, dark } from "../../shared/theme";
import { Card } from "../../shared/ui";

export interface Series {
  name: string;
  tone: string;
  values: (number | null)[];
}

interface Props {
  /** What lies along the bottom, such as "Date", and each of them. */
  step: string;
  steps: string[];
  series: Series[];
  bars?: boolean;
  /** Where to draw a dashed line. */
  aim?: number;
}

const height = 190;

const withoutYear = (step: string): string => step.replace(/^\d{4}-/, "");

function drawAim(chart: uPlot, aim: number): void {
  const { ctx: pen, bbox } = chart;
  const y = chart.valToPos(aim, "y", true);
  pen.save();
  pen.strokeStyle = colour("muted");
  pen.lineWidth = uPlot.pxRatio;
  pen.setLineDash([5 * uPlot.pxRatio]);
  pen.beginPath();
  pen.moveTo(bbox.left, y);
  pen.lineTo(bbox.left + bbox.width, y);
  pen.stroke();
  pen.restore();
}

function plot(into: HTMLElement, { step, steps, series, bars, aim = 0 }: Props): uPlot {
  const axis = {
    stroke: colour("muted"),
    grid: { stroke: colour("line"), width: 1 },
    ticks: { show: false },
    font: "11px system-ui",
  };
  const whole = [1, 2, 5, 7, 14, 30, 60, 100, 200];
  // Side by side within each step.
  const barsOf = (index: number): uPlot.Series.PathBuilder | undefined =>
    uPlot.paths.bars?.({
      disp: {
        x0: { unit: 1, values: () => steps.map((_, place) => place - 0.36 + (0.72 * index) / series.length) },
        size: { unit: 1, values: () => [0.68 / series.length] },
      },
    });
  const options: uPlot.Options = {
    width: into.clientWidth,
    height,
    hooks: {
      ready: [(chart) => chart.setLegend({ idx: steps.length - 1 })],
      draw: aim ? [(chart) => drawAim(chart, aim)] : [],
    },
    cursor: { y: false, drag: { x: false, y: false } },
    scales: {
      x: { time: false, range: [-0.5, steps.length - 0.5] },
      y: { range: (_, __, most) => [0, 1.08 * Math.max(most, aim) || 1] },
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 28,
        incrs: whole,
        values: (_, places) => places.map((place) => withoutYear(steps[place] ?? "")),
      },
      axis,
    ],
    series: [
      { label: step, value: (_, place) => steps[place] ?? "–" },
      ...series.map(({ name, tone }, index): uPlot.Series => {
        const ink = colour(tone);
        const value = (_: uPlot, figure: number | null) => (figure === null ? "–" : String(Number(figure.toFixed(1))));
        return {
          label: name,
          stroke: ink,
          value,
          ...(bars
            ? { fill: ink, width: 0, paths: barsOf(index), points: { show: false } }
            : { width: 2, points: { show: true, size: 6, fill: ink } }),
        };
      }),
    ],
  };
  return new uPlot(options, [steps.map((_, place) => place), ...series.map(({ values }) => values)], into);
}

export function Plot(props: Props): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const theme = dark.value;
  useEffect(() => {
    const into = holder.current;
    if (!into || theme === undefined) return undefined;
    const chart = plot(into, props);
    const resizing = new ResizeObserver(() => chart.setSize({ width: into.clientWidth, height }));
    resizing.observe(into);
    return () => {
      resizing.disconnect();
      chart.destroy();
    };
  }, [props, theme]);
  return <div class="chart" ref={holder} />;
}

/** A plot by date, on a card of its own. */
export function Chart({
  title,
  dates,
  ...rest
}: Pick<Props, "series" | "bars"> & { title: string; dates: string[] }): JSX.Element {
  return (
    <Card title={title}>
      <Plot step={t("Date")} steps={dates} {...rest} />
    </Card>
  );
}
