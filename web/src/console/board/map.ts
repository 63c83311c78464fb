import { effect, type ReadonlySignal } from "@preact/signals";
import { call } from "../../api/client";
import type { BoardCourier, BoardOrder, Zone } from "../../api/types.gen";
import { between, type Place } from "../../shared/geo";
import { dot, ends, path, present } from "../../shared/map";
import type { CityMap } from "../../shared/map-engine";
import type { MapTone } from "../../shared/map-style";
import { cityId, currentCity, listZones } from "../state";
import { type Board, board } from "./feed";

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
  const offDuty = courier.availability !== "AVAILABILITY_ONLINE" && courier.load === 0;
  if (!courier.reachable || offDuty) return "faint";
  if (courier.load === 0) return "good";
  return courier.load < courier.loadLimit ? "info" : "full";
}

function stopOf(order: BoardOrder): GeoJSON.Feature | undefined {
  const { id: orderId, pickup, dropoff } = order;
  if (order.attention.length > 0) return pickup && dot(pickup, { tone: "bad", size: 0.85, orderId });
  if (order.courierId) return dropoff && dot(dropoff, { tone: "faint", size: 0.45, orderId });
  if (order.state !== "ORDER_STATE_PENDING_ASSIGN") return undefined;
  return pickup && dot(pickup, { tone: "warn", size: 0.85, orderId });
}

function drawCouriers(map: CityMap, couriers: BoardCourier[], places: Map<string, Place>, focus: Focus): void {
  const dots: GeoJSON.Feature[] = [];
  const routes: GeoJSON.Feature[] = [];
  const allRoutes = couriers.filter((courier) => courier.load > 0).length <= crowd;
  for (const courier of couriers) {
    const place = places.get(courier.id);
    if (!place) continue;
    const look = { tone: courierTone(courier), chosen: courier.id === focus.courierId };
    const busy = courier.load > 0;
    const loadLabel = busy ? { label: String(courier.load) } : {};
    dots.push(dot(place, { ...look, ...loadLabel, courierId: courier.id }));
    if (busy && (allRoutes || look.chosen)) routes.push(path([place, ...courier.route], look));
  }
  if (focus.pickup && focus.dropoff && !focus.courierId) {
    routes.push(path([focus.pickup, focus.dropoff], { tone: "ink", chosen: true }));
  }
  map.draw("couriers", dots);
  map.draw("routes", routes);
}

/** Where each courier is drawn, a share of the way from where they were drawn before. */
function placesOnTheWay(couriers: BoardCourier[], before: Map<string, Place>, share: number): Map<string, Place> {
  const places = new Map<string, Place>();
  for (const { id, point } of couriers) {
    if (point) places.set(id, between(before.get(id) ?? point, point, share));
  }
  return places;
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
  const look = { tone: zone.paused ? "bad" : "info", label: zone.displayName } as const;
  const middle = cornersOf(zone).reduce((mean, corner, index) => between(mean, corner, 1 / (index + 1)));
  const area: GeoJSON.Feature = { type: "Feature", geometry: zone.geometry as GeoJSON.MultiPolygon, properties: look };
  return [area, dot(middle, look)];
}

/** Leaves out the outermost few, so that one stray phone does not shrink the city to a dot. */
function busyAreaOf({ couriers, orders }: Board): Place[] {
  const positions = [...couriers.values()].map(({ point }) => point);
  const stops = [...orders.values()].flatMap(({ pickup, dropoff }) => [pickup, dropoff]);
  const places = present([...positions, ...stops]);
  if (places.length === 0) return [];
  const lats = places.map(({ lat }) => lat).sort((a, b) => a - b);
  const lngs = places.map(({ lng }) => lng).sort((a, b) => a - b);
  const corner = (rank: number): Place => ({ lat: lats[rank] ?? 0, lng: lngs[rank] ?? 0 });
  const skipped = Math.floor(places.length / 50);
  return [corner(skipped), corner(places.length - 1 - skipped)];
}

function areaAround({ lat, lng }: Place): Place[] {
  return [-0.03, 0.03].map((degrees) => ({ lat: lat + degrees, lng: lng + degrees }));
}

/** Keeps the map in step with the board, until the function that it returns is called. */
export function drawBoard(map: CityMap, focus: ReadonlySignal<Focus>): () => void {
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
  let drawnAt = new Map<string, Place>();
  let framed = false;
  let stopped = false;

  /** Moves the couriers to their new places, and returns what stops them on the way. */
  function glide(couriers: BoardCourier[], chosen: Focus): () => void {
    const before = drawnAt;
    const started = Date.now();
    const jumps = reducedMotion || couriers.length > crowd;
    let timer = 0;
    const step = (): void => {
      const share = jumps ? 1 : Math.min(1, (Date.now() - started) / glideMs);
      drawnAt = placesOnTheWay(couriers, before, share);
      drawCouriers(map, couriers, drawnAt, chosen);
      if (share < 1) timer = window.setTimeout(step, frameMs);
    };
    step();
    return () => clearTimeout(timer);
  }

  const center = currentCity.peek()?.center;
  if (center) map.frame(areaAround(center), false);
  // Without its zones the map is still of use, and the settings page says what is wrong.
  void loadZones().then((zones) => {
    if (stopped) return;
    map.draw("zones", zones.flatMap(zoneFeatures));
    if (!framed) map.frame(zones.flatMap(cornersOf), false);
  }, console.error);

  const stop = effect(() => {
    const current = board.value;
    const chosen = focus.value;
    if (!current) return;
    if (!framed && current.couriers.size + current.orders.size > 0) {
      map.frame(busyAreaOf(current), false);
      framed = true;
    }
    const stops = present([...current.orders.values()].map(stopOf));
    map.draw("stops", [...stops, ...ends(chosen.pickup, chosen.dropoff)]);
    return glide([...current.couriers.values()], chosen);
  });
  return () => {
    stopped = true;
    stop();
  };
}
