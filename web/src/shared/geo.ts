export interface Place {
  lat: number;
  lng: number;
}

const metersPerDegree = 111_195;

/** Flat, which is close enough within a city. */
export function metersBetween(a: Place, b: Place): number {
  return metersPerDegree * Math.hypot(a.lat - b.lat, (a.lng - b.lng) * Math.cos((a.lat * Math.PI) / 180));
}

export function between(from: Place, to: Place, share: number): Place {
  return { lat: from.lat + share * (to.lat - from.lat), lng: from.lng + share * (to.lng - from.lng) };
}
