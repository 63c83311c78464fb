import { computed, signal } from "@preact/signals";
import { type ApiError, watch } from "../../api/client";
import type { BoardCourier, BoardFigures, BoardOrder, WatchBoardResponse } from "../../api/types.gen";
import { now } from "../../shared/hooks";

export interface Board {
  couriers: Map<string, BoardCourier>;
  orders: Map<string, BoardOrder>;
  figures?: BoardFigures;
  /** The server's time, and that of its orders. */
  time: number;
  ordersTime: number;
  /** The browser's time when it came. */
  received: number;
}

const staleAfterMs = 4000;

export const board = signal<Board | undefined>(undefined);
export const boardError = signal<ApiError | undefined>(undefined);

/** What is out of date: the whole board, its orders alone, or nothing. */
export const staleness = computed(() => {
  if (!board.value) return undefined;
  if (boardError.value || now.value - board.value.received > staleAfterMs) return "all";
  return board.value.time - board.value.ordersTime > staleAfterMs ? "orders" : undefined;
});

function merged<Row extends { id: string }>(
  before: Map<string, Row> | undefined,
  changed: Row[],
  removedIds: string[],
): Map<string, Row> {
  if (before && changed.length + removedIds.length === 0) return before;
  const rows = new Map(before);
  for (const row of changed) rows.set(row.id, row);
  for (const id of removedIds) rows.delete(id);
  return rows;
}

function take(message: WatchBoardResponse, first: boolean): void {
  const before = first ? undefined : board.peek();
  boardError.value = undefined;
  board.value = {
    couriers: merged(before?.couriers, message.couriers, message.removedCourierIds),
    orders: merged(before?.orders, message.orders, message.removedOrderIds),
    figures: message.figures,
    time: Date.parse(message.time ?? ""),
    ordersTime: Date.parse(message.ordersTime ?? "") || 0,
    received: Date.now(),
  };
}

export function clearBoard(): void {
  board.value = undefined;
  boardError.value = undefined;
}

export function followBoard(city: string): () => void {
  const onError = (error: ApiError): void => {
    boardError.value = error;
  };
  return watch("WatchBoard", { city }, { onMessage: take, onError, silenceMs: 10_000 });
}

/** The seconds by which an order is expected to miss its promise, or if negative, has to spare. */
export function lateness(order: BoardOrder, time: number): number {
  const estimated = Date.parse(order.estimatedDropoffTime ?? "") || 0;
  const promised = Date.parse(order.promisedTime ?? "");
  return (Math.max(estimated, time) - promised) / 1000;
}

/** Those that need a person first, and within each part the likeliest to be late. */
export function byRisk(orders: Iterable<BoardOrder>, time: number): BoardOrder[] {
  return [...orders]
    .map((order) => ({ order, flagged: Number(order.attention.length > 0), late: lateness(order, time) }))
    .sort((a, b) => b.flagged - a.flagged || b.late - a.late || (a.order.id < b.order.id ? -1 : 1))
    .map(({ order }) => order);
}
