// Ranges of arrival, early warnings, ready times, and the reports of what a city has learned.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { closed, comeBack, dialogOf, goTo, newCity, reads, rig } from "./desk.mjs";
import { checkScreen, fill } from "./office.mjs";
import { center, phone, press, see, until } from "./rig.mjs";

const noodles = { id: "noodles", displayName: "<b>Noodles</b>", pickup: { point: center, address: "1 Mill Lane" } };
// It is some 20 minutes' ride away.
const faraway = { point: { lat: 39.96, lng: 116.4 } };
const range = /\d\d:\d\d to .*\d\d:\d\d/;

const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000);
const panelOf = (page) => page.getByRole("complementary", { name: "Details" });

test("a dispatcher is warned once of orders that will be late, and can list them alone", async () => {
  const city = await newCity();
  await city.place({ promisedTime: inMinutes(180) });
  const doubtful = await city.place({ dropoff: faraway });
  const { estimatedDropoffTime, estimatedDropoffRange } = doubtful;
  const inItsRange = (Date.parse(estimatedDropoffTime) + Date.parse(estimatedDropoffRange.latestTime)) / 2;
  await city.patch(`orders/${doubtful.id}`, { promisedTime: new Date(inItsRange) });
  const placeLate = () => city.place({ dropoff: faraway, promisedTime: inMinutes(10) });
  const late = await Promise.all([1, 2, 3, 4].map(placeLate));

  const desk = await city.open("dispatcher", "board");
  const [queue, warning] = [desk.getByRole("list", { name: "Queue" }), desk.locator(".late-warning")];
  await reads(warning, /^Will be late: \S+ \S+ \S+ and 1 more/);
  await reads(queue.locator(".toned.bad"), /^(\d+ min late ?){4}$/);
  await reads(queue.locator(".toned.warn"), /^Tight: \d+ \w+$/);
  await checkScreen(desk, "late-warning");
  await press(desk, "Running late: 4. Show only these");
  await until("four rows", async () => (await queue.getByRole("link").count()) === 4);
  await desk.setViewportSize(phone);
  await checkScreen(desk, "late-warning-phone");
  await press(desk, "Show all orders");
  await see(queue, doubtful.number);
  await warning.getByRole("link").first().click();
  await reads(panelOf(desk), new RegExp(`(${late.map(({ number }) => number).join("|")}).*Expected .*${range.source}`));

  await press(warning, "Understood");
  await warning.waitFor({ state: "detached" });
  const another = await placeLate();
  await desk.reload();
  await reads(warning, new RegExp(`^Will be late: ${another.number} Understood$`));

  const { path } = await city.api(`orders/${another.id}:createTrackingLink`, {});
  const tracking = await rig.page(path, { viewport: phone });
  await reads(tracking.locator(".big"), range);
  await see(tracking, /^in \d+ to \d+ min$/);
  await checkScreen(tracking, "tracking-range");
});

test("a ready time that is far off is corrected or dismissed, and the limit is a setting", async () => {
  const city = await newCity();
  const [wrong, right] = await Promise.all([1, 2].map(() => city.place({ readyTime: inMinutes(480) })));
  const desk = await city.open("admin", `board/${wrong.id}`);
  const alertsOf = async ({ id }) => (await city.api(`orders/${id}`)).attention;
  await reads(panelOf(desk), /Its ready time looks wrong.*Ready at.*its ready time is 8\.0 h away/);
  await checkScreen(desk, "ready-far-off");
  await press(desk, "Edit");
  const soon = inMinutes(20).toLocaleString("sv", { timeZone: "Asia/Shanghai" }).slice(0, 16).replace(" ", "T");
  await fill(desk, "Ready at", soon);
  await see(desk, "The promised time does not move with it.");
  await checkScreen(desk, "ready-edit");
  await press(desk, "Save");
  await closed(desk);
  assert.equal(Date.parse((await city.api(`orders/${wrong.id}`)).readyTime), Date.parse(`${soon}+08:00`));
  assert.deepEqual(await alertsOf(wrong), []);

  await goTo(desk, `board/${right.id}`);
  await see(panelOf(desk), right.number);
  await press(desk, "Dismiss alert");
  await press(dialogOf(desk), "Dismiss alert");
  await closed(desk);
  assert.deepEqual(await alertsOf(right), []);

  await goTo(desk, "settings");
  await fill(desk, "Furthest ready time (s; 0 is 4 h)", "86400");
  await press(desk, "Apply");
  await see(desk, "Version 2 is in use.");
  assert.deepEqual((await city.place({ readyTime: inMinutes(480) })).attention, []);
});

