import type { JSX } from "preact";
import { call } from "../../api/client";
import type { Merchant, Some } from "../../api/types.gen";
import { t } from "../../shared/text";
import { Check, Field } from "../../shared/ui";
import { may } from "../caller";
import { ifAsSent, withChanges } from "../kit/changes";
import { FindAddress } from "../kit/find-address";
import { Form } from "../kit/form";
import { idOf } from "../kit/ids";
import { PlaceField, placeFault } from "../kit/place-field";
import { pointIn, textOfPoint } from "../kit/places";
import { type Sending, useForm } from "../kit/use-form";
import { cityId, currentCity } from "../state";

function valuesOf(merchant: Some<Merchant>) {
  const { id = "", displayName = "", confirmsOrders = false, estimatesReadyTimes = false, pickup = {} } = merchant;
  const { point, address = "", note = "", contact } = pickup;
  const phone = contact?.phone ?? "";
  return {
    id,
    displayName,
    confirmsOrders,
    estimatesReadyTimes,
    pickup: { point: textOfPoint(point), address, note, contact: { name: contact?.name ?? "", phone } },
  };
}

type Values = ReturnType<typeof valuesOf>;

function pickupOf({ pickup }: Values): Some<Merchant>["pickup"] {
  return pickup.point ? { ...pickup, point: pointIn(pickup.point) } : undefined;
}

async function update(id: string, changes: Some<Values>): Promise<Merchant> {
  const target = { city: cityId(), id };
  // A pickup is replaced whole, so the edits go onto the very latest.
  const latest = changes.pickup && withChanges(valuesOf(await call("GetMerchant", target)), changes);
  return call("UpdateMerchant", { ...target, changes: { ...changes, pickup: latest && pickupOf(latest) } });
}

const newIdOf = ({ values, idempotencyKey }: Sending<Values>): string =>
  values.id.trim() || idOf(values.displayName, idempotencyKey);

async function madeBy(sending: Sending<Values>): Promise<Merchant | undefined> {
  const found = await call("GetMerchant", { city: cityId(), id: newIdOf(sending) });
  const { displayName, pickup } = sending.values;
  return valuesOf(found).pickup.address === pickup.address ? ifAsSent(found, { displayName }) : undefined;
}

interface Props {
  /** The one to edit, or none to add one. */
  merchant?: Merchant;
  needsPickup?: boolean;
  onDone?(merchant: Merchant): void;
}

export function MerchantForm({ merchant, needsPickup, onDone }: Props): JSX.Element {
  const form = useForm({
    saved: valuesOf(merchant ?? {}),
    check: (values) => ({ "pickup.point": placeFault(values.pickup.point) }),
    send(sending) {
      const { values, changes } = sending;
      if (merchant) return update(merchant.id, changes);
      const id = newIdOf(sending);
      return call("CreateMerchant", { city: cityId(), merchant: { ...values, id, pickup: pickupOf(values) } });
    },
    madeBy: merchant ? undefined : madeBy,
    onDone,
  });
  const editable = may("UpdateMerchant");
  const submit = merchant ? t("Save") : t("Add the merchant");
  const whyNot = merchant && !form.edited && t("Nothing has been changed.");
  const hasPickup = needsPickup || Boolean(merchant?.pickup ?? form.changes.pickup);
  return (
    <Form form={form} submit={editable ? submit : undefined} whyNot={whyNot} done={t("Saved")}>
      <fieldset class="stack" disabled={!editable}>
        <Field label={t("Name of the business")} required maxLength={128} {...form.field("displayName")} />
        <PlaceField
          label={t("Where couriers collect")}
          required={hasPickup}
          near={currentCity.value?.center}
          {...form.field("pickup.point")}
        >
          <FindAddress
            typed={form.values.pickup.address}
            onFound={({ point, address = "" }) =>
              form.set({ pickup: { ...form.values.pickup, point: textOfPoint(point), address } })
            }
          />
        </PlaceField>
        <Field label={t("Address")} {...form.field("pickup.address")} />
        <div class="pair">
          <Field label={t("Whom to ask for")} {...form.field("pickup.contact.name")} />
          <Field label={t("Phone")} type="tel" {...form.field("pickup.contact.phone")} />
        </div>
        <Field label={t("Note for the courier")} {...form.field("pickup.note")} />
        {!needsPickup && (
          <>
            <Check label={t("They confirm orders that others place for them")} {...form.tick("confirmsOrders")} />
            <Check
              label={t("Estimate when orders with no ready time will be ready")}
              {...form.tick("estimatesReadyTimes")}
            />
          </>
        )}
        {!merchant && !needsPickup && (
          <Field
            label={t("ID (optional)")}
            hint={t("Only if your own systems already have one for them.")}
            verbatim
            {...form.field("id")}
          />
        )}
      </fieldset>
    </Form>
  );
}
