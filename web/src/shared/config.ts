import { addressOf } from "../api/client";
import type { Place } from "./geo";

export interface Config {
  mapStyle?: string;
  demo?: { streets: GeoJSON.FeatureCollection; start: Place; metersPerSecond: number };
}

export const config: Promise<Config> = fetch(addressOf("/console/config.json"))
  .then((response) => response.json())
  .catch(() => ({}));
