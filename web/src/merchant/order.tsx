// What a merchant can do to one order.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Order } from "../api/types.gen";
import { targetOf } from "../console/board/acting";
import { useWrite } from "../console/kit/write";
import { go, route } from "../console/state";
import { OrderDetails } from "../sender/order-details";
import { awaitsConfirming, awaitsPickup } from "../sender/orders";
import { now } from "../shared/hooks";
import { t, when } from "../shared/text";
import { Button, Problem } from "../shared/ui";
import { ConfirmOrReject } from "./confirming";

const tenMinutesMs = 600_000;

/** Tells dispatch when the goods will be ready, so that a courier neither waits nor comes late. */
export function Readiness({ order }: { order: Order }): JSX.Element | null {
  const writing = useWrite();
  const [saidAt, setSaidAt] = useState(0);
  if (!awaitsPickup(order)) return null;
  const readyAt = Date.parse(order.readyTime ?? "");
  // A time that has merely passed is still a forecast, to which dispatch adds this kitchen's usual lateness.
  const isReady = readyAt <= Date.parse(order.createTime ?? "") || readyAt === saidAt;
  const move = (time: number): Promise<void> => {
    const body = { readyTime: new Date(time).toISOString() };
    return writing.run(() => call("UpdateOrder", { ...targetOf(order), body }));
  };
  const sayReady = (): Promise<void> => {
    setSaidAt(now.value);
    return move(now.value);
  };
  return (
    <div class="row">
      <small>{isReady ? t("Ready") : t("ready at {0}", when(order.readyTime))}</small>
      {!isReady && (
        <Button busy={writing.busy} onClick={sayReady}>
          {t("Ready now")}
        </Button>
      )}
      <Button busy={writing.busy} onClick={() => move(Math.max(readyAt, Date.now()) + tenMinutesMs)}>
        {t("Ten more minutes")}
      </Button>
      <Problem error={writing.error} />
    </div>
  );
}

const takeFocus = (element: HTMLElement | null): void => element?.focus();

/** The order that the address names, after the screen's own path. */
export function ChosenOrder(): JSX.Element | null {
  const [screen, id] = route.value;
  if (!id) return null;
  return (
    <aside key={id} class="card stack" aria-label={t("Details")} tabIndex={-1} ref={takeFocus}>
      <OrderDetails id={id} isOwn={(order) => !order.customerId} onClose={() => go(screen ?? "")}>
        {(order) => (awaitsConfirming(order) ? <ConfirmOrReject order={order} /> : <Readiness order={order} />)}
      </OrderDetails>
    </aside>
  );
}
