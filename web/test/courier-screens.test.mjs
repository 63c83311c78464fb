// Nothing on the courier's screens happens unseen or by accident.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { center, phone, press, see, until } from "./rig.mjs";
import { cardOf, deliver, farSouth, newTown, north, pressAll, rig, sign } from "./town.mjs";

const grabbing = {
  planner: "PLANNER_SCORE",
  ladder: [
    { mode: "DISPATCH_MODE_GRAB", radiusMeters: 3000, duration: "600s" },
    { mode: "DISPATCH_MODE_GRAB", radiusMeters: 3000 },
  ],
};

const directions = (page) => page.getByRole("link", { name: "Directions" }).getAttribute("href");

async function setOff(town, order) {
  for (const step of ["pickUp", "depart"]) await town.run("ana", { [step]: { orderId: order.id } });
}

/** Taps where a button is, and again a moment later, whatever is there by then. */
async function doubleTap(page, button) {
  await button.hover();
  const { x, y, width, height } = await button.boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2, { clickCount: 2, delay: 60 });
}

async function dismiss(page, ...texts) {
  for (const text of texts) await see(page.getByRole("alert"), text);
  await press(page, "OK");
}

async function assertFitsAThumb(page) {
  const faults = await page.evaluate(() => {
    const small = [...document.querySelectorAll("button, a, select, label.button, label.check, .field input")].filter(
      (target) => target.offsetWidth > 0 && Math.min(target.offsetWidth, target.offsetHeight) < 48,
    );
    const wide = [...document.querySelectorAll("html, .screen, dialog")].filter((box) => box.scrollWidth > innerWidth);
    return [...small, ...wide].map((element) => element.outerHTML.slice(0, 100));
  });
  assert.deepEqual(faults, []);
}

