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
  title: string;
  dates: string[];
  series: Series[];
  bars?: boolean;
}

const height = 190;

function plot(into: HTMLElement, { dates, series, bars }: Props, dateName: string): uPlot {
  const axis = {
    stroke: colour("muted"),
    grid: { stroke: colour("line"), width: 1 },
    ticks: { show: false },
    font: "11px system-ui",
  };
  const whole = [1, 2, 5, 7, 14, 30, 60, 100, 200];
  // Side by side within each day.
  const barsOf = (index: number): uPlot.Series.PathBuilder | undefined =>
    uPlot.paths.bars?.({
      disp: {
        x0: { unit: 1, values: () => dates.map((_, day) => day - 0.36 + (0.72 * index) / series.length) },
        size: { unit: 1, values: () => [0.68 / series.length] },
      },
    });
  const options: uPlot.Options = {
    width: into.clientWidth,
    height,
    hooks: { ready: [(chart) => chart.setLegend({ idx: dates.length - 1 })] },
    cursor: { y: false, drag: { x: false, y: false } },
    scales: {
      x: { time: false, range: [-0.5, dates.length - 0.5] },
      y: { range: (_, __, most) => [0, most > 0 ? 1.08 * most : 1] },
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 28,
        incrs: whole,
        values: (_, days) => days.map((day) => dates[day]?.slice(5) ?? ""),
      },
      axis,
    ],
    series: [
      { label: dateName, value: (_, day) => dates[day] ?? "–" },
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
  return new uPlot(options, [dates.map((_, day) => day), ...series.map(({ values }) => values)], into);
}

export function Chart(props: Props): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const theme = dark.value;
  const dateName = t("Date");
  useEffect(() => {
    const into = holder.current;
    if (!into || theme === undefined) return undefined;
    const chart = plot(into, props, dateName);
    const resizing = new ResizeObserver(() => chart.setSize({ width: into.clientWidth, height }));
    resizing.observe(into);
    return () => {
      resizing.disconnect();
      chart.destroy();
    };
  }, [props, theme, dateName]);
  return (
    <Card title={props.title}>
      <div class="chart" ref={holder} />
    </Card>
  );
}
