import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, afterEach, before, test } from "node:test";
import { center, phone, press, Rig, see, until } from "./rig.mjs";

const rig = new Rig();
const markup = `<script>alert(1)</script><img src=x onerror="alert(2)">`;
const north = { lat: 39.905, lng: 116.4 };
let cities = 0;

before(() => rig.open("serve", "--allow-private-webhooks"));
after(() => rig.close());
afterEach(async () => {
  await Promise.all(rig.browser.contexts().map((context) => context.close()));
  assert.deepEqual(rig.faults.splice(0), []);
});

/** Has a colleague act while the page's next such request is on its way, so that the page cannot know of it. */
async function justBefore(page, method, act, address = /\/v1\//) {
  let acted = false;
  await page.route(address, async (route) => {
    if (!acted && route.request().method() === method) {
      acted = true;
      await act();
    }
    await route.fallback();
  });
}

async function newCity(...courierIds) {
  const id = `city-${++cities}`;
  await rig.api("cities", { id, timeZone: "Asia/Shanghai", currency: "CNY", center });
  const api = (path, ...rest) => rig.api(`cities/${id}/${path}`, ...rest);
  for (const courier of courierIds) await api("couriers", { id: courier, displayName: `Rider ${courier}` });
  return {
    api,
    console: (role = "dispatcher", options = {}) =>
      rig.page(`/console/#token=${rig.token(role, "--city", id)}`, options),
    place: (more) => api("orders", { pickup: { point: center }, dropoff: { point: north }, ...more }),
    reaches: (orderId, state) =>
      until(state, async () => (await api(`orders/${orderId}`)).state === `ORDER_STATE_${state}`),
    async phoneOf(courier) {
      const { path } = await api(`couriers/${courier}:createLink`, {});
      return rig.page(path, {
        viewport: phone,
        permissions: ["geolocation"],
        // Too rough for the page to tell by itself that it has arrived.
        geolocation: { latitude: center.lat, longitude: center.lng, accuracy: 100 },
      });
    },
    async signOn(courier) {
      const token = rig.token("courier", "--subject", courier, "--city", id);
      await api("work:reportFixes", { fixes: [{ point: center }] }, { token });
      await api("work:runCommand", { id: "online", goOnline: {} }, { token });
    },
  };
}

test("an order goes from the console's form, through the courier's page, to delivered on the tracking page", async () => {
  const city = await newCity();
  const desk = await city.console();
  await desk.getByRole("link", { name: "Couriers" }).click();
  await press(desk, "Add courier");
  await desk.getByLabel("ID", { exact: true }).fill("c1");
  await desk.getByLabel("Name", { exact: true }).fill("Rider one");
  await press(desk, "Save");
  await press(desk, "Sign-in link");
  const courierPhone = await rig.page(await desk.getByLabel("Link", { exact: true }).inputValue(), {
    viewport: phone,
    permissions: ["geolocation"],
    geolocation: { latitude: center.lat, longitude: center.lng },
  });
  await press(courierPhone, "Go online");

  await desk.keyboard.press("Escape");
  await desk.getByRole("link", { name: "Board" }).click();
  await desk.getByRole("link", { name: "New order" }).click();
  await desk.locator("button:enabled", { hasText: "Map centre" }).first().waitFor();
  const map = await desk.locator(".map canvas").boundingBox();
  await desk.mouse.click(map.x + map.width / 2, map.y + map.height / 2);
  await desk.mouse.click(map.x + map.width / 2 + 90, map.y + map.height / 2 - 90);
  await desk.getByLabel("Address").last().fill(markup);
  await desk.getByLabel("Phone", { exact: true }).last().fill("+86 138 0013 8000");
  await desk.getByLabel("Needs a PIN").check();
  await desk.getByLabel("Needs a photo").check();
  await see(desk, /arrives \d/);
  await press(desk, "Place order");
  await see(courierPhone, markup);
  await courierPhone.getByRole("timer").waitFor();
  await press(courierPhone, "Accept");

  await press(desk, "Tracking link");
  const customer = await rig.page(await desk.getByLabel("Link", { exact: true }).inputValue(), { viewport: phone });
  await desk.keyboard.press("Escape");
  await see(desk.getByRole("complementary", { name: "Details" }), markup);
  await see(customer, "Your courier is going to collect it");
  await press(courierPhone, "Picked up");
  await press(courierPhone, "Set off");
  await see(customer, "On its way to you");
  assert.doesNotMatch(await customer.content(), /0013/);

  await press(courierPhone, "Deliver");
  await courierPhone.getByLabel("Recipient's PIN").fill(await customer.locator(".pin").textContent());
  await courierPhone
    .locator("input[type=file]")
    .setInputFiles({ name: "door.png", mimeType: "image/png", buffer: await customer.screenshot() });
  await press(courierPhone, "Confirm delivery");
  await customer.getByRole("heading", { name: "Delivered" }).waitFor();
  await press(customer, "4 of 5");
  await press(customer, "Send");
  await see(customer, "You gave 4 of 5");

  await desk.getByLabel("Search orders").fill("13800138000");
  await see(desk.getByRole("list", { name: "Search results" }), "Delivered");
  await press(desk, "Proof");
  await until("the photo", () => desk.locator("img.proof").evaluate((image) => image.naturalWidth > 0));
  for (const [tab, text] of [
    ["Why", "Chosen"],
    ["Money", "On account"],
    ["Origin", "First request"],
  ]) {
    await press(desk, tab);
    await see(desk, text);
  }
});

