import { signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { visible } from "../../shared/hooks";
import { MapView } from "../../shared/map";
import type { CityMap } from "../../shared/map-engine";
import { clock, duration, percent, t } from "../../shared/text";
import { Heading, Notice, Problem } from "../../shared/ui";
import { may } from "../caller";
import { CourierDetails } from "../couriers/courier";
import { cityId, go, route } from "../state";
import { board, boardError, clearBoard, followBoard, staleness } from "./feed";
import { LateCount, LateWarning, showAll } from "./late";
import { drawBoard, type Focus } from "./map";
import { NewOrder, pickOnMap } from "./new-order";
import { OrderPanel } from "./order";
import { Queue } from "./queue";

const focus = signal<Focus>({});

function Figures(): JSX.Element {
  const figures = board.value?.figures;
  const recent = figures?.recentDelivered ? figures : undefined;
  const shown: [string, ComponentChildren][] = [
    [t("Waiting"), figures?.waitingOrders],
    [t("Oldest"), figures?.waitingOrders ? duration(figures.oldestWaitSeconds) : undefined],
    [t("Running late"), board.value && <LateCount of={board.value} />],
    [t("Free couriers"), figures?.freeCouriers],
    [t("Time to assign"), recent && duration(recent.assignSecondsMedian)],
    [t("On time"), recent && percent(recent.recentOnTime / recent.recentDelivered)],
  ];
  return (
    <dl class="figures">
      {shown.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}

function Freshness(): JSX.Element {
  const current = board.peek();
  if (boardError.value && (!current || !boardError.value.retryable)) return <Problem error={boardError.value} />;
  if (staleness.value === "all")
    return (
      <Notice tone="bad">
        {t("Not live. This is the city at {0}. Reconnecting…", clock(current?.time, "second"))}
      </Notice>
    );
  if (staleness.value)
    return (
      <Notice tone="bad">
        {t("The database is away. Couriers are live, and orders are as at {0}.", clock(current?.ordersTime, "second"))}
      </Notice>
    );
  return <span class="live good toned">{board.value && t("Live")}</span>;
}

function Legend(): JSX.Element {
  const marks = [
    ["good", t("Free")],
    ["info", t("On a job")],
    ["full", t("Full")],
    ["plain", t("Away")],
    ["warn diamond", t("Waiting")],
    ["bad diamond", t("Needs a person")],
  ];
  return (
    <ul class="legend">
      {marks.map(([look, name]) => (
        <li key={look} class={look}>
          {name}
        </li>
      ))}
    </ul>
  );
}

function SideContent({ id, courierId, map }: { id: string; courierId?: string; map?: CityMap }): JSX.Element {
  if (id === "new" && may("CreateOrder")) return <NewOrder map={map} focus={focus} />;
  if (!courierId) return <OrderPanel id={id} map={map} focus={focus} onClose={() => go("board")} />;
  return (
    <>
      <Heading title={t("Courier")} onClose={() => go("board")} />
      <CourierDetails id={decodeURIComponent(courierId)} />
    </>
  );
}

function Side({ map }: { map?: CityMap }): JSX.Element | null {
  const [, id, courierId] = route.value;
  useEffect(() => {
    if (!id) return undefined;
    const onKey = (event: KeyboardEvent): void => {
      if (event.key === "Escape" && !document.querySelector("dialog[open]") && id !== "new") go("board");
    };
    focus.value = { courierId: courierId && decodeURIComponent(courierId) };
    document.querySelector<HTMLElement>(".side")?.focus();
    addEventListener("keydown", onKey);
    return () => {
      removeEventListener("keydown", onKey);
      focus.value = {};
    };
  }, [id, courierId]);
  if (!id) return null;
  return (
    <aside key={`${id} ${courierId}`} class="side scroll stack" tabIndex={-1} aria-label={t("Details")}>
      <SideContent id={id} courierId={courierId} map={map} />
    </aside>
  );
}

export function BoardPage(): JSX.Element {
  const [map, setMap] = useState<CityMap>();
  const shown = visible.value;
  useEffect(() => (shown ? followBoard(cityId()) : undefined), [shown]);
  useEffect(() => clearBoard, []);
  useEffect(() => showAll, []);
  useEffect(() => {
    map?.onPick((place, picked) => {
      if (route.peek()[1] === "new") pickOnMap(focus, place);
      else if (picked?.orderId) go(`board/${picked.orderId}`);
      else if (picked?.courierId) go(`board/courier/${encodeURIComponent(picked.courierId)}`);
    });
    return map && drawBoard(map, focus);
  }, [map]);
  return (
    <main class={`board ${staleness.value ? "stale" : ""}`}>
      <div class="topline">
        <h1 class="unseen">{t("Board")}</h1>
        <Figures />
        <Freshness />
      </div>
      <LateWarning />
      <Queue />
      <MapView onReady={setMap}>
        <Legend />
        {route.value[1] === "new" && <span class="crosshair" />}
      </MapView>
      <Side map={map} />
    </main>
  );
}
