import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { call, everyPage } from "../api/client";
import type { City, Zone } from "../api/types.gen";

/** The city in view. Everything below the header is made anew when it changes. */
export const currentCity = signal<City | undefined>(undefined);

export const cityId = (): string => currentCity.value?.id ?? "";

const readRoute = (): string[] => location.hash.replace(/^#\/?/, "").split("/");

/** The parts of the address after "#/", such as ["board", ORDER_ID]. */
export const route = signal(readRoute());

addEventListener("hashchange", () => {
  route.value = readRoute();
});

export function go(path: string): void {
  location.hash = `#/${path}`;
}

export async function listZones(): Promise<Zone[]> {
  const pages = await everyPage((paging) => call("ListZones", { city: cityId(), ...paging }));
  return pages.flatMap((page) => page.zones);
}

const drafts = new Map<string, unknown>();

/** Is useState, but the value outlasts a visit to another page. */
export function useDraft<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const key = `${cityId()} ${name}`;
  const [value, setValue] = useState((drafts.get(key) as Value | undefined) ?? initial);
  const keep = (next: Value): void => {
    drafts.set(key, next);
    setValue(next);
  };
  return [value, keep];
}
