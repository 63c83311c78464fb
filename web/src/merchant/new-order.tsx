import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import type { CashPayer, Some, Stop } from "../api/types.gen";
import { inCityCurrency } from "../console/finance/parts";
import { fromCityClock } from "../console/kit/city-clock";
import { Form } from "../console/kit/form";
import { useForm } from "../console/kit/use-form";
import { HoldCheck } from "../console/runs/hold-check";
import { cityId, go } from "../console/state";
import { HeldPrice, type Trip, useHeldQuote } from "../sender/quote";
import { StopFields } from "../sender/stop-fields";
import { addressFault } from "../shared/address-picker";
import { t } from "../shared/text";
import { Card, Choice, Field } from "../shared/ui";
import {
  BranchChoice,
  cashFault,
  HandlingFields,
  hasPickup,
  ParcelFields,
  parcelFaults,
  parcelOf,
  parcelValues,
} from "./parcel";
import { merchant } from "./state";

const minutesToReady = [5, 10, 15, 20, 30, 45, 60];

const blank = {
  ...parcelValues(),
  pickup: {} as Some<Stop>,
  /** Minutes until the goods are ready, or "estimate", or "window". */
  timing: "0",
  windowStartTime: "",
  promisedTime: "",
  fareInCash: "CASH_PAYER_UNSPECIFIED" as CashPayer,
  payAtPickup: "",
  holdForRun: false,
  quoteId: "",
};

type Values = typeof blank;

/** An order with no ready time is ready at once, unless its merchant has asked for estimates. */
const timingOfNoTime = (): string => (merchant.value?.estimatesReadyTimes ? "estimate" : "0");

/** since is when the minutes are counted from. */
function timesOf({ timing, windowStartTime, promisedTime }: Values, since: number) {
  if (timing === "window")
    return { windowStartTime: fromCityClock(windowStartTime), promisedTime: fromCityClock(promisedTime) };
  return timing === timingOfNoTime() ? {} : { readyTime: new Date(since + Number(timing) * 60_000).toISOString() };
}

function orderOf(values: Values, since: number) {
  const pickup = hasPickup() ? undefined : values.pickup;
  const cash = { fareInCash: values.fareInCash, payAtPickup: inCityCurrency(values.payAtPickup) };
  return { ...parcelOf(values), ...timesOf(values, since), ...cash, pickup, holdForRun: values.holdForRun };
}

/** Returns what the price depends on, once that is known. */
function tripOf(values: Values, since: number): Trip | undefined {
  const { pickup, dropoff, reference: _, requiredProof: __, ...terms } = orderOf(values, since);
  const lacksWindow = values.timing === "window" && !values.windowStartTime;
  if (!dropoff.point || (pickup && !pickup.point) || lacksWindow) return undefined;
  return { ...terms, pickup: pickup && { point: pickup.point }, dropoff: { point: dropoff.point } };
}

/** When each order was first sent. A repeat must be the very same request. */
const firstTries = new Map<string, number>();

export function NewOrderPage(): JSX.Element {
  const form = useForm({
    saved: { ...blank, timing: timingOfNoTime() },
    draft: `order in ${cityId()}`,
    check: (values) => ({
      ...parcelFaults(values),
      payAtPickup: cashFault(values.payAtPickup),
      "pickup.point": !hasPickup() && addressFault(values.pickup),
    }),
    send({ values, idempotencyKey }) {
      const attempt = `${idempotencyKey} ${values.quoteId}`;
      const since = firstTries.get(attempt) ?? Date.now();
      firstTries.set(attempt, since);
      const body = { ...orderOf(values, since), quoteId: values.quoteId };
      return call("CreateOrder", { city: cityId(), body }, { idempotencyKey });
    },
    onDone: (order) => go(`today/${order.id}`),
  });
  const { timing } = form.values;
  // A ready time that moved with the clock would ask for a new price all the while.
  const [quotedAt, setQuotedAt] = useState(Date.now);
  useLayoutEffect(() => setQuotedAt(Date.now()), [timing]);
  useLayoutEffect(() => {
    if (form.error?.reason.startsWith("QUOTE_")) setQuotedAt(Date.now());
  }, [form.error]);
  const trip = tripOf(form.values, quotedAt);
  const quote = useHeldQuote(trip, form);
  const timings: [string, string][] = [
    ["0", t("It is ready now")],
    ...minutesToReady.map((minutes): [string, string] => [String(minutes), t("Ready in {0} min", minutes)]),
    ["window", t("Deliver at a later time")],
  ];
  if (timingOfNoTime() === "estimate") timings.unshift(["estimate", t("Estimate it for me")]);
  const timingHint =
    timing === "estimate" ? t("We go by how long your orders have usually taken to be ready.") : undefined;
  const payers: [CashPayer, string][] = [
    ["CASH_PAYER_UNSPECIFIED", t("We do, on account")],
    ["CASH_PAYER_SENDER", t("We do, in cash at pickup")],
    ["CASH_PAYER_RECIPIENT", t("The recipient, in cash")],
  ];
  return (
    <main class="page narrow stack">
      <h1>{t("New order")}</h1>
      <Form form={form} submit={t("Place order")} whyNot={trip && !quote.value && t("It has no price yet.")} costly>
        {!hasPickup() && (
          <Card title={t("Pickup")}>
            <StopFields label={t("Collect from")} {...form.field("pickup")} />
            <a href="#/business">{t("Save your address, and it is not asked again.")}</a>
          </Card>
        )}
        <Card>
          <BranchChoice {...form.field("branchId")} />
          <StopFields label={t("Deliver to")} {...form.field("dropoff")} />
        </Card>
        <Card>
          <Choice label={t("When")} options={timings} hint={timingHint} {...form.field("timing")} />
          {timing === "window" && (
            <div class="grid times">
              <Field
                label={t("Deliver no earlier than")}
                type="datetime-local"
                required
                {...form.field("windowStartTime")}
              />
              <Field label={t("And by (optional)")} type="datetime-local" {...form.field("promisedTime")} />
            </div>
          )}
          <HoldCheck {...form.tick("holdForRun")} />
          <ParcelFields form={form} />
          <details>
            <summary>{t("Vehicle, proof and who pays")}</summary>
            <div class="stack">
              <HandlingFields form={form} />
              <Choice label={t("Who pays for the delivery")} options={payers} {...form.field("fareInCash")} />
              <Field
                label={t("Of the cash to collect, the courier pays you at pickup")}
                inputMode="decimal"
                {...form.field("payAtPickup")}
              />
            </div>
          </details>
        </Card>
        <HeldPrice quote={quote} untimed={form.values.holdForRun} />
      </Form>
    </main>
  );
}
