import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { SettingsVersion } from "../api/types.gen";
import { useLoad } from "../shared/hooks";
import { clock, type Phrase, t } from "../shared/text";
import { Button, Card, Loaded, Table } from "../shared/ui";
import { DispatchSettings } from "./settings-dispatch";
import { TariffSettings } from "./settings-tariffs";
import { ZoneSettings } from "./settings-zones";
import { cityId, route } from "./state";

function Changes({ version }: { version: SettingsVersion }): JSX.Element {
  return (
    <ul>
      {version.changes.map(({ field, before, after }) => (
        <li key={field}>
          <b>{field}</b> <span class="muted">{before || "–"}</span> → {after || "–"}
        </li>
      ))}
    </ul>
  );
}

function History(): JSX.Element {
  const [pageToken, setPageToken] = useState("");
  return (
    <Card>
      <Loaded from={useLoad(() => call("ListSettingsVersions", { city: cityId(), pageToken }), pageToken)}>
        {({ versions, nextPageToken }) => (
          <>
            <Table
              rows={versions}
              columns={[
                ["#", (one) => one.settings?.version],
                [t("When"), (one) => <span class="number">{clock(one.createTime, "date")}</span>],
                [t("Who"), (one) => one.actorId],
                [t("Changes"), (one) => <Changes version={one} />],
                [t("Reason"), (one) => one.reason],
              ]}
            />
            <div class="row">
              {pageToken && <Button onClick={() => setPageToken("")}>{t("Newest")}</Button>}
              {nextPageToken && <Button onClick={() => setPageToken(nextPageToken)}>{t("Older")}</Button>}
            </div>
          </>
        )}
      </Loaded>
    </Card>
  );
}

const sections: [path: string, name: Phrase, () => JSX.Element][] = [
  ["dispatch", "Dispatch", DispatchSettings],
  ["tariffs", "Tariffs", TariffSettings],
  ["zones", "Zones", ZoneSettings],
  ["history", "History", History],
];

export function SettingsPage(): JSX.Element {
  const Section = sections.find(([path]) => path === route.value[1])?.[2] ?? DispatchSettings;
  return (
    <main class="page stack">
      <header class="row spread">
        <h1>{t("Settings")}</h1>
        <nav class="links" aria-label={t("Settings")}>
          {sections.map(([path, name, shown]) => (
            <a key={path} href={`#/settings/${path}`} aria-current={shown === Section && "page"}>
              {t(name)}
            </a>
          ))}
        </nav>
      </header>
      <Section />
    </main>
  );
}
