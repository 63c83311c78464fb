// The console's words for the settings.
import type { LookaheadSettings, Rung, ScoreSettings, Settings, Vehicle } from "../../api/types.gen";
import { label, type Phrase, t } from "../../shared/text";
import type { Spec } from "./fields";

export const general: Spec<Omit<Settings, "overrides">>[] = [
  ["loadLimit", "Jobs at once", "number"],
  ["offerTimeout", "Offer lasts (s)", "seconds"],
  ["offerFanout", "Couriers asked at once", "number"],
  ["tipCap", "Highest ladder tip", "text"],
  ["defaultPromise", "Default promise (s)", "seconds"],
  ["readyWithin", "Furthest ready time (s; 0 is 4 h)", "seconds"],
  ["maxTripMeters", "Longest trip (m)", "number"],
];

export const scoreWeights: Spec<ScoreSettings>[] = [
  ["distanceWeight", "Distance", "number"],
  ["ratingWeight", "Rating", "number"],
  ["loadWeight", "Load", "number"],
  ["headingBonus", "Heading bonus", "number"],
];

export const lookaheadWeights: Spec<LookaheadSettings>[] = [
  ["rideWeight", "Riding time", "number"],
  ["lateWeight", "Lateness", "number"],
  ["positionWeight", "Where they end up", "number"],
  ["maxDetour", "Longest detour (s)", "seconds"],
  ["addToRoutes", "Add to routes", "check"],
  ["reposition", "Suggest where to wait", "check"],
];

export const rungSpecs: Spec<Rung>[] = [
  ["radiusMeters", "Radius (m)", "number"],
  ["duration", "Lasts (s)", "seconds"],
  ["tipPercent", "Tip (%)", "number"],
  ["urgent", "Urgent", "check"],
];

export const moneyNames = {
  cashLimit: "Most cash that a courier may carry",
  priceStep: "Round prices and pay to",
  taxPercent: "Tax (%)",
  taxIncluded: "Prices already include the tax",
  invoiceDueDays: "Days to pay an invoice",
  invoiceIssuer: "Your name, address and tax number",
} as const;

/** Those that the page has no plain field for, which the history must still name. */
const otherNames: Partial<Record<keyof Settings | "mode", Phrase>> = {
  ...moneyNames,
  planner: "Planner",
  badWeather: "Bad weather",
  mode: "Mode",
  knownMerchantsOnly: "Refuse orders for merchants that are not on your list",
  serviceRadiusMeters: "Service radius (m)",
};

/** Makes "pickupTimeout" into "pickup timeout", for a setting that only the API changes. */
const spelledOut = (key: string): string => key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

const fieldNames = new Map<string, Phrase>(
  [...general, ...scoreWeights, ...lookaheadWeights, ...rungSpecs].map(([key, name]) => [key, name]),
);

function partName(part: string, parent: string | undefined): string {
  if (/^\d+$/.test(part)) return String(Number(part) + 1);
  if (parent === "vehicles") return label(`VEHICLE_${part.toUpperCase()}` as Vehicle);
  if (part === "ladder") return t("Rung");
  if (part === "score") return label("PLANNER_SCORE");
  if (part === "lookahead") return label("PLANNER_LOOKAHEAD");
  const name = fieldNames.get(part) ?? otherNames[part as keyof Settings];
  return name ? t(name) : spelledOut(part);
}

/** Words a path such as "ladder.0.duration". */
export function settingName(path: string): string {
  const names = path.split(".").map((part, index, parts) => partName(part, parts[index - 1]));
  return names.join(" · ").replace(/ · (\d+)/g, " $1");
}

export const contactNames = {
  phoneRegion: "Country of phone numbers",
  language: "Recipients' usual language",
  arrivingMinutes: "Announce an arrival this early (min)",
  quietStart: "Quiet hours start",
  quietEnd: "Quiet hours end",
  pinMoveMeters: "How far a recipient may move the pin (m)",
  customersOrder: "Anybody may sign in and send a parcel",
  customersPayCash: "They may pay the courier in cash",
  paymentLink: "Your payment link",
  codesPerDay: "Most sign-in codes in a day",
} satisfies Record<string, Phrase>;
