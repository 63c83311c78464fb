// Decides which orders to warn a dispatcher of, before they miss their promise.
import type { BoardOrder } from "../../api/types.gen";

// An estimate may hover about its promise. It must stay past it for this long to bring a warning,
const settleMs = 3000;
// and be clear of it for this long to end one.
const recoverMs = 30_000;
// In a rush, the orders of this long are told together.
const quietMs = 30_000;

type Watched = Pick<BoardOrder, "id" | "willBeLate" | "promisedTime">;

export class LateWatch {
  /** The IDs of the orders that the warning names, oldest first. */
  warned: string[] = [];
  /** Whether each order will be late, and since when that has been so. */
  #spells = new Map<string, { late: boolean; since: number }>();
  #quietUntil = 0;

  /** Takes the board's orders at one time. Those that the dispatcher has acknowledged are never told again. */
  see(orders: Watched[], time: number, acknowledged: Set<string>): void {
    // One that has missed its promise is past warning of.
    const open = orders.filter(
      ({ id, promisedTime }) => !acknowledged.has(id) && Date.parse(promisedTime ?? "") > time,
    );
    const before = this.#spells;
    this.#spells = new Map(
      open.map(({ id, willBeLate: late }) => {
        const spell = before.get(id);
        return [id, spell?.late === late ? spell : { late, since: time }];
      }),
    );

    this.warned = this.warned.filter((id) => {
      const spell = this.#spells.get(id);
      return spell && (spell.late || time - spell.since < recoverMs);
    });
    if (time < this.#quietUntil) return;

    const settled = [...this.#spells].filter(([, { late, since }]) => late && time - since >= settleMs);
    const all = new Set([...this.warned, ...settled.map(([id]) => id)]);
    if (all.size > this.warned.length) this.#quietUntil = time + quietMs;
    this.warned = [...all];
  }

  /** Ends the warning, and holds the next one back for a while. */
  dismiss(time: number): void {
    this.warned = [];
    this.#quietUntil = time + quietMs;
  }
}
