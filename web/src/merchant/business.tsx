import type { JSX } from "preact";
import { call } from "../api/client";
import type { Merchant } from "../api/types.gen";
import { caller } from "../console/caller";
import { Form } from "../console/kit/form";
import { useForm } from "../console/kit/use-form";
import { Keys } from "../console/merchants/keys";
import { Webhooks } from "../console/merchants/webhooks";
import { cityId } from "../console/state";
import { ring, soundOn } from "../courier/attention";
import { editable, StopFields } from "../sender/stop-fields";
import { addressFault } from "../shared/address-picker";
import { t } from "../shared/text";
import { Card, Check, Field, Notice } from "../shared/ui";
import { Branches } from "./branches";
import { Colleagues } from "./colleagues";
import { merchant, merchantId } from "./state";

function DetailsForm({ record }: { record: Merchant }): JSX.Element {
  const { id, displayName, confirmsOrders, estimatesReadyTimes } = record;
  const form = useForm({
    saved: { displayName, confirmsOrders, estimatesReadyTimes, pickup: editable(record.pickup) },
    check: ({ pickup }) => ({ "pickup.point": Object.keys(pickup).length > 0 && addressFault(pickup) }),
    // A pickup is replaced whole.
    send: ({ values, changes }) =>
      call("UpdateMerchant", { city: cityId(), id, changes: { ...changes, pickup: changes.pickup && values.pickup } }),
  });
  return (
    <Form form={form} submit={t("Save")} whyNot={!form.edited && t("Nothing has been changed.")} done={t("Saved")}>
      <Field label={t("Name of the business")} required maxLength={128} {...form.field("displayName")} />
      <StopFields label={t("Where couriers collect")} {...form.field("pickup")} />
      <Check label={t("We confirm each order that a customer places with us")} {...form.tick("confirmsOrders")} />
      <Check label={t("Estimate when orders with no ready time will be ready")} {...form.tick("estimatesReadyTimes")} />
    </Form>
  );
}

function chooseSound(on: boolean): void {
  soundOn.value = on;
  if (on) ring();
}

export function BusinessPage(): JSX.Element {
  const record = merchant.value;
  return (
    <main class="page stack">
      <h1>{t("My business")}</h1>
      <div class="halves">
        <div class="stack">
          {record ? (
            <Card>
              <DetailsForm record={record} />
            </Card>
          ) : (
            <Notice tone="info">
              {t("Ask the delivery company to add your business. You can then save its address.")}
            </Notice>
          )}
          <Card>
            <Check
              label={t("Ring on this device for orders to confirm")}
              checked={soundOn.value}
              onChange={chooseSound}
            />
          </Card>
        </div>
        <div class="stack">
          {record && <Branches record={record} />}
          {caller.value?.account && <Colleagues />}
          <Keys merchantId={merchantId()} />
          <Webhooks merchantId={merchantId()} />
        </div>
      </div>
    </main>
  );
}
