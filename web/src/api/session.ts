import { effect } from "@preact/signals";
import { remember, stored } from "../shared/storage";
import { rejection, token } from "./client";

export interface Identity {
  role: string;
  sub: string;
  city?: string;
}

/** Takes a token from a sign-in link, or the last visit's, and keeps it for the next. */
export function startSession(page: string): void {
  const takeLink = (): void => {
    const linked = /^#token=(.+)/.exec(location.hash)?.[1];
    if (!linked) return;
    signIn(linked);
    // It should not stay in the address bar, where it would be bookmarked and shared.
    history.replaceState(null, "", location.pathname);
  };
  token.value = stored(`${page}.token`, "");
  takeLink();
  addEventListener("hashchange", takeLink);
  effect(() => void remember(`${page}.token`, token.value));
}

export function signIn(signed: string): void {
  rejection.value = undefined;
  token.value = signed.replace(/[^!-~]/g, "");
}

/** What the token says of itself. It only decides what to show: the server checks every call. */
export function identity(): Identity {
  const nobody = { role: "", sub: "" };
  const payload = token.value.split(".")[1] ?? "";
  const base64 = payload.replaceAll("-", "+").replaceAll("_", "/");
  try {
    return { ...nobody, ...JSON.parse(atob(base64)) };
  } catch {
    return nobody;
  }
}
