// Couriers and their shifts, settings, tariffs and zones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { closed, comeBack, dialogOf, fileOf, goTo, newCity, north, reads } from "./desk.mjs";
import { checkScreen, confirm, fill, password, visit } from "./office.mjs";
import { center, phone, press, see, until } from "./rig.mjs";

const rowOf = (page, hasText) => page.getByRole("row").filter({ hasText });

test("couriers are imported after a preview, found without accents, and taken offline", async () => {
  const city = await newCity({ id: "wl", displayName: "Wang Lei" });
  const desk = await city.open("dispatcher", "couriers");
  await press(desk, "Import a list");
  const file = desk.locator("input[type=file]");
  await file.setInputFiles(fileOf("list.csv", "name,vehicle\nJosé Peña,rocket\n"));
  await see(dialogOf(desk), /line 2/i);
  await file.setInputFiles(fileOf("list.csv", "name,phone\nJosé Peña,555 0100\nWang Lei,555 0101\n"));
  await see(desk, "New: 1. Changed: 1. Unchanged: 0.");
  await checkScreen(desk, "import");
  assert.equal((await city.api("couriers")).couriers.length, 1);
  await press(desk, "Import");
  await closed(desk);
  await fill(desk, "Find a courier", "PENA");
  await reads(desk.locator("tbody"), /^José Peña Offline[^W]*$/);

  await fill(desk, "Find a courier", "５５５-0101");
  await city.signOn("wl");
  await comeBack(desk);
  await reads(desk.locator("tbody"), /^Wang Lei (Online|Not connected)/);
  await desk.getByRole("link", { name: "Wang Lei" }).click();
  await press(desk, "Sign-in link");
  await press(desk, "Open");
  await see(desk, "disconnects the courier's own phone");
  assert.equal(desk.context().pages().length, 1);
  await press(dialogOf(desk), "Close");
  await checkScreen(desk, "couriers");
  await press(desk, "Take offline");
  await press(dialogOf(desk), "Take offline");
  await closed(desk);
  await reads(desk.locator("tbody"), /^Wang Lei Offline/);
  await goTo(desk, "couriers/shifts");
  await see(desk, /^worked 0:0\d$/);
});

test("a week is planned on the city's clock and copied, around a colleague's shift", async () => {
  const city = await newCity({ id: "jp", displayName: "José Peña" }, { id: "wl", displayName: "Wang Lei" });
  const [desk, viewer] = await Promise.all([
    city.open("dispatcher", "couriers/shifts"),
    city.open("viewer", "couriers/shifts", { colleague: true, viewport: phone }),
  ]);
  await press(desk, /Add a shift: José Peña, Monday/);
  await fill(desk, "From", "20:00");
  await fill(desk, "To", "02:30");
  await dialogOf(desk).getByLabel("Sunday").check();
  await checkScreen(desk, "shift");
  await press(desk, "Save");
  await reads(rowOf(desk, "José"), /José Peña 13:00 0:00 20:00–02:30/);
  await press(desk, /Add a shift: José Peña, Tuesday/);
  await fill(desk, "From", "02:00");
  await press(desk, "Save");
  await see(desk, /This overlaps their shift of Monday.*20:00–02:30/);
  await fill(desk, "From", "09:00");
  await press(desk, "Save");
  await closed(desk);
  await checkScreen(desk, "shifts");
  await comeBack(viewer);
  await reads(rowOf(viewer, "José"), /José Peña 21:00/);
  assert.equal(await viewer.locator("table button").count(), 0);
  await checkScreen(viewer, "shifts-phone");

  const day = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
  const [monday] = (await city.api(`shifts?startDate=${day(-8)}&endDate=${day(8)}`)).planned;
  assert.match(monday.startTime, /T12:00:00Z$/);
  const later = (hours) => new Date(Date.parse(monday.startTime) + (7 * 24 + hours) * 3_600_000).toISOString();
  await city.api("shifts:plan", { add: [{ courierId: "jp", startTime: later(-1), endTime: later(1) }] });
  await press(desk, "Week after");
  await press(desk, "Copy the week before");
  await see(desk, /Shifts to add: 2\. Left out.*: 1\./);
  await press(desk, "Copy");
  await reads(rowOf(desk, "José"), /José Peña 16:30 0:00 19:00–21:00/);
  await press(desk, "19:00–21:00");
  await press(desk, "Remove");
  await reads(rowOf(desk, "José"), /José Peña 14:30/);
});

