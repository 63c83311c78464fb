// Merchants, cities and the change log, and through them what every screen of the console shares.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, afterEach, before, test } from "node:test";
import { checkScreen, confirm, fill, Office, visit } from "./office.mjs";
import { center, desktop, phone, press, see, until } from "./rig.mjs";

const office = new Office();
const pickup = { point: center, address: "1 Old Street" };
const trip = { pickup, dropoff: { point: { ...center, lat: 39.91 } } };

before(() => office.open("serve", "--allow-private-webhooks"));
afterEach(() => office.tidy());
after(() => office.close());

test("two people edit one merchant, one over a slow network, and the log says who did what", async () => {
  const city = await office.newCity();
  await city.api("merchants", { id: "shop", displayName: "Corner shop", pickup });
  const slow = await (await city.hire("dispatcher")).open({ slow: true });
  const quick = await (await city.hire("admin")).open({ colleague: true });
  for (const page of [slow, quick]) {
    await visit(page, "Merchants");
    await page.getByRole("link", { name: "Corner shop" }).click();
  }
  await see(slow, "Nothing has been changed.");
  await fill(slow, "Phone", "555 0100");
  await fill(quick, "Address", "2 New Street");
  await press(quick, "Save");
  await see(quick, "Saved");
  await slow.evaluate(() => dispatchEvent(new Event("focus")));
  await see(slow, "1 Old Street → 2 New Street");
  await checkScreen(slow, "merchant-changed");

  await visit(slow, "Couriers");
  await press(slow, "Keep editing");
  await press(slow, "Save");
  await see(slow, "Saved");
  assert.equal(await slow.locator(":focus").textContent(), "Save");
  const saved = (await city.api("merchants/shop")).pickup;
  assert.deepEqual([saved.address, saved.contact.phone], ["2 New Street", "555 0100"]);

  await visit(slow, "Changes");
  await see(slow, "1 Old Street → 2 New Street");
  await checkScreen(slow, "changes");
  await slow.getByLabel("Who").selectOption(`dispatcher ${city.id}`);
  assert.equal(await slow.getByText("2 New Street").count(), 0, "the last filter's rows are not shown under this one");
  await see(slow, /Pickup · Phone\s*– → 555 0100/);
  const today = new Date().toLocaleDateString("sv", { timeZone: "Asia/Shanghai" });
  await fill(slow, "To", today);
  await see(slow, "555 0100");
  await fill(slow, "To", new Date(Date.parse(today) - 86_400_000).toISOString().slice(0, 10));
  await see(slow, "No change matches.");
});

