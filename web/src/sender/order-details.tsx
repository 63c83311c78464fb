// One order, with what both a merchant and a customer can do to it.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Order } from "../api/types.gen";
import { targetOf } from "../console/board/acting";
import { cashFacts } from "../console/board/cash";
import { EditOrder } from "../console/board/edit-order";
import { Messages, ShareLink } from "../console/board/messages";
import { ProofTab } from "../console/board/order-tabs";
import { Opens } from "../console/kit/act";
import { Form } from "../console/kit/form";
import { useRead } from "../console/kit/read";
import { useForm } from "../console/kit/use-form";
import { write } from "../console/kit/write";
import { cityId } from "../console/state";
import { expectedArrival } from "../shared/arrival";
import { ends, present, TripMap } from "../shared/map";
import { Rating } from "../shared/rating";
import { StopLine } from "../shared/stop";
import { distance, isZero, label, money, t, when } from "../shared/text";
import { Facts, Field, Heading, Loaded, Notice } from "../shared/ui";
import { awaitsPickup, Standing } from "./orders";
import { priceFacts } from "./quote";

/** name is the act's, since to reject an order is to cancel it. */
function CancelForm({ order, name, onDone }: { order: Order; name: string; onDone(): void }): JSX.Element {
  const [firstFee] = useState(order.feeToCancel?.amount);
  const form = useForm({
    saved: { reason: "" },
    // With the version, a courier who takes it this very second cannot bring a fee that was not shown.
    send: ({ values }) =>
      call("CancelOrder", { ...targetOf(order), body: { ...values, expectedVersion: order.version } }),
    onDone,
  });
  return (
    <Form form={form} submit={name} whyNot={!awaitsPickup(order) && t("It can no longer be cancelled.")} costly slight>
      {order.feeToCancel && (
        <Notice tone={order.feeToCancel.amount === firstFee ? "info" : "warn"}>
          {isZero(order.feeToCancel) ? t("There is no fee.") : t("Cancelling now costs {0}.", money(order.feeToCancel))}
        </Notice>
      )}
      <Field label={t("Reason (optional)")} maxLength={500} {...form.field("reason")} />
    </Form>
  );
}

export function Cancel({ order, name }: { order: Order; name: string }): JSX.Element {
  return (
    <Opens method="CancelOrder" kind="danger" name={name} subject={order.reference || order.number}>
      {(close) => <CancelForm order={order} name={name} onDone={close} />}
    </Opens>
  );
}

function Times({ order }: { order: Order }): JSX.Element {
  const { courier, windowStartTime, promisedTime } = order;
  const about = (time: string | undefined) => time && t("about {0}", when(time));
  const at = (time: string | undefined) => time && when(time);
  const promise = [at(windowStartTime), at(promisedTime)].filter(Boolean).join(" – ");
  return (
    <Facts
      facts={[
        [t("Order"), order.number],
        [t("Reference"), order.reference],
        [t("Distance"), distance(order.distanceMeters)],
        [t("Placed"), when(order.createTime)],
        [t("Ready"), awaitsPickup(order) && when(order.readyTime)],
        [t("Promised"), order.run?.unpromised ? t("No time until its run is planned") : promise],
        [t("Courier"), courier && `${courier.displayName} · ${label(courier.vehicle)}`],
        [t("Pickup"), at(order.pickupTime) ?? about(order.estimatedPickupTime)],
        [t("Drop-off"), expectedArrival(order)],
        [label(order.state), at(order.finishTime)],
        [t("Reason"), order.cancelReason || order.failureReason],
      ]}
    />
  );
}

function Price({ order }: { order: Order }): JSX.Element {
  return (
    <Facts
      facts={[
        ...priceFacts(order.priceLines),
        [label("LEDGER_ENTRY_KIND_CANCELLATION_FEE"), !isZero(order.cancellationFee) && money(order.cancellationFee)],
        [t("Total"), <b key="total">{money(order.total)}</b>],
        [t("Payment"), label(order.payment?.status ?? "PAYMENT_STATUS_UNSPECIFIED")],
        ...cashFacts(order),
      ]}
    />
  );
}

export function OrderMap({ order }: { order: Order }): JSX.Element {
  const pickup = order.pickup?.point;
  const dropoff = order.dropoff?.point;
  const next = order.pickupTime && order.state !== "ORDER_STATE_RETURNING" ? dropoff : pickup;
  return <TripMap at={order.courier?.position?.point} stops={ends(pickup, dropoff)} ahead={present([next])} />;
}

interface Props {
  id: string;
  /** Whether the viewer placed it, and so may edit and rate it. */
  isOwn(order: Order): boolean;
  /** What only this page has to say or offer. */
  children(order: Order): ComponentChildren;
  onClose(): void;
}

export function OrderDetails({ id, isOwn, children, onClose }: Props): JSX.Element {
  // Naming a version past any reads the database, and so sees an act made through another node.
  const request = { city: cityId(), id, minVersion: String(Number.MAX_SAFE_INTEGER) };
  const found = useRead("GetOrder", request, { everyMs: 3000 });
  const rate = (order: Order) => (body: { stars: number; comment: string }) =>
    write(() => call("RateOrder", { ...targetOf(order), body }));
  return (
    <>
      <Heading title={found.value?.reference || found.value?.number || t("Order")} onClose={onClose}>
        {found.value && <Standing order={found.value} />}
      </Heading>
      <Loaded from={found}>
        {(order) => (
          <>
            {children(order)}
            <div class="row">
              {!order.finishTime && <ShareLink order={order} />}
              {awaitsPickup(order) && isOwn(order) && (
                <Opens method="UpdateOrder" name={t("Edit")} subject={order.reference || order.number}>
                  {(close) => <EditOrder order={order} live={order} onDone={close} />}
                </Opens>
              )}
              {awaitsPickup(order) && <Cancel order={order} name={t("Cancel order")} />}
            </div>
            {order.state === "ORDER_STATE_DELIVERED" && isOwn(order) && (
              <Rating given={order.stars} onRate={rate(order)} />
            )}
            <StopLine mark="A" stop={order.pickup} />
            <StopLine mark="B" stop={order.dropoff} />
            <Times order={order} />
            <h3>{t("Price")}</h3>
            <Price order={order} />
            {order.proof && (
              <>
                <h3>{t("Proof")}</h3>
                <ProofTab order={order} />
              </>
            )}
            <Messages order={order} />
          </>
        )}
      </Loaded>
    </>
  );
}