test("a dispatcher raises a tip, assigns, reassigns and cancels, and a colleague's edit is a conflict", async () => {
  const city = await newCity("a", "b", "c");
  for (const courier of ["a", "b", "c"]) await city.signOn(courier);
  const order = await city.place();
  const desk = await city.console();
  await desk.getByRole("link", { name: order.number }).click();
  await press(desk, "Raise tip");
  await desk.getByRole("button", { name: /^¥/ }).first().click();
  await until("the tip", async () => Number((await city.api(`orders/${order.id}`)).ladderTip.amount) > 0);
  await see(desk, /tip raised to/);
  await press(desk, "Assign");
  await press(desk, /Rider a/);
  await press(desk, "Reassign");
  await press(desk, /Rider b/);
  await desk.getByRole("link", { name: "Rider b" }).waitFor();

  await press(desk, "Reassign");
  await city.api(`orders/${order.id}:reassign`, { courierId: "c", reason: "a colleague" });
  await press(desk, /Rider a/);
  await see(desk, /^Conflict/);
  assert.equal((await city.api(`orders/${order.id}`)).courier.id, "c");
  await see(desk, "Rider b → Rider c");
  await press(desk, /Rider a/);
  await see(desk, "You overruled: Had it before.");
  await press(desk, "Understood");
  await desk.getByRole("link", { name: "Rider a" }).waitFor();
  await press(desk, "Cancel order");
  await press(desk.getByRole("dialog"), "Cancel order");
  await city.reaches(order.id, "CANCELLED");
});

test("all three pages outlast a killed server, and the courier's commands a reload and a second tab", async () => {
  const city = await newCity("a");
  const order = await city.place();
  await city.api(`orders/${order.id}:assign`, { courierId: "a" });
  const desk = await city.console();
  const courierPhone = await city.phoneOf("a");
  const customer = await rig.page((await city.api(`orders/${order.id}:createTrackingLink`, {})).path, {
    viewport: phone,
  });
  await Promise.all([see(desk, order.number), see(courierPhone, order.number), see(customer, order.number)]);

  const otherTab = await courierPhone.context().newPage();
  await otherTab.goto(courierPhone.url());
  await see(courierPhone, /another phone or tab/);
  await press(courierPhone, "Try again");
  await see(otherTab, /another phone or tab/);

  await rig.stop();
  await Promise.all([see(desk, /^Not live/), see(courierPhone, /^No connection/), see(customer, /^No connection/)]);
  await press(courierPhone, "Picked up");
  await press(courierPhone, "Set off");
  await see(courierPhone, "Waiting to send: 2");
  const address = courierPhone.url();
  await courierPhone.goto("about:blank");
  await press(otherTab, "Offline");
  await press(otherTab, "Go online");
  await see(otherTab, /^Unsent3$/);
  await otherTab.close();
  await rig.start("serve", "--allow-private-webhooks");
  await courierPhone.goto(address);

  await Promise.all([see(desk, "On the way"), see(customer, "On its way to you")]);
  assert.equal(await desk.getByText(/^Not live/).count(), 0);
  await press(courierPhone, "Problem");
  await press(courierPhone, "It is lost or damaged");
  await press(courierPhone, "Report the loss");
  await Promise.all([see(desk, "Lost or damaged"), see(customer, "It could not be delivered")]);
});

test("a courier grabs from the pool, and a wrong PIN gives the job back to them", async () => {
  const city = await newCity("a");
  await city.api(
    "settings",
    {
      planner: "PLANNER_SCORE",
      ladder: [
        { mode: "DISPATCH_MODE_GRAB", radiusMeters: 3000, duration: "600s" },
        { mode: "DISPATCH_MODE_GRAB", radiusMeters: 3000 },
      ],
    },
    { method: "PATCH" },
  );
  const order = await city.place({ requiredProof: { pin: true, signature: true } });
  const courierPhone = await city.phoneOf("a");
  for (const step of ["Go online", "Grab", "Picked up", "Set off", "Deliver"]) await press(courierPhone, step);
  await courierPhone
    .locator("canvas.signature")
    .dragTo(courierPhone.locator("canvas.signature"), { targetPosition: { x: 30, y: 30 } });
  await courierPhone.getByLabel("Recipient's PIN").fill("0");
  await press(courierPhone, "Confirm delivery");
  await see(courierPhone, "That is not the PIN.");
  await press(courierPhone, "OK");
  await press(courierPhone, "Deliver");
  await courierPhone.getByLabel("Recipient's PIN").fill(order.proof.pin);
  await press(courierPhone, "Confirm delivery");
  await city.reaches(order.id, "DELIVERED");
  await until("the signature", async () => (await city.api(`orders/${order.id}`)).proof.complete);
});