describe("the courier's screens", { concurrency: 4 }, () => {
  test("a refusal stays by the thumb, in the courier's language, until it is dismissed", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana", { requiredProof: { pin: true } });
    await setOff(town, order);
    const other = await town.give("ana");
    const { page } = await town.phoneOf("ana", { locale: "es-MX", viewport: { width: 320, height: 568 } });
    await press(page, "Entregar");
    await assertFitsAThumb(page);
    await page.getByLabel("PIN del destinatario").fill("0");
    await press(page, "Confirmar entrega");
    await see(page.getByRole("alert"), "Ese no es el PIN.");
    await press(cardOf(page, other), "Recogido");
    await page.reload();

    const { y, height } = await page.getByRole("button", { name: "De acuerdo" }).boundingBox();
    assert.ok(y > 568 / 2 && y + height < 568, `it is at ${y}`);
    assert.doesNotMatch(await page.getByRole("alert").textContent(), /that is not/);
    await press(page, "De acuerdo");
    await page.getByRole("alert").waitFor({ state: "detached" });
    for (const tab of ["Mi día", "Por enviar", "Ajustes", "Pedidos"]) {
      await press(page, tab);
      await assertFitsAThumb(page);
    }
  });

  test("a job that comes, changes or goes is announced, with a sound", async (t) => {
    const town = await newTown(t);
    const { page } = await town.phoneOf("ana");
    await page.evaluate(() => {
      const { start } = OscillatorNode.prototype;
      OscillatorNode.prototype.start = function counted() {
        window.sounds = (window.sounds ?? 0) + 1;
        start.call(this);
      };
    });
    await press(page, "Jobs");
    const first = await town.give("ana");
    await dismiss(page, `${first.number} · You have a new job`);
    await town.act(first, "changeDropoff", { dropoff: { point: farSouth, address: "9 River Lane" } });
    await dismiss(page, "The drop-off has changed", "9 River Lane");
    await town.act(first, "cancel");
    await dismiss(page, "Order cancelled", "You are paid");

    const second = await town.give("ana");
    await dismiss(page, `${second.number} · You have a new job`);
    await town.act(second, "advance", { state: "ORDER_STATE_PICKED_UP" });
    await dismiss(page, "A dispatcher has moved it on");
    await town.act(second, "reassign", { courierId: "bo" });
    await dismiss(page, "Taken from you by a dispatcher", "A colleague will fetch the goods");
    assert.equal(await page.evaluate(() => window.sounds), 6);
  });

  test("an edit of the order is announced with its details, and so is being taken offline", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana");
    const { page } = await town.phoneOf("ana");
    await cardOf(page, order).waitFor();
    for (const [edit, shown] of [
      [{ pickup: { note: "Back door" } }, "Back door"],
      [{ dropoff: { contact: { phone: "555 0100" } } }, "555 0100"],
      [{ promisedTime: new Date(Date.now() + 600_000) }, /^due /],
    ]) {
      await town.api(`orders/${order.id}`, edit, { method: "PATCH" });
      await dismiss(page, "Its times or contacts have changed", shown);
      await page.getByRole("alert").waitFor({ state: "detached" });
    }

    const becomes = (name) =>
      until(name, async () => (await town.api("couriers/ana")).availability === `AVAILABILITY_${name}`);
    await pressAll(page, "Offline", "Go online");
    await becomes("ONLINE");
    await town.api("couriers/ana:takeOffline", {});
    await see(page.getByRole("alert"), "You were taken offline");
    await pressAll(page, "Offline", "Go online", "Online", "Go offline", "Unsent");
    await see(page, "Everything has been sent.");
    await becomes("OFFLINE");
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  test("a pickup reported after the news of a lapse goes to a dispatcher, however late it arrives", async (t) => {
    const town = await newTown(t, { pickupTimeout: "1s" });
    const { page } = await town.phoneOf("ana");
    const order = await town.give("ana");
    await see(page.getByRole("alert"), `${order.number} · Taken back`);
    await town.configure({ pickupTimeout: "1800s" });
    await town.act(order, "assign", { courierId: "bo" });
    // The time to undo it makes it late.
    await press(page, "Already picked up");
    await see(page, "Undo");
    await dismiss(page, "A dispatcher has what you reported");
    const { courier, claims } = await town.order(order);
    assert.deepEqual([courier.id, claims.length], ["bo", 1]);
    await pressAll(page, "Problem", "I no longer have the goods", "Remove it");
    await cardOf(page, order).waitFor({ state: "detached" });
  });

  test("a delivery reported after a reassignment shows its pay once it is upheld", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana");
    await setOff(town, order);
    const [{ pay }] = (await town.callAs("ana", "work")).jobs;
    const { page } = await town.phoneOf("ana");
    await cardOf(page, order).waitFor();
    await town.act(order, "reassign", { courierId: "bo" });
    await pressAll(page, "Already delivered", "Confirm delivery");
    await dismiss(page, "A dispatcher has what you reported");
    await town.act(order, "settleClaim", { courierId: "ana", decision: "CLAIM_DECISION_UPHOLD" });
    await press(page, "My day");
    await see(page, `Today: 1 delivered, ¥${pay.amount}`);
  });

  test("a job that the ladder assigns comes to the front, and is kept once it is acknowledged", async (t) => {
    const rung = { mode: "DISPATCH_MODE_ASSIGN", radiusMeters: 3000 };
    const town = await newTown(t, { planner: "PLANNER_SCORE", ladder: [{ ...rung, duration: "600s" }, rung] });
    const { page } = await town.phoneOf("ana");
    await pressAll(page, "Go online", "Settings");
    const order = await town.place();
    await press(cardOf(page, order), /^Got it/);
    await until("the acknowledgement", async () => (await town.callAs("ana", "work")).jobs[0].pickupDeadline);
    await pressAll(page, "Problem", "I cannot do this job", "Give the job back");
    await town.reaches(order, "PENDING_ASSIGN");
    await see(page, /^Today/);
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  test("after a reassignment past the pickup, the card leads to the goods and then to the door", async (t) => {
    const town = await newTown(t, {}, { timeZone: "UTC" });
    const order = await town.give("ana");
    await setOff(town, order);
    await town.callAs("ana", "work:reportFixes", { fixes: [{ point: { lat: 39.902, lng: 116.401 } }] });
    await town.act(order, "reassign", { courierId: "bo" });
    const { page } = await town.phoneOf("bo");
    await see(page, "Fetch the goods from your colleague");
    assert.match(await directions(page), /^https:\/\/www.google.com\/maps\/dir\/.*=39.902000%2C116.401000/);
    await press(page, "I have the goods");
    await see(page, "Deliver to");
    assert.match(await directions(page), /=39.905000%2C116.400000/);
    await pressAll(page, "Deliver", "Confirm delivery");
    await town.reaches(order, "DELIVERED");
  });

  test("a double tap grabs one order, and takes one step", async (t) => {
    const town = await newTown(t, grabbing);
    const orders = [await town.place(), await town.place(), await town.place()];
    const { page } = await town.phoneOf("ana");
    await press(page, "Go online");
    const grab = page.getByRole("button", { name: "Grab" });
    await grab.nth(2).waitFor();
    await doubleTap(page, grab.first());
    await doubleTap(page, page.getByRole("button", { name: "Picked up" }));
    await see(page, "Undo");
    await see(page, /^Today/);
    const states = await Promise.all(orders.map(async (order) => (await town.order(order)).state));
    assert.deepEqual(states.sort(), [
      "ORDER_STATE_PENDING_ASSIGN",
      "ORDER_STATE_PENDING_ASSIGN",
      "ORDER_STATE_PICKED_UP",
    ]);
  });

  test("a step can be undone, and the attempt that starts a return is asked about first", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana");
    await setOff(town, order);
    const { page } = await town.phoneOf("ana");
    await pressAll(page, "Problem", "Nobody is there");
    await see(page, "Nobody was there: attempt 1 of 2.");
    await press(page, "Undo");
    await page.getByText("Nobody was there").waitFor({ state: "detached" });
    await pressAll(page, "Problem", "Nobody is there", "Problem", "Nobody is there");
    await see(page, "This is the last attempt.");
    await assertFitsAThumb(page);
    await press(page, "Not now");
    await see(page, /^Today/);
    const { state, failedAttempts } = await town.order(order);
    assert.deepEqual([state, failedAttempts], ["ORDER_STATE_IN_TRANSIT", 1]);

    await pressAll(page, "Problem", "Nobody is there", "Start the return");
    await see(page, "Take back to");
    await town.reaches(order, "RETURNING");
    await pressAll(page, "Problem", "The recipient has turned up", "Deliver", "Confirm delivery");
    await town.reaches(order, "DELIVERED");
  });

  test("a tap on the pad is no signature, and nor is one that was cleared", async (t) => {
    const town = await newTown(t);
    await setOff(town, await town.give("ana", { requiredProof: { signature: true } }));
    const { page } = await town.phoneOf("ana");
    const confirm = (disabled) => page.getByRole("button", { name: "Confirm delivery", disabled }).waitFor();
    await press(page, "Deliver");
    await page.locator("canvas.signature").click();
    await confirm(true);
    await sign(page);
    await confirm(false);
    await press(page, "Clear");
    await page.locator("canvas.signature").click();
    await confirm(true);
  });

  test("a transfer can be withdrawn, and one that is declined is announced", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana");
    await town.callAs("bo", "work:reportFixes", { fixes: [{ point: center }] });
    await town.run("bo", { goOnline: {} });
    const { page } = await town.phoneOf("ana");
    const offerToBo = async () => (await town.callAs("bo", "work")).offers[0];
    const ask = async () => {
      await pressAll(page, "Problem", "Pass it to a colleague");
      await page.getByLabel("Your colleague's ID").fill("bo");
      await press(page, "Ask them");
      await see(page, `✓ ${order.number} · Pass it`);
      return until("the offer", offerToBo);
    };
    await ask();
    await press(page, "Withdraw");
    await until("the offer to go", async () => !(await offerToBo()));
    await town.run("bo", { decline: { offerId: (await ask()).id } });
    await dismiss(page, "bo has not taken it over.");
  });

  test("the page sends a position when the server's pace asks for one", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana");
    const { page, network } = await town.phoneOf("ana");
    const metersNorth = (meters) => farSouth.lat + meters / 111_195;
    const moveTo = (meters) =>
      page.context().setGeolocation({ latitude: metersNorth(meters), longitude: farSouth.lng });
    const isSeenAt = async (meters) => (await town.api("couriers/ana")).position?.point.lat === metersNorth(meters);
    const sentAt = [];
    page.on("request", (request) => {
      if (request.url().endsWith(":reportFixes")) sentAt.push(request.postDataJSON().fixes[0].point.lat);
    });
    // With its clock stopped the page sends no heartbeat, however slow the machine.
    await page.clock.setFixedTime(Date.now() + 1000);
    await moveTo(40);
    await until("a long move", () => isSeenAt(40));
    await moveTo(55);
    await page.waitForTimeout(1500);
    await moveTo(80);
    await until("the next long move", () => isSeenAt(80));
    assert.ok(!sentAt.includes(metersNorth(55)), "a short move was sent");

    await moveTo(95);
    network.become("cut");
    network.become("good");
    await until("a short move on a new stream", () => isSeenAt(95));

    await moveTo(110);
    const { token } = await town.api(`orders/${order.id}:createTrackingLink`, {});
    await rig.api("tracking", undefined, { token });
    await until("a short move while somebody watches", () => isSeenAt(110));
  });

  test("a page that another has replaced sends no positions", async (t) => {
    const town = await newTown(t);
    await town.give("ana");
    const { page } = await town.phoneOf("ana");
    const otherTab = await page.context().newPage();
    await otherTab.goto(page.url());
    await page.getByText(/another phone or tab/).waitFor();
    const sentAt = [];
    page.on("request", (request) => {
      if (request.url().endsWith(":reportFixes")) sentAt.push(request.postDataJSON().fixes[0].point.lat);
    });
    const moves = [0.0005, 0.001, 0.0015].map((north) => farSouth.lat + north);
    for (const latitude of moves) {
      await page.context().setGeolocation({ latitude, longitude: farSouth.lng });
      await until("a position", async () => (await town.api("couriers/ana")).position?.point.lat === latitude);
    }
    assert.ok(!sentAt.includes(moves[1]), "the replaced page sent a position");
  });

  test("the page stops looking for a position once it has one, though it sends none", async (t) => {
    const town = await newTown(t);
    await town.give("ana");
    const { page } = await town.phoneOf("ana");
    const moveTo = (latitude) => page.context().setGeolocation({ latitude, longitude: farSouth.lng });
    await page.clock.setFixedTime(Date.now() + 1000);
    const start = farSouth.lat + 0.0005;
    await moveTo(start);
    await until("a position", async () => (await town.api("couriers/ana")).position?.point.lat === start);
    const looking = page.getByText("Looking for your location…");
    await until("the signal to be lost", async () => {
      await page.context().setGeolocation(null);
      return looking.isVisible();
    });
    await moveTo(start + 0.00001);
    await looking.waitFor({ state: "detached" });
  });

  test("the day has arrivals by position and by tap, each job's pay, and ends at midnight", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana");
    const { page } = await town.phoneOf("ana");
    const [{ pay }] = (await town.callAs("ana", "work")).jobs;
    await pressAll(page, "Arrived", "Picked up", "Set off");
    await page.getByRole("button", { name: "Undo" }).waitFor({ state: "detached" });
    await page.context().setGeolocation({ latitude: north.lat, longitude: north.lng + 0.0002, accuracy: 10 });
    await see(page, /arrived at \d\d:\d\d/);
    await pressAll(page, "Deliver", "Confirm delivery", "My day");
    await see(page, new RegExp(`${order.number} · Delivered.*1 Market Street¥${pay.amount}`));
    await see(page, /Time online0:00/);
    const arrivals = (await town.events(order)).filter(({ kind }) => kind === "ORDER_EVENT_KIND_ARRIVED");
    assert.deepEqual(
      arrivals.map(({ reason }) => reason),
      ["arrived at the pickup", "arrived at the drop-off"],
    );

    await see(page, `Today: 1 delivered, ¥${pay.amount}`);
    await page.clock.setSystemTime(Date.now() + 86_400_000);
    await see(page, "Today: 0 delivered, ¥0.00");
    await see(page, "No jobs on this day.");
    await press(page, "The day before");
    await see(page, `${order.number} · Delivered`);
  });

  test("each navigation app gets the degrees that its map of China uses", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana", { pickup: { point: { lat: 39.9123, lng: 116.3789 }, address: "A & B" } });
    const headers = { Authorization: `Bearer ${rig.admin}`, "Coordinate-System": "GCJ02" };
    const answer = await fetch(`http://${rig.address}/v1/cities/${town.id}/orders/${order.id}`, { headers });
    const { point } = (await answer.json()).pickup;
    const [lat, lng] = [point.lat.toFixed(6), point.lng.toFixed(6)];
    const { page } = await town.phoneOf("ana");
    assert.match(await directions(page), new RegExp(`^https://uri.amap.com/navigation.to=${lng},${lat},A%20%26%20B&`));
    for (const [app, expected] of [
      ["Apple Maps", `https://maps.apple.com/?daddr=${lat},${lng}`],
      ["Google Maps", `https://www.google.com/maps/dir/?api=1&destination=${lat}%2C${lng}`],
      ["Waze", "https://waze.com/ul?ll=39.912300%2C116.378900"],
    ]) {
      await press(page, "Settings");
      await page.getByLabel("Open directions in").selectOption({ label: app });
      await page.reload();
      assert.ok((await directions(page)).startsWith(expected), await directions(page));
    }
  });

  test("a wake lock that Safari refuses after a reload is asked for again at the next tap", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana");
    const grantOnlyAfterATap = () => {
      let tapped = false;
      addEventListener("pointerdown", () => {
        tapped = true;
      });
      const request = async () => {
        if (!tapped) throw new DOMException("no tap yet", "NotAllowedError");
        window.awake = true;
        const release = () => {
          window.awake = false;
        };
        return { released: false, release };
      };
      Object.defineProperty(navigator, "wakeLock", { value: { request } });
    };
    const { page } = await town.phoneOf("ana", { prepare: (context) => context.addInitScript(grantOnlyAfterATap) });
    await see(page, "Tap anywhere");
    await page.getByText("1 Market Street").click();
    await page.waitForFunction(() => window.awake);
    await deliver(page, order);
    await page.waitForFunction(() => !window.awake);
  });

  test("the app can be installed under a prefix, and its worker leaves the other pages alone", async (t) => {
    const town = await newTown(t);
    const { page, network } = await town.phoneOf("ana");
    const tools = await page.context().newCDPSession(page);
    const { errors, manifest } = await tools.send("Page.getAppManifest");
    assert.deepEqual([errors, manifest.startUrl], [[], `${network.base}/courier/`]);
    const { installabilityErrors } = await tools.send("Page.getInstallabilityErrors");
    // The tests' windows are private ones.
    assert.deepEqual(
      installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"),
      [],
    );

    // A check that is still under way would swallow the next one.
    await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    network.suffixes["/courier/worker.js"] = "\n// A later build.";
    await page.evaluate(() => {
      for (const hidden of [true, false]) {
        Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }
    });
    await see(page, "A new version is ready.");
    for (const other of ["console", "track"]) {
      await page.goto(`${network.base}/${other}/`);
      assert.equal(await page.evaluate(() => navigator.serviceWorker.controller), null);
    }
  });

  test("a link can be pasted, as it must be in an app that an iPhone has installed", async (t) => {
    const town = await newTown(t);
    const page = await rig.page("/courier/", { viewport: phone });
    t.after(() => page.context().close());
    await page.getByLabel("Paste a sign-in link").fill(rig.admin);
    await press(page, "Use this link");
    await see(page, "That is not a courier's sign-in link.");
    await assertFitsAThumb(page);
    await page.getByLabel("Paste a sign-in link").fill(`http://${rig.address}${await town.link("ana")}`);
    await press(page, "Use this link");
    await see(page, "Courier ana");
  });

  test("the tracking page gives the date of a delivery that is not due today", async (t) => {
    const town = await newTown(t);
    const start = Date.now() + 2 * 86_400_000;
    const order = await town.place({ windowStartTime: new Date(start), promisedTime: new Date(start + 3_600_000) });
    const { path, token } = await town.api(`orders/${order.id}:createTrackingLink`, {});
    const { estimatedDropoffRange } = await rig.api("tracking", undefined, { token });
    const page = await rig.page(path, { viewport: phone, timezoneId: "UTC" });
    t.after(() => page.context().close());
    const date = new Date(estimatedDropoffRange.earliestTime).toLocaleDateString("en", {
      month: "short",
      day: "numeric",
      timeZone: "UTC",
    });
    await see(page.locator(".big"), date);
    assert.match(await page.locator("time").first().textContent(), /^\d\d:\d\d$/);
  });
});
