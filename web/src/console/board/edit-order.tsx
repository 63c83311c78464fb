// Changing an order that has been placed.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../../api/client";
import type { Order, Stop } from "../../api/types.gen";
import { distance, isZero, money, t, timeZone } from "../../shared/text";
import { Button, Field, Notice } from "../../shared/ui";
import { fromCityClock, onCityClock } from "../kit/city-clock";
import { FindAddress } from "../kit/find-address";
import { Form } from "../kit/form";
import { PlaceField, placeFault } from "../kit/place-field";
import { pointIn, textOfPoint } from "../kit/places";
import { useForm } from "../kit/use-form";
import { currentCity } from "../state";
import { type ActionProps, editOf, targetOf } from "./acting";

const contactOf = (stop: Stop | undefined) => ({
  contact: { name: stop?.contact?.name ?? "", phone: stop?.contact?.phone ?? "" },
  note: stop?.note ?? "",
});

export function EditOrder({ live, onDone }: ActionProps): JSX.Element {
  const form = useForm({
    saved: {
      readyTime: onCityClock(live.readyTime),
      windowStartTime: onCityClock(live.windowStartTime),
      promisedTime: onCityClock(live.promisedTime),
      pickup: contactOf(live.pickup),
      dropoff: contactOf(live.dropoff),
      reason: "",
    },
    check: ({ windowStartTime, promisedTime }) => ({
      promisedTime:
        promisedTime !== onCityClock(live.promisedTime) &&
        (promisedTime <= onCityClock(Date.now()) || promisedTime <= windowStartTime) &&
        t("Choose a time that is still to come, and after the start."),
    }),
    send({ changes: { readyTime, windowStartTime, promisedTime, reason, ...stops } }): Promise<Order> {
      const times = {
        readyTime: fromCityClock(readyTime),
        windowStartTime: fromCityClock(windowStartTime),
        removeWindow: windowStartTime === "",
        promisedTime: fromCityClock(promisedTime),
      };
      return call("UpdateOrder", { ...targetOf(live), body: { ...times, ...stops, ...editOf(live, reason) } });
    },
    onDone,
  });
  const { reason: _, ...changes } = form.changes;
  const windowMoved = "windowStartTime" in changes;
  return (
    <Form form={form} submit={t("Save")} whyNot={Object.keys(changes).length === 0 && t("Nothing has been changed.")}>
      <p class="muted">{t("The price stays the same. Times are those of {0}.", timeZone.value ?? "")}</p>
      <Field
        label={t("Ready at")}
        type="datetime-local"
        required
        hint={
          changes.readyTime && !changes.promisedTime && !windowMoved
            ? t("The promised time does not move with it.")
            : undefined
        }
        {...form.field("readyTime")}
      />
      <div class="grid times">
        <Field
          label={t("Deliver no earlier than")}
          type="datetime-local"
          hint={t("Empty means as soon as can be.")}
          {...form.field("windowStartTime")}
        />
        <Field
          label={t("Promised by")}
          type="datetime-local"
          required
          hint={windowMoved && !changes.promisedTime ? t("Left as it is, this moves with the start.") : undefined}
          {...form.field("promisedTime")}
        />
      </div>
      {windowMoved && !isZero(live.ladderTip) && (
        <Notice tone="warn">
          {t("If the search starts again, the added tip of {0} is dropped.", money(live.ladderTip))}
        </Notice>
      )}
      {(["pickup", "dropoff"] as const).map((end) => (
        <fieldset key={end} class="stack">
          <legend>
            <h3>{end === "pickup" ? t("Pickup") : t("Drop-off")}</h3>
          </legend>
          <div class="pair">
            <Field label={t("Name")} {...form.field(`${end}.contact.name`)} />
            <Field label={t("Phone")} type="tel" {...form.field(`${end}.contact.phone`)} />
          </div>
          <Field label={t("Note for the courier")} maxLength={1000} {...form.field(`${end}.note`)} />
        </fieldset>
      ))}
      <Field label={t("Reason (optional)")} maxLength={500} {...form.field("reason")} />
    </Form>
  );
}

export function ChangeDropoff({ live, onDone }: ActionProps): JSX.Element {
  const [priceBefore] = useState(live.price);
  const [moved, setMoved] = useState<Order>();
  const { dropoff } = live;
  const form = useForm({
    saved: { dropoff: { point: textOfPoint(dropoff?.point), address: dropoff?.address ?? "" }, reason: "" },
    check: (values) => ({ "dropoff.point": placeFault(values.dropoff.point) }),
    send({ values, changes }) {
      const point = changes.dropoff?.point ? pointIn(changes.dropoff.point) : dropoff?.point;
      const stop = { ...dropoff, address: values.dropoff.address, point };
      return call("ChangeDropoff", { ...targetOf(live), body: { dropoff: stop, ...editOf(live, values.reason) } });
    },
    onDone: setMoved,
  });
  if (moved)
    return (
      <>
        <Notice tone="good">
          {t(
            "The trip is now {0}, and costs {1}. It was {2}.",
            distance(moved.distanceMeters),
            money(moved.price),
            money(priceBefore),
          )}
        </Notice>
        <Button kind="primary" onClick={onDone}>
          {t("Understood")}
        </Button>
      </>
    );
  return (
    <Form
      form={form}
      submit={t("Change drop-off")}
      whyNot={!form.changes.dropoff && t("Nothing has been changed.")}
      costly
    >
      <PlaceField label={t("Drop-off")} required near={currentCity.value?.center} {...form.field("dropoff.point")}>
        <FindAddress
          merchantId={live.merchantId}
          customerId={live.customerId}
          onFound={({ point, address = "" }) => form.set({ dropoff: { point: textOfPoint(point), address } })}
        />
      </PlaceField>
      <Field label={t("Address")} {...form.field("dropoff.address")} />
      <Field label={t("Reason (optional)")} maxLength={500} {...form.field("reason")} />
      <Notice tone="info">
        {form.changes.dropoff?.point
          ? t("The price, now {0}, and the courier's pay are worked out again for the new distance.", money(live.price))
          : t("The courier is led to the point, and not to the address. Move the point if the place is another.")}
      </Notice>
    </Form>
  );
}
