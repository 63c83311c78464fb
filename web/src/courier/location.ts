import { signal } from "@preact/signals";
import { call } from "../api/client";
import type { Fix, Some } from "../api/types.gen";
import { type Config, config } from "../shared/config";
import { between, metersBetween, type Place } from "../shared/geo";
import { t } from "../shared/text";
import { city, skewMs, stopsAhead } from "./work";

const reportEveryMs = 3000;
// A browser tells of moves alone, so one who stands still is asked again after this.
const askAgainMs = 15_000;

export const here = signal<Place | undefined>(undefined);

/** Why the server has no good position, or "". */
export const locationProblem = signal("");

export const simulated = signal(false);

async function report(fix: Some<Fix>): Promise<void> {
  // With no network a position is simply dropped: the next one replaces it.
  const answer = await call("ReportFixes", { city: city(), body: { fixes: [fix] } }).catch(() => undefined);
  if (!answer) return;
  const { ignored } = answer;
  locationProblem.value = ignored && ignored.reason !== "FIX_OUTDATED" ? ignored.message : "";
}

/** Shares the position and keeps the screen on, until the function that it returns is called. */
export function shareLocation(): () => void {
  const started = config.then(({ demo }) => (demo ? simulateRide(demo) : followDevice()));
  const awake = navigator.wakeLock?.request("screen").catch(() => undefined);
  return () => {
    void started.then((stop) => stop());
    void awake?.then((lock) => lock?.release());
    locationProblem.value = "";
  };
}

function followDevice(): () => void {
  if (!isSecureContext) {
    locationProblem.value = t("Browsers share a location only with an https address.");
    return () => {};
  }
  let unsent: Some<Fix> | undefined;
  let lastFixAt = 0;
  const take = ({ coords, timestamp }: GeolocationPosition): void => {
    here.value = { lat: coords.latitude, lng: coords.longitude };
    const time = new Date(Math.min(timestamp, Date.now()) + skewMs.peek()).toISOString();
    unsent = {
      point: here.peek(),
      time,
      accuracyMeters: coords.accuracy,
      headingDegrees: Number.isFinite(coords.heading) ? (coords.heading ?? 0) : undefined,
    };
    if (lastFixAt === 0) sendLatest();
    lastFixAt = Date.now();
  };
  const fail = (error: GeolocationPositionError): void => {
    locationProblem.value =
      error.code === error.PERMISSION_DENIED
        ? t("Allow this page to use your location, or you will get no offers.")
        : t("Looking for your location…");
  };
  const sendLatest = (): void => {
    if (unsent) void report(unsent);
    unsent = undefined;
  };
  const options = { enableHighAccuracy: true, timeout: 30_000 };
  const watch = navigator.geolocation.watchPosition(take, fail, options);
  const timer = setInterval(() => {
    sendLatest();
    if (Date.now() - lastFixAt < askAgainMs) return;
    lastFixAt = Date.now();
    navigator.geolocation.getCurrentPosition(take, fail, options);
  }, reportEveryMs);
  return () => {
    navigator.geolocation.clearWatch(watch);
    clearInterval(timer);
  };
}

/** A visitor is not in the demo's city, so their courier rides to each stop by itself. */
function simulateRide(demo: NonNullable<Config["demo"]>): () => void {
  simulated.value = true;
  const step = (): void => {
    const from = here.peek() ?? demo.start;
    const to = stopsAhead.peek()[0]?.point ?? from;
    const metersLeft = Math.max(1, metersBetween(from, to));
    here.value = between(from, to, Math.min(1, demo.metersPerSecond / metersLeft));
    void report({ point: here.peek() });
  };
  step();
  const timer = setInterval(step, 1000);
  return () => clearInterval(timer);
}
