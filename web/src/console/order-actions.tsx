import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Money, Order, OrderState } from "../api/types.gen";
import { metersBetween } from "../shared/geo";
import { useAction, useLoad } from "../shared/hooks";
import { distance, label, money, type Phrase, t } from "../shared/text";
import { Badge, Button, Choice, Dialog, Empty, Field, Form, Loaded, Problem } from "../shared/ui";
import { board } from "./board-feed";
import { SharedLink } from "./link";
import { cityId } from "./state";

/** order is as it was when the dialog opened, so that a colleague's edit since then is a conflict. */
interface ActProps {
  order: Order;
  onDone(): void;
}

const on = (order: Order) => ({ city: cityId(), id: order.id });

// The API asks for a reason, and two clicks leave no room to type one. The history has who and when.
const because = (order: Order, typed = "") => ({
  expectedVersion: order.version,
  reason: typed.trim() || "from the console",
});

function PickCourier({ order, onDone }: ActProps): JSX.Element {
  const [text, setText] = useState("");
  const action = useAction();
  // The list stands still while someone chooses from it.
  const [nearest] = useState(() => {
    const goods = (order.pickupTime && order.courier?.position?.point) || order.pickup?.point;
    return [...(board.peek()?.couriers.values() ?? [])]
      .filter((courier) => courier.id !== order.courier?.id && courier.load < courier.loadLimit)
      .map((courier) => ({
        ...courier,
        meters: courier.point && goods ? metersBetween(courier.point, goods) : Number.POSITIVE_INFINITY,
      }))
      .map((courier) => ({ ...courier, ready: courier.reachable && courier.availability === "AVAILABILITY_ONLINE" }))
      .sort((a, b) => Number(b.ready) - Number(a.ready) || a.meters - b.meters);
  });
  const wanted = text.trim().toLowerCase();
  const shown = nearest
    .filter(({ id, displayName }) => `${id} ${displayName}`.toLowerCase().includes(wanted))
    .slice(0, 7);
  const give = (courierId: string): Promise<void> =>
    action.run(() =>
      call(order.courier ? "ReassignOrder" : "AssignOrder", {
        ...on(order),
        body: { courierId, ...because(order) },
      }).then(onDone),
    );
  return (
    <>
      <Field
        bare
        type="search"
        label={t("Find a courier")}
        placeholder={t("Name or ID")}
        value={text}
        onChange={setText}
      />
      <Problem error={action.error} />
      {shown.length === 0 && <Empty>{t("No courier at work has room and matches.")}</Empty>}
      {shown.length === 0 && wanted && (
        <Button onClick={() => give(text.trim())}>{t("Give it to the ID {0}", text.trim())}</Button>
      )}
      <div class="choices">
        {shown.map((courier) => (
          <Button key={courier.id} disabled={action.busy} onClick={() => give(courier.id)}>
            <bdi>{courier.displayName}</bdi>
            <small>{Number.isFinite(courier.meters) && distance(courier.meters)}</small>
            <Badge tone={courier.ready ? (courier.load ? "info" : "good") : "plain"}>
              {courier.ready ? `${courier.load} / ${courier.loadLimit}` : t("Away")}
            </Badge>
          </Button>
        ))}
      </div>
    </>
  );
}

/** Counts in the currency's smallest unit, so that no float touches money. */
function tipSteps(pay: Money, tip: Money | undefined): Money[] {
  const decimals = pay.amount.split(".")[1]?.length ?? 0;
  const minor = (value: Money | undefined): bigint => BigInt(value?.amount.replace(".", "") ?? 0);
  const raised = [10n, 25n, 50n].map((share) => minor(tip) + (minor(pay) * share + 99n) / 100n);
  return [...new Set(raised)]
    .filter((sum) => sum > minor(tip) && sum <= minor(pay))
    .map((sum) => String(sum).padStart(decimals + 1, "0"))
    .map((digits) => ({
      currency: pay.currency,
      amount: decimals ? `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}` : digits,
    }));
}

function RaiseTip({ order, onDone }: ActProps): JSX.Element {
  const [amount, setAmount] = useState("");
  const action = useAction();
  const raise = (tip: Partial<Money>): Promise<void> =>
    call("RaiseTip", { ...on(order), body: { tip, ...because(order) } }).then(onDone);
  return (
    <>
      <p class="muted">
        {t(
          "The pay is {0}, to which you add a tip of {1}. A customer's tip comes on top. Raise yours to:",
          money(order.courierPay),
          money(order.ladderTip),
        )}
      </p>
      <div class="row">
        {(order.courierPay ? tipSteps(order.courierPay, order.ladderTip) : []).map((tip) => (
          <Button key={tip.amount} kind="primary" disabled={action.busy} onClick={() => action.run(() => raise(tip))}>
            {money(tip)}
          </Button>
        ))}
      </div>
      <Problem error={action.error} />
      <Form submit={t("Raise tip")} kind="" onSubmit={() => raise({ currency: order.price?.currency, amount })}>
        <Field label={t("Another amount")} required inputMode="decimal" value={amount} onChange={setAmount} />
      </Form>
    </>
  );
}

