// A browser may refuse storage, as some do in private windows. The pages then forget on reload.

export function stored<Value>(key: string, fallback: Value): Value {
  try {
    return JSON.parse(localStorage.getItem(`courierd.${key}`) ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

/** Reports whether the value was kept. */
export function remember(key: string, value: unknown): boolean {
  try {
    localStorage.setItem(`courierd.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
