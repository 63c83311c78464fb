// The board's early warning: a count of the orders that will be late, and a notice of the new ones.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BoardOrder } from "../../api/types.gen";
import { remember, stored } from "../../shared/storage";
import { t } from "../../shared/text";
import { Button, Notice } from "../../shared/ui";
import { cityId, go } from "../state";
import { type Board, board } from "./feed";
import { LateWatch } from "./late-watch";

const ordersNamed = 3;

/** Whether the queue lists only the orders that will be late. */
export const onlyLate = signal(false);

export const lateOrders = ({ orders }: Board): BoardOrder[] => [...orders.values()].filter((one) => one.willBeLate);

function showLate(): void {
  onlyLate.value = true;
  // In a narrow window, an open order hides the queue.
  go("board");
}

export function showAll(): void {
  onlyLate.value = false;
}

export function LateCount({ of }: { of: Board }): JSX.Element {
  const count = lateOrders(of).length;
  return (
    <Button
      kind={count > 0 ? "link count bad" : "link count"}
      title={t("Running late: {0}. Show only these", count)}
      pressed={onlyLate.value}
      onClick={onlyLate.value ? showAll : showLate}
    >
      {count}
    </Button>
  );
}

export function LateWarning(): JSX.Element | null {
  const [watch] = useState(() => new LateWatch());
  const [, setDismissed] = useState<string[]>();
  const current = board.value;
  if (!current) return null;
  // The browser keeps them, so that neither a reload nor another tab warns of them again.
  const key = `lateAcknowledged.${cityId()}`;
  const acknowledged = stored<string[]>(key, []).filter((id) => current.orders.has(id));
  watch.see([...current.orders.values()], current.time, new Set(acknowledged));
  const { warned } = watch;
  if (warned.length === 0) return null;
  const dismiss = (): void => {
    remember(key, [...acknowledged, ...warned]);
    watch.dismiss(current.time);
    setDismissed(warned);
  };
  return (
    <div class="late-warning">
      <Notice tone="warn">
        <span class="row">
          <b>{t("Will be late:")}</b>
          {warned.slice(0, ordersNamed).map((id) => (
            <a key={id} href={`#/board/${id}`}>
              {current.orders.get(id)?.number}
            </a>
          ))}
          {warned.length > ordersNamed && (
            <Button kind="link" onClick={showLate}>
              {t("and {0} more", warned.length - ordersNamed)}
            </Button>
          )}
        </span>
        <Button onClick={dismiss}>{t("Understood")}</Button>
      </Notice>
    </div>
  );
}
