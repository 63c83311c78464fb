// Work that is done is never lost, whatever the network, the server or the phone does meanwhile.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { center, phone, press, see, until } from "./rig.mjs";
import { bucket, cardOf, deliver, handOver, newTown, pressAll, rig, takePhoto } from "./town.mjs";

const allProof = { requiredProof: { pin: true, photo: true, signature: true } };

async function allIsSent(page) {
  await press(page, "Unsent");
  await see(page, "Everything has been sent.");
}

/** Returns a generator of whole numbers below a limit. */
function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

/** What a card shows once a step has been stored on the phone. */
const signs = {
  ARRIVED: "arrived at",
  PICKED_UP: "Set off",
  IN_TRANSIT: /^Deliver$/,
  ATTEMPT_FAILED: "attempt 1 of 2",
  RETURNING: "Take back to",
};

/** Each step is the buttons that take it, and what it leaves in the order's history. */
function randomJourney(random) {
  const arrive = [["Arrived"], "ARRIVED"];
  const maybe = (step) => (random(2) ? [step] : []);
  const nobody = [["Problem", "Nobody is there"], "ATTEMPT_FAILED"];
  const start = [...maybe(arrive), [["Picked up"], "PICKED_UP"], [["Set off"], "IN_TRANSIT"], ...maybe(nobody)];
  const turnBack = [["Problem", "It must go back to the sender", "Start the return"], "RETURNING"];
  const end = random(4) ? [[["Deliver"], "DELIVERED"]] : [turnBack, [["Handed back"], "RETURNED"]];
  return [...start, ...maybe(arrive), ...end];
}

