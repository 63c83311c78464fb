// How close to their quoted times the orders of a period arrived.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { EstimateRow } from "../../api/types.gen";
import { duration, percent, t } from "../../shared/text";
import { Card, Choice, Empty, Table } from "../../shared/ui";
import { Plot } from "./chart";
import { type EstimateSum, type Grouping, sumOf, sumsBy } from "./estimate-sums";

const aimedShare = 0.9;

const lateOrEarly = (seconds: number): string =>
  seconds > 0 ? t("{0} late", duration(seconds)) : t("{0} early", duration(-seconds));

function Plots({ sums, step }: { sums: EstimateSum[]; step: string }): JSX.Element {
  const steps = sums.map(({ name }) => name);
  const errors = sums.map(({ errorSeconds }) => errorSeconds / 60);
  const shares = sums.map(({ inTimeShare }) => 100 * inTimeShare);
  return (
    <div class="charts">
      <div class="stack">
        <h3>{t("Mean error, in minutes")}</h3>
        <Plot step={step} steps={steps} series={[{ name: t("Mean error"), tone: "info", values: errors }]} />
      </div>
      <div class="stack">
        <h3>{t("Arrived by the end of the range (the aim is {0})", percent(aimedShare))}</h3>
        <Plot step={step} steps={steps} aim={100 * aimedShare} series={[{ name: "%", tone: "good", values: shares }]} />
      </div>
    </div>
  );
}

export function Estimates({ rows }: { rows: EstimateRow[] }): JSX.Element {
  const [chosen, choose] = useState<Grouping>();
  if (rows.length === 0)
    return (
      <Card title={t("Arrival estimates")}>
        <Empty>
          {t("Once orders of these days are delivered, this shows how close to their estimates they came.")}
        </Empty>
      </Card>
    );
  const isOneDay = rows.every((row) => row.date === rows[0]?.date);
  const grouping = chosen ?? (isOneDay ? "hour" : "day");
  const sums = sumsBy(grouping, rows);
  const all = sumOf(t("Total"), rows);
  const step = grouping === "day" ? t("Date") : t("Hour");
  const groupings: [Grouping, string][] = [
    ["hour", t("By hour of the day")],
    ["day", t("By day")],
  ];
  return (
    <Card
      title={t("Arrival estimates")}
      actions={<Choice bare label={t("Grouping")} value={grouping} options={groupings} onChange={choose} />}
    >
      <p>
        {t(
          "On average, orders arrived {0} from the time estimated when they were placed. {1} came by the end of their range.",
          duration(all.errorSeconds),
          percent(all.inTimeShare),
        )}
      </p>
      <Plots sums={sums} step={step} />
      <details>
        <summary>{t("As a table")}</summary>
        <Table
          rows={[...sums, all]}
          columns={[
            [step, (sum) => sum.name],
            [t("Orders"), (sum) => sum.orders, "number"],
            [t("Mean error"), (sum) => duration(sum.errorSeconds), "number"],
            [t("On balance"), (sum) => lateOrEarly(sum.lateSeconds), "number"],
            [t("Width of the range"), (sum) => duration(sum.rangeSeconds), "number"],
            [t("By its end"), (sum) => percent(sum.inTimeShare), "number"],
          ]}
        />
      </details>
    </Card>
  );
}
