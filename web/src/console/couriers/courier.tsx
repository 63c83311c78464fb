import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, randomId } from "../../api/client";
import type { Courier, Some, TokenRevocation } from "../../api/types.gen";
import { useAction, useLoad } from "../../shared/hooks";
import { vehicles } from "../../shared/labels";
import { clock, label, money, t } from "../../shared/text";
import { Badge, Button, Check, Choice, Dialog, Facts, Field, Form, Loaded, Problem } from "../../shared/ui";
import { SharedLink } from "../link";
import { cityId, listZones } from "../state";

export function CourierState({ courier }: { courier: Courier }): JSX.Element {
  if (courier.suspended) return <Badge tone="bad">{t("Suspended")}</Badge>;
  if (courier.availability !== "AVAILABILITY_ONLINE") return <Badge>{label(courier.availability)}</Badge>;
  return (
    <Badge tone={courier.connected ? "good" : "warn"}>
      {courier.connected ? label(courier.availability) : t("Not connected")}
    </Badge>
  );
}

/** Adds a courier, or edits the one given. */
export function CourierForm({ courier, onDone }: { courier?: Courier; onDone(id: string): void }): JSX.Element {
  // Only what was touched is sent, so that a colleague's edit of another field stays.
  const [changes, setChanges] = useState<Some<Courier>>({});
  const zones = useLoad(listZones).value ?? [];
  const shown = { ...courier, ...changes };
  const change = (more: Some<Courier>): void => setChanges({ ...changes, ...more });
  const save = async (): Promise<void> => {
    if (!courier) {
      const created = await call("CreateCourier", { city: cityId(), courier: changes });
      onDone(created.id);
      return;
    }
    if (Object.keys(changes).length > 0) await call("UpdateCourier", { city: cityId(), id: courier.id, changes });
    onDone(courier.id);
  };
  const zoneIds = shown.zoneIds ?? [];
  return (
    <Form submit={t("Save")} onSubmit={save}>
      <div class="pair">
        {!courier && <Field label="ID" required value={shown.id} onChange={(id) => change({ id: id.trim() })} />}
        <Field label={t("Name")} value={shown.displayName} onChange={(displayName) => change({ displayName })} />
        <Field label={t("Phone")} type="tel" value={shown.phone} onChange={(phone) => change({ phone })} />
        <Choice
          label={t("Vehicle")}
          value={shown.vehicle ?? "VEHICLE_MOTORCYCLE"}
          options={vehicles.map((one) => [one, label(one)])}
          onChange={(vehicle) => change({ vehicle })}
        />
        <Field
          label={t("Jobs at once")}
          type="number"
          placeholder={t("As the city")}
          value={shown.loadLimit || ""}
          onChange={(limit) => change({ loadLimit: Number(limit) })}
        />
      </div>
      {zones.length > 0 && (
        <fieldset class="row">
          <legend>
            <small>{t("Picks up only in (none means anywhere)")}</small>
          </legend>
          {zones.map(({ id, displayName }) => (
            <Check
              key={id}
              label={displayName}
              checked={zoneIds.includes(id)}
              onChange={(on) => change({ zoneIds: on ? [...zoneIds, id] : zoneIds.filter((other) => other !== id) })}
            />
          ))}
        </fieldset>
      )}
    </Form>
  );
}

function SignInLink({ id }: { id: string }): JSX.Element {
  const link = useLoad(() => call("CreateCourierLink", { city: cityId(), id, body: {} }));
  return (
    <Loaded from={link}>
      {(made) => (
        <SharedLink link={made} hint={t("Whoever opens this works as the courier, except while they are suspended.")} />
      )}
    </Loaded>
  );
}

function Suspend({ id, onDone }: { id: string; onDone(): void }): JSX.Element {
  const [reason, setReason] = useState("");
  return (
    <Form
      submit={t("Suspend")}
      onSubmit={() => call("SuspendCourier", { city: cityId(), id, body: { reason } }).then(onDone)}
    >
      <p class="muted">{t("Jobs that they have not picked up go to others. The rest come to the queue.")}</p>
      <Field label={t("Reason")} required maxLength={500} value={reason} onChange={setReason} />
    </Form>
  );
}

