// The parts of ranges, early warnings and their report that need no browser.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { runnerImport } from "vite";

// The modules read the browser's language as they load.
globalThis.navigator ??= { language: "en" };
globalThis.document = { documentElement: {} };
process.env.TZ = "UTC";

const load = async (file) => (await runnerImport(join(import.meta.dirname, "../src", file))).module;
const { arrivalOf, arrivalText, steadyArrivalOf } = await load("shared/arrival.ts");
const { LateWatch } = await load("console/board/late-watch.ts");
const { sumsBy } = await load("console/reports/estimate-sums.ts");

const between = (earliest, latest) => ({
  estimatedDropoffRange: { earliestTime: new Date(earliest).toISOString(), latestTime: new Date(latest).toISOString() },
});

test("a range is rounded outwards, and names a minute or a date only once", () => {
  const at = (time) => `2020-03-${time}Z`;
  const text = (earliest, latest) => arrivalText(arrivalOf(between(at(earliest), at(latest))));
  assert.match(text("05T12:40:50", "05T12:49:10"), /^Mar 5\D+12:40 to 12:50$/);
  assert.match(text("05T12:40:00", "05T12:50:00"), /^Mar 5\D+12:40 to 12:50$/);
  assert.match(text("05T12:40:10", "05T12:40:50"), /^Mar 5\D+12:40$/);
  assert.match(text("05T23:55:00", "06T00:04:30"), /^Mar 5\D+23:55 to Mar 6\D+00:05$/);
  assert.match(arrivalText(arrivalOf({ estimatedDropoffTime: at("05T12:40:10") })), /^Mar 5\D+12:40$/);
  assert.equal(arrivalOf({}), undefined);
});

test("a range that hovers is shown steadily, and what is shown always holds it closely", () => {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  for (let spell = 0; spell < 200; spell++) {
    const middle = Date.UTC(2027, 0, 1) + 600_000 * random();
    const shown = [];
    for (let look = 0; look < 50; look++) {
      const [earliest, latest] = [middle - 50_000 * random(), middle + 300_000 + 50_000 * random()].map(Math.round);
      const { from, to } = steadyArrivalOf("order", between(earliest, latest));
      assert.ok(from <= earliest && earliest - from < 120_000 && to >= latest && to - latest < 120_000);
      if (shown.at(-1) !== `${from} ${to}`) shown.push(`${from} ${to}`);
    }
    // Each end may settle once, and may have begun where the spell before left it.
    assert.ok(shown.length <= 5, shown.join(", "));
  }
});

/** Shows a watch the board each second. isLate says of each order whether it will be late at that second. */
function play(watch, [from, to], isLate, acknowledged = []) {
  const promisedTime = new Date(1000_000).toISOString();
  const warnings = [];
  for (let second = from; second <= to; second++) {
    const orders = Object.entries(isLate).map(([id, at]) => ({ id, promisedTime, willBeLate: at(second) }));
    const before = watch.warned.join("");
    watch.see(orders, 1000 * second, new Set(acknowledged));
    if (watch.warned.join("") !== before) warnings.push([second, watch.warned.join("")]);
  }
  return warnings;
}

test("an estimate that hovers about its promise is warned of once, or not at all", () => {
  assert.deepEqual(play(new LateWatch(), [0, 200], { a: (second) => second % 4 < 2 }), []);
  assert.deepEqual(play(new LateWatch(), [0, 200], { a: (second) => second % 20 < 10 }), [[3, "a"]]);
});

test("a warning ends when its order has recovered, or has missed its promise", () => {
  assert.deepEqual(play(new LateWatch(), [0, 1100], { a: (second) => second < 10, b: () => true }), [
    [3, "ab"],
    [40, "b"],
    [1000, ""],
  ]);
});

test("a rush is told in batches, and what was acknowledged is not told again", () => {
  const rush = Object.fromEntries([..."abcdef"].map((id, index) => [id, (second) => second >= 8 * index]));
  const watch = new LateWatch();
  assert.deepEqual(play(watch, [0, 50], rush), [
    [3, "a"],
    [33, "abcd"],
  ]);
  watch.dismiss(50_000);
  assert.deepEqual(play(watch, [51, 200], rush, "abcd"), [[80, "ef"]]);
});

test("the report's means are weighted by orders", () => {
  const row = (date, hour, orders, inTime, seconds) => {
    const means = { errorSecondsMean: seconds, lateSecondsMean: -seconds, rangeSecondsMean: 2 * seconds };
    return { date, hour, orders, inTime, ...means };
  };
  const rows = [row("2027-01-01", 12, 9, 9, 100), row("2027-01-02", 9, 4, 2, 50), row("2027-01-02", 12, 1, 0, 600)];
  const by = (grouping) => sumsBy(grouping, rows).map(Object.values);
  assert.deepEqual(by("hour"), [
    ["09:00", 4, 50, -50, 100, 0.5],
    ["12:00", 10, 150, -150, 300, 0.9],
  ]);
  assert.deepEqual(by("day"), [
    ["2027-01-01", 9, 100, -100, 200, 1],
    ["2027-01-02", 5, 160, -160, 320, 0.4],
  ]);
});
