// Which positions are worth sending. The rule is that of FixPace, in courier_stream.proto.
import type { FixPace } from "../api/types.gen";
import { metersBetween, type Place } from "../shared/geo";
import { secondsUntil } from "./clock";

export interface Sent {
  place: Place;
  atMs: number;
}

// A server that gives no pace gets a position this often.
const unpacedMs = 3000;

export function isWanted(pace: FixPace | undefined, place: Place, sent: Sent | undefined, nextStop?: Place): boolean {
  if (!sent) return true;
  // A clock that is set back must not silence the phone.
  const sinceMs = Math.abs(Date.now() - sent.atMs);
  if (!pace?.heartbeat) return sinceMs >= unpacedMs;
  if (sinceMs >= 1000 * Number.parseFloat(pace.heartbeat)) return true;
  const isNearStop = nextStop !== undefined && metersBetween(place, nextStop) <= pace.nearStopMeters;
  const isClose = isNearStop || secondsUntil(pace.watchEndTime) > 0;
  return metersBetween(place, sent.place) >= (isClose ? pace.closeMoveMeters : pace.moveMeters);
}