test("a lost phone is signed out, and its courier goes on with the job under a new link", async () => {
  const city = await newCity("a");
  const order = await city.place();
  await city.api(`orders/${order.id}:assign`, { courierId: "a" });
  const desk = await city.console();
  const lost = await city.phoneOf("a");
  await press(lost, "Picked up");
  await city.reaches(order.id, "PICKED_UP");
  await lost.route("**/work:runCommand", (route) => route.abort());
  await press(lost, "Set off");
  await see(lost, "Waiting to send: 1");
  await desk.getByRole("link", { name: "Couriers" }).click();
  await desk.getByText("Rider a").click();
  await press(desk, "Lost phone");
  await desk.getByLabel("Reason").fill("left on a bus");
  await press(desk, "Sign out and make a new link");
  await see(lost, "This phone has been signed out");
  await until("the phone to forget the job", async () => {
    const kept = (await lost.content()) + JSON.stringify(await lost.context().storageState({ indexedDB: true }));
    return !kept.includes(order.number) && !kept.includes(order.id);
  });
  const link = await desk.getByLabel("Link", { exact: true }).inputValue();
  await press(desk.getByRole("dialog"), "Close");
  await see(desk, /left on a bus/);
  assert.equal(await desk.evaluate(() => document.activeElement.textContent), "Lost phone");

  await lost.unrouteAll();
  await lost.goto(link);
  await press(lost, "Set off");
  await city.reaches(order.id, "IN_TRANSIT");
});

test("an admin tries and applies settings, edits a tariff and zones, and downloads a report", async () => {
  const city = await newCity("a");
  await city.signOn("a");
  await city.place();
  const desk = await city.console("admin");
  await desk.getByRole("link", { name: "Settings" }).click();
  await desk.getByLabel("Jobs at once").fill("0");
  await press(desk, "Apply");
  await see(desk, /^Enter a value from 1 to/);
  await desk.getByLabel("Jobs at once").fill("2");
  for (const tab of ["Zones", "Dispatch"]) await desk.getByRole("link", { name: tab }).click();
  await press(desk, "Try on yesterday");
  await see(desk, /has no orders/);
  await press(desk, "Try on today so far");
  await see(desk, /Simulated on 1 of/);
  assert.equal((await city.api("settings")).loadLimit, 3);
  await justBefore(desk, "PATCH", () => city.api("settings", { offerFanout: 5 }, { method: "PATCH" }));
  await press(desk, "Apply");
  await see(desk, /^Conflict/);
  await until(
    "the colleague's edit",
    async () => (await desk.getByLabel("Couriers asked at once").inputValue()) === "5",
  );
  await press(desk, "Apply");
  await see(desk, "Version 3 is in use.");
  await desk.getByRole("link", { name: "History" }).click();
  await see(desk, /Jobs at once\s*3 → 2/);

  await desk.getByRole("link", { name: "Tariffs" }).click();
  await desk.getByLabel("Distance (m)").fill("100");
  await desk.getByLabel("Base amount").fill("77.50");
  await see(desk.locator("output"), "¥77.50");
  await desk.getByLabel("Time of day").focus();
  for (const key of ["ArrowRight", "Backspace", "4", "5"]) await desk.keyboard.press(key);
  assert.equal(await desk.getByLabel("Time of day").inputValue(), "12:45");
  await desk.getByLabel("Reason").fill("dearer");
  const colleagues = { kind: "TARIFF_KIND_FARE", baseFare: "11", reason: "a colleague" };
  await justBefore(desk, "POST", () => city.api("tariffs", colleagues), /tariffs\?/);
  await press(desk, "Publish as a new version");
  await Promise.all([see(desk, /^Conflict/), see(desk, "Version 3, by admin, is newer.")]);
  await press(desk, "Publish in place of version 3");
  await see(desk, "from version 4");

  await desk.getByRole("link", { name: "Zones" }).click();
  const square = {
    type: "Polygon",
    coordinates: [
      [
        [116.3, 39.8],
        [116.5, 39.8],
        [116.5, 40],
        [116.3, 40],
        [116.3, 39.8],
      ],
    ],
  };
  await desk.locator("input[type=file]").setInputFiles({
    name: "Centre.geojson",
    mimeType: "application/json",
    buffer: Buffer.from(JSON.stringify(square)),
  });
  await press(desk, "Upload");
  await press(desk, "Pause");
  await see(desk, "Paused");
  await assert.rejects(city.place(), /paused/);

  await desk.getByRole("link", { name: "Reports" }).click();
  await desk.locator(".uplot").first().waitFor();
  const [file] = await Promise.all([desk.waitForEvent("download"), press(desk, "Ledger")]);
  assert.match(await readFile(await file.path(), "utf8"), /FARE/);
});