function withReason(
  name: "CancelOrder" | "UnassignOrder" | "DismissAttention",
  submit: Phrase,
): (props: ActProps) => JSX.Element {
  return function Reasoned({ order, onDone }) {
    const [reason, setReason] = useState("");
    return (
      <Form submit={t(submit)} onSubmit={() => call(name, { ...on(order), body: because(order, reason) }).then(onDone)}>
        <Field label={t("Reason (optional)")} maxLength={500} value={reason} onChange={setReason} />
      </Form>
    );
  };
}

const nextStates: Partial<Record<OrderState, OrderState[]>> = {
  ORDER_STATE_ASSIGNED: ["ORDER_STATE_PICKED_UP"],
  ORDER_STATE_PICKED_UP: ["ORDER_STATE_IN_TRANSIT", "ORDER_STATE_RETURNING", "ORDER_STATE_FAILED"],
  ORDER_STATE_IN_TRANSIT: ["ORDER_STATE_DELIVERED", "ORDER_STATE_RETURNING", "ORDER_STATE_FAILED"],
  ORDER_STATE_RETURNING: ["ORDER_STATE_RETURNED", "ORDER_STATE_IN_TRANSIT", "ORDER_STATE_FAILED"],
};

function Advance({ order, onDone }: ActProps): JSX.Element {
  const states = nextStates[order.state] ?? [];
  const [state, setState] = useState(states[0] ?? order.state);
  const [reason, setReason] = useState("");
  return (
    <Form
      submit={t("Save")}
      onSubmit={() => call("AdvanceOrder", { ...on(order), body: { state, ...because(order, reason) } }).then(onDone)}
    >
      <p class="muted">{t("For a courier whose phone cannot report it.")}</p>
      <Choice label={t("State")} value={state} options={states.map((one) => [one, label(one)])} onChange={setState} />
      <Field label={t("Reason")} required maxLength={500} value={reason} onChange={setReason} />
    </Form>
  );
}

function Confirm({ order, onDone }: ActProps): JSX.Element {
  return (
    <Form
      submit={t("Confirm for the merchant")}
      onSubmit={() => call("ConfirmOrder", { ...on(order), body: {} }).then(onDone)}
    />
  );
}

function TrackingLink({ order }: ActProps): JSX.Element {
  const link = useLoad(() => call("CreateTrackingLink", { ...on(order), body: {} }));
  return (
    <Loaded from={link}>
      {(made) => (
        <SharedLink link={made} hint={t("For the recipient. It needs no login, and shows the PIN if there is one.")} />
      )}
    </Loaded>
  );
}

const waits = (order: Order): boolean => order.state === "ORDER_STATE_PENDING_ASSIGN";
const isHeld = (order: Order): boolean => order.state in nextStates;

interface Act {
  name: Phrase;
  kind?: string;
  applies(order: Order): boolean;
  Body(props: ActProps): JSX.Element;
}

const acts: Act[] = [
  { name: "Assign", kind: "primary", applies: waits, Body: PickCourier },
  { name: "Reassign", kind: "primary", applies: isHeld, Body: PickCourier },
  {
    name: "Confirm",
    kind: "primary",
    applies: (order) => order.stage === "DISPATCH_STAGE_CONFIRMATION",
    Body: Confirm,
  },
  { name: "Raise tip", applies: waits, Body: RaiseTip },
  {
    name: "Take back",
    applies: (order) => order.state === "ORDER_STATE_ASSIGNED",
    Body: withReason("UnassignOrder", "Take back"),
  },
  { name: "Set state", applies: isHeld, Body: Advance },
  {
    name: "Dismiss alert",
    applies: (order) => order.attention.some((why) => why !== "ATTENTION_NO_COURIER"),
    Body: withReason("DismissAttention", "Dismiss alert"),
  },
  { name: "Tracking link", applies: (order) => !order.eraseTime, Body: TrackingLink },
  {
    name: "Cancel order",
    kind: "danger",
    applies: (order) => !order.finishTime && !order.pickupTime,
    Body: withReason("CancelOrder", "Cancel order"),
  },
];

export function OrderActions({ order, onChange }: { order: Order; onChange(): void }): JSX.Element {
  const [open, setOpen] = useState<{ act: Act; seen: Order }>();
  const close = (): void => {
    setOpen(undefined);
    onChange();
  };
  return (
    <div class="row">
      {acts
        .filter((act) => act.applies(order))
        .map((act) => (
          <Button key={act.name} kind={act.kind} onClick={() => setOpen({ act, seen: order })}>
            {t(act.name)}
          </Button>
        ))}
      {open && (
        <Dialog title={`${t(open.act.name)} · ${order.number}`} onClose={close}>
          <open.act.Body order={open.seen} onDone={close} />
        </Dialog>
      )}
    </div>
  );
}
