// Puts an entry of the change log into a person's words.
import type { Change } from "../../api/types.gen";
import { clock, type Phrase, t } from "../../shared/text";
import { differencesOf } from "../kit/changes";
import { type Fact, textOf } from "../kit/form";
import { contactNames, settingName } from "../settings/names";

export const kindNames: Record<string, Phrase> = {
  accounts: "People",
  apiKeys: "API keys",
  cities: "Cities",
  contactSettings: "Messages",
  couriers: "Couriers",
  documents: "Couriers' documents",
  exchangeRates: "Exchange rates",
  merchants: "Merchants",
  repeatingOrders: "Repeating orders",
  settings: "Settings",
  shifts: "Planned shifts",
  tariffs: "Tariffs",
  webhooks: "Webhooks",
  zones: "Zones",
};

const fieldNames: Record<string, Phrase> = {
  ...contactNames,
  address: "Address",
  addressCount: "Addresses",
  templates: "The texts",
  availability: "State",
  baseFare: "Base amount",
  baseMeters: "Covers (m)",
  bankAccount: "Bank account",
  billTo: "Made out to",
  cashFee: "Fee on cash",
  cashFeePercent: "Fee on cash (%)",
  center: "Its centre",
  commissionPercent: "Commission on goods (%)",
  creditLimit: "Credit limit",
  cities: "Cities",
  confirmsOrders: "They confirm orders that others place for them",
  contactName: "Whom to ask for",
  contactPhone: "Phone",
  courierId: "Courier",
  currency: "Currency",
  disabled: "Disabled",
  dispatcherPhone: "Dispatchers' phone",
  displayName: "Name",
  distanceTiers: "Distance",
  effectiveTime: "From",
  email: "Email",
  endTime: "To",
  estimatesReadyTimes: "Estimate when orders with no ready time will be ready",
  eventTypes: "Event",
  expireTime: "End",
  formula: "Price",
  fromMeters: "From (m)",
  kind: "Kind",
  lat: "Latitude",
  linkExpireTime: "Their link ends",
  lng: "Longitude",
  loadLimit: "Jobs at once",
  merchantId: "Merchant",
  name: "Label",
  note: "Note for the courier",
  passwordSetTime: "Password chosen",
  paused: "Paused",
  perKm: "Per km",
  phone: "Phone",
  pickup: "Pickup",
  pushSubscriptions: "Notifications",
  rate: "Exchange rate",
  rating: "Rating",
  reason: "Reason",
  role: "Role",
  secondFactor: "Authenticator app",
  serviceRadiusMeters: "Radius (m)",
  shape: "Outline",
  shiftEndTime: "Shift ends",
  signing: "Signing secret",
  signOutTime: "Signed out",
  startTime: "From",
  suspended: "Suspended",
  suspensionReason: "Reason",
  timeFactors: "Time of day",
  timeZone: "Time zone",
  trackerChangeTime: "Tracker app",
  url: "Web address",
  usesProvider: "Uses the identity provider",
  tripsImported: "Trips imported",
  vehicle: "Vehicle",
  version: "Version",
  weatherFactor: "Weather factor",
  weightTiers: "Weight",
  zoneId: "Zone",
  zoneIds: "Zones",
};

/** A field with no phrase is spelled out: "returnPercent" is "Return percent". */
function partName(part: string): string {
  const phrase = fieldNames[part];
  if (phrase) return t(phrase);
  return part.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`).replace(/^./, (first) => first.toUpperCase());
}

function fieldName(kind: string, path: string): string {
  if (kind === "settings") return settingName(path);
  const countedFromOne = path.replace(/\.(\d+)/g, (_, index: string) => `.${Number(index) + 1}`);
  return countedFromOne.split(".").map(partName).join(" · ");
}

function valueText(value: unknown): string {
  return /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(String(value)) ? clock(String(value), "date") : textOf(value);
}

/** A side that is there but empty is that of a field which was set for the first time, or cleared. */
export function verbOf({ before, after }: Change): string {
  if (!before) return t("Added");
  return after ? t("Changed") : t("Deleted");
}

export function factsOf({ resource, before, after }: Change): Fact[] {
  const [kind = ""] = resource.split("/");
  const differences = differencesOf(before ?? {}, after ?? {});
  if (before && after)
    return differences.map((one) => [fieldName(kind, one.path), `${valueText(one.before)} → ${valueText(one.after)}`]);
  // Of what was added or deleted, the fields that were left blank are no news.
  const filled = differences.map((one) => ({ path: one.path, value: one.after ?? one.before }));
  return filled
    .filter(({ value }) => value && !String(value).endsWith("_UNSPECIFIED"))
    .map(({ path, value }) => [fieldName(kind, path), valueText(value)]);
}
