// Lists of orders, as those who sent them see them.
import type { ComponentChildren, JSX } from "preact";
import type { ListOrdersResponse, Order, OrderState } from "../api/types.gen";
import { Entries, Entry } from "../console/kit/list";
import { route } from "../console/state";
import { expectedArrival } from "../shared/arrival";
import { addressOrPoint } from "../shared/stop";
import { label, money, t, when } from "../shared/text";
import { Badge, type Tone } from "../shared/ui";

export const ordersOf = (page: ListOrdersResponse): Order[] => page.orders;

export const waitingStates: OrderState[] = ["ORDER_STATE_CREATED", "ORDER_STATE_PAID"];

export const underWayStates: OrderState[] = [
  "ORDER_STATE_PENDING_ASSIGN",
  "ORDER_STATE_ASSIGNED",
  "ORDER_STATE_PICKED_UP",
  "ORDER_STATE_IN_TRANSIT",
  "ORDER_STATE_RETURNING",
];

export const finalStates: OrderState[] = [
  "ORDER_STATE_DELIVERED",
  "ORDER_STATE_CANCELLED",
  "ORDER_STATE_RETURNED",
  "ORDER_STATE_FAILED",
];

export const awaitsPickup = (order: Order): boolean => !order.pickupTime && !order.finishTime;

export const awaitsConfirming = (order: Order): boolean => order.stage === "DISPATCH_STAGE_CONFIRMATION";

const tones: Partial<Record<OrderState, Tone>> = {
  ORDER_STATE_CREATED: "warn",
  ORDER_STATE_PENDING_ASSIGN: "warn",
  ORDER_STATE_ASSIGNED: "info",
  ORDER_STATE_PICKED_UP: "info",
  ORDER_STATE_IN_TRANSIT: "info",
  ORDER_STATE_DELIVERED: "good",
  ORDER_STATE_RETURNING: "warn",
  ORDER_STATE_FAILED: "bad",
};

/** How a courier is being sought is the dispatchers' business. */
function standingOf({ state, stage }: Order): string {
  if (state === "ORDER_STATE_PENDING_ASSIGN") return t("Finding a courier");
  return (state === "ORDER_STATE_PAID" && label(stage)) || label(state);
}

export function Standing({ order }: { order: Order }): JSX.Element {
  return <Badge tone={tones[order.state]}>{standingOf(order)}</Badge>;
}

/** The one time that matters most, as the order stands. */
function timeOf(order: Order): string {
  if (order.finishTime) return when(order.finishTime);
  if (order.state === "ORDER_STATE_ASSIGNED" && order.estimatedPickupTime)
    return t("collected at about {0}", when(order.estimatedPickupTime));
  if (order.run?.unpromised) return t("No time until its run is planned");
  const expected = expectedArrival(order);
  return expected ? t("arrives {0}", expected) : t("there by {0}", when(order.promisedTime));
}

interface Props {
  orders: Order[];
  /** The screen that shows one of them, whose address is its path and the order's ID. */
  path: string;
  empty: string;
  buttons?(order: Order): ComponentChildren;
}

export function OrderEntries({ orders, path, empty, buttons }: Props): JSX.Element {
  return (
    <Entries empty={empty}>
      {orders.map((order) => (
        <Entry
          key={order.id}
          name={
            <a href={`#/${path}/${order.id}`} aria-current={route.value[1] === order.id}>
              <bdi>{order.reference || order.number}</bdi>
            </a>
          }
          badges={<Standing order={order} />}
          facts={[
            order.dropoff?.contact?.name,
            addressOrPoint(order.dropoff?.address, order.dropoff?.point),
            timeOf(order),
            money(order.total),
          ]}
        >
          {buttons?.(order)}
        </Entry>
      ))}
    </Entries>
  );
}
