import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../../api/client";
import type { Merchant, Some, Stop, Vehicle } from "../../api/types.gen";
import { quotedArrival } from "../../shared/arrival";
import type { Place } from "../../shared/geo";
import { vehicles } from "../../shared/labels";
import type { CityMap } from "../../shared/map-engine";
import { distance, label, money, t } from "../../shared/text";
import { Button, Check, Choice, Field, Heading, Notice, Problem } from "../../shared/ui";
import { FindAddress } from "../kit/find-address";
import { Form } from "../kit/form";
import { pointIn } from "../kit/places";
import { useRead } from "../kit/read";
import { useForm } from "../kit/use-form";
import { HoldCheck } from "../runs/hold-check";
import { cityId, go } from "../state";
import { CashFields, cashFaults, cashTerms, noCash } from "./cash";
import type { Focus } from "./map";
import { MerchantPicker } from "./merchant-picker";

type End = "pickup" | "dropoff";

const rounded = (place: Place): Place => ({ lat: Number(place.lat.toFixed(6)), lng: Number(place.lng.toFixed(6)) });

/** A click sets the pickup if there is none, and otherwise the drop-off. */
export function pickOnMap(focus: Signal<Focus>, place: Place): void {
  const end: End = focus.peek().pickup ? "dropoff" : "pickup";
  focus.value = { ...focus.peek(), [end]: rounded(place) };
}

/** The map draws WGS-84 alone, so a link in another system is not taken. */
function parsePlace(text: string): Place | undefined {
  const point = pointIn(text);
  return point?.system ? undefined : (point as Place | undefined);
}

function StopFields(props: {
  end: End;
  stop: Some<Stop>;
  merchantId: string;
  map?: CityMap;
  focus: Signal<Focus>;
  onChange(stop: Some<Stop>): void;
}): JSX.Element {
  const { end, stop, map, focus, onChange } = props;
  const [typed, setTyped] = useState("");
  const place = focus.value[end];
  const setPlace = (to: Place | undefined): void => {
    focus.value = { ...focus.peek(), [end]: to };
  };
  const type = (text: string): void => {
    setTyped(text);
    setPlace(parsePlace(text));
  };
  // What was typed stays as it was typed, until a click on the map moves the place.
  const typedIsCurrent = JSON.stringify(parsePlace(typed)) === JSON.stringify(place);
  const placeText = place ? `${place.lat}, ${place.lng}` : "";
  const text = typedIsCurrent ? typed : placeText;
  return (
    <fieldset class="stack">
      <legend>
        <h3>{end === "pickup" ? `A · ${t("Pickup")}` : `B · ${t("Drop-off")}`}</h3>
      </legend>
      <div class="queue-tools flush">
        <Field
          bare
          required
          name={`${end}.point`}
          label={t("Latitude, longitude")}
          placeholder={t("Click the map, or type lat, lng")}
          value={text}
          onChange={type}
        />
        {(place || map) && (
          <Button onClick={() => (place ? type("") : setPlace(map && rounded(map.center())))}>
            {place ? t("Clear") : t("Map centre")}
          </Button>
        )}
      </div>
      <div class="queue-tools flush to-end">
        <Field
          label={t("Address")}
          name={`${end}.address`}
          value={stop.address}
          onChange={(address) => onChange({ ...stop, address })}
        />
        <FindAddress
          typed={stop.address}
          merchantId={props.merchantId}
          onFound={({ point, ...found }) => {
            onChange({ ...stop, ...found });
            setPlace(rounded(point as Place));
          }}
        />
      </div>
      <div class="pair">
        <Field
          label={t("Name")}
          name={`${end}.contact.name`}
          value={stop.contact?.name}
          onChange={(name) => onChange({ ...stop, contact: { ...stop.contact, name } })}
        />
        <Field
          label={t("Phone")}
          name={`${end}.contact.phone`}
          type="tel"
          value={stop.contact?.phone}
          onChange={(phone) => onChange({ ...stop, contact: { ...stop.contact, phone } })}
        />
      </div>
      <Field
        label={t("Note for the courier")}
        name={`${end}.note`}
        value={stop.note}
        onChange={(note) => onChange({ ...stop, note })}
      />
    </fieldset>
  );
}

const blank = {
  pickup: {} as Some<Stop>,
  dropoff: {} as Some<Stop>,
  reference: "",
  merchantId: "",
  quoteId: "",
  kilograms: "",
  vehicle: "VEHICLE_UNSPECIFIED" as Vehicle,
  requiredProof: { pin: false, photo: false },
  holdForRun: false,
  ...noCash,
};

/** Moves a stop. With no place it loses its point, such as that of the order which the map showed before. */
function stopAt(place: Place | undefined, stop: Some<Stop>): Some<Stop> {
  const { point: _old, ...rest } = stop;
  return place ? { ...rest, point: place } : rest;
}

