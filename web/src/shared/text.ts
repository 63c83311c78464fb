import { effect, signal } from "@preact/signals";
import type { Money } from "../api/types.gen";
import type { senderPhrases } from "../sender/phrases";
import { type Labelled, labels } from "./labels";
import { phrases } from "./phrases";
import type { Phrases, Wording } from "./phrases/phrases";
import { remember, stored } from "./storage";

export type Phrase = keyof typeof phrases | keyof typeof senderPhrases;

const known: Phrases = { ...phrases };

/** Adds the phrases that only one page carries. */
export function learn(more: Phrases): void {
  Object.assign(known, more);
}

export type Language = "en" | "zh-CN" | "es";

/** Each is named in itself. They are in the order of a Wording. */
export const languages: [Language, string][] = [
  ["en", "English"],
  ["zh-CN", "中文"],
  ["es", "Español"],
];

function browserLanguage(): Language {
  const match = languages.find(([code]) => code.slice(0, 2) === navigator.language.slice(0, 2));
  return match?.[0] ?? "en";
}

export const language = signal<Language>(stored("language", browserLanguage()));

/** Times are shown in this zone, or the browser's if it is undefined. */
export const timeZone = signal<string | undefined>(undefined);

effect(() => {
  document.documentElement.lang = language.value;
});

export function chooseLanguage(chosen: Language): void {
  language.value = chosen;
  remember("language", chosen);
}

export function inLanguage(wording: Wording): string {
  return wording[languages.findIndex(([code]) => code === language.value)] ?? wording[0];
}

/** Numbers follow the browser's region: Mexico writes 1.5, and Spain 1,5. */
function locale(): string {
  return language.value === "es" && navigator.language.startsWith("es") ? navigator.language : language.value;
}

function tenths(value: number): string {
  return value.toLocaleString(locale(), { minimumFractionDigits: 1, maximumFractionDigits: 1 });
}

/** Translates a phrase, and fills in its {0}, {1} and so on. */
export function t(phrase: Phrase, ...values: (string | number)[]): string {
  const translated = inLanguage([phrase, ...(known[phrase] ?? [phrase, phrase])]);
  return translated.replace(/\{(\d)\}/g, (_, index: string) => String(values[Number(index)]));
}

/** Names a value of one of the API's enums. */
export function label(value: Labelled | `${string}_UNSPECIFIED`): string {
  if (value.endsWith("_UNSPECIFIED")) return "";
  const names = labels[value as Labelled];
  return names ? inLanguage(names) : value;
}

// Making a formatter costs far more than using one.
const clocks = new Map<string, Intl.DateTimeFormat>();

const clockStyles = {
  minute: { hour: "2-digit", minute: "2-digit" },
  second: { hour: "2-digit", minute: "2-digit", second: "2-digit" },
  day: { year: "numeric", month: "numeric", day: "numeric" },
  date: { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" },
} as const;

export function clock(time: string | number | undefined, style: keyof typeof clockStyles = "minute"): string {
  const key = `${language.value} ${timeZone.value} ${style}`;
  let formatter = clocks.get(key);
  if (!formatter) {
    const options = { ...clockStyles[style], hourCycle: "h23", timeZone: timeZone.value } as const;
    formatter = new Intl.DateTimeFormat(language.value, options);
    clocks.set(key, formatter);
  }
  return time ? formatter.format(new Date(time)) : "–";
}

/** A time of day, with its date unless that is today. */
export function when(time: string | number | undefined): string {
  const isToday = clock(time, "day") === clock(Date.now(), "day");
  return clock(time, isToday ? "minute" : "date");
}

/** Names a date such as 2026-12-31. */
export function dayName(date: string): string {
  const options = { weekday: "long", month: "short", day: "numeric", timeZone: "UTC" } as const;
  return new Date(date).toLocaleDateString(locale(), options);
}

/** Returns a date such as 2026-12-31 on the city's calendar. */
export function dateAgo(days: number): string {
  const today = new Intl.DateTimeFormat("sv", { timeZone: timeZone.value }).format();
  return new Date(Date.parse(today) - days * 86_400_000).toISOString().slice(0, 10);
}

export function duration(seconds: number): string {
  if (seconds < 90) return t("{0} s", Math.round(seconds));
  return seconds < 5400 ? t("{0} min", Math.round(seconds / 60)) : t("{0} h", tenths(seconds / 3600));
}

export function distance(meters: number): string {
  return meters < 950 ? t("{0} m", Math.round(meters / 10) * 10) : t("{0} km", tenths(meters / 1000));
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

/** The amount stays the server's own digits: it is never a float here. */
export function money(value: Money | undefined): string {
  if (!value) return "–";
  const decimals = value.amount.split(".")[1]?.length ?? 0;
  const options = {
    style: "currency",
    currency: value.currency,
    currencyDisplay: "narrowSymbol",
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  } as const;
  return new Intl.NumberFormat(locale(), options).format(value.amount as `${number}`);
}

export function isZero(value: Money | undefined): boolean {
  return !/[1-9]/.test(value?.amount ?? "");
}

export const unlessZero = (value: Money | undefined): string => (isZero(value) ? "" : money(value));
