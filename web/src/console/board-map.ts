import { effect, type ReadonlySignal } from "@preact/signals";
import { call } from "../api/client";
import type { BoardCourier, BoardOrder, Zone } from "../api/types.gen";
import { between, type Place } from "../shared/geo";
import { dot, ends, path, present } from "../shared/map";
import type { CityMap } from "../shared/map-engine";
import type { MapTone } from "../shared/map-style";
import { type Board, board } from "./board-feed";
import { cityId, currentCity, listZones } from "./state";

/** The order in view, or the one being taken by phone. */
export interface Focus {
  pickup?: Place;
  dropoff?: Place;
  courierId?: string;
}

// With more than this, couriers jump and only the chosen one's route is drawn: it would cost much and show little.
const crowd = 300;
const glideMs = 1000;
const frameMs = 66;

export function courierTone(courier: BoardCourier): MapTone {
  if (!courier.reachable || (courier.availability !== "AVAILABILITY_ONLINE" && courier.load === 0)) return "faint";
  return courier.load === 0 ? "good" : courier.load < courier.loadLimit ? "info" : "full";
}

function stopOf(order: BoardOrder): GeoJSON.Feature | undefined {
  const flagged = order.attention.length > 0;
  if (order.courierId && !flagged)
    return order.dropoff && dot(order.dropoff, { tone: "faint", size: 0.45, orderId: order.id });
  return order.pickup && (flagged || order.state === "ORDER_STATE_PENDING_ASSIGN")
    ? dot(order.pickup, { tone: flagged ? "bad" : "warn", size: 0.85, orderId: order.id })
    : undefined;
}

function drawCouriers(
  map: CityMap,
  couriers: BoardCourier[],
  placeOf: (courier: BoardCourier) => Place | undefined,
  focus: Focus,
): void {
  const dots: GeoJSON.Feature[] = [];
  const routes: GeoJSON.Feature[] = [];
  const routed = couriers.filter((courier) => courier.load > 0).length <= crowd;
  for (const courier of couriers) {
    const [place, tone, chosen] = [placeOf(courier), courierTone(courier), courier.id === focus.courierId];
    if (!place) continue;
    dots.push(
      dot(place, { tone, chosen, courierId: courier.id, ...(courier.load > 0 && { label: String(courier.load) }) }),
    );
    if (courier.load > 0 && (routed || chosen)) routes.push(path([place, ...courier.route], { tone, chosen }));
  }
  if (focus.pickup && focus.dropoff && !focus.courierId)
    routes.push(path([focus.pickup, focus.dropoff], { tone: "ink", chosen: true }));
  map.draw("couriers", dots);
  map.draw("routes", routes);
}

async function loadZones(): Promise<Zone[]> {
  const zones: Zone[] = [];
  for (const { id } of await listZones()) zones.push(await call("GetZone", { city: cityId(), id }));
  return zones;
}

function cornersOf(zone: Zone): Place[] {
  return (zone.geometry as GeoJSON.MultiPolygon).coordinates.flat(2).map(([lng = 0, lat = 0]) => ({ lat, lng }));
}

/** The name gets a point of its own, since a polygon would be named once in every tile. */
function zoneFeatures(zone: Zone): GeoJSON.Feature[] {
  const [look, corners] = [{ tone: zone.paused ? "bad" : "info", label: zone.displayName } as const, cornersOf(zone)];
  const middle = corners.reduce((mean, corner, index) => between(mean, corner, 1 / (index + 1)));
  return [{ type: "Feature", geometry: zone.geometry as GeoJSON.MultiPolygon, properties: look }, dot(middle, look)];
}

/** Leaves out the outermost few, so that one stray phone does not shrink the city to a dot. */
function heartOf({ couriers, orders }: Board): Place[] {
  const places = present([
    ...[...couriers.values()].map(({ point }) => point),
    ...[...orders.values()].flatMap(({ pickup, dropoff }) => [pickup, dropoff]),
  ]);
  const [lats, lngs] = (["lat", "lng"] as const).map((axis) =>
    places.map((place) => place[axis]).sort((a, b) => a - b),
  );
  const skipped = Math.floor(places.length / 50);
  return places.length === 0
    ? []
    : [skipped, places.length - 1 - skipped].map((rank) => ({ lat: lats?.[rank] ?? 0, lng: lngs?.[rank] ?? 0 }));
}

/** Keeps the map in step with the board, until the function that it returns is called. */
export function drawBoard(map: CityMap, focus: ReadonlySignal<Focus>): () => void {
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  let shown = new Map<string, Place>();
  let [framed, stopped, glide] = [false, false, 0];
  const center = currentCity.peek()?.center;
  if (center)
    map.frame(
      [-0.03, 0.03].map((by) => ({ lat: center.lat + by, lng: center.lng + by })),
      false,
    );
  // Without its zones the map is still of use, and the settings page says what is wrong.
  void loadZones().then((zones) => {
    if (stopped) return;
    map.draw("zones", zones.flatMap(zoneFeatures));
    if (!framed) map.frame(zones.flatMap(cornersOf), false);
  }, console.error);
  const stop = effect(() => {
    const [current, chosen] = [board.value, focus.value];
    if (!current) return;
    if (!framed && current.couriers.size + current.orders.size > 0) {
      map.frame(heartOf(current), false);
      framed = true;
    }
    map.draw("stops", [...present([...current.orders.values()].map(stopOf)), ...ends(chosen.pickup, chosen.dropoff)]);
    const [couriers, from, started] = [[...current.couriers.values()], shown, Date.now()];
    const step = (): void => {
      const share = still || couriers.length > crowd ? 1 : Math.min(1, (Date.now() - started) / glideMs);
      shown = new Map(
        couriers.flatMap(({ id, point }) => (point ? [[id, between(from.get(id) ?? point, point, share)]] : [])),
      );
      drawCouriers(map, couriers, ({ id }) => shown.get(id), chosen);
      if (share < 1) glide = window.setTimeout(step, frameMs);
    };
    step();
    return () => clearTimeout(glide);
  });
  return () => {
    stopped = true;
    stop();
  };
}
