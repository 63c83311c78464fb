import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Calls, Order } from "../../api/types.gen";
import { expectedArrival } from "../../shared/arrival";
import type { Loading } from "../../shared/hooks";
import { present } from "../../shared/map";
import type { CityMap } from "../../shared/map-engine";
import { StopLine } from "../../shared/stop";
import { clock, distance, label, money, type Phrase, t } from "../../shared/text";
import { Button, Facts, Heading, Loaded, Notice } from "../../shared/ui";
import { may } from "../caller";
import { useRead } from "../kit/read";
import { courierAddress, MerchantName } from "../names";
import { cityId } from "../state";
import { weightOf } from "./assign";
import { cashFacts } from "./cash";
import { ComplaintState, ratingOf } from "./complaint";
import { board } from "./feed";
import type { Focus } from "./map";
import { Messages } from "./messages";
import { MoneyTab } from "./money";
import { OrderActions } from "./order-actions";
import { Origin, ProofTab, Timeline, Why } from "./order-tabs";
import { StateBadge } from "./queue";
import { RunOfOrder } from "./run-actions";

type Tab = [name: Phrase, method: keyof Calls, View: (props: { order: Order }) => JSX.Element];

const tabs: Tab[] = [
  ["Timeline", "ListOrderEvents", Timeline],
  ["Why", "ExplainOrder", Why],
  ["Money", "GetOrderBooks", MoneyTab],
  ["Proof", "DownloadFile", ProofTab],
  ["Messages", "ListOrderMessages", Messages],
  ["Origin", "TraceOrder", Origin],
];

/** On the board, the map shows the order. */
interface OnMap {
  map?: CityMap;
  focus?: Signal<Focus>;
}

function Details({ order, map, focus }: OnMap & { order: Order }): JSX.Element {
  const [tab, setTab] = useState<Phrase>("Timeline");
  const { courier } = order;
  const pickup = order.pickup?.point;
  const dropoff = order.dropoff?.point;
  const courierId = order.finishTime ? undefined : courier?.id;
  useEffect(() => {
    if (focus) focus.value = { pickup, dropoff, courierId };
    const places = present([pickup, dropoff]);
    if (places.some((place) => !map?.shows(place))) map?.frame(places);
  }, [pickup, dropoff, courierId, map, focus]);
  const offered = tabs.filter(([, method]) => may(method));
  const View = offered.find(([name]) => name === tab)?.[2] ?? Timeline;
  const addressOf = (id: string): string => (focus ? `#/board/courier/${encodeURIComponent(id)}` : courierAddress(id));
  return (
    <>
      {order.attention.length > 0 && <Notice tone="bad">{order.attention.map(label).join(" · ")}</Notice>}
      {order.attention.includes("ATTENTION_READY_FAR_OFF") && may("UpdateOrder") && (
        <p>{t("Ask the sender. If the time is wrong, press Edit. If it is right, dismiss the alert.")}</p>
      )}
      <StopLine mark="A" stop={order.pickup} />
      <StopLine mark="B" stop={order.dropoff} />
      <Facts
        facts={[
          [t("Courier"), courier && <a href={addressOf(courier.id)}>{courier.displayName}</a>],
          [t("Run"), order.run && <RunOfOrder run={order.run} />],
          [t("Price"), `${money(order.price)} · ${distance(order.distanceMeters)}`],
          [t("Charged in the end"), order.total?.amount !== order.price?.amount && money(order.total)],
          ...cashFacts(order),
          [t("Weight"), order.weightGrams > 0 && weightOf(order.weightGrams)],
          [t("Vehicle"), label(order.vehicle)],
          [t("Ready at"), !order.pickupTime && !order.finishTime && clock(order.readyTime, "date")],
          [t("Deliver no earlier than"), order.windowStartTime && clock(order.windowStartTime, "date")],
          [
            t("Promised"),
            order.run?.unpromised ? t("No time until its run is planned") : clock(order.promisedTime, "date"),
          ],
          [t("Expected"), expectedArrival(order)],
          [t("Reference"), order.reference],
          [t("Merchant"), order.merchantId && <MerchantName id={order.merchantId} />],
          [t("Rating"), order.stars > 0 && ratingOf(order)],
          [t("Complaint"), order.complaint && <ComplaintState order={order} />],
        ]}
      />
      <OrderActions order={order} />
      <div class="tabs">
        {offered.map(([name]) => (
          <Button key={name} pressed={name === tab} onClick={() => setTab(name)}>
            {t(name)}
          </Button>
        ))}
      </div>
      <View order={order} />
    </>
  );
}

export function useOrder(id: string): Loading<Order> {
  // The board says when it changes, which spares the browser a second stream.
  // Naming a version past any reads the database.
  const row = board.value?.orders.get(id);
  return useRead(
    "GetOrder",
    { city: cityId(), id, minVersion: String(Number.MAX_SAFE_INTEGER) },
    { refreshOn: [row?.version, row?.estimatedDropoffTime] },
  );
}

export function OrderPanel({ id, map, focus, onClose }: OnMap & { id: string; onClose(): void }): JSX.Element {
  const order = useOrder(id);
  return (
    <>
      <Heading title={order.value?.number ?? t("Order")} onClose={onClose}>
        {order.value && <StateBadge order={order.value} />}
      </Heading>
      <Loaded from={order}>{(value) => <Details order={value} map={map} focus={focus} />}</Loaded>
    </>
  );
}
