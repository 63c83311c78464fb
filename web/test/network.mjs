// A phone's network: a proxy in front of the server that can be made bad. It also puts the server under a prefix.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const prefix = "/dispatch";

/**
 * Its condition is one of these.
 * good.
 * cut: every connection is closed.
 * filesOnly: the app's own files arrive, and calls of the API are cut.
 * silent: calls hang, as they do in a lift.
 * slow: each call waits before it is passed on, and again before its answer.
 * deaf: the server gets each call, and the phone gets no answer.
 * captive: a sign-in page of the network's own answers every call.
 */
export class Network {
  condition = "good";
  /** The conditions that calls have met. */
  met = new Set();
  /** Text to add to the end of answers, by path. */
  suffixes = {};
  #server = createServer((incoming, outgoing) => this.#pass(incoming, outgoing));

  constructor(rig) {
    this.rig = rig;
  }

  async open() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const address = `127.0.0.1:${this.#server.address().port}`;
    this.rig.proxies.push(address);
    this.base = `http://${address}${prefix}`;
    return this;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  become(condition) {
    this.condition = condition;
    if (condition !== "good" && condition !== "slow") this.#server.closeAllConnections();
  }

  async #pass(incoming, outgoing) {
    const { condition } = this;
    this.met.add(condition);
    if (condition === "silent") return undefined;
    if (condition === "cut") return outgoing.destroy();
    if (condition === "filesOnly" && incoming.url.startsWith(`${prefix}/v1/`)) return outgoing.destroy();
    if (condition === "captive") return outgoing.end("<html>Welcome. Please sign in.</html>");
    if (!incoming.url.startsWith(`${prefix}/`)) return outgoing.writeHead(404).end();
    if (condition === "slow") await sleep(400);
    if (outgoing.destroyed) return undefined;

    const path = incoming.url.slice(prefix.length);
    const suffix = this.suffixes[path];
    const { method } = incoming;
    const headers = suffix ? {} : incoming.headers;
    const onward = request(`http://${this.rig.address}${path}`, { method, headers, agent: false }, async (answer) => {
      if (condition === "deaf") return outgoing.destroy();
      if (condition === "slow") await sleep(400);
      if (!suffix) return answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      outgoing.writeHead(answer.statusCode, { "Content-Type": answer.headers["content-type"] });
      return outgoing.end(Buffer.concat([...(await answer.toArray()), Buffer.from(suffix)]));
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
    return incoming.pipe(onward);
  }
}