/** What the price depends on. */
function tripOf(values: typeof blank) {
  return {
    pickup: { point: values.pickup.point },
    dropoff: { point: values.dropoff.point },
    merchantId: values.merchantId,
    weightGrams: Math.round(1000 * Number(values.kilograms)),
    vehicle: values.vehicle,
    // A fare in cash is not held to the merchant's credit limit.
    fareInCash: values.fareInCash,
    holdForRun: values.holdForRun,
  };
}

export function NewOrder({ map, focus }: { map?: CityMap; focus: Signal<Focus> }): JSX.Element {
  const form = useForm({
    saved: blank,
    check: (values) => cashFaults(values),
    send({ values, idempotencyKey }) {
      const { pickup, dropoff, requiredProof, quoteId } = values;
      const body = {
        ...tripOf(values),
        ...cashTerms(values),
        pickup,
        dropoff,
        requiredProof,
        quoteId,
        reference: values.reference.trim(),
      };
      return call("CreateOrder", { city: cityId(), body }, { idempotencyKey });
    },
    onDone: (order) => go(`board/${order.id}`),
  });
  const { pickup, dropoff } = focus.value;
  // The map sets the points, and the form must hold them to know what was sent.
  useLayoutEffect(() => {
    form.set({ pickup: stopAt(pickup, form.values.pickup), dropoff: stopAt(dropoff, form.values.dropoff) });
  }, [pickup, dropoff]);
  const placed = Boolean(pickup && dropoff);
  const trip = { city: cityId(), body: tripOf(form.values) };
  // The price stands still, since the caller has been told it. The order is placed at that price.
  const quote = useRead("CreateQuote", trip, { when: placed, delayMs: 250, once: true });
  const quoteId = (placed && quote.value?.id) || "";
  useLayoutEffect(() => form.field("quoteId").onChange(quoteId), [quoteId]);
  useEffect(() => {
    if (form.error?.reason.startsWith("QUOTE_")) quote.reload();
  }, [form.error]);

  /** The merchant's own pickup takes the place of none, or of that of the merchant chosen before. */
  const suggested = useRef<Place>(undefined);
  function choose(merchant: Merchant | undefined): void {
    form.set({ merchantId: merchant?.id ?? "" });
    const point = merchant?.pickup?.point;
    const isOwn = pickup ? pickup !== suggested.current : Object.keys(form.values.pickup).length > 0;
    if (!point || isOwn) return;
    suggested.current = rounded(point);
    form.set({ pickup: merchant.pickup });
    focus.value = { ...focus.peek(), pickup: suggested.current };
  }
  const unpriced = placed ? t("It has no price yet.") : t("Set the pickup and the drop-off first.");
  return (
    <>
      <Heading title={t("New order")} onClose={() => go("board")} />
      <Form form={form} submit={t("Place order")} whyNot={!quoteId && unpriced} costly>
        <MerchantPicker onChoose={choose} />
        {(["pickup", "dropoff"] as const).map((end) => (
          <StopFields
            key={end}
            end={end}
            stop={form.values[end]}
            merchantId={form.values.merchantId}
            map={map}
            focus={focus}
            onChange={form.field(end).onChange}
          />
        ))}
        <h3>{t("Details")}</h3>
        <div class="pair">
          <Field label={t("Reference")} {...form.field("reference")} />
          <Field label={t("Weight (kg)")} type="number" {...form.field("kilograms")} name="weightGrams" />
        </div>
        <Choice
          label={t("Vehicle")}
          options={[["VEHICLE_UNSPECIFIED", t("Any")], ...vehicles.map((one): [Vehicle, string] => [one, label(one)])]}
          {...form.field("vehicle")}
        />
        <div class="row">
          <Check label={t("Needs a PIN")} {...form.tick("requiredProof.pin")} />
          <Check label={t("Needs a photo")} {...form.tick("requiredProof.photo")} />
        </div>
        <HoldCheck {...form.tick("holdForRun")} />
        <CashFields cash={form.values} onChange={form.set} />
        <Problem error={quote.error}>
          <Button onClick={quote.reload}>{t("Try again")}</Button>
        </Problem>
        {quote.value?.warnings.some(({ reason }) => reason === "TOO_HEAVY") && (
          <Notice tone="warn">{t("This is too heavy for the vehicle. No courier will be offered it.")}</Notice>
        )}
        {placed && quote.value && (
          <Notice tone="info">
            <b>{money(quote.value.price)}</b> {distance(quote.value.distanceMeters)}
            {!form.values.holdForRun && quotedArrival(quote.value)}
          </Notice>
        )}
      </Form>
    </>
  );
}