test("what two screens both read stays on show from one to the other", async () => {
  const desk = await (await newCity()).console("admin");
  await desk.getByRole("link", { name: "Settings" }).click();
  await desk.getByRole("link", { name: "Tariffs" }).click();
  await desk.getByLabel("Base amount").waitFor();
  // Both read the zones. Were those dropped in between, the field would come, go with its file, and come again.
  await desk.evaluate(() => {
    window.fields = new Set();
    const note = () => window.fields.add(document.querySelector("input[type=file]"));
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
  });
  const read = desk.waitForResponse(/zones/);
  await desk.getByRole("link", { name: "Zones" }).click();
  await read;
  await see(desk, "Upload GeoJSON");
  assert.equal(await desk.evaluate(() => [...window.fields].filter(Boolean).length), 1);
});

test("dead letters are shown and replayed", async (t) => {
  const city = await newCity();
  let status = 400;
  const receiver = createServer((_, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
  t.after(() => receiver.close().closeAllConnections());
  await until("the receiver", () => receiver.address());
  const { id } = await city.api("webhooks", {
    url: `http://127.0.0.1:${receiver.address().port}/`,
    eventTypes: ["order.created"],
  });
  await city.place();
  await until("a dead letter", async () => (await city.api(`webhooks/${id}`)).deadLetterCount === 1);
  status = 200;
  const desk = await city.console("admin");
  await desk.getByRole("link", { name: "System" }).click();
  await press(desk, "Replay");
  await see(desk, "Dead letters: 0");
});

test("nobody gets in without a token, in any language, by keyboard alone", async () => {
  await newCity();
  const desk = await rig.page("/", { locale: "zh-CN", colorScheme: "dark" });
  await desk.getByText("我有令牌").click();
  await desk.getByLabel("令牌").fill("wrong");
  await desk.keyboard.press("Enter");
  await see(desk, "登录凭证无效。");
  await desk.getByLabel("语言").selectOption("Español");
  await see(desk, "Tu acceso no es válido.");
  await desk.getByLabel("Idioma").selectOption("English");
  await desk.getByText("I have a token").click();
  await desk.getByLabel("Token").fill(rig.admin);
  await desk.keyboard.press("Enter");
  await desk.getByRole("link", { name: "System" }).waitFor();
  await until("the link to have the focus", async () => {
    await desk.keyboard.press("Tab");
    return desk.evaluate(() => document.activeElement.textContent === "System");
  });
  await desk.keyboard.press("Enter");
  await see(desk, "One node, with no etcd.");
  await see(await rig.page("/track/#t_nonsense"), "This link is not complete");
  await see(await rig.page("/courier/"), "You need a sign-in link");
});

test("keys that come faster than frames are all kept", async () => {
  const field = (await rig.page("/")).getByLabel("Password");
  await field.evaluate(async (input) => {
    for (const key of "scanner") {
      input.value += key;
      input.dispatchEvent(new Event("input", { bubbles: true }));
      // The page renders, and no frame is drawn.
      await Promise.resolve();
    }
  });
  assert.equal(await field.inputValue(), "scanner");
});

test("a dispatcher is warned of an order that is too heavy, and told what assigning it overrules", async () => {
  const city = await newCity("a");
  await city.signOn("a");
  const desk = await city.console();
  await desk.getByRole("link", { name: "New order" }).click();
  await desk.getByLabel("Latitude, longitude").first().fill(`${center.lat}, ${center.lng}`);
  await desk.getByLabel("Latitude, longitude").last().fill(`${north.lat}, ${north.lng}`);
  await desk.getByLabel("Weight (kg)").fill("50");
  await see(desk, /arrives \d/);
  assert.equal(await desk.getByText(/too heavy/).count(), 0);
  await desk.getByLabel("Vehicle").selectOption("VEHICLE_BICYCLE");
  await see(desk, "This is too heavy for the vehicle");
  await press(desk, "Place order");
  await see(desk.getByRole("complementary", { name: "Details" }), "Too heavy for its vehicle");
  await press(desk, "Assign");
  await press(desk, /Rider a/);
  await see(desk, "Rider a: Too heavy · Another vehicle.");
  await press(desk, "Assign anyway");
  await desk.getByRole("link", { name: "Rider a" }).waitFor();
});
