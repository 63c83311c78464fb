import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../../api/client";
import type { DayRow, GetReportResponse } from "../../api/types.gen";
import { useAction } from "../../shared/hooks";
import { dateAgo, type Phrase, t } from "../../shared/text";
import { Button, Empty, Field, Loaded, Notice, Problem } from "../../shared/ui";
import { download, longTimeout } from "../kit/download";
import { useFetch } from "../kit/read";
import { cityId } from "../state";
import { Chart, type Series } from "./chart";
import { Estimates } from "./estimates";
import { Kitchens } from "./kitchens";
import { CourierEarnings, MerchantCharges } from "./parties";

interface Period {
  startDate: string;
  endDate: string;
}

const downloads: [report: string, name: Phrase][] = [
  ["days", "Days"],
  ["couriers", "Couriers"],
  ["merchants", "Merchants"],
  ["accounts", "Accounts"],
  ["ledger", "Ledger"],
  ["mismatches", "Payment mismatches"],
  ["estimates", "Arrival estimates"],
  ["kitchens", "Kitchens"],
];

function Charts({ days }: { days: DayRow[] }): JSX.Element {
  if (!days.some((day) => day.orders > 0)) return <Empty>{t("No orders were placed in these days.")}</Empty>;
  const dates = days.map((day) => day.date);
  const of = (name: Phrase, tone: string, value: (day: DayRow) => number | null): Series => ({
    name: t(name),
    tone,
    values: days.map(value),
  });
  const minutes = (key: "deliverSecondsMedian" | "deliverSecondsP90") => (day: DayRow) =>
    day.delivered ? day[key] / 60 : null;
  const seconds = (key: "assignSecondsMedian" | "assignSecondsP90") => (day: DayRow) =>
    day.assigned ? day[key] : null;
  return (
    <div class="charts">
      <Chart
        bars
        title={t("Orders")}
        dates={dates}
        series={[
          of("Delivered", "info", (day) => day.delivered),
          of("On time", "good", (day) => day.onTime),
          of("Not delivered", "bad", (day) => day.cancelled + day.returned + day.failed),
        ]}
      />
      <Chart
        bars
        title={t("How couriers were found")}
        dates={dates}
        series={[
          of("Offer", "info", (day) => day.byOffer),
          of("Grab", "good", (day) => day.byGrab),
          of("Assigned", "full", (day) => day.byAssignment),
          of("By hand", "warn", (day) => day.byHand),
        ]}
      />
      <Chart
        title={t("Minutes to deliver")}
        dates={dates}
        series={[
          of("Median", "info", minutes("deliverSecondsMedian")),
          of("Slowest tenth", "warn", minutes("deliverSecondsP90")),
        ]}
      />
      <Chart
        title={t("Seconds to assign")}
        dates={dates}
        series={[
          of("Median", "info", seconds("assignSecondsMedian")),
          of("Slowest tenth", "warn", seconds("assignSecondsP90")),
        ]}
      />
    </div>
  );
}

export function ReportsPage(): JSX.Element {
  const [period, setPeriod] = useState<Period>({ startDate: dateAgo(6), endDate: dateAgo(0) });
  const isPeriod = Boolean(period.startDate) && period.startDate <= period.endDate;
  const saving = useAction();
  const read = (report: string, total: boolean): Promise<GetReportResponse> =>
    call("GetReport", { city: cityId(), report, total, ...period }, longTimeout());
  const reports = useFetch(
    ["reports", cityId(), period],
    async () => ({
      days: (await read("days", false)).days,
      couriers: (await read("couriers", true)).couriers,
      merchants: (await read("merchants", true)).merchants,
      estimates: (await read("estimates", false)).estimates,
      kitchens: (await read("kitchens", false)).kitchens,
    }),
    { delayMs: 300, everyMs: 60_000, when: isPeriod },
  );
  return (
    <main class="page stack">
      <header class="row spread">
        <h1>{t("Reports")}</h1>
        <div class="row">
          <Field
            bare
            type="date"
            label={t("From")}
            value={period.startDate}
            onChange={(startDate) => setPeriod({ ...period, startDate })}
          />
          <Field
            bare
            type="date"
            label={t("To")}
            value={period.endDate}
            onChange={(endDate) => setPeriod({ ...period, endDate })}
          />
        </div>
      </header>
      <div class="row">
        <span class="muted">{t("Download CSV")}</span>
        {downloads.map(([report, name]) => (
          <Button
            key={report}
            busy={saving.busy}
            onClick={() => saving.run(() => download({ report, ...period }, `${period.startDate}-${period.endDate}`))}
          >
            {t(name)}
          </Button>
        ))}
      </div>
      <Problem error={saving.error} />
      {isPeriod ? (
        <Loaded from={reports}>
          {({ days, couriers, merchants, estimates, kitchens }) => (
            <>
              <Charts days={days} />
              <Estimates rows={estimates} />
              <Kitchens rows={kitchens} />
              <MerchantCharges rows={merchants} />
              <CourierEarnings rows={couriers} />
            </>
          )}
        </Loaded>
      ) : (
        <Notice tone="warn">{t("Choose a first day, and a last day that is not before it.")}</Notice>
      )}
    </main>
  );
}
