import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { BoardOrder, Order } from "../../api/types.gen";
import { addressOrPoint } from "../../shared/stop";
import { clock, duration, label, t } from "../../shared/text";
import { Badge, Button, Empty, Spinner, type Tone } from "../../shared/ui";
import { may } from "../caller";
import { Paged } from "../kit/list";
import type { List } from "../kit/read";
import { route } from "../state";
import { type Board, board, byRisk, lateness } from "./feed";
import { lateOrders, onlyLate, showAll } from "./late";
import { awaitsRun } from "./run-actions";
import { SearchField, useFoundOrders } from "./search";

const pageRows = 40;

export function StateBadge({ order }: { order: Pick<Order, "state" | "stage"> }): JSX.Element {
  const tones: Partial<Record<Order["state"], Tone>> = {
    ORDER_STATE_PENDING_ASSIGN: "warn",
    ORDER_STATE_ASSIGNED: "info",
    ORDER_STATE_PICKED_UP: "info",
    ORDER_STATE_IN_TRANSIT: "info",
    ORDER_STATE_DELIVERED: "good",
    ORDER_STATE_RETURNING: "warn",
    ORDER_STATE_FAILED: "bad",
  };
  return <Badge tone={tones[order.state]}>{label(order.stage) || label(order.state)}</Badge>;
}

type Listed = Omit<BoardOrder, "courierId" | "willBeLate" | "mayBeLate">;

function Row({ order, aside }: { order: Listed; aside: JSX.Element }): JSX.Element {
  return (
    <li>
      <a
        href={route.value[0] === "orders" ? `#/orders/${order.id}` : `#/board/${order.id}`}
        class={order.attention.length > 0 ? "flagged" : ""}
        aria-current={route.value[1] === order.id}
      >
        <span class="row spread">
          <span class="row">
            <b>{order.number}</b>
            <StateBadge order={order} />
          </span>
          {aside}
        </span>
        <small class="trip">
          <bdi>{addressOrPoint(order.pickupAddress, order.pickup)}</bdi> →{" "}
          <bdi>{addressOrPoint(order.dropoffAddress, order.dropoff)}</bdi>
        </small>
        {order.attention.length > 0 && <small class="bad toned">{order.attention.map(label).join(" · ")}</small>}
      </a>
    </li>
  );
}

function Risk({ order, time }: { order: BoardOrder; time: number }): JSX.Element | null {
  if (!order.estimatedDropoffTime) return null;
  const late = lateness(order, time);
  if (order.willBeLate) return <small class="toned bad">{t("{0} late", duration(Math.max(0, late)))}</small>;
  // The estimate is rounded up, and so may pass a promise that is just kept.
  const spare = duration(Math.max(0, -late));
  if (order.mayBeLate) return <small class="toned warn">{t("Tight: {0}", spare)}</small>;
  return <small class="toned plain">{t("{0} to spare", spare)}</small>;
}

const isOfRuns = (order: BoardOrder): boolean => awaitsRun(order) || Boolean(order.runStartTime);

/** One line stands for all such orders, so that a batch cannot bury the live ones. Any other alert shows as ever. */
const isFolded = (order: BoardOrder): boolean =>
  isOfRuns(order) && order.attention.every((why) => why === "ATTENTION_UNPLANNED");

/** Returns the orders that have a row. Of the folded ones, that is each courier's latest, if it is late. */
function listedOf({ orders, time }: Board): BoardOrder[] {
  const lateCouriers = new Set<string>();
  return byRisk(orders.values(), time).filter((order) => {
    if (!isFolded(order)) return true;
    if (!order.courierId || !order.willBeLate || lateCouriers.has(order.courierId)) return false;
    lateCouriers.add(order.courierId);
    return true;
  });
}

