import { computed, signal } from "@preact/signals";
import { ApiError, call } from "../api/client";
import type { Fix, Refusal, Some } from "../api/types.gen";
import { type Config, config } from "../shared/config";
import { between, metersBetween, type Place } from "../shared/geo";
import { explain } from "../shared/refusals";
import { t } from "../shared/text";
import { noticeArrival } from "./arrival";
import { skewMs } from "./clock";
import { isWanted, type Sent } from "./pace";
import { saved } from "./saved";
import { city, streamError } from "./session";
import { stopsAhead } from "./work";

const lookEveryMs = 1000;
const retryMs = 3000;
// A browser tells of moves alone, so one who stands still is asked again after this.
const askAgainMs = 10_000;

export const here = signal<Place | undefined>(undefined);

/** Why the server has no good position, or "". */
export const locationProblem = signal("");

export const simulated = signal(false);

const stepCount = computed(() => saved.value.steps.length);

let reporting = false;
/** The newest position, until it is sent. */
let unsent: Some<Fix> | undefined;
/** The last position that the server took. */
let sent: Sent | undefined;
/** After a failure or a refusal, the next position is sent whatever the pace, but not before this. */
let retryAt = 0;
/** What the server had against the last position that it answered, or "". */
let objection = "";

function problemOf(ignored: Refusal | undefined): string {
  if (!ignored || ignored.reason === "FIX_OUTDATED") return "";
  if (ignored.reason === "INVALID_ARGUMENT") return t("Your phone's position is outside the city.");
  return explain(new ApiError(ignored.message, 0, ignored.reason));
}

/** With no network a position is simply dropped: the next one replaces it. */
async function report(fix: Some<Fix>): Promise<void> {
  // Calls that hang on a dead network would take all six of the browser's connections, and hold up the steps.
  if (reporting) return;
  reporting = true;
  const answer = await call("ReportFixes", { city: city(), body: { fixes: [fix] } }).catch(() => undefined);
  reporting = false;
  if (answer) {
    objection = problemOf(answer.ignored);
    locationProblem.value = objection;
  }
  const isTaken = answer && !answer.ignored;
  sent = isTaken ? { place: fix.point as Place, atMs: Date.now() } : undefined;
  retryAt = isTaken ? 0 : Date.now() + retryMs;
}

function sendPosition(): void {
  if (!unsent || reporting) return;
  void report(unsent);
  unsent = undefined;
}

function sendIfWanted(): void {
  const place = here.peek();
  const nextStop = stopsAhead.peek()[0]?.place?.point;
  if (!place || (retryAt > Date.now() && retryAt <= Date.now() + retryMs)) return;
  if (isWanted(saved.peek().state?.fixPace, place, sent, nextStop)) sendPosition();
}

/** Shares the position until the function that it returns is called. */
export function shareLocation(): () => void {
  const started = config.then(({ demo }) => (demo ? simulateRide(demo) : followDevice()));
  return () => {
    void started.then((stop) => stop());
    objection = "";
    locationProblem.value = "";
  };
}

function followDevice(): () => void {
  if (!isSecureContext) {
    locationProblem.value = t("Browsers share a location only with an https address.");
    return () => {};
  }
  sent = undefined;
  let lastFixAt = 0;
  const take = ({ coords, timestamp }: GeolocationPosition): void => {
    here.value = { lat: coords.latitude, lng: coords.longitude };
    // The browser's own trouble is over, though the pace may ask for no position for a while.
    locationProblem.value = objection;
    noticeArrival(here.value, coords.accuracy);
    const time = new Date(Math.min(timestamp, Date.now()) + skewMs.peek()).toISOString();
    unsent = {
      point: here.peek(),
      time,
      accuracyMeters: coords.accuracy,
      headingDegrees: Number.isFinite(coords.heading) ? (coords.heading ?? 0) : undefined,
    };
    sendIfWanted();
    lastFixAt = Date.now();
  };
  const fail = (error: GeolocationPositionError): void => {
    locationProblem.value =
      error.code === error.PERMISSION_DENIED
        ? t("Allow this page to use your location, or you will get no offers.")
        : t("Looking for your location…");
  };
  const options = { enableHighAccuracy: true, timeout: 30_000 };
  const watch = navigator.geolocation.watchPosition(take, fail, options);
  const timer = setInterval(() => {
    sendIfWanted();
    if (Date.now() - lastFixAt < askAgainMs) return;
    lastFixAt = Date.now();
    navigator.geolocation.getCurrentPosition(take, fail, options);
  }, lookEveryMs);
  // Whatever the pace, a step finds the courier where they are.
  const stopFollowingSteps = stepCount.subscribe(sendPosition);
  // A server that has restarted, or another node, may have only an older position.
  const stopFollowingStream = streamError.subscribe((error) => {
    if (error) return;
    sent = undefined;
    retryAt = 0;
  });
  return () => {
    stopFollowingSteps();
    stopFollowingStream();
    unsent = undefined;
    navigator.geolocation.clearWatch(watch);
    clearInterval(timer);
  };
}

/** A visitor is not in the demo's city, so their courier rides to each stop by itself. */
function simulateRide(demo: NonNullable<Config["demo"]>): () => void {
  simulated.value = true;
  const step = (): void => {
    const from = here.peek() ?? demo.start;
    const to = stopsAhead.peek()[0]?.place?.point ?? from;
    const metersLeft = Math.max(1, metersBetween(from, to));
    here.value = between(from, to, Math.min(1, demo.metersPerSecond / metersLeft));
    noticeArrival(here.value, 0);
    void report({ point: here.peek() });
  };
  step();
  const timer = setInterval(step, 1000);
  return () => clearInterval(timer);
}