test("a draft keeps a colleague's change to another rung, and an old version is restored", async () => {
  const city = await newCity({ id: "jp", displayName: "José Peña" });
  const first = await city.api("settings");
  const [desk, other] = await Promise.all([
    city.open("dispatcher", "settings"),
    city.open("admin", "settings", { colleague: true }),
  ]);
  await desk.getByLabel("Radius (m)").first().fill("2500");
  await desk.getByLabel("Refuse orders for merchants").check();
  await other.getByLabel("Tip (%)").last().fill("45");
  await fill(other, "Jobs at once", "2");
  await press(other, "+ Rung");
  await other.getByRole("button", { name: "Remove" }).nth(-2).click();
  await press(other, "Apply");
  await see(other, "Version 2 is in use.");
  await comeBack(desk);
  await see(desk, "3 → 2");
  await checkScreen(desk, "settings");
  await press(desk, "Apply");
  await see(desk, "Version 3 is in use.");
  const { ladder, loadLimit } = await city.api("settings");
  assert.deepEqual([ladder[0].radiusMeters, ladder.at(-1).tipPercent, loadLimit], [2500, 45, 2]);
  await assert.rejects(city.place({ merchantId: "stranger" }), /stranger/);

  const overrides = { rules: [{ name: "lunch", startTime: "11:00", endTime: "13:00", settings: { loadLimit: 4 } }] };
  await city.patch("settings", { badWeather: true, overrides });
  await goTo(desk, "settings/history");
  await see(desk, `Version 2 admin ${city.id}`);
  await desk.getByRole("button", { name: "Restore" }).last().click();
  await reads(dialogOf(desk), /Jobs at once 2 → 3.*Rung 1 · Radius \(m\) 2500 →/);
  await checkScreen(desk, "restore");
  await press(dialogOf(desk), "Restore");
  await closed(desk);
  assert.deepEqual(await city.api("settings"), { ...first, version: 5, badWeather: true });
});

test("a trial counts late and undelivered orders, and the draft ends with signing out", async () => {
  const city = await newCity({ id: "jp", displayName: "José Peña" });
  await city.signOn("jp");
  await city.place({ pickup: { point: north }, dropoff: { point: center } });
  const desk = await city.open("dispatcher", "settings");
  await fill(desk, "Default promise (s)", "60");
  await press(desk, "Try on today so far");
  await reads(rowOf(desk, "On time"), /100% 0%/);
  await reads(rowOf(desk, "Not delivered"), /0 0/);
  await desk.getByLabel("Planner").selectOption("Best score");
  for (const radius of await desk.getByLabel("Radius (m)").all()) await radius.fill("100");
  await press(desk, "Try on today so far");
  await see(desk, "Orders that the draft fails to deliver: 1 more.");
  await rowOf(desk, "Click to door").locator(".bad").waitFor();
  await checkScreen(desk, "trial");

  await fill(desk, "Jobs at once", "0");
  await press(desk, "Apply");
  await see(desk, /^Enter a value from 1 to/);
  await desk.locator("[name=loadLimit]:focus").waitFor();
  const { email } = await city.hire("admin");
  await press(desk, "Sign out");
  await fill(desk, "Email", email);
  await fill(desk, "Password", password);
  await press(desk, "Sign in");
  await visit(desk, "Settings");
  await see(desk, "Version 1 is in use.");
  assert.equal(await desk.getByLabel("Jobs at once").inputValue(), "3");
});

test("a copy of a timed tariff still ends, new tiers are valid, and ending one says what follows", async () => {
  const city = await newCity();
  const forCars = { kind: "TARIFF_KIND_FARE", vehicle: "VEHICLE_CAR", reason: "cars" };
  const endTime = `${new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10)}T04:00:00Z`;
  await city.api("tariffs", { ...forCars, baseFare: "20" });
  await city.api("tariffs", { ...forCars, baseFare: "30", endTime });
  const desk = await city.open("finance", "settings/tariffs");
  await desk.getByRole("button", { name: "Edit a copy" }).first().click();
  await see(desk, /from now until .*12:00/);
  const adders = await desk.getByRole("button", { name: /^\+ / }).all();
  for (const button of [...adders, ...adders]) await button.click();
  await fill(desk, "Reason", "tiers");
  await checkScreen(desk, "tariffs");
  await press(desk, "Publish as a new version");
  await see(desk, "from version 5");
  const [copy] = (await city.api("tariffs")).tariffs;
  const counts = [copy.distanceTiers.length, copy.weightTiers.length, copy.timeFactors.length];
  assert.deepEqual([copy.endTime, counts], [endTime, [2, 3, 2]]);

  await press(desk, "End");
  await see(desk, /Version 4, of .* takes its place/);
  await desk.getByLabel("Also end the older versions").check();
  await see(desk, /Version 1, of .* from ¥30 to ¥10/);
  await press(dialogOf(desk), "End");
  await until("the plain fare", async () => (await city.place({ vehicle: "VEHICLE_CAR" })).tariffVersion === 1);
});

