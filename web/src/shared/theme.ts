import { effect, signal } from "@preact/signals";
import { remember, stored } from "./storage";
import "./base.css";

const system = matchMedia("(prefers-color-scheme: dark)");

export const dark = signal(stored("dark", system.matches));

system.addEventListener("change", () => {
  dark.value = stored("dark", system.matches);
});

effect(() => {
  document.documentElement.dataset.theme = dark.value ? "dark" : "light";
});

export function switchTheme(): void {
  dark.value = !dark.value;
  remember("dark", dark.value);
}

/** Returns one of base.css's colours, for what is drawn on a canvas. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
