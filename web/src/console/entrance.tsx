import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, rejection } from "../api/client";
import { signIn } from "../api/session";
import { t } from "../shared/text";
import { Card, Field, Form, type Parent, Preferences, Problem } from "../shared/ui";

export function Gate({ children }: Parent): JSX.Element {
  return (
    <main class="gate stack">
      <header class="row spread">
        <h1 class="brand">courierd</h1>
        <Preferences />
      </header>
      {children}
    </main>
  );
}

export function SignIn(): JSX.Element {
  const [typed, setTyped] = useState("");
  return (
    <Card title={t("Sign in")}>
      <Problem error={rejection.value} />
      <Form submit={t("Sign in")} onSubmit={async () => signIn(typed)}>
        <Field
          label={t("An admin's or dispatcher's token")}
          type="password"
          required
          value={typed}
          onChange={setTyped}
        />
      </Form>
      <small>
        {t("On the server, this prints one:")} <code>courierd token --role admin</code>
      </small>
    </Card>
  );
}

export function FirstCity({ onDone }: { onDone(): void }): JSX.Element {
  const [city, setCity] = useState({
    id: "",
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    currency: "",
  });
  const [center, setCenter] = useState({ lat: "", lng: "" });
  const create = async (): Promise<void> => {
    const point = { lat: Number(center.lat), lng: Number(center.lng) };
    await call("CreateCity", { city: { ...city, center: point } });
    onDone();
  };
  return (
    <Card title={t("Create your first city")}>
      <Form submit={t("Create")} onSubmit={create}>
        <div class="pair">
          <Field
            label="ID"
            required
            placeholder="beijing"
            value={city.id}
            onChange={(id) => setCity({ ...city, id })}
          />
          <Field
            label={t("Currency")}
            required
            placeholder="CNY"
            value={city.currency}
            onChange={(currency) => setCity({ ...city, currency: currency.toUpperCase() })}
          />
          <Field
            label={t("Centre's latitude")}
            type="number"
            required
            placeholder="39.9"
            value={center.lat}
            onChange={(lat) => setCenter({ ...center, lat })}
          />
          <Field
            label={t("Centre's longitude")}
            type="number"
            required
            placeholder="116.4"
            value={center.lng}
            onChange={(lng) => setCenter({ ...center, lng })}
          />
        </div>
        <Field
          label={t("Time zone")}
          required
          value={city.timeZone}
          onChange={(timeZone) => setCity({ ...city, timeZone })}
        />
      </Form>
    </Card>
  );
}