test("districts stay apart, and deleting the last zone says that it opens the city", async () => {
  const city = await newCity();
  const district = (barrio, west) => {
    const corners = [
      [west, 39.8],
      [west + 0.1, 39.8],
      [west + 0.1, 40],
      [west, 39.8],
    ];
    return { type: "Feature", properties: { barrio }, geometry: { type: "Polygon", coordinates: [corners] } };
  };
  const features = [district("Oeste", 116.3), district("Este", 116.4)];
  const desk = await city.open("dispatcher", "settings/zones");
  const file = fileOf("districts.geojson", JSON.stringify({ type: "FeatureCollection", features }));
  await desk.locator("input[type=file]").setInputFiles(file);
  await see(desk, "The file has several shapes.");
  await desk.getByLabel("Name the zones by").selectOption("barrio (Oeste)");
  await reads(desk.locator("form"), /Oeste New zone Este New zone.*Orders outside them will be refused/);
  await checkScreen(desk, "zones");
  assert.deepEqual((await city.api("zones")).zones, []);
  await press(desk, "Upload");
  await press(rowOf(desk, "Oeste"), "Delete");
  await press(dialogOf(desk), "Delete");
  await closed(desk);
  await press(desk, "Delete");
  await see(desk, /This is the last zone\. Without it, orders are taken anywhere within \d/);
});

test("an admin imports a list, and a dispatcher then takes an order by address", async () => {
  const city = await newCity();
  await city.api("merchants", { id: "shop", displayName: "Bakery", pickup: { point: center } });
  const desk = await city.open("admin", "settings/addresses");
  const list = "LON;LAT;NUMBER;STREET\n116,41;39,91;7;Mill Road\n2,35;48,85;1;Rue Haute\n";
  await desk.locator("[type=file]").setInputFiles(fileOf("a.csv", list));
  await press(desk, "Upload");
  await see(desk, "Left out: 1 beyond the city's area");
  await see(desk, "Addresses: 1,");
  await checkScreen(desk, "settings-addresses");

  await visit(desk, "Board");
  await desk.getByRole("link", { name: "New order" }).click();
  for (const end of [0, 1]) {
    await desk
      .getByLabel("Address", { exact: true })
      .nth(end)
      .fill(end ? "7 mill rd, flat 2" : "geo:39.9,116.4");
    await desk.getByRole("button", { name: "Find by address" }).nth(end).click();
    await desk.getByRole("button", { name: "Use this place" }).waitFor();
    await checkScreen(desk, "find-address");
    await press(desk, "Use this place");
  }
  await see(desk, /arrives \d/);
  await checkScreen(desk, "new-order-by-address");
  await press(desk, "Place order");
  await press(desk, "Messages");
  await see(desk, "Nothing is sent by itself here.");
  const [{ dropoff }] = (await city.api("orders")).orders;
  assert.deepEqual([dropoff.address, dropoff.point.lat], ["7 mill rd, flat 2", 39.91]);

  await visit(desk, "Merchants");
  await desk.getByRole("link", { name: "Bakery" }).click();
  await press(desk, "Suspend");
  await fill(desk, "Reason", "Unpaid since May");
  await press(desk.getByRole("dialog"), "Suspend");
  await see(desk, "Suspended: Unpaid since May");
  await checkScreen(desk, "merchant-suspended");
  await confirm(desk.locator("main"), "Reinstate");
  await until("the merchant's return", async () => !(await city.api("merchants/shop")).suspended);
});

test("an admin edits a message's text, and a colleague's change meanwhile stays", async () => {
  const city = await newCity();
  const desk = await city.open("admin", "settings/messages");
  await desk.getByLabel("Language of the texts").selectOption("es");
  await fill(desk, "Delivered", "Listo, {nmae}");
  await fill(desk, "Country of phone numbers", "co");
  await press(desk, "Save");
  await see(desk, "It may have: {name}, {number}");
  await checkScreen(desk, "settings-messages");

  await city.patch("contactSettings", { pinMoveMeters: 50 });
  await comeBack(desk);
  await see(desk, "200 → 50");
  await fill(desk, "Delivered", "Listo, {name}");
  await press(desk, "Save");
  await see(desk, "Saved");
  const { templates, phoneRegion, pinMoveMeters } = await city.api("contactSettings");
  const edited = templates.filter(({ text }) => text.startsWith("Listo"));
  assert.deepEqual([edited.map(({ language }) => language), phoneRegion, pinMoveMeters], [["es"], "CO", 50]);
});
