// Signing in and out, roles, and a person's own account.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { after, afterEach, before, test } from "node:test";
import { checkScreen, confirm, fill, Office, password, visit } from "./office.mjs";
import { freePorts } from "./programs.mjs";
import { Provider } from "./provider.mjs";
import { center, press, see, until } from "./rig.mjs";

const office = new Office();
const provider = new Provider();
let mail;

before(async () => {
  mail = await office.programs.mailpit(await freePorts(2));
  await office.open("serve", `--smtp=${mail.smtp}`, "--mail-from=desk@example.com", ...(await provider.open()));
  office.proxies.push(provider.host);
});
afterEach(() => office.tidy());
after(async () => {
  provider.close();
  await office.close();
});

const signedOut = (page) => page.getByRole("heading", { name: "Sign in" }).waitFor();

async function menuOf(page) {
  await page.getByRole("link", { name: "My account" }).waitFor();
  return page.locator(".masthead a").allTextContents();
}

async function signIn(page, email, typed) {
  await page.getByLabel("Email").first().fill(email);
  await fill(page, "Password", typed);
  await press(page, "Sign in");
}

/** RFC 6238, so many steps of 30 seconds from now. */
function codeOf(secret, steps) {
  const bits = [...secret].map((letter) =>
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, 0),
  );
  const key = Buffer.from(
    bits
      .join("")
      .match(/.{8}/g)
      .map((byte) => Number.parseInt(byte, 2)),
  );
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 30_000) + steps, 4);
  const hash = createHmac("sha1", key).update(counter).digest();
  return String((hash.readUInt32BE(hash[19] & 15) & 0x7fffffff) % 1_000_000).padStart(6, 0);
}

test("an invited person gets in, and a new role and disabling reach both their tabs", async () => {
  const city = await office.newCity();
  const boss = await (await city.hire("admin")).open();
  await visit(boss, "People");
  await press(boss, "Invite somebody");
  await fill(boss, "Email", "new@example.com");
  await checkScreen(boss, "invite");
  await press(boss, "Invite");
  await see(boss, "It has been mailed to new@example.com.");
  const link = await boss.getByLabel("Link", { exact: true }).inputValue();
  await boss.keyboard.press("Escape");

  const tab = await office.page(link, { colleague: true });
  await see(tab, "whose role is Dispatcher");
  await checkScreen(tab, "accept-invite");
  await fill(tab, "New password", password);
  await press(tab, "Save and sign in");
  await see(tab, "No order is under way");
  const otherTab = await office.tab(tab.context(), tab.url());
  await see(otherTab, "No order is under way");

  const person = boss.getByRole("listitem").filter({ hasText: "new@example.com" });
  await press(person, "Edit");
  await boss.getByLabel("Role").selectOption("Finance");
  await press(boss, "Save");
  for (const page of [tab, otherTab]) await page.getByRole("heading", { name: "Reports" }).waitFor();
  assert.deepEqual(await menuOf(tab), [
    "Reports",
    "Orders",
    "Finance",
    "Couriers",
    "Merchants",
    "Settings",
    "Changes",
    "My account",
  ]);

  await confirm(person, "Disable");
  await Promise.all([signedOut(tab), signedOut(otherTab), see(person, "Disabled")]);
  await checkScreen(boss, "people");
  await tab.goto(link);
  await see(tab, "This link has been used");
});

test("a person adds an authenticator, changes their password, and signs out of every tab", async () => {
  const city = await office.newCity();
  const { email, open } = await city.hire("dispatcher");
  const elsewhere = await open({ colleague: true });
  const desk = await office.page("/console/");
  await signIn(desk, email, "not the right one");
  await see(desk, "The email address or the password is wrong.");
  await checkScreen(desk, "sign-in");
  await signIn(desk, email, password);
  await visit(desk, "My account");
  await press(desk, "Add an authenticator");
  await fill(desk.getByRole("dialog"), "Password", password);
  await press(desk, "Continue");
  const secret = await desk.locator(".secret").textContent();
  await desk.getByLabel(/^Code/).fill(codeOf(secret, 0));
  await checkScreen(desk, "authenticator");
  await press(desk, "Turn on");
  await see(desk, "Remove the authenticator");
  await fill(desk, "Current password", password);
  await fill(desk, "New password", `${password} anew`);
  await press(desk, "Change password");
  await Promise.all([see(desk, "Your password is changed."), signedOut(elsewhere)]);
  await checkScreen(desk, "account");

  await visit(desk, "Settings");
  await fill(desk, "Jobs at once", "7");
  const otherTab = await office.tab(desk.context(), desk.url());
  await press(otherTab, "Sign out");
  await signedOut(desk);
  await signIn(desk, email, `${password} anew`);
  await desk.getByLabel(/^Code/).fill(codeOf(secret, 1));
  await press(desk, "Sign in");
  assert.equal(await desk.getByLabel("Jobs at once").inputValue(), "3", "the draft ended with the session");
  await visit(otherTab, "My account");
  await confirm(otherTab, "Sign out everywhere", otherTab);
  await signedOut(desk);
});

test("a forgotten password is reset by mail, and a provider signs in only those who are invited", async () => {
  const { email } = await (await office.newCity()).hire("finance");
  const read = async (path) => (await fetch(`${mail.api}/${path}`)).json();
  const desk = await office.page("/console/");
  await desk.getByText("I forgot my password").click();
  await desk.locator("details").getByLabel("Email").fill(email);
  await press(desk, "Send me a link");
  await see(desk, "a link is on its way");
  await until(
    "the reset after the invitation",
    async () => (await read(`search?query=${email}`)).messages.length === 2,
  );
  await desk.goto(/http\S+#invite=\S+/.exec((await read("message/latest")).Text)[0]);
  await fill(desk, "New password", `${password} again`);
  await press(desk, "Save and sign in");
  await press(desk, "Sign out");

  provider.email = "stranger@example.com";
  await press(desk, "Sign in with Example");
  await see(desk, "You have no account here.");
  provider.email = email;
  await press(desk, "Sign in with Example");
  await desk.getByRole("heading", { name: "Reports" }).waitFor();
  assert.equal(new URL(desk.url()).search, "");
});

test("a viewer has nothing to press, and a merchant's person has only their own", async () => {
  const city = await office.newCity();
  await city.api("merchants", { id: "shop", displayName: "Corner shop" });
  await city.api("couriers", { id: "c", displayName: "Rider c" });
  await city.api("apiKeys", { merchantId: "shop", displayName: "The till" });
  const order = await city.api("orders", { pickup: { point: center }, dropoff: { point: { ...center, lat: 39.91 } } });
  const viewer = await (await city.hire("viewer")).open();
  const buttons = () => viewer.getByRole("main").getByRole("button").allTextContents();
  await viewer.getByRole("link", { name: order.number }).click();
  await see(viewer, "Promised");
  // The first is the count of late orders, which only filters the queue.
  assert.deepEqual(await buttons(), ["0", "×", "Timeline", "Why", "Money", "Proof", "Messages", "Origin"]);
  for (const [screen, text, expected] of [
    ["Couriers", "Rider c", []],
    ["Merchants", "Corner shop", []],
    ["Settings", "is in use", []],
  ]) {
    await visit(viewer, screen);
    await see(viewer, text);
    assert.deepEqual(await buttons(), expected, screen);
  }

  const shop = await (await city.hire("merchant", { merchantId: "shop" })).open();
  await shop.waitForURL(/\/merchant\//);
  await shop.getByRole("link", { name: "My business" }).click();
  await confirm(shop.getByRole("listitem").filter({ hasText: "The till" }), "Revoke");
  await see(shop, "Ended");
});
