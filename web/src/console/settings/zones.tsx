import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, send } from "../../api/client";
import type { Zone } from "../../api/types.gen";
import { useAction, useLoad } from "../../shared/hooks";
import { t } from "../../shared/text";
import { Badge, Button, Card, Choice, Dialog, Field, Form, Loaded, Problem, Table } from "../../shared/ui";
import { cityId, listZones } from "../state";

function Upload({ onDone }: { onDone(): void }): JSX.Element {
  const [file, setFile] = useState<File>();
  const [system, setSystem] = useState("COORDINATE_SYSTEM_WGS84");
  const [nameProperty, setNameProperty] = useState("");
  // The file goes as it is, so that the server can say where it is wrong.
  const upload = (): Promise<void> => {
    const query = new URLSearchParams({
      system,
      nameProperty,
      defaultName: file?.name.replace(/\.\w+$/, "").slice(0, 80) ?? "",
    });
    return send("POST", `/v1/cities/${cityId()}/zones:import?${query}`, file)
      .then(onDone)
      .finally(() => setFile(undefined));
  };
  const systems: [string, string][] = [
    ["COORDINATE_SYSTEM_WGS84", "WGS-84"],
    ["COORDINATE_SYSTEM_GCJ02", "GCJ-02"],
    ["COORDINATE_SYSTEM_BD09", "BD-09"],
  ];
  return (
    <Card title={t("Upload GeoJSON")}>
      <Form submit={t("Upload")} disabled={!file} onSubmit={upload}>
        <p class="muted">
          {t("Polygons replace the zones of the same name. Once a city has zones, it takes orders only inside them.")}
        </p>
        <label class="button">
          {file?.name ?? t("Choose a file")}
          <input
            key={file === undefined}
            class="unseen"
            type="file"
            accept=".geojson,.json"
            onChange={(event) => setFile(event.currentTarget.files?.[0])}
          />
        </label>
        <div class="pair">
          <Choice label={t("Coordinates")} value={system} options={systems} onChange={setSystem} />
          <Field label={t("Name property")} placeholder="name" value={nameProperty} onChange={setNameProperty} />
        </div>
      </Form>
    </Card>
  );
}

export function ZoneSettings(): JSX.Element {
  const zones = useLoad(listZones);
  const action = useAction();
  const [toDelete, setToDelete] = useState<Zone>();
  const city = cityId();
  const togglePause = async (zone: Zone): Promise<void> => {
    await call("UpdateZone", { city, id: zone.id, changes: { paused: !zone.paused } });
    zones.reload();
  };
  const actions = (zone: Zone): JSX.Element => (
    <div class="row tight">
      <Button disabled={action.busy} onClick={() => action.run(() => togglePause(zone))}>
        {zone.paused ? t("Resume") : t("Pause")}
      </Button>
      <Button kind="quiet" onClick={() => setToDelete(zone)}>
        {t("Delete")}
      </Button>
    </div>
  );
  const remove = async (id: string): Promise<void> => {
    await call("DeleteZone", { city, id });
    setToDelete(undefined);
    zones.reload();
  };
  return (
    <div class="with-details">
      <Card title={t("Zones")}>
        <Problem error={action.error} />
        <Loaded from={zones}>
          {(rows) => (
            <Table
              rows={rows}
              empty={t("No zones: orders are taken anywhere within the city's radius.")}
              columns={[
                [t("Zone"), (zone) => zone.displayName],
                [
                  t("State"),
                  (zone) => (
                    <Badge tone={zone.paused ? "bad" : "good"}>{zone.paused ? t("Paused") : t("Taking orders")}</Badge>
                  ),
                ],
                ["", actions],
              ]}
            />
          )}
        </Loaded>
      </Card>
      <Upload onDone={zones.reload} />
      {toDelete && (
        <Dialog title={`${t("Delete")} · ${toDelete.displayName}`} onClose={() => setToDelete(undefined)}>
          <Form submit={t("Delete")} onSubmit={() => remove(toDelete.id)} />
        </Dialog>
      )}
    </div>
  );
}
