// Compares the board of a small city with that of 5,000 couriers and 1,000 live orders, in one run.
import { center, Rig, see } from "./rig.mjs";

const rig = new Rig();
const seconds = 20;
const fixEverySeconds = 10;

const spot = (i, turn = 0) => ({
  lat: center.lat + 0.1 * Math.sin(i * 1.7) * Math.cos(i * 0.37) + turn * 3e-4,
  lng: center.lng + 0.13 * Math.sin(i * 0.91) * Math.cos(i * 2.3),
});

async function each(count, work) {
  let next = 0;
  await Promise.all(
    Array.from({ length: 24 }, async () => {
      while (next < count) await work(next++);
    }),
  );
}

async function measure(id, couriers, orders) {
  const api = (path, ...rest) => rig.api(`cities/${id}/${path}`, ...rest);
  await rig.api("cities", { id, timeZone: "UTC", currency: "CNY", center });
  await api(
    "settings",
    { planner: "PLANNER_NEAREST", silentAfter: "3600s", fixFreshFor: "3600s", offerTimeout: "3600s" },
    { method: "PATCH" },
  );
  const tokens = [];
  const report = (i, turn) => api("work:reportFixes", { fixes: [{ point: spot(i, turn) }] }, { token: tokens[i] });
  await each(couriers, async (i) => {
    await api("couriers", { id: `c${i}` });
    tokens[i] = (await api(`couriers/c${i}:createLink`, {})).token;
    await Promise.all([report(i, 0), api("work:runCommand", { id: "online", goOnline: {} }, { token: tokens[i] })]);
  });
  await each(orders, async (i) => {
    const order = await api("orders", {
      pickup: { point: spot(i), address: `${i} Market Street` },
      dropoff: { point: spot(i, 50), address: `${i} Bell Street` },
    });
    if (i % 4 > 0) await api(`orders/${order.id}:assign`, { courierId: `c${i}` });
  });

  const page = await rig.page(`/console/#token=${rig.token("dispatcher", "--city", id)}`, {
    reducedMotion: "no-preference",
  });
  await see(page, `Show more (${orders - 40})`);
  await page.waitForTimeout(3000);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busySeconds = async () =>
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  const before = await busySeconds();
  const started = Date.now();
  const clicks = [];
  for (let second = 0; second < seconds; second++) {
    const moving = Math.ceil(couriers / fixEverySeconds);
    const reports = each(moving, (i) =>
      report((second * moving + i) % couriers, 1 + Math.floor(second / fixEverySeconds)),
    );
    const clicked = Date.now();
    await page.evaluate(async (row) => {
      const link = document.querySelectorAll(".orders a")[row];
      link.click();
      while (link.ariaCurrent !== "true") await new Promise((resume) => setTimeout(resume));
    }, second);
    clicks.push(Date.now() - clicked);
    await Promise.all([reports, page.waitForTimeout(1000)]);
  }
  const busy = ((await busySeconds()) - before) / ((Date.now() - started) / 1000);
  const stale = await page.locator(".stale").count();
  await page.context().close();
  clicks.sort((a, b) => a - b);
  return {
    couriers,
    orders,
    main_thread_share: Number(busy.toFixed(3)),
    click_median_ms: clicks[seconds / 2],
    click_max_ms: clicks.at(-1),
    stale: stale > 0,
  };
}

try {
  await rig.open();
  const small = await measure("small", 500, 100);
  const large = await measure("large", 5000, 1000);
  console.log(
    JSON.stringify(
      {
        small,
        large,
        main_thread_ratio: Number((large.main_thread_share / small.main_thread_share).toFixed(2)),
        faults: rig.faults,
      },
      null,
      2,
    ),
  );
} finally {
  await rig.close();
}