function SignOut({ id, onDone }: { id: string; onDone(): void }): JSX.Element {
  const [reason, setReason] = useState("");
  const [idempotencyKey] = useState(randomId);
  const revoke = (): Promise<void> =>
    call("RevokeCourierTokens", { city: cityId(), id, body: { reason } }, { idempotencyKey }).then(onDone);
  return (
    <Form submit={t("Sign out and make a new link")} onSubmit={revoke}>
      <p class="muted">
        {t(
          "Every link and token that they have stops working. If your own app signs them in, sign the phone out there too.",
        )}
      </p>
      <p class="muted">
        {t("Goods that they carry stay with them. A job not yet picked up goes to others, unless they are soon back.")}
      </p>
      <Field label={t("Reason")} maxLength={500} value={reason} onChange={setReason} />
    </Form>
  );
}

function revocationText({ time, actorId, reason }: TokenRevocation): string {
  return [clock(time, "date"), actorId, reason].filter(Boolean).join(" · ");
}

export function CourierDetails({ id, onChange }: { id: string; onChange?(): void }): JSX.Element {
  const [dialog, setDialog] = useState<"Edit" | "Sign-in link" | "Lost phone" | "Suspend">();
  const action = useAction();
  const city = cityId();
  const loaded = useLoad(
    () => Promise.all([call("GetCourier", { city, id }), call("ListOrders", { city, courierId: id, pageSize: 5 })]),
    id,
  );
  const report = useLoad(() => call("GetReport", { city, report: "couriers", courierId: id }), id);
  const today = report.value?.couriers[0];
  const goOn = (next?: typeof dialog): void => {
    setDialog(next);
    loaded.reload();
    onChange?.();
  };
  const done = (): void => goOn();
  return (
    <Loaded from={loaded}>
      {([courier, { orders }]) => (
        <>
          <Facts
            facts={[
              [t("Name"), <b key="name">{courier.displayName}</b>],
              ["ID", courier.id],
              [t("State"), <CourierState key="state" courier={courier} />],
              [t("Reason"), courier.suspensionReason],
              [t("Phone"), courier.phone],
              [t("Vehicle"), label(courier.vehicle)],
              [t("Rating"), `${courier.rating.toFixed(2)} (${courier.ratingCount})`],
              [t("Last position"), courier.position && clock(courier.position.time, "date")],
              [t("Signed out"), courier.tokenRevocations[0] && revocationText(courier.tokenRevocations[0])],
            ]}
          />
          <div class="row">
            <Button kind="primary" onClick={() => setDialog("Sign-in link")}>
              {t("Sign-in link")}
            </Button>
            <Button onClick={() => setDialog("Edit")}>{t("Edit")}</Button>
            <Button onClick={() => setDialog("Lost phone")}>{t("Lost phone")}</Button>
            {courier.suspended ? (
              <Button onClick={() => action.run(() => call("ReinstateCourier", { city, id, body: {} }).then(done))}>
                {t("Reinstate")}
              </Button>
            ) : (
              <Button kind="danger" onClick={() => setDialog("Suspend")}>
                {t("Suspend")}
              </Button>
            )}
          </div>
          <Problem error={action.error} />
          <h3>{t("Today")}</h3>
          <Facts
            facts={[
              [t("Delivered"), String(today?.delivered ?? 0)],
              [t("Offers accepted"), today && `${today.accepted} / ${today.offered}`],
              [t("Earned"), today && money(today.earned)],
            ]}
          />
          {orders.length > 0 && <h3>{t("Latest orders")}</h3>}
          <Facts
            facts={orders.map((order) => [
              label(order.state),
              <a key={order.id} href={`#/board/${order.id}`}>
                {order.number}
              </a>,
            ])}
          />
          {dialog && (
            <Dialog key={dialog} title={`${t(dialog)} · ${courier.displayName}`} onClose={() => setDialog(undefined)}>
              {dialog === "Edit" && <CourierForm courier={courier} onDone={done} />}
              {dialog === "Suspend" && <Suspend id={id} onDone={done} />}
              {dialog === "Lost phone" && <SignOut id={id} onDone={() => goOn("Sign-in link")} />}
              {dialog === "Sign-in link" && <SignInLink id={id} />}
            </Dialog>
          )}
        </>
      )}
    </Loaded>
  );
}
