// When an order will arrive, as people are told it: "12:40 to 12:50".
import type { Order } from "../api/types.gen";
import { clock, t, when } from "./text";

/** An order, a quote or a tracking. */
type Estimated = Pick<Order, "estimatedDropoffTime" | "estimatedDropoffRange">;

/** Both ends are whole minutes, in milliseconds. */
export interface Arrival {
  from: number;
  to: number;
}

export const minuteMs = 60_000;

/** Rounds outwards, unless both ends are in the same minute. */
export function arrivalOf({ estimatedDropoffRange: range, estimatedDropoffTime }: Estimated): Arrival | undefined {
  // During an upgrade, an old node gives the time alone.
  const earliest = Date.parse(range?.earliestTime ?? estimatedDropoffTime ?? "");
  const latest = Date.parse(range?.latestTime ?? estimatedDropoffTime ?? "");
  if (Number.isNaN(earliest)) return undefined;
  const from = Math.floor(earliest / minuteMs) * minuteMs;
  return { from, to: latest < from + minuteMs ? from : Math.ceil(latest / minuteMs) * minuteMs };
}

const ordersRemembered = 2000;

/** What was last shown, by order, so that a list and the details beside it agree. */
const lastShown = new Map<string, Arrival>();

/** An end moves outwards at once, but never inwards by a single minute. So one that hovers does not flicker. */
export function steadyArrivalOf(orderId: string, order: Estimated): Arrival | undefined {
  const fresh = arrivalOf(order);
  if (!fresh) return undefined;
  const last = lastShown.get(orderId) ?? fresh;
  const steady = {
    from: fresh.from - last.from === minuteMs ? last.from : fresh.from,
    to: last.to - fresh.to === minuteMs ? last.to : fresh.to,
  };
  if (lastShown.size >= ordersRemembered) lastShown.clear();
  lastShown.set(orderId, steady);
  return steady;
}

/** A date is given once, and only if it is not today's. */
export function arrivalText({ from, to }: Arrival): string {
  if (from === to) return when(from);
  const isOneDay = clock(from, "day") === clock(to, "day");
  return t("{0} to {1}", when(from), isOneDay ? clock(to) : when(to));
}

/** Returns "" for an order with no estimate. */
export function expectedArrival(order: Order): string {
  const arrival = steadyArrivalOf(order.id, order);
  return arrival ? arrivalText(arrival) : "";
}

/** Returns the words that follow a quote's price. */
export function quotedArrival(quote: Estimated): string {
  const arrival = arrivalOf(quote);
  return arrival ? ` · ${t("arrives {0}", arrivalText(arrival))}` : "";
}