/** Has a courier stand at the counter for two seconds after the ready time, and then deliver. */
async function deliverLate(city) {
  const { token } = await city.api("couriers/wl:createLink", {});
  // An order is timed from the first round that sees it.
  async function placeAndAwaitSearch() {
    const order = await city.place({ merchantId: "noodles", pickup: noodles.pickup, readyTime: inMinutes(1 / 60) });
    const isSearch = ({ kind }) => kind === "ORDER_EVENT_KIND_SEARCHED";
    await until("a search", async () => (await city.api(`orders/${order.id}/events`)).events.some(isSearch));
    return order;
  }
  // A pickup with a single order may be somebody's home, and is not reported.
  const earlier = await placeAndAwaitSearch();
  await city.api(`orders/${earlier.id}:cancel`, { reason: "." });
  const { id: orderId, readyTime } = await placeAndAwaitSearch();
  await city.signOn("wl");
  await city.api(`orders/${orderId}:assign`, { courierId: "wl", reason: "." });
  const tap = (step) => city.api("work:runCommand", { id: step, [step]: { orderId } }, { token });
  await tap("arrive");
  const cooked = Math.max(Date.now(), Date.parse(readyTime)) + 2000;
  await until("the goods", () => Date.now() > cooked);
  for (const step of ["pickUp", "depart", "deliver"]) await tap(step);
}

test("a slow kitchen is reported, and its merchant can have ready times estimated", async () => {
  const city = await newCity({ id: "wl", displayName: "Wang Lei" });
  await city.api("merchants", noodles);
  // The city's minute is a second.
  await city.patch("settings", { lookahead: { horizon: "30s" }, pickupService: "0.5s" });
  const desk = await city.open("admin", "reports");
  await see(desk, "this shows how close to their estimates they came.");
  await see(desk, "this shows where they waited longest.");
  await checkScreen(desk, "reports-empty");

  await deliverLate(city);
  await until("the kitchen", async () => {
    await comeBack(desk);
    return desk.getByText("1 Mill Lane").isVisible();
  });
  await reads(desk.locator(".entries"), /^<b>Noodles<\/b> .*Orders: 1 A courier waited \d+ s\. Usually ready/);
  await see(desk, "100% came by the end of their range.");
  await desk.getByText("As a table").click();
  await reads(desk.locator("details tbody"), /^\d\d:00 1 .* early .* 100% Total 1/);
  await desk.getByLabel("Grouping").selectOption("By day");
  await reads(desk.locator("details tbody"), /^\d{4}-\d\d-\d\d 1 /);
  await desk.setViewportSize(phone);
  await checkScreen(desk, "reports-learned-phone");
  for (const [report, line] of [
    ["Arrival estimates", /\d{4}-\d\d-\d\d,\d+,1,/],
    ["Kitchens", /noodles,.*1 Mill Lane,1,/],
  ]) {
    const [file] = await Promise.all([desk.waitForEvent("download"), press(desk, report)]);
    assert.match(await readFile(await file.path(), "utf8"), line);
  }

  const tick = "Estimate when orders with no ready time will be ready";
  const { token } = await city.hire("merchant", { merchantId: "noodles" });
  const page = await rig.page(`/merchant/#token=${token}`, { viewport: phone });
  await page.locator(".masthead").waitFor();
  await goTo(page, "business");
  await page.getByLabel(tick).check();
  await press(page, "Save");
  await see(page, "Saved");
  async function order(timing) {
    await goTo(page, "new");
    await fill(page, "Deliver to", "geo:39.905,116.4");
    if (timing) await page.getByLabel("When").selectOption(timing);
    await reads(page.locator(".notice"), /arrives .*\d\d:\d\d/);
    await checkScreen(page, `merchant-ready-${timing ? "now" : "estimate"}`);
    const [request] = await Promise.all([page.waitForRequest(/\/orders$/), press(page, "Place order")]);
    await reads(panelOf(page), /Drop-off .*\d\d:\d\d/);
    return { sent: request.postDataJSON(), placed: await (await request.response()).json() };
  }
  const estimated = await order();
  assert.equal(estimated.sent.readyTime, undefined);
  assert.ok(Date.parse(estimated.placed.readyTime) > Date.parse(estimated.placed.createTime));
  const { sent, placed } = await order("It is ready now");
  assert.equal(Date.parse(placed.readyTime), Date.parse(sent.readyTime));
  assert.ok(Date.parse(placed.readyTime) <= Date.parse(placed.createTime));

  await goTo(desk, "merchants/noodles");
  await desk.getByLabel(tick).uncheck();
  await press(desk, "Save");
  await see(desk, "Saved");
  assert.equal((await city.api("merchants/noodles")).estimatesReadyTimes, false);
  await goTo(desk, "changes");
  await reads(desk.locator("main"), new RegExp(`Changed admin .*${tick} On → .*Changed merchant .*${tick} \\S+ → On`));
  await reads(desk.locator("main"), /Noodles<\/b> Added admin/);
});