function RunsLine(): JSX.Element | null {
  const current = board.value;
  const orders = [...(current?.orders.values() ?? [])].filter(isOfRuns);
  if (!current || orders.length === 0) return null;
  const held = orders.filter((order) => order.stage === "DISPATCH_STAGE_HELD").length;
  const unplanned = orders.filter((order) => order.attention.includes("ATTENTION_UNPLANNED")).length;
  const late = orders.filter((order) => order.runStartTime && order.willBeLate).length;
  return (
    <div class="orders-folded">
      <a href={held > 0 ? "#/runs/plan" : "#/runs/published"} class={unplanned > 0 ? "flagged" : ""}>
        {t("Held for a run: {0}. On runs: {1}.", held, orders.length - held)}
        {unplanned > 0 && <small class="bad toned">{`${label("ATTENTION_UNPLANNED")}: ${unplanned}`}</small>}
        {late > 0 && <small class="warn toned">{t("Late: {0}", late)}</small>}
      </a>
    </div>
  );
}

function LateOnlyLine(): JSX.Element {
  return (
    <div class="queue-filter row spread">
      <b>{t("Running late")}</b>
      <Button kind="link" onClick={showAll}>
        {t("Show all orders")}
      </Button>
    </div>
  );
}

function LiveQueue(): JSX.Element {
  const [limit, setLimit] = useState(pageRows);
  const list = useRef<HTMLUListElement>(null);
  const ids = useRef<string[]>([]);
  const current = board.value;
  if (!current) return <Spinner />;
  const live = onlyLate.value ? byRisk(lateOrders(current), current.time) : listedOf(current);
  if (onlyLate.value && live.length === 0) return <Empty>{t("No order is running late.")}</Empty>;
  if (current.orders.size === 0) return <Empty>{t("No order is under way. New ones show here by themselves.")}</Empty>;
  const sorted = live.slice(0, limit).map(({ id }) => id);
  // Rows keep their places under a pointer or the keyboard, so that nobody opens the wrong order.
  const focused = list.current?.querySelector(":focus-visible");
  const hovered = matchMedia("(hover: hover)").matches && list.current?.matches(":hover");
  const inPlace = focused || hovered ? ids.current.filter((id) => live.some((order) => order.id === id)) : [];
  ids.current = [...new Set([...inPlace, ...sorted])].slice(0, limit);
  return (
    <>
      <ul class="orders" ref={list} aria-label={t("Queue")}>
        {ids.current.map((id) => {
          const order = current.orders.get(id);
          return order && <Row key={id} order={order} aside={<Risk order={order} time={current.time} />} />;
        })}
      </ul>
      {live.length > limit && (
        <Button kind="quiet more" onClick={() => setLimit(limit + pageRows)}>
          {t("Show more ({0})", live.length - limit)}
        </Button>
      )}
    </>
  );
}

export function OrderList({ list, name, empty }: { list: List<Order>; name: string; empty: string }): JSX.Element {
  const row = ({ pickup, dropoff, ...order }: Order): JSX.Element => (
    <Row
      key={order.id}
      order={{
        ...order,
        pickup: pickup?.point,
        dropoff: dropoff?.point,
        pickupAddress: pickup?.address ?? "",
        dropoffAddress: dropoff?.address ?? "",
      }}
      aside={<small>{clock(order.createTime, "date")}</small>}
    />
  );
  return (
    <Paged list={list}>
      {(orders) =>
        orders.length === 0 ? (
          <Empty>{empty}</Empty>
        ) : (
          <ul class="orders" aria-label={name}>
            {orders.map(row)}
          </ul>
        )
      }
    </Paged>
  );
}

export function Found({ text }: { text: string }): JSX.Element {
  const none = t("No order has exactly this number, reference or phone.");
  return <OrderList list={useFoundOrders(text)} name={t("Search results")} empty={none} />;
}

export function Queue(): JSX.Element {
  const [text, setText] = useState("");
  return (
    <aside class="queue">
      <div class="queue-tools">
        <SearchField value={text} onChange={setText} />
        {may("CreateOrder") && (
          <a class="button primary" href="#/board/new">
            {t("New order")}
          </a>
        )}
      </div>
      {onlyLate.value && !text.trim() ? <LateOnlyLine /> : <RunsLine />}
      <div class="scroll">{text.trim() ? <Found text={text.trim()} /> : <LiveQueue key={onlyLate.value} />}</div>
    </aside>
  );
}
