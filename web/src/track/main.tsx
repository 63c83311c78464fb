import { signal } from "@preact/signals";
import { type JSX, render } from "preact";
import { useEffect } from "preact/hooks";
import { type ApiError, call, token, watch } from "../api/client";
import type { OrderState, Tracking } from "../api/types.gen";
import { type Arrival, arrivalText, minuteMs, steadyArrivalOf } from "../shared/arrival";
import { now, visible } from "../shared/hooks";
import { ends, present, TripMap } from "../shared/map";
import { Rating } from "../shared/rating";
import { label, money, type Phrase, t, when } from "../shared/text";
import { Card, Notice, Preferences, Spinner } from "../shared/ui";
import { Door } from "./door";
import "../shared/phone.css";

const tracking = signal<Tracking | undefined>(undefined);
const streamError = signal<ApiError | undefined>(undefined);

const headlines: Record<OrderState, Phrase> = {
  ORDER_STATE_UNSPECIFIED: "Order received",
  ORDER_STATE_CREATED: "Waiting for payment",
  ORDER_STATE_PAID: "Order received",
  ORDER_STATE_PENDING_ASSIGN: "Finding a courier",
  ORDER_STATE_ASSIGNED: "Your courier is going to collect it",
  ORDER_STATE_PICKED_UP: "Your courier has it",
  ORDER_STATE_IN_TRANSIT: "On its way to you",
  ORDER_STATE_DELIVERED: "Delivered",
  ORDER_STATE_CANCELLED: "This order was cancelled",
  ORDER_STATE_RETURNING: "Going back to the sender",
  ORDER_STATE_RETURNED: "Returned to the sender",
  ORDER_STATE_FAILED: "It could not be delivered",
};

// Further off, the time says more than a count of minutes.
const longestCountdownMinutes = 90;

function countdown({ from, to }: Arrival): string {
  const minutesUntil = (time: number): number => Math.ceil((time - now.value) / minuteMs);
  const [least, most] = [minutesUntil(from), minutesUntil(to)];
  if (most <= 1) return t("any moment now");
  if (most > longestCountdownMinutes) return t("expected arrival");
  if (least === most) return t("in about {0} min", most);
  return least < 1 ? t("within {0} min", most) : t("in {0} to {1} min", least, most);
}

function Estimate({ order }: { order: Tracking }): JSX.Element | null {
  const arrival = steadyArrivalOf(order.number, order);
  if (!arrival) {
    const isHeld = order.state === "ORDER_STATE_PAID";
    return isHeld ? <p class="muted">{t("The time will show here once the delivery is planned.")}</p> : null;
  }
  return (
    <div>
      <p class="big">{arrivalText(arrival)}</p>
      <p class="muted">{countdown(arrival)}</p>
    </div>
  );
}

function Progress({ order }: { order: Tracking }): JSX.Element {
  const delivered = !order.finishTime || order.state === "ORDER_STATE_DELIVERED";
  const steps: [string, string | undefined][] = [
    [t("Order received"), order.createTime],
    [t("Courier found"), order.state === "ORDER_STATE_PENDING_ASSIGN" ? undefined : order.assignTime],
    [t("Picked up"), order.pickupTime],
    [delivered ? t("Delivered") : label(order.state), order.finishTime],
  ];
  return (
    <ol class="steps">
      {steps
        .filter(([, time]) => time || delivered)
        .map(([name, time]) => (
          <li key={name} class={time ? "good" : "muted"}>
            {name} <time>{time && when(time)}</time>
          </li>
        ))}
    </ol>
  );
}

function show(order: Tracking): void {
  tracking.value = order;
}

const rate = (body: { stars: number; comment: string }): Promise<void> => call("RateDelivery", { body }).then(show);

function Delivery({ order }: { order: Tracking }): JSX.Element {
  const next = order.pickupTime ? order.dropoff : order.pickup;
  return (
    <>
      <Card>
        <small>{t("Order {0}", order.number)}</small>
        <h1 aria-live="polite">{t(headlines[order.state])}</h1>
        <Estimate order={order} />
        {label(order.courierVehicle) && (
          <p class="muted">{[order.courierName, label(order.courierVehicle)].filter(Boolean).join(" · ")}</p>
        )}
        {order.stopsBefore > 0 && (
          <small>
            {t("Other stops before yours: {0}. Your courier shows on the map when yours is next.", order.stopsBefore)}
          </small>
        )}
        {order.cashDue && <Notice tone="info">{t("Have {0} ready to pay in cash.", money(order.cashDue))}</Notice>}
        {order.pin && (
          <Notice tone="info">
            {t("Give this PIN at the door")} <b class="big pin">{order.pin}</b>
          </Notice>
        )}
      </Card>
      {order.state === "ORDER_STATE_DELIVERED" && <Rating given={order.stars} onRate={rate} />}
      {!order.finishTime && (
        <TripMap at={order.courierPosition?.point} stops={ends(order.pickup, order.dropoff)} ahead={present([next])} />
      )}
      <Door order={order} onCorrected={show} />
      <Card>
        <Progress order={order} />
      </Card>
    </>
  );
}

function Page(): JSX.Element {
  const shown = visible.value;
  const title = t("Your delivery");
  useEffect(() => {
    document.title = title;
  }, [title]);
  useEffect(() => {
    if (!shown) return undefined;
    const onError = (error: ApiError): void => {
      streamError.value = error;
    };
    return watch(
      "WatchTracking",
      {},
      {
        silenceMs: 35_000,
        onError,
        onMessage(message) {
          tracking.value = message.tracking;
          streamError.value = undefined;
        },
      },
    );
  }, [shown]);
  const dead = streamError.value && !streamError.value.retryable;
  return (
    <main class="phone">
      <header class="row spread">
        <span class="brand">{title}</span>
        <Preferences />
      </header>
      {dead ? (
        <Card>
          <h1>
            {streamError.value?.reason === "TOKEN_INVALID"
              ? t("This link is not complete")
              : t("This link has expired")}
          </h1>
          <p class="muted">{t("Ask whoever sent it for a new one.")}</p>
        </Card>
      ) : (
        <>
          {streamError.value && <Notice tone="warn">{t("No connection. This may be out of date.")}</Notice>}
          {tracking.value ? <Delivery order={tracking.value} /> : <Spinner />}
        </>
      )}
    </main>
  );
}

token.value = location.hash.slice(1);
addEventListener("hashchange", () => location.reload());
render(<Page />, document.body);