test("an order whose answer was lost, and which was then edited, is placed once", async () => {
  const city = await office.newCity();
  const desk = await (await city.hire("dispatcher")).open();
  await desk.getByRole("link", { name: "New order" }).click();
  await desk.locator("[name='pickup.point']").fill("39.9, 116.4");
  await desk.locator("[name='dropoff.point']").fill("39.91, 116.4");
  await fill(desk, "Reference", "first");
  await desk.keyboard.press("Enter");
  await see(desk, /arrives \d/);
  assert.deepEqual((await city.api("orders")).orders, [], "Enter placed it");
  await desk.route("**/orders", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press(desk, "Place order");
  await see(desk, "The server cannot be reached.");
  await fill(desk, "Reference", "second");
  await press(desk, "Place order");
  await see(desk, "Your earlier try did arrive");
  await checkScreen(desk, "new-order");
  await press(desk, "Keep the earlier one");
  await see(desk, "Promised");
  await checkScreen(desk, "order");
  assert.deepEqual(
    (await city.api("orders")).orders.map(({ reference }) => reference),
    ["first"],
  );

  await desk.route("**/v1/**", (route) => route.abort());
  await desk.evaluate(() => dispatchEvent(new Event("focus")));
  await see(desk, /^What is shown is as at/);
});

test("a dispatcher who is given another city stays in theirs, with their half-typed order", async () => {
  const city = await office.newCity();
  await office.api("cities", { id: "a-first", timeZone: "UTC", currency: "USD" });
  const dispatcher = await city.hire("dispatcher");
  const desk = await dispatcher.open();
  await desk.getByRole("link", { name: "New order" }).click();
  await fill(desk, "Reference", "half typed");
  await office.api(`accounts/${dispatcher.id}`, { cities: ["a-first", city.id] }, { method: "PATCH" });
  const choice = desk.locator(".masthead").getByLabel("City");
  await choice.getByRole("option", { name: "a-first" }).waitFor({ state: "attached" });
  assert.equal(await choice.inputValue(), city.id);
  assert.equal(await desk.getByLabel("Reference").inputValue(), "half typed");
});

test("a merchant, a courier, a person and a city are each added once, though the answer was lost", async () => {
  const city = await office.newCity();
  await city.api("couriers", { id: "taken", displayName: "Another" });
  const desk = await (await city.hire("admin", { city: "" })).open();
  await desk.locator(".masthead").getByLabel("City").selectOption(city.id);
  const dialog = desk.getByRole("dialog");
  async function sendUnanswered(button, form = dialog) {
    const loseAnswer = async (route) => {
      if (route.request().method() !== "POST") return route.fallback();
      await route.fetch();
      return route.abort();
    };
    await desk.route("**/v1/**", loseAnswer);
    await press(form, button);
    await see(form, "The server cannot be reached.");
    await desk.unroute("**/v1/**", loseAnswer);
  }

  await visit(desk, "Merchants");
  await press(desk, "Add a merchant");
  await fill(dialog, "Name of the business", "Bakry");
  await sendUnanswered("Add the merchant");
  await fill(dialog, "Name of the business", "Bakery");
  await press(dialog, "Add the merchant");
  await press(dialog, "Keep the earlier one");
  await dialog.waitFor({ state: "detached" });
  assert.equal((await city.api("merchants")).merchants.length, 1);

  await visit(desk, "Couriers");
  await press(desk, "Add courier");
  await fill(dialog, "ID", "taken");
  await fill(dialog, "Name", "Moto uno");
  await sendUnanswered("Save");
  await press(dialog, "Save");
  await see(dialog, "That already exists.");
  await fill(dialog, "ID", "free");
  await sendUnanswered("Save");
  await press(dialog, "Save");
  await desk.waitForURL(/today\/free$/);

  await visit(desk, "People");
  await press(desk, "Invite somebody");
  await fill(dialog, "Email", "Lost@example.com");
  await sendUnanswered("Invite");
  await press(dialog, "Invite");
  await press(dialog, "Make the link");
  assert.match(await dialog.getByLabel("Link", { exact: true }).inputValue(), /#invite=/);
  await desk.keyboard.press("Escape");

  await visit(desk, "Cities");
  await desk.getByRole("link", { name: "Add a city" }).click();
  await fill(desk, "Name of the city", "Quito");
  await fill(desk, "Its centre", "-0.18, -78.47");
  await desk.getByLabel("Currency").selectOption("USD");
  await sendUnanswered("Add the city", desk);
  await press(desk, "Add the city");
  await desk.getByLabel(/How far/).waitFor();
  assert.equal((await office.api("cities/quito/settings")).knownMerchantsOnly, true);
});

test("an admin gives a merchant a key and a webhook, and pages through its dead letters", async (t) => {
  let status = 400;
  const receiver = createServer((_, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
  t.after(() => receiver.close().closeAllConnections());
  await once(receiver, "listening");
  const city = await office.newCity();
  const desk = await (await city.hire("admin")).open();
  await visit(desk, "Merchants");
  await press(desk, "Add a merchant");
  await fill(desk, "Name of the business", "Café Sol");
  await desk.keyboard.press("Escape");
  await press(desk, "Keep editing");
  await fill(desk, "ID (optional)", "no spaces");
  await press(desk, "Add the merchant");
  await see(desk, "Use only plain letters");
  await desk.locator("[name=id]:focus").waitFor();
  await fill(desk, "ID (optional)", "");
  await press(desk, "Add the merchant");

  await press(desk, "New key");
  await fill(desk, "What it is for", "The till");
  await press(desk, "Make the key");
  const token = await desk.getByRole("textbox", { name: "API key" }).inputValue();
  await desk.keyboard.press("Escape");
  await press(desk, "Add a webhook");
  await fill(desk, "Web address", `http://127.0.0.1:${receiver.address().port}/`);
  await desk.getByLabel(/^Only these events/).fill("order.created");
  await press(desk.getByRole("dialog"), "Save");
  assert.match(await desk.getByRole("textbox", { name: "Signing secret" }).inputValue(), /^whsec_/);
  await desk.keyboard.press("Escape");
  await city.api("orders", trip, { token });
  await see(desk, "Dead letters: 1");
  await checkScreen(desk, "merchant");

  await Promise.all(Array.from({ length: 50 }, () => city.api("orders", trip, { token })));
  await press(desk, "Showing 50. Show more");
  await until("every letter", async () => (await desk.locator("tbody tr").count()) === 51);
  status = 200;
  await confirm(desk, "Replay all", desk);
  await see(desk, "Dead letters: 0");
});

test("an admin edits and switches cities, and every screen fits a phone, in Spanish and the dark", async () => {
  const [city, other] = [await office.newCity(), await office.newCity()];
  await other.api("merchants", { id: "shop", displayName: "Tienda", pickup });
  await other.api("couriers", { id: "c", displayName: "Moto uno" });
  const admin = await city.hire("admin", { cities: [other.id] });
  const desk = await admin.open({ viewport: phone, locale: "es-CO", colorScheme: "dark" });
  await visit(desk, "Ciudades");
  const entry = desk.getByRole("listitem").filter({ hasText: other.id });
  await press(entry, "Editar");
  await fill(desk, "Nombre de la ciudad", "Medellín");
  await press(desk, "Guardar");
  await see(entry, "Medellín");
  await press(entry, "Cambiar a ella");
  await visit(desk, "Comercios");
  await see(desk, "Tienda");
  await press(desk, "Menú");
  await checkScreen(desk, "phone-menu");
  const names = await desk.locator(".masthead a").allTextContents();
  await press(desk, "Menú");
  assert.equal(names.length, 14);
  for (const [index, name] of names.entries()) {
    await visit(desk, name);
    await checkScreen(desk, `phone-${index}`);
  }
  await visit(desk, "Ajustes");
  for (const section of ["tariffs", "zones", "city", "history"]) {
    await desk.locator(`a[href="#/settings/${section}"]`).click();
    await checkScreen(desk, `phone-${section}`);
  }

  await desk.setViewportSize(desktop);
  const tops = await desk.locator(".masthead a").evaluateAll((links) => links.map((link) => link.offsetTop));
  assert.equal(new Set(tops).size, 1, "the menu wraps on a laptop");
});