describe("a courier's work", { concurrency: 4 }, () => {
  test("random steps, outages and reloads end with each step taken once, and each file stored or shown", async (t) => {
    const seed = Number(process.env.SEED ?? 1);
    t.diagnostic(`SEED=${seed}`);
    const random = seeded(seed);
    const town = await newTown(t);
    const jobs = [];
    for (let count = 0; count < 3; count++) {
      jobs.push({ order: await town.give("ana", allProof), steps: randomJourney(random), taken: [] });
    }
    const { page, network } = await town.phoneOf("ana");
    await cardOf(page, jobs[2].order).waitFor();
    // It sends the same queue, at the same time.
    await rig.tab(page.context(), page.url());
    await page.bringToFront();

    const conditions = ["good", "cut", "slow", "deaf", "captive"];
    const flap = seeded(seed + 1);
    const flapping = setInterval(() => {
      network.become(conditions[flap(conditions.length)]);
      bucket.denied[flap(2) ? "add" : "delete"](town.id);
    }, 700);
    t.after(() => clearInterval(flapping));

    for (let open = jobs; open.length > 0; open = jobs.filter(({ steps }) => steps.length > 0)) {
      const { order, steps, taken } = open[random(open.length)];
      const [[first, ...inSheet], effect] = steps.shift();
      await press(cardOf(page, order), first);
      await pressAll(page.getByRole("dialog"), ...inSheet);
      if (effect === "DELIVERED") await handOver(page, order);
      else if (effect === "RETURNED") await cardOf(page, order).waitFor({ state: "detached" });
      else await see(cardOf(page, order), signs[effect]);
      taken.push(effect);
      if (random(3) === 0) await page.reload();
    }
    await until("calls to meet every condition", () => conditions.every((condition) => network.met.has(condition)));
    clearInterval(flapping);
    network.become("good");

    for (const { order, taken } of jobs) {
      await town.reaches(order, taken.at(-1));
      const own = (await town.events(order)).filter((event) => event.claimedTime);
      const history = own.map(({ kind, state }) => (kind.endsWith("STATE_CHANGED") ? state : kind));
      assert.deepEqual(
        history.map((name) => name.replace(/ORDER_(STATE|EVENT_KIND)_/, "")),
        taken,
      );
    }
    const delivered = jobs.filter(({ taken }) => taken.includes("DELIVERED"));
    const stored = async ({ order }) => (await town.order(order)).proof.files.length;
    const shown = ({ order }) =>
      page
        .getByRole("listitem")
        .filter({ hasText: `${order.number} · A ` })
        .count();
    await press(page, "Unsent");
    for (const job of delivered) await until("both files", async () => (await stored(job)) + (await shown(job)) === 2);
    assert.equal(await page.getByRole("alert").count(), 0);

    bucket.denied.delete(town.id);
    await page.reload();
    await allIsSent(page);
    for (const job of delivered) assert.equal(await stored(job), 2);
  });

  test("a job that was taken back in a long silence is delivered, with its proof and its pay", async (t) => {
    const town = await newTown(t);
    const { page, network } = await town.phoneOf("ana");
    await press(page, "Go online");
    const order = await town.place(allProof);
    await press(page, "Accept");
    await cardOf(page, order).waitFor();
    const [{ pay }] = (await town.callAs("ana", "work")).jobs;
    network.become("cut");
    await town.configure({ fixFreshFor: "5s", silentAfter: "5s" });
    await town.reaches(order, "PENDING_ASSIGN");
    await town.configure({ silentAfter: "300s" });
    await town.act(order, "assign", { courierId: "bo" });
    await deliver(page, order);
    await see(page, "Waiting to send: 5");

    network.become("slow");
    await see(page, `Today: 1 delivered, ¥${pay.amount}`);
    await allIsSent(page);
    const { state, courier, proof } = await town.order(order);
    assert.deepEqual([state, courier.id, proof.complete], ["ORDER_STATE_DELIVERED", "ana", true]);
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  test("a job that a colleague has picked up stays on the screen, and its proof reaches a dispatcher", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana", allProof);
    const { page, network } = await town.phoneOf("ana");
    network.become("cut");
    await pressAll(page, "Picked up", "Set off");
    await see(page, "No connection. Waiting to send: 2");
    await town.act(order, "reassign", { courierId: "bo" });
    await town.run("bo", { pickUp: { orderId: order.id } });

    network.become("good");
    await see(page.getByRole("alert"), "A dispatcher has what you reported");
    await page.reload();
    await pressAll(page, "OK", "Deliver");
    await handOver(page, order);
    await allIsSent(page);
    const settled = await town.act(order, "settleClaim", { courierId: "ana", decision: "CLAIM_DECISION_UPHOLD" });
    assert.deepEqual([settled.state, settled.courier.id], ["ORDER_STATE_DELIVERED", "ana"]);
    assert.equal(settled.proof.complete, true);
  });

  test("a handover that is under way outlasts a reload, and the loss of its job", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana", { requiredProof: { photo: true } });
    const { page } = await town.phoneOf("ana");
    await pressAll(page, "Picked up", "Set off", "Deliver");
    await takePhoto(page);
    await town.reaches(order, "IN_TRANSIT");
    await town.act(order, "reassign", { courierId: "bo" });
    await page.reload();
    await see(page.getByRole("dialog"), "This is no longer your job.");
    await press(page, "Confirm delivery");
    const claim = await until("the claim", async () => (await town.order(order)).claims[0]);
    assert.equal(claim.steps.at(-1).state, "ORDER_STATE_DELIVERED");
  });

  test("a file that the storage refuses holds nothing up, is shown as unsent, and is tried again", async (t) => {
    const town = await newTown(t);
    bucket.denied.add(town.id);
    const order = await town.give("ana", { requiredProof: { photo: true } });
    const { page } = await town.phoneOf("ana");
    await deliver(page, order);
    await town.reaches(order, "DELIVERED");
    await press(page, "Go online");
    await until("a later step", async () => (await town.api("couriers/ana")).availability === "AVAILABILITY_ONLINE");

    await page.reload();
    await press(page, "Unsent");
    await see(page, `${order.number} · A photo`);
    await see(page, "The server cannot store files.");
    bucket.denied.delete(town.id);
    await see(page, "Everything has been sent.");
    assert.equal((await town.order(order)).proof.complete, true);
  });

  test("a file that a proxy refuses can be saved, and then deleted", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana", { requiredProof: { photo: true } });
    const prepare = (context) => context.route("**/photos", (route) => route.fulfill({ status: 413, body: "<html>" }));
    const { page } = await town.phoneOf("ana", { prepare });
    await deliver(page, order);
    await pressAll(page, "Unsent", "More");
    const [copy] = await Promise.all([page.waitForEvent("download"), page.getByText("Save a copy").click()]);
    assert.match(copy.suggestedFilename(), new RegExp(`^${order.number}-.*\\.jpe?g$`));
    await press(page, "Delete it");
    await see(page, "Everything has been sent.");
  });

  test("what was queued before a suspension arrives, and the rest waits for reinstatement", async (t) => {
    const town = await newTown(t);
    const [early, late] = [await town.give("ana", allProof), await town.give("ana")];
    for (const step of ["pickUp", "depart"]) await town.run("ana", { [step]: { orderId: late.id } });
    const { page, network } = await town.phoneOf("ana");
    network.become("cut");
    await pressAll(page, "Offline", "Go online");
    await press(cardOf(page, early), "Arrived");
    await deliver(page, early);
    await town.api("couriers/ana:suspend", { reason: "under review" });
    await press(cardOf(page, late), "Deliver");
    await handOver(page, late);

    network.become("good");
    await see(page, "You are suspended");
    await until("the claim's files", async () => (await town.order(early)).proof.files.length === 2);
    assert.equal((await town.order(early)).claims[0].steps.length, 3);
    await see(page, "Waiting to send: 2");
    assert.equal((await town.order(late)).state, "ORDER_STATE_IN_TRANSIT");

    await town.api("couriers/ana:reinstate", {});
    await town.reaches(late, "DELIVERED");
    await page.getByRole("button", { name: "Online" }).waitFor();
  });

  test("a delivery counts from when it was made, even on a phone whose clock is an hour out", async (t) => {
    const town = await newTown(t);
    const prepare = (context) => context.clock.setSystemTime(Date.now() - 3_600_000);
    const { page, network } = await town.phoneOf("ana", { prepare });
    const promisedTime = new Date(Date.now() + 20_000);
    const order = await town.give("ana", { promisedTime });
    for (const step of ["pickUp", "depart"]) await town.run("ana", { [step]: { orderId: order.id } });
    await page.getByRole("button", { name: "Deliver" }).waitFor();
    network.become("cut");
    await page.reload();
    await pressAll(page, "Deliver", "Confirm delivery");
    await see(page, "Waiting to send: 1");
    const made = Date.now();
    await until("the promised time to pass", () => Date.now() > promisedTime);

    network.become("good");
    await town.reaches(order, "DELIVERED");
    const { token } = await town.api(`orders/${order.id}:createTrackingLink`, {});
    const { finishTime } = await rig.api("tracking", undefined, { token });
    assert.ok(Math.abs(Date.parse(finishTime) - made) < 5000, `it shows ${finishTime}`);
    assert.equal((await town.api("reports/days")).days[0].onTime, 1);
    assert.deepEqual((await town.order(order)).attention, []);
  });

  test("with no network the app opens with its jobs and its queue, which an update and a new link keep", async (t) => {
    const town = await newTown(t, {}, { dispatcherPhone: "+86 10 5555 0100" });
    const order = await town.give("ana", { requiredProof: { photo: true } });
    const { page, network } = await town.phoneOf("ana");
    network.become("silent");
    await pressAll(page, "Picked up", "Set off", "Deliver");
    await takePhoto(page);
    await page.reload();
    await press(page, "Confirm delivery");
    network.become("cut");
    await page.reload();
    await see(page, "No connection. Waiting to send: 4");
    assert.equal(await page.getByLabel("Call the dispatcher").getAttribute("href"), "tel:+861055550100");

    // The browser's own interception lets a call through if its page is reloaded meanwhile.
    network.become("filesOnly");
    network.suffixes["/courier/worker.js"] = "\n// A later build.";
    await page.evaluate(async () => {
      const replaced = new Promise((resume) => navigator.serviceWorker.addEventListener("controllerchange", resume));
      await (await navigator.serviceWorker.ready).update();
      await replaced;
    });
    await page.goto(network.base + (await town.link("ana")));
    await page.reload();
    await see(page, "Waiting to send: 4");
    network.become("good");
    await allIsSent(page);
    assert.equal((await town.order(order)).proof.complete, true);
  });

  test("another courier on the same phone sends none of the first one's steps", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana");
    const { page, network } = await town.phoneOf("ana");
    network.become("cut");
    await pressAll(page, "Picked up", "Set off");
    await page.goto(network.base + (await town.link("bo")));
    network.become("good");
    await see(page, "Courier bo");
    await allIsSent(page);
    assert.equal((await town.order(order)).state, "ORDER_STATE_ASSIGNED");

    await press(page, "Settings");
    await page.getByLabel("Paste a sign-in link").fill(`Your link: ${network.base}${await town.link("ana")} Thanks`);
    await press(page, "Use this link");
    await town.reaches(order, "IN_TRANSIT");
  });

  test("a stream that a proxy ends with no error is opened again", async (t) => {
    const town = await newTown(t);
    const prepare = (context) => context.route("**/work:watch", (route) => route.fulfill({ body: "" }), { times: 2 });
    const { page } = await town.phoneOf("ana", { prepare });
    await cardOf(page, await town.give("ana")).waitFor();
  });

  test("a phone whose storage is full says so, and still sends", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana", { requiredProof: { photo: true } });
    const { page, network } = await town.phoneOf("ana");
    await cardOf(page, order).waitFor();
    await page.evaluate(() => {
      IDBObjectStore.prototype.put = () => {
        throw new DOMException("full", "QuotaExceededError");
      };
    });
    network.become("cut");
    await deliver(page, order);
    await see(page, "The phone could not save this.");
    network.become("good");
    await until("the photo", async () => (await town.order(order)).proof.complete);
    await town.reaches(order, "DELIVERED");
  });

  test("a queue that the first release stored is shown with no network, and then sent", async (t) => {
    const town = await newTown(t);
    const order = await town.give("ana", { pickup: { point: center }, requiredProof: { photo: true } });
    const orderId = order.id;
    const time = new Date().toISOString();
    const kept = {
      state: await town.callAs("ana", "work"),
      proof: [`${orderId} photos`],
      queue: [
        { id: "1", command: { pickUp: { orderId }, id: "a", time } },
        { id: "2", command: { depart: { orderId }, id: "b", time } },
        { id: "3", upload: { orderId, folder: "photos", dataUrl: "data:image/jpeg;base64,/9j/4A==" } },
      ],
    };
    const localStorage = Object.entries(kept).map(([name, value]) => ({
      name: `courierd.courier.${town.id}.ana.${name}`,
      value: JSON.stringify(value),
    }));
    const storageState = { cookies: [], origins: [{ origin: `http://${rig.address}`, localStorage }] };
    const prepare = (context) => context.route("**/v1/**", (route) => route.abort());
    const page = await rig.page(await town.link("ana"), { viewport: phone, storageState, prepare });
    t.after(() => page.context().close());
    await pressAll(page, "Deliver", "Confirm delivery");
    await see(page, "Waiting to send: 4");
    await page.context().unrouteAll();
    await allIsSent(page);
    const { state, proof } = await town.order(order);
    assert.deepEqual([state, proof.complete], ["ORDER_STATE_DELIVERED", true]);
    assert.doesNotMatch(await page.evaluate(() => Object.keys(localStorage).join()), /queue/);
  });
});
